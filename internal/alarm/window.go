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

// Windows are those that one caller may see, by device id, as of one moment.
type Windows struct {
	now      db.Time
	byDevice map[string][]*Window
}

// Windows returns those that reach into the time from since until now, for the caller in ctx.
func (s *Store) Windows(ctx context.Context, since db.Time) (Windows, error) {
	all := Windows{db.Now(), map[string][]*Window{}}
	for _, source := range s.windows {
		windows, err := source(ctx, since)
		if err != nil {
			return all, err
		}
		for i, w := range windows {
			for _, id := range w.DeviceIDs {
				all.byDevice[id] = append(all.byDevice[id], &windows[i])
			}
		}
	}
	return all, nil
}

// Any reports whether there is one.
func (ws Windows) Any() bool { return len(ws.byDevice) > 0 }

// Covering returns a window in which an alarm was expected, or nil. cleared is zero for a current alarm.
func (ws Windows) Covering(deviceID string, raised, cleared db.Time) *Window {
	for _, w := range slices.Backward(ws.byDevice[deviceID]) {
		if raised >= w.From && (w.To == 0 || cmp.Or(cleared, ws.now) <= w.To) {
			return w
		}
	}
	return nil
}

// mark fills in what depends on the present moment and on the caller.
func (s *Store) mark(ctx context.Context, n int, at func(int) *Alarm) error {
	if n == 0 {
		return nil
	}
	since := db.Now()
	for i := range n {
		since = min(since, at(i).RaisedAt)
	}
	windows, err := s.Windows(ctx, since)
	for i := range n {
		a := at(i)
		a.Flapping = a.FlappingUntil > cmp.Or(a.ClearedAt, windows.now)
		if w := windows.Covering(a.DeviceID, a.RaisedAt, a.ClearedAt); w != nil {
			a.Expected, a.Window = true, w.Name
		}
	}
	return err
}

func (s *Store) countExpected(ctx context.Context) (n int, err error) {
	windows, err := s.Windows(ctx, db.Now())
	if err != nil {
		return 0, err
	}
	alarms, err := db.SelectIn[*Alarm](ctx, s.db, "SELECT n.device_id, a.raised_at FROM alarms"+withNode+" WHERE a.cleared_at = 0 AND n.device_id", slices.Collect(maps.Keys(windows.byDevice)))
	for _, a := range alarms {
		if windows.Covering(a.DeviceID, a.RaisedAt, 0) != nil {
			n++
		}
	}
	return n, err
}
