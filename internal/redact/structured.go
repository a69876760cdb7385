package redact

import "strings"

// maxDepth bounds the nesting of a document; what lies deeper is read as text.
const maxDepth = 10000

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
			if len(s.parents)-base > maxDepth {
				return line
			}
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

// secretKey leaves out the objects in a list, which take the list's name.
func (s *scanner) secretKey() bool {
	n := len(s.parents) - 1
	return n > 0 && s.isField(s.parents[n].text, 0, true) && s.parents[n-1].text != s.parents[n].text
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
