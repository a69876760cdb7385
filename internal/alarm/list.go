package alarm

import (
	"context"
	"slices"

	"netx/internal/db"
)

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
