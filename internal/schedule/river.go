package schedule

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"netx/internal/db"
)

const (
	sweepEvery = 5 * time.Second
	// maxAttempts keeps an item that crashes its replica from crashing them all for ever.
	maxAttempts = 3
	// unrecordedAfter is how long this replica's own job may be marked as running while it isn't.
	unrecordedAfter = 30 * time.Second
)

type client = river.Client[*sql.Tx]

// polled turns off the SQLite driver's listener, which queries twenty times a second on an idle server.
// River then wakes its workers directly for this process's items, and polls for the rest.
type polled struct{ riverdriver.Driver[*sql.Tx] }

func (polled) SupportsListener() bool     { return false }
func (polled) SupportsListenNotify() bool { return false }

func (s *Scheduler) driver() riverdriver.Driver[*sql.Tx] {
	if s.db.Postgres() {
		return riverdatabasesql.New(s.db.Pool())
	}
	return polled{riversqlite.New(s.db.Pool())}
}

// warnings keeps River's account of its routine out of the log.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

func (s *Scheduler) riverLog() *slog.Logger { return slog.New(warnings{s.log.Handler()}) }

// connect returns a client to add items with, once River's tables exist.
func (s *Scheduler) connect(ctx context.Context) (*client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	lock, err := s.db.Lock(ctx, "river tables")
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	migrator, err := rivermigrate.New(s.driver(), &rivermigrate.Config{Logger: s.riverLog()})
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, db.Explain(err)
	}
	s.client, err = river.NewClient(s.driver(), &river.Config{Logger: s.riverLog()})
	return s.client, err
}

// seat takes the first free replica name. Whoever can take a name knows that its last holder is gone,
// which River can only guess from a time limit.
func (s *Scheduler) seat(ctx context.Context) (string, *db.Lock, error) {
	for n := 1; ; n++ {
		name := seatName(n)
		if lock, err := s.db.TryLock(ctx, name); lock != nil || err != nil {
			return name, lock, err
		}
	}
}

// serve works on the queues until ctx ends or the replica loses its seat.
func (s *Scheduler) serve(ctx context.Context) error {
	if _, err := s.connect(ctx); err != nil {
		return err
	}
	name, seat, err := s.seat(ctx)
	if err != nil {
		return err
	}
	defer seat.Release()
	ctx = seat.Held
	config := &river.Config{
		ID: name, Logger: s.riverLog(), Queues: map[string]river.QueueConfig{}, Workers: river.NewWorkers(),
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 2 * time.Second, JobTimeout: time.Hour,
		CompletedJobRetentionPeriod: time.Minute, ReindexerSchedule: river.NeverSchedule(),
	}
	for name, q := range s.queues {
		config.Queues[name] = river.QueueConfig{MaxWorkers: q.workers}
	}
	river.AddWorker(config.Workers, river.WorkFunc(s.work))
	c, err := river.NewClient(s.driver(), config)
	if err != nil {
		return err
	}
	r := rescuer{s: s, client: c}
	if err := r.sweep(ctx, 0); err != nil { // what the seat's last holder left
		return err
	}
	if err := c.Start(ctx); err != nil {
		return db.Explain(err)
	}
	defer func() { <-c.Stopped() }()
	s.mu.Lock()
	s.client = c
	s.mu.Unlock()
	for swept := time.Now(); ; {
		wait, err := s.queueDue(ctx)
		s.report(ctx, periodicQueue, err)
		if !Sleep(ctx, wait) {
			return nil
		}
		if time.Since(swept) >= sweepEvery {
			s.report(ctx, "rescue", r.sweep(ctx, unrecordedAfter))
			swept = time.Now()
		}
	}
}

// A rescuer puts back the jobs that are marked as running, but that nobody is working on.
type rescuer struct {
	s      *Scheduler
	client *client
	idle   map[int64]time.Time // this replica's own, and since when; a full disk, say, kept their end from being written
}

func (r *rescuer) sweep(ctx context.Context, patience time.Duration) error {
	running, err := r.client.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return db.Explain(err)
	}
	bySeat, idle := map[string][]*rivertype.JobRow{}, map[int64]time.Time{}
	for _, j := range running.Jobs {
		seat := j.AttemptedBy[len(j.AttemptedBy)-1]
		if seat == r.client.ID() {
			if _, active := r.s.active.Load(j.ID); active {
				continue
			}
			if idle[j.ID] = r.idle[j.ID]; idle[j.ID].IsZero() {
				idle[j.ID] = time.Now()
			}
			if time.Since(idle[j.ID]) < patience {
				continue
			}
		}
		bySeat[seat] = append(bySeat[seat], j)
	}
	r.idle = idle
	for seat, jobs := range bySeat {
		if err := r.rescue(ctx, seat, jobs); err != nil {
			return err
		}
	}
	return nil
}

func (r *rescuer) rescue(ctx context.Context, seat string, jobs []*rivertype.JobRow) error {
	if seat != r.client.ID() {
		lock, err := r.s.db.TryLock(ctx, seat)
		if lock == nil {
			return err
		}
		defer lock.Release()
	}
	return r.s.db.Tx(ctx, func(tx *db.Tx) error {
		for _, j := range jobs {
			change := `UPDATE river_job SET state = 'available'`
			if j.Attempt >= maxAttempts {
				change = `DELETE FROM river_job`
				r.s.log.Error("background work was cut short too often, and is dropped", "work", j.Queue, "item", string(j.EncodedArgs))
			}
			if _, err := tx.Exec(ctx, change+` WHERE id = ? AND state = 'running' AND attempt = ?`, j.ID, j.Attempt); err != nil {
				return err
			}
		}
		return nil
	})
}

// Serving reports whether a server is running on the database. It looks at the first eight seats.
func (s *Scheduler) Serving(ctx context.Context) (bool, error) {
	for n := 1; n <= 8; n++ {
		lock, err := s.db.TryLock(ctx, seatName(n))
		if lock == nil {
			return err == nil, err
		}
		lock.Release()
	}
	return false, nil
}

func seatName(n int) string { return fmt.Sprint("replica-", n) }
