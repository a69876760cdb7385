package arrange

import (
	"cmp"
	"context"
	"slices"

	"netx/internal/layout"
	"netx/internal/topology"
	"netx/internal/topology/survey"
)

// Sinking says what to move off a crowded view.
type Sinking struct {
	Batches, MaxUnits, MaxBatchNodes int
	MinNodes, MaxNodes, DetectMax    int              // of a unit, and of units
	Keep, Move                       []topology.Layer // with no Move, any layer that is not kept
	ByLevel                          bool             // move the lowest layer that is left, whatever Keep and Move say
	PreferTop, PreferPure            bool
	Leftovers, Layout                bool
	UnitGap, Pad                     float64
}

// Batch is one step of a sinking.
type Batch struct {
	Index        int              `json:"batch_index"`
	Mode         string           `json:"mode"`
	UnitCount    int              `json:"unit_count"`
	Units        []survey.Unit    `json:"units,omitempty"`
	NodeIDs      []topology.ID    `json:"node_ids,omitempty"`
	NodeCount    int              `json:"node_count"`
	Kept         int              `json:"kept_on_source"`
	Keep         []topology.Layer `json:"keep_layers"`
	Move         []topology.Layer `json:"sink_layers"`
	Eligible     int              `json:"sink_eligible"`
	SourceBefore int              `json:"source_before"`
	SinkBefore   int              `json:"sink_before"`
	Added        int              `json:"added"`
	Removed      int              `json:"removed_from_source"`
	SourceAfter  int              `json:"source_after"`
	SinkAfter    int              `json:"sink_after"`
}

// layers returns the layers that stay on a view and those that may leave it.
func (how Sinking) layers(v *topology.View) (keep, move []topology.Layer) {
	keep, move = []topology.Layer{}, []topology.Layer{}
	lowest := topology.External
	for _, p := range v.Placed {
		if !p.Locked {
			lowest = max(lowest, min(p.Layer(), topology.Access))
		}
	}
	for l := range topology.Other + 1 {
		if how.ByLevel && l >= lowest || !how.ByLevel && !slices.Contains(how.Keep, l) && (len(how.Move) == 0 || slices.Contains(how.Move, l)) {
			move = append(move, l)
		} else {
			keep = append(keep, l)
		}
	}
	return keep, move
}

// eligible returns the nodes that may leave a view.
func (how Sinking) eligible(v *topology.View) map[topology.ID]bool {
	_, move := how.layers(v)
	set := map[topology.ID]bool{}
	for _, p := range v.Placed {
		if !p.Locked && slices.Contains(move, p.Layer()) {
			set[p.ID] = true
		}
	}
	return set
}

// Sink moves dual units from one view to another, and returns its batches and how many nodes could still move.
// A portal that stays on the source is drawn on both. Near a deadline it starts no further batch.
func Sink(ctx context.Context, source, sink *topology.View, how Sinking) (batches []Batch, remaining int, err error) {
	working, cancel := layout.Within(ctx, optimising)
	defer cancel()
	batches = []Batch{}
	for len(batches) < how.Batches && working.Err() == nil {
		b, err := how.batch(ctx, source, sink)
		if err != nil {
			return nil, 0, err
		}
		if b.NodeCount == 0 {
			break
		}
		b.Index = len(batches) + 1
		batches = append(batches, b)
	}
	return batches, len(how.eligible(source)), nil
}

func (how Sinking) batch(ctx context.Context, source, sink *topology.View) (Batch, error) {
	eligible, mesh := how.eligible(source), survey.NewMesh(source)
	b := Batch{Mode: "dual_units", Units: how.choose(mesh.Units(), eligible), Eligible: len(eligible), SourceBefore: len(source.Placed), SinkBefore: len(sink.Placed)}
	b.Keep, b.Move = how.layers(source)
	var nodes []*topology.Node
	for i, u := range b.Units {
		pad := how.UnitGap
		if i == 0 {
			pad = how.Pad
		}
		members := mesh.Nodes(u.Members)
		if err := how.placeUnit(ctx, source, sink, members, pad); err != nil {
			return b, err
		}
		nodes, b.Units[i].NodeIDs = append(nodes, members...), nil
	}
	if b.UnitCount = len(b.Units); b.UnitCount == 0 && how.Leftovers {
		b.Mode, nodes = "leftovers", slices.DeleteFunc(source.Nodes(), func(n *topology.Node) bool { return !eligible[n.ID] })
		nodes = nodes[:min(len(nodes), how.MaxBatchNodes)]
		if _, err := Move(ctx, source, sink, nodes, Moving{Park: true, CopyPositions: !how.Layout, Pad: how.Pad}); err != nil {
			return b, err
		}
	}
	b.NodeIDs = slices.Compact(slices.Sorted(slices.Values(topology.IDs(nodes))))
	b.Removed = source.Remove(slices.DeleteFunc(nodes, func(n *topology.Node) bool { return !eligible[n.ID] }))
	b.NodeCount, b.SourceAfter, b.SinkAfter = len(b.NodeIDs), len(source.Placed), len(sink.Placed)
	b.Kept, b.Added = b.NodeCount-b.Removed, b.SinkAfter-b.SinkBefore
	return b, nil
}

// choose picks one batch's units: those of the preferred size, or any size if there are none.
func (how Sinking) choose(units []survey.Unit, eligible map[topology.ID]bool) []survey.Unit {
	units = slices.DeleteFunc(units, func(u survey.Unit) bool {
		return u.NodeCount > how.MaxBatchNodes || !slices.ContainsFunc(u.NodeIDs, func(id topology.ID) bool { return eligible[id] })
	})
	units = units[:min(len(units), how.DetectMax)]
	if fitting := slices.DeleteFunc(slices.Clone(units), func(u survey.Unit) bool { return u.NodeCount < how.MinNodes || u.NodeCount > how.MaxNodes }); len(fitting) > 0 {
		units = fitting
	}
	rank := func(u survey.Unit) (r int) {
		if how.PreferTop {
			r = u.Tier
		}
		if how.PreferPure && (!eligible[u.PortalA] || !eligible[u.PortalB]) {
			r += 10
		}
		return r
	}
	slices.SortStableFunc(units, func(a, b survey.Unit) int { return cmp.Or(rank(a)-rank(b), b.NodeCount-a.NodeCount) })
	var chosen []survey.Unit
	room := how.MaxBatchNodes
	for _, u := range units {
		if len(chosen) < how.MaxUnits && u.NodeCount <= room {
			chosen, room = append(chosen, u), room-u.NodeCount
		}
	}
	return chosen
}

// placeUnit draws a unit, whose first two members are its portals, on the sink.
func (how Sinking) placeUnit(ctx context.Context, source, sink *topology.View, members []*topology.Node, pad float64) error {
	block := placements(source, members)
	if how.Layout {
		if slices.ContainsFunc(members, func(n *topology.Node) bool { return sink.At(n.ID) != nil }) {
			_, err := Extend(ctx, sink, members)
			return err
		}
		sketch := source.Graph.Sketch("", members)
		if err := optimise(ctx, sketch, sketch.Layout(), layout.Options{Goal: layout.Eye, Portals: [2]int{0, 1}}); err != nil {
			return err
		}
		for i, p := range sketch.Placed {
			p.Label = block[i].Label
		}
		block = sketch.Placed
	}
	_, err := park(ctx, sink, block, pad)
	return err
}
