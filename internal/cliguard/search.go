package cliguard

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"netx/internal/fault"
	"netx/internal/platform"
)

// Search finds lines in masked text, in any case, within the limits of a pipe filter.
type Search struct{ pattern pattern }

// NewSearch returns a search for text, or for a regular expression.
func NewSearch(text string, expression bool) (*Search, error) {
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > MaxLength || strings.ContainsAny(text, "\r\n") {
		return nil, fault.Invalid("invalid_argument", "The text to look for must be one line of 1 to %d characters.", MaxLength).
			Hint("Lines are matched one at a time.")
	}
	if !expression {
		text = regexp.QuoteMeta(text)
	} else if _, err := regexp.Compile(text); err != nil { // so that a stray parenthesis can't pair with the group's
		return nil, asArgument(badPattern(err))
	}
	// The group keeps quotes as characters to find.
	p, err := compile(&platform.Grammar{BarInPattern: true}, "(?:"+text+")", platform.IgnoreCase)
	if err != nil {
		return nil, asArgument(err)
	}
	return &Search{p}, nil
}

func asArgument(err error) error {
	e := *fault.From(err)
	e.Code = "invalid_argument"
	return &e
}

// Matches reports whether one line fits.
func (s *Search) Matches(line string) bool { return s.pattern.matches(line) }

// Possible reports whether some line of text may fit. It is much quicker than asking of each.
func (s *Search) Possible(text string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(s.pattern.needles, func(list []string) bool {
		return !slices.ContainsFunc(list, func(needle string) bool { return strings.Contains(text, needle) })
	})
}

// Index is about where the first match starts in a line that fits.
func (s *Search) Index(line string) int {
	if s.pattern.re != nil {
		return append(s.pattern.re.FindStringIndex(line), 0)[0]
	}
	lower, first := strings.ToLower(line), len(line)
	for _, needle := range slices.Concat(s.pattern.needles...) {
		if at := strings.Index(lower, needle); at >= 0 {
			first = min(first, at)
		}
	}
	return first
}

// Filtered reports whether Filter does anything.
func (c Command) Filtered() bool { return len(c.filters) > 0 }
