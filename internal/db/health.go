package db

import (
	"context"
	"time"
)

// Size is how many bytes the database takes.
func (d *DB) Size(ctx context.Context) (n int64, err error) {
	query := `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	if d.postgres {
		query = `SELECT pg_database_size(current_database())`
	}
	err = d.Get(ctx, &n, query)
	return n, err
}

// Check looks for damage in SQLite's file, and returns the first that it finds, or "". PostgreSQL minds its own.
// It reads every page and counts each index's entries, but doesn't look each row up in its indexes, which takes eight times as long.
func (d *DB) Check(ctx context.Context) (damage string, err error) {
	if !d.postgres {
		err = d.Get(ctx, &damage, `SELECT COALESCE(
			(SELECT quick_check FROM pragma_quick_check WHERE quick_check <> 'ok'),
			(SELECT 'a row of ' || "table" || ' refers to none in ' || parent FROM pragma_foreign_key_check), '')`)
	}
	return damage, err
}

// ClockSkew is how far this machine's clock is ahead of PostgreSQL's.
func (d *DB) ClockSkew(ctx context.Context) (time.Duration, error) {
	if !d.postgres {
		return 0, nil
	}
	var theirs Time
	err := d.Get(ctx, &theirs, `SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::bigint`)
	return Now().Sub(theirs), err
}

// Ping reads a table. It takes no lock, so a long import doesn't pass for an outage.
func (d *DB) Ping(ctx context.Context) error {
	var rows int
	return d.Get(ctx, &rows, `SELECT COUNT(*) FROM settings`)
}
