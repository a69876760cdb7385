package redact

import "strings"

// xmlDetector tells an element from a Huawei prompt, which looks like one and is never closed.
type xmlDetector struct {
	searched int // bytes so far; past a few times the output, only the line itself is searched
}

func (d *xmlDetector) startsAt(text string, at int) bool {
	if strings.HasPrefix(text[at:], "<?xml") {
		return true
	}
	end := skip(text, at+1, isTagName)
	name := text[at+1 : end]
	if name == "" || end == len(text) {
		return false
	}
	if strings.HasPrefix(text[end:], " xmlns") {
		return true
	}
	within := text[end:]
	if d.searched > 8*len(text) {
		within = text[end:find(text, end, "\n")]
	}
	closing := find(within, 0, "</"+name+">")
	d.searched += closing
	return closing < len(within)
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
			if end == len(text) || text[end] != '>' || len(s.parents)-base > maxDepth {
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
