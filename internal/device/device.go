// Package device runs callers' commands on routers.
//
// Every command of a call passes the guard before any is sent, and is in the audit log, on disk, before it
// is sent. A slow or dead router holds up no other. A run that outlasts its caller's patience becomes a job.
package device

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"netx/internal/audit"
	"netx/internal/inventory"
	"netx/internal/jobs"
	"netx/internal/parse/textfsm"
	"netx/internal/terminal"
)

const (
	// MaxNamed is how many devices a call may name one by one.
	MaxNamed = 20
	// MaxSelected is how many devices a selector may choose for one call.
	MaxSelected = 1000
	// TimeLimit ends any run.
	TimeLimit = 900 * time.Second
)

// Limits are the settings that bound a caller's commands.
type Limits struct {
	MaxCommands int // for each device
	MaxJobs     int // running at once, for each caller
	Concurrency int // devices at once, for a selector
	AsyncFrom   int // so many devices start a job, unless the caller says otherwise; zero for never
}

// Service runs commands.
type Service struct {
	Limits    Limits
	Templates textfsm.Dir // for parsing what netx has no parser for
	inventory *inventory.Store
	audit     *audit.Log
	jobs      *jobs.Store
	pool      *terminal.Pool
	log       *slog.Logger

	life    context.Context // runs outlive their calls, but not this
	stop    context.CancelCauseFunc
	mu      sync.Mutex // orders running.Add before Close's Wait
	closing bool
	running sync.WaitGroup
}

var errStopped = errors.New("netx is stopping")

// New returns the service. Close it before the audit log and the database.
func New(limits Limits, inv *inventory.Store, auditLog *audit.Log, jobStore *jobs.Store, log *slog.Logger) *Service {
	s := &Service{Limits: limits, inventory: inv, audit: auditLog, jobs: jobStore, log: log,
		pool: terminal.NewPool(terminal.Options{CheckHostKey: inv.CheckHostKey, KnownKeyType: inv.KnownKeyType})}
	s.life, s.stop = context.WithCancelCause(context.Background())
	return s
}

// enter counts work that Close must wait for. Unless it fails, call s.running.Done afterwards.
func (s *Service) enter() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return jobs.Interrupted()
	}
	s.running.Add(1)
	return nil
}

// Close lets runs finish until ctx ends, then interrupts the rest and logs out of every router.
func (s *Service) Close(ctx context.Context) {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	defer context.AfterFunc(ctx, func() { s.stop(errStopped) })()
	s.running.Wait()
	s.stop(errStopped)
	s.pool.Close()
}

// slotPatience is how long a device counts against a run's concurrency. Past that it is slow or dead,
// and the next one starts, so that a few dead routers can't hold up the rest.
const slotPatience = time.Second

// each calls fn for 0 to n-1, starting them in order, and returns when all have returned.
func each(ctx context.Context, n, concurrency int, fn func(i int)) {
	slots := make(chan struct{}, concurrency)
	var wg sync.WaitGroup
	for i := range n {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			fn(i) // fails at once, and says why
			continue
		}
		wg.Go(func() {
			release := sync.OnceFunc(func() { <-slots })
			defer release()
			defer time.AfterFunc(slotPatience, release).Stop()
			fn(i)
		})
	}
	wg.Wait()
}

// ShareSessions makes the limit of one session per device hold across replicas. Call it before any command.
func (s *Service) ShareSessions(claim terminal.Claim) { s.pool.Share(claim) }

// Sessions counts the devices that this process has, or awaits, a session with.
func (s *Service) Sessions() int { return s.pool.Sessions() }
