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

// Order is how a list is sorted. Ties go by key.
type Order struct {
	By        string // last_seen_at, time_created, cleared_at, perceived_severity, event_type or ne_id
	Ascending bool
}

var orders = map[string]string{"last_seen_at": "a.last_seen_at", "time_created": "a.raised_at", "cleared_at": "a.cleared_at", "perceived_severity": "a.severity",
	"event_type": "a.event_type", "ne_id": "(SELECT ne_id FROM alarm_nodes n WHERE n.node = a.node)"}

// List returns limit alarms from offset on, and how many fit in all. Their NEs have Raw only if withRaw is set.
func (s *Store) List(ctx context.Context, f Filter, o Order, offset, limit int, withRaw bool) (rows []*Row, total int, err error) {
	sel, err := s.selection(ctx, f)
	if err != nil {
		return nil, 0, err
	}
	order := " ORDER BY " + orders[o.By]
	if !o.Ascending {
		order += " DESC"
	}
	order += ", a.alarm_key, a.id"
	from := sel.from("id")
	// An index in the page's order soon fills it, or else leads through the table at little more than a scan's cost.
	if current := map[string]way{"time_created": byRank, "last_seen_at": bySeen}[o.By]; current != "" && !sel.indexed {
		from = sel.fromWhere(current)
	}
	if o.By == "perceived_severity" && sel.tallied {
		rows, err = s.rowsBySeverity(ctx, f.Severities, o.Ascending, offset, limit)
	} else {
		rows, err = s.rows(ctx, sel, from, order, offset, limit)
	}
	if err != nil {
		return nil, 0, err
	}
	// A page that isn't full gives the total, which spares a search its second scan.
	if total = offset + len(rows); len(rows) == limit || len(rows) == 0 && offset > 0 {
		count := "SELECT COUNT(*)" + sel.from()
		if sel.tallied {
			count = "SELECT CAST(COALESCE(SUM(n), 0) AS BIGINT)" + sel.counts(byAcked)
		}
		if err := s.db.Get(ctx, &total, count, sel.Args...); err != nil {
			return nil, 0, err
		}
	}
	return rows, total, s.complete(ctx, rows, withRaw)
}

// Walk returns the next limit alarms in the order that they were stored, and where to go on from: zero at the start and at the end.
func (s *Store) Walk(ctx context.Context, f Filter, after int64, limit int) (rows []*Row, next int64, err error) {
	sel, err := s.selection(ctx, f)
	if err != nil {
		return nil, 0, err
	}
	sel.Add("a.id > ?", after)
	sel.recent = false // or each step would sort them all
	if rows, err = s.rows(ctx, sel, sel.from("id"), " ORDER BY a.id", 0, limit); err != nil {
		return nil, 0, err
	} else if len(rows) == limit {
		next = rows[limit-1].ID
	}
	return rows, next, s.complete(ctx, rows, false)
}

// rows sorts bare ids, and reads whole rows only for those that it returns.
func (s *Store) rows(ctx context.Context, sel *selection, from, order string, offset, limit int) (rows []*Row, err error) {
	err = s.db.Select(ctx, &rows, "SELECT a.*, "+originColumns+" FROM "+sel.table+withNode+
		" WHERE a.id IN (SELECT a.id"+from+order+" LIMIT ? OFFSET ?)"+order, append(sel.Args, limit, offset)...)
	return rows, err
}

// rowsBySeverity pages the current alarms of these severities, or of all, one severity at a time. A rare one's alarms are sorted. A common one's are
// soon met by walking all alarms in the order of their keys.
func (s *Store) rowsBySeverity(ctx context.Context, severities []Severity, ascending bool, offset, limit int) (rows []*Row, err error) {
	counts, err := s.severities(ctx, &selection{})
	if err != nil {
		return nil, err
	} else if !ascending {
		slices.Reverse(counts)
	}
	total := summaryOf(nil, counts).Total
	for _, c := range counts {
		if len(severities) > 0 && !slices.Contains(severities, c.Severity) {
			continue
		}
		if want := limit - len(rows); offset < c.Count && want > 0 {
			one, current := &selection{store: s, table: "alarms"}, byRank
			if one.Add("a.severity = ?", c.Severity); c.Count/(offset+want) > total/c.Count {
				current = byScan
			}
			part, err := s.rows(ctx, one, one.fromWhere(current), " ORDER BY a.alarm_key", offset, want)
			if err != nil {
				return nil, err
			}
			rows = append(rows, part...)
		}
		offset = max(offset-c.Count, 0)
	}
	return rows, nil
}

func (s *Store) complete(ctx context.Context, rows []*Row, withRaw bool) error {
	dir, err := s.directory(ctx, s.db)
	if err != nil {
		return err
	}
	if withRaw {
		var ids []string
		for _, r := range rows {
			ids = append(ids, r.NEID)
		}
		nes, err := db.SelectIn[NE](ctx, s.db, `SELECT * FROM nms_nes WHERE ne_id`, ids)
		if dir = newDirectory(nes, nil); err != nil {
			return err
		}
	}
	for _, r := range rows {
		if r.NE = dir.ByID(r.NEID); r.ClearedAt != 0 {
			r.ID = 0 // a row of the history has no number that can be acknowledged
		}
	}
	return s.mark(ctx, len(rows), func(i int) *Alarm { return &rows[i].Alarm })
}
