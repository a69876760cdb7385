package alarm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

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

// idQuery gives the ids of some rows.
type idQuery struct {
	sql  string
	args []any
}

// firstIDs chooses the first rows of a table that fit w, in an order that an index has.
func firstIDs(table string, w db.Where, order string, limit int) idQuery {
	return idQuery{"SELECT id FROM (SELECT a.id FROM " + table + " a" + w.SQL() + " ORDER BY " + order + ", a.id DESC LIMIT ?) part", append(slices.Clip(w.Args), limit)}
}

// Active returns, unsorted, the alarms that are current or flap, and whether there are more than limit. Of more, it
// returns the newest and the gravest, so that neither a backlog nor a flood of slight ones hides a fault.
func (s *Store) Active(ctx context.Context, limit int) (alarms []*Outline, more bool, err error) {
	counts, err := s.severities(ctx, &selection{})
	if err != nil {
		return nil, false, err
	}
	var current, flapping db.Where
	current.Add(s.current(byRank))
	flapping.Add("a.flapping_until > 0 AND a.flapping_until > ? AND a.cleared_at > 0", db.Now())
	newest, gravest := limit+1, 0
	if more = summaryOf(nil, counts).Total > limit; more {
		newest, gravest = limit-limit/4, limit/4
	}
	alarms, err = s.outlines(ctx, "alarms", firstIDs("alarms", current, "a.raised_at DESC", newest),
		firstIDs("alarms", current, "a.severity DESC, a.raised_at DESC", gravest), firstIDs("alarms", flapping, "a.flapping_until DESC", limit+1))
	return alarms, more || len(alarms) > limit, err
}

// Raised returns, unsorted, the newest current alarms that were raised between From and To, and whether there may be more.
func (s *Store) Raised(ctx context.Context, sc Scope) (alarms []*Outline, more bool, err error) {
	w := s.currentIn(sc)
	between(&w, "a.raised_at", "a.raised_at", sc.From, sc.To)
	alarms, err = s.outlines(ctx, "alarms", firstIDs("alarms", w, "a.raised_at DESC", sc.limit()+1))
	return alarms, len(alarms) > sc.limit(), err
}

// Past returns, unsorted, the last alarms to clear of those that were current between From and To, and whether there may be more.
func (s *Store) Past(ctx context.Context, sc Scope) (alarms []*Outline, more bool, err error) {
	w := sc.where()
	between(&w, "a.raised_at", "a.cleared_at", sc.From, sc.To)
	alarms, err = s.outlines(ctx, "alarm_history", firstIDs("alarm_history", w, "a.cleared_at DESC", sc.limit()+1))
	return alarms, len(alarms) > sc.limit(), err
}

// outlines reads rows in the table's own order, which is quicker than following an index into it.
func (s *Store) outlines(ctx context.Context, table string, parts ...idQuery) (alarms []*Outline, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	var queries []string
	var args []any
	for _, part := range parts {
		queries, args = append(queries, part.sql), append(args, part.args...)
	}
	var row Outline
	var node string
	var severity int64
	now, origins := db.Now(), map[string]*Origin{}
	// Named types would each be converted by reflection.
	dests := []any{&node, &row.Key, (*string)(&row.Kind), &row.Port, &row.Peer, &row.Object, &row.Text,
		(*int64)(&row.RaisedAt), (*int64)(&row.ClearedAt), (*int64)(&row.FlappingUntil), &severity, &row.Acked}
	err = s.db.Each(ctx, dests, func() {
		if row.Origin = origins[node]; row.Origin == nil {
			row.Origin = &Origin{Node: node}
			origins[node] = row.Origin
		}
		row.Text, row.Severity, row.Flapping = clip.Bytes(row.Text, maxOutlined), Severity(severity), row.FlappingUntil > cmp.Or(row.ClearedAt, now)
		alarms = append(alarms, new(row))
	}, `SELECT node, alarm_key, kind, port, peer, object, COALESCE(NULLIF(cause, ''), event_type), raised_at, cleared_at, flapping_until, severity, acked_at > 0
		FROM `+table+" WHERE id IN ("+strings.Join(queries, " UNION ALL ")+")", args...)
	if err != nil {
		return nil, err
	}
	found, err := db.SelectIn[Origin](ctx, s.db, "SELECT n.node, "+originColumns+" FROM alarm_nodes n WHERE n.node", slices.Sorted(maps.Keys(origins)))
	for _, o := range found {
		*origins[o.Node] = o
	}
	return alarms, err
}
