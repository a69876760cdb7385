package console

import (
	"slices"

	"netx/i18n"
	"netx/rbac"
)

func investigatePages() []*page {
	return []*page{{path: "/investigate", title: i18n.M("Investigate"), template: "investigate", section: networkSection, scope: rbac.DevicesRead, load: loadInvestigation}}
}

// investigation is one tab's answer, which is nil while the tab's question is not filled in.
type investigation struct {
	Tab    string
	Answer any
}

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
	return investigation{tab, answer}, err
}
