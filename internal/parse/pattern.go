package parse

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A pattern is a chain of steps, matched from the start of a line:
//
//	text       itself; \ makes the next character plain
//	a space    any run of spaces, which may be missing beside a colon, comma or bracket
//	//         a run of spaces that may hold one line break, for rows that wrap
//	{col}      one word that is a value of the column; {col*} may have spaces; {col:m} is in minutes;
//	           {col:n} has a number in it
//	{} {*} {9} any word, any text, any number
//	{#}        the number of rows that the device declares
//	{col=v}    gives the column a value, and matches nothing
//	<a|b|>     the first alternative with which the rest matches
//	$          the end of the line
//	~          at the start: anywhere in the line
type step struct {
	kind    stepKind
	text    string
	column  *Column
	form    form
	spaces  bool // a value may hold spaces
	choices []*step
	next    *step      // of a choice: what follows all its alternatives
	stops   *[256]bool // the bytes before which a value may end
	repeats bool       // few values fill many rows, so their forms are worth remembering
}

type stepKind uint8

const (
	literal stepKind = iota
	space
	wrap
	value
	count
	constant
	choice
	lineEnd
)

type capture struct {
	column *Column // nil for the declared total
	text   string
}

// compilePattern panics on a bad pattern, since all are built in.
func (s *Set) compilePattern(t *Table, source string, next *step) *step {
	if source == "" {
		return next
	}
	st, size := &step{}, 1
	switch {
	case strings.HasPrefix(source, " // "):
		st.kind, size = wrap, 4
	case source[0] == ' ':
		st.kind = space
	case source[0] == '$':
		st.kind = lineEnd
	case source[0] == '\\':
		st.text, size = source[1:2], 2
	case source[0] == '{':
		size = strings.IndexByte(source, '}') + 1
		st = s.compileValue(t, source[1:size-1])
	case source[0] == '<':
		return s.compileChoice(t, source, next)
	default:
		if size = strings.IndexAny(source, ` $\{<`); size < 0 {
			size = len(source)
		}
		st.text = source[:size]
	}
	st.next = s.compilePattern(t, source[size:], next)
	if st.kind == value || st.kind == count {
		st.stops = &[256]bool{' ': true, '\t': true, '\n': true}
		st.next.markStarts(st.stops)
		st.repeats = st.column != nil && (st.column.Port || st.column.form == "protocol" || st.column.form == "hop")
	}
	return st
}

func (s *Set) compileChoice(t *Table, source string, next *step) *step {
	var parts []string
	for i, depth, start := 0, 0, 1; ; i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '<':
			depth++
		case c == '>' && depth > 1:
			depth--
		case c == '|' && depth == 1:
			parts, start = append(parts, source[start:i]), i+1
		case c == '>':
			st := &step{kind: choice, next: s.compilePattern(t, source[i+1:], next)}
			for _, part := range append(parts, source[start:i]) {
				st.choices = append(st.choices, s.compilePattern(t, part, st.next))
			}
			return st
		}
	}
}

func (s *Set) compileValue(t *Table, name string) *step {
	st := &step{kind: value}
	name, text, isConstant := strings.Cut(name, "=")
	if isConstant {
		st.kind, st.text = constant, text
	}
	name, st.spaces = strings.CutSuffix(name, "*")
	name, how, _ := strings.Cut(name, ":")
	switch name {
	case "":
	case "#":
		st.kind, st.form = count, whole
	case "9":
		st.form = decimal
	default:
		if i := slices.IndexFunc(t.notes, func(c *Column) bool { return c.Name == name }); i >= 0 {
			st.column = t.notes[i]
		} else if st.column = t.Column(name); st.column == nil {
			panic(fmt.Sprintf("parse: %s has no column %q", t.Name, name))
		}
		st.form = s.formOf(st.column)
	}
	if how == "n" {
		st.form = numbered(st.form)
	} else if how != "" && !isConstant {
		st.form = readings[how]
	}
	return st
}

// numbered narrows a form to words that can name a port, for rows that have nothing else to tell them from a sentence.
func numbered(f form) form {
	return func(text string) (string, bool) {
		if !isWord(text[0]) || !strings.ContainsAny(text, "0123456789") {
			return "", false
		}
		return f(text)
	}
}

// readings are forms that a pattern may name in place of the column's own.
var readings = map[string]form{
	"m":   func(text string) (string, bool) { return seconds(text + "m") },
	"lag": func(text string) (string, bool) { return "lag-" + text, isDigit(text[0]) },
	"ip":  IP,
}

func (s *Set) formOf(c *Column) form {
	switch {
	case c.Port && c.Type == ListType:
		return func(text string) (string, bool) {
			ports := strings.FieldsFunc(text, isSeparator)
			for i, port := range ports {
				ports[i] = s.Port(port)
			}
			return strings.Join(ports, " "), true
		}
	case c.Port:
		return func(text string) (string, bool) { return s.Port(text), true }
	case c.form != "":
		return forms[c.form]
	case c.Type == IntType:
		return whole
	case c.Type == FloatType:
		return decimal
	}
	return nil
}

