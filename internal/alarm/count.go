package alarm

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"netx/internal/db"
	"netx/internal/usersql"
)

// The keys of buckets whose value is blank.
const (
	MissingHost = "(host_name missing)"
	Empty       = "(empty)"
)

// Bucket is how many alarms have a value.
type Bucket struct {
	Key   string `db:"k" json:"key"`
	Count int    `db:"n" json:"count"`
}

func ranked(counts map[string]int) []Bucket {
	buckets := make([]Bucket, 0, len(counts))
	for key, n := range counts {
		buckets = append(buckets, Bucket{key, n})
	}
	slices.SortFunc(buckets, func(a, b Bucket) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Key, b.Key)) })
	return buckets
}

// added sums buckets by key, and puts those with none under blank.
func added(buckets []Bucket, blank string) map[string]int {
	counts := make(map[string]int, len(buckets))
	for _, b := range buckets {
		counts[cmp.Or(b.Key, blank)] += b.Count
	}
	return counts
}

// grouped is a table, a, of how many of the selected alarms have each node and value of these columns.
func (sel *selection) grouped(columns ...string) string {
	if sel.tallied && !slices.ContainsFunc(columns, func(c string) bool { return c != "severity" }) {
		return "(SELECT " + strings.Join(append([]string{"value AS node"}, columns...), ", ") + ", CAST(SUM(n) AS BIGINT) AS alarms" + sel.counts(byNode) +
			" GROUP BY " + strings.Join(append([]string{"value"}, columns...), ", ") + ")"
	}
	if slices.Contains(columns, "kind") && !slices.Contains(columns, "severity") { // the index's own order needs no sorting
		columns = append([]string{"severity"}, columns...)
	}
	list := strings.Join(append([]string{"node"}, columns...), ", ")
	return "(SELECT " + list + ", COUNT(*) AS alarms" + sel.from(columns...) + " GROUP BY " + list + ")"
}

// Summary is alarms by severity and by host, largest count first.
type Summary struct {
	Total       int
	BySeverity  []Bucket
	ByHost      []Bucket // MissingHost among them
	MissingHost int
	FirstSeen   db.Time `db:"first"` // the least and the greatest last-seen time
	LastSeen    db.Time `db:"last"`
}

// Summarise counts the alarms that fit a filter.
func (s *Store) Summarise(ctx context.Context, f Filter) (sum Summary, err error) {
	sel, err := s.selection(ctx, f)
	if err != nil {
		return sum, err
	}
	if sel.tallied {
		return s.summariseCounts(ctx, sel)
	}
	var cells []struct {
		Bucket
		Severity Severity `db:"severity"`
	}
	if err := s.db.Select(ctx, &cells, "SELECT n.label AS k, a.severity, a.alarms AS n FROM "+sel.grouped("severity")+withNode, sel.Args...); err != nil {
		return sum, err
	}
	hosts, severities := make([]Bucket, len(cells)), make([]severityCount, len(cells))
	for i, c := range cells {
		hosts[i], severities[i] = c.Bucket, severityCount{c.Severity, c.Count}
	}
	sum = summaryOf(hosts, severities)
	err = s.db.Get(ctx, &sum, "SELECT COALESCE(MIN(last_seen_at), 0) AS first, COALESCE(MAX(last_seen_at), 0) AS last"+sel.from("last_seen_at"), sel.Args...)
	return sum, err
}

// summariseCounts is Summarise for a tallied selection.
func (s *Store) summariseCounts(ctx context.Context, sel *selection) (sum Summary, err error) {
	var hosts []Bucket
	if err := s.db.Select(ctx, &hosts, "SELECT n.label AS k, a.alarms AS n FROM "+sel.grouped()+withNode, sel.Args...); err != nil {
		return sum, err
	}
	severities, err := s.severities(ctx, sel)
	if err != nil {
		return sum, err
	}
	sum = summaryOf(hosts, severities)
	from := sel.fromWhere(bySeen) // an index gives one end at a time
	err = s.db.Get(ctx, &sum, "SELECT COALESCE((SELECT MIN(last_seen_at)"+from+"), 0) AS first, COALESCE((SELECT MAX(last_seen_at)"+from+"), 0) AS last",
		slices.Concat(sel.Args, sel.Args)...)
	return sum, err
}

func summaryOf(hosts []Bucket, severities []severityCount) (sum Summary) {
	byHost, bySeverity := added(hosts, MissingHost), map[string]int{}
	for _, c := range severities {
		bySeverity[c.Severity.String()] += c.Count
		sum.Total += c.Count
	}
	sum.BySeverity, sum.ByHost, sum.MissingHost = ranked(bySeverity), ranked(byHost), byHost[MissingHost]
	return sum
}

