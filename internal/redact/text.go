package redact

import "strings"

// maxNesting bounds documents and commands quoted inside one another; what lies deeper is read as flat text.
const maxNesting = 5

// scanner collects the secrets of one output.
type scanner struct {
	*ruleset
	spans   []span
	parents []parent // the lines or elements that enclose the current place
	nesting int
	key     privateKey
	buffers [maxNesting + 2][]word // one for each nesting
}

type parent struct {
	text    string
	indent  int
	context context // with that of its own parents; worked out when first needed
	known   bool
}

func (s *scanner) context() context {
	i := len(s.parents)
	for i > 0 && !s.parents[i-1].known {
		i--
	}
	var c context
	if i > 0 {
		c = s.parents[i-1].context
	}
	for ; i < len(s.parents); i++ {
		p := &s.parents[i]
		c |= s.contextOf(p.text)
		p.context, p.known = c, true
	}
	return c
}

func (s *scanner) add(text string, start, end int, encoding string) {
	if value := text[start:end]; !hidden(value) {
		s.spans = append(s.spans, span{start: start, end: end, value: value, encoding: encoding})
	}
}

// isMargin is true of indentation and of the marks that a diff puts in it.
func isMargin(c byte) bool { return c <= ' ' || c == '+' || c == '-' || c == '!' }

// text reads lines, and hands over to the JSON or XML reader where a document starts.
func (s *scanner) text(text string) {
	var (
		base     = len(s.parents)
		trigger  = -1 // where the next one is
		flatTo   int  // no document starts before here
		previous string
		rows     table
		xml      xmlDetector
	)
	for at := 0; at < len(text); {
		end := find(text, at, "\n")
		first := skip(text[:end], at, isSpace)
		if first < end && at >= flatTo && s.nesting < maxNesting && !s.key.open {
			next := at
			switch text[first] {
			case '{', '[', '"':
				next = s.json(text, first)
			case '<':
				if xml.startsAt(text, first) {
					next = s.xml(text, first)
				}
			}
			if next > first {
				at, flatTo = next, next+1
				continue
			}
		}
		if rows.open {
			s.row(&rows, text[:end], at)
		}
		if s.key.open {
			s.keyLine(text[:end], at)
		}
		if body := skip(text[:end], first, isMargin); body < end {
			n := len(s.parents)
			for n > base && s.parents[n-1].indent >= body-at {
				n--
			}
			s.parents = s.parents[:n]
			if trigger < at {
				trigger = at + s.triggers.index(text[at:])
			}
			if trigger < end {
				st := statement{scanner: s, line: text[:end], pos: at, context: s.context(), before: previous, after: text[end:]}
				if st.scan(); st.headsTable {
					rows = table{open: true}
				}
				s.formats(text[:end], at)
			}
			previous = text[body:end]
			s.parents = append(s.parents, parent{text: previous, indent: body - at})
		}
		at = end + 1
	}
	s.parents = s.parents[:base]
}

// table follows the rows under a heading whose first column is secret.
type table struct{ open, started bool }

func (s *scanner) row(t *table, line string, at int) {
	switch content := strings.TrimSpace(line[at:]); {
	case strings.Trim(content, "-=_ ") == "":
		t.open = !t.started
		t.started = t.started || content != ""
	case !isSpace(line[at]):
		t.started = true
		s.add(line, at, skip(line, at, notSpace), "")
	}
}
