package topology

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/layout"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/internal/topology/survey"
	"netx/tools"
)

type layoutInput struct {
	View    string `json:"view_id" doc:"A view's id or name."`
	Action  string `json:"action" default:"layout" enum:"layout,fix_overlaps,layout_dual_unit,straighten_channels,untangle,polish_crossings,clear_edge_hits,compact_bbox,pull_far_chains,align_reference,orbit_sweep,level_bands,move_nodes,job_status,job_cancel"`
	Mode    string `json:"mode" default:"preview" enum:"preview,apply" doc:"Only apply writes, and it writes what preview showed."`
	Source  string `json:"source_view_id"`
	Recipe  string `json:"recipe" default:"rings" enum:"rings,corridor,compact,unstick"`
	Preset  string `json:"preset" default:"balanced" enum:"loose,balanced,dense"`
	Tune    bool   `json:"tune" default:"false" doc:"Try four starts, and keep the best."`
	Params  params `json:"params" doc:"catalog=true lists the params of each action."`
	Catalog bool   `json:"catalog" default:"false"`
	imageInput
}

type layoutResult struct {
	Action    string          `json:"action"`
	ViewID    string          `json:"view_id"`
	Source    string          `json:"source_view_id,omitempty"`
	Reference string          `json:"reference_view_id,omitempty"`
	Mode      string          `json:"mode"`
	Applied   bool            `json:"applied"`
	Updated   int             `json:"updated"`
	Moved     int             `json:"moved_n"`
	Recipe    string          `json:"recipe"`
	Preset    string          `json:"preset"`
	Tune      bool            `json:"tune"`
	NodeCount int             `json:"node_count"`
	Ignored   []string        `json:"ignored_params"`
	Local     arrange.Outcome `json:"local"`
	pictured
	*survey.Report
}

// backgroundFrom is the size of view whose layout may outlast a call.
const backgroundFrom = 20_000

func (g Group) layout() *tools.Tool {
	return define(writing("layoutTopologyView", i18n.M("Draw a view automatically. One call with mode=apply gives a finished drawing: sites together, rings open, no overlaps. The other actions refine a drawing, or move devices between views. Locked devices never move. image=true shows the result, of a preview too.")),
		func(ctx context.Context, call *tools.Call, in layoutInput) (any, error) {
			switch {
			case in.Catalog:
				return struct {
					Actions []action           `json:"actions"`
					Shared  string             `json:"shared_params"`
					Recipes []string           `json:"recipes"`
					Presets map[string]float64 `json:"presets"`
				}{actions, sharedParams, []string{"rings", "corridor", "compact", "unstick"}, presets}, nil
			case in.Action == "job_status", in.Action == "job_cancel":
				return g.layoutJob(ctx, call, in)
			case in.Action == "move_nodes":
				return g.moveNodes(ctx, in)
			}
			background, sync := in.Params.flag("background", false), in.Params.flag("sync", false)
			request, out, err := g.plan(ctx, in)
			if err != nil {
				return nil, err
			}
			v, err := g.Store.View(ctx, in.View)
			if err != nil {
				return nil, err
			}
			if out.ViewID, out.NodeCount = v.ID, len(v.Placed); in.Mode != "apply" || !background && (sync || call.Local || out.NodeCount < backgroundFrom) {
				return g.arrange(ctx, call, v, request, out, in.imageInput)
			}
			id, err := g.Jobs.Start(ctx, call.Caller.Owner, v.ID, in.Action, func(ctx context.Context, progress func(float64)) ([]byte, error) {
				request.Progress = progress
				out, err := g.arrange(ctx, call, v, request, out, imageInput{})
				if err != nil {
					return nil, err
				}
				return tools.Marshal(out)
			})
			return struct {
				Status string `json:"status"`
				JobID  string `json:"job_id"`
				layoutResult
			}{"running", id, out}, err
		})
}

// plan reads what a call asks for, and begins its answer.
func (g Group) plan(ctx context.Context, in layoutInput) (r arrange.Request, out layoutResult, err error) {
	if r, err = actions[slices.IndexFunc(actions, func(a action) bool { return a.Name == in.Action })].request(in); err != nil {
		return r, out, err
	}
	out = layoutResult{Action: in.Action, Mode: in.Mode, Recipe: in.Recipe, Preset: in.Preset, Tune: in.Tune}
	if in.Action == "align_reference" {
		ref := cmp.Or(in.Params.text("reference_view_id"), in.Source)
		if ref == "" {
			return r, out, fault.Invalid("reference_view_id_required", "No view is named.").Hint("Give %s or %s.", "params.reference_view_id", "source_view_id")
		}
		if r.Reference, err = g.Store.View(ctx, ref); err == nil {
			out.Reference = r.Reference.ID
		}
	} else if in.Source != "" {
		if r.Source, err = g.Store.View(ctx, in.Source); err == nil {
			out.Source = r.Source.ID
		}
	}
	out.Ignored = in.Params.ignored()
	return r, out, err
}

// arrange runs the optimiser, scores the drawing, and on apply saves it unless the view has changed meanwhile.
func (g Group) arrange(ctx context.Context, call *tools.Call, v *fabric.View, r arrange.Request, out layoutResult, image imageInput) (_ layoutResult, err error) {
	if out.Local, err = arrange.Apply(ctx, v, r); err != nil {
		return out, err
	}
	if out.Report, err = survey.NewMesh(v).Score(ctx, survey.Scoring{Lang: call.Lang}); err != nil {
		return out, err
	}
	if out.Moved = out.Local.Moved; r.Goal == layout.Separate && out.Moved == 0 && out.Summary.Overlaps > 0 {
		return out, fault.Conflict("overlaps_remain", "Devices that may not move cover each other.").Hint("Unlock them with updateTopologyViewPositions.")
	}
	if out.pictured, err = g.image(ctx, call, v, image); err != nil || out.Mode != "apply" {
		return out, err
	}
	out.Applied, out.Updated = true, out.Moved
	return out, g.Store.Save(ctx, v)
}

