package when

import (
	"testing"
	"time"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestPast(t *testing.T) {
	for text, before := range map[string]time.Duration{
		"now": 0, "-2h": 2 * time.Hour, "now-1h30m": 90 * time.Minute, "3 days ago": 3 * day, "1.5H": 90 * time.Minute,
		"2026-03-01": 12 * time.Hour, "2026-03-01 11:00": time.Hour, "2026-03-01t19:00:00+08:00": time.Hour, "2026-03-01 11:59:59.5 UTC": time.Second / 2,
	} {
		if got, err := Past(text, noon); err != nil || noon.Sub(got) != before {
			t.Errorf("%q is %v (%v)", text, got, err)
		}
	}
	for _, text := range []string{"", "01/02/2026", "2", "2 moons", "+2h", "999999999y", "2026-02-30"} {
		if got, err := Past(text, noon); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func FuzzPeriod(f *testing.F) {
	f.Add("1w 2d")
	f.Fuzz(func(t *testing.T, text string) {
		if period, ok := Period(text); ok && (period < 0 || period > 100*365*day) {
			t.Errorf("%q is %v", text, period)
		}
	})
}
