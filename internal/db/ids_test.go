package db_test

import (
	"fmt"
	"testing"

	"netx/internal/db"
	"netx/internal/db/dbtest"
)

func TestInsertIDsNamesEachRowOrWritesNone(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE UNIQUE INDEX audit_once ON audit (device)`)
		insert := func(n int, device func(i int) string) ([]int64, error) {
			return d.InsertIDs(t.Context(), `audit (at, user_name, credential, client, address, action, tool, device, arguments, outcome, took_us)`,
				n, func(args []any, i int) []any { return append(args, 0, "", "", "", "", "", "", device(i), "", "", 0) })
		}
		total := 0
		for _, n := range []int{0, 1, 3, 8, 9, 64, 150} {
			name := func(i int) string { return fmt.Sprint(n, "/", i) }
			if _, err := insert(n, func(i int) string { return name(i % max(n-1, 1)) }); n > 1 && err == nil {
				t.Errorf("%d rows with a repeat were written", n)
			}
			exec(t, d, `DELETE FROM audit WHERE device = '1/0'`)
			ids, err := insert(n, name)
			must(t, err)
			for i, id := range ids {
				var got string
				if must(t, d.Get(t.Context(), &got, `SELECT device FROM audit WHERE id = ?`, id)); got != name(i) {
					t.Fatalf("id %d of %d is the row %q", i, n, got)
				}
			}
			total += len(ids)
		}
		if total != 235 {
			t.Errorf("%d ids", total)
		}
	})
}
