// Package dbtest gives a test an empty database on each engine.
package dbtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"netx/internal/db"
)

// EachURL runs test once with an empty URL, for SQLite, and once with that of a new PostgreSQL database.
func EachURL(t *testing.T, test func(t *testing.T, databaseURL string)) {
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, "") })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, PostgresURL(t)) })
}

// Each runs test once on each engine.
func Each(t *testing.T, test func(t *testing.T, d *db.DB)) {
	EachURL(t, func(t *testing.T, databaseURL string) { test(t, Open(t, t.TempDir(), databaseURL)) })
}

// Open opens a database until the test ends.
func Open(t testing.TB, dataDir, databaseURL string) *db.DB {
	t.Helper()
	d, err := db.Open(t.Context(), dataDir, databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// PostgresURL creates a database that lasts until the test ends, or skips the test.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("NETX_TEST_DATABASE_URL")
	if server == "" {
		t.Skip("needs PostgreSQL: set NETX_TEST_DATABASE_URL to an account that may create databases")
	}
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "netx_test_" + strings.ToLower(rand.Text())
	run := func(statement string) {
		ctx := context.Background() // the test's own is over by clean-up time
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = conn.Close(ctx) }()
		if _, err := conn.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE DATABASE " + name)
	t.Cleanup(func() { // WITH (FORCE) fails if it meets autovacuum, which this account may not stop
		run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user AND datname = '" + name + "'")
		run("DROP DATABASE " + name)
	})
	u.Path = "/" + name
	return u.String()
}

// Must ends a test, or a case of a property test, at an error.
func Must(t interface {
	Helper()
	Fatal(...any)
}, err error,
) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
