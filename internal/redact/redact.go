// Package redact keeps secrets out of everything that netx stores, logs or returns. Mask and Inspect apply
// the platforms' rules to a device's output; JSON takes credentials out of netx's own documents. All of them
// take time in proportion to their input, and change nothing but the secrets.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"netx/internal/platform"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// Secret is what may be known about a masked secret.
type Secret struct {
	Line     int    // counted from 1
	Encoding string // such as clear, type7 or md5-crypt
	Default  bool   // a well-known value, such as public
	// Fingerprint tells whether two secrets are the same. It must never be returned to a caller.
	Fingerprint []byte `json:"-"`
}

// Mask replaces each secret in a device's output with Mark. Lines keep their numbers, JSON and XML stay
// well-formed, and masking again changes nothing. If p is nil, every platform's rules apply.
func Mask(p *platform.Platform, output string) string {
	return mask(p, output, func(string, []span) {})
}

// Inspect is Mask, and describes each secret that it masked, in order. Fingerprints are keyed with key.
func Inspect(p *platform.Platform, output string, key []byte) (string, []Secret) {
	var secrets []Secret
	masked := mask(p, output, func(text string, spans []span) {
		line, at := 1, 0
		for _, sp := range spans {
			line += strings.Count(text[at:sp.start], "\n")
			at = sp.start
			if !sp.continues {
				secrets = append(secrets, describe(sp, line, key))
			}
		}
	})
	slices.SortStableFunc(secrets, func(a, b Secret) int { return cmp.Compare(a.Line, b.Line) })
	return masked, secrets
}

// maxPasses bounds the passes over one output. The second finds nothing, unless a secret had a quote or a
// keyword in it that changed how the rest of its line was read.
const maxPasses = 6

func mask(p *platform.Platform, text string, found func(string, []span)) string {
	rules := rulesFor(p)
	for range maxPasses {
		s := scanner{ruleset: rules}
		s.text(text)
		if len(s.spans) == 0 {
			break
		}
		spans := merge(s.spans)
		found(text, spans)
		text = replace(text, spans)
	}
	return text
}

// span is the place of a secret.
type span struct {
	start, end int
	value      string // with escapes undone
	encoding   string // as announced beside the secret
	continues  bool   // a later line of the secret before it
	quote      bool   // a JSON number, whose Mark needs quotes
}

// merge sorts spans and joins those that overlap.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, sp := range spans {
		if n := len(merged) - 1; n >= 0 && sp.start < merged[n].end {
			merged[n].end = max(merged[n].end, sp.end)
			continue
		}
		merged = append(merged, sp)
	}
	return merged
}

func replace(text string, spans []span) string {
	var b strings.Builder
	b.Grow(len(text) + len(spans)*len(Mark))
	at := 0
	for _, sp := range spans {
		b.WriteString(text[at:sp.start])
		if sp.quote {
			b.WriteString(`"` + Mark + `"`)
		} else {
			b.WriteString(Mark)
		}
		at = sp.end
	}
	b.WriteString(text[at:])
	return b.String()
}

// hidden reports whether value is empty, or something that netx or a device prints in place of a secret.
func hidden(value string) bool {
	switch value {
	case "", Mark, "<removed>", "<hidden>", "<empty>", "<none>", "<unconfigured>", "<cr>", "/* SECRET-DATA */":
		return true
	}
	return strings.TrimLeft(value, "*") == ""
}