// Pair is how many alarms have one or two values.
type Pair struct {
	Bucket
	Key2 *string `db:"k2" json:"key2"`
}

// Groups is alarms counted by one or two fields.
type Groups struct {
	Pairs       []Pair // largest count first
	Total       int    `db:"total"`   // alarms
	Buckets     int    `db:"buckets"` // before the limit
	MissingHost int    `db:"missing"`
}

// Group counts the alarms that fit a filter by one or two fields. With named, no bucket has a missing host as a key.
func (s *Store) Group(ctx context.Context, f Filter, by []*Field, named bool, limit int) (Groups, error) {
	sel, err := s.selection(ctx, f)
	if err != nil {
		return Groups{}, err
	}
	var columns []string
	keys, unnamed := []string{"", "CAST(NULL AS TEXT)"}, "1 = 0"
	for i, field := range by {
		if field.stored != "" && !slices.Contains(columns, field.stored) {
			columns = append(columns, field.stored)
		}
		if keys[i] = "COALESCE(NULLIF(CAST(" + field.SQL + " AS TEXT), ''), '" + Empty + "')"; field.host != "" {
			keys[i] = "COALESCE(NULLIF(" + field.host + ", ''), '" + MissingHost + "')"
			if named {
				unnamed += " OR " + field.host + " = ''"
			}
		}
	}
	// Alarms are counted by node first, so that the joins are made for each bucket and not for each alarm.
	query := `SELECT k, k2, n, left_out, CAST(SUM(n) OVER () AS BIGINT) AS total, CAST(SUM(missing) OVER () AS BIGINT) AS missing,
			CAST(SUM(1 - left_out) OVER () AS BIGINT) AS buckets
		FROM (SELECT ` + keys[0] + ` AS k, ` + keys[1] + ` AS k2, CASE WHEN ` + unnamed + ` THEN 1 ELSE 0 END AS left_out,
				CAST(SUM(a.alarms) AS BIGINT) AS n, SUM(CASE n.label WHEN '' THEN a.alarms ELSE 0 END) AS missing
			FROM ` + sel.grouped(columns...) + withNode + `
			LEFT JOIN nms_nes e ON e.ne_id = n.ne_id GROUP BY 1, 2, 3) g
		ORDER BY left_out, n DESC, k, k2 LIMIT ?`
	var rows []struct {
		Pair
		Groups
		LeftOut int `db:"left_out"`
	}
	if err := s.db.Select(ctx, &rows, query, append(sel.Args, limit)...); err != nil {
		return Groups{}, err
	}
	groups := Groups{Pairs: []Pair{}}
	for _, row := range rows {
		groups.Total, groups.Buckets, groups.MissingHost = row.Total, row.Buckets, row.MissingHost
		for i, key := range []*string{&row.Key, row.Key2}[:len(by)] {
			if ms, err := strconv.ParseInt(*key, 10, 64); err == nil && by[i].Type == usersql.Time {
				*key = db.Time(ms).String()
			}
		}
		if row.LeftOut == 0 {
			groups.Pairs = append(groups.Pairs, row.Pair)
		}
	}
	return groups, nil
}

// Overview is the current alarms, from several sides.
type Overview struct {
	Summary
	EventTypes, Codes, Kinds []Bucket // the ten largest of each
	Classes                  map[Class]int
	Acknowledged, Expected   int
	Flapping                 int // those that happen to be clear among them
}

// Overview describes all current alarms.
func (s *Store) Overview(ctx context.Context) (o Overview, err error) {
	if o.Summary, err = s.Summarise(ctx, Filter{}); err != nil {
		return o, err
	}
	counts := map[facet]map[string]int{}
	for f, blank := range map[facet]string{byEventType: Empty, byCode: "(none)", byKind: "", byClass: "", byAcked: ""} {
		var buckets []Bucket
		if err := s.db.Select(ctx, &buckets, "SELECT value AS k, CAST(SUM(n) AS BIGINT) AS n"+new(selection).counts(f)+" GROUP BY value"); err != nil {
			return o, err
		}
		counts[f] = added(buckets, blank)
	}
	top := func(f facet) []Bucket { return ranked(counts[f])[:min(len(counts[f]), 10)] }
	o.EventTypes, o.Codes, o.Kinds, o.Acknowledged = top(byEventType), top(byCode), top(byKind), counts[byAcked]["true"]
	o.Classes = map[Class]int{}
	for class := range ClassOther + 1 {
		o.Classes[class] = counts[byClass][strconv.Itoa(int(class))]
	}
	if err := s.db.Get(ctx, &o.Flapping, `SELECT COUNT(*) FROM alarms WHERE flapping_until > 0 AND flapping_until > ?`, db.Now()); err != nil {
		return o, err
	}
	o.Expected, err = s.countExpected(ctx)
	return o, err
}
