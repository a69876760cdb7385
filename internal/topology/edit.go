package topology

import (
	"math"
	"slices"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/layout"
)

// Tally is what an edit did to a view.
type Tally struct {
	Matched         int `json:"matched"`
	Added           int `json:"added"`
	Updated         int `json:"updated"`
	Removed         int `json:"removed"`
	SkippedExisting int `json:"skipped_existing"`
	SkippedMissing  int `json:"skipped_missing"`
	SkippedLocked   int `json:"skipped_locked"`
}

// Grid is rows of positions.
type Grid struct {
	X, Y, StepX, StepY float64
	Columns            int // 0 for a square
}

// The first position on an empty view, and the steps of a grid.
const margin, stepX, stepY = 40, 180, 120

func (g Grid) at(i, n int) (x, y float64) {
	columns := g.Columns
	if columns == 0 {
		columns = max(1, int(math.Sqrt(float64(n))))
	}
	return g.X + float64(i%columns)*g.StepX, g.Y + float64(i/columns)*g.StepY
}

// Points returns where placements stand.
func Points(placed []*Placement) []layout.Point {
	at := make([]layout.Point, len(placed))
	for i, p := range placed {
		at[i] = layout.Point{X: p.X, Y: p.Y}
	}
	return at
}

// Add places the nodes that are not on the view yet: on a grid to the right of what is there, or else all on one spot.
func (v *View) Add(nodes []*Node, onGrid bool) Tally {
	fresh := slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return v.At(n.ID) != nil })
	grid := Grid{X: margin, Y: margin}
	if onGrid {
		if grid.StepX, grid.StepY = stepX, stepY; len(v.Placed) > 0 {
			b := layout.Bounds(Points(v.Placed))
			grid.X, grid.Y = b.Max.X+stepX, b.Min.Y
		}
	}
	for i, n := range fresh {
		x, y := grid.at(i, len(fresh))
		v.Put(n, Spot{X: x, Y: y})
	}
	return Tally{Matched: len(nodes), Added: len(fresh), SkippedExisting: len(nodes) - len(fresh)}
}

// Select returns the nodes on the view that a filter chooses, out of refs if there are any, and the refs that are not on it.
func (v *View) Select(f Filter, refs []string) (nodes []*Node, absent []string, err error) {
	nodes = v.Nodes()
	if len(refs) > 0 {
		named := map[*Node]bool{}
		for _, ref := range refs {
			if n := v.Graph.Lookup(ref); n != nil && v.At(n.ID) != nil {
				named[n] = true
			} else {
				absent = append(absent, clip.Brief(ref))
			}
		}
		nodes = slices.DeleteFunc(nodes, func(n *Node) bool { return !named[n] })
	}
	nodes, err = f.Of(nodes)
	return nodes, absent, err
}

// Arrange puts those of nodes that are not locked on a grid.
func (v *View) Arrange(nodes []*Node, grid Grid) Tally {
	return v.moveEach(nodes, func(p *Placement, i, n int) { p.X, p.Y = grid.at(i, n) })
}

// Shift moves those of nodes that are not locked.
func (v *View) Shift(nodes []*Node, dx, dy float64) Tally {
	return v.moveEach(nodes, func(p *Placement, _, _ int) { p.X, p.Y = p.X+dx, p.Y+dy })
}

func (v *View) moveEach(nodes []*Node, move func(p *Placement, i, n int)) Tally {
	free := slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return v.At(n.ID).Locked })
	for i, n := range free {
		move(v.At(n.ID), i, len(free))
	}
	return Tally{Matched: len(nodes), Updated: len(free), SkippedLocked: len(nodes) - len(free)}
}

// Position is a change to one placement. What is nil keeps its value.
type Position struct {
	Node   string
	X, Y   *float64
	Label  *string
	Locked *bool
}

// Set applies positions, adding the nodes that are not on the view. A locked node moves only if it is unlocked too.
func (v *View) Set(positions []Position) (Tally, error) {
	t := Tally{Matched: len(positions)}
	for _, change := range positions {
		n, err := v.Graph.Find(change.Node)
		if err != nil {
			e := *fault.From(err)
			e.Code += ":" + clip.Brief(change.Node)
			return t, &e
		}
		var spot Spot
		if p := v.At(n.ID); p != nil {
			spot = p.Spot
		} else if change.X == nil || change.Y == nil {
			return t, fault.Invalid("invalid_argument", "%s is not on the view yet.", n.Name).Hint("Give both its x and its y.")
		}
		before := spot
		held := spot.Locked && (change.Locked == nil || *change.Locked)
		if held && (change.X != nil && *change.X != spot.X || change.Y != nil && *change.Y != spot.Y) {
			t.SkippedLocked++
		} else {
			assign(&spot.X, change.X)
			assign(&spot.Y, change.Y)
			held = false
		}
		assign(&spot.Label, change.Label)
		assign(&spot.Locked, change.Locked)
		if err := checkName(spot.Label); err != nil {
			return t, err
		}
		if v.Put(n, spot) {
			t.Added++
		} else if !held || spot != before {
			t.Updated++
		}
	}
	return t, nil
}

func assign[T any](to, from *T) {
	if from != nil {
		*to = *from
	}
}

// Receive copies placements from another view, shifted. It moves those that are here already, unless they are locked.
func (v *View) Receive(placed []*Placement, dx, dy float64) Tally {
	t := Tally{Matched: len(placed)}
	for _, p := range placed {
		spot := p.Spot
		spot.X, spot.Y = spot.X+dx, spot.Y+dy
		switch here := v.At(p.ID); {
		case here == nil:
			v.Put(p.Node, spot)
			t.Added++
		case here.Locked:
			t.SkippedLocked++
		default:
			here.X, here.Y = spot.X, spot.Y
			t.Updated++
		}
	}
	return t
}
