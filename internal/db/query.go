package db

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Where gathers the conditions of a filter, all of which must hold.
type Where struct {
	conditions []string
	Args       []any
}

// Add adds a condition.
func (w *Where) Add(condition string, args ...any) {
	w.conditions = append(w.conditions, condition)
	w.Args = append(w.Args, args...)
}

// Equal requires column to equal value, unless value is empty.
func (w *Where) Equal(column, value string) {
	if value != "" {
		w.Add(column+" = ?", value)
	}
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Contains requires column, which is stored in lower case, to hold text, literally and in any case.
func (w *Where) Contains(column, text string) {
	if text != "" {
		w.Add(column+` LIKE ? ESCAPE '\'`, "%"+likeEscaper.Replace(strings.ToLower(text))+"%")
	}
}

// Folded is an expression of text in any case of ASCII, for Contains. SQLite's LIKE needs no help with that.
func (d *DB) Folded(text string) string {
	if d.postgres {
		return "lower(" + text + ")"
	}
	return text
}

// SQL is the WHERE clause, with a space before it, or nothing.
func (w *Where) SQL() string {
	if len(w.conditions) == 0 {
		return ""
	}
	return " WHERE (" + strings.Join(w.conditions, ") AND (") + ")"
}

// Marks is a list of n argument marks.
func Marks(n int) string { return strings.TrimSuffix(strings.Repeat("?,", n), ",") }

// Time is a moment as it is stored, in Unix milliseconds. Zero is never. JSON shows ISO 8601 UTC, or null.
type Time int64

// Now is the present moment.
func Now() Time { return At(time.Now()) }

// At converts a time.
func At(t time.Time) Time { return Time(t.UnixMilli()) }

// Add returns the moment d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Millisecond }

func (t Time) String() string {
	if t == 0 {
		return ""
	}
	return time.UnixMilli(int64(t)).UTC().Format(time.RFC3339)
}

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return []byte(`"` + t.String() + `"`), nil
}

// Value implements driver.Valuer.
func (t Time) Value() (driver.Value, error) { return int64(t), nil }

// JSON keeps a value in a text column.
type JSON[T any] struct{ V T }

// Value implements driver.Valuer.
func (j JSON[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(j.V)
	return string(text), err
}

// Scan implements sql.Scanner.
func (j *JSON[T]) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", src)
	}
	if text == "null" { // as most rows' failure is
		j.V = *new(T)
		return nil
	}
	return json.Unmarshal([]byte(text), &j.V)
}
