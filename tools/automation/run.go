package automation

import (
	"context"
	"math"
	"strings"

	"netx/i18n"
	"netx/internal/checks"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
	"netx/tools"
)

// The entries of this file.
const (
	RunTool          = "runChecks"
	RunsOperation    = "listCheckRuns"
	ApproveOperation = "approveConfigs"
)

// RunScopes is what it takes to run checks, or to receive the schedule's runs.
const RunScopes = rbac.DevicesRead | rbac.FindingsRead

// RunInput is the arguments of runChecks.
type RunInput struct {
	Selector string   `json:"selector,omitempty" default:"*" doc:"The devices: names, globs and key=value terms, such as core-*,area=north. * is all."`
	Checks   []string `json:"checks,omitempty" list:"true" max:"500" doc:"Slugs, categories (routing, wan, switching, hardware, drift, compliance) and profiles (CIS, NIST, PCI). If left out, all."`
	Limit    int      `json:"limit,omitempty" min:"1" max:"1000" doc:"Findings to give. If left out, 50, or as many as fit in 9.5 KB."`
	Offset   int      `json:"offset,omitempty" min:"0" max:"100000000" doc:"Findings to skip. The checks are run again; query_findings pages a run without that."`
}

// Run is a run on the wire.
type Run struct {
	ID string  `json:"run_id"`
	At db.Time `json:"at"`
	checks.Summary
}

// Ran is the answer of runChecks.
type Ran struct {
	Run      Run              `json:"run"`
	Scores   []Score          `json:"scores,omitempty"`
	Omitted  string           `json:"omitted,omitempty"`
	Problems []checks.Problem `json:"problems,omitempty"`
	Findings
	Report *checks.Report `json:"-"`
}

func (g Group) runChecks() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: RunTool, Group: tools.Insight, Scope: RunScopes,
		Description: i18n.M("Audit the network: run checks on the collected state and configurations, such as OSPF and MTU mismatches, duplicate addresses, weak optics, drift and hardening rules. " +
			"Gives findings with evidence and advice, the most severe first, and what couldn't be checked. It reaches no router: refresh first if the data is old."),
	}, func(ctx context.Context, call *tools.Call, in RunInput) (Ran, error) {
		results, err := g.Store.Run(ctx, checks.Request{Users: []int64{call.Caller.UserID}, Selector: in.Selector, Checks: in.Checks, Origin: call.Caller.Credential})
		if err != nil {
			return Ran{}, err
		}
		r := results[0]
		out := Ran{Run: Run{r.ID, r.At, r.Summary.V}, Problems: problems(call, r.Problems), Report: r.Report}
		for _, s := range r.Scores {
			out.Scores = append(out.Scores, scoreOf(s, 2))
		}
		if out.Scores != nil && !call.Caller.Scopes.Has(rbac.ComplianceRead) {
			out.Scores, out.Omitted = nil, call.T(i18n.M("The scores are left out: they need the scope compliance:read."))
		}
		if call.Local && in.Limit == 0 {
			in.Limit = math.MaxInt32
		}
		out.Findings = findings(call, r.Report, checks.Filter{Offset: in.Offset, Limit: in.Limit}, true, out)
		if out.Next != "" { // without the run's id, the offset would count the findings of earlier runs too
			out.Next = call.T(i18n.M("Partial: %d of %d findings. Call query_findings, in the group automation, with run_id=%s, detail=true and offset=%d.",
				len(out.Findings.Findings), out.Total, r.ID, out.NextOffset))
		}
		return out, nil
	})
}

func (g Group) listRuns() *tools.Tool {
	type input struct {
		Limit int `json:"limit" default:"100" min:"1" max:"100"`
	}
	return tools.Define(tools.Spec{Name: RunsOperation, Scope: rbac.FindingsRead, ReadOnly: true},
		func(ctx context.Context, call *tools.Call, in input) ([]Run, error) {
			runs, err := g.Store.Runs(ctx, call.Caller.UserID, in.Limit)
			out := make([]Run, len(runs))
			for i, r := range runs {
				out[i] = Run{r.ID, r.At, r.Summary.V}
			}
			return out, err
		})
}

// ApproveInput names the devices whose configurations are approved.
type ApproveInput struct {
	Selector string `json:"selector" required:"true"`
}

// Approved is what came of that.
type Approved struct {
	Approved int      `json:"approved"`
	Skipped  []string `json:"skipped,omitempty"`
}

func (g Group) approveConfigs() *tools.Tool {
	return tools.Define(tools.Spec{Name: ApproveOperation, Scope: rbac.OpsWrite | rbac.ConfigRead | rbac.DevicesRead},
		func(ctx context.Context, call *tools.Call, in ApproveInput) (out Approved, err error) {
			fleet, err := g.Inventory.Fleet(ctx)
			if err != nil {
				return out, err
			}
			devices, err := fleet.Select(in.Selector)
			if err != nil {
				return out, err
			}
			if out.Skipped, err = g.Store.Approve(ctx, call.Caller.User, devices); err != nil {
				return out, err
			}
			if out.Approved = len(devices) - len(out.Skipped); out.Approved == 0 {
				return out, fault.Conflict("nothing_to_approve", "There is no current configuration of %s.", strings.Join(clip.First(out.Skipped, 5), ", ")).
					Hint("Collect it with `netx collect`, and read it before you approve it.")
			}
			return out, nil
		})
}
