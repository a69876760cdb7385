package topology

import (
	"cmp"
	"context"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/tools"
)

type dryRunInput struct {
	DryRun bool `json:"dry_run" default:"false" doc:"Say what would happen, and write nothing."`
}

type selectInput struct {
	viewInput
	filterInput
	Nodes []string `json:"fabric_node_ids" list:"true" doc:"Devices, by name, address or id."`
}

func (in selectInput) required() error {
	if in.filter().Empty() && len(in.Nodes) == 0 {
		return fault.Invalid("filter_or_fabric_node_ids_required", "No devices are chosen.").Hint("Give fabric_node_ids, keyword, role, vendor or link_status.")
	}
	return nil
}

// Edited is what an edit did to a view.
type Edited struct {
	ViewID string `json:"view_id"`
	fabric.Tally
	Absent     []string `json:"missing_sample,omitempty"`
	NodeCount  int      `json:"view_node_count"`
	MaxNodes   int      `json:"max_nodes"`
	Truncated  bool     `json:"truncated"`
	NextOffset *int     `json:"next_offset"`
}

func edited(v *fabric.View, tally fabric.Tally, absent []string) Edited {
	tally.SkippedMissing = len(absent)
	return Edited{ViewID: v.ID, Tally: tally, Absent: clip.First(absent, 20), NodeCount: len(v.Placed), MaxNodes: fabric.MaxViewNodes}
}

// edit saves what change does to one view. change returns the refs that it could not use.
func (g Group) edit(ctx context.Context, ref string, change func(*fabric.View) (fabric.Tally, []string, error)) (out Edited, err error) {
	err = g.Store.Edit(ctx, false, []string{ref}, func(views []*fabric.View) error {
		tally, absent, err := change(views[0])
		out = edited(views[0], tally, absent)
		return err
	})
	return out, err
}

type addInput struct {
	selectInput
	Limit    int    `json:"limit" default:"500" min:"1" max:"100000"`
	Offset   int    `json:"offset" default:"0" min:"0" doc:"The next_offset of the answer before."`
	MaxNodes int    `json:"max_nodes" min:"1" doc:"Not needed: every view holds 100,000 devices."`
	Layout   string `json:"layout" default:"grid" enum:"grid,keep,near" doc:"near draws each beside its neighbours and moves nothing else; grid lines them up; keep piles them on one spot."`
}

func (g Group) addNodes() *tools.Tool {
	return define(writing("addTopologyViewNodes", i18n.M("Put devices of the fabric on a view, chosen by filters or else by fabric_node_ids. Their links show by themselves. Use layout=near for a finished drawing.")),
		func(ctx context.Context, _ *tools.Call, in addInput) (any, error) {
			if err := in.required(); err != nil {
				return nil, err
			}
			var more bool
			out, err := g.edit(ctx, in.View, func(v *fabric.View) (tally fabric.Tally, absent []string, err error) {
				nodes, absent := v.Graph.LookupAll(in.Nodes)
				matched := len(nodes)
				if !in.filter().Empty() {
					if nodes, err = in.filter().Of(v.Graph.Nodes); err != nil {
						return tally, nil, err
					}
					matched, more, absent = len(nodes), in.Offset+in.Limit < len(nodes), nil
					nodes = clip.First(nodes[min(in.Offset, matched):], in.Limit)
				}
				if in.Layout == "near" {
					tally, err = arrange.Extend(ctx, v, nodes)
				} else {
					tally = v.Add(nodes, in.Layout == "grid")
				}
				tally.Matched = matched
				return tally, absent, err
			})
			if out.Truncated = more; more {
				out.NextOffset = new(in.Offset + in.Limit)
			}
			return out, err
		})
}

func (g Group) removeNodes() *tools.Tool {
	spec := writing("removeTopologyViewNodes", i18n.M("Take devices off a view: those that fit all the filters and ids given. They stay in the fabric."))
	spec.Destructive = true
	return define(spec, func(ctx context.Context, _ *tools.Call, in selectInput) (any, error) {
		if err := in.required(); err != nil {
			return nil, err
		}
		return g.edit(ctx, in.View, func(v *fabric.View) (fabric.Tally, []string, error) {
			nodes, absent, err := v.Select(in.filter(), in.Nodes)
			return fabric.Tally{Matched: len(nodes), Removed: v.Remove(nodes)}, absent, err
		})
	})
}

type position struct {
	Node   string   `json:"fabric_node_id" required:"true"`
	X      *float64 `json:"x"`
	Y      *float64 `json:"y"`
	Label  *string  `json:"label"`
	Locked *bool    `json:"locked"`
}

