// Package clip shortens text. It never splits a character, and marks each cut with "…".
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
