package redact

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"netx/internal/platform"
	"netx/internal/platform/vendors"
)

// context is the set of word lists that have a word before some place in the output, one bit for each list.
type context uint64

// ruleset is a platform's rules, compiled.
type ruleset struct {
	terms    map[string]*term
	fields   [256][]field // by the last letter of the name
	triggers *finder      // a line with none of these has no secret
	lists    []string     // the word list of each bit of a context
}

// term is what the rules know about a word.
type term struct {
	patterns  []*pattern // those that start with it
	context   context
	encoding  string
	announces bool // it may stand between a keyword and its secret
	plain     bool
	trails    bool // it may follow a quoted secret
}

type pattern struct {
	in, notIn, after context
	encoding         string
	atStart          bool
	quotedBefore     bool
	literals         int    // how many steps ask for something exact
	steps            []step // after the first word
}

type stepKind uint8

const (
	stepWord stepKind = iota
	stepOptional
	stepAny
	stepEnd
	stepNextLine
	stepCommand
	stepText
	stepRows
	stepSecret
)

type step struct {
	kind                stepKind
	words               []*term
	withArgument        []*term
	number              bool
	bare, rest, guarded bool
}

type field struct {
	name, entry string // entry is the name of the list, where name is that of its entries' key
	in          context
	keys        bool
}

var compiled sync.Map // *platform.Platform to *ruleset

func rulesFor(p *platform.Platform) *ruleset {
	r, ok := compiled.Load(p)
	if !ok {
		r, _ = compiled.LoadOrStore(p, compile(setsOf(p)))
	}
	return r.(*ruleset)
}

// setsOf gives p's rules, or else everyone's, the more general ones later.
func setsOf(p *platform.Platform) platform.Secrets {
	if p != nil && len(p.Secrets) > 0 {
		return p.Secrets
	}
	var all platform.Secrets
	users := map[*platform.SecretSet]int{}
	for _, p := range vendors.All {
		for _, set := range p.Secrets {
			if users[set]++; users[set] == 1 {
				all = append(all, set)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *platform.SecretSet) int { return users[a] - users[b] })
	return all
}

func compile(sets platform.Secrets) *ruleset {
	r := &ruleset{terms: map[string]*term{anyPassword: {}}}
	triggers := formatTriggers()
	for _, set := range sets {
		for _, rule := range set.Rules {
			for _, source := range rule.Patterns {
				triggers = append(triggers, r.addPattern(rule, source)...)
			}
		}
		for _, f := range set.Fields {
			for name := range strings.FieldsSeq(f.Names) {
				c := field{name: name, in: r.list(f.In), keys: f.Keys}
				if entry, key, ok := strings.Cut(name, "/"); ok {
					c.entry, c.name = entry, key
				}
				last := name[len(name)-1]
				r.fields[last] = append(r.fields[last], c)
			}
		}
		for word, encoding := range set.Encodings {
			t := r.term(word)
			t.announces, t.encoding = true, encoding
		}
		for word := range strings.FieldsSeq(set.Plain) {
			r.term(word).plain = true
		}
	}
	for _, t := range r.terms {
		slices.SortStableFunc(t.patterns, func(a, b *pattern) int { return b.literals - a.literals })
	}
	r.triggers = newFinder(triggers)
	return r
}

func (r *ruleset) term(word string) *term {
	t := r.terms[word]
	if t == nil {
		t = &term{}
		r.terms[word] = t
	}
	return t
}

// list gives a word list its bit.
func (r *ruleset) list(words string) context {
	if words == "" {
		return 0
	}
	n := slices.Index(r.lists, words)
	if n < 0 {
		n, r.lists = len(r.lists), append(r.lists, words)
	}
	if n >= 64 {
		panic("redact: the rules have more word lists than a context has bits")
	}
	for word := range strings.FieldsSeq(words) {
		r.term(word).context |= 1 << n
	}
	return 1 << n
}

// addPattern returns the words that must wake the scanner for this pattern.
func (r *ruleset) addPattern(rule platform.SecretRule, source string) []string {
	p := &pattern{in: r.list(rule.In), notIn: r.list(rule.NotIn), after: r.list(rule.After), encoding: rule.Encoding}
	source, p.atStart = strings.CutPrefix(source, "^ ")
	source, p.quotedBefore = strings.CutPrefix(source, "<quoted> ")
	elements := strings.Fields(source)
	masks := p.quotedBefore
	for _, e := range elements[1:] {
		st := r.step(e)
		p.steps = append(p.steps, st)
		if st.kind == stepWord || st.kind == stepEnd || st.kind == stepNextLine {
			p.literals++
		}
		masks = masks || st.kind == stepSecret || st.kind == stepRows
	}
	first := strings.Split(elements[0], "|")
	for i, word := range first {
		t := r.term(word)
		t.patterns = append(t.patterns, p)
		t.trails = t.trails || p.quotedBefore
		if first[i] = strings.TrimPrefix(word, "*"); len(word) < 3 {
			first[i] = word + " "
		}
	}
	if !masks {
		return nil
	}
	return first
}

func (r *ruleset) step(element string) step {
	var st step
	switch element {
	case "*":
		return step{kind: stepAny}
	case "$":
		return step{kind: stepEnd}
	case "<command>":
		return step{kind: stepCommand}
	case "<text>":
		return step{kind: stepText}
	case "<rows>":
		return step{kind: stepRows}
	case "<word>", "<word?>", "<rest>", "<rest?>", "<bare>", "<bare?>":
		return step{kind: stepSecret, bare: element[1] == 'b', rest: element[1] == 'r', guarded: element[5] == '?'}
	}
	switch element[0] {
	case '<':
		panic("redact: unknown element " + element)
	case '[':
		st.kind, element = stepOptional, strings.Trim(element, "[]")
	case '>':
		st.kind, element = stepNextLine, element[1:]
	}
	for word := range strings.SplitSeq(element, "|") {
		if word == "#" {
			st.number = true
		} else if name, ok := strings.CutSuffix(word, "+"); ok {
			st.withArgument = append(st.withArgument, r.term(name))
		} else {
			st.words = append(st.words, r.term(word))
		}
	}
	return st
}

var unknown = &term{}

// anyPassword stands in a pattern for the many keywords such as area-password.
const anyPassword = "*-password"

// lookup ignores case, and the punctuation that diffs, logs and prose put around a word.
func (r *ruleset) lookup(word string) *term {
	var buf [40]byte
	from, to := 0, len(word)
	if to > len(buf) {
		return unknown
	}
	if to > 2 {
		for from < to && !isAlnum(word[from]) && strings.IndexByte("+-|!(['", word[from]) >= 0 {
			from++
		}
	}
	for to > from+1 && !isAlnum(word[to-1]) && strings.IndexByte(",;.)]'", word[to-1]) >= 0 {
		to--
	}
	for i := from; i < to; i++ {
		buf[i] = lower(word[i])
	}
	if t := r.terms[string(buf[from:to])]; t != nil {
		return t
	}
	if name := buf[from:to]; bytes.HasSuffix(name, []byte(anyPassword[1:])) && !bytes.HasPrefix(name, []byte("no-")) {
		return r.terms[anyPassword]
	}
	return unknown
}

// contextOf is what a line or an element's name means for what lies under it.
func (r *ruleset) contextOf(line string) context {
	var c context
	for i := skip(line, 0, isSpace); i < len(line); {
		end := skip(line, i, notSpace)
		c |= r.lookup(line[i:end]).context
		i = skip(line, end, isSpace)
	}
	return c
}
