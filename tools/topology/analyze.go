package topology

import (
	"cmp"
	"context"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/topology/survey"
	"netx/tools"
)

type analyzeInput struct {
	View     string  `json:"view_id" doc:"A view's id or name."`
	Folder   string  `json:"folder_id" doc:"Score a sample of this folder's views instead."`
	Detail   string  `json:"detail" default:"summary" enum:"summary,structure,hotspots,blocks,both" doc:"structure finds hubs and dual units; hotspots and blocks say where the crossings are."`
	Profile  string  `json:"score_profile" default:"auto" enum:"auto,default,eye"`
	Limit    int     `json:"sight_limit" min:"5" max:"500" doc:"Items in each list. Without it, as many as fit in 9 KB."`
	Cell     float64 `json:"sight_cell" default:"600" min:"50"`
	MaxViews int     `json:"max_views" default:"25" min:"1" max:"80"`
	MinNodes int     `json:"min_nodes" default:"5" min:"0"`
	MaxNodes int     `json:"max_nodes" default:"800" min:"1"`
	WithMeta bool    `json:"with_meta" default:"false"`
}

type analysis struct {
	ViewID   string `json:"view_id"`
	ViewName string `json:"view_name"`
	FolderID string `json:"folder_id"`
	*survey.Report
	Structure *survey.Structure `json:"structure,omitempty"`
	Sight     *sight            `json:"sight,omitempty"`
}

type sight struct {
	Mode     string           `json:"mode"`
	Hotspots *survey.Hotspots `json:"hotspots,omitempty"`
	Blocks   *survey.Blocks   `json:"blocks,omitempty"`
}

func (g Group) analyze() *tools.Tool {
	return define(reading("analyzeTopologyViewLayout", i18n.M("Score how well a view is drawn: overlaps, crossings, spacing, chains and rings. It says nothing of the network's health.")),
		func(ctx context.Context, call *tools.Call, in analyzeInput) (any, error) {
			how := survey.Scoring{Profile: in.Profile, WithMeta: in.WithMeta, Lang: call.Lang}
			if in.View == "" && in.Folder == "" {
				return nil, fault.Invalid("view_id_or_folder_id_required", "No view is named.").Hint("Give %s or %s.", "view_id", "folder_id")
			}
			if in.View == "" {
				sample, err := survey.SampleFolder(ctx, g.Store, in.Folder, survey.Sampling{Scoring: how, MinNodes: in.MinNodes, MaxNodes: in.MaxNodes, MaxViews: in.MaxViews})
				return struct {
					Mode string `json:"mode"`
					*survey.Sample
				}{"folder_sample", sample}, err
			}
			v, err := g.Store.View(ctx, in.View)
			if err != nil {
				return nil, err
			}
			d, err := survey.NewMesh(v).Draw(ctx)
			if err != nil {
				return nil, err
			}
			out, most := analysis{ViewID: v.ID, ViewName: v.Name, FolderID: v.FolderID}, cmp.Or(in.Limit, 40)
			if out.Report, err = d.Score(ctx, how); err != nil {
				return nil, err
			}
			wants := func(detail string) bool { return in.Detail == detail || in.Detail == "both" }
			if in.Detail != "summary" && in.Detail != "structure" {
				out.Sight = &sight{Mode: in.Detail}
			}
			if wants("hotspots") {
				if out.Sight.Hotspots, err = d.Hotspots(most); err != nil {
					return nil, err
				}
			}
			return fit(cmp.Or(in.Limit, 1), most, func(n int) analysis {
				if wants("structure") {
					out.Structure = d.Structure(n, call.Lang)
				}
				if wants("hotspots") {
					h := out.Sight.Hotspots
					h.Pairs, h.Listed = clip.First(h.Pairs, n), min(h.Listed, n)
				}
				if wants("blocks") {
					out.Sight.Blocks = d.Blocks(in.Cell, n)
				}
				return out
			}), nil
		})
}
