// Package when reads the times and periods that people and assistants type.
package when

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"netx/internal/fault"
)

var (
	periodPart = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([a-z]+) ?`)
	units      = func() map[string]time.Duration {
		m := map[string]time.Duration{}
		for names, unit := range map[string]time.Duration{
			"s sec secs second seconds": time.Second, "m min mins minute minutes": time.Minute, "h hr hrs hour hours": time.Hour,
			"d day days": day, "w week weeks": 7 * day, "y year years": 365 * day,
		} {
			for name := range strings.FieldsSeq(names) {
				m[name] = unit
			}
		}
		return m
	}()
)

const day = 24 * time.Hour

// Period reads a length of time, such as 90m, 1h30m or 7d, of at most a century.
func Period(text string) (time.Duration, bool) {
	var total float64
	for text = strings.ToLower(strings.TrimSpace(text)); ; {
		part := periodPart.FindStringSubmatch(text)
		if part == nil || units[part[2]] == 0 {
			return 0, false
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		if total += count * float64(units[part[2]]); total > float64(100*365*day) {
			return 0, false
		}
		if text = text[len(part[0]):]; text == "" {
			return time.Duration(total), true
		}
	}
}

var layouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
}

// Past reads a moment: ISO 8601 (UTC unless it has a zone), "now", or a period before now, as in -2h or "2h ago".
func Past(text string, now time.Time) (time.Time, error) { return moment(text, now, "-", -1) }

// Future is Past for a period after now, as in 90d.
func Future(text string, now time.Time) (time.Time, error) { return moment(text, now, "+", 1) }

func moment(text string, now time.Time, sign string, direction time.Duration) (time.Time, error) {
	relative := strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "now"))
	if relative == "" && strings.TrimSpace(text) != "" {
		return now, nil
	}
	if direction < 0 {
		relative = strings.TrimSuffix(relative, " ago")
	}
	if period, ok := Period(strings.TrimPrefix(relative, sign)); ok {
		return now.Add(direction * period), nil
	}
	iso := strings.Replace(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), " UTC"), " ", "T", 1)
	for _, layout := range layouts {
		if t, err := time.Parse(layout, iso); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fault.Invalid("invalid_argument", "%q is not a time.", text).
		Hint("Write one like 2026-03-01T10:00:00Z, or a period from now like %s2h or %s7d.", sign, sign)
}
