package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/workspace"
	"netx/rbac"
	"netx/tools"
	workspacetools "netx/tools/workspace"
)

func (a *App) openWorkspace(context.Context) error {
	a.Workspace = workspace.New(a.DB, a.Inventory)
	a.Workspace.Resolvers[workspace.AlarmTarget] = workspace.Resolver{Scope: rbac.AlarmsRead, Resolve: a.resolveAlarm}
	a.Workspace.Resolvers[workspace.CutoverTarget] = workspace.Resolver{Scope: rbac.CutoversRead, Resolve: a.resolveCutover}
	a.Workspace.Resolvers[workspace.FindingTarget] = workspace.Resolver{Scope: rbac.FindingsRead, Resolve: a.resolveFinding}
	a.Alarms.Expect(a.Workspace.Windows)
	a.Catalog.Add(workspacetools.Group{Store: a.Workspace}.Tools()...)
	a.Schedule.Every("workspace purge", time.Hour, a.Workspace.Purge)
	return nil
}

func (a *App) resolveAlarm(ctx context.Context, ref string) (workspace.Target, error) {
	found, err := a.Alarms.Latest(ctx, ref)
	state := fmt.Sprint(found.Severity, " since ", found.RaisedAt)
	if found.ClearedAt != 0 {
		state = fmt.Sprint("cleared at ", found.ClearedAt)
	}
	return workspace.Target{ID: found.Key, Label: fmt.Sprintf("%s, %s: %s", found.Host, state, found.Cause)}, err
}

// demoWorkspace is the first admin's workspace in the demo, as calls. $name is the id that the call of that name made.
var demoWorkspace = []struct{ name, tool, arguments string }{
	{"$project", "create_project", `{"name": "South ring upgrade", "description": "Bring the southern aggregation routers to the current release.", "tags": ["upgrade"]}`},
	{"$milestone", "create_milestone", `{"name": "Both routers upgraded", "project_id": "$project", "due_date": "+14d"}`},
	{"$optic", "create_task", `{"title": "Check the optics between core-1 and agg-1", "priority": "urgent", "due_date": "today", "status": "in_progress", "tags": ["follow-up"]}`},
	{"", "create_link", `{"item_id": "$optic", "target_kind": "device", "target": "agg-1"}`},
	{"", "create_comment", `{"item_id": "$optic", "body": "The field team has a spare module."}`},
	{"", "create_time_entry", `{"item_id": "$optic", "minutes": 45, "description": "Compared the levels at both ends."}`},
	{"", "create_task", `{"title": "Get the release approved", "status": "done", "project_id": "$project", "milestone_id": "$milestone"}`},
	{"", "create_task", `{"title": "Renew the support contract for agg-4", "status": "blocked", "due_date": "yesterday", "project_id": "$project"}`},
	{"$upgrade", "create_task", `{"title": "Upgrade agg-2", "priority": "high", "due_date": "tomorrow", "project_id": "$project", "milestone_id": "$milestone"}`},
	{"", "create_checklist", `{"item_id": "$upgrade", "title": "Before the reload", "steps": [{"text": "Save the configuration", "done": true},
		{"text": "Record the BGP and IS-IS neighbours"}, {"text": "Confirm console access"}]}`},
	{"$window", "create_event", `{"title": "Upgrade agg-2", "start": "tomorrow 22:00", "end": "tomorrow 23:30", "selector": "agg-2", "project_id": "$project"}`},
	{"", "publish_item", `{"id": "$window"}`},
	{"", "create_event", `{"title": "Shift handover", "start": "today 08:00", "end": "today 08:15", "recurrence": "FREQ=DAILY"}`},
	{"$handover", "create_note", `{"title": "Night shift handover", "body": "## Open\n\n- The optics on **agg-1** need a look.\n\n## Planned\n\n- agg-2 reloads tomorrow at 22:00."}`},
	{"", "publish_item", `{"id": "$handover"}`},
}

func (a *App) serveWorkspace(ctx context.Context, s *Serving) error {
	if s.Demo == nil || !s.Demo.First {
		return nil
	}
	admin, err := a.Identity.Local(ctx, "")
	if err != nil {
		return err
	}
	var ids []string
	for _, step := range demoWorkspace {
		arguments := []byte(strings.NewReplacer(ids...).Replace(step.arguments))
		result := a.Pipeline.Run(ctx, &tools.Call{Caller: admin, Client: "demo", Groups: tools.Workspace}, step.tool, arguments)
		if result.Failure != nil {
			return result.Failure
		}
		if step.name != "" {
			ids = append(ids, step.name, gjson.Get(result.Text, "data.id").Str)
		}
	}
	return nil
}
