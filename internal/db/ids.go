package db

import (
	"context"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
)

// InsertIDs is Tx.Insert for a table whose id is a ROW_ID, as a write by itself. It returns the rows' ids, in order.
func (d *DB) InsertIDs(ctx context.Context, into string, n int, row func(args []any, i int) []any) ([]int64, error) {
	const few, many = 8, 64
	ids := make([]int64, 0, n)
	insert := func(size int, run func(ctx context.Context, dest any, query string, args ...any) error) error {
		var args []any
		for i := range size {
			args = row(args, len(ids)+i)
		}
		values := "(" + Marks(len(args)/size) + ")"
		var given []int64
		err := run(ctx, &given, "INSERT INTO "+into+" VALUES "+strings.Repeat(values+",", size-1)+values+" RETURNING id", args...)
		slices.Sort(given) // ids rise from row to row, but SQLite may return them in any order
		ids = append(ids, given...)
		return err
	}
	if n == 0 {
		return nil, nil
	}
	if n <= few { // one statement is its own transaction, which spares two exchanges with the database
		err := insert(n, d.writeReturning)
		return ids, err
	}
	err := d.Tx(ctx, func(tx *Tx) (err error) {
		for len(ids) < n && err == nil {
			err = insert(min(n-len(ids), many), tx.Select)
		}
		return err
	})
	return ids, err
}

// rewindEvery is after how many small writes SQLite's log starts again from its beginning. Syncing blocks that a file
// already has takes under half the time of syncing new ones, for which the file system must commit its own journal.
const rewindEvery = 64

// preparedWrite is the key of a statement of the writing connection in DB.prepared.
type preparedWrite string

// writeReturning runs a write of one of a few fixed shapes. It reads to the end of the rows, by which the write is committed.
func (d *DB) writeReturning(ctx context.Context, dest any, query string, args ...any) error {
	if d.postgres {
		return Explain(d.write.SelectContext(ctx, dest, d.write.Rebind(query), mend(args)...))
	}
	if d.smallWrites.Add(1)%rewindEvery == 0 {
		_, _ = d.write.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)") // if it fails, the log only goes on growing
	}
	stmt, ok := d.prepared.Load(preparedWrite(query))
	if !ok {
		fresh, err := d.write.PreparexContext(ctx, query)
		if err != nil {
			return Explain(err)
		}
		if stmt, ok = d.prepared.LoadOrStore(preparedWrite(query), fresh); ok {
			_ = fresh.Close()
		}
	}
	return Explain(stmt.(*sqlx.Stmt).SelectContext(ctx, dest, mend(args)...))
}
