package workspace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"netx/internal/clip"
	"netx/internal/db"
)

// EventFilter chooses events.
type EventFilter struct {
	FiledFilter
	From        string `json:"from" doc:"The start of the span, as a day or a time. By default, now."`
	Until       string `json:"until" doc:"The end of the span. By default, 30 days after its start."`
	WindowsOnly bool   `json:"windows_only" doc:"Only maintenance windows."`
}

// Occurrence is one time that an event happens. Its times are in the user's zone.
type Occurrence struct {
	ID         string    `json:"id"`
	Version    int64     `json:"version"`
	Title      string    `json:"title"`
	Start      time.Time `json:"start"`
	End        time.Time `json:"end"`
	Recurrence string    `json:"recurrence,omitempty"`
	Selector   string    `json:"selector,omitempty"`
	ProjectID  string    `json:"project_id,omitempty"`
}

func (o Occurrence) place() place { return place{Moment: db.At(o.Start), Seq: seqOf(o.ID)} }

// Calendar is a page of the occurrences in a span.
type Calendar struct {
	From     time.Time `json:"from"`
	Until    time.Time `json:"until"`
	TimeZone string    `json:"time_zone"`
	Page[Occurrence]
}

// Calendar lists occurrences in order of time.
func (w *Space) Calendar(ctx context.Context, f EventFilter, paging Paging) (Calendar, error) {
	after, err := paging.after()
	if err != nil {
		return Calendar{}, err
	}
	cal, events, err := w.events(ctx, f, 30)
	if err != nil {
		return Calendar{}, err
	}
	var found []Occurrence
	zone, until, wanted := cal.From.Location(), cal.Until, paging.limit()+1
	for _, e := range events {
		s := e.Fields.series()
		for start := range s.overlapping(cal.From, until) {
			o := Occurrence{e.ID, e.Version, e.Fields.Title, start.In(zone), start.Add(s.length).In(zone),
				e.Fields.Recurrence, clip.Runes(e.Fields.Selector, maxTitle), e.Fields.ProjectID}
			at, _ := slices.BinarySearchFunc(found, o, func(a, b Occurrence) int { return a.place().compare(b.place()) })
			if at >= wanted {
				break
			}
			if after == nil || o.place().compare(*after) > 0 {
				found = slices.Insert(found, at, o)[:min(len(found)+1, wanted)]
			}
		}
	}
	cal.Page, err = cut(found, paging, func(i int) place { return found[i].place() })
	return cal, err
}

// events returns a filter's span, which by default has so many days, and the events that may occur in it.
func (w *Space) events(ctx context.Context, f EventFilter, days int) (cal Calendar, events []Item[Event], err error) {
	now, err := w.Now(ctx)
	if err != nil {
		return cal, nil, err
	}
	if cal.From, _, err = readTime(cmp.Or(f.From, "now"), now); err != nil {
		return cal, nil, err
	}
	if cal.TimeZone, cal.Until = now.Location().String(), cal.From.AddDate(0, 0, days); f.Until != "" {
		if cal.Until, err = readEnd(f.Until, now); err != nil {
			return cal, nil, err
		}
	}
	if !cal.Until.After(cal.From) {
		return cal, nil, backwards(cal.From.Format(time.RFC3339), cal.Until.Format(time.RFC3339))
	}
	q := query{all: [][]string{{kindTerm(string(Events))}}}
	if err := f.narrow(ctx, w, &q); err != nil {
		return cal, nil, err
	}
	set, err := w.matching(ctx, q)
	if err != nil {
		return cal, nil, err
	}
	lanes := []string{windowLane, eventLane}
	if f.WindowsOnly {
		lanes = lanes[:1]
	}
	records, err := w.during(ctx, cal.From, cal.Until, lanes...)
	if err == nil {
		events, err = Events.show(ctx, w, slices.DeleteFunc(records, func(r record) bool { return !set.Contains(r.Seq) }))
	}
	return cal, events, err
}

func (w *Space) during(ctx context.Context, from, until time.Time, lanes ...string) (all []record, err error) {
	for _, lane := range lanes {
		var records []record
		if err := w.own(ctx, &records, selectRecords, `AND lane = ? AND moment > ? AND since < ?`, lane, db.At(from), db.At(until)); err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}
