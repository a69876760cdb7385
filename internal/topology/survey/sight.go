package survey

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"netx/internal/clip"
	"netx/internal/layout"
)

// Hotspots is where a drawing has crossings, and which nodes could be dragged to mend them.
type Hotspots struct {
	Crossings      int           `json:"edge_crossings"`
	Listed         int           `json:"crossings_listed"`
	Pairs          []crossing    `json:"crossings"`
	TopNodes       []CrossedNode `json:"top_nodes"`
	TopEdges       []CrossedLink `json:"top_edges"`
	DragCandidates []drag        `json:"drag_candidates"`
}

type crossing struct {
	E1 side `json:"e1"`
	E2 side `json:"e2"`
}

type side struct {
	A     string `json:"a"`
	B     string `json:"b"`
	AName string `json:"a_name"`
	BName string `json:"b_name"`
}

type drag struct {
	Spot
	Degree  int         `json:"degree"`
	Hits    int         `json:"in_crossings"`
	Suggest []Candidate `json:"suggest_xy"`
	Delta   int         `json:"delta_crossings_est"`
}

// Hotspots lists up to limit crossings.
func (d *Drawing) Hotspots(limit int) (*Hotspots, error) {
	h := &Hotspots{Crossings: d.Crossings, Pairs: []crossing{}, TopNodes: d.crossedNodes(top), TopEdges: d.crossedLinks(top), DragCandidates: []drag{}}
	name := func(i int) side {
		e := d.ends(d.Links[i])
		return side{e.A.String(), e.B.String(), e.AName, e.BName}
	}
	for _, pair := range clip.First(d.pairs, limit) {
		h.Pairs, h.Listed = append(h.Pairs, crossing{name(pair[0]), name(pair[1])}), h.Listed+1
	}
	hits := d.nodeHits()
	movable := slices.DeleteFunc(worst(hits), func(n int) bool { return d.Placed[n].Locked || d.degree(n) > 6 })
	movable = clip.First(movable, 4*top)
	spots, err := layout.Spots(layout.Graph{Nodes: make([]layout.Node, len(d.at)), Links: d.Links}.With(d.at), movable, 2, 0)
	for i, better := range spots {
		if n := movable[i]; len(better) > 0 && len(h.DragCandidates) < top {
			h.DragCandidates = append(h.DragCandidates, drag{d.spot(n), d.degree(n), hits[n], Candidates(better), better[0].DeltaCrossings})
		}
	}
	return h, err
}

// Candidate is a better spot for a node.
type Candidate struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Delta int     `json:"delta_crossings"`
}

// Candidates describes spots.
func Candidates(spots []layout.Spot) []Candidate {
	list := make([]Candidate, len(spots))
	for i, s := range spots {
		list[i] = Candidate{s.At.X, s.At.Y, s.DeltaCrossings}
	}
	return list
}

// Blocks is a drawing cut in squares.
type Blocks struct {
	Cell   float64   `json:"cell"`
	Count  int       `json:"block_count"`
	Blocks []*square `json:"blocks"`
}

type square struct {
	Cell      [2]int     `json:"cell"`
	Box       [4]float64 `json:"bbox"`
	NodeCount int        `json:"node_count"`
	Crossings int        `json:"crossings_near"` // on its nodes' links
	Sample    []Spot     `json:"sample_nodes"`
}

// Blocks lists up to limit squares with sides of cell pixels, the most crossed first.
func (d *Drawing) Blocks(cell float64, limit int) *Blocks {
	squares := map[[2]int]*square{}
	for n, hits := range d.nodeHits() {
		x, y := math.Floor(d.at[n].X/cell), math.Floor(d.at[n].Y/cell)
		key := [2]int{int(x), int(y)}
		s := squares[key]
		if s == nil {
			s = &square{Cell: key, Box: [4]float64{x * cell, y * cell, (x + 1) * cell, (y + 1) * cell}}
			squares[key] = s
		}
		if s.NodeCount, s.Crossings = s.NodeCount+1, s.Crossings+hits; len(s.Sample) < 3 {
			s.Sample = append(s.Sample, d.spot(n))
		}
	}
	list := slices.SortedFunc(maps.Values(squares), func(a, b *square) int {
		return cmp.Or(b.Crossings-a.Crossings, b.NodeCount-a.NodeCount, slices.Compare(a.Cell[:], b.Cell[:]))
	})
	return &Blocks{cell, len(list), clip.First(list, limit)}
}
