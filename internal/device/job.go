package device

import (
	"context"
	"encoding/json"
	"time"

	"netx/internal/identity"
	"netx/internal/jobs"
)

// Job is a kept run, with the results that it has so far.
type Job struct {
	jobs.Job
	Finished []jobs.Part // in the request's order
	store    *jobs.Store
}

// Job returns one of the caller's jobs, after waiting up to wait for it to end.
func (s *Service) Job(ctx context.Context, caller identity.Caller, id string, wait time.Duration) (*Job, error) {
	job, err := s.jobs.Get(ctx, caller.Owner, id, wait)
	if err != nil {
		return nil, err
	}
	parts, err := s.jobs.Parts(ctx, job)
	return &Job{job, parts, s.jobs}, err
}

// Result returns a finished part as a result with no output yet.
func (j *Job) Result(part jobs.Part) (Result, error) {
	r := Result{Size: part.Size}
	err := json.Unmarshal([]byte(part.Head), &r)
	return r, err
}

// Output returns up to n bytes of a result's output, from offset.
func (j *Job) Output(ctx context.Context, r Result, offset, n int) (string, error) {
	if offset >= r.Size {
		return "", nil
	}
	return j.store.Read(ctx, j.Job, r.Index, offset, n)
}
