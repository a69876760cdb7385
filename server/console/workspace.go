package console

import (
	"net/url"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/workspace"
	"netx/rbac"
	space "netx/tools/workspace"
)

// itemKind is what the pages of tasks, notes and events have in common.
type itemKind[T any] struct {
	of     workspace.Kind[T]
	path   string   // of its list
	fields []string // of its form
}

// written takes the fields that a form has, the empty ones too, since those clear a value.
// A field is left out if the form says, as was_NAME, that it started with the same value.
func (r *request) written(names ...string) fields {
	f := fields{}
	for _, name := range names {
		value, was := strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"), r.PostForm["was_"+name]
		if (name == "tags" || name == "except") && strings.TrimSpace(value) == "" {
			value = "[]"
		}
		if r.PostForm.Has(name) && !slices.Contains(was, value) {
			f[name] = value
		}
	}
	return f
}

func (k itemKind[T]) create(r *request) (space.Answer[T], error) {
	return run[space.Answer[T]](r, "create_"+string(k.of), r.written(k.fields...))
}

// createAndOpen is the action of a form for a new item.
func (k itemKind[T]) createAndOpen(r *request) (any, error) {
	item, err := k.create(r)
	return redirect(k.path + "/" + item.ID), err
}

func (k itemKind[T]) get(r *request) (space.Answer[T], error) {
	return run[space.Answer[T]](r, "get_"+string(k.of), fields{"id": r.PathValue("id")})
}

// update refuses a form that is older than the item. The page then shows the item as it is beside what was typed.
func (k itemKind[T]) update(r *request) (any, error) {
	_, err := run[any](r, "update_"+string(k.of), r.written(k.fields...).with("id", r.PostFormValue("id"), "version", r.PostFormValue("version")))
	return i18n.M("It is saved."), err
}

// itemActions are those of an item's own page.
func (k itemKind[T]) itemActions() map[string]action {
	return map[string]action{
		"save": k.update,
		"delete": func(r *request) (any, error) {
			moved, err := run[workspace.Moved](r, "delete_"+string(k.of), fields{"id": r.PathValue("id")})
			return redirect(k.path + "?" + url.Values{"deleted": {moved.ID}}.Encode()), err
		},
		"publish": do("publish_item", i18n.M("A copy is published to everyone who reads alarms."), "id"),
	}
}

// listActions are those of the list's page.
func (k itemKind[T]) listActions(create action) map[string]action {
	return map[string]action{
		"create": create,
		"restore": func(r *request) (any, error) {
			moved, err := run[workspace.Moved](r, "restore_item", r.fields("id"))
			return redirect(k.path + "/" + moved.ID), err
		},
		"withdraw": do("withdraw_publication", i18n.M("The copy is withdrawn."), "id"),
	}
}

type itemPage[T any] = workspace.Page[workspace.Item[T]]

var (
	tasks = itemKind[workspace.Task]{workspace.Tasks, "/tasks", []string{"title", "description", "status", "priority", "due_date", "tags"}}
	notes = itemKind[workspace.Note]{workspace.Notes, "/notes", []string{"title", "body", "tags"}}
)

func taskPages() []*page {
	title, onList, onTask := i18n.M("Tasks"), tasks.listActions(addTask), tasks.itemActions()
	onList["save"] = tasks.update
	onTask["comment"] = func(r *request) (any, error) {
		return run[any](r, "create_comment", r.written("body").with("item_id", r.PathValue("id")))
	}
	onTask["step"] = func(r *request) (any, error) {
		step := r.fields("id", "version")
		for name, position := range r.fields("check", "uncheck") {
			step[name] = "[" + position + "]"
		}
		return run[any](r, "update_checklist", step)
	}
	return []*page{
		{path: tasks.path, title: title, template: "tasks", section: workSection, scope: rbac.WorkspaceRead, load: loadTasks, actions: onList},
		{path: tasks.path + "/{id}", title: title, template: "task", load: loadTask, actions: onTask},
	}
}

func addTask(r *request) (any, error) {
	_, err := tasks.create(r)
	return i18n.M("The task is added."), err
}

type taskList struct {
	Summary workspace.Summary
	List    itemPage[workspace.Task]
}

func loadTasks(r *request) (_ any, err error) {
	var l taskList
	if l.Summary, err = run[workspace.Summary](r, "get_summary", nil); err != nil {
		return nil, err
	}
	filter := fields{"status": "open", "limit": "50"}
	for _, name := range []string{"status", "query", "tag", "due_from", "due_until", "cursor"} { // not r.fields: the forms have a status too
		if query := r.URL.Query(); query.Has(name) {
			filter[name] = query.Get(name)
		}
	}
	l.List, err = run[itemPage[workspace.Task]](r, "list_tasks", filter)
	return l, err
}

type taskDetail struct {
	Task       space.Answer[workspace.Task]
	Checklists itemPage[workspace.Checklist]
	Comments   itemPage[workspace.Comment]
	Links      itemPage[workspace.Link]
}

func loadTask(r *request) (_ any, err error) {
	var t taskDetail
	if t.Task, err = tasks.get(r); err != nil {
		return nil, err
	}
	r.title = i18n.Msg{Literal: t.Task.Fields.Title}
	parts := fields{"item_id": t.Task.ID, "limit": "200"}
	if t.Checklists, err = run[itemPage[workspace.Checklist]](r, "list_checklists", parts); err != nil {
		return nil, err
	}
	if t.Links, err = run[itemPage[workspace.Link]](r, "list_links", parts); err != nil {
		return nil, err
	}
	t.Comments, err = run[itemPage[workspace.Comment]](r, "list_comments", parts.with("cursor", r.FormValue("cursor")))
	return t, err
}

func notePages() []*page {
	title := i18n.M("Notes")
	return []*page{
		{path: notes.path, title: title, template: "notes", section: workSection, scope: rbac.WorkspaceRead, load: loadNotes, actions: notes.listActions(notes.createAndOpen)},
		{path: notes.path + "/{id}", title: title, template: "note", actions: notes.itemActions(), load: func(r *request) (any, error) {
			note, err := notes.get(r)
			if err == nil {
				r.title = i18n.Msg{Literal: note.Fields.Title}
			}
			return note, err
		}},
	}
}

func publications(r *request, kind string) (space.Publications, error) {
	return run[space.Publications](r, "list_publications", fields{"kind": kind, "whole": "true", "limit": "20", "cursor": r.FormValue("published")})
}

func loadNotes(r *request) (_ any, err error) {
	var n struct {
		List      itemPage[workspace.Note]
		Published space.Publications
	}
	if n.List, err = run[itemPage[workspace.Note]](r, "list_notes", r.fields("query", "tag", "cursor").with("limit", "30")); err != nil {
		return nil, err
	}
	n.Published, err = publications(r, "note")
	return n, err
}
