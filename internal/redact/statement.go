package redact

import (
	"cmp"
	"slices"
	"strings"
)

// statement matches the patterns against one line. It cuts words as they are needed and forgets them
// afterwards, so a line of any length takes little memory.
type statement struct {
	*scanner
	line          string // the output up to the end of the line
	pos           int    // where the next word is cut
	context       context
	before, after string // the line before, and the output after
	words         []word
	headsTable    bool
	bracketed     bool // inside [edit ...] or the like
	midway        bool // the next word doesn't start a statement
}

type word struct {
	*term
	start, end int
	context    context // of what precedes it
	quoted     bool
	glued      bool // no space precedes it, as in name:value
	first      bool
}

// maxRun bounds the words that one element of a pattern may pass over.
const maxRun = 24

// has cuts words until there is one at i.
func (st *statement) has(i int) bool {
	for i >= len(st.words) {
		if !st.cut() {
			return false
		}
	}
	return true
}

func (st *statement) cut() bool {
	line := st.line
	start := skip(line, st.pos, isSpace)
	if start == len(line) {
		return false
	}
	w := word{term: unknown, start: start, context: st.context, first: !st.midway, glued: start == st.pos && len(st.words) > 0}
	switch c := line[start]; {
	case c == '"':
		if q := closingQuote(line, start); q > 0 && (q+1 == len(line) || strings.IndexByte(" \t\r;,.)]'", line[q+1]) >= 0) {
			w.quoted, w.end = true, q+1
		}
	case c == ':' || c == '=':
		if start+1 == len(line) || isSpace(line[start+1]) || w.glued || c == ':' && isAlnum(line[start+1]) {
			w.end, w.term = start+1, st.lookup(":")
		}
	case isLetter(c) || c == '-':
		if n := skip(line, start, isName); n < len(line) && (line[n] == '=' || line[n] == ':' && !strings.HasPrefix(line[n:], "://")) {
			w.end, w.term = n, st.lookup(line[start:n])
		}
	case c == '[' && !strings.HasPrefix(line[start:], Mark):
		st.bracketed = true
	}
	if w.end == 0 {
		w.end = skip(line, start, notSpace)
		w.term = st.lookup(line[start:w.end])
	}
	st.pos = w.end
	if w.quoted {
		st.pos = skip(line, w.end, notSpace)
	}
	switch line[start:w.end] {
	case ";", "|":
		st.midway = false
	case "+", "-", "!", "<", ">", ":", "no", "undo", "set", "delete", "activate", "deactivate", "inactive", "protect":
	default:
		st.midway = true
	}
	w.first = w.first || line[start] == '|'
	st.context |= w.term.context
	st.words = append(st.words, w)
	return true
}

func (st *statement) scan() {
	st.words = st.buffers[st.nesting][:0]
	done := 0 // the line is dealt with up to here
	for i := 0; done < len(st.line) && st.has(i); i++ {
		if i > 256 {
			st.words = st.words[:copy(st.words, st.words[i-1:])]
			i = 1
		}
		w := st.words[i]
		if w.start < done {
			continue
		}
		if w.quoted {
			st.trailerInQuotes(w)
		}
		for _, p := range w.patterns {
			if end, ok := st.match(p, i); ok {
				done = end
				break
			}
		}
	}
	st.buffers[st.nesting] = st.words
}

// trailerInQuotes masks "ciphertext hash2", which has inside the quotes what otherwise follows them.
func (st *statement) trailerInQuotes(w word) {
	value, trailer, _ := strings.Cut(st.line[w.start+1:w.end-1], " ")
	if t := st.lookup(trailer); t.trails && len(value) >= 16 {
		st.add(st.line, w.start+1, w.start+1+len(value), t.encoding)
	}
}

// match tries p at word i. If it matches, it records the secret and returns where to go on.
func (st *statement) match(p *pattern, i int) (int, bool) {
	w := st.words[i]
	if p.atStart && !w.first || p.in != 0 && w.context&p.in == 0 || w.context&p.notIn != 0 ||
		p.after != 0 && (!w.first || len(st.before) > 512 || st.contextOf(st.before)&p.after == 0) {
		return 0, false
	}
	secret, rest, encoding := -1, false, p.encoding
	if p.quotedBefore {
		if secret = i - 1; i == 0 || !st.words[secret].quoted {
			return 0, false
		}
	}
	i++
	for n := range p.steps {
		s := &p.steps[n]
		ok := true
		switch s.kind {
		case stepWord:
			ok = st.has(i) && st.is(s, i)
			i++
		case stepOptional:
			i = st.optional(s, i, p.steps[n+1:])
		case stepAny:
			ok = st.has(i)
			i = st.next(i)
		case stepEnd:
			ok = !st.has(i)
		case stepNextLine:
			ok = st.nextLineStarts(s, i)
		case stepText:
			return len(st.line), true
		case stepRows:
			st.headsTable = true
		case stepCommand:
			return st.command(i)
		case stepSecret:
			secret, ok = st.secretAt(s, i)
			if ok && (s.bare || secret > i) {
				encoding = cmp.Or(st.words[secret-1].encoding, encoding)
			}
			rest, i = s.rest, st.next(secret)
		}
		if !ok {
			return 0, false
		}
	}
	if secret < 0 {
		return st.words[i-1].start, true
	}
	return max(st.mask(secret, rest, encoding), w.end), true
}

