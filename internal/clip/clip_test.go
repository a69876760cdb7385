package clip

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"netx/internal/property"
)

func TestTextIsKeptWholeOrCutAndMarked(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text, most := rapid.String().Draw(t, "text"), rapid.IntRange(0, 12).Draw(t, "most")
		check := func(got string, size func(string) int, slack int) {
			kept, marked := strings.CutSuffix(got, "…")
			if size(text) <= most {
				if got != text {
					t.Errorf("text that fits became %q", got)
				}
			} else if !marked || !utf8.ValidString(kept) || !strings.HasPrefix(text, kept) || size(kept) > most || size(kept) < most-slack {
				t.Errorf("it was cut to %q", got)
			}
		}
		check(Bytes(text, most), func(s string) int { return len(s) }, utf8.UTFMax-1)
		check(Runes(text, most), utf8.RuneCountInString, 0)
	})
}
