package automation

import (
	"cmp"
	"context"

	"netx/i18n"
	"netx/internal/checks"
	"netx/internal/db"
	"netx/rbac"
	"netx/tools"
)

// Finding is a finding on the wire.
type Finding struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Title    string `json:"title"`
	Device   string `json:"device"`
	*Detail
}

// Detail is the rest of a finding.
type Detail struct {
	Check     string  `json:"check"`
	Category  string  `json:"category"`
	Status    string  `json:"status"`
	Evidence  string  `json:"evidence"`
	Advice    string  `json:"advice,omitempty"`
	FirstSeen db.Time `json:"first_seen"`
	// LastSeen is given only where the last run didn't confirm the finding.
	LastSeen   db.Time `json:"last_seen,omitzero"`
	ResolvedAt db.Time `json:"resolved_at,omitzero"`
}

// Describe puts a finding in a language, without what it quotes of a configuration unless scopes cover that.
func Describe(f checks.Finding, scopes rbac.Scopes, lang i18n.Lang) Finding {
	if f.Evidence = f.EvidenceIn(lang); f.Quoted && !scopes.Has(rbac.ConfigRead) {
		f.Subject, f.Evidence = "", i18n.M("Left out: it quotes the configuration, which needs the scope config:read.").In(lang)
	}
	words := f.In(lang)
	out := Finding{f.ID, f.Severity, words.Label, f.Device,
		&Detail{Check: f.Slug, Category: f.Category, Status: f.Status, Evidence: f.Evidence, Advice: words.Advice, FirstSeen: f.First}}
	if f.Subject != "" {
		out.Title += ": " + f.Subject
	}
	if f.Unconfirmed {
		out.LastSeen = f.Last
	} else if f.Status == checks.Resolved {
		out.ResolvedAt = f.Last
	}
	return out
}

// Findings is a page of findings.
type Findings struct {
	Total      int            `json:"total"`
	BySeverity map[string]int `json:"by_severity"`
	Coverage
	NextOffset int       `json:"next_offset,omitempty"`
	Next       string    `json:"next,omitempty"`
	Findings   []Finding `json:"findings"`

	Categories []string `json:"-"`
}

const usualLimit = 50

// findings gives a page. With no limit it keeps to the budget, beside the rest of the answer.
func findings(call *tools.Call, r *checks.Report, f checks.Filter, detail bool, rest any) Findings {
	asked := f.Limit
	f.Limit = cmp.Or(asked, usualLimit)
	found := r.Findings(f)
	out := Findings{Total: found.Total, BySeverity: map[string]int{}, Coverage: cover(call, r, f), Findings: []Finding{}, Categories: r.Categories()}
	for rank, n := range found.BySeverity {
		out.BySeverity[checks.Severities[rank]] = n
	}
	beside, _ := tools.Marshal([]any{out, rest}) // plain fields always encode
	for _, finding := range found.Findings {
		wire := Describe(finding, call.Caller.Scopes, call.Lang)
		if !detail {
			wire.Detail = nil
		}
		out.Findings = append(out.Findings, wire)
	}
	if asked == 0 {
		out.Findings = out.Findings[:tools.Within(out.Findings, tools.Budget-300-len(beside))]
	}
	if end := f.Offset + len(out.Findings); end < out.Total {
		out.NextOffset = end
		out.Next = call.T(i18n.M("Partial: %d of %d findings. Call query_findings with offset=%d, or ask more narrowly.", len(out.Findings), out.Total, end))
	}
	return out
}

type findingsInput struct {
	Severity string `json:"severity" enum:"info,low,medium,high,critical" doc:"Only findings of this severity."`
	Category string `json:"category" doc:"Such as routing, wan, switching, hardware, drift or compliance."`
	RunID    string `json:"run_id" doc:"Only what this run found. If left out, all that is open after your runs."`
	Limit    int    `json:"limit" min:"1" max:"200" doc:"Findings to give. If left out, 50, or as many as fit in 9.5 KB."`
	Offset   int    `json:"offset" min:"0" max:"100000000" doc:"Findings to skip: the next_offset of the last answer."`
	Device   string `json:"device" doc:"Only on the device of this name."`
	Check    string `json:"check" doc:"Only of this script's slug, or of this profile's rules."`
	Status   string `json:"status" enum:"new,continuing,resolved" doc:"If left out, the new and the continuing."`
	Detail   bool   `json:"detail" doc:"Add each finding's evidence, advice and status."`
}

// Result is the envelope of query_findings and list_compliance_scores.
type Result[T any] struct {
	Result T `json:"result"`
}

func (g Group) queryFindings() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "query_findings", Group: tools.Automation, Scope: rbac.FindingsRead, ReadOnly: true, Bare: true,
		Description: i18n.M("List what your runs of checks have found, the most severe first. Read last_run_at and unchecked first: no findings is good news only for what was checked."),
	}, func(ctx context.Context, call *tools.Call, in findingsInput) (out Result[Findings], err error) {
		report, err := g.Store.Report(ctx, call.Caller.UserID, in.RunID)
		if err != nil {
			return out, err
		}
		f := checks.Filter{Severity: in.Severity, Category: in.Category, Check: in.Check, Device: in.Device, Status: in.Status, Offset: in.Offset, Limit: in.Limit}
		if err := report.Verify(f); err != nil {
			return out, err
		}
		return Result[Findings]{findings(call, report, f, in.Detail, nil)}, nil
	})
}
