package bizmonitor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
	"netx/tools"
)

type contextInput struct {
	ProjectID string `json:"project_id" doc:"The cutover's id or name."`
	TaskID    string `json:"task_id" doc:"A task's id, which also finds its project."`
	MetricID  string `json:"metric_id" doc:"Give the full rules of this metric's sheets."`
	Offset    int    `json:"offset" min:"0" doc:"Rows of the port map to skip."`
}

type projectDetail struct {
	Project
	MappingID   string         `json:"mapping_id,omitempty"`
	Metrics     []string       `json:"collect_metric_ids"`
	Effective   []string       `json:"collect_metric_ids_effective"`
	Intervals   map[string]int `json:"metric_interval_sec"`
	OldBaseline string         `json:"old_baseline_batch_id"`
	NewBaseline string         `json:"new_baseline_batch_id"`
	CreatedAt   db.Time        `json:"created_at"`
}

type portMapping struct {
	ID    string         `json:"id"`
	Total int            `json:"total"`
	Next  string         `json:"next,omitempty"`
	Rows  []cutover.Move `json:"rows"`
}

type wireSheet struct {
	MetricID string `json:"metric_id"`
	cutover.Sheet
}

type monitorContext struct {
	Project projectDetail `json:"project"`
	Monitor struct {
		ID        string   `json:"id"`
		Name      string   `json:"name"`
		Note      string   `json:"note,omitempty"`
		CompareID string   `json:"compare_template_id"`
		Available []string `json:"available_metric_ids"`
	} `json:"monitor_template"`
	Compare struct {
		ID        string             `json:"id"`
		Name      string             `json:"name"`
		Next      string             `json:"next,omitempty"`
		Sheets    []wireSheet        `json:"metrics"`
		PortRules []cutover.PortRule `json:"iface_normalize_rules"`
	} `json:"compare_template"`
	Mapping *portMapping    `json:"port_mapping"`
	Task    *task           `json:"task"`
	Tasks   map[string]task `json:"tasks"`
}

func (g Group) getContext() *tools.Tool {
	return tools.Define(reader("getBizMonitorContext",
		i18n.M("Get how a cutover is set up: its devices, baselines, port map, sampling, and the rules and tolerances that rows are judged by. Use it to see why a row was expected or red."),
	), func(ctx context.Context, call *tools.Call, in contextInput) (out monitorContext, err error) {
		if err := need("project_id_or_task_id", in.ProjectID, in.TaskID); err != nil {
			return out, err
		}
		if in.TaskID != "" {
			p, err := g.post(ctx, in.TaskID)
			if err != nil {
				return out, err
			}
			t, err := g.lately(ctx, call, p)
			if err != nil {
				return out, err
			}
			t.Items, in.ProjectID, out.Task = p.items(), cmp.Or(in.ProjectID, t.ProjectID), &t
		}
		b, err := g.Store.Board(ctx, in.ProjectID, "")
		if err != nil {
			return out, err
		}
		if err := g.describe(ctx, call, b, &out); err != nil {
			return out, err
		}
		plan := b.Cutover.Plan.V
		for _, s := range plan.Template.Sheets {
			if in.MetricID == "" {
				s = cutover.Sheet{ID: s.ID, Table: s.Table, Key: s.Key, Compare: s.Compare, FieldRules: slices.DeleteFunc(slices.Clone(s.FieldRules), func(r cutover.FieldRule) bool { return r.Compare == "" }), Off: s.Off}
				out.Compare.Next = call.T(i18n.M("Give metric_id for a sheet's filters and status rules."))
			} else if in.MetricID != s.Metric() && in.MetricID != s.ID {
				continue
			}
			out.Compare.Sheets = append(out.Compare.Sheets, wireSheet{s.Metric(), s})
		}
		if len(plan.Moves) > 0 {
			rest, _ := tools.Marshal(out) // plain fields always encode
			paging := Paging{Offset: in.Offset}
			rows := fit(paging, window(paging, plan.Moves), room-len(rest))
			out.Project.MappingID, out.Mapping = b.Cutover.ID, &portMapping{b.Cutover.ID, len(plan.Moves), more(call, paging, len(rows), len(plan.Moves)), rows}
		}
		return out, nil
	})
}

func (p post) items() (items []taskItem) {
	c := p.board.Cutover
	metrics := c.Plan.V.Template.Metrics()
	if p.fast {
		metrics = c.Sampling.V.Effective(c.Plan.V.Template)
	}
	for _, t := range parse.Tables {
		commands := vendors.ByID(p.member.Platform).Parsers.Commands(t)
		if metric := c.Plan.V.Template.MetricOf(t.Name); slices.Contains(metrics, metric) && len(commands) > 0 {
			items = append(items, taskItem{metric, p.member.Platform + "." + t.Name, strings.Join(commands, "; ")})
		}
	}
	return items
}

func (g Group) describe(ctx context.Context, call *tools.Call, b cutover.Board, out *monitorContext) error {
	c, t := b.Cutover, b.Cutover.Plan.V.Template
	out.Project = projectDetail{Project: project(b), Metrics: append([]string{}, c.Sampling.V.Metrics...), Effective: c.Sampling.V.Effective(t), Intervals: c.Sampling.V.Intervals, CreatedAt: c.CreatedAt}
	out.Monitor.ID, out.Monitor.Name, out.Monitor.Note, out.Monitor.CompareID, out.Monitor.Available = t.Name, t.Name, t.Note, t.Name, t.Metrics()
	out.Compare.ID, out.Compare.Name, out.Compare.PortRules, out.Tasks = t.Name, t.Name, append([]cutover.PortRule{}, t.PortRules...), map[string]task{}
	baselines, err := g.Store.Baselines(ctx, c.ID)
	if err != nil {
		return err
	}
	for side, baseline := range map[string]*string{"old": &out.Project.OldBaseline, "new": &out.Project.NewBaseline} {
		m := principal(c.Plan.V, side == "old")
		if batch := baselines[m.ID]; batch != nil {
			*baseline = batch.ID
		}
		for purpose, fast := range map[string]bool{"_portrait": false, "_hf": true} {
			if out.Tasks[side+purpose], err = g.lately(ctx, call, post{b, m, fast}); err != nil {
				return err
			}
		}
	}
	return nil
}
