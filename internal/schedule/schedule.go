// Package schedule shares background work among the replicas that use one database.
//
// Work is registered while the program is wired, and runs only inside Run, which only a server calls.
// Until then, or until a Queue is used, nothing here touches the database. Work must return soon after
// its context ends. Its errors and panics are logged, and don't stop the server.
package schedule

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

// Scheduler holds the registered work.
type Scheduler struct {
	db  *db.DB
	log *slog.Logger

	periodic map[string]periodic
	leads    map[string]func(context.Context) error
	queues   map[string]queue

	mu     sync.Mutex
	client *client  // the running one, or else one that only adds items; nil until needed
	active sync.Map // the ids of the River jobs that this process is working on
}

// New returns a scheduler with no work.
func New(d *db.DB, log *slog.Logger) *Scheduler {
	s := &Scheduler{db: d, log: log, periodic: map[string]periodic{}, leads: map[string]func(context.Context) error{}, queues: map[string]queue{}}
	NewQueue(s, periodicQueue, periodicWorkers, s.runPeriodic)
	return s
}

// Lead keeps work running on exactly one replica. Its context ends when the replica stops or loses the
// database, and another replica then takes over. Work that returns is started again, after a pause that
// grows from a second to a minute while it keeps returning early.
func (s *Scheduler) Lead(name string, work func(context.Context) error) {
	register(s.leads, name, work)
}

func register[T any](m map[string]T, name string, work T) {
	if _, taken := m[name]; taken {
		panic("schedule: " + name + " is registered twice")
	}
	m[name] = work
}

// Run does this replica's share of the work until ctx ends, and returns once all of it has stopped.
// It outlasts a database that is away for a while.
func (s *Scheduler) Run(ctx context.Context) {
	var running sync.WaitGroup
	for name, work := range s.leads {
		running.Go(func() {
			s.persist(ctx, name, func(ctx context.Context) error {
				lock, err := s.db.Lock(ctx, "lead "+name)
				if err != nil {
					return nil //nolint:nilerr // the database is away, which serve reports; try again soon
				}
				defer lock.Release()
				s.persist(lock.Held, name, work, time.Minute)
				return nil
			}, time.Second)
		})
	}
	s.persist(ctx, "queues", s.serve, 2*time.Second)
	running.Wait()
}

// persist calls work again and again until ctx ends, with pauses of at most maxPause.
func (s *Scheduler) persist(ctx context.Context, name string, work func(context.Context) error, maxPause time.Duration) {
	for pause := time.Second; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		began := time.Now()
		s.report(ctx, name, safely(func() error { return work(ctx) }))
		if time.Since(began) > maxPause {
			pause = time.Second
		}
		Sleep(ctx, pause)
	}
}

func (s *Scheduler) report(ctx context.Context, name string, err error) {
	if err != nil && ctx.Err() == nil {
		s.log.Error("background work failed", "work", name, "error", err)
	}
}

func safely(work func() error) (err error) {
	defer fault.Recover(&err)
	return work()
}

// Sleep reports whether ctx is still live after d.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
