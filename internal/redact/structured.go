package redact

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// json reads the JSON at text[at:], which may be a fragment or cut short. It returns where text resumes:
// after the document, or at the start of the line that turned out not to be JSON.
func (s *scanner) json(text string, at int) int {
	base := len(s.parents)
	defer func() { s.parents = s.parents[:base] }()
	name, line := "", at // name is that of the value to come
	for i := at; i < len(text); {
		switch c := text[i]; {
		case c == '\n':
			i++
			line = i
		case isSpace(c) || c == ':' || c == ',':
			i++
		case c == '{' || c == '[':
			s.parents = append(s.parents, parent{text: name})
			if i++; c == '{' {
				name = ""
			}
		case c == '}' || c == ']':
			if i++; len(s.parents) <= base+1 {
				if end := find(text, i, "\n"); line > at || strings.Trim(text[i:end], ", \t\r") == "" {
					return i
				}
				return line
			}
			name = s.parents[len(s.parents)-1].text
			s.parents = s.parents[:len(s.parents)-1]
		case c == '"':
			end := closingQuote(text, i)
			if end < 0 {
				return line
			}
			if next := skip(text, end+1, isSpace); next < len(text) && text[next] == ':' {
				s.key.open = false
				name = text[i+1 : end]
				s.value(text, i+1, end, s.secretKey(), unescapeJSON)
			} else {
				s.value(text, i+1, end, s.secretField(name), unescapeJSON)
			}
			i = end + 1
		default:
			end := skip(text, i, isLiteral)
			switch literal := text[i:end]; {
			case isDigit(c) || c == '-' && len(literal) > 1 && isDigit(literal[1]):
				if len(literal) > 2 && s.secretField(name) { // shorter numbers are types and key ids
					s.spans = append(s.spans, span{start: i, end: end, value: literal, quote: true})
				}
			case literal != "true" && literal != "false" && literal != "null":
				return line
			}
			i = end
		}
	}
	return len(text)
}

func isLiteral(c byte) bool { return isAlnum(c) || c == '-' || c == '+' || c == '.' }

// enclosing is the name of the nth element around the current place, not counting those that only wrap a value.
func (s *scanner) enclosing(n int) string {
	for i := len(s.parents) - 1; i >= max(0, len(s.parents)-8); i-- {
		if name := s.parents[i].text; !isWrapper(name) {
			if n == 0 {
				return name
			}
			n--
		}
	}
	return ""
}

// isWrapper is true of the elements in which Junos and NX-OS wrap a value.
func isWrapper(name string) bool {
	return name == "" || name == "data" || strings.HasPrefix(name, "__XML__")
}

func (s *scanner) secretField(name string) bool {
	outer := 0
	if isWrapper(name) {
		name, outer = s.enclosing(0), 1
	}
	return s.isField(name, outer, false)
}

func (s *scanner) secretKey() bool {
	return len(s.parents) > 0 && s.isField(s.parents[len(s.parents)-1].text, 0, true)
}

func (s *scanner) isField(name string, outer int, keys bool) bool {
	if name == "" || len(name) > 128 {
		return false
	}
	for _, f := range s.fields[lower(name[len(name)-1])] {
		if f.keys == keys && named(name, f.name) && (f.entry == "" || named(s.enclosing(outer), f.entry)) &&
			(f.in == 0 || s.context()&f.in != 0) {
			return true
		}
	}
	return false
}

// value masks text[start:end] whole if it is secret, and otherwise reads it as output in its own right.
func (s *scanner) value(text string, start, end int, secret bool, esc escapes) {
	raw := text[start:end]
	if secret {
		if value := esc.decode(raw); !hidden(value) && !isState(value) {
			s.spans = append(s.spans, span{start: start, end: end, value: value})
		}
		return
	}
	if !s.key.open && !s.triggers.in(raw) && !esc.mayHide(raw) && !strings.Contains(raw, "</") {
		return
	}
	n := len(s.spans)
	s.nesting++
	s.text(esc.decode(raw))
	s.nesting--
	found := merge(s.spans[n:])
	s.spans = s.spans[:n+len(found)]
	if s.key.first >= len(s.spans) {
		s.key.first = max(len(s.spans)-1, 0)
	}
	esc.locate(raw, start, found)
}

// isState is true of what a field about a secret says when it doesn't hold one.
func isState(value string) bool {
	if len(value) > 16 {
		return false
	}
	switch strings.ToLower(value) {
	case "true", "false", "yes", "no", "none", "null", "n/a", "enabled", "disabled", "set", "not set", "configured", "not configured":
		return true
	}
	return false
}

// escapes is how a format writes characters inside a value. Secrets are replaced in place, so that every
// other byte stays as the device wrote it.
type escapes struct {
	lead string
	// one decodes the escape at the start of s, and gives its length.
	one func(s string) (string, int)
}

