package ops

import (
	"context"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/tools"
)

// groupField is the name of a field that alarms can be counted by, or empty.
type groupField string

var groupFields = slices.DeleteFunc(slices.Clone(rawFieldNames), func(name string) bool {
	return strings.HasSuffix(name, "_raw_json") || strings.HasSuffix(name, "_seen_at") || name == "alarm_count" || name == "alarm_notification_id"
})

func (*groupField) Schema(i18n.Lang) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, name := range groupFields {
		s.Enum = append(s.Enum, name)
	}
	return s
}

func (f *groupField) Bind(value gjson.Result, path string) error {
	name := strings.ToLower(strings.TrimSpace(value.String()))
	if *f = groupField(name); name != "" && !slices.Contains(groupFields, name) {
		return tools.NotAmong(path, name, groupFields...)
	}
	return nil
}

func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

type countInput struct {
	AlarmFilter
	GroupBy2           groupField `json:"group_by2" doc:"A second field to count by."`
	ExcludeMissingHost bool       `json:"exclude_missing_host" default:"true" doc:"Keep alarms with no host name out of the ranking. by_ne_missing counts them anyway."`
	Limit              *int       `json:"limit" min:"1" max:"2000" doc:"Buckets to give. The default is as many as fit in 10 KB, up to 200."`
}

type groupsInput struct {
	GroupBy groupField `json:"group_by" required:"true" doc:"The field to count by."`
	countInput
}

type groupCounts struct {
	Health
	Total              int          `json:"total"`
	GroupBy            groupField   `json:"group_by"`
	GroupBy2           *groupField  `json:"group_by2"`
	MissingHost        int          `json:"by_ne_missing"`
	ExcludeMissingHost bool         `json:"exclude_missing_host"`
	BucketsTotal       int          `json:"buckets_total"`
	Truncated          bool         `json:"truncated"`
	Next               string       `json:"next,omitempty"`
	Buckets            []alarm.Pair `json:"buckets"`
	Meta               struct {
		timeMeta
		AppliedFilters   AlarmFilter `json:"applied_filters"`
		Limit            int         `json:"limit"`
		HostMissingLabel string      `json:"host_missing_label"`
	} `json:"meta"`
}

func (g *Alarms) aggregateNmsAlarmsRaw() *tools.Tool {
	return tools.Define(alarmSpec("aggregateNmsAlarmsRaw",
		i18n.M("Count alarms by one or two fields of the alarm or its device, such as alarm_kind and ne_location, largest count first.")), g.countGroups)
}

func (g *Alarms) countGroups(ctx context.Context, call *tools.Call, in groupsInput) (out groupCounts, err error) {
	if in.GroupBy == "" {
		return out, fault.Invalid("invalid_argument", "The argument %s is required.", "group_by").Hint("Choose from: %s.", strings.Join(groupFields, ", "))
	}
	f, err := g.filter(ctx, in.AlarmFilter)
	if err != nil {
		return out, err
	}
	by, limit := []*alarm.Field{rawFields[string(in.GroupBy)]}, 200
	if in.GroupBy2 != "" {
		by = append(by, rawFields[string(in.GroupBy2)])
	}
	if in.Limit != nil {
		limit = *in.Limit
	}
	groups, err := g.Store.Group(ctx, f, by, in.ExcludeMissingHost, limit)
	if err != nil {
		return out, err
	}
	if n := tools.Within(groups.Pairs, itemBudget); in.Limit == nil && n < len(groups.Pairs) {
		limit, groups.Pairs = n, groups.Pairs[:n]
	}
	out = groupCounts{Total: groups.Total, GroupBy: in.GroupBy, GroupBy2: orNull(in.GroupBy2), MissingHost: groups.MissingHost, ExcludeMissingHost: in.ExcludeMissingHost,
		BucketsTotal: groups.Buckets, Truncated: len(groups.Pairs) < groups.Buckets, Buckets: groups.Pairs}
	if out.Truncated {
		out.Next = call.T(i18n.M("Partial: the largest %d of %d. Raise %s, or add a filter.", len(out.Buckets), out.BucketsTotal, "limit"))
	}
	out.Meta.timeMeta, out.Meta.AppliedFilters, out.Meta.Limit, out.Meta.HostMissingLabel = lastSeen, in.AlarmFilter, limit, alarm.MissingHost
	out.Health, err = g.healthOf(ctx, call, f, out.Total)
	return out, err
}

type summaryInput struct {
	TopNE   int        `json:"top_ne" default:"50" min:"0" max:"5000" doc:"Hosts to rank; 0 for all."`
	GroupBy groupField `json:"group_by" doc:"With this, the answer is that of aggregateNmsAlarmsRaw."`
	countInput
}

type summaryMeta struct {
	timeMeta
	LastSeenMin      db.Time `json:"last_seen_min"`
	LastSeenMax      db.Time `json:"last_seen_max"`
	HostMissingLabel string  `json:"host_missing_label"`
}

func metaOf(sum alarm.Summary) summaryMeta {
	return summaryMeta{lastSeen, sum.FirstSeen, sum.LastSeen, alarm.MissingHost}
}

type summaryCounts struct {
	Health
	Total              int            `json:"total"`
	BySeverity         []alarm.Bucket `json:"by_severity"`
	ByNE               []alarm.Bucket `json:"by_ne"`
	Hosts              int            `json:"by_ne_total"`
	MissingHost        int            `json:"by_ne_missing"`
	Next               string         `json:"next,omitempty"`
	TopNE              int            `json:"top_ne"`
	ExcludeMissingHost bool           `json:"exclude_missing_host"`
	Severity           *string        `json:"severity"`
	Meta               summaryMeta    `json:"meta"`
}

func namedHosts(buckets []alarm.Bucket) []alarm.Bucket {
	return slices.DeleteFunc(slices.Clone(buckets), func(b alarm.Bucket) bool { return b.Key == alarm.MissingHost })
}

func (g *Alarms) aggregateNmsAlarms() *tools.Tool {
	return tools.Define(alarmSpec("aggregateNmsAlarms", i18n.M("Count alarms by severity and by device, to see where the trouble is. Every filter applies.")),
		func(ctx context.Context, call *tools.Call, in summaryInput) (any, error) {
			if in.GroupBy != "" || in.GroupBy2 != "" {
				return g.countGroups(ctx, call, groupsInput{in.GroupBy, in.countInput})
			}
			f, err := g.filter(ctx, in.AlarmFilter)
			if err != nil {
				return nil, err
			}
			sum, err := g.Store.Summarise(ctx, f)
			if err != nil {
				return nil, err
			}
			out := summaryCounts{Total: sum.Total, BySeverity: sum.BySeverity, ByNE: sum.ByHost, Hosts: len(sum.ByHost), MissingHost: sum.MissingHost,
				TopNE: in.TopNE, ExcludeMissingHost: in.ExcludeMissingHost, Severity: orNull(strings.ToLower(in.Severity)), Meta: metaOf(sum)}
			if in.ExcludeMissingHost {
				out.ByNE = namedHosts(out.ByNE)
			}
			if in.TopNE > 0 && len(out.ByNE) > in.TopNE {
				out.Next = call.T(i18n.M("Partial: the largest %d of %d. Raise %s, or add a filter.", in.TopNE, len(out.ByNE), "top_ne"))
				out.ByNE = out.ByNE[:in.TopNE]
			}
			out.Health, err = g.healthOf(ctx, call, f, out.Total)
			return out, err
		})
}
