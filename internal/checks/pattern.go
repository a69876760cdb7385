package checks

import (
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// A pattern finds lines by the words that they start with. docs/checks.md has the notation.
type pattern []route // alternatives

// A route leads from a line to some of those under it.
type route struct {
	anywhere bool // its first step too may be at any depth
	steps    [][]term
}

// A term is what one word may be.
type term []string

func readPattern(text string) (p pattern) {
	for alternative := range strings.SplitSeq(text, ";") {
		r := route{steps: [][]term{nil}}
		for i, word := range strings.Fields(alternative) {
			switch last := &r.steps[len(r.steps)-1]; {
			case word == ">" && i == 0:
				r.anywhere = true
			case word == ">":
				r.steps = append(r.steps, nil)
			default:
				*last = append(*last, strings.Split(word, "|"))
			}
		}
		if r.steps[0] != nil {
			p = append(p, r)
		}
	}
	return p
}

// fits reports whether text starts as terms say. It leaves in number the last word that stood for a #.
func fits(terms []term, text string, number *int64) bool {
	for i, t := range terms {
		if t[0] == "..." {
			for ; !fits(terms[i+1:], text, number); _, text = nextWord(text) {
				if text == "" {
					return false
				}
			}
			return true
		}
		if !t.starts(text, number) {
			return false
		}
		_, text = nextWord(text)
	}
	return true
}

func (t term) starts(text string, number *int64) bool {
	for _, choice := range t {
		// Most lines are ruled out by their first letter. The notation's signs all come before the letters.
		if text != "" && choice != "" && choice[0] != text[0] && choice[0] >= 'A' {
			continue
		}
		if startsWith(text, choice, number) {
			return true
		}
	}
	return false
}

func startsWith(text, choice string, number *int64) bool {
	switch {
	case text == "" || choice == "":
		return choice == "$"
	case choice[len(choice)-1] == '*':
		return strings.HasPrefix(text, choice[:len(choice)-1])
	case choice == "#":
		if text[0] < '0' || text[0] > '9' {
			return false
		}
		word, _ := nextWord(text)
		n, err := strconv.ParseInt(word, 10, 64)
		*number = n
		return err == nil
	}
	return text[0] == choice[0] && strings.HasPrefix(text, choice) && (len(text) == len(choice) || text[len(choice)] == ' ')
}

// follow visits the lines that steps lead to, until visit returns false.
func (l *line) follow(steps [][]term, deep bool, visit func(*line, int64) bool) bool {
	for c := l.child; c != nil; c = c.next {
		var number int64
		found := fits(steps[0], c.text, &number)
		if found && len(steps) > 1 {
			if !c.follow(steps[1:], true, visit) {
				return false
			}
		} else if found && !visit(c, number) || deep && c.child != nil && !c.follow(steps, true, visit) {
			return false
		}
	}
	return true
}

// search visits what a pattern finds under the line, and notes the question, which may become evidence.
func (l *line) search(text ref.Val, visit func(*line, int64) bool) {
	q := question{pattern: string(text.(types.String))}
	p, known := l.doc.net.patterns.Load(q.pattern)
	if !known {
		p, _ = l.doc.net.patterns.LoadOrStore(q.pattern, readPattern(q.pattern))
	}
	for _, r := range p.(pattern) {
		more := l.follow(r.steps, r.anywhere, func(found *line, number int64) bool {
			if q.found == nil {
				q.found = found
			}
			return visit(found, number)
		})
		if !more {
			break
		}
	}
	if l == l.doc.root && len(l.doc.asked) < 6 {
		l.doc.asked = append(l.doc.asked, q)
	}
}

func lineFunctions() []cel.EnvOption {
	return []cel.EnvOption{
		cel.Function("has", cel.MemberOverload("line_has", []*cel.Type{lineType, cel.StringType}, cel.BoolType,
			cel.BinaryBinding(func(l, pattern ref.Val) ref.Val {
				found := false
				l.(*line).search(pattern, func(*line, int64) bool { found = true; return false })
				return types.Bool(found)
			}))),
		cel.Function("find", cel.MemberOverload("line_find", []*cel.Type{lineType, cel.StringType}, cel.ListType(lineType),
			cel.BinaryBinding(func(l, pattern ref.Val) ref.Val {
				var found []*line
				l.(*line).search(pattern, func(l *line, _ int64) bool { found = append(found, l); return true })
				slices.SortStableFunc(found, func(a, b *line) int { return a.number - b.number })
				return listOf(slices.Compact(found))
			}))),
		cel.Function("number", cel.MemberOverload("line_number", []*cel.Type{lineType, cel.StringType, cel.IntType}, cel.IntType,
			cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				value := args[2]
				args[0].(*line).search(args[1], func(_ *line, n int64) bool { value = types.Int(n); return false })
				return value
			}))),
	}
}

// searchCost charges a search for the lines that it may look at.
type searchCost struct{}

func (searchCost) CallCost(_, _ string, args []ref.Val, _ ref.Val) *uint64 {
	if len(args) > 1 {
		if l, ok := args[0].(*line); ok {
			return new(uint64(1 + l.size/8)) //nolint:gosec // a size is not negative
		}
	}
	return nil
}
