package workspace

import (
	"context"
	"strings"

	"netx/i18n"
	"netx/internal/workspace"
	"netx/rbac"
	"netx/tools"
)

type (
	taskPage    = workspace.Page[workspace.Item[workspace.Task]]
	projectPage = workspace.Page[workspace.Item[workspace.Project]]
)

// whole is the page of a resource. Its list tool takes the cursor for the rest.
var whole = workspace.Within(workspace.PageBudget)

func resource[In, Out any](g Group, name, uri string, description i18n.Msg, read func(context.Context, *workspace.Space, In) (Out, error)) *tools.Tool {
	spec := reads(name, description)
	spec.URI = uri
	if strings.Contains(uri, "{") {
		spec.Complete = g.completeProject
	}
	return tools.Resource(spec, inSpace(g, name, read))
}

func inProject(id string) workspace.FiledFilter { return workspace.FiledFilter{ProjectID: id} }

func (g Group) resources() []*tools.Tool {
	return []*tools.Tool{
		resource(g, "workspace-summary", "netx://workspace/summary", i18n.M("Your workspace at a glance."),
			func(ctx context.Context, w *workspace.Space, _ none) (workspace.Summary, error) {
				return w.Summary(ctx, 7)
			}),
		resource(g, "projects", "netx://projects/all", i18n.M("Your projects. list_projects takes its next_cursor."),
			func(ctx context.Context, w *workspace.Space, _ none) (projectPage, error) {
				return workspace.Projects.List(ctx, w, workspace.ProjectFilter{}, whole)
			}),
		resource(g, "tasks-today", "netx://tasks/today", i18n.M("Your open tasks that are overdue or due today, in your time zone. list_tasks with due_until=today takes its next_cursor."),
			func(ctx context.Context, w *workspace.Space, _ none) (taskPage, error) {
				return workspace.Tasks.List(ctx, w, workspace.TaskFilter{DueUntil: "today"}, whole)
			}),
		resource(g, "calendar-upcoming", "netx://calendar/upcoming", i18n.M("Your events and windows of the next 30 days. list_events takes its next_cursor."),
			func(ctx context.Context, w *workspace.Space, _ none) (workspace.Calendar, error) {
				return w.Calendar(ctx, workspace.EventFilter{}, whole)
			}),
		resource(g, "project-tasks", "netx://projects/{id}/tasks", i18n.M("The tasks of one project. list_tasks with project_id takes its next_cursor."),
			func(ctx context.Context, w *workspace.Space, in byID) (taskPage, error) {
				return workspace.Tasks.List(ctx, w, workspace.TaskFilter{FiledFilter: inProject(in.ID)}, whole)
			}),
		// Whoever reads alarms is an audience for these, with or without a workspace.
		tools.Resource(tools.Spec{Name: "publications", URI: "netx://alarms/publications", Group: tools.Ops, Scope: rbac.AlarmsRead,
			Description: i18n.M("The maintenance windows and handover notes that users have published.")},
			func(ctx context.Context, call *tools.Call, _ none) (Publications, error) {
				return g.publications(ctx, call, publicationsInput{workspace.PublicationFilter{Whole: true}, whole})
			}),
	}
}

// completeProject suggests projects: ids for the resource's id, and names for a prompt.
func (g Group) completeProject(ctx context.Context, call *tools.Call, argument, typed string) ([]string, error) {
	projects, err := workspace.Projects.List(ctx, g.Store.Of(call.Caller), workspace.ProjectFilter{}, workspace.Paging{Limit: 1000})
	var values []string
	for _, p := range projects.Items {
		if typed := strings.ToLower(typed); !strings.HasPrefix(p.ID, typed) && !strings.Contains(strings.ToLower(p.Fields.Name), typed) {
			continue
		}
		if argument == "id" {
			values = append(values, p.ID)
		} else {
			values = append(values, p.Fields.Name)
		}
	}
	return values, err
}
