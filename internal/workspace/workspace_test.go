package workspace

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/vault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachSpace(t *testing.T, test func(*testing.T, *Space)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		users := must(identity.Open(ctx, d, must(vault.Open(ctx, d, t.TempDir()+"/key")), slog.New(slog.DiscardHandler)))
		test(t, New(d, nil).Of(must(users.Local(ctx, ""))))
	})
}

func TestADeletionCanBeUndoneFor30Days(t *testing.T) {
	eachSpace(t, func(t *testing.T, w *Space) {
		ctx, now := t.Context(), time.Now()
		w.store.now = func() time.Time { return now }
		id := must(Notes.Create(ctx, w, Note{Title: "Handover"})).ID
		deleteAndWait := func(wait time.Duration) error {
			must(Notes.Delete(ctx, w, id))
			now = now.Add(wait)
			must(0, w.store.Purge(ctx))
			_, err := w.Restore(ctx, id)
			return err
		}
		must(0, deleteAndWait(UndoPeriod-time.Minute))
		if err := deleteAndWait(UndoPeriod + time.Minute); !fault.Is(err, "item_not_found") {
			t.Error(err)
		}
		for _, table := range []string{"workspace_items", "workspace_terms", "workspace_activity"} {
			var rows int
			if must(0, w.store.db.Get(ctx, &rows, `SELECT COUNT(*) FROM `+table)); rows != 0 {
				t.Errorf("%s keeps %d rows", table, rows)
			}
		}
	})
}

func TestOneOfRacingUpdatesWins(t *testing.T) {
	eachSpace(t, func(t *testing.T, w *Space) {
		id := must(Tasks.Create(t.Context(), w, Task{Title: "Old"})).ID
		var group sync.WaitGroup
		var won atomic.Int32
		for i := range 8 {
			group.Go(func() {
				_, err := Tasks.Update(t.Context(), w, id, 1, func(task *Task) error { task.Title = fmt.Sprint(i); return nil })
				if err == nil {
					won.Add(1)
				} else if !fault.Is(err, "stale_version") {
					t.Error(err)
				}
			})
		}
		if group.Wait(); won.Load() != 1 {
			t.Errorf("%d updates won", won.Load())
		}
	})
}

func TestListsAgreeWithAScanAfterRandomChanges(t *testing.T) {
	eachSpace(t, func(t *testing.T, w *Space) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(3, 4))
		pick := func(values ...string) string { return values[random.IntN(len(values))] }
		fill := func(task *Task) error {
			task.Title, task.Status, task.DueDate = pick("optic", "fan", "fibre"), pick("todo", "blocked", "done"), pick("", "2030-01-01", "2030-01-02", "2030-01-03")
			return nil
		}
		var tasks []Item[Task]
		for step := range 150 {
			var task Task
			switch i := random.IntN(max(len(tasks), 1)); {
			case step < 10 || step%3 == 0:
				must(0, fill(&task))
				tasks = append(tasks, must(Tasks.Create(ctx, w, task)))
			case tasks[i].DeletedAt != 0:
				must(w.Restore(ctx, tasks[i].ID))
				tasks[i] = must(Tasks.Get(ctx, w, tasks[i].ID))
			case step%3 == 1:
				tasks[i] = must(Tasks.Update(ctx, w, tasks[i].ID, tasks[i].Version, fill))
			default:
				must(Tasks.Delete(ctx, w, tasks[i].ID))
				tasks[i].DeletedAt = 1
			}
		}
		for range 40 {
			f := TaskFilter{Status: pick("", "todo", "blocked"), DueUntil: pick("", "2030-01-02")}
			f.Query = pick("", "optic", "fan")
			var got, want []string
			for _, item := range tasks {
				if x := item.Fields; item.DeletedAt == 0 && (f.Query == "" || f.Query == x.Title) && (f.Status == "" || f.Status == x.Status) &&
					(f.DueUntil == "" || x.Status != "done" && x.DueDate != "" && x.DueDate <= f.DueUntil) {
					want = append(want, item.ID)
				}
			}
			for paging, more := (Paging{Limit: 3}), true; more; more = paging.Cursor != "" {
				page := must(Tasks.List(ctx, w, f, paging))
				for _, item := range page.Items {
					got = append(got, item.ID)
				}
				paging.Cursor = page.NextCursor
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("%+v: got %v, want %v", f, got, want)
			}
		}
	})
}
