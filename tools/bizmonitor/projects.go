package bizmonitor

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/platform/vendors"
	"netx/tools"
)

// Project is a cutover on the wire.
type Project struct {
	ID           string           `json:"id"`
	Name         string           `json:"name"`
	Status       cutover.Status   `json:"status"`
	Verdict      cutover.Decision `json:"verdict"`
	WaveID       string           `json:"batch_id,omitempty"` // of the wave that was started last
	Note         string           `json:"note,omitempty"`
	Old          string           `json:"old_ne"`
	New          string           `json:"new_ne"`
	TemplateID   string           `json:"monitor_template_id"`
	TemplateName string           `json:"monitor_template_name"`
	OldTask      string           `json:"old_task_id"`
	NewTask      string           `json:"new_task_id"`
	OldFastTask  string           `json:"old_hf_task_id"`
	NewFastTask  string           `json:"new_hf_task_id"`
	Interval     int              `json:"hf_interval_sec"`
	From         db.Time          `json:"hf_start_at"`
	To           db.Time          `json:"hf_end_at"`
	UpdatedAt    db.Time          `json:"updated_at"`
}

// principal is the device that stands for a side: the first that isn't on both, if there is one.
func principal(p *cutover.Plan, old bool) cutover.Member {
	side := p.Side(old)
	return side[max(0, slices.IndexFunc(side, func(m cutover.Member) bool { return m.Old != m.New }))]
}

func sideName(side []cutover.Member) string {
	if len(side) == 1 {
		return side[0].Name + " (" + side[0].Host + ")"
	}
	return cutover.Names(side)
}

func project(b cutover.Board) Project {
	c, plan := b.Cutover, b.Cutover.Plan.V
	old, fresh := principal(plan, true), principal(plan, false)
	p := Project{ID: c.ID, Name: c.Name, Status: c.Status, Verdict: b.Decision(), Note: c.Note, Old: sideName(plan.Side(true)), New: sideName(plan.Side(false)),
		TemplateID: plan.Template.Name, TemplateName: plan.Template.Name, OldTask: taskID(c, old, false), NewTask: taskID(c, fresh, false),
		OldFastTask: taskID(c, old, true), NewFastTask: taskID(c, fresh, true), Interval: c.Sampling.V.Every,
		From: db.Time(c.Sampling.V.From), To: db.Time(c.Sampling.V.To), UpdatedAt: c.UpdatedAt}
	if b.Wave != nil {
		p.WaveID = b.Wave.ID
	}
	return p
}

// A post is one device's full captures in a cutover, or its fast samples.
type post struct {
	board  cutover.Board
	member cutover.Member
	fast   bool
}

const fastSuffix = "-hf"

func taskID(c *cutover.Cutover, m cutover.Member, fast bool) string {
	id := c.ID + "-" + strconv.Itoa(slices.Index(c.Plan.V.Members, m)+1)
	if fast {
		id += fastSuffix
	}
	return id
}

func posts(b cutover.Board) (all []post) {
	for _, m := range b.Cutover.Plan.V.Members {
		all = append(all, post{b, m, false}, post{b, m, true})
	}
	return all
}

func (g Group) post(ctx context.Context, id string) (post, error) {
	ref, _, _ := strings.Cut(id, "-")
	b, err := g.Store.Board(ctx, ref, "")
	if err != nil && !fault.Is(err, "project_not_found") {
		return post{}, err
	} else if err == nil {
		for _, p := range posts(b) {
			if taskID(b.Cutover, p.member, p.fast) == id {
				return p, nil
			}
		}
	}
	return post{}, fault.NotFound("task_not_found", "There is no task %q.", id).Hint("listBizMonitors, or `netx cutover list`, lists them.")
}

func (p post) batches() cutover.BatchQuery {
	q := cutover.BatchQuery{CutoverID: p.board.Cutover.ID, DeviceID: p.member.ID, Phases: []cutover.Phase{cutover.Before, cutover.After}, Limit: 1}
	if p.fast {
		q.Phases = []cutover.Phase{cutover.Sample}
	}
	return q
}

type task struct {
	ID         string     `json:"id"`
	ProjectID  string     `json:"project_id"`
	Source     string     `json:"source"`
	NeID       string     `json:"ne_id"`
	Name       string     `json:"ne_name"`
	Host       string     `json:"ne_ip"`
	Vendor     string     `json:"vendor"`
	DeviceType string     `json:"device_type"`
	Purpose    string     `json:"purpose"`
	Status     string     `json:"status"`
	Interval   int        `json:"interval_sec"`
	Running    bool       `json:"collect_running"`
	LastError  string     `json:"last_error"`
	StartedAt  db.Time    `json:"last_collect_started_at"`
	EndedAt    db.Time    `json:"last_collect_ended_at"`
	Items      []taskItem `json:"items,omitempty"`
}

type taskItem struct {
	ID      string `json:"id"`
	Profile string `json:"source_profile_id"`
	Title   string `json:"title"`
}

