package ops

import (
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/tools"
)

// RootCause is a fault that explains several alarms.
type RootCause struct {
	ID         string         `json:"id,omitempty"`
	Summary    string         `json:"summary"`
	Severity   alarm.Severity `json:"severity"`
	Devices    []string       `json:"devices,omitempty"`
	Alarms     int            `json:"alarms"` // that it explains
	Since      db.Time        `json:"since"`
	Confidence string         `json:"confidence,omitempty"`
	Next       string         `json:"next,omitempty"`
}

type flappingAlarm struct {
	Host      string     `json:"host_name"`
	Kind      alarm.Kind `json:"kind"`
	Object    string     `json:"object_name"`
	IsCleared string     `json:"is_cleared"`
}

type diagnostics struct {
	Health
	Source           string          `json:"source"`
	Total            int             `json:"total_alarms"`
	Acknowledged     int             `json:"acknowledged"`
	Expected         int             `json:"expected"`
	RootCauses       []RootCause     `json:"root_causes,omitempty"`
	RootCauseProblem tools.Problem   `json:"root_causes_unknown,omitzero"`
	Severities       []alarm.Bucket  `json:"severity_summary"`
	Kinds            []alarm.Bucket  `json:"top_kinds"`
	EventTypes       []alarm.Bucket  `json:"top_event_types"`
	Codes            []alarm.Bucket  `json:"top_alarm_codes"`
	TopNE            []alarm.Bucket  `json:"top_ne"`
	MissingHost      int             `json:"by_ne_missing"`
	Protocols        []alarm.Bucket  `json:"protocol_summary"`
	FlappingTotal    int             `json:"flapping_total"`
	Flapping         []flappingAlarm `json:"flapping,omitempty"`
	UnknownSenders   []alarm.Sender  `json:"unknown_senders,omitempty"`
	Meta             summaryMeta     `json:"meta"`
}

var classNames = [...]i18n.Msg{
	alarm.ClassIP: {Literal: "IP/MPLS"}, alarm.ClassEthernet: {Literal: "ETH"}, alarm.ClassOptical: i18n.M("OTN/Optical"),
	alarm.ClassClock: i18n.M("Clock"), alarm.ClassPower: i18n.M("Power"), alarm.ClassOther: i18n.M("Other"),
}

func (g *Alarms) runNmsDiagnostics() *tools.Tool {
	return tools.Define(alarmSpec("runNmsDiagnostics",
		i18n.M("Start here when asked what is wrong, unless you have findRootCauses. Gives the health of each alarm feed, the three likeliest causes, the current alarms by severity, kind, device and type, and what is flapping. Reaches no router.")), g.diagnose)
}

func (g *Alarms) diagnose(ctx context.Context, call *tools.Call, _ struct{}) (out diagnostics, err error) {
	o, err := g.Store.Overview(ctx)
	if err != nil {
		return out, err
	}
	hosts := namedHosts(o.ByHost)
	out = diagnostics{Source: "ume_alarms_current", Total: o.Total, Acknowledged: o.Acknowledged, Expected: o.Expected, Severities: o.BySeverity, Kinds: o.Kinds,
		EventTypes: o.EventTypes, Codes: o.Codes, TopNE: hosts[:min(len(hosts), 10)], MissingHost: o.MissingHost, Protocols: []alarm.Bucket{}, FlappingTotal: o.Flapping, Meta: metaOf(o.Summary)}
	for class, name := range classNames {
		if n := o.Classes[alarm.Class(class)]; n > 0 {
			out.Protocols = append(out.Protocols, alarm.Bucket{Key: call.T(name), Count: n})
		}
	}
	slices.SortStableFunc(out.Protocols, func(a, b alarm.Bucket) int { return b.Count - a.Count })
	flapping, _, err := g.Store.Flapping(ctx, alarm.Scope{Limit: 5})
	if err != nil {
		return out, err
	}
	for _, a := range flapping {
		out.Flapping = append(out.Flapping, flappingAlarm{a.Host, a.Kind, a.Object, a.IsCleared()})
	}
	if out.UnknownSenders, err = g.Store.UnknownSenders(ctx, 5); err != nil {
		return out, err
	}
	if g.RootCauses != nil { // the counts stand even if the analysis fails
		if out.RootCauses, err = g.RootCauses(ctx, call); err != nil {
			out.RootCauseProblem = tools.Describe(fault.From(err), call.Lang)
		}
	}
	out.Health, err = g.Health(ctx, call)
	return out, err
}
