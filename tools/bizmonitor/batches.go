package bizmonitor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/tools"
)

// CollectBatch is one device's part of a capture on the wire.
type CollectBatch struct {
	ID        string         `json:"id"`
	TaskID    string         `json:"task_id"`
	Device    string         `json:"ne_name"`
	Phase     cutover.Phase  `json:"alias"`
	Status    cutover.Status `json:"status"`
	Saved     bool           `json:"from_log,omitempty"`
	Commands  int            `json:"command_count"`
	Rows      int            `json:"row_count"`
	Baseline  bool           `json:"is_baseline"`
	Protected bool           `json:"protected"`
	Message   string         `json:"message"`
	StartedAt db.Time        `json:"started_at"`
	EndedAt   db.Time        `json:"ended_at"`
}

func member(c *cutover.Cutover, b *cutover.Batch) cutover.Member {
	m, _ := c.Plan.V.Member(b.DeviceID) // a cutover's members never change
	return m
}

func collectBatch(call *tools.Call, c *cutover.Cutover, b *cutover.Batch) CollectBatch {
	m := member(c, b)
	commands, rows := b.Totals()
	return CollectBatch{b.ID, taskID(c, m, b.Phase == cutover.Sample), m.Name, b.Phase, b.Status, b.Saved, commands, rows, b.Baseline,
		b.Kept || b.Phase != cutover.Sample, message(call, b), b.StartedAt, b.EndedAt}
}

// message says what a batch lacks, and the first cause.
func message(call *tools.Call, b *cutover.Batch) string {
	failures := b.Failures()
	if len(failures) == 0 {
		return ""
	}
	var tables []string
	for _, o := range failures {
		tables = append(tables, o.Table)
	}
	text := call.T(failures[0].Failure.Cause) + " " + call.T(failures[0].Failure.Next)
	if b.Status == cutover.Partial {
		text = strings.Join(tables, ", ") + ": " + text
	}
	return text
}

type runItem struct {
	ID        string          `json:"id"`
	WaveID    string          `json:"batch_id"`
	Purpose   cutover.Purpose `json:"purpose"`
	OldBatch  string          `json:"old_batch_id"`
	NewBatch  string          `json:"new_batch_id"`
	CreatedAt db.Time         `json:"created_at"`
	Red       int             `json:"anomaly"`
	OK        int             `json:"progress_ok"`
	Total     int             `json:"progress_total"`
	Covered   bool            `json:"coverage_complete"`
}

func describeRun(r *cutover.Run) runItem {
	s, plan := r.Summary.V, r.Plan.V
	latest := func(old bool) string { return s.Sources[slices.Index(plan.Members, principal(plan, old))].Latest }
	sum := s.Sum()
	return runItem{r.ID, r.WaveID, r.Purpose, latest(true), latest(false), r.CreatedAt, sum.Red, sum.OK, sum.Total, s.Covered()}
}

// WaveItem is a wave in a list.
type WaveItem struct {
	*cutover.Wave
	Runs []runItem `json:"runs,omitempty"`
}

// BatchesInput is the arguments of listBizMonitorBatches.
type BatchesInput struct {
	Kind        string `json:"kind,omitempty" default:"auto" enum:"auto,all,cutover,collect,runs" doc:"cutover is a project's waves; collect is the captures of a task or a project; runs is a wave's evaluations. auto follows the id that is given."`
	ProjectID   string `json:"project_id,omitempty" doc:"The cutover's id or name."`
	TaskID      string `json:"task_id,omitempty" doc:"A task's id, which also finds its project."`
	BatchID     string `json:"batch_id,omitempty" doc:"A wave's id."`
	IncludeRuns bool   `json:"include_runs,omitempty" doc:"Also list the runs of the first five waves."`
	Status      string `json:"status,omitempty" doc:"pending, active, review or done for a wave; running, success, partial or failed for a capture."`
	RunsLimit   int    `json:"runs_limit,omitempty" default:"5" min:"1" max:"50" doc:"Runs to give for each wave."`
	Paging
}

// Batches is its result.
type Batches struct {
	Kind      string `json:"kind"`
	ProjectID string `json:"project_id"`
	TaskID    string `json:"task_id,omitempty"`
	BatchID   string `json:"batch_id,omitempty"`
	Counts    struct {
		Waves    int `json:"cutover_batches"`
		Captures int `json:"collect_batches"`
		Runs     int `json:"runs"`
	} `json:"counts"`
	Next     string         `json:"next"`
	Waves    []WaveItem     `json:"cutover_batches,omitzero"`
	Captures []CollectBatch `json:"collect_batches,omitzero"`
	Runs     []runItem      `json:"runs,omitzero"`
}

