// Package usersql runs a caller's SQL over the tables that domains publish.
//
// That SQL never reaches netx's database, on either engine. The columns that it names are copied into an empty
// SQLite database that lasts for one query, and it runs there: read-only by SQLite's authorizer, and within
// limits of time, rows and memory. So there is one dialect, and PostgreSQL needs no role or grant.
package usersql

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
)

// Type is what a column holds.
type Type uint8

// The types.
const (
	Text    Type = iota
	Integer      // or a boolean, as 0 or 1
	Real
	Time // a db.Time, shown as ISO 8601 or NULL
)

// Column is a column of a published table.
type Column struct {
	Name string
	SQL  string // an expression over the table's From that both engines take; the name itself if empty
	Type Type
}

// Table is a view of a domain's data. Nothing in it may be a secret: SQL can spell out what masking would hide.
type Table struct {
	Name    string
	Scope   rbac.Scopes // which a caller must hold, beside sql:query
	From    string      // what follows FROM, with any joins and WHERE
	Columns []Column
	// Refresh, if set, runs before the table is read.
	Refresh func(context.Context) error
	// Rows stands in for From, for data that SQL can't read. It gives the named columns of each row, and may return
	// a warning for the answer to carry.
	Rows func(ctx context.Context, columns []string, emit func(cells []any) error) (warning i18n.Msg, err error)
}

// The limits of a query.
const (
	MaxTime     = 30 * time.Second
	maxMemory   = 256 << 20
	maxSQL      = 32 << 10
	maxValue    = 256 << 10
	maxResult   = 8 << 20
	maxPattern  = 1000
	maxParallel = 2
)

// Engine runs queries.
type Engine struct {
	db     *db.DB
	tables []*Table
	slots  chan struct{}
}

// New returns an engine with no tables.
func New(d *db.DB) *Engine { return &Engine{db: d, slots: make(chan struct{}, maxParallel)} }

// Publish adds tables. Call it while netx is wired.
func (e *Engine) Publish(tables ...Table) {
	for _, t := range tables {
		e.tables = append(e.tables, &t)
	}
}

// Tables returns those that scopes cover.
func (e *Engine) Tables(scopes rbac.Scopes) []*Table {
	return slices.DeleteFunc(slices.Clone(e.tables), func(t *Table) bool { return !scopes.Has(t.Scope) })
}

// Query is one SELECT.
type Query struct {
	SQL     string
	Scopes  rbac.Scopes
	Rows    int
	Bytes   int           // about how large the result may be; zero is the most
	Timeout time.Duration // zero is MaxTime
}

// Result is a query's answer. A cell is nil, an int64, a float64 or a string.
type Result struct {
	Columns   []string
	Rows      [][]any
	Truncated bool
	Warnings  []i18n.Msg
	Read      rbac.Scopes // of the tables that it read
}

// Run runs a query.
func (e *Engine) Run(ctx context.Context, q Query) (*Result, error) {
	st, err := readStatement(q.SQL)
	if err != nil {
		return nil, err
	}
	if q.Timeout <= 0 || q.Timeout > MaxTime {
		q.Timeout = MaxTime
	}
	if q.Bytes <= 0 {
		q.Bytes = maxResult
	}
	late := fault.Invalid("sql_failed:timeout", "The query ran for over %s.", q.Timeout).Hint("Narrow it with WHERE, name fewer columns, and give every join a condition.")
	ctx, cancel := context.WithTimeoutCause(ctx, q.Timeout, late)
	defer cancel()
	select {
	case e.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, fault.Busy("sql_busy", "Other queries are using all %d places.", maxParallel).Hint("Try again in a few seconds.")
	}
	// SQLite can't be interrupted inside one call of a function, so the caller doesn't wait for it; the slot does.
	var result *Result
	done := make(chan error, 1)
	go func() {
		defer func() { <-e.slots }()
		var err error
		result, err = e.run(ctx, st, q)
		done <- err
	}()
	select {
	case err = <-done:
		if err == nil {
			return result, nil
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if missing, ok := errors.AsType[noTable](err); ok {
		return nil, e.refuseTable(string(missing), q.Scopes)
	}
	return nil, err
}

// noTable is the name of a table that the sandbox lacks.
type noTable string

func (n noTable) Error() string { return "no table " + string(n) }

func (e *Engine) refuseTable(name string, scopes rbac.Scopes) error {
	name = strings.ToLower(name)
	var names []string
	for _, t := range e.tables {
		if scopes.Has(t.Scope) {
			names = append(names, t.Name)
		} else if t.Name == name {
			return fault.Denied("ume_table_not_allowed:"+name, "The table %s needs the scope %s.", name, t.Scope).Hint("Ask an admin for that scope.")
		}
	}
	draft := fault.Invalid("ume_table_not_allowed:"+name, "There is no published table %q.", name)
	for _, prefix := range []string{"pg_", "information_schema", "sqlite_", "pragma_"} {
		if strings.HasPrefix(name, prefix) {
			draft = fault.Invalid("catalog_not_allowed", "The database's catalog can't be read.")
		}
	}
	return draft.Hint("The tables are: %s. listNmsAlarmFields gives their columns.", strings.Join(names, ", "))
}
