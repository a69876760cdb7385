package cliguard

import (
	"fmt"
	"regexp"
	"strings"

	"netx/internal/fault"
	"netx/internal/platform"
)

// bare returns s with its quoted and escaped characters blanked to NUL, so that syntax can be looked for at the
// same offsets. closed is false if s ends inside quotes.
func bare(g *platform.Grammar, s string) (blanked string, closed bool) {
	b := []byte(s)
	var quote byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s):
			b[i] = 0
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'' && g.SingleQuotes && (i == 0 || s[i-1] == ' '):
			quote = c
		default:
			continue
		}
		b[i] = 0
	}
	return string(b), quote == 0
}

// word is a run of text between unquoted spaces.
type word struct {
	text  string // as written, with its quotes
	start int
}

func splitWords(g *platform.Grammar, s string) []word {
	blanked, _ := bare(g, s)
	var words []word
	at := 0
	for part := range strings.SplitSeq(blanked, " ") {
		if part != "" {
			words = append(words, word{s[at : at+len(part)], at})
		}
		at += len(part) + 1
	}
	return words
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}

// asPathBar is a bar before an AS number, which no router can take for the name of a stage.
var asPathBar = regexp.MustCompile(`^\|[_^(]*[0-9]`)

// splitStages cuts body at the bars that start a stage. The first part is the command's arguments.
func splitStages(g *platform.Grammar, body string) ([]string, error) {
	blanked, closed := bare(g, body)
	if !closed {
		return nil, fault.Invalid(codePipe, "A quote is never closed.").Hint("Close it, or write \\\" to match a quote.")
	}
	var parts []string
	start := 0
	for i := range len(body) {
		if blanked[i] != '|' {
			continue
		}
		tight := i > 0 && i+1 < len(body) && body[i-1] != ' ' && body[i+1] != ' ' && body[i+1] != '|'
		if tight && parts == nil && asPathBar.MatchString(body[i:]) {
			continue
		}
		if tight && parts != nil && g.BarInPattern && strings.Contains(strings.TrimLeft(body[start:i], " "), " ") {
			continue
		}
		parts = append(parts, body[start:i])
		start = i + 1
	}
	return append(parts, body[start:]), nil
}

// matchPhrase returns how many words p covers, or -1 if they don't begin with it. With joins, two words may also
// stand for the one that they spell together.
func matchPhrase(p platform.Phrase, words []string, joins bool) int {
	if p == "" {
		return 0
	}
	term, after, _ := strings.Cut(string(p), " ")
	rest := platform.Phrase(after)
	if term == "..." {
		for skip := range len(words) + 1 {
			if n := matchPhrase(rest, words[skip:], joins); n >= 0 {
				return skip + n
			}
		}
		return -1
	}
	if len(words) == 0 {
		if term == "$" || strings.HasPrefix(term, "$|") {
			return 0
		}
		return -1
	}
	joined := ""
	for i, w := range words {
		joined += w
		fits, begins := matchTerm(term, joined)
		if fits {
			if n := matchPhrase(rest, words[i+1:], joins); n >= 0 {
				return i + 1 + n
			}
		}
		if !joins || !begins {
			break
		}
	}
	return -1
}

// matchTerm reports whether w fits one term of a phrase, and whether it is the beginning of a keyword there.
func matchTerm(term, w string) (fits, begins bool) {
	for choice := range strings.SplitSeq(term, "|") {
		if stem, wild := strings.CutSuffix(choice, "*"); wild {
			inner, anywhere := strings.CutPrefix(stem, "*")
			fits = fits || strings.HasPrefix(w, inner) || anywhere && strings.Contains(w, inner)
			continue
		}
		least, optional, _ := strings.Cut(strings.TrimSuffix(choice, "]"), "[")
		tail, long := strings.CutPrefix(w, least)
		whole := choice != "$" && long && strings.HasPrefix(optional, tail)
		fits = fits || whole
		begins = begins || whole || strings.HasPrefix(least, w)
	}
	return fits, begins
}

func matchesAny(phrases []platform.Phrase, words []string) bool {
	for _, p := range phrases {
		if matchPhrase(p, words, false) >= 0 {
			return true
		}
	}
	return false
}

// clip shortens a caller's word for a refusal, which stays in ASCII.
func clip(s string) string {
	const most = 24
	if len(s) > most {
		return s[:most] + "..."
	}
	return s
}

func codePoint(r rune) string { return fmt.Sprintf("%U", r) }
