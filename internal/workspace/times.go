package workspace

import (
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // the machine may have no zone files

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/when"
)

var (
	zones sync.Map // name → *time.Location
	// Abbreviations such as EST load as zones with no summer time, which is not what people mean by them.
	zoneName = regexp.MustCompile(`^(UTC|[A-Z][A-Za-z]+(/[A-Z][\w+-]+){1,2})$`)
)

func loadZone(name string) (*time.Location, error) {
	if name = strings.TrimSpace(name); strings.EqualFold(name, "UTC") {
		return time.UTC, nil
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fault.Invalid("invalid_time_zone", "There is no time zone %q.", clip.Runes(name, 60)).
		Hint("Give an IANA name with its capitals, such as Asia/Shanghai, America/New_York or UTC.")
}

// wall returns what the clock on the wall reads at t, as a time in UTC. Days and recurrences are reckoned in these.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// inZone is the inverse of wall. As RFC 5545 §3.3.5 has it, a reading that the clocks repeat is its first
// occurrence, and one that they skip takes the offset from before. Maintenance favours just those hours.
func inZone(reading time.Time, zone *time.Location) time.Time {
	by := func(sample time.Time) time.Time {
		_, offset := sample.In(zone).Zone()
		return reading.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	before, after := by(reading.Add(-day)), by(reading.Add(day))
	if !wall(before).Equal(reading) && wall(after).Equal(reading) {
		return after
	}
	return before
}

var (
	namedDays = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}
	zoneless  = regexp.MustCompile(`^\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d(:\d\d(\.\d+)?)?)?$`)
)

// readTime reads a moment, in the zone of now unless it has an offset. wholeDay is whether it named only a day.
func readTime(text string, now time.Time) (t time.Time, wholeDay bool, err error) {
	text = strings.TrimSpace(text)
	name, clock, _ := strings.Cut(text, " ")
	if days, ok := namedDays[strings.ToLower(name)]; ok {
		text = strings.TrimSpace(wall(now).AddDate(0, 0, days).Format(time.DateOnly) + " " + clock)
	}
	read := when.Future
	if strings.HasPrefix(text, "-") || strings.HasSuffix(text, " ago") {
		read = when.Past
	}
	if t, err = read(text, now); err != nil || t.Year() < 2000 || t.Year() > 2100 {
		return t, false, fault.Invalid("invalid_argument", "%q is not a day or a time from 2000 to 2100.", clip.Runes(text, 60)).
			Hint("Write it like 2027-03-01, 2027-03-01T22:00, 2027-03-01T22:00+08:00, tomorrow 22:00, +2h or -7d.")
	}
	if zoneless.MatchString(text) {
		t = inZone(t, now.Location())
	}
	return t.In(now.Location()).Truncate(time.Second), zoneless.MatchString(text) && len(text) == len(time.DateOnly), nil
}

// readEnd is readTime for the end of a span, which takes in the whole of a day that it names.
func readEnd(text string, now time.Time) (time.Time, error) {
	t, wholeDay, err := readTime(text, now)
	if wholeDay {
		t = inZone(dayOf(t).Add(day), t.Location())
	}
	return t, err
}

// dayOf is the midnight that starts t's day, as a reading.
func dayOf(t time.Time) time.Time { return wall(t).Truncate(day) }

func readDay(text string, now time.Time) (time.Time, error) {
	t, _, err := readTime(text, now)
	return dayOf(t), err
}

// settleDay puts a day, unless there is none, in the form YYYY-MM-DD.
func settleDay(text *string, now time.Time) error {
	if *text == "" {
		return nil
	}
	t, err := readDay(*text, now)
	*text = t.Format(time.DateOnly)
	return err
}

// dayMoment is where a settled day sorts, or zero if there is none.
func dayMoment(text string) db.Time {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0
	}
	return db.At(t)
}

func backwards(from, until string) error {
	return fault.Invalid("invalid_argument", "The end, %s, is not after the start, %s.", until, from).Hint("Give both, the earlier as the start.")
}
