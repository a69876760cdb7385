// Package arrange moves the nodes of views with the optimiser of package layout. It works on a caller's copies
// of views, so a preview and the apply that follows it give the same positions.
package arrange

import (
	"context"
	"slices"

	"netx/internal/layout"
	"netx/internal/topology"
)

// holding returns g with more nodes fixed.
func holding(g layout.Graph, held func(i int) bool) layout.Graph {
	g.Nodes = slices.Clone(g.Nodes)
	for i := range g.Nodes {
		g.Nodes[i].Fixed = g.Nodes[i].Fixed || held(i)
	}
	return g
}

// allBut reports of each node whether it is none of these.
func allBut(free []int) func(int) bool {
	set := make(map[int]bool, len(free))
	for _, i := range free {
		set[i] = true
	}
	return func(i int) bool { return !set[i] }
}

// settle moves a view's nodes, and returns how many now stand elsewhere.
func settle(v *topology.View, at []layout.Point) (moved int) {
	for i, p := range v.Placed {
		if at[i] != (layout.Point{X: p.X, Y: p.Y}) {
			p.X, p.Y, moved = at[i].X, at[i].Y, moved+1
		}
	}
	return moved
}

// optimising is the share of a call's time that the optimiser gets. The rest is for scoring and saving what it has by then.
const optimising = 0.75

func optimise(ctx context.Context, v *topology.View, g layout.Graph, o layout.Options) error {
	ctx, cancel := layout.Within(ctx, optimising)
	defer cancel()
	result, err := layout.Arrange(ctx, g, o)
	if err == nil {
		settle(v, result.At)
	}
	return err
}

// Fresh lays a view out anew.
func Fresh(ctx context.Context, v *topology.View) error {
	return optimise(ctx, v, v.Layout(), layout.Options{})
}

// Extend adds nodes to a view, in free space near the nodes that they link to. Nothing else moves.
func Extend(ctx context.Context, v *topology.View, nodes []*topology.Node) (topology.Tally, error) {
	old := len(v.Placed)
	tally := v.Add(nodes, false)
	if tally.Added == 0 {
		return tally, nil
	}
	if old == 0 {
		return tally, Fresh(ctx, v)
	}
	g := holding(v.Layout(), func(i int) bool { return i < old })
	for i := old; i < len(g.Nodes); i++ {
		g.Nodes[i].Placed = false
	}
	return tally, optimise(ctx, v, g, layout.Options{Goal: layout.Extend})
}

// park adds a block to a view in the shape that it has, where it adds the fewest crossings. Nodes that are there already stay.
func park(ctx context.Context, v *topology.View, block []*topology.Placement, pad float64) (topology.Tally, error) {
	old := len(v.Placed)
	tally := v.Receive(slices.DeleteFunc(slices.Clone(block), func(p *topology.Placement) bool { return v.At(p.ID) != nil }), 0, 0)
	if old == 0 || tally.Added == 0 {
		return tally, nil
	}
	var arrived []int
	for i := old; i < len(v.Placed); i++ {
		arrived = append(arrived, i)
	}
	shift, err := layout.Park(ctx, v.Layout(), arrived, pad)
	for _, p := range v.Placed[old:] {
		p.X, p.Y = p.X+shift.X, p.Y+shift.Y
	}
	return tally, err
}

// Moving says how nodes go from one view to another.
type Moving struct {
	Park, CopyPositions, Remove bool
	Pad, DX, DY                 float64
}

// Move puts nodes of one view on another.
func Move(ctx context.Context, from, to *topology.View, nodes []*topology.Node, how Moving) (tally topology.Tally, err error) {
	switch {
	case !how.CopyPositions:
		tally, err = Extend(ctx, to, nodes)
	case how.Park:
		tally, err = park(ctx, to, placements(from, nodes), how.Pad)
	default:
		tally = to.Receive(placements(from, nodes), how.DX, how.DY)
	}
	if how.Remove {
		tally.Removed = from.Remove(nodes)
	}
	return tally, err
}

func placements(v *topology.View, nodes []*topology.Node) []*topology.Placement {
	placed := make([]*topology.Placement, len(nodes))
	for i, n := range nodes {
		placed[i] = v.At(n.ID)
	}
	return placed
}

// Draw puts nodes on the view with a name, which it creates if there is none. It moves the nodes that are there only if anew.
func Draw(ctx context.Context, store *topology.Store, folder topology.NewFolder, nodes []*topology.Node, anew bool) (v *topology.View, tally topology.Tally, err error) {
	f, _, err := store.CreateFolder(ctx, folder)
	if err != nil {
		return nil, tally, err
	}
	err = store.Edit(ctx, false, []string{f.Canvas().ViewID}, func(views []*topology.View) (err error) {
		if v = views[0]; anew {
			tally = v.Add(nodes, false)
			return Fresh(ctx, v)
		}
		tally, err = Extend(ctx, v, nodes)
		return err
	})
	return v, tally, err
}
