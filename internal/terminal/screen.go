package terminal

import (
	"bytes"
	"iter"
	"slices"
)

// A screen turns what a router sends into the lines that a terminal of endless width and height would show. Obeying
// the cursor codes is what removes pager marks, however a vendor erases them. It works on bytes: no encoding that
// netx takes has a control code inside a character.
type screen struct {
	text   []byte // finished lines, then the current one
	start  int    // of the current line
	cursor int
	edited bool   // the current line was written over, which leaves spaces at its end
	mark   string // a pager's mark on the current line, to remove if the router doesn't
	escape escapeState
	number int // the escape code's first parameter
}

type escapeState uint8

const (
	plain       escapeState = iota
	afterEscape             // ESC
	inCharset               // ESC (
	inControl               // ESC [
	inTitle                 // ESC ]
)

const (
	escape = 0x1b
	// longLine is more than any prompt, pager mark or question takes.
	longLine = 1024
)

func (s *screen) write(p []byte) {
	if cap(s.text)-len(s.text) < len(p) { // doubling copies a large output far less than append's own growth
		s.text = slices.Grow(s.text, max(len(p), len(s.text)))
	}
	for len(p) > 0 {
		if s.escape != plain {
			s.escaped(p[0])
			p = p[1:]
			continue
		}
		n := 0
		for n < len(p) && (p[n] >= ' ' && p[n] != 0x7f || p[n] == '\t') {
			n++
		}
		if n > 0 {
			s.put(p[:n])
		} else {
			s.control(p[0])
			n = 1
		}
		p = p[n:]
	}
}

func (s *screen) put(p []byte) {
	over := copy(s.text[s.cursor:], p)
	s.edited = s.edited || over > 0
	s.text = append(s.text, p[over:]...)
	s.cursor += len(p)
}

func (s *screen) control(c byte) {
	switch c {
	case '\n':
		line := s.text[s.start:]
		if s.edited {
			line = bytes.TrimRight(line, " ")
		}
		ending := "\n"
		if s.mark != "" {
			if rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte(s.mark)); ok {
				if line = rest; len(bytes.TrimSpace(rest)) == 0 {
					line, ending = nil, ""
				}
			}
		}
		if s.edited || s.mark != "" {
			s.text = append(s.text[:s.start], line...)
		}
		s.text = append(s.text, ending...)
		s.start, s.cursor, s.edited, s.mark = len(s.text), len(s.text), false, ""
	case '\r':
		s.cursor = s.start
	case '\b':
		s.cursor = max(s.start, s.cursor-1)
	case escape:
		s.escape, s.number = afterEscape, 0
	}
}

func (s *screen) escaped(c byte) {
	state := s.escape
	s.escape = plain
	switch {
	case c < ' ': // ends any code, so that a stray ESC can't swallow the output
		s.control(c)
	case state == inTitle:
		s.escape = inTitle
	case state == afterEscape && c == '[':
		s.escape = inControl
	case state == afterEscape && c == ']':
		s.escape = inTitle
	case state == afterEscape && c < '0':
		s.escape = inCharset
	case state == inControl && c < '@':
		s.escape = inControl
		if '0' <= c && c <= '9' {
			s.number = min(s.number*10+int(c-'0'), longLine)
		}
	case state == inControl:
		s.move(c)
	}
}

func (s *screen) move(code byte) {
	n := max(s.number, 1)
	switch code {
	case 'D':
		s.cursor = max(s.start, s.cursor-n)
	case 'C':
		s.cursor = min(len(s.text), s.cursor+n)
	case 'G':
		s.cursor = min(len(s.text), s.start+n-1)
	case 'K', 'J':
		if s.number > 0 {
			s.cursor = s.start
		}
		s.text = s.text[:s.cursor]
	}
}

// forget drops the finished lines.
func (s *screen) forget() {
	s.text = bytes.Clone(s.text[s.start:])
	s.start, s.cursor = 0, s.cursor-s.start
}

// tail is the current line without the spaces around it.
func (s *screen) tail() string { return brief(s.text[s.start:]) }

func brief(line []byte) string { return string(bytes.TrimSpace(line[:min(len(line), longLine)])) }

// lastLines yields the offset and text of the last lines that aren't blank, newest first, down to offset from.
// It goes only so far back, which keeps a read linear in time.
func (s *screen) lastLines(from int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		at, end := s.start, len(s.text)
		for range 200 {
			if at < from {
				return
			}
			if line := brief(s.text[at:end]); line != "" && !yield(at, line) || at == 0 {
				return
			}
			end = at - 1
			at = bytes.LastIndexByte(s.text[:end], '\n') + 1
		}
	}
}