type positionsInput struct {
	selectInput
	Positions []position `json:"positions" max:"100000" doc:"What is left out keeps its value. A locked device moves only with locked=false."`
	Layout    string     `json:"layout" enum:"grid,offset,stack" doc:"Applies to the chosen devices, or to all."`
	X         float64    `json:"origin_x" default:"40"`
	Y         float64    `json:"origin_y" default:"40"`
	GapX      float64    `json:"gap_x" default:"180"`
	GapY      float64    `json:"gap_y" default:"120"`
	Columns   int        `json:"cols" default:"0" min:"0"`
	DX        float64    `json:"dx" default:"0"`
	DY        float64    `json:"dy" default:"0"`
}

func (g Group) updatePositions() *tools.Tool {
	return define(writing("updateTopologyViewPositions", i18n.M("Move, label or lock devices on a view by hand, or line some up. For an automatic drawing use layoutTopologyView.")),
		func(ctx context.Context, _ *tools.Call, in positionsInput) (any, error) {
			if (in.Layout == "") == (len(in.Positions) == 0) {
				return nil, fault.Invalid("layout_or_positions_required", "Exactly one of layout and positions is needed.").Hint("Give %s or %s.", "layout", "positions")
			}
			return g.edit(ctx, in.View, func(v *fabric.View) (fabric.Tally, []string, error) {
				nodes, absent, err := v.Select(in.filter(), in.Nodes)
				switch in.Layout {
				case "":
					tally, err := v.Set(each(in.Positions, func(p position) fabric.Position { return fabric.Position(p) }))
					return tally, nil, err
				case "offset":
					return v.Shift(nodes, in.DX, in.DY), absent, err
				case "stack":
					in.Columns = 1
				}
				return v.Arrange(nodes, fabric.Grid{X: in.X, Y: in.Y, StepX: in.GapX, StepY: in.GapY, Columns: in.Columns}), absent, err
			})
		})
}

// editPair is Store.Edit for two views that must differ. same is the code of the error if they don't.
func (g Group) editPair(ctx context.Context, dryRun bool, from, to, same string, change func(from, to *fabric.View) error) error {
	return g.Store.Edit(ctx, dryRun, []string{from, to}, func(views []*fabric.View) error {
		if views[0].ID == views[1].ID {
			return fault.Invalid(same, "Both views are %s.", views[0].Name).Hint("Name two different views.")
		}
		return change(views[0], views[1])
	})
}

type copyInput struct {
	Source        string  `json:"source_view_id" required:"true"`
	Target        string  `json:"target_view_id" required:"true"`
	CopyPositions bool    `json:"copy_positions" default:"true"`
	Clear         bool    `json:"clear_target" default:"false" doc:"Empty the target first."`
	DX            float64 `json:"offset_x" default:"0"`
	DY            float64 `json:"offset_y" default:"0"`
	Limit         int     `json:"limit" min:"1"`
	dryRunInput
}

type copyResult struct {
	Action        string `json:"action"`
	Source        string `json:"source_view_id"`
	Target        string `json:"target_view_id"`
	SourceNodes   int    `json:"source_nodes"`
	CopyPositions bool   `json:"copy_positions"`
	Truncated     bool   `json:"truncated"`
	DryRun        bool   `json:"dry_run"`
	Before        int    `json:"target_nodes_before"`
	*wouldCopy
	*copied
}

type wouldCopy struct {
	Add   int  `json:"would_add"`
	Clear bool `json:"would_clear_target"`
}

type copied struct {
	Cleared int `json:"cleared"`
	Added   int `json:"added"`
	Updated int `json:"positions_updated"`
	After   int `json:"target_nodes"`
}

func (g Group) copyNodes() *tools.Tool {
	return define(writing("copyTopologyViewNodes", i18n.M("Copy the devices of one view to another, with their positions. Use it to keep a drawing before you try another.")),
		func(ctx context.Context, _ *tools.Call, in copyInput) (any, error) {
			var out copyResult
			err := g.editPair(ctx, in.DryRun, in.Source, in.Target, "source_and_target_must_differ", func(from, to *fabric.View) error {
				nodes := clip.First(from.Nodes(), cmp.Or(in.Limit, len(from.Placed)))
				out = copyResult{Action: "copy_view_nodes", Source: from.ID, Target: to.ID, SourceNodes: len(from.Placed), CopyPositions: in.CopyPositions,
					Truncated: len(nodes) < len(from.Placed), DryRun: in.DryRun, Before: len(to.Placed)}
				var cleared int
				if in.Clear {
					cleared = to.Remove(to.Nodes())
				}
				tally, err := arrange.Move(ctx, from, to, nodes, arrange.Moving{CopyPositions: in.CopyPositions, DX: in.DX, DY: in.DY})
				if in.DryRun {
					out.wouldCopy = &wouldCopy{tally.Added, in.Clear}
				} else {
					out.copied = &copied{cleared, tally.Added, tally.Updated, len(to.Placed)}
				}
				return err
			})
			return out, err
		})
}
