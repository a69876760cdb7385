package cliguard

import (
	"regexp"
	"strings"

	"netx/internal/fault"
	"netx/internal/platform"
)

// selection is a Select stage with its options and pattern read.
type selection struct {
	stage                *platform.Stage
	effects              platform.Effect
	before, after, limit int
	pattern              pattern
}

func (s *selection) has(e platform.Effect) bool { return s.effects&e != 0 }

// plainWord means the same to every router as to netx.
var plainWord = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.:/-]{0,63}$`)

func (p *pipe) addSelection(g *platform.Grammar, stage *platform.Stage, args string) error {
	s := &selection{stage: stage, effects: stage.Effects}
	text, err := s.readArguments(g, args)
	if err != nil {
		return err
	}
	if s.pattern, err = compile(g, text, s.effects); err != nil {
		return err
	}
	if p.size += s.pattern.size; p.size > maxPatternSize {
		return tooComplex()
	}
	if p.filters == nil && stage == &g.Stages[0] && plainWord.MatchString(args) && !beginsOption(stage, args) {
		p.plain = args
	}
	p.filters = append(p.filters, s.apply)
	return nil
}

// beginsOption reports whether a router might take w for an abbreviated option.
func beginsOption(stage *platform.Stage, w string) bool {
	for _, o := range stage.Options {
		first, _, _ := strings.Cut(string(o.Name), " ")
		if _, begins := matchTerm(first, strings.ToLower(w)); begins {
			return true
		}
	}
	return false
}

// readArguments takes the options out of args and returns the pattern, still in its quotes.
func (s *selection) readArguments(g *platform.Grammar, args string) (string, error) {
	words := splitWords(g, args)
	all := texts(words)
	first, last := -1, -1
	for i := 0; i < len(words); i++ {
		// A last word is the pattern if there is none yet, even if it spells an option.
		if first < 0 && i < len(words)-1 || first >= 0 && s.stage.Loose {
			n, err := s.readOption(all[i:])
			if err != nil {
				return "", err
			}
			if n > 0 {
				i += n - 1
				continue
			}
		}
		if first >= 0 && (s.stage.OneWord || last != i-1) || s.stage.Loose && len(all[i]) > 1 && flags.MatchString(all[i]) {
			return "", badArgument(g, s.stage, all[i])
		}
		if first < 0 {
			first = i
		}
		last = i
	}
	if first < 0 {
		if s.stage.Effects&platform.Counted != 0 {
			return "^", nil
		}
		return "", fault.Invalid(codePipe, "The pipe stage %s needs a pattern.", s.stage.Name).
			Hint("Write it as \"| %s WORD\".", s.stage.Name)
	}
	return args[words[first].start : words[last].start+len(all[last])], nil
}

// flags is a run of one-letter options, such as -iv or -A2.
var flags = regexp.MustCompile(`^--?([A-Za-z][A-Za-z-]*)([0-9]*)$`)

// readOption applies the option that words start with, and returns how many words it took: 0 if there is none.
func (s *selection) readOption(words []string) (int, error) {
	m := flags.FindStringSubmatch(words[0])
	if m == nil {
		lower := []string{strings.ToLower(words[0]), ""}
		if len(words) > 1 {
			lower[1] = strings.ToLower(words[1])
		}
		effects, n := s.findOption(lower)
		if n == 0 {
			return 0, nil
		}
		more, err := s.set(effects, clip(words[0]), words[n:])
		return n + more, err
	}
	var effects platform.Effect
	for _, letter := range m[1] {
		e, n := s.findOption([]string{"-" + string(letter)})
		if n == 0 || effects&takesNumber != 0 || words[0][1] == '-' {
			return 0, nil
		}
		effects |= e
	}
	if m[2] == "" {
		more, err := s.set(effects, clip(words[0]), words[1:])
		return 1 + more, err
	}
	if effects&takesNumber == 0 {
		return 0, nil
	}
	_, err := s.set(effects, clip("-"+m[1]), m[2:])
	return 1, err
}

func (s *selection) findOption(words []string) (platform.Effect, int) {
	for _, o := range s.stage.Options {
		if n := matchPhrase(o.Name, words, false); n > 0 {
			return o.Effects, n
		}
	}
	return 0, 0
}

const takesNumber = platform.Before | platform.After | platform.Limit

// set adds effects, and returns how many of the following words they took.
func (s *selection) set(effects platform.Effect, name string, following []string) (int, error) {
	s.effects |= effects
	if effects&takesNumber == 0 {
		return 0, nil
	}
	if len(following) == 0 {
		return 0, needsNumber(name)
	}
	n, ok := number(following[0])
	if !ok {
		return 0, needsNumber(name)
	}
	if effects&platform.Before != 0 {
		s.before = n
	}
	if effects&platform.After != 0 {
		s.after = n
		s.effects &^= platform.ToEnd // "begin X next 2" is two lines after each match
	}
	if effects&platform.Limit != 0 {
		s.limit = n
	}
	return 1, nil
}
