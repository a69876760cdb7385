package topology

import (
	"cmp"
	"math"

	"netx/internal/layout"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
)

// action is a name for a run of the optimiser.
type action struct {
	Name   string `json:"action"`
	Params string `json:"params,omitempty"`
	goal   layout.Goal
	read   func(*params, *arrange.Request)
}

const sharedParams = "portal_ids focus_ids freeze_layers freeze_levels target_nn target_util background sync"

var actions = []action{
	{"layout", "seed", layout.Fresh, func(p *params, r *arrange.Request) { r.Seed = uint64(p.count("seed", 0)) }},
	{"layout_dual_unit", "unit_id portal_a portal_b require_zero_cross", layout.Eye, func(p *params, r *arrange.Request) {
		r.Unit = arrange.UnitChoice{ID: p.count("unit_id", 0), PortalA: p.text("portal_a"), PortalB: p.text("portal_b"), RequireZeroCross: p.flag("require_zero_cross", false)}
	}},
	{"fix_overlaps", "", layout.Separate, nil},
	{"untangle", "max_degree", layout.Polish, func(p *params, r *arrange.Request) { r.MaxDegree = p.count("max_degree", 4) }},
	{"polish_crossings", "max_moves", layout.Polish, func(p *params, r *arrange.Request) { r.MaxMoves = p.count("max_moves", 0) }},
	{"straighten_channels", "", layout.Straighten, nil},
	{"clear_edge_hits", "thr margin preserve_axis", layout.Clear, func(p *params, r *arrange.Request) {
		r.Clearance, r.PreserveAxis = min(p.size("thr", 40)+p.size("margin", 0), layout.LinkLength), p.flag("preserve_axis", false)
	}},
	{"compact_bbox", "min_scale", layout.Compact, func(p *params, r *arrange.Request) { r.MinScale = min(p.size("min_scale", 0), 1) }},
	{"pull_far_chains", "max_chains", layout.PullIn, func(p *params, r *arrange.Request) { r.MaxChains = p.count("max_chains", 0) }},
	{"orbit_sweep", "node_id pick objective round until_limit max_moves max_jump", layout.Polish, func(p *params, r *arrange.Request) {
		p.take("round") // which is what happens when no node is named
		r.Orbit = &arrange.Orbit{Node: p.text("node_id"), Pick: p.count("pick", 1), ByTotal: p.text("objective") == "total", UntilLimit: p.flag("until_limit", false)}
		r.MaxMoves, r.MaxJump = p.count("max_moves", 0), p.size("max_jump", 0)
	}},
	{"level_bands", "y0 band_gap max_per_row pitch preserve_x", layout.Bands, func(p *params, r *arrange.Request) {
		r.Rows = layout.Rows{Top: p.number("y0", 0), Gap: p.size("band_gap", 0), Pitch: p.size("pitch", 0), MaxPerRow: p.count("max_per_row", 0), PreserveX: p.flag("preserve_x", false)}
	}},
	{Name: "align_reference", Params: "reference_view_id", goal: layout.Extend},
	{Name: "move_nodes", Params: "fabric_node_ids park copy_positions remove_from_source pad offset_x offset_y"},
	{Name: "job_status", Params: "job_id"},
	{Name: "job_cancel", Params: "job_id"},
}

// presets are the distances between nearest neighbours that each aims at, in pixels.
var presets = map[string]float64{"loose": 170, "balanced": 155, "dense": 145}

const balancedUtilization = .18

// request is the run that a call asks for.
func (a action) request(in layoutInput) (arrange.Request, error) {
	p := &in.Params
	r := arrange.Request{Options: layout.Options{Goal: a.goal}, Held: p.list("portal_ids"), Focus: p.list("focus_ids")}
	var err error
	r.FrozenLayers, err = fabric.ParseLayers(p.list("freeze_layers"))
	r.FrozenLevels = each(p.list("freeze_levels"), func(text string) fabric.Level {
		level, err := fabric.ParseLevel(text)
		p.fail(err)
		return level
	})
	r.Spacing = presets[in.Preset] / presets["balanced"]
	if nearest := p.size("target_nn", 0); nearest > 0 {
		r.Spacing = nearest / presets["balanced"]
	} else if utilization := p.size("target_util", 0); utilization > 0 {
		r.Spacing = math.Sqrt(balancedUtilization / utilization)
	}
	if a.goal == layout.Fresh {
		r.Then = map[string]layout.Goal{"corridor": layout.Straighten, "compact": layout.Compact, "unstick": layout.Clear}[in.Recipe]
		if in.Tune {
			r.Seeds = 4
		}
	}
	if a.read != nil {
		a.read(p, &r)
	}
	return r, cmp.Or(err, p.err)
}
