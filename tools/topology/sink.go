package topology

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/internal/topology/survey"
	"netx/tools"
)

type sinkInput struct {
	Source        string   `json:"source_view_id" required:"true"`
	Sink          string   `json:"sink_view_id" required:"true"`
	MaxUnits      int      `json:"max_units" default:"3" min:"1" max:"20" doc:"Units in a batch."`
	MinNodes      int      `json:"min_nodes" default:"8" min:"2" max:"200"`
	MaxNodes      int      `json:"max_nodes" default:"300" min:"2" max:"400"`
	MaxBatchNodes int      `json:"max_batch_nodes" default:"400" min:"8" max:"800"`
	Layout        bool     `json:"layout_batch" default:"true"`
	UnitGap       float64  `json:"unit_gap" default:"220" min:"0" max:"100000"`
	UntilEmpty    bool     `json:"until_empty" default:"false" doc:"Run up to max_batches batches, not one."`
	MaxBatches    int      `json:"max_batches" default:"50" min:"1" max:"200"`
	Leftovers     bool     `json:"include_leftovers" default:"true"`
	Keep          []string `json:"keep_layers" default:"[\"core\",\"agg\"]" list:"true" doc:"Of external, core, agg, access and other."`
	Move          []string `json:"sink_layers" default:"[\"access\",\"other\"]" list:"true" doc:"Of external, core, agg, access and other."`
	ByLevel       bool     `json:"by_level" default:"false" doc:"Move the lowest layer that is left."`
	PreferPure    bool     `json:"prefer_pure" default:"false"`
	PreferCore    bool     `json:"prefer_core_eye" default:"true"`
	PreferTop     bool     `json:"prefer_top_eye" default:"true"`
	Pad           float64  `json:"pad" default:"280" min:"0" max:"100000"`
	DetectMax     int      `json:"detect_max_units" default:"120" min:"20" max:"300"`
	dryRunInput
}

type sinkResult struct {
	Action     string          `json:"action"`
	Source     string          `json:"source_view_id"`
	Sink       string          `json:"sink_view_id"`
	DryRun     bool            `json:"dry_run"`
	UntilEmpty bool            `json:"until_empty"`
	Layout     bool            `json:"layout_batch"`
	BatchesRun int             `json:"batches_run"`
	Remaining  int             `json:"source_remaining"`
	Eligible   int             `json:"eligible_remaining"`
	SinkNodes  int             `json:"sink_nodes"`
	Done       bool            `json:"done"`
	Truncated  bool            `json:"batches_truncated"`
	Batches    []arrange.Batch `json:"batches"`
}

func (g Group) sinkUnits() *tools.Tool {
	return define(writing("sinkTopologyDualUnits", i18n.M("Thin a crowded view: move its dual units (rings and chains homed on two routers) to another view, each drawn open. The two routers show on both. It is finished when eligible_remaining is 0.")),
		func(ctx context.Context, _ *tools.Call, in sinkInput) (any, error) {
			keep, errKeep := fabric.ParseLayers(in.Keep)
			move, errMove := fabric.ParseLayers(in.Move)
			if err := cmp.Or(errKeep, errMove); err != nil {
				return nil, err
			}
			how := arrange.Sinking{Batches: 1, MaxUnits: in.MaxUnits, MaxBatchNodes: in.MaxBatchNodes, MinNodes: in.MinNodes, MaxNodes: in.MaxNodes,
				DetectMax: in.DetectMax, Keep: keep, Move: move, ByLevel: in.ByLevel, PreferTop: in.PreferCore && in.PreferTop, PreferPure: in.PreferPure,
				Leftovers: in.Leftovers, Layout: in.Layout, UnitGap: in.UnitGap, Pad: in.Pad}
			if in.UntilEmpty {
				how.Batches = in.MaxBatches
			}
			var out sinkResult
			err := g.editPair(ctx, in.DryRun, in.Source, in.Sink, "source_and_sink_must_differ", func(from, to *fabric.View) error {
				batches, eligible, err := arrange.Sink(ctx, from, to, how)
				out = fit(min(1, len(batches)), len(batches), func(n int) sinkResult {
					return sinkResult{"sink_dual_units", from.ID, to.ID, in.DryRun, in.UntilEmpty, in.Layout, len(batches),
						len(from.Placed), eligible, len(to.Placed), len(from.Placed) == 0, n < len(batches), batches[:n]}
				})
				return err
			})
			return out, err
		})
}

type hubsInput struct {
	Source        string   `json:"source_view_id" doc:"A view's id or name."`
	View          string   `json:"view_id" doc:"Another name for source_view_id."`
	Sink          string   `json:"sink_view_id"`
	Exclude       []string `json:"exclude_portal_ids" list:"true"`
	SourcePortals bool     `json:"use_source_dual_portals" default:"false"`
	SinkPortals   bool     `json:"use_sink_dual_portals" default:"true"`
	Layers        []string `json:"only_layers" default:"[\"agg\",\"core\"]" list:"true"`
	MinTerritory  int      `json:"min_territory" default:"1" min:"0"`
	MinMove       int      `json:"min_move_n" default:"1" min:"1"`
	Top           int      `json:"top_n" default:"12" min:"1" max:"40"`
	Pick          int      `json:"pick" default:"1" min:"1" doc:"The batch to give arguments for."`
	IncludeHub    bool     `json:"include_hub" default:"true"`
}

