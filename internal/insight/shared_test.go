package insight

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"netx/internal/db"
)

func TestAValueIsBuiltOnceAndKeptOnlyWhileItIsTrue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s shared[int, int]
		key, builds, until, failure := 1, 0, forever, error(nil)
		get := func() int {
			value, err := s.get(func() (int, error) { return key, nil }, func(int) (int, db.Time, error) { builds++; return builds, until, failure })
			if !errors.Is(err, failure) {
				t.Errorf("got the error %v, want %v", err, failure)
			}
			return value
		}
		want := func(why string, build int) {
			t.Helper()
			if got := get(); got != build {
				t.Errorf("%s: got build %d, want %d", why, got, build)
			}
		}
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() { want("callers at once", 1) })
		}
		callers.Wait()

		key, until = 2, db.Now().Add(time.Second)
		want("another key", 2)
		time.Sleep(time.Second)
		until = forever
		want("past its time", 3)

		s.keepFor(time.Minute)
		time.Sleep(time.Minute - 1)
		s.keepFor(time.Minute)
		time.Sleep(time.Minute - 1)
		want("in use", 3)
		time.Sleep(2 * time.Nanosecond)
		want("idle", 4)

		key, failure = 3, errors.New("the database is away")
		get()
		failure = nil
		want("after a failure", 6)
	})
}
