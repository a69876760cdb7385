package schedule_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"netx/internal/db/dbtest"
	"netx/internal/schedule"
)

func TestANamePassesFromProcessToProcess(t *testing.T) {
	t.Parallel()
	d := dbtest.Open(t, "", dbtest.PostgresURL(t))
	if _, err := d.Exec(t.Context(), `INSERT INTO claims VALUES ('r1', 'dead', 'dead too'), ('r2', 'long dead', '')`); err != nil {
		t.Fatal(err)
	}
	var holders, turns atomic.Int32
	var wg sync.WaitGroup
	for range 3 {
		claims := schedule.NewClaims(d)
		wg.Go(func() {
			for range 4 {
				asked := make(chan struct{})
				release, err := claims.Claim(t.Context(), "r1", func() { close(asked) })
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two processes hold one name")
				}
				if turns.Add(1) <= 4 { // so far, another is sure to ask
					<-asked
				}
				holders.Add(-1)
				release()
			}
		})
	}
	wg.Wait()

	claims := schedule.NewClaims(d)
	release, err := claims.Claim(t.Context(), "r3", func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	var left []string
	if err := claims.Sweep(t.Context()); err != nil || d.Select(t.Context(), &left, `SELECT name FROM claims WHERE name <> 'r1'`) != nil || len(left) != 1 {
		t.Errorf("a sweep left %q, %v", left, err)
	}
	short, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := schedule.NewClaims(d).Claim(short, "r3", func() {}); err == nil {
		t.Error("a name was taken before it was released")
	}
}
