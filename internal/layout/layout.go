// Package layout places the nodes of a network map, and measures drawings.
//
// There is one optimiser. A Goal only chooses where it starts, what may move and what it stresses.
// Equal input gives equal positions on any number of cores, a Fixed node never moves, and a node
// that gets a new spot overlaps no other.
package layout

import (
	"context"
	"math"

	"netx/internal/fault"
)

// The room that a node takes, with its caption, and the usual length of a link, in pixels.
const (
	NodeWidth  = 120.0
	NodeHeight = 60.0
	LinkLength = 200.0
)

// The limits of one drawing. Parallel links count once.
const (
	MaxNodes      = 100_000
	MaxLinks      = 300_000
	MaxCoordinate = 1e9
)

// Point is a node's centre in pixels, with y downwards.
type Point struct{ X, Y float64 }

// Node is a node as it stands before a run.
type Node struct {
	At     Point
	Placed bool   // At means something; a node that is not Placed gets a spot under every Goal
	Fixed  bool   // locked, frozen or out of focus: it stays at At
	Site   string // optional: nodes of one site keep together. Sites are also found from the links alone.
	Tier   Tier   // optional: a small network with tiers is drawn in rows
	Name   string // optional: orders the nodes of a row that could stand either way
}

// Tier is a node's rank in the network, from the top down. The values between those named are sub-tiers.
type Tier int

// The tiers.
const (
	NoTier Tier = 10 * iota
	External
	Core
	Aggregation
	Access
	Edge
)

// Link joins two nodes by index. Parallel links and self-links are allowed, and change nothing.
type Link struct{ A, B int }

// Graph is what is drawn. Give nodes in a stable order, such as by name.
type Graph struct {
	Nodes []Node
	Links []Link
}

// Goal is what a run is for.
type Goal int

// The goals. Those from Polish to PullIn refine: they never add a crossing or an overlap, and with
// nothing to gain they move nothing.
const (
	Fresh      Goal = iota // place every node that is not Fixed anew
	Extend                 // place the nodes that are not Placed, and keep the others still
	Separate               // remove overlaps with little movement
	Polish                 // fewer crossings first, then fewer links through nodes
	Clear                  // move nodes off links that are not theirs
	Straighten             // put chains on straight lines
	Compact                // shrink the drawing, keeping its shape
	PullIn                 // bring in distant chains and nodes without links
	Bands                  // hold each node to the row of its Tier, and order the rows
	Eye                    // put the two Portals level, and nest the paths between them
)

// The bounds of Options.Spacing and Options.Effort.
const (
	MinSpacing = 0.7
	MaxSpacing = 4.0
	MinEffort  = 0.05
	MaxEffort  = 16.0
)

// Options steer a run. The zero value is a fresh layout.
type Options struct {
	Goal    Goal
	Spacing float64 // scales the room between nodes: 1 (or 0) is usual, from 0.7 to 4
	Effort  float64 // scales the search: 1 (or 0) is usual, up to 16
	Seed    uint64

	MaxMoves     int     // refining goals: move at most this many nodes; 0 is any number
	MaxJump      float64 // refining goals: move no node further; 0 is any distance
	Clearance    float64 // Clear: the distance to keep between a node's centre and a link; 0 is its box
	PreserveAxis bool    // refining goals: keep level and upright links so
	MinScale     float64 // Compact: shrink no further than this

	Portals [2]int // Eye
	Rows    Rows   // Bands

	// Progress, if set, is told the share of the work done, from 0 to 1, by one goroutine at a time.
	Progress func(done float64)
}

// Rows is the geometry of Bands. A zero field takes the default in its comment.
type Rows struct {
	Top       float64 // 120
	Gap       float64 // between bands: 320
	Pitch     float64 // between neighbours in a row: 180
	MaxPerRow int     // 24
	PreserveX bool
}

// Result is a finished drawing.
type Result struct {
	At    []Point // by node
	Moved int     // nodes that were placed or stand elsewhere now
	Cut   bool    // the deadline ended the search early; the drawing is whole, and has no overlaps
}

// Arrange runs the optimiser. At ctx's deadline it returns the best drawing so far, so leave it a
// second to finish; when ctx is cancelled it returns ctx's error.
func Arrange(ctx context.Context, g Graph, o Options) (Result, error) {
	net, err := g.network()
	if err != nil {
		return Result{}, err
	}
	r := newRun(ctx, o, len(g.Nodes))
	d := r.start(g, net)
	switch o.Goal {
	case Fresh, Extend:
		r.place(d)
	case Bands:
		r.bands(d)
	case Eye:
		a, b := o.Portals[0], o.Portals[1]
		if a == b || min(a, b) < 0 || max(a, b) >= len(g.Nodes) {
			return Result{}, fault.Invalid("invalid_portals", "A dual unit needs two different portals on the map.").Hint("Name two of its nodes.")
		}
		r.eye(d, int32(a), int32(b))
	default:
		r.refine(d)
	}
	if ctx.Err() == context.Canceled {
		return Result{}, ctx.Err()
	}
	res := Result{At: make([]Point, len(g.Nodes)), Cut: r.cut.Load()}
	for i, n := range g.Nodes {
		if res.At[i] = n.At; !n.Fixed && (!n.Placed || d.at[i] != n.At.times(1/r.Spacing)) {
			p := d.at[i].times(r.Spacing)
			res.At[i] = Point{math.Round(p.X*100) / 100, math.Round(p.Y*100) / 100}
		}
		if !n.Fixed && (!n.Placed || res.At[i] != n.At) {
			res.Moved++
		}
	}
	r.finish()
	return res, nil
}

// With returns g with every node Placed at the given point.
func (g Graph) With(at []Point) Graph {
	nodes := make([]Node, len(g.Nodes))
	for i, n := range g.Nodes {
		n.At, n.Placed = at[i], true
		nodes[i] = n
	}
	return Graph{nodes, g.Links}
}

func (g Graph) points() []Point {
	at := make([]Point, len(g.Nodes))
	for i, n := range g.Nodes {
		at[i] = n.At
	}
	return at
}
