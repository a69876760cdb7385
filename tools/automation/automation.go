// Package automation declares the automation group, which reads the catalog of checks, their findings and the
// compliance scores, and the entries that run checks and approve configurations.
package automation

import (
	"netx/i18n"
	"netx/internal/checks"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/rbac"
	"netx/tools"
)

// Group is what the tools work with.
type Group struct {
	Store     *checks.Store
	Inventory *inventory.Store
}

// Tools declares them.
func (g Group) Tools() []*tools.Tool {
	return []*tools.Tool{g.listScripts(), g.getScript(), g.queryFindings(), g.listScores(), g.runChecks(), g.listRuns(), g.approveConfigs(), g.describeCatalog()}
}

// Coverage is what every answer about findings or scores says of its own age and gaps.
type Coverage struct {
	LastRunAt db.Time `json:"last_run_at"`
	DataAt    db.Time `json:"oldest_collected_at,omitzero"`
	Unchecked int     `json:"unchecked"` // checks on devices
	Reasons   []Gap   `json:"unchecked_reasons,omitempty"`
	Hint      string  `json:"hint,omitempty"`
}

// Gap is what is unchecked for one reason.
type Gap struct {
	Reason      string   `json:"reason"`
	Count       int      `json:"count"`
	DeviceCount int      `json:"device_count"`
	Devices     []string `json:"devices"` // the first few, as are Checks
	Checks      []string `json:"checks,omitempty"`
	Hint        string   `json:"hint"`
	Mendable    bool     `json:"-"`
}

func cover(call *tools.Call, r *checks.Report, f checks.Filter) Coverage {
	c := Coverage{LastRunAt: r.At, DataAt: r.DataAt()}
	for _, g := range r.Gaps(f) {
		c.Unchecked += g.Count
		c.Reasons = append(c.Reasons, Gap{g.Reason.Error(), g.Count, len(g.Devices), clip.First(g.Devices, 3), clip.First(g.Checks, 2),
			call.T(g.Reason.Explain()), g.Reason.Mendable()})
	}
	if r.ID == "" {
		c.Hint = call.T(i18n.M("No checks have been run for you, so nothing is known. Use runChecks, `netx check` or the console, or ask to be added to the schedule."))
	}
	return c
}

// problems tells of broken files. Their text is the catalog's, so without its scope only the fact is told.
func problems(call *tools.Call, all []checks.Problem) []checks.Problem {
	if len(all) > 0 && !call.Caller.Scopes.Has(rbac.ScriptsRead) {
		return []checks.Problem{{Problem: call.T(i18n.M("%d of the operator's checks are broken. The scope scripts:read shows why.", len(all)))}}
	}
	if call.Local {
		return all
	}
	return clip.First(all, 3)
}
