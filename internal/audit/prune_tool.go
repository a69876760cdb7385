package audit

import (
	"context"

	"netx/internal/db"
)

// PruneTool deletes one tool's rows from before a time. It is for work that netx does by itself, which no caller asked for.
func (l *Log) PruneTool(ctx context.Context, tool string, before db.Time) error {
	for {
		n, err := l.db.Exec(ctx, `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE tool = ? AND at < ? ORDER BY id LIMIT ?)`, tool, before, pruneStep)
		if err != nil || n < pruneStep {
			return err
		}
	}
}
