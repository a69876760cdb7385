package cutover

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/parse"
	"netx/internal/state"
)

// Sampling is how a server samples a cutover's active wave.
type Sampling struct {
	Every     int            // seconds; zero pauses it
	Metrics   []string       // all but routes if empty
	Intervals map[string]int // seconds, for the metrics that differ from Every
	From, To  int64          // the window, as db.Time; zero is the wave's start, and twelve hours after it
}

// Limits of sampling.
const (
	minInterval   = 60
	maxInterval   = 3600
	defaultWindow = 12 * time.Hour
	keptSamples   = 300
)

func (s Sampling) check(t Template) error {
	for i, seconds := range append([]int{s.Every}, slices.Collect(maps.Values(s.Intervals))...) {
		if (seconds < minInterval || seconds > maxInterval) && (i > 0 || seconds != 0) {
			return fault.Invalid("invalid_argument", "A sampling interval is from %d to %d seconds.", minInterval, maxInterval).Hint("An interval of 0 for the whole cutover pauses sampling.")
		}
	}
	if s.To != 0 && s.To <= s.From {
		return fault.Invalid("invalid_argument", "The sampling window ends before it starts.").Hint("Times are UTC unless they have a zone.")
	}
	metrics := slices.AppendSeq(slices.Clone(s.Metrics), maps.Keys(s.Intervals))
	if slices.Contains(t.tables(metrics), parse.Routes) {
		return fault.Invalid("invalid_argument", "Route tables are too large to sample.").Hint("Capture after whenever you want them compared.")
	}
	return t.checkMetrics(metrics)
}

// Effective lists the metrics that are sampled.
func (s Sampling) Effective(t Template) []string {
	return slices.DeleteFunc(t.Metrics(), func(m string) bool {
		return slices.Contains(t.tables([]string{m}), parse.Routes) || len(s.Metrics) > 0 && !slices.Contains(s.Metrics, m)
	})
}

// Interval is the seconds between a metric's samples.
func (s Sampling) Interval(metric string) int { return cmp.Or(s.Intervals[metric], s.Every) }

// rounds is how many of a device's latest samples it takes to hold every metric.
func (s Sampling) rounds() int {
	if len(s.Intervals) == 0 {
		return 1
	}
	return maxInterval/minInterval + 1
}

// On reports whether a wave is being sampled now, given a server.
func (s Sampling) On(w *Wave, now db.Time) bool {
	if w == nil {
		return false
	}
	from := max(db.Time(s.From), w.StartedAt)
	return w.Status == Active && w.Sampled && s.Every > 0 && now >= from && now <= cmp.Or(db.Time(s.To), from.Add(defaultWindow))
}

// KeepSampling samples the active waves until ctx ends. One replica runs it.
func (s *Store) KeepSampling(ctx context.Context) error {
	var busy sync.Map // the cutovers that are being sampled
	var rounds sync.WaitGroup
	defer rounds.Wait()
	ticker := time.NewTicker(2 * time.Second)
	defer ticker.Stop()
	for {
		var ids []string
		if err := s.db.Select(ctx, &ids, `SELECT cutover_id FROM cutover_waves WHERE status = ? AND sampled`, Active); err != nil {
			return err
		}
		for _, id := range ids {
			if _, taken := busy.LoadOrStore(id, true); taken {
				continue
			}
			rounds.Go(func() {
				defer busy.Delete(id)
				if err := s.SampleIfDue(ctx, id, db.Now()); err != nil && ctx.Err() == nil {
					s.log.Error("sampling a cutover", "cutover", id, "error", err)
				}
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

// due lists the metrics whose time has come.
func (s *Store) due(ctx context.Context, c *Cutover, w *Wave, now db.Time) ([]string, error) {
	sampling, template := c.Sampling.V, c.Plan.V.Template
	if !sampling.On(w, now) {
		return nil, nil
	}
	recent, _, err := s.Batches(ctx, BatchQuery{CutoverID: c.ID, DeviceID: c.Plan.V.Members[0].ID, Phases: []Phase{Sample}, Limit: sampling.rounds()})
	return slices.DeleteFunc(sampling.Effective(template), func(metric string) bool {
		return slices.ContainsFunc(recent, func(b *Batch) bool {
			_, tried := b.Outcome(template.tables([]string{metric})[0].Name)
			return tried && b.StartedAt >= w.StartedAt && now.Sub(b.StartedAt) < time.Duration(sampling.Interval(metric))*time.Second
		})
	}), err
}

// SampleIfDue samples all of a cutover's devices together, for the metrics that are due, and judges the wave.
func (s *Store) SampleIfDue(ctx context.Context, id string, now db.Time) error {
	b, err := s.Board(ctx, id, "")
	if err != nil {
		return err
	}
	metrics, err := s.due(ctx, b.Cutover, b.Wave, now) // before the lock, which costs PostgreSQL a connection
	if err != nil || len(metrics) == 0 {
		return err
	}
	return s.exclusively(ctx, id, func(c *Cutover) error {
		w, err := s.Wave(ctx, b.Wave.ID)
		if err != nil || !c.Sampling.V.On(w, now) {
			return err
		}
		if _, err := s.capture(ctx, c, Capture{Actor: audit.Actor{User: "netx", Credential: "cutover " + c.ID}, Phase: Sample}, c.Plan.V.Template.tables(metrics)); err != nil {
			return err
		}
		if err := s.evaluate(ctx, c, w, Auto); err != nil {
			return err
		}
		return s.prune(ctx, w, keptSamples, maxSkew)
	})
}

// prune deletes a wave's automatic runs but the latest, and the samples that no run is left to need.
// A run may read samples as much as reach before its time.
func (s *Store) prune(ctx context.Context, w *Wave, keep int, reach time.Duration) error {
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		var last []*Run
		err := tx.Select(ctx, &last, `SELECT id, created_at FROM cutover_runs WHERE wave_id = ? AND purpose = ? ORDER BY id DESC LIMIT 1 OFFSET ?`, w.ID, Auto, keep)
		if err != nil || len(last) == 0 {
			return err
		}
		if _, err := tx.Exec(ctx, `DELETE FROM cutover_runs WHERE wave_id = ? AND purpose = ? AND id <= ?`, w.ID, Auto, last[0].ID); err != nil {
			return err
		}
		var snapshots []string
		err = tx.Select(ctx, &snapshots, `SELECT snapshot FROM cutover_batches WHERE cutover_id = ? AND phase = ? AND started_at BETWEEN ? AND ?
			GROUP BY snapshot HAVING MAX(CASE WHEN kept THEN 1 ELSE 0 END) = 0`, w.CutoverID, Sample, w.StartedAt, last[0].CreatedAt.Add(-reach))
		if err != nil {
			return err
		}
		for _, snapshot := range snapshots {
			if _, err := tx.Exec(ctx, `DELETE FROM cutover_batches WHERE cutover_id = ? AND snapshot = ?`, w.CutoverID, snapshot); err != nil {
				return err
			}
		}
		return state.UnpinIn(ctx, tx, snapshots)
	})
}
