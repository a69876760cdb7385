package device

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/jobs"
)

// Job kinds.
const (
	KindSingle = "exec"
	KindBatch  = "exec_batch"
)

// run is a plan under way.
type run struct {
	service *Service
	plan    *Plan
	started time.Time
	ctx     context.Context
	cancel  context.CancelCauseFunc

	results chan Result // has room for all, and is closed after the last
	taken   []Result    // by wait
}

func (s *Service) newRun(plan *Plan) *run {
	r := &run{service: s, plan: plan, started: time.Now(), results: make(chan Result, plan.Size())}
	r.ctx, r.cancel = context.WithCancelCause(s.life)
	return r
}

// Run runs a plan. It returns every result, in the request's order, if they come within patience and
// fits accepts them. Otherwise the run becomes a job, which it returns as it stands when patience ends.
func (s *Service) Run(ctx context.Context, plan *Plan, p Patience, fits func([]Result) bool) ([]Result, *Job, error) {
	r := s.newRun(plan)
	if err := r.start(ctx); err != nil {
		return nil, nil, err
	}
	until, finished := r.wait(ctx, p)
	if finished && fits(r.taken) {
		return r.taken, nil, nil
	}
	id, err := r.keep(ctx)
	if err != nil {
		return nil, nil, err
	}
	job, err := s.Job(ctx, plan.request.Caller, id, time.Until(until))
	return nil, job, err
}

// StartJob begins a run as a job, and returns the job's id.
func (s *Service) StartJob(ctx context.Context, plan *Plan) (string, error) {
	r := s.newRun(plan)
	job, err := r.beginJob(ctx, s.Limits.MaxJobs)
	if err != nil {
		return "", err
	}
	if err = r.start(ctx); err != nil {
		job.End(jobs.Failed, fault.From(err))
		s.running.Done()
		return "", err
	}
	go r.feed(job)
	return job.ID, nil
}

func (r *run) start(ctx context.Context) error {
	s := r.service
	if err := s.enter(); err != nil {
		r.cancel(err)
		return err
	}
	var devices []*inventory.Device
	for _, st := range r.plan.steps {
		if st.device != nil {
			devices = append(devices, st.device)
		}
	}
	var known map[string]inventory.Contact
	var reading sync.WaitGroup
	reading.Go(func() { // while the audit rows are on their way to the disk
		known, _ = s.inventory.Contacts(context.WithoutCancel(ctx), devices) // without them, every contact is news
	})
	err := s.record(ctx, r.plan)
	if reading.Wait(); err != nil {
		r.cancel(err)
		s.running.Done()
		return err
	}
	go func() {
		defer s.running.Done()
		defer close(r.results)
		defer time.AfterFunc(TimeLimit, func() { r.cancel(errTimeLimit) }).Stop()
		contacts := make([]inventory.Contact, r.plan.Size())
		each(r.ctx, r.plan.Size(), r.plan.request.Concurrency, func(i int) {
			result := s.execute(r.ctx, r.plan, i)
			contacts[i] = news(result, known)
			r.results <- result
		})
		s.recordContacts(contacts)
	}()
	return nil
}

// news is the contact to record for a result. It is zero for a success that only repeats a recent one,
// which spares a run of commands a write each.
func news(r Result, known map[string]inventory.Contact) inventory.Contact {
	if r.Device == nil || r.Device.Status == inventory.Unknown {
		return inventory.Contact{}
	}
	c := inventory.Contact{DeviceID: r.Device.ID, At: db.Now()}
	if r.Device.Status == inventory.Fail {
		c.Failure.V = r.Failure
	} else if last := known[c.DeviceID]; last.Status() == inventory.Pass && c.At.Sub(last.At) < time.Minute {
		return inventory.Contact{}
	}
	return c
}

func (s *Service) recordContacts(contacts []inventory.Contact) {
	contacts = slices.DeleteFunc(slices.Clone(contacts), func(c inventory.Contact) bool { return c.At == 0 })
	if err := s.inventory.RecordContacts(context.Background(), contacts); err != nil {
		s.log.Warn("recording which devices were reached", "error", err)
	}
}

