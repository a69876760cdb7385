package redact

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapes is how a format writes characters inside a value. Secrets are replaced in place, so that every
// other byte stays as the device wrote it.
type escapes struct {
	lead string
	// one decodes the escape at the start of s, and gives its length.
	one func(s string) (string, int)
}

var (
	unescapeJSON = escapes{`\`, jsonEscape}
	unescapeXML  = escapes{"&", xmlEntity}
	verbatim     = escapes{"\x00", func(s string) (string, int) { return s[:1], 1 }}
)

func jsonEscape(s string) (string, int) {
	if len(s) < 2 {
		return s, 1
	}
	if n := strings.IndexByte("ntrbf", s[1]); n >= 0 {
		return "\n\t\r\b\f"[n : n+1], 2
	}
	if s[1] == 'u' && len(s) >= 6 {
		if r, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return string(utf8.AppendRune(nil, rune(r))), 6
		}
	}
	return s[1:2], 2
}

func xmlEntity(s string) (string, int) {
	if n := 1 + skip(s[1:min(len(s), 10)], 0, func(c byte) bool { return isAlnum(c) || c == '#' }); n < len(s) && s[n] == ';' {
		return html.UnescapeString(s[:n+1]), n + 1
	}
	return "&", 1
}

// mayHide reports whether raw has escapes that could spell out a keyword.
func (e escapes) mayHide(raw string) bool {
	return strings.Contains(raw, e.lead) && (strings.Contains(raw, `\u00`) || strings.Contains(raw, `\/`) ||
		strings.Contains(raw, `\"`) || strings.Contains(raw, "&"))
}

func (e escapes) decode(raw string) string {
	if !strings.Contains(raw, e.lead) {
		return raw
	}
	var b strings.Builder
	b.Grow(len(raw))
	for i := 0; i < len(raw); {
		next := find(raw, i, e.lead)
		b.WriteString(raw[i:next])
		if i = next; i < len(raw) {
			decoded, n := e.one(raw[i:])
			b.WriteString(decoded)
			i += n
		}
	}
	return b.String()
}

// locate moves sorted spans from the decoded value to the output, where raw starts at offset.
func (e escapes) locate(raw string, offset int, spans []span) {
	i, decoded := 0, 0
	move := func(to int) int {
		for decoded < to {
			if raw[i] != e.lead[0] {
				i, decoded = i+1, decoded+1
				continue
			}
			text, n := e.one(raw[i:])
			i, decoded = i+n, decoded+len(text)
		}
		return offset + i
	}
	for n := range spans {
		sp := &spans[n]
		sp.start, sp.end = move(sp.start), move(sp.end)
		if sp.quote && e.lead == `\` { // quotes would end the string around it
			sp.quote = false
		}
	}
}
