package alarm

import (
	"context"
	"strconv"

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
