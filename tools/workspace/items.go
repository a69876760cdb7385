package workspace

import (
	"context"

	"netx/i18n"
	"netx/internal/workspace"
	"netx/tools"
)

type (
	projectList struct {
		workspace.ProjectFilter
		workspace.Paging
	}
	taskList struct {
		workspace.TaskFilter
		workspace.Paging
	}
	partList struct {
		workspace.PartFilter
		workspace.Paging
	}
	filedList struct {
		workspace.FiledFilter
		workspace.Paging
	}
	tagList struct {
		workspace.TextFilter
		workspace.Paging
	}
	eventList struct {
		workspace.EventFilter
		workspace.Paging
	}
	timeList struct {
		workspace.TimeFilter
		workspace.Paging
	}
	linkList struct {
		workspace.LinkFilter
		workspace.Paging
	}
)

// itemTools declares each kind's tools. A kind has no get if its list gives it whole.
func (g Group) itemTools() []*tools.Tool {
	projects := kind[workspace.Project]{g, workspace.Projects, i18n.M("a project")}
	tasks := kind[workspace.Task]{g, workspace.Tasks, i18n.M("a task")}
	checklists := kind[workspace.Checklist]{g, workspace.Checklists, i18n.M("a checklist")}
	comments := kind[workspace.Comment]{g, workspace.Comments, i18n.M("a comment")}
	notes := kind[workspace.Note]{g, workspace.Notes, i18n.M("a note")}
	tags := kind[workspace.Tag]{g, workspace.Tags, i18n.M("a tag")}
	milestones := kind[workspace.Milestone]{g, workspace.Milestones, i18n.M("a milestone")}
	events := kind[workspace.Event]{g, workspace.Events, i18n.M("an event or a whole series")}
	entries := kind[workspace.TimeEntry]{g, workspace.TimeEntries, i18n.M("a time entry")}
	links := kind[workspace.Link]{g, workspace.Links, i18n.M("a link")}
	return []*tools.Tool{
		list[projectList](projects, "list_projects", i18n.M("List your projects, newest first. get_project has the whole description.")),
		projects.create(i18n.M("Start a project, which gathers the tasks, notes, milestones and events of one piece of work.")),
		projects.get(), projects.update(), projects.delete(),

		list[taskList](tasks, "list_tasks", i18n.M("List your tasks, newest first. get_task has the whole description.")),
		tasks.create(i18n.M("Add a task, such as the follow-up of an investigation. create_link ties it to an alarm or a device.")),
		tasks.get(), tasks.update(), tasks.delete(),

		list[partList](checklists, "list_checklists", i18n.M("List your checklists with their steps, newest first.")),
		checklists.create(i18n.M("Add a checklist to a task, a window or another item.")),
		checklists.update(), checklists.delete(),

		list[partList](comments, "list_comments", i18n.M("List your comments, newest first.")),
		comments.create(i18n.M("Comment on a task or another item.")),
		comments.update(), comments.delete(),

		list[filedList](notes, "list_notes", i18n.M("List your notes, newest first. get_note has the whole text.")),
		notes.create(i18n.M("Write a note in Markdown, such as a handover. It is private until you publish it.")),
		notes.get(), notes.update(), notes.delete(),

		list[tagList](tags, "list_tags", i18n.M("List your tags.")),
		tags.create(i18n.M("Make a tag. Naming one on an item makes it too.")),
		tags.update(), tags.delete(),

		list[filedList](milestones, "list_milestones", i18n.M("List your milestones. list_tasks gives the tasks of one.")),
		milestones.create(i18n.M("Add a milestone, which tasks count towards.")),
		milestones.update(), milestones.delete(),

		define(g, reads("list_events", i18n.M("List your events and maintenance windows in a span of time, with each occurrence of those that repeat.")),
			func(ctx context.Context, w *workspace.Space, in eventList) (workspace.Calendar, error) {
				return w.Calendar(ctx, in.EventFilter, in.Paging)
			}),
		events.create(i18n.M("Add a calendar event. With a selector it is a maintenance window: you see those devices' alarms marked as expected, never hidden.")),
		events.get(), events.update(), events.delete(),

		list[timeList](entries, "list_time_entries", i18n.M("List the time that you logged, newest first.")),
		entries.create(i18n.M("Log time spent.")),
		entries.update(), entries.delete(),

		list[linkList](links, "list_links", i18n.M("List an item's links, or the items that link to a device, alarm, finding or cutover, with each target's present state.")),
		links.create(i18n.M("Link an item to a device, an alarm (by its alarm_key), a finding or a cutover. It needs the scope that reads the target.")),
		links.delete(),
	}
}
