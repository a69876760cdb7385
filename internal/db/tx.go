package db

import (
	"context"
	"strings"

	"github.com/jmoiron/sqlx"
)

// Tx is a write transaction. It prepares each query once, so a loop of writes is quick.
type Tx struct {
	tx       *sqlx.Tx
	prepared map[string]*sqlx.Stmt
	bumped   bool
}

// Tx runs fn in a transaction, which is committed unless fn fails.
// fn must not write through d, since on SQLite it holds the only writing connection.
func (d *DB) Tx(ctx context.Context, fn func(*Tx) error) error {
	begun, err := d.write.BeginTxx(ctx, nil)
	if err != nil {
		return Explain(err)
	}
	defer func() { _ = begun.Rollback() }() // nothing is left to undo after a commit
	tx := &Tx{tx: begun}
	if !d.postgres {
		tx.prepared = map[string]*sqlx.Stmt{}
	}
	if err := fn(tx); err != nil {
		return err
	}
	if tx.bumped {
		defer d.bumps.Add(1)
	}
	return Explain(begun.Commit())
}

// Get scans one row into dest. It serves INSERT … RETURNING too.
func (t *Tx) Get(ctx context.Context, dest any, query string, args ...any) error {
	if stmt := t.statement(ctx, query); stmt != nil {
		return Explain(stmt.GetContext(ctx, dest, mend(args)...))
	}
	return Explain(t.tx.GetContext(ctx, dest, t.tx.Rebind(query), mend(args)...))
}

// Select scans every row into dest, a pointer to a slice.
func (t *Tx) Select(ctx context.Context, dest any, query string, args ...any) error {
	if stmt := t.statement(ctx, query); stmt != nil {
		return Explain(stmt.SelectContext(ctx, dest, mend(args)...))
	}
	return Explain(t.tx.SelectContext(ctx, dest, t.tx.Rebind(query), mend(args)...))
}

// Exec runs a write and returns the number of rows that it touched.
func (t *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	if stmt := t.statement(ctx, query); stmt != nil {
		return affected(stmt.ExecContext(ctx, mend(args)...))
	}
	return affected(t.tx.ExecContext(ctx, t.tx.Rebind(query), mend(args)...))
}

// statement returns the prepared form of a query, or nil if it is to be run unprepared.
func (t *Tx) statement(ctx context.Context, query string) *sqlx.Stmt {
	if t.prepared != nil && t.prepared[query] == nil {
		t.prepared[query], _ = t.tx.PreparexContext(ctx, query) // running it reports the same error
	}
	return t.prepared[query]
}

// OrFail follows the verb of a write to many rows. It spares SQLite the journal that could undo that one
// statement, which is of no use, since a failure undoes the transaction.
func (t *Tx) OrFail() string {
	if t.prepared == nil {
		return ""
	}
	return " OR FAIL"
}

// Insert writes n rows, many to a statement. into is "table (a, b)", suffix is empty or an ON CONFLICT
// clause, and row appends the values of row i to args.
func (t *Tx) Insert(ctx context.Context, into, suffix string, n int, row func(args []any, i int) []any) error {
	var args []any
	for done := 0; done < n; {
		// Three sizes only, so that a few prepared statements serve every n.
		size := 64
		for size > n-done {
			size /= 8
		}
		args = args[:0]
		for i := range size {
			args = row(args, done+i)
		}
		values := "(" + Marks(len(args)/size) + ")"
		query := "INSERT" + t.OrFail() + " INTO " + into + " VALUES " + strings.Repeat(values+",", size-1) + values + " " + suffix
		if _, err := t.Exec(ctx, query, args...); err != nil {
			return err
		}
		done += size
	}
	return nil
}
