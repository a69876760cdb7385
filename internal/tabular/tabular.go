// Package tabular reads the tables that people bring, as CSV or XLSX, and writes CSV for them.
//
// It promises that a file as people really save it reads like a clean one or is refused with the
// place and the cause, and that no error quotes a row, or any cell of a file that has a Verbatim column.
package tabular

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
)

// Column is a column that the caller understands. Headers match its name or an alias, ignoring
// case, spaces, "_" and "-".
type Column struct {
	Name     string
	Aliases  []string
	Required bool // the header must be there; its cells may still be empty
	Verbatim bool // a secret: never trimmed
}

// Table is the rows below the header, without empty rows and repeated headers.
type Table struct {
	Rows    []Row
	Ignored []string // headers that match no column

	fields map[string]field // by Column.Name
	secret bool             // it has a Verbatim column, whose value a stray separator can put in any other
}

// field is a column that the file has.
type field struct {
	index  int    // in Row.cells
	header string // as the file spells it
}

// Has reports whether the file has the column.
func (t *Table) Has(name string) bool {
	_, ok := t.fields[name]
	return ok
}

// Row is one record.
type Row struct {
	Line int // where it starts, as an editor or a spreadsheet numbers it

	table *Table
	cells []string
}

// Get returns a cell, or "" if the file lacks the column.
func (r Row) Get(name string) string {
	if f, ok := r.table.fields[name]; ok {
		return r.cells[f.index]
	}
	return ""
}

// Fault is an invalid_row error that names this row, and the column as the file spells it.
func (r Row) Fault(column string, cause, hint i18n.Msg) error {
	if f, ok := r.table.fields[column]; ok {
		column = f.header
	}
	e := fault.Invalid("invalid_row", "Row %d, column %q: %s", r.Line, column, cause).Hint("Correct the cell.")
	if !hint.IsZero() {
		e.Next = hint
	}
	return e
}

// Int reads a whole number, also with the ".0" that spreadsheets add. An empty cell is 0.
func (r Row) Int(name string) (int, error) {
	cell := strings.TrimSpace(r.Get(name))
	if cell == "" {
		return 0, nil
	}
	// Three zeros may be a thousands group, so "22.000" is not taken for 22.
	if i := strings.IndexAny(cell, ".,"); i >= 0 && strings.Trim(cell[i+1:], "0") == "" && len(cell[i+1:]) != 3 {
		cell = cell[:i]
	}
	n, err := strconv.Atoi(cell)
	if err != nil {
		return 0, r.Fault(name, i18n.M("%s is not a whole number.", r.shown(name)), i18n.M("Write it in digits alone, such as 22."))
	}
	return n, nil
}

// Bool reads a yes or a no. An empty cell is false.
func (r Row) Bool(name string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(r.Get(name))) {
	case "yes", "y", "true", "1", "1.0", "是":
		return true, nil
	case "no", "n", "false", "0", "0.0", "否", "":
		return false, nil
	}
	return false, r.Fault(name, i18n.M("%s is neither yes nor no.", r.shown(name)), i18n.M("Write yes or no, or leave the cell empty."))
}

// shown is a cell as an error may show it.
func (r Row) shown(name string) i18n.Msg {
	if r.table.secret {
		return i18n.M("The value")
	}
	return i18n.Msg{Literal: strconv.Quote(clip.Runes(r.Get(name), 40))}
}

// InOrder returns those of the columns that the file has, leftmost first.
func (t *Table) InOrder(names ...string) []string {
	have := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.Has(name) })
	slices.SortFunc(have, func(a, b string) int { return cmp.Compare(t.fields[a].index, t.fields[b].index) })
	return have
}
