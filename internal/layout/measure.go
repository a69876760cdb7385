package layout

import "math"

// Faults count what runs into what.
type Faults struct {
	Crossings int `json:"crossings"` // pairs of links with no common node that cross or touch
	Overlaps  int `json:"overlaps"`  // pairs of boxes
	Through   int `json:"through"`   // pairs of a link and the box of a node that is not its end
}

// CountFaults looks at a drawing at the size that it has.
func CountFaults(g Graph) (Faults, error) {
	net, err := g.network()
	if err != nil {
		return Faults{}, err
	}
	return standing(net, g.points(), Point{NodeWidth, NodeHeight}).faults(), nil
}

func (d *drawing) faults() Faults {
	d.index()
	return Faults{d.crossings(), d.overlaps(), d.piercings()}
}

// Measures are what the optimiser aims at. They don't depend on scale: the drawing is first scaled so
// that its median link is LinkLength.
type Measures struct {
	Faults
	Stress      float64 `json:"stress"`        // mean squared error of distance against hops; from 500 sources beyond 2,000 nodes
	EdgeCV      float64 `json:"edge_cv"`       // of link lengths
	AreaPerNode float64 `json:"area_per_node"` // in boxes
}

// Measure scores a drawing by its nodes' At.
func Measure(g Graph) (Measures, error) {
	net, err := g.network()
	if err != nil || len(g.Nodes) == 0 {
		return Measures{}, err
	}
	return measure(net, g.points()), nil
}

func measure(net *network, at []Point) (m Measures) {
	d := standing(net, at, Point{NodeWidth, NodeHeight})
	if median := d.medianLink(); median > 1e-6 {
		d.scale(min(LinkLength/median, 1e4))
	}
	m.Faults = d.faults()
	var sum, squares float64
	for _, l := range d.lengths(d.at) {
		sum, squares = sum+l, squares+l*l
	}
	if sum > 0 {
		m.EdgeCV = math.Sqrt(max(0, squares*float64(len(d.links))/(sum*sum)-1))
	}
	size := Bounds(d.at).Size().plus(d.box)
	m.AreaPerNode, m.Stress = size.X*size.Y/(NodeWidth*NodeHeight)/float64(len(at)), d.stress()
	return m
}

// standing is a drawing with every node placed, and no grid yet.
func standing(net *network, at []Point, box Point) *drawing {
	d := newDrawing(net, box)
	copy(d.at, at)
	d.placed = filled(len(at), true)
	return d
}

func (d *drawing) stress() float64 {
	n := len(d.at)
	sources := n
	if n > 2000 {
		sources = 500
	}
	var sum, squares, pairs float64
	hops := filled(n, int32(-1))
	for k := range sources {
		s := int32(k * n / sources)
		for _, v := range d.reach(hops, s) {
			if v != s {
				ratio := d.at[s].to(d.at[v]) / float64(hops[v])
				sum, squares, pairs = sum+ratio, squares+ratio*ratio, pairs+1
			}
			hops[v] = -1
		}
	}
	if squares == 0 {
		return min(pairs, 1)
	}
	return max(0, 1-sum*sum/(pairs*squares))
}

// crossings counts the pairs of links with no common node that meet.
func (d *drawing) crossings() (n int) {
	seen := filled(len(d.links), int32(none))
	var cells []int32
	for e := range int32(len(d.links)) {
		s := &d.segments[e]
		cells = d.along(cells, s.a, s.b)
		for _, c := range cells {
			for _, f := range d.cells[c].links {
				if f > e && seen[f] != e {
					seen[f] = e
					if o := &d.segments[f]; s.apart(o) && meet(s.a, s.b, o.a, o.b) {
						n++
					}
				}
			}
		}
	}
	return n
}

// overlaps counts the pairs of boxes that lie in each other.
func (d *drawing) overlaps() (n int) {
	seen := filled(len(d.at), int32(none))
	var cells []int32
	for v := range int32(len(d.at)) {
		cells = d.under(cells, d.at[v], d.half[v])
		for _, c := range cells {
			for _, u := range d.cells[c].nodes {
				if u > v && seen[u] != v {
					if seen[u] = v; sink(d.at[u], d.at[v], d.box.minus(Point{1e-6, 1e-6})) > 0 {
						n++
					}
				}
			}
		}
	}
	return n
}

// piercings counts the pairs of a node and a link, not its own, that passes through its box.
func (d *drawing) piercings() (n int) {
	seen := filled(len(d.links), int32(none))
	var cells []int32
	for v := range int32(len(d.at)) {
		cells = d.under(cells, d.at[v], d.half[v])
		for _, c := range cells {
			for _, e := range d.cells[c].links {
				if l := d.links[e]; seen[e] != v && l[0] != v && l[1] != v {
					if seen[e] = v; pierce(d.segments[e].a, d.segments[e].b, d.at[v], d.box.times(0.5-1e-8)) > 0 {
						n++
					}
				}
			}
		}
	}
	return n
}
