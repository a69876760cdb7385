package console

import (
	"cmp"
	"slices"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/insight"
	"netx/rbac"
	answers "netx/tools/insight"
)

func investigatePages() []*page {
	return []*page{{path: "/investigate", title: i18n.M("Investigate"), template: "investigate", section: networkSection, scope: rbac.DevicesRead, load: loadInvestigation}}
}

// investigation is one tab's answer, which is nil while the tab's question is not filled in.
type investigation struct {
	Tab    string
	Answer any
	Now    db.Time
}

// Tone colours the conclusion. It is green only for good news that rests on current data.
func (i investigation) Tone() string {
	var unknown []string
	switch a := i.Answer.(type) {
	case answers.Causes:
		if unknown = a.Unknown; len(a.Incidents) > 0 {
			return slices.MaxFunc(a.Incidents, func(x, y insight.Incident) int { return int(x.Severity - y.Severity) }).Severity.String()
		}
	case answers.Shift:
		if unknown = a.Unknown; len(a.Open.Items) > 0 {
			return slices.MaxFunc(a.Open.Items, func(x, y insight.Issue) int { return int(x.Severity - y.Severity) }).Severity.String()
		}
	case answers.Timeline:
		unknown = a.Unknown
	case answers.Whereabouts:
		if !a.Found {
			return "unknown"
		}
	case answers.Impact:
		return cmp.Or(verdictTones[a.Verdict], "warning")
	case answers.Trace:
		if a.Outcome == insight.Loop || a.Outcome == insight.BlackHole {
			return "critical"
		} else if a.Outcome == insight.Delivered && !a.Unsure && (a.OldestAt == 0 || i.Now.Sub(a.OldestAt) <= oldAfter) {
			return "ok"
		}
		return "unknown"
	}
	if len(unknown) > 0 {
		return "unknown"
	}
	return "info"
}

var verdictTones = map[insight.Verdict]string{"": "info", insight.Isolates: "critical", insight.SplitsCore: "critical", insight.Undecided: "unknown", insight.NoLoss: "ok"}

// investigations gives each tab its tool, the fields of its form, and those of them that it can't do without.
var investigations = map[string]struct {
	tool           string
	fields, needed []string
	limit          string
}{
	"incidents": {"findRootCauses", []string{"selector", "since", "at", "offset"}, nil, "20"},
	"impact":    {"assessImpact", []string{"devices", "links", "offset"}, nil, "200"},
	"timeline":  {"getTimeline", []string{"selector", "from", "to", "types", "offset"}, nil, "200"},
	"locate":    {"locateAddress", []string{"address", "vrf", "offset"}, []string{"address"}, "200"},
	"trace":     {"tracePath", []string{"from", "to", "vrf"}, []string{"from", "to"}, "1000"},
	"shift":     {"getShiftReport", []string{"since", "selector"}, nil, "200"},
}

func loadInvestigation(r *request) (any, error) {
	tab := r.FormValue("tab")
	ask, known := investigations[tab]
	if !known && r.can(rbac.AlarmsRead) {
		return redirect((&view{request: r}).With("tab", "incidents")), nil
	} else if !known {
		return redirect((&view{request: r}).With("tab", "impact")), nil
	}
	given := r.fields(ask.fields...)
	if slices.ContainsFunc(ask.needed, func(name string) bool { return given[name] == "" }) {
		return investigation{Tab: tab}, nil
	}
	given["limit"] = ask.limit
	answer, err := run[any](r, ask.tool, given)
	return investigation{tab, answer, db.Now()}, err
}
