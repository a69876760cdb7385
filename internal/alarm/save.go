package alarm

import (
	"context"
	"slices"
	"strings"

	"netx/internal/db"
)

const (
	whatColumns  = "source, kind, severity, port, port_key, peer, event_type, cause"
	alarmColumns = "alarm_key, node, " + whatColumns + ", object, code, raised_at, cleared_at, first_seen_at, last_seen_at, repeats"
	markColumns  = "flapping_until, acked_at, acked_by, ack_note"
	// Most alarms leave markColumns and rareColumns at their defaults, and binding them is a third of an insert's cost.
	plainColumns = alarmColumns + ", class, as_of, stamp, raw_json"
	rareColumns  = "root_cause, notification_id, raised_before, held_until, peer_aliases, folded"
	allColumns   = plainColumns + ", " + markColumns + ", " + rareColumns
)

func (w *What) values(args []any) []any {
	return append(args, w.Source, string(w.Kind), int64(w.Severity), w.Port, w.PortKey, w.Peer, w.EventType, w.Cause)
}

func (a *Alarm) values(args []any) []any {
	return append(a.What.values(append(args, a.Key, a.Node)), a.Object, a.Code,
		int64(a.RaisedAt), int64(a.ClearedAt), int64(a.FirstSeen), int64(a.LastSeen), int64(a.Count))
}

func (a *Alarm) marks(args []any) []any {
	return append(args, int64(a.FlappingUntil), int64(a.AckedAt), a.AckedBy, a.AckNote)
}

func (r *record) plainValues(args []any) []any {
	return append(r.values(args), int64(r.Class), int64(r.AsOf), int64(r.Stamp), r.Raw)
}

func (r *record) allValues(args []any) []any {
	return append(r.marks(r.plainValues(args)), r.RootCause, r.NotificationID, int64(r.RaisedBefore), int64(r.HeldUntil), r.PeerAliases, r.Folded)
}

func (r *record) plain() bool {
	return r.FlappingUntil|r.AckedAt|r.RaisedBefore|r.HeldUntil == 0 && r.RootCause == "" && r.NotificationID == "" && r.PeerAliases == "" && r.Folded == ""
}

// overwrite is the clause that makes an insert replace the row with the same first column.
func overwrite(columns string) string {
	names := strings.Split(columns, ", ")
	for i, name := range names[1:] {
		names[i+1] = name + " = excluded." + name
	}
	return "ON CONFLICT (" + names[0] + ") DO UPDATE SET " + strings.Join(names[1:], ", ")
}

func insert[T any](ctx context.Context, tx *db.Tx, into, suffix string, rows []T, values func(T, []any) []any) error {
	return tx.Insert(ctx, into, suffix, len(rows), func(args []any, i int) []any { return values(rows[i], args) })
}

func (b *batch) save(ctx context.Context, records []*record, events []*entry) error {
	type repeat struct {
		asOf, stamp, lastSeen db.Time
		more                  int
	}
	var plain, whole, known []*record
	repeats := map[repeat][]int64{} // a batch's repeats mostly move alike, and then take one statement
	for _, r := range records {
		if now := r.counted(); now != r.storedAs {
			b.counts.add(r.storedAs, -1)
			b.counts.add(now, 1)
		}
		switch {
		case r.change == repeated:
			how := repeat{r.AsOf, r.Stamp, r.LastSeen, r.Count - r.storedCount}
			repeats[how] = append(repeats[how], r.ID)
		case r.change == rewritten && r.ID != 0:
			known = append(known, r)
		case r.change == rewritten && r.plain():
			plain = append(plain, r)
		case r.change == rewritten:
			whole = append(whole, r)
		}
	}
	b.news = b.news || len(plain)+len(whole)+len(known) > 0 || slices.ContainsFunc(events, func(e *entry) bool { return e.Kind == Config })
	for how, ids := range repeats {
		for marks, list := range db.Lists(ids) {
			args := append([]any{how.asOf, how.stamp, how.lastSeen, how.more}, list...)
			if _, err := b.tx.Exec(ctx, `UPDATE`+b.tx.OrFail()+` alarms SET as_of = ?, stamp = ?, last_seen_at = ?, repeats = repeats + ? WHERE id`+marks, args...); err != nil {
				return err
			}
		}
	}
	if err := b.replace(ctx, known); err != nil {
		return err
	}
	if err := insert(ctx, b.tx, "alarms ("+plainColumns+")", "", plain, (*record).plainValues); err != nil {
		return err
	}
	if err := insert(ctx, b.tx, "alarms ("+allColumns+")", "", whole, (*record).allValues); err != nil {
		return err
	}
	history := b.history
	b.history = nil
	if err := insert(ctx, b.tx, "alarm_history ("+alarmColumns+", "+markColumns+", folded, cleared_by)", "", history, func(r record, args []any) []any {
		return append(r.marks(r.values(args)), r.Folded, r.ClearedBy)
	}); err != nil {
		return err
	}
	return insert(ctx, b.tx, "alarm_events (node, at, "+whatColumns+")", "", events, func(e *entry, args []any) []any {
		what := What{b.source, e.Kind, e.Severity, e.Port, e.portKey, e.Peer, e.EventType, e.Cause}
		return what.values(append(args, e.node, int64(e.At)))
	})
}

// replace writes stored records anew. For an upsert, SQLite would first copy each page that it touches to a journal.
func (b *batch) replace(ctx context.Context, records []*record) error {
	ids := make([]int64, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	for in, args := range db.Lists(ids) {
		if _, err := b.tx.Exec(ctx, `DELETE FROM alarms WHERE id`+in, args...); err != nil {
			return err
		}
	}
	return insert(ctx, b.tx, "alarms (id, "+allColumns+")", "", records, func(r *record, args []any) []any { return r.allValues(append(args, r.ID)) })
}
