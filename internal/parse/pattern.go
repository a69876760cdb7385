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
	viable  *[256]uint32          // of a choice: a bit for each alternative that can start with the byte
	skim    func(text string) int // if set, the length of a value in normal form that starts the text, or 0
	next    *step                 // of a choice: what follows all its alternatives
	first   *byteSet              // see starts; set for a choice, and for a value whose form tells
	stops   *byteSet              // the bytes before which a value may end
	repeats bool                  // few values fill many rows, so their forms are worth remembering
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
		st.stops = setOf(" \t\n")
		st.next.markStarts(st.stops)
		if st.spaces || st.stops['.'] || st.stops['/'] && st.column != nil && st.column.form == "cidr" || slices.Contains(st.stops['0':'9'+1], true) {
			st.skim = nil // a shorter value would have to be tried first
		}
		st.repeats = st.column != nil && (st.column.Port || st.column.form == "protocol")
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
			st := &step{kind: choice, first: new(byteSet), viable: new([256]uint32), next: s.compilePattern(t, source[i+1:], next)}
			if len(parts) >= 32 {
				panic("parse: too many alternatives in " + source)
			}
			for n, part := range append(parts, source[start:i]) {
				st.choices = append(st.choices, s.compilePattern(t, part, st.next))
				for b, starts := range st.choices[n].starts() {
					if starts {
						st.first[b], st.viable[b] = true, st.viable[b]|1<<n
					}
				}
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
		st.kind, st.form, st.first, st.skim = count, whole, digits, skimDigits
	case "9":
		st.form = decimal
	default:
		if i := slices.IndexFunc(t.notes, func(c *Column) bool { return c.Name == name }); i >= 0 {
			st.column = t.notes[i]
		} else if st.column = t.Column(name); st.column == nil {
			panic(fmt.Sprintf("parse: %s has no column %q", t.Name, name))
		}
		st.form = s.formOf(st.column)
		switch c := st.column; {
		case how != "" || isConstant:
		case c.form == "cidr":
			st.first, st.skim = addressStarts, skimPrefix
		case c.form == "ip" || c.form == "hop":
			st.first, st.skim = addressStarts, skimHost
		case c.form == "" && c.Type == IntType:
			st.first, st.skim = digits, skimDigits
		}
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

// A byteSet holds the bytes with which something can start. The end of the text counts as a line break.
type byteSet [256]bool

func setOf(bytes string) *byteSet {
	var set byteSet
	for _, b := range []byte(bytes) {
		set[b] = true
	}
	return &set
}

func (s *byteSet) or(other *byteSet) *byteSet {
	union := *s
	for b, in := range other {
		union[b] = union[b] || in
	}
	return &union
}

var (
	anyByte = func() *byteSet {
		var set byteSet
		for b := range set {
			set[b] = true
		}
		return &set
	}()
	blanks        = setOf(" \t\n")
	digits        = setOf("0123456789")
	addressStarts = setOf("0123456789abcdefABCDEF:")
)

// starts holds every byte at which the steps from here on can match, and perhaps more.
func (st *step) starts() *byteSet {
	switch {
	case st == nil:
		return anyByte
	case st.first != nil:
		return st.first
	case st.kind == literal:
		return setOf(st.text[:1])
	case st.kind == lineEnd:
		return blanks
	case st.kind == constant:
		return st.next.starts()
	case st.kind == space, st.kind == wrap:
		return blanks.or(st.next.starts())
	}
	return anyByte
}

// markStarts marks the first bytes of the plain texts that a step can start with.
func (st *step) markStarts(starts *byteSet) {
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
