package alarm

import (
	"context"
	"maps"
	"slices"

	"netx/internal/db"
)

// Origins lists every device that an alarm or event has named.
func (s *Store) Origins(ctx context.Context) (origins []Origin, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	err = s.db.Select(ctx, &origins, "SELECT n.node, "+originColumns+" FROM alarm_nodes n")
	return origins, err
}

// Active returns the alarms that are current or flap, and whether the limit cut them. From and To bound when they
// were raised. It is for reading very many: they come unsorted, with only what says where and what the fault is.
func (s *Store) Active(ctx context.Context, sc Scope) (alarms []Alarm, more bool, err error) {
	const columns = "a.alarm_key, a.node, a.kind, a.severity, a.port, a.peer, a.object, a.event_type, a.cause, a.raised_at, a.cleared_at, a.flapping_until, a.acked_at"
	w := sc.where()
	if !sc.ofNodes() {
		w.Add("a.cleared_at = 0 OR a.flapping_until > ?", db.Now())
	} else { // each half has an index
		current := sc.where()
		current.Add(nodeCurrent)
		w.Add("a.id IN (SELECT a.id FROM alarms a"+current.SQL()+" UNION ALL SELECT id FROM alarms WHERE flapping_until > 0 AND flapping_until > ?)", append(current.Args, db.Now())...)
	}
	between(&w, "a.raised_at", "a.raised_at", sc.From, sc.To)
	if alarms, more, err = read[Alarm](ctx, s, sc, "SELECT "+columns+" FROM alarms a", w, "a.id DESC"); err != nil {
		return nil, false, err
	}
	if err := s.fillOrigins(ctx, alarms); err != nil {
		return nil, false, err
	}
	return alarms, more, s.mark(ctx, len(alarms), func(i int) *Alarm { return &alarms[i] })
}

// fillOrigins reads each node once, where a join would read it for each of its alarms.
func (s *Store) fillOrigins(ctx context.Context, alarms []Alarm) error {
	byNode := map[string]Origin{}
	for i := range alarms {
		byNode[alarms[i].Node] = Origin{}
	}
	origins, err := db.SelectIn[Origin](ctx, s.db, "SELECT n.node, "+originColumns+" FROM alarm_nodes n WHERE n.node", slices.Collect(maps.Keys(byNode)))
	for _, o := range origins {
		byNode[o.Node] = o
	}
	for i := range alarms {
		alarms[i].Origin = byNode[alarms[i].Node]
	}
	return err
}