func (st *statement) is(s *step, i int) bool {
	w := &st.words[i]
	return slices.Contains(s.words, w.term) || s.number && isNumber(st.line[w.start:w.end])
}

// next is the word after i and whatever is glued to it.
func (st *statement) next(i int) int {
	n := i + 1
	for n < i+maxRun && st.has(n) && st.words[n].glued {
		n++
	}
	return n
}

// optional passes over optional words, but leaves the last word of the line if a secret is still to come.
func (st *statement) optional(s *step, i int, later []step) int {
	needed := len(later) > 0 && later[0].kind != stepNextLine
	for limit := i + maxRun; i < limit && st.has(i); {
		n := i + 1
		if slices.Contains(s.withArgument, st.words[i].term) {
			n = st.next(n)
		} else if !st.is(s, i) {
			break
		}
		if needed && !st.has(n) {
			break
		}
		i = n
	}
	return i
}

func (st *statement) nextLineStarts(s *step, i int) bool {
	if st.has(i) {
		return false
	}
	start := skip(st.after, 0, isMargin)
	return slices.Contains(s.words, st.lookup(st.after[start:skip(st.after, start, isName)]))
}

// command reads a command that a log line or a script quotes as a statement of its own.
func (st *statement) command(i int) (int, bool) {
	if !st.has(i) || st.nesting >= maxNesting {
		return 0, false
	}
	start, end := st.words[i].start, len(st.line)
	if c := st.line[start]; c == '"' || c == '\'' {
		start++
		if n := strings.LastIndexByte(st.line[start:], c); n >= 0 {
			end = start + n
		}
	} else if t := st.words[i-1].term; t != st.lookup("is") && t != st.lookup(":") {
		return 0, false
	}
	st.nesting++
	inner := statement{scanner: st.scanner, line: st.line[:end], pos: start}
	inner.scan()
	st.nesting--
	return end, true
}

// secretAt passes over the words that announce an encoding, and reports whether a secret follows.
func (st *statement) secretAt(s *step, i int) (int, bool) {
	if !st.has(i) {
		return i, false
	}
	announced := false
	for limit := i + 3; !s.bare && !announced && i < limit && st.words[i].announces && st.has(i+1) && !st.words[i+1].glued; i++ {
		announced = st.words[i].encoding != ""
	}
	w := st.words[i]
	if w.quoted {
		return i, true
	}
	value := st.line[w.start:w.end]
	switch value {
	case "{", "}", "[", "]", ";", ":", "=", "/*", "->":
		return i, st.has(i+1) && st.words[i+1].glued
	}
	if s.guarded && !announced {
		number, _, colon := strings.Cut(value, ":")
		if colon && isNumber(number) && st.words[i-1].term == st.lookup("community") && st.words[i-1].first {
			return i, false
		}
		return i, !w.plain || st.has(i+1) && st.words[i+1].glued && st.has(i+2) && st.words[i+2].glued
	}
	return i, true
}

// mask records the secret that starts at word i, and returns where it ends.
func (st *statement) mask(i int, rest bool, encoding string) int {
	w := st.words[i]
	if encoding == "" && st.has(i+1) && (st.words[i+1].trails || !rest && !st.has(i+2)) {
		encoding = st.words[i+1].encoding
	}
	end := skip(st.line, w.end, notSpace)
	// If more than punctuation follows the closing quote, the quotes are the secret's own characters.
	if w.quoted && isPunctuation(st.line[w.end:end]) {
		value, trailer, _ := strings.Cut(st.line[w.start+1:w.end-1], " ")
		if t := st.lookup(trailer); t.trails {
			st.add(st.line, w.start+1, w.start+1+len(value), t.encoding)
		} else {
			st.add(st.line, w.start+1, w.end-1, encoding)
		}
		return w.end
	}
	if after, ok := strings.CutPrefix(st.line[w.start:end], Mark); ok && isPunctuation(after) {
		return end
	}
	if inClear := encoding == "" || encoding == "clear"; inClear && (rest || st.line[w.start] == '"') && formatOf(st.line[w.start:end]) == "" {
		end = w.start + len(strings.TrimRight(st.line[w.start:], " \t\r"))
	}
	value := st.line[w.start:end]
	if len(value) > 1 && (value[len(value)-1] == ';' || st.bracketed && value[len(value)-1] == ']') {
		value = value[:len(value)-1]
	}
	st.add(st.line, w.start, w.start+len(value), encoding)
	return end
}

// isPunctuation is true of what a sentence or a statement may put straight after a value.
func isPunctuation(s string) bool { return strings.Trim(s, `;,.)]'"`) == "" }
