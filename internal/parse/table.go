// Package parse turns what routers print into vendor-neutral tables.
//
// It holds the tables, their normal forms, and the engine that runs each vendor's rules; a platform's own Set is
// platform.Platform.Parsers. A table comes back empty only when the device said that it is: output that is
// unrecognised or cut short is an error.
package parse

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Row is a pointer to a row of one of the Tables, such as *Interface.
type Row interface{ table() *Table }

// TableOf is the table that a row belongs to. The row may be a nil pointer.
func TableOf(r Row) *Table { return r.table() }

// Table describes a table, so that code can be written once for all of them.
type Table struct {
	Name    string
	Columns []*Column // the key comes first
	row     reflect.Type
	batches func() (newRow func() Row)
	notes   []*Column // fields that a parser fills, and that are no columns
}

// Column describes a column.
type Column struct {
	Name   string
	Type   Type
	Key    bool // part of what tells a device's rows apart
	Sample bool // a counter, age or level: its moving is no change
	Port   bool // holds names of this device's ports

	table  *Table
	offset uintptr // of its field
	form   string
}

// Type is the Go type of a column's field.
type Type uint8

// The types.
const (
	TextType  Type = iota // string
	IntType               // Int
	FloatType             // Float
	ListType              // List
)

func describe[R any](name string) *Table {
	t := &Table{Name: name, row: reflect.TypeFor[R](), batches: batches[R]}
	types := map[reflect.Type]Type{reflect.TypeFor[Int](): IntType, reflect.TypeFor[Float](): FloatType, reflect.TypeFor[List](): ListType}
	for f := range t.row.Fields() {
		c := &Column{Type: types[f.Type], table: t, offset: f.Offset}
		c.Name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
		into := &t.Columns
		for word := range strings.SplitSeq(f.Tag.Get("col"), ",") {
			switch word {
			case "key":
				c.Key = true
			case "note":
				into = &t.notes
			case "sample":
				c.Sample = true
			default:
				c.form, c.Port = word, word == "port"
			}
		}
		*into = append(*into, c)
	}
	return t
}

// batches returns a source of empty rows, which allocates more of them at once as more are taken.
func batches[R any]() func() Row {
	var room []R
	taken := 0
	return func() Row {
		if taken == len(room) {
			room, taken = make([]R, min(taken+1, 56)), 0
		}
		taken++
		return any(&room[taken-1]).(Row)
	}
}

// TableNamed finds a table. It is nil if there is none.
func TableNamed(name string) *Table {
	if i := slices.IndexFunc(Tables, func(t *Table) bool { return t.Name == name }); i >= 0 {
		return Tables[i]
	}
	return nil
}

// Column finds a column. It is nil if there is none.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// New is an empty row.
func (t *Table) New() Row { return reflect.New(t.row).Interface().(Row) }

// Key joins a row's key columns with "|".
func (t *Table) Key(r Row) string {
	var room [96]byte
	key := room[:0]
	for i, c := range t.Columns {
		if !c.Key {
			break
		}
		if i > 0 {
			key = append(key, '|')
		}
		key = append(key, c.Text(r)...)
	}
	return string(key)
}

// Field points at a row's field: a *string, *Int, *Float or *List. Each is fit for sql.Rows.Scan, where text must
// not be NULL.
func (c *Column) Field(r Row) any {
	if r.table() != c.table {
		panic("parse: the column " + c.Name + " is not of the table " + r.table().Name)
	}
	return c.in(addressOf(r))
}

func addressOf(r Row) unsafe.Pointer { return reflect.ValueOf(r).UnsafePointer() }

// in is Field for the address of a row, which must be of the column's table. Reflection takes several times as long.
//
//nolint:gosec // the offset and the type both come from the row's struct
func (c *Column) in(row unsafe.Pointer) any {
	switch field := unsafe.Add(row, c.offset); c.Type {
	case TextType:
		return (*string)(field)
	case IntType:
		return (*Int)(field)
	case FloatType:
		return (*Float)(field)
	default:
		return (*List)(field)
	}
}

// Value is a row's value for SQL: a string, int64 or float64, or nil for an unknown number.
func (c *Column) Value(r Row) any {
	switch f := c.Field(r).(type) {
	case *Int:
		if f.Known {
			return f.N
		}
	case *Float:
		if f.Known {
			return f.N
		}
	default:
		return c.Text(r)
	}
	return nil
}

// Text is a row's value as text, which is empty where the value is unknown.
func (c *Column) Text(r Row) string {
	switch f := c.Field(r).(type) {
	case *string:
		return *f
	case *Int:
		return f.String()
	case *Float:
		return f.String()
	default:
		return f.(*List).String()
	}
}

// Normal puts a value that a person typed, such as a MAC in a filter, in the column's normal form. Ports depend on
// the platform, so they come back as typed: compare them by PortKey.
func (c *Column) Normal(text string) string {
	if form := forms[c.form]; form != nil && text != "" {
		if normal, ok := form(text); ok && normal != "" {
			return normal
		}
	}
	return text
}

// fill gives a row the values that it lacks and another has.
func (t *Table) fill(r, from Row) {
	for _, c := range t.Columns {
		switch f := c.Field(r).(type) {
		case *string:
			if *f == "" {
				*f = *c.Field(from).(*string)
			}
		case *Int:
			if !f.Known {
				*f = *c.Field(from).(*Int)
			}
		case *Float:
			if !f.Known {
				*f = *c.Field(from).(*Float)
			}
		case *List:
			for _, item := range *c.Field(from).(*List) {
				f.add(item)
			}
		}
	}
}

// As gives rows their own type: As[*Interface](rows). It leaves out rows of other tables.
func As[R Row](rows []Row) []R {
	typed := make([]R, 0, len(rows))
	for _, r := range rows {
		if r, ok := r.(R); ok {
			typed = append(typed, r)
		}
	}
	return typed
}
