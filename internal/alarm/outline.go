package alarm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"netx/internal/clip"
	"netx/internal/db"
)

// Outline is an alarm with only what says where, when and what the fault is. It is for reading very many.
type Outline struct {
	*Origin // shared by the outlines of one read
	Key     string
	Kind    Kind
	Port    string
	Peer    string
	Object  string
	Text    string // the start of its cause, or else its event type

	RaisedAt, ClearedAt, FlappingUntil db.Time
	Severity                           Severity
	Acked, Flapping                    bool
}

// maxOutlined is the most of a cause that an Outline holds.
const maxOutlined = 1000

// Origins lists every device that an alarm or event has named.
func (s *Store) Origins(ctx context.Context) (origins []Origin, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	err = s.db.Select(ctx, &origins, "SELECT n.node, "+originColumns+" FROM alarm_nodes n")
	return origins, err
}

// firstOf is a query for the ids of the first rows of a table that fit w, in an order that an index has. The rows
// are then read in the table's own order, which is quicker than following the index into it.
func firstOf(table string, w db.Where, order string, limit int) string {
	return "SELECT id FROM (SELECT a.id FROM " + table + " a" + w.SQL() + " ORDER BY " + order + ", a.id DESC LIMIT " + strconv.Itoa(limit) + ") part"
}

// Active returns, unsorted, the alarms that are current or flap, and whether there are more than limit. Of more, it
// returns the newest and the gravest, so that neither a backlog nor a flood of slight ones hides a fault.
func (s *Store) Active(ctx context.Context, limit int) (alarms []*Outline, more bool, err error) {
	var size struct{ Alarms, Identities int }
	err = s.db.Get(ctx, &size, "SELECT (SELECT CAST(COALESCE(SUM(n), 0) AS BIGINT)"+new(selection).counts(byAcked)+") AS alarms, (SELECT COALESCE(MAX(id), 0) FROM alarms) AS identities")
	if err != nil {
		return nil, false, err
	}
	var current, flapping db.Where
	current.Add(s.current(byRank))
	flapping.Add("a.flapping_until > 0 AND a.flapping_until > ? AND a.cleared_at > 0", db.Now())
	among := func(newest, gravest int) string {
		return "id IN (" + firstOf("alarms", current, "a.raised_at DESC", newest) + " UNION ALL " + firstOf("alarms", current, "a.severity DESC, a.raised_at DESC", gravest) +
			" UNION ALL " + firstOf("alarms", flapping, "a.flapping_until DESC", limit+1) + ")"
	}
	where := among(limit+1, 0)
	if more = size.Alarms > limit; more {
		where = among(limit-limit/4, limit/4)
	} else if size.Identities < 4*size.Alarms { // the table holds little else
		where = s.current(byScan) + " OR a.flapping_until > ? LIMIT " + strconv.Itoa(limit+1)
	}
	alarms, err = s.outlines(ctx, "alarms", where, flapping.Args)
	return alarms, more || len(alarms) > limit, err
}

// Raised returns, unsorted, the newest current alarms that were raised between From and To, and whether there may be more.
func (s *Store) Raised(ctx context.Context, sc Scope) (alarms []*Outline, more bool, err error) {
	w := s.currentIn(sc)
	between(&w, "a.raised_at", "a.raised_at", sc.From, sc.To)
	return s.firstOutlines(ctx, "alarms", w, "a.raised_at DESC", sc.limit())
}

// Past returns, unsorted, the last alarms to clear of those that were current between From and To, and whether there may be more.
func (s *Store) Past(ctx context.Context, sc Scope) (alarms []*Outline, more bool, err error) {
	w := sc.where()
	between(&w, "a.raised_at", "a.cleared_at", sc.From, sc.To)
	return s.firstOutlines(ctx, "alarm_history", w, "a.cleared_at DESC", sc.limit())
}

func (s *Store) firstOutlines(ctx context.Context, table string, w db.Where, order string, limit int) (alarms []*Outline, more bool, err error) {
	alarms, err = s.outlines(ctx, table, "id IN ("+firstOf(table, w, order, limit+1)+")", w.Args)
	return alarms, len(alarms) > limit, err
}

func (s *Store) outlines(ctx context.Context, table, where string, args []any) (alarms []*Outline, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	var row Outline
	var node, eventType string
	var severity, acked int64
	now, origins := db.Now(), map[string]*Origin{}
	// Named types would each be converted by reflection.
	dests := []any{&node, &row.Key, (*string)(&row.Kind), &row.Port, &row.Peer, &row.Object, &row.Text, &eventType,
		(*int64)(&row.RaisedAt), (*int64)(&row.ClearedAt), (*int64)(&row.FlappingUntil), &severity, &acked}
	err = s.db.Each(ctx, dests, func() {
		if row.Origin = origins[node]; row.Origin == nil {
			row.Origin = &Origin{Node: node}
			origins[node] = row.Origin
		}
		row.Text, row.Severity = clip.Bytes(cmp.Or(row.Text, eventType), maxOutlined), Severity(severity)
		row.Acked, row.Flapping = acked != 0, row.FlappingUntil > cmp.Or(row.ClearedAt, now)
		alarms = append(alarms, new(row))
	}, `SELECT node, alarm_key, kind, port, peer, object, cause, event_type, raised_at, cleared_at, flapping_until, severity, acked_at
		FROM `+table+" a WHERE "+where, args...)
	if err != nil {
		return nil, err
	}
	found, err := db.SelectIn[Origin](ctx, s.db, "SELECT n.node, "+originColumns+" FROM alarm_nodes n WHERE n.node", slices.Sorted(maps.Keys(origins)))
	for _, o := range found {
		*origins[o.Node] = o
	}
	return alarms, err
}
