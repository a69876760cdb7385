package db_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t *testing.T, d *db.DB, query string, args ...any) {
	t.Helper()
	_, err := d.Exec(t.Context(), query, args...)
	must(t, err)
}

func TestBothEnginesStoreAndSortAlike(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		type label string
		for _, name := range []any{"b", "B", "a_%", "北京", "2027-01-04T06:00:00.10Z", "007", "nul\x00\xff", label("typed\x00")} {
			exec(t, d, `INSERT INTO settings (name, value) VALUES (?, ?)`, name, db.JSON[[]int]{V: []int{1}})
		}
		var names []string
		must(t, d.Select(ctx, &names, `SELECT name FROM settings ORDER BY name`))
		if want := []string{"007", "2027-01-04T06:00:00.10Z", "B", "a_%", "b", "nul\uFFFD\uFFFD", "typed\uFFFD", "北京"}; !slices.Equal(names, want) {
			t.Errorf("got %q, want %q", names, want)
		}
		var w db.Where
		w.Contains("name", "_%")
		var values []db.JSON[[]int]
		must(t, d.Select(ctx, &values, `SELECT value FROM settings`+w.SQL(), w.Args...))
		if len(values) != 1 || values[0].V[0] != 1 {
			t.Errorf("a literal search found %v", values)
		}
		if err := d.Get(ctx, new(string), `SELECT name FROM settings WHERE name = ?`, "none"); !errors.Is(err, db.ErrNoRows) {
			t.Errorf("a miss gave %v", err)
		}
	})
}

func TestATransactionIsAllOrNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx, failed := t.Context(), errors.New("no")
		for _, outcome := range []error{failed, nil} { // the second would collide with what the first left
			err := d.Tx(ctx, func(tx *db.Tx) error {
				must(t, tx.Insert(ctx, "revisions (topic, revision)", "", 139, func(args []any, i int) []any {
					return append(args, time.Duration(i).String(), i)
				}))
				return outcome
			})
			if !errors.Is(err, outcome) {
				t.Fatal(err)
			}
		}
		var sum int
		must(t, d.Get(ctx, &sum, `SELECT SUM(revision) FROM revisions`))
		if sum != 138*139/2 {
			t.Errorf("the rows add up to %d", sum)
		}
	})
}

func TestProcessesShareChangesAndLocks(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		ctx, dir := t.Context(), filepath.Join(t.TempDir(), "a dir?#%")
		var all [3]*db.DB
		var wg sync.WaitGroup
		for i := range all {
			wg.Go(func() { all[i] = dbtest.Open(t, dir, url) })
		}
		wg.Wait()
		count := db.NewCached(all[0], "topic", func(ctx context.Context) (n int, err error) {
			err = all[0].Get(ctx, &n, `SELECT COUNT(*) FROM settings`)
			return n, err
		})
		add := func(d *db.DB) error {
			return d.Change(ctx, "topic", func(tx *db.Tx) error {
				var n int
				must(t, tx.Get(ctx, &n, `SELECT COUNT(*) FROM settings`))
				_, err := tx.Exec(ctx, `INSERT INTO settings VALUES (?, '')`, time.Duration(n).String())
				return err
			})
		}
		for want := 1; want <= 2; want++ {
			must(t, add(all[0]))
			if n, err := count.Get(ctx); n != want {
				t.Fatalf("after its own change, a process counts %d, %v", n, err)
			}
		}
		for i := range 12 {
			wg.Go(func() { must(t, add(all[1+i%2])) })
		}
		wg.Wait()
		time.Sleep(300 * time.Millisecond)
		if n, err := count.Get(ctx); n != 14 {
			t.Errorf("after the others' changes, a process counts %d, %v", n, err)
		}

		first, err := all[0].Lock(ctx, "x")
		must(t, err)
		for _, d := range all {
			if second, err := d.TryLock(ctx, "x"); second != nil || err != nil {
				t.Fatalf("a held lock gave %v, %v", second, err)
			}
		}
		first.Release()
		second, err := all[1].Lock(ctx, "x")
		must(t, err)
		defer second.Release()
		if first.Held.Err() == nil || second.Held.Err() != nil {
			t.Error("the wrong process thinks that it holds the lock")
		}
		if url != "" {
			exec(t, all[0], `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
			<-second.Held.Done()
		}
	})
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		dir := t.TempDir()
		d, err := db.OpenAt(t.Context(), dir, url, 1) // so that there are migrations to be tempted by
		must(t, err)
		exec(t, d, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, ?)`, true)
		if url == "" {
			must(t, d.Close())
		}
		defer d.Close()
		before, _ := os.ReadFile(filepath.Join(dir, db.File))
		if _, err := db.Open(t.Context(), dir, url); !fault.Is(err, "database_too_new") {
			t.Fatalf("got %v", err)
		}
		after, _ := os.ReadFile(filepath.Join(dir, db.File))
		if !bytes.Equal(before, after) || url != "" && d.Get(t.Context(), new(int), `SELECT COUNT(*) FROM users`) == nil {
			t.Error("it was changed")
		}
	})
}

func TestStorageFaultsAreNamed(t *testing.T) {
	dir := t.TempDir()
	d := dbtest.Open(t, dir, "")
	big := string(bytes.Repeat([]byte("x"), 1<<20))
	exec(t, d, `PRAGMA max_page_count = 1`)
	if _, err := d.Exec(t.Context(), `INSERT INTO settings VALUES ('a', ?)`, big); !fault.Is(err, "disk_full") {
		t.Errorf("a full database gave %v", err)
	}
	exec(t, d, `PRAGMA max_page_count = 100000`)
	exec(t, d, `INSERT INTO settings VALUES ('a', ?)`, big)

	dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, db.File), []byte(big), 0o600))
	if _, err := db.Open(t.Context(), dir, ""); !fault.Is(err, "database_damaged") {
		t.Errorf("a file of text gave %v", err)
	}
	if _, err := db.Open(t.Context(), "", "postgres:///netx?host="+dir); !fault.Is(err, "database_unavailable") {
		t.Errorf("no server gave %v", err)
	}
}

func TestCheckFindsAnIndexThatMissedAWrite(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	d := dbtest.Open(t, dir, "")
	if damage, err := d.Check(ctx); damage != "" || err != nil {
		t.Fatal(damage, err)
	}
	_, err := d.Pool().ExecContext(ctx, `CREATE TABLE t (a); CREATE INDEX missed ON t (a) WHERE a > 1; INSERT INTO t VALUES (1), (2);
		PRAGMA writable_schema = on; UPDATE sqlite_schema SET sql = 'CREATE INDEX missed ON t (a)' WHERE name = 'missed'`)
	if err := errors.Join(err, d.Close()); err != nil {
		t.Fatal(err)
	}
	if damage, err := dbtest.Open(t, dir, "").Check(ctx); !strings.Contains(damage, "missed") {
		t.Errorf("got %q, %v", damage, err)
	}
}
