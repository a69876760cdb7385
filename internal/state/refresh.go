package state

import (
	"context"
	"slices"
	"sync"
	"time"

	"netx/internal/fault"
)

// maxRefreshes is how many collections one caller may have under way.
const maxRefreshes = 3

// Refresh is Collect for a caller who can wait only so long. If patience ends first, it returns the devices that are
// finished, and the collection goes on until Close.
func (s *Store) Refresh(ctx context.Context, owner string, r Request, patience time.Duration) ([]Collected, error) {
	if !s.admit(owner, 1) {
		return nil, fault.Busy("collection_busy", "You have %d collections under way, which is the limit.", maxRefreshes).
			Hint("Wait for one to end. queryNetworkState shows what has come in.")
	}
	var mu sync.Mutex
	var sofar, all []Collected
	r.Progress = func(c Collected) {
		mu.Lock()
		defer mu.Unlock()
		sofar = append(sofar, c)
	}
	done, left := make(chan error), make(chan struct{})
	defer close(left)
	s.running.Go(func() {
		var err error
		all, err = s.Collect(context.WithoutCancel(ctx), r)
		s.admit(owner, -1)
		select {
		case done <- err:
		case <-left:
			if err != nil {
				s.log.Warn("a collection that its caller left has failed", "error", err)
			}
		}
	})
	select {
	case err := <-done:
		return all, err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(patience):
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(sofar), nil
	}
}

func (s *Store) admit(owner string, change int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refreshes[owner]+change > maxRefreshes {
		return false
	}
	if s.refreshes[owner] += change; s.refreshes[owner] == 0 {
		delete(s.refreshes, owner)
	}
	return true
}

// Close lets collections that their callers left finish until ctx ends, then interrupts them and stores what they have.
func (s *Store) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { s.devices.Close(ctx) })()
	s.running.Wait()
}