type jobResult struct {
	Action       string  `json:"action"`
	JobID        string  `json:"job_id"`
	Status       string  `json:"status"`
	JobAction    string  `json:"job_action"`
	ViewID       string  `json:"view_id"`
	Started      db.Time `json:"started_at"`
	Finished     db.Time `json:"finished_at,omitzero"`
	Elapsed      int64   `json:"elapsed_ms"`
	Heartbeat    db.Time `json:"heartbeat_at"`
	HeartbeatAge int64   `json:"heartbeat_age_ms"`
	Stale        bool    `json:"stale"`
	Cancel       bool    `json:"cancel_requested"`
	Progress     struct {
		Phase   string `json:"phase"`
		Percent int    `json:"pct"`
	} `json:"progress"`
	Result json.RawMessage `json:"result,omitempty"`
}

func (g Group) layoutJob(ctx context.Context, call *tools.Call, in layoutInput) (any, error) {
	id := in.Params.text("job_id")
	if id == "" {
		return nil, fault.Invalid("job_id_required", "No layout job is named.").Hint("Give params.job_id.")
	}
	job, err := g.Jobs.Get(ctx, call.Caller.Owner, id, in.Action == "job_cancel")
	if err != nil {
		return nil, err
	}
	const staleAfter = 90_000
	now := db.Now()
	out := jobResult{Action: in.Action, JobID: id, Status: job.Phase(), JobAction: job.Action, ViewID: job.ViewID, Started: job.CreatedAt,
		Heartbeat: job.Heartbeat, HeartbeatAge: now.Sub(job.Heartbeat).Milliseconds(), Cancel: job.Cancel, Result: json.RawMessage(job.Result)}
	if !job.Running() {
		out.Finished = job.UpdatedAt
	}
	out.Elapsed, out.Stale = cmp.Or(out.Finished, now).Sub(job.CreatedAt).Milliseconds(), job.Running() && out.HeartbeatAge > staleAfter
	out.Progress.Phase, out.Progress.Percent = out.Status, job.Percent
	return tools.Reply{Data: out, Failure: job.Failure.V}, nil
}

type moveResult struct {
	Action       string      `json:"action"`
	Mode         string      `json:"mode"`
	DryRun       bool        `json:"dry_run"`
	Source       string      `json:"source_view_id"`
	ViewID       string      `json:"view_id"`
	Requested    int         `json:"requested"`
	Count        int         `json:"move_count"`
	IDs          []fabric.ID `json:"move_ids"`
	Names        []string    `json:"names"`
	Absent       []string    `json:"missing_on_source"`
	There        []fabric.ID `json:"already_on_dest"`
	Truncated    bool        `json:"lists_truncated"`
	WouldAdd     int         `json:"would_add"`
	SourceBefore int         `json:"source_before"`
	DestBefore   int         `json:"dest_before"`
	Ignored      []string    `json:"ignored_params"`
	*moved
}

type moved struct {
	Added       int `json:"added"`
	Updated     int `json:"positions_updated"`
	Removed     int `json:"removed_from_source"`
	SourceAfter int `json:"source_after"`
	DestAfter   int `json:"dest_after"`
}

func (g Group) moveNodes(ctx context.Context, in layoutInput) (out moveResult, err error) {
	const listed = 100
	p := &in.Params
	refs := p.list("fabric_node_ids")
	how := arrange.Moving{CopyPositions: p.flag("copy_positions", true), Remove: p.flag("remove_from_source", true),
		Pad: p.size("pad", 280), DX: p.number("offset_x", 0), DY: p.number("offset_y", 0)}
	switch how.Park = p.flag("park", how.DX == 0 && how.DY == 0); {
	case p.err != nil:
		return out, p.err
	case in.View == "" || in.Source == "":
		return out, fault.Invalid("view_id_and_source_view_id_required", "A move needs view_id and source_view_id.").Hint("Name two different views.")
	case len(refs) == 0:
		return out, fault.Invalid("fabric_node_ids_required", "No devices are chosen.").Hint("Give params.fabric_node_ids.")
	}
	dryRun := in.Mode != "apply"
	err = g.editPair(ctx, dryRun, in.Source, in.View, "source_and_dest_must_differ", func(from, to *fabric.View) error {
		nodes, absent, _ := from.Select(fabric.Filter{}, refs) // only a filter can fail
		if len(nodes) == 0 {
			return fault.Invalid("none_of_ids_on_source", "None of these devices is on the view %s.", from.Name).Hint("getTopologyView lists its devices.")
		}
		there := slices.DeleteFunc(fabric.IDs(nodes), func(id fabric.ID) bool { return to.At(id) == nil })
		out = moveResult{Action: in.Action, Mode: in.Mode, DryRun: dryRun, Source: from.ID, ViewID: to.ID, Requested: len(refs), Count: len(nodes),
			IDs: fabric.IDs(clip.First(nodes, listed)), Names: each(clip.First(nodes, listed), func(n *fabric.Node) string { return n.Name }),
			Absent: clip.First(absent, listed), There: clip.First(there, listed), Truncated: max(len(nodes), len(absent)) > listed,
			WouldAdd: len(nodes) - len(there), SourceBefore: len(from.Placed), DestBefore: len(to.Placed), Ignored: p.ignored()}
		tally, err := arrange.Move(ctx, from, to, nodes, how)
		if !dryRun {
			out.moved = &moved{tally.Added, tally.Updated, tally.Removed, len(from.Placed), len(to.Placed)}
		}
		return err
	})
	return out, err
}
