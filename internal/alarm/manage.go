package alarm

import (
	"context"
	"strconv"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

// change runs fn on the current alarms that fit a filter and, if any are given, have one of these numbers or keys.
func (s *Store) change(ctx context.Context, by string, f Filter, refs []string, fn func(*batch, db.Where) error) (Outcome, error) {
	sel, err := s.selection(ctx, f)
	if err != nil {
		return Outcome{}, err
	}
	return s.write(ctx, by, func(b *batch) error {
		if err := choose(ctx, b.tx, sel, refs); err != nil {
			return err
		}
		var w db.Where
		w.Add("id IN (SELECT a.id"+sel.from()+")", sel.Args...)
		return fn(b, w)
	})
}

// Acknowledge notes that a person has seen some current alarms, or takes that back if by is empty. It returns how many changed.
func (s *Store) Acknowledge(ctx context.Context, f Filter, refs []string, by, note string) (n int64, err error) {
	_, err = s.change(ctx, by, f, refs, func(b *batch, w db.Where) (err error) {
		at, note := b.now, clean(note, maxName)
		if by == "" {
			at, note = 0, ""
		}
		w.Add("acked_by <> ? OR ack_note <> ?", by, note)
		if err := b.recountAcked(ctx, w, at != 0); err != nil {
			return err
		}
		n, err = b.tx.Exec(ctx, `UPDATE alarms SET acked_at = ?, acked_by = ?, ack_note = ?`+w.SQL(), append([]any{at, by, note}, w.Args...)...)
		b.news = n > 0
		return err
	})
	return n, err
}

// Dismiss clears some current alarms by hand, as when their clear was lost. Their source may raise them again.
func (s *Store) Dismiss(ctx context.Context, f Filter, refs []string, by string) (Outcome, error) {
	return s.change(ctx, "user "+by, f, refs, func(b *batch, w db.Where) error { return b.clearWhere(ctx, w, b.now) })
}

// choose narrows a selection to the current alarms with these numbers or keys, all of which must exist.
func choose(ctx context.Context, tx *db.Tx, sel *selection, refs []string) error {
	var ids []int64
	for _, ref := range refs {
		var id int64
		number, _ := strconv.ParseInt(ref, 10, 64) // no alarm has 0
		err := tx.Get(ctx, &id, `SELECT COALESCE((SELECT id FROM alarms WHERE id = ? AND cleared_at = 0),
			(SELECT id FROM alarms WHERE alarm_key = ? AND cleared_at = 0), 0)`, number, ref)
		if err != nil {
			return err
		} else if id == 0 {
			return fault.NotFound("alarm_not_found", "No current alarm has the number or key %q.", clean(ref, 80)).Hint("It may have cleared. `netx alarms` lists the current ones.")
		}
		ids = append(ids, id)
	}
	db.In(&sel.Where, "a.id", ids)
	return nil
}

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
