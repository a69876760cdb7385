package db

import "context"

// Ping reads a table. It takes no lock, so a long import doesn't pass for an outage.
func (d *DB) Ping(ctx context.Context) error {
	var rows int
	return d.Get(ctx, &rows, `SELECT COUNT(*) FROM settings`)
}
