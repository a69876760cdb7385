package insight

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/insight"
	"netx/rbac"
	"netx/tools"
	"netx/tools/ops"
)

// Answers is what the tools that compute an answer work with.
type Answers struct {
	Service *insight.Service
}

// Tools declares them, and their prompts.
func (g Answers) Tools() []*tools.Tool {
	return append([]*tools.Tool{g.findRootCauses(), g.assessImpact(), g.getTimeline(), g.locateAddress(), g.tracePath(), g.getShiftReport()}, g.prompts()...)
}

func viewer(call *tools.Call) insight.Viewer {
	return insight.Viewer{Scopes: call.Caller.Scopes, Lang: call.Lang}
}

// More says that an answer is partial, and how to get the rest.
type More struct {
	NextOffset int    `json:"next_offset,omitempty"`
	Next       string `json:"next,omitempty"`
}

func more(call *tools.Call, offset, given, total int) More {
	if offset+given >= total {
		return More{}
	}
	return More{offset + given, call.T(i18n.M("Partial: %d of %d items. Call again with offset=%d, or ask more narrowly.", given, total, offset+given))}
}

// fits reports whether an answer keeps to the default size.
func fits(answer any) bool { return room(answer) >= 0 }

// trim shortens a list of an answer until that fits, or one item is left.
func trim[T any](answer any, list *[]T) {
	for over := -room(answer); over > 0 && len(*list) > 1; *list = (*list)[:len(*list)-1] {
		last, _ := tools.Marshal((*list)[len(*list)-1]) // plain fields always encode
		over -= len(last) + 1
	}
}

// CausesInput is the arguments of findRootCauses.
type CausesInput struct {
	Chosen
	Since  string `json:"since,omitempty" doc:"Only incidents that began then or later, such as -2h. If left out, those within a day of the latest."`
	At     string `json:"at,omitempty" doc:"A past time, such as 2026-03-01T10:00:00Z or -2h, to see what was known then."`
	Offset int    `json:"offset,omitempty" min:"0" max:"1000000" doc:"Items to skip: the next_offset of the last answer."`
	Limit  int    `json:"limit,omitempty" min:"1" max:"200" doc:"Incidents to give; up to 5 if left out."`
}

// Causes is the answer of findRootCauses.
type Causes struct {
	insight.Causes
	More
}

func (g Answers) findRootCauses() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "findRootCauses", Group: tools.Insight, Scope: rbac.DevicesRead | rbac.AlarmsRead, ReadOnly: true,
		Description: i18n.M("Start here when asked what is wrong or why. Folds all current alarms into a few ranked incidents by time and topology: a cut link and which end is at fault, a dead device, a failed card, power at a site, a flapping port, a configuration change. Each has its evidence and the commands that would confirm it. Reaches no router."),
	}, func(ctx context.Context, call *tools.Call, in CausesInput) (out Causes, err error) {
		q := insight.CauseQuery{Selector: in.Selector, Offset: in.Offset, Limit: cmp.Or(in.Limit, 5)}
		if q.At, err = Moment(in.At); err != nil {
			return out, err
		}
		if q.Since, err = start(in.Since); err != nil {
			return out, err
		}
		out.Causes, err = g.Service.RootCauses(ctx, viewer(call), q)
		if in.Limit == 0 {
			trim(&out, &out.Incidents)
		}
		out.More = more(call, in.Offset, len(out.Incidents), out.Total)
		return out, err
	})
}

// start is Moment for the start of a period, which takes in the whole of its first second.
func start(text string) (db.Time, error) {
	t, err := Moment(text)
	if t >= 1000 {
		t -= t % 1000
	}
	return t, err
}

