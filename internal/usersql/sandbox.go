package usersql

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"netx/internal/fault"
)

// sandbox is the database of one query.
type sandbox struct {
	conn    *sqlite3.Conn
	tables  []*Table
	used    map[*Table][]string // the columns that the query names
	refusal error               // why the authorizer said no
}

func (e *Engine) run(ctx context.Context, st statement, q Query) (result *Result, err error) {
	defer func() {
		if p := recover(); p != nil { // how the driver reports that the memory limit was met
			if err = fmt.Errorf("user SQL: %v", p); strings.Contains(err.Error(), "out of memory") {
				err = fault.Invalid("sql_failed:memory", "The query needs over %d MB of memory.", maxMemory>>20).Hint("Sort or group fewer rows, or fewer columns.")
			}
		}
	}()
	// With no name, the database spills to a file that nothing else can open and that goes with the connection.
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), "")
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	conn.SetInterrupt(ctx)
	s := &sandbox{conn: conn, tables: e.Tables(q.Scopes), used: map[*Table][]string{}}
	s.tables = slices.DeleteFunc(s.tables, func(t *Table) bool { // there are many, and each one slows every query
		return t.Rows != nil && !strings.Contains(strings.ToLower(st.sql), t.Name)
	})
	if err := s.create(); err != nil {
		return nil, err
	}
	// Compiling it once tells which columns to copy, and refuses a bad query before any are.
	stmt, err := s.prepare(st.sql)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(stmt.Close(), conn.SetAuthorizer(nil)); err != nil {
		return nil, err
	}
	result = &Result{Rows: [][]any{}}
	for _, t := range s.tables {
		if st.joinsByName && st.words[t.Name] { // SQLite doesn't tell the authorizer of such a join's columns
			for _, c := range t.Columns {
				s.used[t] = append(s.used[t], c.Name)
			}
		}
		if _, ok := s.used[t]; ok {
			result.Read |= t.Scope
		}
	}
	if err := s.fill(ctx, e.db); err != nil {
		return nil, err
	}
	if result.Warnings, err = s.compute(ctx); err != nil {
		return nil, err
	}
	for limit, n := range map[sqlite3.LimitCategory]int{sqlite3.LIMIT_LENGTH: maxValue, sqlite3.LIMIT_LIKE_PATTERN_LENGTH: maxPattern, sqlite3.LIMIT_ATTACHED: 0} {
		conn.Limit(limit, n)
	}
	if stmt, err = s.prepare(st.sql); err != nil {
		return nil, err
	}
	defer func() { _ = stmt.Close() }()
	return result, s.explain(gather(stmt, q, result))
}

func (s *sandbox) create() error {
	if err := addFunctions(s.conn); err != nil {
		return err
	}
	// Sorting stays in memory, where it has a limit.
	script := "PRAGMA journal_mode = off; PRAGMA temp_store = memory; PRAGMA cache_size = -16384;"
	for _, t := range s.tables {
		var columns []string
		for _, c := range t.Columns {
			columns = append(columns, sqlite3.QuoteIdentifier(c.Name)+[...]string{Text: " TEXT COLLATE NOCASE", Integer: " INTEGER", Real: " REAL", Time: " TEXT COLLATE instant"}[c.Type])
		}
		script += "CREATE TABLE " + t.Name + " (" + strings.Join(columns, ", ") + ");"
	}
	return s.conn.Exec(script)
}

func (s *sandbox) prepare(sql string) (*sqlite3.Stmt, error) {
	if err := s.conn.SetAuthorizer(s.authorize); err != nil {
		return nil, err
	}
	stmt, tail, err := s.conn.Prepare(sql)
	if err == nil && (stmt == nil || strings.TrimSpace(tail) != "") {
		return nil, errors.Join(errSeveral, stmt.Close())
	}
	return stmt, s.explain(err)
}

func (s *sandbox) authorize(action sqlite3.AuthorizerActionCode, table, column, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE, sqlite3.AUTH_FUNCTION: // no function here reaches outside
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_READ:
		table = strings.ToLower(table)
		if i := slices.IndexFunc(s.tables, func(t *Table) bool { return t.Name == table }); i >= 0 {
			s.used[s.tables[i]] = append(s.used[s.tables[i]], column)
		} else if strings.HasPrefix(table, "sqlite_") || strings.HasPrefix(table, "pragma_") {
			s.refusal = noTable(table)
			return sqlite3.AUTH_DENY
		}
		return sqlite3.AUTH_OK // a WITH name, or json_each
	}
	s.refusal = fault.Invalid("forbidden_keyword", "The statement does more than read.").Hint("Send one SELECT, which may start with WITH.")
	return sqlite3.AUTH_DENY
}

// explain turns SQLite's word on the caller's SQL into a fault.
func (s *sandbox) explain(err error) error {
	if err == nil {
		return nil
	} else if s.refusal != nil {
		return s.refusal
	}
	reason := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	if name, ok := strings.CutPrefix(reason, "no such table: "); ok {
		return noTable(name)
	}
	if errors.Is(err, sqlite3.TOOBIG) {
		return fault.Invalid("sql_failed:too_big", "A value or a row is over %d KB.", maxValue>>10).Hint("Join fewer values into one, or cut them with substr.")
	}
	return fault.Invalid("sql_failed:invalid", "The query failed: %s.", reason).Hint("The dialect is SQLite's. listNmsAlarmFields gives the tables and their columns.")
}

func gather(stmt *sqlite3.Stmt, q Query, result *Result) error {
	size := 0
	for i := range stmt.ColumnCount() {
		result.Columns, size = append(result.Columns, stmt.ColumnName(i)), size+len(stmt.ColumnName(i))+3
	}
	for stmt.Step() {
		row := make([]any, len(result.Columns))
		for i := range row {
			switch stmt.ColumnType(i) {
			case sqlite3.INTEGER:
				row[i] = stmt.ColumnInt64(i)
			case sqlite3.FLOAT:
				if row[i] = stmt.ColumnFloat(i); math.IsInf(stmt.ColumnFloat(i), 0) { // JSON has no infinity
					row[i] = stmt.ColumnText(i)
				}
			case sqlite3.TEXT:
				row[i] = stmt.ColumnText(i)
			case sqlite3.BLOB:
				row[i] = hex.EncodeToString(stmt.ColumnRawBlob(i))
			}
			if size += len(stmt.ColumnRawText(i)) + 5; size > maxResult {
				break
			}
		}
		if result.Truncated = len(result.Rows) == q.Rows || size > maxResult || size > q.Bytes && len(result.Rows) > 0; result.Truncated {
			return nil
		}
		result.Rows = append(result.Rows, row)
	}
	return stmt.Err()
}
