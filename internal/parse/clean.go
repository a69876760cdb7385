package parse

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	pager = regexp.MustCompile(`(?i)^(-+ ?\(?more\b[^-]*-+|press any key to continue.*)$`)
	// answeredPager is a pager's prompt at the start of a line, with the backspaces or cursor moves that erased it.
	answeredPager = regexp.MustCompile(`^ *-{2,4} ?\(?[Mm]ore[ \d%)]*-{2,4}( *\x08+ +\x08+| *\x1b\[\d+D +\x1b\[\d+D| *\r +\r)?`)
	colour        = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]`)
	lineEnds      = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
)

// clean undoes what saving a terminal's text, or copying it from a page, does to it. An output that ends at a pager's
// prompt is cut short.
func clean(command, text string) (string, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	if pager.MatchString(strings.Trim(colour.ReplaceAllString(lastLine(text), ""), "\b ")) {
		return "", cutShort(command)
	}
	if strings.Contains(text, "More") || strings.Contains(text, "(more") || strings.Contains(text, "\x1b") {
		var b strings.Builder
		b.Grow(len(text))
		for line := range strings.Lines(text) {
			if strings.Contains(line, "\x1b") || strings.HasPrefix(strings.TrimLeft(line, " "), "--") {
				line = colour.ReplaceAllString(answeredPager.ReplaceAllString(line, ""), "")
			}
			b.WriteString(line)
		}
		text = b.String()
	}
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	return strings.ReplaceAll(text, "\u00a0", " "), nil
}

// trimNoise drops the prompts, the command's echo and the timestamps around an output.
func trimNoise(text string) string {
	for text != "" {
		first, rest, _ := strings.Cut(text, "\n")
		if !noise.MatchString(strings.TrimSpace(first)) {
			break
		}
		text = rest
	}
	for last := lastLine(text); last != "" && noise.MatchString(last); last = lastLine(text) {
		text = text[:strings.LastIndex(text, last)]
	}
	return text
}

func lastLine(text string) string {
	text = strings.TrimRight(text, " \t\r\n")
	return strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:])
}
