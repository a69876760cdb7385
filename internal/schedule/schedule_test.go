package schedule_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/schedule"
)

// replica wires a scheduler on a connection of its own, and runs it until stop.
func replica(t *testing.T, dir, url string, wire func(*schedule.Scheduler)) (s *schedule.Scheduler, stop func()) {
	s = schedule.New(dbtest.Open(t, dir, url), slog.New(slog.NewTextHandler(t.Output(), nil)))
	wire(s)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return s, stop
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func TestPeriodicWorkKeepsItsTimetableAcrossReplicasAndRestarts(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		const period = 200 * time.Millisecond
		dir, began := t.TempDir(), time.Now()
		var hourly, often atomic.Int64
		wire := func(s *schedule.Scheduler) {
			s.Every("hourly", time.Hour, func(context.Context) error { hourly.Add(1); return nil })
			s.Every("often", period, func(context.Context) error { often.Add(1); return nil })
			s.Every("broken", time.Hour, func(context.Context) error { panic("broken") })
		}
		for range 2 {
			s, stopA := replica(t, dir, url, wire)
			_, stopB := replica(t, dir, url, wire)
			want := often.Load() + 3
			until(t, "all has run", func() bool {
				runs, _ := s.LastRuns(t.Context())
				return often.Load() >= want && len(runs) == 3 && runs["broken"].Failure != ""
			})
			stopA()
			stopB()
		}
		if most := int64(time.Since(began)/period) + 1; hourly.Load() != 1 || often.Load() > most {
			t.Errorf("hourly work ran %d times, and other work %d times in %d periods", hourly.Load(), often.Load(), most)
		}
	})
}

func TestReplicasShareAQueueOfUniqueItems(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		type device struct{ ID int }
		dir, gate := t.TempDir(), make(chan struct{})
		var runs [30]atomic.Int32
		var started atomic.Int32
		var q *schedule.Queue[device]
		wire := func(s *schedule.Scheduler) {
			q = schedule.NewQueue(s, "collect", 3, func(ctx context.Context, d device) error {
				started.Add(1)
				select {
				case <-gate:
				case <-ctx.Done():
					return ctx.Err()
				}
				if runs[d.ID].Add(1); d.ID == 7 {
					return errors.New("unreachable")
				}
				return nil
			})
		}
		var all []device
		for id := range runs {
			all = append(all, device{id}, device{id})
		}
		add := func() {
			if err := q.Add(t.Context(), all...); err != nil {
				t.Fatal(err)
			}
		}
		wire(schedule.New(dbtest.Open(t, dir, url), slog.Default())) // a command, with no server running
		add()
		_, stop := replica(t, dir, url, wire)
		s, _ := replica(t, dir, url, wire)
		depth := func() schedule.Depth { d, _ := s.Depths(t.Context()); return d["collect"] }
		until(t, "both are busy", func() bool { return started.Load() >= 6 })
		add()
		if d := depth(); d != (schedule.Depth{Waiting: 24, Running: 6}) {
			t.Errorf("the queue holds %+v", d)
		}
		stop()
		close(gate)
		until(t, "the queue is empty", func() bool { return depth() == schedule.Depth{} })
		for id := range runs {
			if n := runs[id].Load(); n != 1 {
				t.Errorf("item %d was done %d times", id, n)
			}
		}
		add()
		until(t, "a finished item is done anew", func() bool { return runs[7].Load() == 2 })
	})
}

// TestMain makes the test binary double as a replica to kill.
func TestMain(m *testing.M) {
	dir := os.Getenv("DOOMED_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	d, err := db.Open(ctx, dir, os.Getenv("DOOMED_URL"))
	if err != nil {
		panic(err)
	}
	hang := func(ctx context.Context) error { fmt.Println("working"); <-ctx.Done(); return ctx.Err() }
	s := schedule.New(d, slog.Default())
	s.Every("daily", 24*time.Hour, hang)
	s.Lead("feed", hang)
	s.Run(ctx)
}

func TestAKilledReplicasWorkIsTakenOver(t *testing.T) {
	t.Parallel()
	for _, survivor := range []bool{false, true} {
		t.Run(fmt.Sprint("survivor=", survivor), func(t *testing.T) {
			t.Parallel()
			dbtest.EachURL(t, func(t *testing.T, url string) {
				dir := t.TempDir()
				doomed := exec.CommandContext(t.Context(), os.Args[0])
				doomed.Env = append(os.Environ(), "DOOMED_DIR="+dir, "DOOMED_URL="+url)
				out, _ := doomed.StdoutPipe()
				if err := doomed.Start(); err != nil {
					t.Fatal(err)
				}
				for lines, n := bufio.NewScanner(out), 0; n < 2; n++ {
					if !lines.Scan() || lines.Text() != "working" {
						t.Fatalf("the replica said %q", lines.Text())
					}
				}
				var daily, feed, ticks atomic.Int32
				wire := func(s *schedule.Scheduler) {
					s.Every("daily", 24*time.Hour, func(context.Context) error { daily.Add(1); return nil })
					s.Every("tick", 100*time.Millisecond, func(context.Context) error { ticks.Add(1); return nil })
					s.Lead("feed", func(ctx context.Context) error {
						if feed.Add(1) == 1 {
							return errors.New("connection refused")
						}
						<-ctx.Done()
						return nil
					})
				}
				if survivor {
					replica(t, dir, url, wire)
					until(t, "the second replica works", func() bool { return ticks.Load() > 1 })
					if daily.Load()+feed.Load() != 0 {
						t.Error("a live replica's work was taken from it")
					}
				}
				_, _ = doomed.Process.Kill(), doomed.Wait()
				if !survivor {
					replica(t, dir, url, wire)
				}
				until(t, "the work is taken over", func() bool { return daily.Load() == 1 && feed.Load() == 2 })
			})
		})
	}
}