func whole(text string) (string, bool) {
	for _, b := range []byte(text) {
		if !isDigit(b) {
			return "", false
		}
	}
	return text, true
}

func decimal(text string) (string, bool) {
	if !isDigit(text[len(text)-1]) {
		return "", false
	}
	n, err := strconv.ParseFloat(text, 64)
	return text, err == nil && !math.IsInf(n, 0)
}

// maxSteps bounds the backtracking on one line, so that time is linear in the output's size.
const maxSteps = 4000

type matcher struct {
	text     string
	captures []capture
	steps    int
	end      int                         // of the last match
	known    map[*step]map[string]string // see step.repeats
}

func isSpace(b byte) bool     { return b == ' ' || b == '\t' }
func isSeparator(r rune) bool { return r == ' ' || r == ',' || r == '\t' }
func isWord(b byte) bool      { return isLetter(b) || isDigit(b) }

func (m *matcher) skipSpaces(at int) int {
	for at < len(m.text) && isSpace(m.text[at]) {
		at++
	}
	return at
}

func (m *matcher) atLineEnd(at int) bool { return at == len(m.text) || m.text[at] == '\n' }

func (m *matcher) spaceIsOptional(at int) bool {
	return at == 0 || m.atLineEnd(at) || strings.IndexByte(" \t\n:,=)*>", m.text[at-1]) >= 0 || strings.IndexByte(":,(", m.text[at]) >= 0
}

func (m *matcher) match(st *step, at int) bool {
	for ; st != nil; st = st.next {
		switch st.kind {
		case literal:
			if !strings.HasPrefix(m.text[at:], st.text) {
				return false
			}
			at += len(st.text)
		case space, wrap:
			from := at
			if at = m.skipSpaces(at); st.kind == wrap && at < len(m.text) && m.text[at] == '\n' {
				at = m.skipSpaces(at + 1)
			}
			if at == from && !m.spaceIsOptional(at) {
				return false
			}
		case lineEnd:
			if at = m.skipSpaces(at); !m.atLineEnd(at) {
				return false
			}
		case constant:
			m.captures = append(m.captures, capture{st.column, st.text})
		case choice:
			kept := len(m.captures)
			for _, c := range st.choices {
				if m.captures = m.captures[:kept]; m.match(c, at) {
					return true
				}
			}
			return false
		default:
			return m.matchValue(st, at)
		}
	}
	m.end = at
	return true
}

// matchValue tries the shortest value first. It ends at a space, or where the pattern's next text starts.
func (m *matcher) matchValue(st *step, at int) bool {
	kept, text := len(m.captures), m.text
	anything := st.spaces && st.column == nil
	if anything && m.match(st.next, at) {
		return true
	}
	for end := at + 1; end <= len(text) && text[end-1] != '\n'; end++ {
		switch {
		case !isSpace(text[end-1]):
			for stops := st.stops; end < len(text) && !stops[text[end]]; {
				end++
			}
		case !st.spaces || end == at+1 && !anything:
			return false
		case !anything || end < len(text) && !st.stops[text[end]]:
			continue
		}
		if st.spaces && st.next == nil && !m.atLineEnd(m.skipSpaces(end)) {
			continue
		}
		if m.steps++; m.steps > maxSteps {
			break
		}
		normal, ok := m.normal(st, text[at:end])
		if m.captures = m.captures[:kept]; ok && (st.column != nil || st.kind == count) {
			m.captures = append(m.captures, capture{st.column, normal})
		}
		if ok && m.match(st.next, end) {
			return true
		}
	}
	return false
}

func (m *matcher) normal(st *step, text string) (string, bool) {
	switch {
	case st.form == nil:
		return text, true
	case !st.repeats || len(m.text) < 1<<14:
		return st.form(text)
	case m.known == nil:
		m.known = map[*step]map[string]string{}
	}
	known := m.known[st]
	if normal, ok := known[text]; ok {
		return normal, true
	} else if known == nil {
		known = map[string]string{}
		m.known[st] = known
	}
	normal, ok := st.form(text)
	if ok && len(known) < 4096 {
		known[text] = normal
	}
	return normal, ok
}

// markStarts marks the first bytes of the plain texts that a step can start with.
func (st *step) markStarts(starts *[256]bool) {
	switch {
	case st == nil:
	case st.kind == constant:
		st.next.markStarts(starts)
	case st.kind == literal:
		starts[st.text[0]] = true
	default:
		for _, c := range st.choices {
			c.markStarts(starts)
		}
	}
}

// needle is the longest text that the first line of every match holds.
func (st *step) needle(wraps bool) (longest string) {
	for ; st != nil && st.kind != wrap && (st.kind != choice || !wraps); st = st.next {
		if st.kind == literal && len(st.text) > len(longest) {
			longest = st.text
		}
	}
	return longest
}