// Patience is how long Run holds on.
type Patience struct {
	Total     time.Duration
	Straggler time.Duration // after the first router has answered; zero for no such limit
	Bytes     int           // of output, past which it belongs in a job
}

// wait takes results until all are in, patience ends, or they are too large to hold.
// It returns the time at which patience ends.
func (r *run) wait(ctx context.Context, p Patience) (until time.Time, finished bool) {
	until = r.started.Add(p.Total)
	for size := 0; size <= p.Bytes; {
		select {
		case result, ok := <-r.results:
			if !ok {
				r.cancel(errFinished)
				slices.SortFunc(r.taken, func(a, b Result) int { return a.Index - b.Index })
				return until, true
			}
			r.taken, size = append(r.taken, result), size+result.Size
			if soon := time.Now().Add(p.Straggler); p.Straggler > 0 && result.Size > 0 && soon.Before(until) {
				until = soon
			}
		case <-time.After(time.Until(until)):
			return until, false
		case <-ctx.Done(): // keep then fails, and stops the run
			return until, false
		}
	}
	return until, false
}

var errFinished = errors.New("the run is over")

// keep makes the run a job, whether or not it has finished, and returns the job's id.
func (r *run) keep(ctx context.Context) (string, error) {
	job, err := r.beginJob(ctx, 0) // its commands are sent already, so no limit refuses it
	if err != nil {
		return "", err
	}
	if err := r.store(job, r.taken); err != nil {
		r.cancel(err)
		job.End(jobs.Failed, fault.From(err))
		r.service.running.Done()
		return "", err
	}
	r.taken = nil
	go r.feed(job)
	return job.ID, nil
}

// beginJob records the job. Unless it fails, the service counts it as running until feed ends.
func (r *run) beginJob(ctx context.Context, limit int) (*jobs.Handle, error) {
	s := r.service
	if err := s.enter(); err != nil {
		r.cancel(err)
		return nil, err
	}
	spec := jobs.Spec{Owner: r.plan.request.Caller.Owner, Kind: KindBatch, Parts: r.plan.Size(), Started: r.started,
		Limit: limit, Lost: func() { r.cancel(errStopped) }}
	if r.plan.request.Single {
		spec.Kind = KindSingle
	}
	job, err := s.jobs.Begin(ctx, spec)
	if errors.Is(err, jobs.ErrBusy) {
		err = fault.Busy("ne_exec_job_busy", "You have %d jobs running, which is the limit.", limit).
			Hint("Wait for one to end, by polling it with getNeExecJob.")
	}
	if err != nil {
		r.cancel(err)
		s.running.Done()
	}
	return job, err
}

// feed stores results as they come, and ends the job after the last.
func (r *run) feed(job *jobs.Handle) {
	defer r.service.running.Done()
	var failure *fault.Error
	for result := range r.results {
		batch := []Result{result}
		for len(r.results) > 0 {
			batch = append(batch, <-r.results)
		}
		if err := r.store(job, batch); err != nil {
			failure = fault.From(err)
			r.cancel(err)
		}
	}
	r.cancel(errFinished)
	if failure == nil && !errors.Is(context.Cause(r.ctx), errFinished) {
		failure = interruption(r.ctx)
	}
	switch {
	case failure == nil:
		job.End(jobs.Succeeded, nil)
	case errors.Is(context.Cause(r.ctx), errTimeLimit):
		job.End(jobs.TimedOut, failure)
	default:
		job.End(jobs.Failed, failure)
	}
}

func (r *run) store(job *jobs.Handle, results []Result) error {
	parts := make([]jobs.Part, len(results))
	for i, result := range results {
		head, err := json.Marshal(result)
		if err != nil {
			return err
		}
		parts[i] = jobs.Part{Index: result.Index, OK: result.Failure == nil, Head: string(head), Body: result.Output}
	}
	err := job.Add(context.Background(), parts) // what an interrupted run has read is still kept
	if err != nil {
		r.service.log.Error("storing a job's results", "job", job.ID, "error", err)
	}
	return err
}