// TopCauses gives runNmsDiagnostics the three likeliest incidents.
func (g Answers) TopCauses(ctx context.Context, call *tools.Call) (top []ops.RootCause, err error) {
	if !call.Caller.Scopes.Has(rbac.DevicesRead) {
		return nil, fault.Denied("insufficient_scope", "Left out, for lack of the scope %s: %s.", rbac.DevicesRead, i18n.M("root causes")).Hint("Ask an admin for that scope.")
	}
	causes, err := g.Service.RootCauses(ctx, viewer(call), insight.CauseQuery{Limit: 3})
	for _, in := range causes.Incidents {
		top = append(top, ops.RootCause{ID: in.ID, Summary: in.Summary, Severity: in.Severity, Devices: in.Cause.Devices, Alarms: in.AlarmCount,
			Since: in.Since, Confidence: string(in.Confidence), Next: in.Advice})
	}
	return top, err
}

// ImpactInput is the arguments of assessImpact.
type ImpactInput struct {
	Devices []string `json:"devices,omitempty" max:"1000" list:"true" doc:"Devices to take out, by name, address or id."`
	Links   []Link   `json:"links,omitempty" max:"1000" doc:"Links to take out: one end as core-1:Te0/0/0/2, every link between two devices as core-1 -- agg-1, or an edge's id."`
	Offset  int      `json:"offset,omitempty" min:"0" max:"1000000" doc:"Items to skip: the next_offset of the last answer."`
	Limit   int      `json:"limit,omitempty" min:"1" max:"100000" doc:"Items to give in each list; up to 50 if left out. The counts are always whole."`
}

// Link names a link. It may also be given as a row of a link file, or as a pair of ends.
type Link string

// Schema implements tools.Binder.
func (*Link) Schema(i18n.Lang) *jsonschema.Schema { return &jsonschema.Schema{Type: "string"} }

// Bind implements tools.Binder.
func (l *Link) Bind(value gjson.Result, path string) error {
	end := func(side string) string {
		return strings.TrimSuffix(cmp.Or(value.Get(side+"_device").Str, value.Get(side).Str)+":"+value.Get(side+"_port").Str, ":")
	}
	switch {
	case value.IsObject():
		*l = Link(strings.TrimSuffix(cmp.Or(end("a"), value.Get("device").Str+":"+value.Get("port").Str)+" -- "+end("b"), " -- "))
	case value.IsArray() && value.Get("#").Int() == 2:
		*l = Link(value.Get("0").Str + " -- " + value.Get("1").Str)
	default:
		*l = Link(value.Str)
	}
	if strings.Trim(string(*l), " :-") == "" || len(*l) > 600 {
		return fault.Invalid("invalid_argument", "%q is not a link.", path).Hint(`Give one end, as in "core-1:Te0/0/0/2", or both devices, as in "core-1 -- agg-1".`)
	}
	return nil
}

// Impact is the answer of assessImpact.
type Impact struct {
	insight.Impact
	Coverage *Coverage `json:"coverage,omitempty"` // of the sessions and services
	More
}

func (g Answers) assessImpact() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "assessImpact", Group: tools.Insight, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("Say whether it is safe to take devices or links down, counting what is already down: who would be cut off from the core, who would lose redundancy, and which sessions and services ride on them. With no arguments, rank the network's single points of failure. Works on paper, and reaches no router."),
	}, func(ctx context.Context, call *tools.Call, in ImpactInput) (out Impact, err error) {
		q := insight.ImpactQuery{Devices: in.Devices, Offset: in.Offset, Limit: cmp.Or(in.Limit, 50)}
		for _, l := range in.Links {
			q.Links = append(q.Links, string(l))
		}
		if out.Impact, err = g.Service.Assess(ctx, viewer(call), q); err != nil {
			return out, err
		}
		if c := Cover(call, &out.State, 0); c.Devices > 0 {
			out.Coverage = &c
		}
		for in.Limit == 0 && q.Limit > 1 && !fits(out) {
			q.Limit /= 2
			out.Isolated, out.Exposed, out.Weaknesses = tools.Cut(out.Isolated, 1, q.Limit), tools.Cut(out.Exposed, 1, q.Limit), tools.Cut(out.Weaknesses, 1, q.Limit)
		}
		out.More = more(call, in.Offset, q.Limit, out.Longest)
		return out, nil
	})
}
