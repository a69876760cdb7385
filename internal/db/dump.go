package db

import (
	"context"
	"database/sql"
	"strings"

	"github.com/jmoiron/sqlx"
)

// Table names a table and its columns.
type Table struct {
	Name    string
	Columns []string
}

// Batch is some rows of a table. Whichever engine they came from, each value is nil, or a bool, int64,
// float64, string or []byte, by its column's declared type.
type Batch struct {
	Table
	Rows [][]any
}

const batchBytes = 1 << 20

type table struct {
	Table
	types []string
}

func quote(name string) string { return `"` + name + `"` }

func (t Table) columnList() string { return `"` + strings.Join(t.Columns, `", "`) + `"` }

// tables lists netx's own tables. The queue's and the migrator's differ by engine, and are rebuilt.
func (d *DB) tables(ctx context.Context, q sqlx.QueryerContext) ([]table, error) {
	query := `SELECT t.name AS tab, c.name AS col, c.type AS typ FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' ORDER BY t.name, c.cid`
	if d.postgres {
		query = `SELECT table_name AS tab, column_name AS col, data_type AS typ
			FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
			WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND is_generated = 'NEVER' ORDER BY table_name, ordinal_position`
	}
	var columns []struct{ Tab, Col, Typ string }
	err := sqlx.SelectContext(ctx, q, &columns, query)
	var tables []table
	for _, c := range columns {
		if strings.HasPrefix(c.Tab, "river_") || strings.HasPrefix(c.Tab, "sqlite_") || c.Tab == "goose_db_version" {
			continue
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != c.Tab {
			tables = append(tables, table{Table: Table{Name: c.Tab}})
		}
		t := &tables[len(tables)-1]
		t.Columns, t.types = append(t.Columns, c.Col), append(t.types, strings.ToLower(c.Typ))
	}
	return tables, err
}

// Dump passes every row to emit, as of one moment, while writers carry on.
func (d *DB) Dump(ctx context.Context, emit func(Batch) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if d.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := d.read.BeginTxx(ctx, options)
	if err != nil {
		return Explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	tables, err := d.tables(ctx, tx)
	for i := 0; err == nil && i < len(tables); i++ {
		err = tables[i].dump(ctx, tx, emit)
	}
	return Explain(err)
}

func (t table) dump(ctx context.Context, tx *sqlx.Tx, emit func(Batch) error) error {
	rows, err := tx.QueryContext(ctx, `SELECT `+t.columnList()+` FROM `+quote(t.Name))
	if err != nil {
		return err
	}
	defer rows.Close()
	cells, values := make([]any, len(t.types)), make([]func() any, len(t.types))
	for i, declared := range t.types {
		cells[i], values[i] = cellFor(declared)
	}
	batch, size := Batch{Table: t.Table}, 0
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return err
		}
		row := make([]any, len(cells))
		for i, value := range values {
			row[i], size = value(), size+32
			switch v := row[i].(type) {
			case string:
				size += len(v)
			case []byte:
				size += len(v)
			}
		}
		if batch.Rows = append(batch.Rows, row); size >= batchBytes {
			if err := emit(batch); err != nil {
				return err
			}
			batch.Rows, size = nil, 0
		}
	}
	if rows.Err() != nil || size == 0 {
		return rows.Err()
	}
	return emit(batch)
}

// cellFor returns a place to scan a column into, and the way to read it.
func cellFor(declared string) (any, func() any) {
	switch {
	case strings.Contains(declared, "int"):
		return cell[int64]()
	case declared == "boolean":
		return cell[bool]()
	case declared == "blob", declared == "bytea":
		return cell[[]byte]()
	case declared == "real", strings.HasPrefix(declared, "double"), strings.HasPrefix(declared, "float"):
		return cell[float64]()
	}
	return cell[string]()
}

func cell[T any]() (any, func() any) {
	c := new(sql.Null[T])
	return c, func() any {
		if !c.Valid {
			return nil
		}
		return c.V
	}
}
