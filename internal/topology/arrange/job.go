package arrange

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/jobs"
)

const (
	jobsAtOnce = 3 // for each owner
	jobLimit   = 15 * time.Minute
	heartbeat  = 250 * time.Millisecond
	cancelled  = "job_cancelled"
)

// Jobs runs layouts in the background. Any process on the database can poll or cancel them.
type Jobs struct {
	db      *db.DB
	jobs    *jobs.Store
	closed  context.Context
	close   context.CancelFunc
	running sync.WaitGroup
}

// NewJobs returns the runner.
func NewJobs(d *db.DB, store *jobs.Store) *Jobs {
	j := &Jobs{db: d, jobs: store}
	j.closed, j.close = context.WithCancel(context.Background())
	return j
}

// Close lets the jobs finish until ctx ends, and then stops them.
func (j *Jobs) Close(ctx context.Context) error {
	defer context.AfterFunc(ctx, j.close)()
	j.running.Wait()
	return nil
}

// Work is a job's work. It reports the share that is done, and returns its result as JSON.
type Work func(ctx context.Context, progress func(float64)) ([]byte, error)

// Start begins a job on a view, and returns its id.
func (j *Jobs) Start(ctx context.Context, owner, viewID, action string, work Work) (string, error) {
	working, stop := context.WithCancelCause(j.closed)
	h, err := j.jobs.Begin(ctx, jobs.Spec{Owner: owner, Kind: "layout", Parts: 1, Started: time.Now(), Limit: jobsAtOnce, Lost: func() { stop(nil) }})
	if errors.Is(err, jobs.ErrBusy) {
		err = fault.Busy("layout_job_busy", "You have %d jobs running, which is the most.", jobsAtOnce).Hint("Wait for one to end, or cancel it.")
	} else if err == nil {
		_, err = j.db.Exec(ctx, `INSERT INTO map_jobs (id, view_id, action, percent, cancel, beat_at) VALUES (?, ?, ?, 0, FALSE, ?)`, h.ID, viewID, action, db.Now())
		if err != nil {
			h.End(jobs.Failed, fault.From(err))
		}
	}
	if err != nil {
		stop(nil)
		return "", err
	}
	var percent atomic.Int64
	j.running.Go(func() { j.beat(working, h.ID, &percent, stop) })
	j.running.Go(func() {
		defer stop(nil)
		switch err := perform(working, h, work, &percent); {
		case err == nil:
			h.End(jobs.Succeeded, nil)
		case fault.Is(context.Cause(working), cancelled):
			h.End(jobs.Failed, fault.From(context.Cause(working)))
		case working.Err() != nil:
			h.End(jobs.Failed, jobs.Interrupted())
		default:
			h.End(jobs.Failed, fault.From(err))
		}
	})
	return h.ID, nil
}

func perform(ctx context.Context, h *jobs.Handle, work Work, percent *atomic.Int64) (err error) {
	defer fault.Recover(&err)
	ctx, cancel := context.WithTimeout(ctx, jobLimit)
	defer cancel()
	result, err := work(ctx, func(done float64) { percent.Store(int64(99 * done)) })
	if err != nil {
		return err
	}
	// The view is saved by now, so a late cancel must not say otherwise.
	return h.Add(context.WithoutCancel(ctx), []jobs.Part{{OK: true, Head: string(result)}})
}

// beat records progress, and stops the work once someone has asked for that.
func (j *Jobs) beat(ctx context.Context, id string, percent *atomic.Int64, stop context.CancelCauseFunc) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		wanted, err := j.db.Exec(ctx, `UPDATE map_jobs SET percent = ?, beat_at = ? WHERE id = ? AND NOT cancel`, percent.Load(), db.Now(), id)
		if err == nil && wanted == 0 {
			stop(fault.Conflict(cancelled, "The job was cancelled, and the view is as it was.").Hint("Call again if you still need the answer."))
		}
	}
}

// Job is a layout job's state.
type Job struct {
	jobs.Job
	ViewID    string  `db:"view_id"`
	Action    string  `db:"action"`
	Percent   int     `db:"percent"`
	Cancel    bool    `db:"cancel"`
	Heartbeat db.Time `db:"beat_at"`
	Result    string  `db:"-"` // JSON, once it is done
}

// Phase is running, cancelling, done, error or cancelled.
func (j Job) Phase() string {
	switch {
	case j.Running() && j.Cancel:
		return "cancelling"
	case j.Running():
		return "running"
	case j.Failure.V == nil:
		return "done"
	case j.Failure.V.Code == cancelled:
		return "cancelled"
	}
	return "error"
}

// Get returns one of owner's jobs, after asking it to stop if cancel is set. It waits a moment for the job to end.
func (j *Jobs) Get(ctx context.Context, owner, id string, cancel bool) (job Job, err error) {
	if cancel {
		if _, err = j.db.Exec(ctx, `UPDATE map_jobs SET cancel = TRUE WHERE id IN (SELECT id FROM jobs WHERE id = ? AND owner = ? AND status = 'running')`, id, owner); err != nil {
			return job, err
		}
	}
	if job.Job, err = j.jobs.Get(ctx, owner, id, 4*heartbeat); err == nil {
		err = j.db.Get(ctx, &job, `SELECT view_id, action, percent, cancel, beat_at FROM map_jobs WHERE id = ?`, id)
	}
	if errors.Is(err, db.ErrNoRows) || fault.Is(err, "job_not_found") {
		err = fault.NotFound("job_not_found", "You have no layout job with this id.").
			Hint("A job is kept for %d hours, and only the token that started it can read it.", int(jobs.Retention.Hours()))
	}
	if err != nil || job.Status != jobs.Succeeded {
		return job, err
	}
	parts, err := j.jobs.Parts(ctx, job.Job)
	if job.Percent = 100; len(parts) > 0 {
		job.Result = parts[0].Head
	}
	return job, err
}
