// Package jobs keeps work that outlasts a call, and results too long for one answer.
//
// A job is run by the process that began it and is never retried. That process holds a lease on it, so
// any replica can answer a poll, and only a dead process's jobs fail. A job is visible only to its owner.
package jobs

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

// Status is where a job stands.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Succeeded Status = "succeeded" // it ran to its end, even if parts failed
	Failed    Status = "failed"
	TimedOut  Status = "timeout"
)

const (
	// Retention is how long a result can be read.
	Retention = 24 * time.Hour
	lease     = 20 * time.Second
)

// Job is a job's state.
type Job struct {
	ID         string                `db:"id"`
	Owner      string                `db:"owner"`
	Kind       string                `db:"kind"`
	Status     Status                `db:"status"`
	Parts      int                   `db:"parts"` // how many there will be
	Failure    db.JSON[*fault.Error] `db:"failure"`
	CreatedAt  db.Time               `db:"created_at"`
	UpdatedAt  db.Time               `db:"updated_at"`
	LeaseUntil db.Time               `db:"lease_until"`
}

// Running reports whether the job has yet to end.
func (j Job) Running() bool { return j.Status == Running }

// Store holds the jobs.
type Store struct {
	// Quota is the bytes of output that one job may hold, and one owner's ended jobs together.
	Quota int64
	added atomic.Int64 // bytes, since the last trim
	db    *db.DB
	log   *slog.Logger
	local sync.Map // id → *Handle, for the jobs that this process runs
}

// New returns the store.
func New(d *db.DB, log *slog.Logger) *Store { return &Store{Quota: 1 << 30, db: d, log: log} }

// Spec describes a job to begin.
type Spec struct {
	Owner, Kind string
	Parts       int
	Started     time.Time
	Limit       int    // refuse if the owner has this many running; zero for no limit
	Lost        func() // called if the job was given up for dead while this process stalled
}

// Handle is the right to write one running job.
type Handle struct {
	ID     string
	store  *Store
	size   atomic.Int64
	ending atomic.Bool
	ended  chan struct{}
}

// ErrBusy is Begin's answer when the owner is at Spec.Limit.
var ErrBusy = errors.New("too many jobs are running")

// Begin records a running job and keeps its lease until End.
func (s *Store) Begin(ctx context.Context, spec Spec) (*Handle, error) {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // never fails
	h := &Handle{ID: hex.EncodeToString(id), store: s, ended: make(chan struct{})}
	err := s.db.Change(ctx, "jobs", func(tx *db.Tx) error {
		now := db.Now()
		var running int
		err := tx.Get(ctx, &running, `SELECT COUNT(*) FROM jobs WHERE owner = ? AND status = 'running' AND lease_until >= ?`, spec.Owner, now)
		if err != nil {
			return err
		}
		if spec.Limit > 0 && running >= spec.Limit {
			return ErrBusy
		}
		_, err = tx.Exec(ctx, `INSERT INTO jobs (id, owner, kind, status, parts, failure, created_at, updated_at, lease_until)
			VALUES (?, ?, ?, 'running', ?, 'null', ?, ?, ?)`, h.ID, spec.Owner, spec.Kind, spec.Parts, db.At(spec.Started), now, now.Add(lease))
		return err
	})
	if err != nil {
		return nil, err
	}
	s.local.Store(h.ID, h)
	go h.keepLease(spec.Lost)
	return h, nil
}

func (h *Handle) keepLease(lost func()) {
	tick := time.NewTicker(lease / 8)
	defer tick.Stop()
	for {
		select {
		case <-h.ended:
			return
		case <-tick.C:
		}
		held, err := h.store.db.Exec(context.Background(),
			`UPDATE jobs SET lease_until = ? WHERE id = ? AND status = 'running'`, db.Now().Add(lease), h.ID)
		if err != nil {
			h.store.log.Warn("renewing a job's lease", "job", h.ID, "error", err)
		} else if held == 0 {
			if lost != nil && !h.ending.Load() {
				lost()
			}
			return
		}
	}
}

