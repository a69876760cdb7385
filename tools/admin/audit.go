package admin

import (
	"context"
	"slices"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/when"
	"netx/rbac"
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
	Note       string        `json:"note,omitempty"`        // why there are no rows, if a value has none at any time
	Items      []audit.Entry `json:"items"`
}

func (g Group) listAudit() *tools.Tool {
	return tools.Define(usersSpec("listAudit"), func(ctx context.Context, call *tools.Call, in AuditQuery) (AuditPage, error) {
		filter := audit.Filter{User: in.User, Action: in.Action, Tool: in.Tool, Device: in.Device, Outcome: in.Outcome,
			Failed: in.Failed, BeforeID: in.Before, Limit: in.Limit + 1}
		if in.Since != "" {
			since, err := when.Past(in.Since, time.Now())
			if err != nil {
				return AuditPage{}, err
			}
			filter.Since = db.At(since)
		}
		var devices []string
		if in.Device != "" && call.Caller.Scopes.Has(rbac.DevicesRead) {
			fleet, err := g.Inventory.Fleet(ctx)
			if err != nil {
				return AuditPage{}, err
			}
			if d, err := fleet.Find(in.Device); err == nil {
				filter.Device = d.Name
			} else if !fault.Is(err, "managed_ne_not_found") { // the log may know one that has been removed
				return AuditPage{}, err
			}
			for _, d := range fleet.Devices {
				devices = append(devices, d.Name)
			}
		}
		entries, err := g.Audit.List(ctx, filter)
		if err == nil && len(entries) == 0 {
			note, err := g.whyNoRows(ctx, filter, devices)
			return AuditPage{Note: call.T(note), Items: entries}, err
		}
		if len(entries) > in.Limit {
			return AuditPage{NextBefore: entries[in.Limit-1].ID, Items: entries[:in.Limit]}, err
		}
		return AuditPage{Items: entries}, err
	})
}

// usualActions are no slips, even where the log has none yet.
var usualActions = []string{audit.Command, "flood", "schedule", "initialize", "tools/list", "tools/call", "prompts/list", "prompts/get", "resources/list", "resources/read"}

// whyNoRows keeps a slip from reading as "nothing happened". A value that no row holds is an error, unless netx knows
// it otherwise, and then it gets a note. With neither, the values are all in the log, but not together in that period.
func (g Group) whyNoRows(ctx context.Context, f audit.Filter, devices []string) (note i18n.Msg, err error) {
	accounts, err := g.Identity.Users(ctx)
	if err != nil {
		return note, err
	}
	var users, names []string
	for _, t := range g.Catalog.Tools {
		names = append(names, t.Name)
	}
	for _, u := range accounts {
		users = append(users, u.Name)
	}
	for _, c := range []struct {
		argument, value string
		field           audit.Field
		known           []string
	}{
		{"user", f.User, audit.ByUser, users},
		{"action", f.Action, audit.ByAction, usualActions},
		{"tool", f.Tool, audit.ByTool, names},
		{"device", f.Device, audit.ByDevice, devices},
		{"outcome", f.Outcome, audit.ByOutcome, []string{audit.OK, audit.Pending}},
	} {
		if c.value == "" {
			continue
		}
		if held, err := g.Audit.Holds(ctx, c.field, c.value); err != nil {
			return note, err
		} else if held {
			continue
		}
		note = i18n.M("No row of the audit log, at any time, has the %s %q.", c.argument, clip.Brief(c.value))
		if !slices.ContainsFunc(c.known, func(v string) bool { return strings.EqualFold(v, c.value) }) {
			return note, g.unknownValue(ctx, note, c.field, c.value, c.known)
		}
	}
	return note, nil
}

func (g Group) unknownValue(ctx context.Context, cause i18n.Msg, field audit.Field, value string, known []string) error {
	held, err := g.Audit.Values(ctx, field)
	if err != nil {
		return err
	}
	miss := fault.NotFound("audit_value_unknown", "%s", cause)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(held, known))))
	e := miss.Hint("Check its spelling.")
	if near := inventory.Near(strings.ToLower(value), all, strings.ToLower); len(near) > 0 {
		e = miss.Hint("Did you mean %s?", strings.Join(near, ", "))
	} else if len(held) > 0 {
		e = miss.Hint("The commonest there are: %s.", strings.Join(held[:min(len(held), 10)], ", "))
	}
	if field == audit.ByOutcome {
		e.Next = i18n.M("%s --failed lists every outcome but ok.", e.Next)
	}
	return e
}
