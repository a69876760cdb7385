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
		tx.prepared, l = nil, &postgresLoader{tx: tx, conn: conn}
	}
	tables, err := d.tables(ctx, begun)
	if err != nil {
		return err
	}
	if err := l.begin(ctx); err != nil {
		return err
	}
	for _, t := range tables {
		if _, err := tx.Exec(ctx, `DELETE FROM `+quote(t.Name)); err != nil {
			return err
		}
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
		for _, row := range batch.Rows {
			for i, value := range row {
				if b, ok := value.([]byte); ok && b == nil {
					row[i] = []byte{} // and not NULL
				}
			}
		}
		if err := l.add(ctx, batch); err != nil {
			return fmt.Errorf("loading %s: %w", batch.Name, err)
		}
	}
	if err := l.finish(ctx); err != nil {
		return err
	}
	return begun.Commit()
}

type loader interface {
	begin(context.Context) error
	add(context.Context, Batch) error
	finish(context.Context) error
}

type sqliteLoader struct{ tx *Tx }

func (sqliteLoader) begin(context.Context) error { return nil }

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
	tx         *Tx
	conn       *sqlx.Conn
	references []struct{ Tab, Name, Definition string }
}

func (l *postgresLoader) begin(ctx context.Context) error {
	err := l.tx.Select(ctx, &l.references, `SELECT conrelid::regclass::text AS tab, conname AS name, pg_get_constraintdef(oid) AS definition
		FROM pg_constraint WHERE contype = 'f' AND connamespace = quote_ident(current_schema())::regnamespace`)
	for i := 0; err == nil && i < len(l.references); i++ {
		_, err = l.tx.Exec(ctx, `ALTER TABLE `+l.references[i].Tab+` DROP CONSTRAINT `+quote(l.references[i].Name))
	}
	return err
}

func (l *postgresLoader) add(ctx context.Context, b Batch) error {
	for _, row := range b.Rows {
		mend(row)
	}
	return l.conn.Raw(func(raw any) error {
		_, err := raw.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{b.Name}, b.Columns, pgx.CopyFromRows(b.Rows))
		return err
	})
}

func (l *postgresLoader) finish(ctx context.Context) error {
	var steps []string // first, new ids must follow the loaded ones
	err := l.tx.Select(ctx, &steps, `SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), GREATEST(MAX(%I), 0) + 1, false) FROM %I',
		table_name, column_name, column_name, table_name) FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`)
	for _, r := range l.references {
		steps = append(steps, `ALTER TABLE `+r.Tab+` ADD CONSTRAINT `+quote(r.Name)+` `+r.Definition)
	}
	for i := 0; err == nil && i < len(steps); i++ {
		_, err = l.tx.Exec(ctx, steps[i])
	}
	return err
}
