package parse

import "math/bits"

// maxSteps bounds the backtracking on one line, so that time is linear in the output's size.
const maxSteps = 4000

type matcher struct {
	text     string
	captures []capture
	steps    int
	end      int               // of the last match
	known    *[2048]knownValue // by the hash of their text; see step.repeats
}

type knownValue struct {
	step         *step
	text, normal string
}

func isSpace(b byte) bool     { return b == ' ' || b == '\t' }
func isSeparator(r rune) bool { return r == ' ' || r == ',' || r == '\t' }
func isWord(b byte) bool      { return isLetter(b) || isDigit(b) }

func skipSpaces(text string, at int) int {
	for isSpace(byteAt(text, at)) {
		at++
	}
	return at
}

// byteAt gives a line break at the end of the text.
func byteAt(text string, at int) byte {
	if uint(at) < uint(len(text)) { //nolint:gosec // one comparison, which also does for the bounds check
		return text[at]
	}
	return '\n'
}

var spaceMayLackAfter, spaceMayLackBefore = setOf(" \t\n:,=)*>"), setOf("\n:,(")

func (m *matcher) match(st *step, at int) bool {
	text := m.text
	for st != nil {
		switch st.kind {
		case literal:
			want, rest := st.text, text[at:]
			if len(rest) < len(want) {
				return false
			}
			for i := range len(want) { // quicker than a call, for a few bytes
				if rest[i] != want[i] {
					return false
				}
			}
			at += len(want)
		case space, wrap:
			from := at
			if at = skipSpaces(text, at); st.kind == wrap && at < len(text) && text[at] == '\n' {
				at = skipSpaces(text, at+1)
			}
			if at == from && at > 0 && !spaceMayLackAfter[text[at-1]] && !spaceMayLackBefore[byteAt(text, at)] {
				return false
			}
		case lineEnd:
			if at = skipSpaces(text, at); byteAt(text, at) != '\n' {
				return false
			}
		case constant:
			m.captures = append(m.captures, capture{st.column, st.text})
		case choice:
			viable := st.viable[byteAt(text, at)]
			if viable == 0 {
				return false
			}
			for kept := len(m.captures); viable&(viable-1) != 0; viable &= viable - 1 {
				if m.match(st.choices[bits.TrailingZeros32(viable)], at) {
					return true
				}
				m.captures = m.captures[:kept]
			}
			st = st.choices[bits.TrailingZeros32(viable)] // the last leaves nothing to come back to
			continue
		default:
			if st.spaces {
				return m.matchText(st, at)
			}
			if b := byteAt(text, at); blanks[b] || st.first != nil && !st.first[b] {
				return false
			}
			// The shortest word is tried first. It ends at a space, or where the pattern's next text starts.
			for end, kept, stops := at, len(m.captures), st.stops; ; m.captures = m.captures[:kept] {
				if m.steps++; m.steps > maxSteps {
					return false
				}
				ok := false
				if st.skim != nil && end == at {
					end += st.skim(text[at:])
					ok = end > at && stops[byteAt(text, end)]
				}
				if ok {
					m.captures = append(m.captures, capture{st.column, text[at:end]})
				} else {
					for end++; end < len(text) && !stops[text[end]]; {
						end++
					}
					ok = m.take(st, text[at:end])
				}
				if blanks[byteAt(text, end)] { // no longer word is left to come back to
					if !ok {
						return false
					}
					at = end
					break
				}
				if ok && m.match(st.next, end) {
					return true
				}
			}
		}
		if st = st.next; st != nil && st.kind == space && byteAt(text, at) == ' ' { // the commonest step, taken in passing
			st, at = st.next, skipSpaces(text, at+1)
		}
	}
	m.end = at
	return true
}

// matchText matches a value that may hold spaces, the shortest first, and the steps after it.
func (m *matcher) matchText(st *step, at int) bool {
	kept, text := len(m.captures), m.text
	anything := st.column == nil
	if anything && m.match(st.next, at) {
		return true
	}
	for end := at + 1; end <= len(text) && text[end-1] != '\n'; end++ {
		switch {
		case !isSpace(text[end-1]):
			for stops := st.stops; end < len(text) && !stops[text[end]]; {
				end++
			}
		case end == at+1 && !anything:
			return false
		case !anything || end < len(text) && !st.stops[text[end]]:
			continue
		}
		if st.next == nil && byteAt(text, skipSpaces(text, end)) != '\n' {
			continue
		}
		if m.steps++; m.steps > maxSteps {
			break
		}
		if st.next != nil && st.next.kind == literal && st.next.text[0] != byteAt(text, end) {
			continue
		}
		if m.captures = m.captures[:kept]; m.take(st, text[at:end]) && m.match(st.next, end) {
			return true
		}
	}
	return false
}

// take captures a text in its normal form, if it is a value of the step.
func (m *matcher) take(st *step, text string) bool {
	ok := true
	switch {
	case st.form == nil:
	case st.repeats && len(m.text) >= 1<<16:
		text, ok = m.recall(st, text)
	default:
		text, ok = st.form(text)
	}
	if ok && (st.column != nil || st.kind == count) {
		m.captures = append(m.captures, capture{st.column, text})
	}
	return ok
}

func (m *matcher) recall(st *step, text string) (string, bool) {
	if m.known == nil {
		m.known = new([2048]knownValue)
	}
	hash := uint(len(text))
	for _, b := range []byte(text[max(0, len(text)-8):]) { // ports differ at their ends
		hash = hash*37 + uint(b)
	}
	known := &m.known[hash%uint(len(m.known))]
	if known.step == st && known.text == text {
		return known.normal, true
	}
	normal, ok := st.form(text)
	if ok {
		*known = knownValue{st, text, normal}
	}
	return normal, ok
}
