package alarm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"netx/internal/db"
)

// facet is something by which alarm_counts counts the current alarms, so that no summary has to read them.
type facet string

const (
	byNode      facet = "node"
	byKind      facet = "kind"
	byEventType facet = "event_type"
	byCode      facet = "code"
	byClass     facet = "class"
	byAcked     facet = "acked"
)

// counted is what alarm_counts knows of a record. It is zero for one that isn't current.
type counted struct {
	node, eventType, code string
	kind                  Kind
	class                 Class
	severity              Severity
	acked                 bool
}

func (r *record) counted() counted {
	if !r.current() {
		return counted{}
	}
	return counted{r.Node, r.EventType, r.Code, r.Kind, r.Class, r.Severity, r.AckedAt != 0}
}

// cell is the key of a row of alarm_counts.
type cell struct {
	facet    facet
	value    string
	severity Severity
}

// recount is changes to alarm_counts that are still to be written.
type recount map[cell]int

func (rc recount) add(c counted, n int) {
	if c == (counted{}) {
		return
	}
	for _, at := range [...]cell{{facet: byNode, value: c.node}, {facet: byKind, value: string(c.kind)}, {facet: byEventType, value: c.eventType},
		{facet: byCode, value: c.code}, {facet: byClass, value: strconv.Itoa(int(c.class))}, {facet: byAcked, value: strconv.FormatBool(c.acked)}} {
		at.severity = c.severity
		rc[at] += n
	}
}

func (rc recount) write(ctx context.Context, tx *db.Tx) error {
	maps.DeleteFunc(rc, func(_ cell, n int) bool { return n == 0 })
	cells := slices.SortedFunc(maps.Keys(rc), func(a, b cell) int { return cmp.Or(cmp.Compare(a.facet, b.facet), strings.Compare(a.value, b.value)) })
	lowered := map[facet][]string{}
	if err := insert(ctx, tx, "alarm_counts AS c (facet, value, severity, n)", "ON CONFLICT (facet, value, severity) DO UPDATE SET n = c.n + excluded.n",
		cells, func(c cell, args []any) []any {
			if rc[c] < 0 {
				lowered[c.facet] = append(lowered[c.facet], c.value)
			}
			return append(args, string(c.facet), c.value, int64(c.severity), int64(rc[c]))
		}); err != nil {
		return err
	}
	for facet, values := range lowered {
		for in, args := range db.Lists(values) {
			if _, err := tx.Exec(ctx, `DELETE FROM alarm_counts WHERE n = 0 AND facet = '`+string(facet)+`' AND value`+in, args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// recountAcked notes that the alarms that fit w are about to be acknowledged, or to be so no longer.
func (b *batch) recountAcked(ctx context.Context, w db.Where, acked bool) error {
	w.Add("(acked_at > 0) <> ?", acked)
	var moving []severityCount
	if err := b.tx.Select(ctx, &moving, `SELECT severity, COUNT(*) AS n FROM alarms`+w.SQL()+` GROUP BY 1`, w.Args...); err != nil {
		return err
	}
	for _, m := range moving {
		b.counts[cell{byAcked, strconv.FormatBool(acked), m.Severity}] += m.Count
		b.counts[cell{byAcked, strconv.FormatBool(!acked), m.Severity}] -= m.Count
	}
	return nil
}

type severityCount struct {
	Severity Severity `db:"severity"`
	Count    int      `db:"n"`
}

// counts is the FROM and WHERE of one facet's rows for a selection that is tallied. They take its arguments.
func (sel *selection) counts(f facet) string {
	return " FROM alarm_counts a WHERE a.facet = '" + string(f) + "'" + sel.conditions()
}

// severities counts a tallied selection's alarms, least grave first.
func (s *Store) severities(ctx context.Context, sel *selection) (counts []severityCount, err error) {
	err = s.db.Select(ctx, &counts, "SELECT severity, CAST(SUM(n) AS BIGINT) AS n"+sel.counts(byAcked)+" GROUP BY 1 ORDER BY 1", sel.Args...)
	return counts, err
}

// Tally is the current alarms of one device, as one source names it.
type Tally struct {
	Origin
	Worst Severity `db:"worst"`
	Count int      `db:"n"`
}

// Tallies counts the current alarms of these managed devices, or of all devices: enough to colour a map.
func (s *Store) Tallies(ctx context.Context, deviceIDs ...string) (tallies []Tally, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	var w db.Where
	db.In(&w, "n.device_id", deviceIDs)
	err = s.db.Select(ctx, &tallies, "SELECT "+originColumns+", MAX(a.severity) AS worst, CAST(SUM(a.n) AS BIGINT) AS n"+
		" FROM alarm_nodes n CROSS JOIN alarm_counts a"+cmp.Or(w.SQL(), " WHERE 1 = 1")+" AND a.facet = '"+string(byNode)+"' AND a.value = n.node GROUP BY n.node", w.Args...)
	return tallies, err
}
