package alarm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"netx/internal/db"
)

// Window is planned work, during which alarms on its devices are expected.
type Window struct {
	Name      string
	DeviceIDs []string
	From, To  db.Time // To is zero while it has no end
}

// WindowFunc returns the windows that reach into the time from since until now.
type WindowFunc func(ctx context.Context, since db.Time) ([]Window, error)

// Expect adds a source of maintenance windows. Call it while netx is wired. An alarm is expected if it was raised
// in a window and has not outlasted it. It is only marked, never hidden.
func (s *Store) Expect(windows WindowFunc) { s.windows = append(s.windows, windows) }

// mark fills in what depends on the present moment.
func (s *Store) mark(ctx context.Context, n int, at func(int) *Alarm) error {
	if n == 0 {
		return nil
	}
	now := db.Now()
	since := now
	for i := range n {
		a := at(i)
		a.Flapping, since = a.FlappingUntil > cmp.Or(a.ClearedAt, now), min(since, a.RaisedAt)
	}
	byDevice, err := s.windowsSince(ctx, since)
	if err != nil {
		return err
	}
	for i := range n {
		a := at(i)
		for _, w := range byDevice[a.DeviceID] {
			if w.covers(a, now) {
				a.Expected, a.Window = true, w.Name
			}
		}
	}
	return nil
}

func (w *Window) covers(a *Alarm, now db.Time) bool {
	return a.RaisedAt >= w.From && (w.To == 0 || cmp.Or(a.ClearedAt, now) <= w.To)
}

// windowsSince returns the windows by device.
func (s *Store) windowsSince(ctx context.Context, since db.Time) (map[string][]*Window, error) {
	byDevice := map[string][]*Window{}
	for _, source := range s.windows {
		windows, err := source(ctx, since)
		if err != nil {
			return nil, err
		}
		for i, w := range windows {
			for _, id := range w.DeviceIDs {
				byDevice[id] = append(byDevice[id], &windows[i])
			}
		}
	}
	return byDevice, nil
}

func (s *Store) countExpected(ctx context.Context) (n int, err error) {
	now := db.Now()
	byDevice, err := s.windowsSince(ctx, now)
	if err != nil {
		return 0, err
	}
	alarms, err := db.SelectIn[*Alarm](ctx, s.db, "SELECT n.device_id, a.raised_at FROM alarms"+withNode+" WHERE a.cleared_at = 0 AND n.device_id", slices.Collect(maps.Keys(byDevice)))
	for _, a := range alarms {
		if slices.ContainsFunc(byDevice[a.DeviceID], func(w *Window) bool { return w.covers(a, now) }) {
			n++
		}
	}
	return n, err
}
