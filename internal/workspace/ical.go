package workspace

import (
	"context"
	"strings"
	"time"
	"unicode"

	ics "github.com/arran4/golang-ical"
)

const localStamp = "20060102T150405"

// ICalendar writes the events that occur in a span, by default the next year, as an RFC 5545 file.
func (w *Space) ICalendar(ctx context.Context, f EventFilter) (string, error) {
	span, events, err := w.events(ctx, f, 366)
	if err != nil {
		return "", err
	}
	cal := ics.NewCalendarFor("netx")
	earliest := map[*time.Location]time.Time{}
	var zones []*time.Location
	for _, e := range events {
		s := e.Fields.series()
		for range s.overlapping(span.From, span.Until) {
			addEvent(cal, e, s)
			if zone := s.start.Location(); s.rule != nil && zone != time.UTC {
				if earliest[zone].IsZero() {
					zones = append(zones, zone)
				}
				if earliest[zone].IsZero() || s.start.Before(earliest[zone]) {
					earliest[zone] = s.start
				}
			}
			break
		}
	}
	for _, zone := range zones { // ahead of the events, for readers that take one pass
		cal.Components = append([]ics.Component{timezone(earliest[zone], span.From.AddDate(10, 0, 0))}, cal.Components...)
	}
	return cal.Serialize(ics.WithNewLineWindows), nil
}

func addEvent(cal *ics.Calendar, e Item[Event], s series) {
	v := cal.AddEvent(e.ID + "@netx")
	v.SetDtStampTime(time.UnixMilli(int64(e.UpdatedAt)))
	v.SetSequence(int(e.Version - 1))
	v.SetSummary(plain(e.Fields.Title))
	if e.Fields.Description != "" {
		v.SetDescription(plain(e.Fields.Description))
	}
	if e.Fields.Selector != "" {
		v.SetLocation(plain(e.Fields.Selector))
	}
	// Only what repeats needs its zone. A single event is exact in UTC, even in an hour that the clocks repeat.
	add := func(property ics.ComponentProperty, t, reading time.Time) {
		if s.rule == nil || t.Location() == time.UTC {
			v.AddProperty(property, t.UTC().Format(utcStamp))
		} else {
			v.AddProperty(property, reading.Format(localStamp), ics.WithTZID(e.Fields.TimeZone))
		}
	}
	end := s.start.Add(s.length)
	add(ics.ComponentPropertyDtStart, s.start, wall(s.start))
	add(ics.ComponentPropertyDtEnd, end, wall(end))
	if s.rule != nil {
		v.AddRrule(e.Fields.Recurrence)
	}
	for _, skipped := range s.except {
		reading := time.UnixMilli(int64(dayMoment(skipped))).UTC().Add(wall(s.start).Sub(dayOf(s.start)))
		add(ics.ComponentPropertyExdate, inZone(reading, s.start.Location()), reading)
	}
}

// plain drops the control characters that a text value can't hold. A lone CR could start a property.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// timezone lists the offsets of from's zone up to until.
func timezone(from, until time.Time) *ics.VTimezone {
	v := ics.NewTimezone(from.Location().String())
	for t := from.Add(-day); !t.IsZero() && t.Before(until); _, t = t.ZoneBounds() {
		before := t.Add(-time.Second)
		if len(v.Components) > 0 && before.Format("-0700") == t.Format("-0700") { // a bound may be only a year's end
			t = t.Add(day)
			continue
		}
		var period ics.ComponentBase
		period.SetProperty(ics.ComponentPropertyDtStart, wall(before).Add(time.Second).Format(localStamp))
		period.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetfrom), before.Format("-0700"))
		period.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetto), t.Format("-0700"))
		if t.IsDST() {
			v.Components = append(v.Components, &ics.Daylight{ComponentBase: period})
		} else {
			v.Components = append(v.Components, &ics.Standard{ComponentBase: period})
		}
	}
	return v
}