func (p post) task() task {
	c, m := p.board.Cutover, p.member
	t := task{ID: taskID(c, m, p.fast), ProjectID: c.ID, Source: "managed", NeID: m.ID, Name: m.Name, Host: m.Host, Vendor: vendors.ByID(m.Platform).Vendor,
		DeviceType: m.Platform, Purpose: "portrait", Status: "paused"}
	if p.fast {
		if t.Purpose, t.Interval = "cutover_hf", c.Sampling.V.Every; c.Sampling.V.On(p.board.Wave, db.Now()) {
			t.Status = "running"
		}
	}
	return t
}

// lately is the task with how its last collection went.
func (g Group) lately(ctx context.Context, call *tools.Call, p post) (task, error) {
	t := p.task()
	batches, _, err := g.Store.Batches(ctx, p.batches())
	for _, b := range batches {
		t.Running, t.LastError, t.StartedAt, t.EndedAt = b.Status == cutover.Running, message(call, b), b.StartedAt, b.EndedAt
	}
	return t, err
}

func (g Group) boards(ctx context.Context) ([]cutover.Board, error) {
	all, err := g.Store.List(ctx)
	boards := make([]cutover.Board, len(all))
	for i, c := range all {
		if boards[i], err = g.Store.BoardOf(ctx, c); err != nil {
			break
		}
	}
	return boards, err
}

// MonitorsInput is the arguments of listBizMonitors.
type MonitorsInput struct {
	Kind    string `json:"kind,omitempty" default:"all" enum:"all,projects,tasks" doc:"projects are cutovers; tasks are their devices' collections."`
	Purpose string `json:"purpose,omitempty" doc:"Of tasks: portrait (full captures) or cutover_hf (fast samples)."`
	Status  string `json:"status,omitempty" doc:"draft, active or done for a project; running or paused for a task."`
	Q       string `json:"q,omitempty" doc:"Part of an id, name, note, device or vendor, in any case."`
	Paging
}

// Monitors is its result.
type Monitors struct {
	Kind   string `json:"kind"`
	Counts struct {
		Projects         int `json:"projects"`
		Tasks            int `json:"tasks"`
		ProjectsReturned int `json:"projects_returned"`
		TasksReturned    int `json:"tasks_returned"`
	} `json:"counts"`
	Next       string    `json:"next"`
	NextOffset int       `json:"-"` // of the projects, if there are more
	Projects   []Project `json:"projects"`
	Tasks      []task    `json:"tasks"`
}

func (g Group) listMonitors() *tools.Tool {
	return tools.Define(reader("listBizMonitors",
		i18n.M("Start here for a cutover or maintenance: list the projects, newest first, each with its verdict and the batch_id for getBizMonitorBoard, and the tasks that collect from their devices. Reaches no router."),
	), func(ctx context.Context, call *tools.Call, in MonitorsInput) (Monitors, error) {
		boards, err := g.boards(ctx)
		if err != nil {
			return Monitors{}, err
		}
		fits := func(status string, texts ...string) bool {
			return (in.Status == "" || strings.EqualFold(in.Status, status)) && strings.Contains(strings.ToLower(strings.Join(texts, "\n")), strings.ToLower(in.Q))
		}
		var projects []Project
		var found []post
		for _, b := range boards {
			c := b.Cutover
			texts := []string{c.ID, c.Name, c.Note}
			for _, p := range posts(b) {
				t := p.task()
				own := []string{t.ID, c.Name, t.NeID, t.Name, t.Host, t.Vendor, t.DeviceType}
				if texts = append(texts, own...); in.Kind != "projects" && fits(t.Status, own...) && strings.EqualFold(cmp.Or(in.Purpose, t.Purpose), t.Purpose) {
					found = append(found, p)
				}
			}
			if in.Kind != "tasks" && fits(string(c.Status), texts...) {
				projects = append(projects, project(b))
			}
		}
		var tasks []task
		for _, p := range window(in.Paging, found) {
			t, err := g.lately(ctx, call, p)
			if err != nil {
				return Monitors{}, err
			}
			tasks = append(tasks, t)
		}
		share := room
		if in.Kind == "all" {
			share /= 2
		}
		out := Monitors{Kind: in.Kind, Projects: fit(in.Paging, window(in.Paging, projects), share), Tasks: fit(in.Paging, tasks, share)}
		out.Counts.Projects, out.Counts.Tasks, out.Counts.ProjectsReturned, out.Counts.TasksReturned = len(projects), len(found), len(out.Projects), len(out.Tasks)
		if next := in.Offset + len(out.Projects); next < len(projects) {
			out.NextOffset = next
		}
		out.Next = cmp.Or(moreOf(call, in.Paging, "projects", len(out.Projects), len(projects))+moreOf(call, in.Paging, "tasks", len(out.Tasks), len(found)),
			call.T(i18n.M("getBizMonitorBoard takes a project's batch_id.")))
		return out, nil
	})
}

// moreOf is more for one of several lists in an answer.
func moreOf(call *tools.Call, p Paging, kind string, shown, total int) string {
	if next := more(call, p, shown, total); next != "" {
		return "kind=" + kind + ": " + next + " "
	}
	return ""
}
