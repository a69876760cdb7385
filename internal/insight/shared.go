package insight

import (
	"sync"
	"sync/atomic"
	"time"

	"netx/internal/db"
)

// shared is the last value that was built, for as long as its key is the present one.
type shared[K comparable, V any] struct {
	mu    sync.Mutex
	key   K
	value V
	begun time.Time // when key was read; zero if there is no value
	until db.Time   // when time alone outdates the value

	idle atomic.Pointer[time.Timer]
}

// get returns a value that is true to some moment since it was called. Callers take turns, and all who waited for
// a build that began after they came share it, however fast the key changes.
func (s *shared[K, V]) get(present func() (K, error), build func(K) (V, db.Time, error)) (value V, err error) {
	asked := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.begun.After(asked) {
		return s.value, nil
	}
	begun := time.Now()
	key, err := present() // before the data, so that a change between the two only costs one more build
	if err != nil {
		return value, err
	}
	if s.begun.IsZero() || key != s.key || db.Now() >= s.until {
		s.forget() // so that two are never held at once
		if value, s.until, err = build(key); err != nil {
			return value, err
		}
		s.key, s.value = key, value
	}
	s.begun = begun
	return s.value, nil
}

func (s *shared[K, V]) forget() { s.key, s.value, s.begun = *new(K), *new(V), time.Time{} }

// keepFor lets go of the value after a while, unless it is called again by then.
func (s *shared[K, V]) keepFor(d time.Duration) {
	next := time.AfterFunc(d, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forget()
	})
	if last := s.idle.Swap(next); last != nil {
		last.Stop()
	}
}