func (g Group) listBatches() *tools.Tool {
	return tools.Define(reader("listBizMonitorBatches",
		i18n.M("List, newest first, a cutover's waves (one night's work each), a wave's runs (its evaluations), or the collect batches (one device's captured output each). batch_id means a wave here."),
	), func(ctx context.Context, call *tools.Call, in BatchesInput) (out Batches, err error) {
		if err := need("project_id_or_task_id_or_batch_id", in.ProjectID, in.TaskID, in.BatchID); err != nil {
			return out, err
		}
		switch in.Status = strings.ToLower(in.Status); {
		case in.Kind != "auto":
		case in.ProjectID != "":
			in.Kind = "cutover"
		case in.TaskID != "":
			in.Kind = "collect"
		default:
			in.Kind = "runs"
		}
		var b cutover.Board
		var captures cutover.BatchQuery
		switch {
		case in.TaskID != "" && (in.Kind == "collect" || in.Kind == "all" || in.ProjectID+in.BatchID == ""):
			var p post
			if p, err = g.post(ctx, in.TaskID); err == nil {
				b, captures = p.board, p.batches()
			}
		case in.ProjectID != "" && (in.Kind != "runs" || in.BatchID == ""):
			b, err = g.Store.Board(ctx, in.ProjectID, "")
		default:
			b, err = g.board(ctx, in.BatchID, "")
		}
		if err != nil {
			return out, err
		}
		out, captures.CutoverID = Batches{Kind: in.Kind, ProjectID: b.Cutover.ID, TaskID: in.TaskID, BatchID: in.BatchID}, b.Cutover.ID
		share := room
		if in.Kind == "all" {
			share /= 2
		}
		if in.Kind == "cutover" || in.Kind == "all" {
			err = g.addWaves(ctx, call, in, share, &out)
		}
		if err == nil && (in.Kind == "collect" || in.Kind == "all") {
			err = g.addCaptures(ctx, call, in, b.Cutover, captures, share, &out)
		}
		if in.Kind == "runs" {
			if out.Runs = []runItem{}; b.Wave != nil {
				out.Runs, out.Counts.Runs, err = g.runs(ctx, b.Wave.ID, in.Offset, in.most(50))
			}
			out.Runs = fit(in.Paging, out.Runs, share)
			out.Next = more(call, in.Paging, len(out.Runs), out.Counts.Runs)
		}
		return out, err
	})
}

func (g Group) runs(ctx context.Context, waveID string, offset, limit int) (items []runItem, total int, err error) {
	runs, total, err := g.Store.Runs(ctx, waveID, offset, limit)
	for _, r := range runs {
		items = append(items, describeRun(r))
	}
	return items, total, err
}

func (g Group) addWaves(ctx context.Context, call *tools.Call, in BatchesInput, share int, out *Batches) error {
	waves, err := g.Store.Waves(ctx, out.ProjectID)
	if err != nil {
		return err
	}
	if waves = slices.DeleteFunc(waves, func(w *cutover.Wave) bool { return cmp.Or(in.BatchID, w.ID) != w.ID }); len(waves) == 0 && in.BatchID != "" {
		return cutover.NoWave(in.BatchID)
	}
	waves = slices.DeleteFunc(waves, func(w *cutover.Wave) bool { return cmp.Or(cutover.Status(in.Status), w.Status) != w.Status })
	for i, w := range window(in.Paging, waves) {
		item := WaveItem{Wave: w}
		if in.IncludeRuns && i < 5 {
			if item.Runs, _, err = g.runs(ctx, w.ID, 0, in.RunsLimit); err != nil {
				return err
			}
		}
		out.Waves, out.Counts.Runs = append(out.Waves, item), out.Counts.Runs+len(item.Runs)
	}
	out.Waves, out.Counts.Waves = fit(in.Paging, out.Waves, share), len(waves)
	out.Next += moreOf(call, in.Paging, "cutover", len(out.Waves), len(waves))
	return nil
}

func (g Group) addCaptures(ctx context.Context, call *tools.Call, in BatchesInput, c *cutover.Cutover, q cutover.BatchQuery, share int, out *Batches) error {
	q.Status, q.Offset, q.Limit = cutover.Status(in.Status), in.Offset, in.most(50)
	batches, total, err := g.Store.Batches(ctx, q)
	for _, b := range batches {
		out.Captures = append(out.Captures, collectBatch(call, c, b))
	}
	out.Captures, out.Counts.Captures = fit(in.Paging, out.Captures, share), total
	out.Next += moreOf(call, in.Paging, "collect", len(out.Captures), total)
	return err
}

// board is Store.Board for an argument that is said to be a wave's id.
func (g Group) board(ctx context.Context, ref, runID string) (cutover.Board, error) {
	b, err := g.Store.Board(ctx, ref, runID)
	if fault.Is(err, "project_not_found") {
		err = cutover.NoWave(ref)
	}
	return b, err
}
