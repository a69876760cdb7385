package workspace

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/identity"
	"netx/internal/selector"
	"netx/rbac"
)

// Windows is an alarm.WindowFunc. It gives the occurrences of the published windows and, if ctx has a caller
// who may read their workspace, of that caller's own.
func (s *Store) Windows(ctx context.Context, since db.Time) ([]alarm.Window, error) {
	from, until := time.UnixMilli(int64(since)), s.now().Add(time.Millisecond)
	published, err := s.inForce(ctx)
	if err != nil {
		return nil, err
	}
	var windows []Content
	for _, p := range published {
		if p.Schedule != nil {
			windows = append(windows, p.Content)
		}
	}
	if caller, _ := identity.FromContext(ctx); caller.Scopes.Implied().Has(rbac.WorkspaceRead) {
		records, err := s.Of(caller).during(ctx, from, until, windowLane)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			var e Event
			if err := json.Unmarshal([]byte(r.Data), &e); err != nil {
				return nil, err
			}
			windows = append(windows, Content{Title: e.Title, Selector: e.Selector, Schedule: &e.Schedule})
		}
	}
	var found []alarm.Window
	for _, w := range windows {
		var devices []string
		series := w.series()
		for start := range series.overlapping(from, until) {
			if devices == nil {
				if devices, err = s.deviceIDs(ctx, w.Selector); err != nil {
					return nil, err
				}
			}
			found = append(found, alarm.Window{Name: w.Title, DeviceIDs: devices, From: db.At(start), To: db.At(start.Add(series.length))})
		}
	}
	return found, nil
}

func (s *Store) deviceIDs(ctx context.Context, text string) ([]string, error) {
	chosen, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	ids := []string{}
	for _, d := range fleet.Devices {
		if chosen.Matches(d) {
			ids = append(ids, d.ID)
		}
	}
	return ids, nil
}

// checkSelector refuses a slip in a window's selector, if the caller may know the inventory.
func (w *Space) checkSelector(ctx context.Context, text string) error {
	if text == "" || !w.caller.Scopes.Has(rbac.DevicesRead) {
		return nil
	}
	fleet, err := w.store.inventory.Fleet(ctx)
	if err == nil {
		_, err = fleet.Select(text)
	}
	return err
}

// DeviceNames lists the devices whose names start with prefix, if the caller may know them.
func (w *Space) DeviceNames(ctx context.Context, prefix string) ([]string, error) {
	if !w.caller.Scopes.Has(rbac.DevicesRead) {
		return nil, nil
	}
	fleet, err := w.store.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, d := range fleet.Devices {
		if strings.HasPrefix(d.NameKey, strings.ToLower(prefix)) {
			names = append(names, d.Name)
		}
	}
	return names, nil
}
