// Package clip shortens text and lists. It never splits a character, and marks each cut in a text with "…".
package clip

import "strings"

// Bytes returns text or, if it is longer, its first most bytes.
func Bytes(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Runes returns text or, if it is longer, its first most characters.
func Runes(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Brief shortens a caller's text for quoting in an error.
func Brief(text string) string { return Bytes(text, 80) }

// Around returns a copy of text or, if it is longer than most bytes, of that many from about start, with the cuts marked.
func Around(text string, start, most int) string {
	if len(text) <= most {
		return strings.Clone(text)
	}
	start = max(min(start, len(text)-most), 0)
	clipped := strings.ToValidUTF8(text[start:start+most], "")
	if start > 0 {
		clipped = "…" + clipped
	}
	if start+most < len(text) {
		clipped += "…"
	}
	return clipped
}

// First returns a copy of up to n items. It is never nil, so JSON shows a list.
func First[T any](items []T, n int) []T { return append([]T{}, items[:min(n, len(items))]...) }
