package insight

import (
	"cmp"
	"context"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/insight"
	"netx/rbac"
	"netx/tools"
	"netx/tools/ops"
)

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

// TopCauses gives runNmsDiagnostics the three likeliest incidents, and why there may be others.
func (g Answers) TopCauses(ctx context.Context, call *tools.Call) (top []ops.RootCause, err error) {
	if !call.Caller.Scopes.Has(rbac.DevicesRead) {
		return nil, fault.Denied("insufficient_scope", "Left out, for lack of the scope %s: %s.", rbac.DevicesRead, i18n.M("root causes")).Hint("Ask an admin for that scope.")
	}
	causes, err := g.Service.RootCauses(ctx, viewer(call), insight.CauseQuery{Limit: 3})
	for _, in := range causes.Incidents {
		top = append(top, ops.RootCause{ID: in.ID, Summary: in.Summary, Severity: in.Severity, Devices: in.Cause.Devices, Alarms: in.AlarmCount,
			Since: in.Since, Confidence: string(in.Confidence), Next: in.Advice})
	}
	if causes.Partial {
		err = fault.Conflict("too_many_alarms", "There are more than %d alarms, and the rest were not read.", insight.MaxAlarms).Hint("Other causes may be among them. List a device's own with queryNmsAlarms.")
	}
	return top, err
}
