package audit

import "context"

// Field is a column that rows are chosen by.
type Field string

// The fields.
const (
	ByUser    Field = "user_name"
	ByAction  Field = "action"
	ByTool    Field = "tool"
	ByDevice  Field = "device"
	ByOutcome Field = "outcome"
)

// maxValues bounds Values, since callers choose what some fields hold.
const maxValues = 100_000

// Holds reports whether any row has this value, in any case.
func (l *Log) Holds(ctx context.Context, f Field, value string) (bool, error) {
	var found []int
	err := l.db.Select(ctx, &found, `SELECT 1 FROM audit WHERE LOWER(`+string(f)+`) = LOWER(?) LIMIT 1`, value)
	return len(found) > 0, err
}

// Values returns what the log holds in a field, the commonest first.
func (l *Log) Values(ctx context.Context, f Field) (values []string, err error) {
	column := string(f)
	err = l.db.Select(ctx, &values, `SELECT `+column+` FROM audit WHERE `+column+` <> '' GROUP BY 1 ORDER BY COUNT(*) DESC, 1 LIMIT ?`, maxValues)
	return values, err
}
