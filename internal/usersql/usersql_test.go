package usersql

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/rbac"
)

func engine(t *testing.T, d *db.DB) *Engine {
	for _, statement := range []string{
		`CREATE TABLE ports (name TEXT, speed BIGINT, seen BIGINT, hidden TEXT)`,
		`INSERT INTO ports VALUES ('Gi0/1', 1000, 1741948200000, 'x'), ('Te0/2', 10000, 0, 'y'), ('drop table', 10, 1741951800000, 'z')`,
	} {
		if _, err := d.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	e := New(d)
	e.Publish(Table{Name: "ports", Scope: rbac.DevicesRead, From: "ports", Columns: []Column{{Name: "name"}, {Name: "speed", Type: Integer}, {Name: "seen", Type: Time}}},
		Table{Name: "configs", Scope: rbac.ConfigRead, From: "ports", Columns: []Column{{Name: "hidden"}}})
	return e
}

func TestQueries(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		e := engine(t, d)
		for sql, want := range map[string]string{
			`SELECT count(*) FROM ports;`:                                                      "[[3]]",
			`SELECT speed FROM public.ports WHERE name = 'drop table' -- ; delete`:             "[[10]]",
			`SELECT name, seen FROM ports WHERE name ILIKE 'te%'`:                              "[[Te0/2 <nil>]]",
			`SELECT name FROM ports WHERE seen < '2025-03-14 11:00'`:                           "[[Gi0/1]]",
			`SELECT count(*) FROM ports WHERE seen > now() - interval '2 hours'`:               "[[0]]",
			`SELECT date_trunc('hour', seen), seen::date FROM ports WHERE name ~* '^GI'`:       "[[2025-03-14T10:00:00Z 2025-03-14]]",
			`WITH p AS (SELECT * FROM ports) SELECT max(split_part(name, '/', 2)::int) FROM p`: "[[2]]",
			`SELECT count(*) FROM ports a JOIN ports b USING (speed)`:                          "[[3]]",
			`SELECT CAST(seen AS date) FROM ports WHERE speed = 10`:                            "[[2025-03-14]]",
			`SELECT speed FROM ports ORDER BY 1`:                                               "[[10] [1000]] and more",
			`WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c`:  "[[1] [2]] and more",
		} {
			result, err := e.Run(t.Context(), Query{SQL: sql, Scopes: rbac.DevicesRead, Rows: 2})
			if err != nil {
				t.Errorf("%s: %v", sql, err)
			} else if got := fmt.Sprint(result.Rows) + map[bool]string{true: " and more"}[result.Truncated]; got != want {
				t.Errorf("%s: got %s, want %s", sql, got, want)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		e, file := engine(t, d), filepath.Join(t.TempDir(), "copy.db")
		const endless = `WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) `
		for sql, code := range map[string]string{
			` `: "sql_required", `SELECT 1`: "from_required", `DELETE FROM ports`: "select_only", `VACUUM INTO '` + file + `'`: "select_only",
			`SELECT 1 FROM ports; ATTACH '` + file + `' AS x`: "single_statement_only",
			`WITH x AS (SELECT 1) DELETE FROM ports`:          "forbidden_keyword",
			`SELECT * FROM users`:                             "ume_table_not_allowed:users",
			`SELECT * FROM netx.users`:                        "ume_table_not_allowed:netx.users",
			`SELECT * FROM configs`:                           "ume_table_not_allowed:configs",
			`SELECT hidden FROM ports`:                        "sql_failed:invalid",
			`SELECT * FROM sqlite_master`:                     "catalog_not_allowed",
			`SELECT * FROM pragma_database_list`:              "catalog_not_allowed",
			`SELECT * FROM pg_catalog.pg_user`:                "catalog_not_allowed",
			`SELECT zeroblob(1e9) FROM ports`:                 "sql_failed:too_big",
			endless + `SELECT count(*) FROM c`:                "sql_failed:timeout",
		} {
			q := Query{SQL: sql, Scopes: rbac.DevicesRead, Rows: 10}
			if code == "sql_failed:timeout" {
				q.Timeout = 100 * time.Millisecond
			}
			if _, err := e.Run(t.Context(), q); !fault.Is(err, code) {
				t.Errorf("%s: got %v, want %s", sql, err, code)
			}
		}
		if _, err := os.Stat(file); err == nil {
			t.Error("a query wrote a file")
		}
	})
}

func TestMemoryIsLimited(t *testing.T) {
	t.Parallel()
	e := engine(t, dbtest.Open(t, t.TempDir(), ""))
	const sql = `WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n, zeroblob(200000) FROM c ORDER BY n DESC`
	if _, err := e.Run(t.Context(), Query{SQL: sql, Rows: 1}); !fault.Is(err, "sql_failed:memory") {
		t.Errorf("got %v", err)
	}
	if _, err := e.Run(t.Context(), Query{SQL: `SELECT name FROM ports`, Scopes: rbac.DevicesRead, Rows: 1}); err != nil {
		t.Errorf("the next query: %v", err)
	}
}

func FuzzStatement(f *testing.F) {
	f.Add(`select cast(a.b as date)::text, (now() - interval '1 day') from t where x ~* 'y'`)
	f.Add(`select ) ::int from (`)
	f.Fuzz(func(t *testing.T, sql string) {
		if st, err := readStatement(sql); err == nil && st.sql == "" {
			t.Errorf("%q became empty", sql)
		}
	})
}
