package netxtest

import (
	"strings"
	"testing"
)

// WantText fails unless text holds every part. A part that starts with ! must be absent.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == ok {
			t.Errorf("want %q in: %.2000s", part, text)
		}
	}
}

// WantEqual fails unless got is want.
func WantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
