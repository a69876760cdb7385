package cutover

import (
	"cmp"
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/inventory"
)

// Event is a step of a cutover. Fast samples are none.
type Event struct {
	At        db.Time
	Kind      string // baseline, wave_started, captured, accepted or not_accepted
	CutoverID string
	Cutover   string // its name
	WaveID    string // empty for a capture
	RunID     string // of an acceptance
	Devices   []string
	Text      i18n.Msg
}

// Events lists, oldest first, what happened from one time to another in the cutovers of some devices, or of all if
// devices is nil. A zero to is now. Showing them takes the scope biz-monitor:read.
func (s *Store) Events(ctx context.Context, devices []*inventory.Device, from, to db.Time) (events []Event, err error) {
	to = cmp.Or(to, db.Now())
	var cutovers []*Cutover
	if err := s.db.Select(ctx, &cutovers, `SELECT * FROM cutovers WHERE created_at <= ? AND updated_at >= ?`, to, from.Add(-maxSkew)); err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, d := range devices {
		wanted[d.ID] = true
	}
	for _, c := range cutovers {
		var names []string
		for _, m := range c.Plan.V.Members {
			if devices == nil || wanted[m.ID] {
				names = append(names, m.Name)
			}
		}
		if names == nil {
			continue
		}
		own, err := s.eventsOf(ctx, c, from, to)
		if err != nil {
			return nil, err
		}
		for _, e := range own {
			if e.CutoverID, e.Cutover, e.Devices = c.ID, c.Name, names; e.At != 0 && e.At >= from && e.At <= to {
				events = append(events, e)
			}
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	return events, nil
}

func (s *Store) eventsOf(ctx context.Context, c *Cutover, from, to db.Time) (events []Event, err error) {
	var captures []*Batch
	err = s.db.Select(ctx, &captures, `SELECT phase, MAX(ended_at) AS ended_at FROM cutover_batches WHERE cutover_id = ? AND phase <> ? GROUP BY snapshot, phase`, c.ID, Sample)
	if err != nil {
		return nil, err
	}
	for _, b := range captures {
		if b.Phase == Before {
			events = append(events, Event{At: b.EndedAt, Kind: "baseline", Text: i18n.M("The cutover %q captured its baseline.", c.Name)})
		} else {
			events = append(events, Event{At: b.EndedAt, Kind: "captured", Text: i18n.M("The cutover %q captured the state after the work.", c.Name)})
		}
	}
	waves, err := s.Waves(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	for _, w := range waves {
		if w.StartedAt >= w.CreatedAt { // else nobody started it
			events = append(events, Event{At: w.StartedAt, Kind: "wave_started", WaveID: w.ID, Text: i18n.M("The cutover %q started its wave %q.", c.Name, w.Label)})
		}
	}
	var runs []*Run
	err = s.db.Select(ctx, &runs, `SELECT id, wave_id, summary, created_at FROM cutover_runs WHERE cutover_id = ? AND purpose = ? AND created_at BETWEEN ? AND ?`, c.ID, Acceptance, from, to)
	for _, r := range runs {
		e := Event{At: r.CreatedAt, Kind: "accepted", WaveID: r.WaveID, RunID: r.ID, Text: i18n.M("The cutover %q was accepted.", c.Name)}
		if sum := r.Summary.V.Sum(); len(r.Summary.V.FailReasons()) > 0 {
			e.Kind, e.Text = "not_accepted", i18n.M("The cutover %q was not accepted. Red rows: %d. Unknown: %d.", c.Name, sum.Red, sum.Unknown)
		}
		events = append(events, e)
	}
	return events, err
}
