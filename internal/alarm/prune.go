package alarm

import (
	"context"
	"time"

	"netx/internal/db"
)

// Retention is how much of the past is kept. Current alarms are never dropped.
type Retention struct {
	History, Events time.Duration
	MaxRows         int64 // of each, so that a storm can't fill the disk before its time is up
}

// Prune drops what is past its retention, a little at a time so that intake goes on.
func (s *Store) Prune(ctx context.Context, keep Retention) error {
	now := db.Now()
	// Old alarms that were imported lately count from their import.
	const old = "cleared_at > 0 AND cleared_at < ? AND last_seen_at < ?"
	history := now.Add(-keep.History)
	for _, step := range []struct {
		table, where string
		args         []any
	}{
		{"alarm_history", old, []any{history, history}},
		{"alarm_history", "id <= (SELECT MAX(id) FROM alarm_history) - ?", []any{keep.MaxRows}},
		{"alarm_events", "at < ?", []any{now.Add(-keep.Events)}},
		{"alarm_events", "id <= (SELECT MAX(id) FROM alarm_events) - ?", []any{keep.MaxRows}},
		{"alarms", old, []any{history, history}},
		{"alarms", old + " AND id <= (SELECT MAX(id) FROM alarms) - ?", []any{now.Add(-FlapWindow), now.Add(-FlapWindow), keep.MaxRows}},
	} {
		for last := int64(0); ; {
			var ids []int64
			query := "SELECT id FROM " + step.table + " WHERE id > ? AND " + step.where + " ORDER BY id LIMIT 5000"
			if err := s.db.Select(ctx, &ids, query, append([]any{last}, step.args...)...); err != nil {
				return err
			} else if len(ids) == 0 {
				break
			}
			last = ids[len(ids)-1]
			if err := s.db.Change(ctx, Topic, func(tx *db.Tx) error {
				_, err := tx.Exec(ctx, "DELETE FROM "+step.table+" WHERE id BETWEEN ? AND ? AND "+step.where, append([]any{ids[0], last}, step.args...)...)
				return err
			}); err != nil {
				return err
			}
		}
	}
	return s.db.Change(ctx, Topic, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM alarm_nodes WHERE node NOT IN (SELECT node FROM alarms GROUP BY node)
			AND NOT EXISTS (SELECT 1 FROM alarm_history h WHERE h.node = alarm_nodes.node)
			AND NOT EXISTS (SELECT 1 FROM alarm_events e WHERE e.node = alarm_nodes.node)`)
		return err
	})
}
