package audit

import (
	"context"

	"netx/internal/db"
)

// pruneStep is how many rows one write may delete, so that other writers get a turn.
const pruneStep = 5000

// Prune deletes the rows from before a time, and those that are more than maxRows from the newest.
// Commands go only by age, so that a flood of requests can't push out what was sent to a router.
func (l *Log) Prune(ctx context.Context, before db.Time, maxRows int64) error {
	var floor, from int64
	if err := l.db.Get(ctx, &floor, `SELECT COALESCE(MAX(id), 0) FROM audit`); err != nil {
		return err
	}
	for floor -= maxRows; ; {
		// Ids follow time closely, so the walk ends at the first stretch that is wholly young.
		var next struct {
			Last   int64
			Oldest db.Time
		}
		err := l.db.Get(ctx, &next, `SELECT COALESCE(MAX(id), 0) AS last, COALESCE(MIN(at), 0) AS oldest
			FROM (SELECT id, at FROM audit WHERE id > ? ORDER BY id LIMIT ?) AS stretch`, from, pruneStep)
		if err != nil || next.Last == 0 || next.Oldest >= before && from >= floor {
			return err
		}
		_, err = l.db.Exec(ctx, `DELETE FROM audit WHERE id > ? AND id <= ? AND (at < ? OR id <= ? AND action <> ?)`, from, next.Last, before, floor, Command)
		if err != nil {
			return err
		}
		from = next.Last
	}
}

// PruneTool deletes one tool's rows from before a time. It is for work that netx does by itself, which no caller asked for.
func (l *Log) PruneTool(ctx context.Context, tool string, before db.Time) error {
	for {
		n, err := l.db.Exec(ctx, `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE tool = ? AND at < ? ORDER BY id LIMIT ?)`, tool, before, pruneStep)
		if err != nil || n < pruneStep {
			return err
		}
	}
}
