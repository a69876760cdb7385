package insight

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/insight"
	"netx/rbac"
	"netx/tools"
)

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
