package schedule

import (
	"context"
	"errors"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

// River's own periodic jobs keep their timetable in the leader's memory, so each restart would run them
// early or put them off. The timetable is a table instead, and what is due goes through a queue.
const (
	periodicQueue   = "periodic"
	periodicWorkers = 32
)

type periodic struct {
	period time.Duration
	work   func(context.Context) error
}

// Every runs work once per period, on one replica: at once if it has never run, and then a period after
// its last start, whatever restarts lie between. Runs don't overlap. One that fails waits for the next
// period; one that is cut short by a stop or a crash is made up. A period of zero turns the work off.
func (s *Scheduler) Every(name string, period time.Duration, work func(context.Context) error) {
	if period > 0 {
		register(s.periodic, name, periodic{period, work})
	}
}

// LastRun is the last finished run of periodic work.
type LastRun struct {
	Name      string  `db:"name"`
	StartedAt db.Time `db:"started_at"`
	Failure   string  `db:"failure"` // a fault's code, or empty
}

// LastRuns returns the last run of all periodic work that has ever run, by name.
func (s *Scheduler) LastRuns(ctx context.Context) (map[string]LastRun, error) {
	var rows []LastRun
	err := s.db.Select(ctx, &rows, `SELECT name, started_at, failure FROM schedules`)
	runs := make(map[string]LastRun, len(rows))
	for _, r := range rows {
		runs[r.Name] = r
	}
	return runs, err
}

// dueIn is how long the work has still to wait.
func (p periodic) dueIn(last LastRun) time.Duration {
	since := db.Now().Sub(last.StartedAt)
	if since < -p.period { // the clock was set back
		return 0
	}
	return p.period - since
}

// queueDue queues the periodic work that is due, and returns how long to wait before looking again.
func (s *Scheduler) queueDue(ctx context.Context) (time.Duration, error) {
	wait := sweepEvery
	runs, err := s.LastRuns(ctx)
	if err != nil {
		return wait, err
	}
	var due []string
	for name, p := range s.periodic {
		in := p.dueIn(runs[name])
		if in <= 0 {
			due, in = append(due, name), p.period
		}
		wait = min(wait, in)
	}
	return wait, (&Queue[string]{s, periodicQueue}).Add(ctx, due...)
}

func (s *Scheduler) runPeriodic(ctx context.Context, name string) error {
	p, known := s.periodic[name]
	runs, err := s.LastRuns(ctx)
	if err != nil || !known || p.dueIn(runs[name]) > 0 { // two replicas may both have found it due
		return err
	}
	started, failure := db.Now(), ""
	if err = safely(func() error { return p.work(ctx) }); err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			return err
		}
		s.log.Error("background work failed", "work", name, "error", err)
		failure = fault.From(err).Code
	}
	_, err = s.db.Exec(context.WithoutCancel(ctx), `INSERT INTO schedules (name, started_at, failure) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET started_at = excluded.started_at, failure = excluded.failure`, name, started, failure)
	return err
}
