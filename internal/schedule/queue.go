package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"netx/internal/db"
)

// Queue is a set of work items that any replica may take. Items are stored as JSON.
type Queue[T any] struct {
	s    *Scheduler
	name string
}

type queue struct {
	workers int
	work    func(ctx context.Context, item string) error
}

// NewQueue registers a queue, of whose items each replica works on at most workers at a time,
// each for at most an hour. An item whose work fails is logged and dropped. One that is cut
// short by a stop or a crash is taken up again. The name has lower-case letters, digits and hyphens.
func NewQueue[T any](s *Scheduler, name string, workers int, work func(context.Context, T) error) *Queue[T] {
	register(s.queues, name, queue{workers, func(ctx context.Context, text string) error {
		var item T
		if err := json.Unmarshal([]byte(text), &item); err != nil {
			return err
		}
		return work(ctx, item)
	}})
	return &Queue[T]{s, name}
}

// job is an item as River holds it.
type job struct {
	Item string `json:"item"`
}

func (job) Kind() string { return "item" }

var unfinished = []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
	rivertype.JobStateRunning, rivertype.JobStateScheduled}

// Add queues items, except those that are already waiting or being worked on. It works in any process,
// but not inside a db.Tx.
func (q *Queue[T]) Add(ctx context.Context, items ...T) error {
	options := &river.InsertOpts{Queue: q.name, UniqueOpts: river.UniqueOpts{ByArgs: true, ByQueue: true, ByState: unfinished}}
	var jobs []river.InsertManyParams
	seen := map[string]bool{}
	for _, item := range items {
		text, err := json.Marshal(item)
		if err != nil {
			return err
		}
		if !seen[string(text)] {
			seen[string(text)] = true
			jobs = append(jobs, river.InsertManyParams{Args: job{string(text)}, InsertOpts: options})
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	c, err := q.s.connect(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(jobs, 200) { // other writers get a turn in between
		// Replicas that added the same items in different orders would deadlock on the unique index.
		slices.SortFunc(batch, func(a, b river.InsertManyParams) int { return cmp.Compare(a.Args.(job).Item, b.Args.(job).Item) })
		if _, err := c.InsertMany(ctx, batch); err != nil {
			return db.Explain(err)
		}
	}
	return nil
}

func (s *Scheduler) work(ctx context.Context, j *river.Job[job]) error {
	s.active.Store(j.ID, nil)
	defer s.active.Delete(j.ID)
	err := safely(func() error { return s.queues[j.Queue].work(ctx, j.Args.Item) })
	switch {
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return river.JobSnooze(0)
	case err != nil:
		s.log.Error("background work failed", "work", j.Queue, "item", j.Args.Item, "error", err)
	}
	return nil
}

// Depth is how much a queue holds, on all replicas.
type Depth struct{ Waiting, Running int }

// Depths returns the depth of every queue, by name.
func (s *Scheduler) Depths(ctx context.Context) (map[string]Depth, error) {
	if _, err := s.connect(ctx); err != nil {
		return nil, err
	}
	depths := map[string]Depth{}
	for name := range s.queues {
		var d Depth
		err := s.db.Get(ctx, &d, `SELECT COUNT(*) FILTER (WHERE state = 'available') AS waiting, COUNT(*) FILTER (WHERE state = 'running') AS running
			FROM river_job WHERE state IN ('available', 'running') AND queue = ?`, name)
		if err != nil {
			return nil, err
		}
		depths[name] = d
	}
	return depths, nil
}
