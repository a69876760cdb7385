package alarm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/db"
)

// Filter chooses alarms as a person or an assistant asks for them. Empty fields choose all.
type Filter struct {
	Scope           // From and To are about when an alarm was last seen; Limit plays no part
	Cleared    bool // the history, and not the current alarms
	Severities []Severity
	NE         string // an NE's or a device's id, name or address
	Host       string // these three are literal parts, in any case
	EventType  string
	Keyword    string
	Acked      *bool
}

// A way chooses the current alarms, and tells SQLite how to find them.
type way string

const (
	byNodes way = "a.cleared_at = 0"     // by the index of nodes
	byRank  way = "a.cleared_at < 1"     // by the indexes of when they were raised, and of severity
	bySeen  way = "a.cleared_at <= 0"    // by the index of when they were last seen
	byScan  way = "a.cleared_at + 0 = 0" // by no such index, which is slower than the table when all rows are read
)

// current is a way's condition. PostgreSQL has no statistics of an expression, and would take it to choose few alarms.
func (s *Store) current(w way) string {
	if s.db.Postgres() && w == byScan {
		w = byNodes
	}
	return string(w)
}

// history is alarm_history with the columns that only alarms has.
const history = `(SELECT *, '' AS root_cause, '' AS notification_id, '' AS raw_json FROM alarm_history)`

// selection is a filter as SQL.
type selection struct {
	db.Where
	store   *Store
	table   string
	cleared bool
	indexed bool // it is about some nodes
	covered bool // it needs no column that the index of current alarms lacks
	recent  bool // it is about alarms last seen since some time
	tallied bool // it is the current alarms of all or some severities, which alarm_counts has counted
}

// conditions is the filter, to follow another condition.
func (sel *selection) conditions() string { return strings.Replace(sel.SQL(), " WHERE", " AND", 1) }

// fromWhere is the FROM and WHERE of a query that finds the current alarms in one way.
func (sel *selection) fromWhere(w way) string {
	current := sel.store.current(w)
	if sel.cleared {
		current = "1 = 1"
	}
	return " FROM " + sel.table + " a WHERE " + current + sel.conditions()
}

// from is the FROM and WHERE of a query that needs these columns too.
func (sel *selection) from(columns ...string) string {
	inIndex := !slices.ContainsFunc(columns, func(c string) bool { return c != "severity" && c != "kind" && c != "" })
	switch {
	case sel.indexed, sel.covered && inIndex:
		return sel.fromWhere(byNodes)
	case sel.recent:
		return sel.fromWhere(bySeen)
	}
	return sel.fromWhere(byScan)
}

func (s *Store) selection(ctx context.Context, f Filter) (*selection, error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	sel := &selection{Where: f.where(), store: s, table: "alarms", cleared: f.Cleared}
	if f.Cleared {
		sel.table = history
	}
	nodes, err := s.nodesOf(ctx, f)
	if err != nil {
		return nil, err
	}
	if len(nodes.Args) > 0 {
		sel.Add("a.node IN (SELECT node FROM alarm_nodes"+nodes.SQL()+")", nodes.Args...)
	}
	sel.indexed = len(nodes.Args) > 0 || f.ofNodes()
	if len(f.Severities) > 1 && !s.db.Postgres() { // or SQLite would sort them all, where the index of times gives a page at once
		db.In(&sel.Where, "a.severity + 0", f.Severities)
	} else {
		db.In(&sel.Where, "a.severity", f.Severities)
	}
	sel.covered = f.Port+f.EventType+f.Keyword == "" && f.From|f.To == 0 && f.Acked == nil
	sel.recent = f.From != 0
	sel.tallied = sel.covered && !sel.indexed && !sel.cleared && len(f.Kinds) == 0
	between(&sel.Where, "a.last_seen_at", "a.last_seen_at", f.From, f.To)
	if f.Acked != nil {
		sel.Add("(a.acked_at > 0) = ?", *f.Acked)
	}
	if f.EventType != "" && !ascii(f.EventType) {
		sel.Contains("a.folded", f.EventType)
	} else {
		sel.Contains(s.db.Folded("a.event_type"), f.EventType)
	}
	if f.Keyword != "" {
		var own, ofNode db.Where
		own.Contains(s.db.Folded("concat_ws('\n', a.alarm_key, a.object, a.cause, a.event_type, a.notification_id, a.folded)"), f.Keyword)
		ofNode.Contains("search", f.Keyword)
		sel.Add("a.node IN (SELECT node FROM alarm_nodes"+ofNode.SQL()+") OR"+strings.TrimPrefix(own.SQL(), " WHERE"), append(ofNode.Args, own.Args...)...)
	}
	return sel, nil
}

func (s *Store) nodesOf(ctx context.Context, f Filter) (w db.Where, err error) {
	if ascii(f.Host) {
		w.Contains("lower(host_name || '\n' || label)", f.Host)
	} else {
		w.Contains("search", f.Host)
	}
	if f.NE == "" {
		return w, nil
	}
	dir, err := s.directory(ctx, s.db)
	if err != nil {
		return w, err
	}
	var ids []string
	for _, ne := range dir.lookup(f.NE) {
		ids = append(ids, ne.ID)
	}
	if db.In(&w, "ne_id", ids); ids == nil { // only its alarms know it
		name := strings.ToLower(f.NE)
		w.Add("lower(ne_id) = ? OR lower(host_name) = ? OR node = ?", name, name, namePrefix+name)
	}
	return w, nil
}

// Unheard says that a lack of alarms shows nothing of some chosen devices.
func Unheard(devices, chosen int) i18n.Msg {
	return i18n.M("For %d of the %d chosen devices no alarm or event is stored, past or present. They may be healthy, or not set up to report to netx.", devices, chosen)
}

// Miss says so if a filter found nothing because its device is unknown or never reported, which must not read as a healthy one.
func (s *Store) Miss(ctx context.Context, f Filter) (i18n.Msg, error) {
	if chosen := len(f.DeviceIDs); chosen > 0 && f.NE == "" && f.Host == "" {
		var w db.Where
		var heard int
		db.In(&w, "device_id", f.DeviceIDs)
		if err := s.db.Get(ctx, &heard, `SELECT COUNT(DISTINCT device_id) FROM alarm_nodes`+w.SQL(), w.Args...); err != nil || heard == chosen {
			return i18n.Msg{}, err
		}
		return Unheard(chosen-heard, chosen), nil
	}
	w, err := s.nodesOf(ctx, f)
	if err != nil || len(w.Args) == 0 {
		return i18n.Msg{}, err
	}
	var nodes int
	if err := s.db.Get(ctx, &nodes, `SELECT COUNT(*) FROM alarm_nodes`+w.SQL(), w.Args...); err != nil || nodes > 0 {
		return i18n.Msg{}, err
	}
	dir, err := s.directory(ctx, s.db)
	if err != nil {
		return i18n.Msg{}, err
	} else if len(dir.lookup(f.NE)) > 0 || f.NE == "" && len(dir.Search(f.Host)) > 0 {
		return i18n.M("No alarm or event of %q is stored, past or present. It may be healthy, or not set up to report to netx.", clean(cmp.Or(f.NE, f.Host), 80)), nil
	}
	return i18n.M("No known device fits %q, so this says nothing about its health. Find its name with queryNmsNeInventory.", clean(cmp.Or(f.NE, f.Host), 80)), nil
}
