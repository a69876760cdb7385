package usersql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"netx/internal/db"
)

// transfer is the copying of some columns of a table.
type transfer struct {
	table   *Table
	columns []Column
}

func newTransfer(t *Table, used []string) transfer {
	columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return !slices.Contains(used, c.Name) })
	if len(columns) == 0 { // COUNT(*) needs rows too
		columns = t.Columns[:1]
	}
	return transfer{t, columns}
}

func (t transfer) list(each func(Column) string) string {
	var items []string
	for _, c := range t.columns {
		items = append(items, each(c))
	}
	return strings.Join(items, ", ")
}

// into is the start of an INSERT, after the table's name.
func (t transfer) into() string {
	return " (" + t.list(func(c Column) string { return sqlite3.QuoteIdentifier(c.Name) }) + ") "
}

func (c Column) source() string { return cmp.Or(c.SQL, c.Name) }

// stored is what the sandbox keeps of a value of c.
func (c Column) stored(value string) string {
	if c.Type == Time {
		return "iso_time(" + value + ")"
	}
	return value
}

// fill copies what the query uses, all as of one moment.
func (s *sandbox) fill(ctx context.Context, d *db.DB) error {
	var transfers []transfer
	for t, used := range s.used {
		if t.Rows != nil {
			continue
		}
		if t.Refresh != nil {
			if err := t.Refresh(ctx); err != nil {
				return err
			}
		}
		transfers = append(transfers, newTransfer(t, used))
	}
	if d.Postgres() {
		return db.Explain(s.fillFromPostgres(ctx, d, transfers))
	}
	return db.Explain(s.fillFromSQLite(ctx, d, transfers))
}

// fillFromSQLite attaches netx's file, and detaches it before the caller's SQL is compiled again.
func (s *sandbox) fillFromSQLite(ctx context.Context, d *db.DB, transfers []transfer) error {
	var path string
	if err := d.Get(ctx, &path, `SELECT file FROM pragma_database_list WHERE name = 'main'`); err != nil {
		return err
	}
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=ro"}
	script := ""
	// A published table may have the name of its source, which it would hide, so it takes that name last.
	for _, t := range s.tables {
		script += "ALTER TABLE main." + t.Name + " RENAME TO copy_of_" + t.Name + ";"
	}
	script += "PRAGMA busy_timeout = 5000; ATTACH " + sqlite3.Quote(name.String()) + " AS netx; BEGIN;"
	for _, t := range transfers {
		script += "INSERT INTO main.copy_of_" + t.table.Name + t.into() +
			"SELECT " + t.list(func(c Column) string { return c.stored(c.source()) }) + " FROM " + t.table.From + ";"
	}
	script += "COMMIT; DETACH netx;"
	for _, t := range s.tables {
		script += "ALTER TABLE main.copy_of_" + t.Name + " RENAME TO " + t.Name + ";"
	}
	return s.conn.Exec(script)
}

func (s *sandbox) fillFromPostgres(ctx context.Context, d *db.DB, transfers []transfer) error {
	tx, err := d.Pool().BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it only reads
	if err := s.conn.Exec("BEGIN"); err != nil {
		return err
	}
	for _, t := range transfers {
		if err := s.copyRows(ctx, tx, t); err != nil {
			return err
		}
	}
	return s.conn.Exec("COMMIT")
}

func (s *sandbox) copyRows(ctx context.Context, tx *sql.Tx, t transfer) error {
	insert, _, err := s.conn.Prepare("INSERT INTO " + t.table.Name + t.into() + "VALUES (" + t.list(func(c Column) string { return c.stored("?") }) + ")")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	rows, err := tx.QueryContext(ctx, "SELECT "+t.list(Column.source)+" FROM "+t.table.From)
	if err != nil {
		return err
	}
	defer rows.Close()
	cells, into := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range cells {
		into[i] = &cells[i]
	}
	for rows.Next() {
		err := rows.Scan(into...)
		for i, cell := range cells {
			err = errors.Join(err, bind(insert, i+1, cell))
		}
		if err = errors.Join(err, insert.Exec()); err != nil {
			return err
		}
	}
	return rows.Err()
}

func bind(stmt *sqlite3.Stmt, n int, value any) error {
	switch v := value.(type) {
	case int64:
		return stmt.BindInt64(n, v)
	case float64:
		return stmt.BindFloat(n, v)
	case bool:
		return stmt.BindBool(n, v)
	case string:
		return stmt.BindText(n, v)
	case []byte:
		return stmt.BindRawText(n, v)
	}
	return stmt.BindNull(n)
}
