package db

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
)

// Load replaces every row with those that next returns before io.EOF: all of them, or none. They must be
// a Dump of a database of the same format. Tables come in any order, so references are checked at the end.
func (d *DB) Load(ctx context.Context, next func() (Batch, error)) (err error) {
	defer func() { err = Explain(err) }()
	conn, err := d.write.Connx(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if !d.postgres { // SQLite can't change this inside a transaction
		if _, err := conn.ExecContext(ctx, `PRAGMA foreign_keys = off`); err != nil {
			return err
		}
		defer func() {
			_, restored := conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA foreign_keys = on`)
			err = errors.Join(err, restored)
		}()
	}
	begun, err := conn.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	tx := &Tx{tx: begun, prepared: map[string]*sqlx.Stmt{}}
	var l loader = sqliteLoader{tx}
	if d.postgres {
		tx.prepared, l = nil, postgresLoader{tx, conn}
	}
	tables, err := d.tables(ctx, begun)
	if err != nil {
		return err
	}
	var postponed []struct{ Remove, Remake string }
	if err := tx.Select(ctx, &postponed, l.postponed()); err != nil {
		return err
	}
	var before, after []string
	for _, p := range postponed {
		before, after = append(before, p.Remove), append(after, p.Remake)
	}
	for _, t := range tables {
		before = append(before, `DELETE FROM `+quote(t.Name))
	}
	if err := execAll(ctx, tx, before); err != nil {
		return err
	}
	for {
		batch, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if !slices.ContainsFunc(tables, func(t table) bool { return t.Name == batch.Name && slices.Equal(t.Columns, batch.Columns) }) {
			return fmt.Errorf("the database has no table %q with the columns %q", batch.Name, batch.Columns)
		}
		if err := l.add(ctx, batch); err != nil {
			return fmt.Errorf("loading %s: %w", batch.Name, err)
		}
	}
	slices.Reverse(after)
	if err := execAll(ctx, tx, after); err != nil {
		return err
	}
	if err := l.finish(ctx); err != nil {
		return err
	}
	return begun.Commit()
}

func execAll(ctx context.Context, tx *Tx, statements []string) (err error) {
	for i := 0; err == nil && i < len(statements); i++ {
		_, err = tx.tx.ExecContext(ctx, statements[i])
	}
	return err
}

type loader interface {
	// postponed is a query for the statements that remove, and make again, what must wait for the last row:
	// references, and indexes, which are far quicker to sort once than to keep in order. The newest come first,
	// so that they are made in their first order, by which planners break ties.
	postponed() string
	add(context.Context, Batch) error
	finish(context.Context) error
}

type sqliteLoader struct{ tx *Tx }

func (sqliteLoader) postponed() string {
	return `SELECT format('DROP INDEX "%w"', name) AS remove, sql AS remake FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL ORDER BY rowid DESC`
}

func (l sqliteLoader) add(ctx context.Context, b Batch) error {
	return l.tx.Insert(ctx, quote(b.Name)+" ("+b.columnList()+")", "", len(b.Rows), func(args []any, i int) []any { return append(args, b.Rows[i]...) })
}

func (l sqliteLoader) finish(ctx context.Context) error {
	var broken []string
	if err := l.tx.Select(ctx, &broken, `SELECT DISTINCT "table" FROM pragma_foreign_key_check`); err != nil || len(broken) == 0 {
		return err
	}
	return fmt.Errorf("rows of %q refer to rows that are missing", broken)
}

type postgresLoader struct {
	tx   *Tx
	conn *sqlx.Conn
}

func (postgresLoader) postponed() string {
	return `SELECT remove, remake FROM (
		SELECT 1 AS turn, oid, connamespace AS space, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS remove,
			format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS remake
		FROM pg_constraint WHERE contype = 'f'
		UNION ALL SELECT 2, c.oid, relnamespace, format('DROP INDEX %I', relname), pg_get_indexdef(c.oid)
		FROM pg_class c WHERE relkind = 'i' AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = c.oid AND contype <> 'f')
	) parts WHERE space = quote_ident(current_schema())::regnamespace ORDER BY turn, oid DESC`
}

func (l postgresLoader) add(ctx context.Context, b Batch) error {
	for _, row := range b.Rows {
		mend(row)
	}
	return l.conn.Raw(func(raw any) error {
		_, err := raw.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{b.Name}, b.Columns, pgx.CopyFromRows(b.Rows))
		return err
	})
}

func (l postgresLoader) finish(ctx context.Context) error {
	// New ids must follow the loaded ones, and the planner must know the tables before the first query.
	var steps []string
	err := l.tx.Select(ctx, &steps, `SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), GREATEST(MAX(%I), 0) + 1, false) FROM %I',
		table_name, column_name, column_name, table_name) FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'
		UNION ALL SELECT format('ANALYZE %I', tablename) FROM pg_tables WHERE schemaname = current_schema()`)
	if err != nil {
		return err
	}
	return execAll(ctx, l.tx, steps)
}
