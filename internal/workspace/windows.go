package workspace

import (
	"context"
	"encoding/json"
	"time"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/selector"
	"netx/rbac"
)

// Window is one occurrence of a maintenance window.
type Window struct {
	ID         string // of the event, or of the publication if it is another user's
	Title      string
	Author     string
	Devices    selector.Selector
	Start, End time.Time
}

// Windows returns the occurrences in [from, until) of the published windows and, if the caller may read
// their workspace, of their own.
func (w *Space) Windows(ctx context.Context, from, until time.Time) ([]Window, error) {
	var found []Window
	add := func(id, title, author, devices string, schedule *Schedule) {
		s := schedule.series()
		chosen, err := selector.Parse(devices)
		if err != nil { // the zero selector would explain every device's alarms
			return
		}
		for start := range s.overlapping(from, until) {
			found = append(found, Window{id, title, author, chosen, start, start.Add(s.length)})
		}
	}
	if w.caller.Scopes.Implied().Has(rbac.WorkspaceRead) {
		records, err := w.during(ctx, from, until, windowLane)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			var e Event
			if err := json.Unmarshal([]byte(r.Data), &e); err != nil {
				return nil, err
			}
			add(r.ID, e.Title, w.caller.User, e.Selector, &e.Schedule)
		}
	}
	published, err := w.store.published.Get(ctx)
	for _, p := range published {
		if p.Schedule != nil && w.sees(p) {
			add(p.ID, p.Title, p.Author, p.Selector, p.Schedule)
		}
	}
	return found, err
}

// doubtSelector warns of a selector that misses the inventory. It is no error, since alarms also come from
// devices that netx doesn't log in to.
func (w *Space) doubtSelector(ctx context.Context, text string) []i18n.Msg {
	if text == "" || !w.caller.Scopes.Has(rbac.DevicesRead) {
		return nil
	}
	fleet, err := w.store.inventory.Fleet(ctx)
	if err == nil {
		_, err = fleet.Select(text)
	}
	if err == nil {
		return nil
	}
	miss := fault.From(err)
	return []i18n.Msg{i18n.M("Check the selector. %s %s", miss.Cause, miss.Next)}
}
