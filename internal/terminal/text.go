package terminal

import (
	"slices"
	"strings"
	"unicode"

	"netx/internal/clip"
	"netx/internal/platform"
	"netx/internal/redact"
)

// clean is the only way out of this package for what a router printed.
func clean(t Target, raw []byte) string {
	return hideLogin(t, redact.Mask(t.Platform, Decode(t.Encoding, raw)))
}

// hideLogin takes netx's own passwords out of masked text.
func hideLogin(t Target, text string) string {
	passwords := []string{t.Password, t.EnablePassword}
	if t.Jump != nil {
		passwords = append(passwords, t.Jump.Password)
	}
	// A password that holds another goes first, or its remainder would show.
	slices.SortFunc(passwords, func(a, b string) int { return len(b) - len(a) })
	for _, password := range passwords {
		if distinctive(password) && !strings.Contains(t.Name, password) && password != t.Username {
			text = strings.ReplaceAll(text, password, redact.Mark)
		}
	}
	return text
}

// distinctive reports whether a password is unlikely to occur in ordinary text. Hiding "cisco" or "123456" wherever
// it stands would wreck the output, and give the password away too.
func distinctive(password string) bool {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	mixed := strings.ContainsFunc(password, unicode.IsLetter) && strings.ContainsFunc(password, notLetter)
	return len(password) >= 12 || len(password) >= 6 && mixed
}

// quote makes a router's line fit for an error.
func quote(t Target, line string) string { return shorten(clean(t, []byte(line))) }

func shorten(line string) string { return clip.Runes(line, 160) }

// refusal is the line in which a router refuses a command, or "". It stands at the start, after at most a time stamp
// and a caret, or at the very end; the same words elsewhere are part of a log or a description.
func refusal(rules *platform.Session, text string) string {
	seen := 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if rules.Error.MatchString(line) {
			return line
		}
		if seen++; seen == 3 {
			break
		}
	}
	if last := strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:]); rules.Error.MatchString(last) {
		return last
	}
	return ""
}
