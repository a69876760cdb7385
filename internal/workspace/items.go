package workspace

import (
	"cmp"
	"context"
	"strings"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

// The lanes of items that sort by time.
const (
	dueLane    = "due"    // open tasks, by due date
	closedLane = "closed" // other tasks, by when they were closed
	timeLane   = "time"
	eventLane  = "event" // by the end of the last occurrence, as are windows
	windowLane = "window"
)

// Filed is the fields of an item that a project can hold.
type Filed struct {
	ProjectID string `json:"project_id,omitempty" doc:"The project that it belongs to."`
	Tagged
}

func (f *Filed) refs(more ...ref) []ref {
	return append([]ref{{f.ProjectID, string(Projects), true}}, more...)
}

// Project gathers the tasks, notes, milestones and events of one piece of work.
type Project struct {
	Name        string `json:"name" required:"true" doc:"Its name."`
	Description string `json:"description,omitempty" doc:"Details, in Markdown."`
	Status      string `json:"status" enum:"active,on_hold,done,archived" doc:"Its status. A new project is active."`
	Tagged
}

func (p *Project) body() *string { return &p.Description }

func (p *Project) settle(ctx context.Context, c *change) error {
	p.Status = cmp.Or(p.Status, "active")
	return cmp.Or(line("name", &p.Name, maxTitle), within("description", p.Description, maxBody), p.settleTags(ctx, c))
}

func (p *Project) facts() facts {
	return facts{title: p.Name, text: p.Description, terms: p.terms("status:"+p.Status, projectNameTerm(p.Name))}
}

func projectNameTerm(name string) string {
	return "project:" + fold(strings.Join(strings.Fields(name), " "))
}

// FindProject returns the project with an id or a name.
func (w *Space) FindProject(ctx context.Context, idOrName string) (Item[Project], error) {
	named, err := w.having(ctx, projectNameTerm(idOrName))
	switch {
	case err != nil:
		return Item[Project]{}, err
	case len(named) == 1:
		return Projects.one(ctx, w, named[0])
	case len(named) > 1:
		return Item[Project]{}, fault.Invalid("project_ambiguous", "%d projects have the name %q.", len(named), idOrName).
			Hint("Find its id with search_workspace or a list tool.")
	}
	return Projects.Get(ctx, w, idOrName)
}

// Task is something to do.
type Task struct {
	Title       string `json:"title" required:"true" doc:"Its title."`
	Description string `json:"description,omitempty" doc:"Details, in Markdown."`
	Status      string `json:"status" enum:"todo,in_progress,blocked,done,cancelled" doc:"Its status. A new task is todo."`
	Priority    string `json:"priority" enum:"low,medium,high,urgent" doc:"Its priority. A new task's is medium."`
	DueDate     string `json:"due_date,omitempty" doc:"The day that it is due: YYYY-MM-DD, today, tomorrow or +3d."`
	MilestoneID string `json:"milestone_id,omitempty" doc:"The milestone that it counts towards."`
	Filed
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

func isClosed(status string) bool { return status == "done" || status == "cancelled" }

func (t *Task) body() *string { return &t.Description }

func (t *Task) settle(ctx context.Context, c *change) error {
	t.Status, t.Priority = cmp.Or(t.Status, "todo"), cmp.Or(t.Priority, "medium")
	if !isClosed(t.Status) {
		t.ClosedAt = time.Time{}
	} else if t.ClosedAt.IsZero() {
		t.ClosedAt = c.now.UTC().Truncate(time.Second)
	}
	return cmp.Or(line("title", &t.Title, maxTitle), within("description", t.Description, maxBody), settleDay(&t.DueDate, c.now), t.settleTags(ctx, c))
}

func (t *Task) facts() facts {
	f := facts{title: t.Title, text: t.Description, terms: t.terms("status:"+t.Status, "priority:"+t.Priority),
		refs: t.refs(ref{id: t.MilestoneID, kind: string(Milestones)})}
	if isClosed(t.Status) {
		f.lane, f.moment = closedLane, db.At(t.ClosedAt)
		return f
	}
	if f.terms = append(f.terms, "status:open"); t.DueDate != "" {
		f.lane, f.moment = dueLane, dayMoment(t.DueDate)
	}
	return f
}

// Checklist is steps to tick off.
type Checklist struct {
	ItemID string `json:"item_id" required:"true" fixed:"true" doc:"The task, event or other item that it belongs to."`
	Title  string `json:"title" required:"true" doc:"Its title."`
	Steps  []Step `json:"steps" max:"100" doc:"All of its steps, in order."`
	// Check and Uncheck are edits, which are applied and not kept.
	Check   []int `json:"check,omitempty" max:"100" doc:"Steps to mark as done, by position from 1."`
	Uncheck []int `json:"uncheck,omitempty" max:"100" doc:"Steps to mark as not done, by position from 1."`
}

// Step is a line of a checklist.
type Step struct {
	Text string `json:"text" required:"true" doc:"What to do."`
	Done bool   `json:"done" doc:"Whether it is done."`
}

func (l *Checklist) settle(context.Context, *change) error {
	l.Steps = append([]Step{}, l.Steps...)
	for i := range l.Steps {
		if err := line("text", &l.Steps[i].Text, 500); err != nil {
			return err
		}
	}
	for i, position := range append(l.Check, l.Uncheck...) {
		if position < 1 || position > len(l.Steps) {
			return fault.Invalid("invalid_argument", "The checklist has no step %d.", position).Hint("It has %d, counted from 1.", len(l.Steps))
		}
		l.Steps[position-1].Done = i < len(l.Check)
	}
	l.Check, l.Uncheck = nil, nil
	return cmp.Or(given("item_id", l.ItemID), line("title", &l.Title, maxTitle))
}

func (l *Checklist) facts() facts {
	var text strings.Builder
	for _, s := range l.Steps {
		text.WriteString(s.Text + "\n")
	}
	return facts{title: l.Title, text: text.String(), refs: []ref{{id: l.ItemID, parent: true}}}
}

// Comment is a remark on an item.
type Comment struct {
	ItemID string `json:"item_id" required:"true" fixed:"true" doc:"The task, event or other item that it belongs to."`
	Body   string `json:"body" required:"true" doc:"Its text, in Markdown."`
}

func (m *Comment) settle(context.Context, *change) error {
	return cmp.Or(given("item_id", m.ItemID), given("body", m.Body), within("body", m.Body, 4*maxShort))
}

func (m *Comment) facts() facts {
	return facts{text: m.Body, refs: []ref{{id: m.ItemID, parent: true}}}
}

// Note is a page of Markdown.
type Note struct {
	Title string `json:"title" required:"true" doc:"Its title."`
	Body  string `json:"body,omitempty" doc:"Its text, in Markdown."`
	Filed
}

func (n *Note) body() *string { return &n.Body }

func (n *Note) settle(ctx context.Context, c *change) error {
	return cmp.Or(line("title", &n.Title, maxTitle), within("body", n.Body, maxBody), n.settleTags(ctx, c))
}

func (n *Note) facts() facts {
	return facts{title: n.Title, text: n.Body, terms: n.terms(), refs: n.refs()}
}

// Milestone is a goal that tasks count towards.
type Milestone struct {
	Name        string `json:"name" required:"true" doc:"Its name."`
	Description string `json:"description,omitempty" doc:"Details, in Markdown."`
	DueDate     string `json:"due_date,omitempty" doc:"The day that it is due: YYYY-MM-DD, today, tomorrow or +3d."`
	Reached     bool   `json:"reached" doc:"Whether it is reached."`
	Filed
}

func (m *Milestone) settle(ctx context.Context, c *change) error {
	return cmp.Or(line("name", &m.Name, maxTitle), within("description", m.Description, maxShort), settleDay(&m.DueDate, c.now), m.settleTags(ctx, c))
}

func (m *Milestone) facts() facts {
	return facts{title: m.Name, text: m.Description, terms: m.terms(), refs: m.refs()}
}

// TimeEntry is time spent on one day.
type TimeEntry struct {
	ItemID      string `json:"item_id,omitempty" fixed:"true" doc:"The task, project or other item that the time went to."`
	Minutes     int    `json:"minutes" required:"true" doc:"The time spent, from 1 to 1440 minutes."`
	Date        string `json:"date" doc:"The day: YYYY-MM-DD, yesterday, or by default today."`
	Description string `json:"description,omitempty" doc:"What was done."`
}

func (e *TimeEntry) settle(_ context.Context, c *change) error {
	if e.Minutes < 1 || e.Minutes > 24*60 {
		return fault.Invalid("invalid_argument", "minutes must be from 1 to 1440.").Hint("Make one entry for each day.")
	}
	e.Date = cmp.Or(e.Date, "today")
	return cmp.Or(settleDay(&e.Date, c.now), within("description", e.Description, maxShort))
}

func (e *TimeEntry) facts() facts {
	return facts{text: cmp.Or(e.Description, e.Date), refs: []ref{{id: e.ItemID, parent: true}}, lane: timeLane, moment: dayMoment(e.Date)}
}
