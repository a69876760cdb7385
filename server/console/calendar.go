package console

import (
	"time"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/workspace"
	"netx/rbac"
	"netx/tools"
	space "netx/tools/workspace"
)

var events = itemKind[workspace.Event]{workspace.Events, "/calendar", []string{"title", "start", "end", "selector", "recurrence", "except", "description"}}

func calendarPages() []*page {
	title, onMonth := i18n.M("Calendar"), events.listActions(events.createAndOpen)
	onMonth["zone"] = do("set_time_zone", i18n.M("It is saved."), "time_zone")
	return []*page{
		{path: events.path, title: title, template: "calendar", section: workSection, scope: rbac.WorkspaceRead, load: loadMonth, actions: onMonth},
		{path: events.path + "/{id}", title: title, template: "event", actions: events.itemActions(), load: func(r *request) (any, error) {
			event, err := events.get(r)
			if err == nil {
				r.title = i18n.Msg{Literal: event.Fields.Title}
			}
			return event, err
		}},
	}
}

// month is whole weeks, from Monday. Its dates are readings of the user's clock, held as UTC.
type month struct {
	First     time.Time
	TimeZone  string
	Weeks     [][]day
	Cut       bool // it has more occurrences than are shown
	Published space.Publications
}

type day struct {
	Date           time.Time
	Today, Outside bool
	Events         []workspace.Occurrence
}

const (
	monthForm       = "2006-01"
	mostOccurrences = 1000
)

// Shift names a month near this one.
func (m month) Shift(months int) string { return m.First.AddDate(0, months, 0).Format(monthForm) }

func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

func loadMonth(r *request) (any, error) {
	if r.FormValue("export") != "" {
		text, err := run[tools.Text](r, "export_calendar", nil)
		return download{"netx.ics", "text/calendar; charset=utf-8", []byte(text)}, err
	}
	clock, err := run[workspace.Summary](r, "get_summary", nil)
	if err != nil {
		return nil, err
	}
	today := dateOf(clock.Now)
	m := month{First: today.AddDate(0, 0, 1-today.Day()), TimeZone: clock.TimeZone}
	if text := r.FormValue("month"); text != "" {
		if m.First, err = time.Parse(monthForm, text); err != nil {
			return nil, fault.Invalid("invalid_argument", "The argument %s can't be %q.", "month", text).Hint("Give a month such as 2027-03.")
		}
	}
	var days []day
	start, next := m.First.AddDate(0, 0, -(int(m.First.Weekday())+6)%7), m.First.AddDate(0, 1, 0)
	for date := start; date.Before(next) || len(days)%7 != 0; date = date.AddDate(0, 0, 1) {
		days = append(days, day{Date: date, Today: date.Equal(today), Outside: date.Month() != m.First.Month()})
	}
	span := fields{"from": start.Format(time.DateOnly), "until": days[len(days)-1].Date.Format(time.DateOnly), "limit": "200"}
	for shown := 0; shown == 0 || m.Cut && shown < mostOccurrences; shown += 200 {
		found, err := run[workspace.Calendar](r, "list_events", span)
		if err != nil {
			return nil, err
		}
		for _, o := range found.Items {
			for i, d := range days {
				if !d.Date.Before(dateOf(o.Start)) && !d.Date.After(dateOf(o.End.Add(-time.Second))) {
					days[i].Events = append(days[i].Events, o)
				}
			}
		}
		span["cursor"], m.Cut = found.NextCursor, found.NextCursor != ""
	}
	for ; len(days) > 0; days = days[7:] {
		m.Weeks = append(m.Weeks, days[:7])
	}
	m.Published, err = publications(r, "window")
	return m, err
}
