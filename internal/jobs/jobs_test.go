package jobs_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/jobs"
)

func TestAJobFromStartToExpiry(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		here, there := jobs.New(d, slog.Default()), jobs.New(d, slog.Default())
		spec := jobs.Spec{Owner: "ann", Kind: "exec", Parts: 2, Started: time.Now(), Limit: 1}
		h, err := here.Begin(ctx, spec)
		must(err)
		if _, err := there.Begin(ctx, spec); !errors.Is(err, jobs.ErrBusy) {
			t.Errorf("past the limit: %v", err)
		}
		if _, err := there.Get(ctx, "bob", h.ID, 0); !fault.Is(err, "job_not_found") {
			t.Errorf("another's job: %v", err)
		}
		body := strings.Repeat("0123456\x00\xff", 20_000)
		must(h.Add(ctx, []jobs.Part{{Index: 1, OK: true, Head: "r2", Body: body}, {Index: 0, Head: "r1"}}))
		go h.End(jobs.Succeeded, nil)
		job, err := there.Get(ctx, "ann", h.ID, time.Minute)
		must(err)
		parts, err := there.Parts(ctx, job)
		must(err)
		if job.Status != jobs.Succeeded || len(parts) != 2 || parts[0].OK || !parts[1].OK || parts[1].Size != len(body) {
			t.Fatalf("got %+v with %+v", job, parts)
		}
		for _, at := range []int{0, 65530, 65536, len(body) - 3, len(body)} {
			if got, err := there.Read(ctx, job, 1, at, 70_000); got != body[at:min(at+70_000, len(body))] {
				t.Errorf("reading at %d gave %d bytes, %v", at, len(got), err)
			}
		}

		dead, err := here.Begin(ctx, spec)
		must(err)
		defer dead.End(jobs.Failed, nil)
		_, err = d.Exec(ctx, `UPDATE jobs SET lease_until = 1`)
		must(err)
		if job, err := there.Get(ctx, "ann", dead.ID, 0); job.Status != jobs.Failed || job.Failure.V.Code != "job_interrupted" {
			t.Errorf("a dead process's job is %+v, %v", job, err)
		}

		_, err = d.Exec(ctx, `UPDATE jobs SET updated_at = 1`)
		must(err)
		must(there.Sweep(ctx))
		var left int
		if must(d.Get(ctx, &left, `SELECT COUNT(*) FROM job_chunks`)); left != 0 {
			t.Errorf("%d chunks outlived their job", left)
		}
	})
}

func TestOutputKeepsToItsQuota(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx, s := t.Context(), jobs.New(d, slog.Default())
		s.Quota = 1000
		run := func(owner string, sizes ...int) (id string, err error) {
			h, err := s.Begin(ctx, jobs.Spec{Owner: owner, Started: time.Now()})
			if err != nil {
				t.Fatal(err)
			}
			defer time.Sleep(2 * time.Millisecond) // so that the next job is newer
			defer h.End(jobs.Succeeded, nil)
			for i := 0; err == nil && i < len(sizes); i++ {
				err = h.Add(ctx, []jobs.Part{{Index: i, Body: strings.Repeat("x", sizes[i])}})
			}
			return h.ID, err
		}
		bobs, err := run("bob", 600, 600)
		if !fault.Is(err, "job_too_large") {
			t.Errorf("one job past the quota gave %v", err)
		}
		var anns []string
		for range 5 {
			id, err := run("ann", 200, 200)
			if anns = append(anns, id); err != nil {
				t.Fatal(err)
			}
		}
		for i, id := range anns {
			if _, err := s.Get(ctx, "ann", id, 0); (err == nil) != (i >= 2) {
				t.Errorf("job %d: %v", i, err)
			}
		}
		if _, err := s.Get(ctx, "bob", bobs, 0); err != nil {
			t.Errorf("another's older job: %v", err)
		}
	})
}
