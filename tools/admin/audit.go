package admin

import (
	"context"
	"time"

	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/when"
	"netx/tools"
)

// AuditQuery is the arguments of listAudit.
type AuditQuery struct {
	User    string `json:"user,omitempty"`
	Action  string `json:"action,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Device  string `json:"device,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Since   string `json:"since,omitempty"`
	Before  int64  `json:"before,omitempty"`
	Limit   int    `json:"limit" default:"100" min:"1" max:"100000"`
}

// AuditPage is rows of the audit log, newest first.
type AuditPage struct {
	NextBefore int64         `json:"next_before,omitempty"` // set if there are older rows
	Items      []audit.Entry `json:"items"`
}

func (g Group) listAudit() *tools.Tool {
	return tools.Define(usersSpec("listAudit"), func(ctx context.Context, _ *tools.Call, in AuditQuery) (AuditPage, error) {
		filter := audit.Filter{User: in.User, Action: in.Action, Tool: in.Tool, Device: in.Device, Outcome: in.Outcome,
			Failed: in.Failed, BeforeID: in.Before, Limit: in.Limit + 1}
		if in.Since != "" {
			since, err := when.Past(in.Since, time.Now())
			if err != nil {
				return AuditPage{}, err
			}
			filter.Since = db.At(since)
		}
		entries, err := g.Audit.List(ctx, filter)
		if len(entries) > in.Limit {
			return AuditPage{entries[in.Limit-1].ID, entries[:in.Limit]}, err
		}
		return AuditPage{Items: entries}, err
	})
}
