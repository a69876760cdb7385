package selector

import (
	"strings"
	"testing"
)

type router struct{ name, area string }

func (r router) Values(key Key) []string {
	return map[Key][]string{Name: {r.name, "id-" + r.name}, Area: {r.area}}[key]
}

var fleet = []router{{"core-1", "north"}, {"core-2", "south"}, {"edge-1", "north"}}

func chosen(s Selector) string {
	var names []string
	for _, r := range fleet {
		if s.Matches(r) {
			names = append(names, r.name)
		}
	}
	return strings.Join(names, " ")
}

func TestChoosing(t *testing.T) {
	for text, want := range map[string]string{
		"CORE-*":                "core-1 core-2",
		"core-*, area = North":  "core-1",
		"core-2，edge-?":         "core-2 edge-1",
		"area=north,area=south": "core-1 core-2 edge-1",
		"!core-1":               "core-2 edge-1",
		"area!=north":           "core-2",
		"id-edge-1":             "edge-1",
		"id-*":                  "",
	} {
		if s, err := Parse(text); err != nil || chosen(s) != want {
			t.Errorf("%q chose %q, want %q (%v)", text, chosen(s), want, err)
		}
	}
	for _, text := range []string{"", " , ", "!", "area=", "colour=red"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

// A key's limit is stored as text, so it must mean the same when read back.
func FuzzRoundTrip(f *testing.F) {
	f.Add("core-*,\narea!=south")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := Parse(text); err == nil {
			if again, err := Parse(s.String()); err != nil || chosen(again) != chosen(s) {
				t.Errorf("%q became %q (%v)", text, s, err)
			}
		}
	})
}
