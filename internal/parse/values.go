package parse

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Number is a number that a device may not have given. In JSON and SQL an unknown one is null.
type Number[T int64 | float64] struct {
	N     T
	Known bool
}

// Int is a column's whole number.
type Int = Number[int64]

// Float is a column's level or temperature.
type Float = Number[float64]

// IntOf is a known whole number.
func IntOf(n int64) Int { return Int{n, true} }

// intFrom is unknown for a text that is no whole number.
func intFrom(text string) Int {
	var n int64
	for i, b := range []byte(text) {
		if !isDigit(b) || i == 18 { // a sign, or a number that may overflow
			n, err := strconv.ParseInt(text, 10, 64)
			return Int{n, err == nil}
		}
		n = n*10 + int64(b-'0')
	}
	return Int{n, text != ""}
}

// FloatOf is a known number.
func FloatOf(n float64) Float { return Float{n, true} }

// String is empty for an unknown number.
func (n Number[T]) String() string {
	if !n.Known {
		return ""
	}
	if whole, ok := any(n.N).(int64); ok {
		return strconv.FormatInt(whole, 10)
	}
	return strconv.FormatFloat(float64(n.N), 'f', -1, 64)
}

// MarshalJSON writes the number or null.
func (n Number[T]) MarshalJSON() ([]byte, error) {
	if !n.Known {
		return []byte("null"), nil
	}
	return []byte(n.String()), nil
}

// UnmarshalJSON reads a number or null.
func (n *Number[T]) UnmarshalJSON(text []byte) error {
	*n = Number[T]{Known: string(text) != "null"}
	return json.Unmarshal(text, &n.N)
}

// Value is the number or NULL.
func (n Number[T]) Value() (driver.Value, error) { return sql.Null[T]{V: n.N, Valid: n.Known}.Value() }

// Scan reads a number or NULL.
func (n *Number[T]) Scan(src any) error {
	var v sql.Null[T]
	err := v.Scan(src)
	n.N, n.Known = v.V, v.Valid
	return err
}

// List is words without spaces. In SQL it is one text, with a space between them.
type List []string

func (l List) String() string { return strings.Join(l, " ") }

// Value is the words as one text.
func (l List) Value() (driver.Value, error) { return l.String(), nil }

// Scan undoes Value.
func (l *List) Scan(src any) error {
	var v sql.NullString
	err := v.Scan(src)
	if *l = nil; v.String != "" {
		*l = strings.Fields(v.String)
	}
	return err
}

// add skips a repeat of a recent word. Looking further back would make a long list quadratic.
func (l *List) add(word string) {
	if word != "" && !slices.Contains((*l)[max(0, len(*l)-64):], word) {
		*l = append(*l, word)
	}
}

// Normal values that mean the same in every table.
const (
	Up       = "up"
	Down     = "down"
	Shutdown = "shutdown" // a session that the operator turned off

	Established = "established"
	Full        = "full"
	TwoWay      = "2way"

	Dynamic    = "dynamic"
	Static     = "static"
	Own        = "interface" // the device's own address
	Incomplete = "incomplete"

	DefaultVRF = "default" // the global table, whatever the vendor calls it
	Discard    = "discard" // the interface of a route that drops its traffic
)