type hubsResult struct {
	Source      string         `json:"source_view_id"`
	SourceName  string         `json:"source_view_name"`
	Sink        string         `json:"sink_view_id"`
	Pick        int            `json:"pick"`
	BatchCount  int            `json:"batch_count"`
	SourceNodes int            `json:"source_n"`
	SinkNodes   int            `json:"sink_n"`
	Orphans     int            `json:"orphan_n"`
	ExcludedN   int            `json:"excluded_n"`
	Excluded    []fabric.ID    `json:"excluded_ids"`
	Batch       *survey.Batch  `json:"batch"`
	Move        *moveArguments `json:"move_nodes"`
	Truncated   bool           `json:"batches_truncated"`
	Batches     []survey.Batch `json:"batches"`
}

type moveArguments struct {
	Action string `json:"action"`
	Mode   string `json:"mode"`
	Source string `json:"source_view_id"`
	View   string `json:"view_id"`
	Params struct {
		Nodes []fabric.ID `json:"fabric_node_ids"`
		Park  bool        `json:"park"`
	} `json:"params"`
}

func (g Group) suggestHubs() *tools.Tool {
	return define(reading("suggestSinkHubs", i18n.M("Propose what to move off a crowded view: a batch for each core or aggregation router with what hangs on it. move_nodes in the answer is ready to pass to layoutTopologyView.")),
		func(ctx context.Context, _ *tools.Call, in hubsInput) (any, error) {
			if in.Source+in.View == "" {
				return nil, fault.Invalid("source_view_id_required", "No view is named.").Hint("Give %s or %s.", "source_view_id", "view_id")
			}
			source, err := g.Store.View(ctx, cmp.Or(in.Source, in.View))
			if err != nil {
				return nil, err
			}
			if len(source.Placed) < 2 {
				return nil, fault.Invalid("source_too_few_nodes", "The view %s has fewer than two devices.", source.Name).Hint("Add some with addTopologyViewNodes.")
			}
			sink := source.Graph.Sketch("", nil)
			if in.Sink != "" {
				if sink, err = g.Store.View(ctx, in.Sink); err != nil {
					return nil, err
				}
			}
			mesh := survey.NewMesh(source)
			how, err := in.suggesting(mesh, source.Graph, sink)
			if err != nil {
				return nil, err
			}
			batches, orphans := mesh.Suggest(how)
			out := hubsResult{Source: source.ID, SourceName: source.Name, Sink: sink.ID, Pick: in.Pick, BatchCount: len(batches), SourceNodes: len(source.Placed),
				SinkNodes: len(sink.Placed), Orphans: orphans, ExcludedN: len(how.Excluded), Excluded: clip.First(slices.Sorted(maps.Keys(how.Excluded)), 100)}
			if in.Pick <= len(batches) {
				out.Batch, out.Move = &batches[in.Pick-1], &moveArguments{Action: "move_nodes", Mode: "apply", Source: source.ID, View: sink.ID}
				out.Move.Params.Nodes, out.Move.Params.Park = out.Batch.NodeIDs, true
			}
			return fit(1, in.Top, func(n int) hubsResult {
				out.Batches, out.Truncated = clip.First(batches, n), n < len(batches)
				return out
			}), nil
		})
}

func (in hubsInput) suggesting(mesh *survey.Mesh, graph *fabric.Graph, sink *fabric.View) (survey.Suggesting, error) {
	layers, errLayers := fabric.ParseLayers(in.Layers)
	excluded, errExcluded := graph.FindAll(in.Exclude)
	if len(layers) == 0 {
		layers = []fabric.Layer{fabric.Agg, fabric.Core}
	}
	how := survey.Suggesting{Layers: layers, OnSink: map[fabric.ID]bool{}, Excluded: map[fabric.ID]bool{}, MinTerritory: in.MinTerritory, MinMove: in.MinMove, IncludeHub: in.IncludeHub}
	for _, p := range sink.Placed {
		how.OnSink[p.ID] = true
	}
	for _, n := range excluded {
		how.Excluded[n.ID] = true
	}
	var units []survey.Unit
	if in.SourcePortals {
		units = mesh.Units()
	}
	if there := survey.NewMesh(sink).Units(); in.SinkPortals && len(there) > 0 {
		units = append(units, survey.Largest(there))
	}
	for _, u := range units {
		how.Excluded[u.PortalA], how.Excluded[u.PortalB] = true, true
	}
	return how, cmp.Or(errLayers, errExcluded)
}
