package cliguard

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"netx/internal/fault"
	"netx/internal/platform"
)

// maxPatternSize bounds the work per byte of output, in instructions over all of a command's patterns. A * or +
// can stay alive along a whole line, so it counts as loopSize: a command may hold about fifty.
const (
	maxPatternSize = 3 * MaxLength
	loopSize       = 25
)

// pattern matches lines. Most patterns are words, or hold one, and looking for a word is many times faster than
// running an expression.
type pattern struct {
	needles [][]string     // a line that matches holds one string of each list
	re      *regexp.Regexp // nil if holding the needles is enough
	fold    bool           // needles are in lower case, and stand for either
	size    int
}

func (p *pattern) matches(line string) bool {
	line = strings.TrimSuffix(line, "\r")
	hay := line
	if p.fold {
		hay = strings.ToLower(line)
	}
	for _, list := range p.needles {
		if !slices.ContainsFunc(list, func(n string) bool { return strings.Contains(hay, n) }) {
			return false
		}
	}
	return p.re == nil || p.re.MatchString(line)
}

// compile reads text, which may be in quotes, in the platform's dialect.
func compile(g *platform.Grammar, text string, effects platform.Effect) (pattern, error) {
	quote := text[0]
	if blanked, _ := bare(g, text); strings.Trim(blanked, "\x00") == "" && (quote == '"' || quote == '\'') && text[len(text)-1] == quote {
		text = text[1 : len(text)-1]
		if quote == '\'' {
			effects &^= platform.Literal // the MD-CLI's mark of an expression
		}
	} else if !g.BarInPattern {
		text = strings.ReplaceAll(text, `\|`, "|") // the backslash only kept the bar from starting a stage
	}
	if effects&platform.Expression != 0 {
		effects &^= platform.Literal | platform.Basic
	}
	expr := translate(text, effects, g.Underscore)
	// Parsed bare first, so that a stray parenthesis can't pair with ours.
	if _, err := syntax.Parse(expr, syntax.Perl); err != nil {
		return pattern{}, badPattern(err)
	}
	switch {
	case effects&platform.WholeLine != 0:
		expr = "^(?:" + expr + ")$"
	case effects&platform.WholeWord != 0:
		expr = `(?:^|\W)(?:` + expr + `)(?:\W|$)`
	}
	p := pattern{fold: effects&platform.IgnoreCase != 0}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return p, badPattern(err)
	}
	if p.size = size(tree); p.size > maxPatternSize {
		return p, tooComplex()
	}
	var exact bool
	p.needles, exact = needles(tree)
	if p.fold {
		expr = "(?i)" + expr
		for _, list := range p.needles {
			for i, n := range list {
				list[i] = strings.ToLower(n)
			}
		}
	}
	if !exact {
		if p.re, err = regexp.Compile(expr); err != nil {
			return p, badPattern(err)
		}
	}
	return p, nil
}

func badPattern(err error) error {
	reason := syntax.ErrInternalError
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		reason = e.Code
	}
	return fault.Invalid(codePipe, "The filter's pattern is not a regular expression that netx can apply: %s.", reason).
		Hint("Put a backslash before ( ) [ * or + to match the character itself. Back-references are not supported.")
}

func tooComplex() error {
	return fault.Invalid(codePipe, "The filter's pattern repeats too much.").Hint("Use fewer * and +, and smaller counts in braces.")
}

// token is one element of a vendor's expression: an escape, a bracket expression or a character.
var token = regexp.MustCompile(`\\.|\[\^?\]?(?:\[:[a-z]+:\]|[^\]])*\]|.`)

// basic has the elements that mean something else in a POSIX basic expression. A bar is alternation either way.
var basic = map[string]string{
	"(": `\(`, ")": `\)`, "{": `\{`, "}": `\}`, "+": `\+`,
	`\(`: "(", `\)`: ")", `\{`: "{", `\}`: "}", `\+`: "+", `\|`: "|", `\<`: `\b`, `\>`: `\b`,
}

// translate rewrites a vendor's pattern for package regexp.
func translate(text string, effects platform.Effect, underscore bool) string {
	if effects&platform.Literal != 0 {
		return strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(text, `\"`, `"`)), `\|`, "|")
	}
	return token.ReplaceAllStringFunc(text, func(t string) string {
		if other, ok := basic[t]; ok && effects&platform.Basic != 0 {
			return other
		}
		if t == "_" && underscore {
			return `(?:[ ,{}()_]|^|$)`
		}
		return t
	})
}

// size estimates the instructions that re compiles to, without expanding its repeats.
func size(re *syntax.Regexp) int {
	n := max(1, len(re.Rune)/2)
	if re.Op == syntax.OpLiteral {
		n = len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += size(sub)
	}
	if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0 {
		n += loopSize
	}
	if re.Op == syntax.OpRepeat {
		n *= max(1, re.Min, re.Max)
	}
	return n
}

// needles returns lists of strings such that any match of re holds one from each. With exact, there is one list,
// and re matches nothing else.
func needles(re *syntax.Regexp) (lists [][]string, exact bool) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 { // the parser turns [Aa] into a folded literal
			return [][]string{{string(re.Rune)}}, true
		}
	case syntax.OpCapture:
		return needles(re.Sub[0])
	case syntax.OpPlus:
		lists, _ = needles(re.Sub[0])
	case syntax.OpAlternate:
		var either []string
		exact = true
		for _, sub := range re.Sub {
			more, all := needles(sub)
			if more == nil {
				return nil, false
			}
			either, exact = append(either, slices.MaxFunc(more, byShortest)...), exact && all
		}
		lists = [][]string{either}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			more, _ := needles(sub)
			lists = append(lists, more...)
		}
	}
	return lists, exact
}

// byShortest orders lists by their shortest string, which is the one that lets most lines through.
func byShortest(a, b []string) int {
	byLength := func(x, y string) int { return len(x) - len(y) }
	return byLength(slices.MinFunc(a, byLength), slices.MinFunc(b, byLength))
}