// End finishes the job. If that can't be recorded, its lease runs out and it fails.
func (h *Handle) End(status Status, failure *fault.Error) {
	h.ending.Store(true)
	if err := h.store.end(context.Background(), h.ID, status, failure, db.Now().Add(Retention)); err != nil {
		h.store.log.Error("ending a job", "job", h.ID, "error", err)
	}
	close(h.ended)
	h.store.local.Delete(h.ID)
}

// end finishes a job that is running and whose lease ends before the given time.
func (s *Store) end(ctx context.Context, id string, status Status, failure *fault.Error, leaseBefore db.Time) error {
	_, err := s.db.Exec(ctx, `UPDATE jobs SET status = ?, failure = ?, updated_at = ? WHERE id = ? AND status = 'running' AND lease_until < ?`,
		string(status), db.JSON[*fault.Error]{V: failure}, db.Now(), id, leaseBefore)
	return err
}

// Get returns one of owner's jobs, after waiting up to wait for it to end.
func (s *Store) Get(ctx context.Context, owner, id string, wait time.Duration) (Job, error) {
	deadline := time.Now().Add(wait)
	for {
		var ended <-chan struct{} // another process's job is polled
		if h, ok := s.local.Load(id); ok {
			ended = h.(*Handle).ended
		}
		job, err := s.get(ctx, owner, id)
		left := time.Until(deadline)
		if err != nil || job.Status != Running || left <= 0 {
			return job, err
		}
		select {
		case <-ended:
		case <-time.After(min(left, 200*time.Millisecond)):
		case <-ctx.Done():
			return job, ctx.Err()
		}
	}
}

func (s *Store) get(ctx context.Context, owner, id string) (Job, error) {
	var job Job
	now := db.Now()
	err := s.db.Get(ctx, &job, `SELECT * FROM jobs WHERE id = ? AND owner = ? AND updated_at >= ?`, id, owner, now.Add(-Retention))
	if errors.Is(err, db.ErrNoRows) {
		return job, fault.NotFound("job_not_found", "You have no job with this id.").
			Hint("A job is kept for %d hours, and only the token that started it can read it. The oldest go sooner once yours hold %d MB. Run the commands again.", int(Retention.Hours()), s.Quota>>20)
	}
	if err != nil || job.Status != Running || job.LeaseUntil >= now {
		return job, err
	}
	if err := s.end(ctx, id, Failed, Interrupted(), now); err != nil {
		return job, err
	}
	return s.get(ctx, owner, id)
}

// Sweep fails the jobs of dead processes that nobody has polled, and deletes those past Retention or Quota.
func (s *Store) Sweep(ctx context.Context) error {
	now := db.Now()
	_, err := s.db.Exec(ctx, `UPDATE jobs SET status = 'failed', failure = ? WHERE status = 'running' AND lease_until < ?`,
		db.JSON[*fault.Error]{V: Interrupted()}, now)
	if err == nil {
		_, err = s.db.Exec(ctx, `DELETE FROM jobs WHERE updated_at < ?`, now.Add(-Retention))
	}
	if err != nil {
		return err
	}
	return s.trim(ctx)
}

// trim deletes each owner's oldest ended jobs, down to Quota.
func (s *Store) trim(ctx context.Context) error {
	s.added.Store(0)
	_, err := s.db.Exec(ctx, `DELETE FROM jobs WHERE id IN (SELECT id FROM (
		SELECT id, SUM(SUM(size)) OVER (PARTITION BY owner ORDER BY updated_at DESC, id) AS kept
		FROM jobs JOIN job_parts ON job_id = id WHERE status <> 'running' GROUP BY id, owner, updated_at) sums WHERE kept > ?)`, s.Quota)
	return err
}

// Running counts the jobs under way, on every replica.
func (s *Store) Running(ctx context.Context) (n int, err error) {
	err = s.db.Get(ctx, &n, `SELECT COUNT(*) FROM jobs WHERE status = 'running' AND lease_until >= ?`, db.Now())
	return n, err
}

// Interrupted is the failure of a job whose process stopped.
func Interrupted() *fault.Error {
	return fault.Failed("job_interrupted", "netx stopped before the job was done.").
		Hint("The results that it had are kept. Nothing is retried, so run the rest again.")
}