var (
	unescapeJSON = escapes{`\`, jsonEscape}
	unescapeXML  = escapes{"&", xmlEntity}
	verbatim     = escapes{"\x00", func(s string) (string, int) { return s[:1], 1 }}
)

func jsonEscape(s string) (string, int) {
	if len(s) < 2 {
		return s, 1
	}
	if n := strings.IndexByte("ntrbf", s[1]); n >= 0 {
		return "\n\t\r\b\f"[n : n+1], 2
	}
	if s[1] == 'u' && len(s) >= 6 {
		if r, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return string(utf8.AppendRune(nil, rune(r))), 6
		}
	}
	return s[1:2], 2
}

func xmlEntity(s string) (string, int) {
	if n := 1 + skip(s[1:min(len(s), 10)], 0, func(c byte) bool { return isAlnum(c) || c == '#' }); n < len(s) && s[n] == ';' {
		return html.UnescapeString(s[:n+1]), n + 1
	}
	return "&", 1
}

// mayHide reports whether raw has escapes that could spell out a keyword.
func (e escapes) mayHide(raw string) bool {
	return strings.Contains(raw, e.lead) && (strings.Contains(raw, `\u00`) || strings.Contains(raw, `\/`) ||
		strings.Contains(raw, `\"`) || strings.Contains(raw, "&"))
}

func (e escapes) decode(raw string) string {
	if !strings.Contains(raw, e.lead) {
		return raw
	}
	var b strings.Builder
	b.Grow(len(raw))
	for i := 0; i < len(raw); {
		next := find(raw, i, e.lead)
		b.WriteString(raw[i:next])
		if i = next; i < len(raw) {
			decoded, n := e.one(raw[i:])
			b.WriteString(decoded)
			i += n
		}
	}
	return b.String()
}

// locate moves sorted spans from the decoded value to the output, where raw starts at offset.
func (e escapes) locate(raw string, offset int, spans []span) {
	i, decoded := 0, 0
	move := func(to int) int {
		for decoded < to {
			if raw[i] != e.lead[0] {
				i, decoded = i+1, decoded+1
				continue
			}
			text, n := e.one(raw[i:])
			i, decoded = i+n, decoded+len(text)
		}
		return offset + i
	}
	for n := range spans {
		sp := &spans[n]
		sp.start, sp.end = move(sp.start), move(sp.end)
		if sp.quote && e.lead == `\` { // quotes would end the string around it
			sp.quote = false
		}
	}
}

// xmlDetector tells an element from a Huawei prompt, which looks like one and is never closed.
type xmlDetector struct {
	unclosed map[string]bool
}

func (d *xmlDetector) startsAt(text string, at int) bool {
	if strings.HasPrefix(text[at:], "<?xml") {
		return true
	}
	end := skip(text, at+1, isTagName)
	name := text[at+1 : end]
	if name == "" || end == len(text) || d.unclosed[name] {
		return false
	}
	if strings.HasPrefix(text[end:], " xmlns") {
		return true
	}
	within := text[end:]
	if len(d.unclosed) >= 8 {
		within = text[end:find(text, end, "\n")]
	}
	if strings.Contains(within, "</"+name+">") {
		return true
	}
	if d.unclosed == nil {
		d.unclosed = map[string]bool{}
	}
	if len(d.unclosed) < 8 {
		d.unclosed[name] = true
	}
	return false
}

func isTagName(c byte) bool { return isName(c) || c == ':' || c == '.' }

// xml reads the element at text[at:], and returns where it ends.
func (s *scanner) xml(text string, at int) int {
	base := len(s.parents)
	defer func() { s.parents = s.parents[:base] }()
	for i := at; i < len(text); {
		switch rest := text[i:]; {
		case rest[0] != '<':
			end := find(text, i, "<")
			s.content(text, i, end, len(s.parents) > base, unescapeXML)
			i = end
		case strings.HasPrefix(rest, "<![CDATA["):
			end := find(text, i, "]]>")
			s.content(text, i+len("<![CDATA["), end, len(s.parents) > base, verbatim)
			i = end + len("]]>")
		case strings.HasPrefix(rest, "<!--"):
			end := find(text, i+len("<!--"), "-->")
			s.content(text, i+len("<!--"), end, false, verbatim)
			i = end + len("-->")
		case strings.HasPrefix(rest, "</"):
			if i = find(text, i, ">") + 1; len(s.parents) <= base+1 {
				return min(i, len(text))
			}
			s.parents = s.parents[:len(s.parents)-1]
		default:
			name := text[i+1 : skip(text, i+1, isTagName)]
			end := s.attributes(text, i+1+len(name))
			if end == len(text) || text[end] != '>' {
				return i // not XML after all
			}
			if name != "" && text[end-1] != '/' {
				s.parents = append(s.parents, parent{text: name[strings.IndexByte(name, ':')+1:]})
			}
			i = end + 1
		}
	}
	return len(text)
}

// attributes reads a tag from after its name, and returns where it ends.
func (s *scanner) attributes(text string, i int) int {
	name := ""
	for i < len(text) && text[i] != '>' && text[i] != '<' {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			end := find(text, i+1, text[i:i+1])
			if end == len(text) || strings.Contains(text[i:end], "\n") {
				return i
			}
			if !strings.HasPrefix(name, "xmlns") {
				s.value(text, i+1, end, s.isField(name, 0, false), unescapeXML)
			}
			i = end + 1
		case isTagName(c):
			end := skip(text, i, isTagName)
			name, i = text[i:end], end
		default:
			i++
		}
	}
	return i
}

// content masks the text of an element, each line by itself if the element is secret.
func (s *scanner) content(text string, start, end int, inElement bool, esc escapes) {
	if skip(text[:end], start, isSpace) == end {
		return
	}
	secret := false
	if n := len(s.parents) - 1; inElement {
		name := s.parents[n].text
		secret = isWrapper(name) && s.secretField("") || s.isField(name, 1, false)
	}
	if !secret {
		s.value(text, start, end, false, esc)
		return
	}
	for start < end {
		start = skip(text[:end], start, isSpace)
		stop := find(text[:end], start, "\n")
		s.value(text, start, start+len(strings.TrimRight(text[start:stop], " \t\r")), true, esc)
		start = stop
	}
}
