package layout

import (
	"math"
	"math/bits"
	"slices"
)

// drawing is a network with positions, what they should be like, and an index of what lies where.
type drawing struct {
	*network
	at     []Point
	placed []bool
	fixed  []bool
	site   []int32 // 0 is none
	tier   []Tier
	name   []string
	half   []Point   // half a node's box, with a margin
	toll   []float64 // how bad it is to overlap or cut through the node
	anchor []Point
	pull   []float64 // towards the anchor, per pixel
	stiff  []float64 // towards the anchor, per square pixel
	want   []float64 // a link's length
	cables []float64 // how many links a link stands for
	box    Point     // the boxes that really must not overlap
	ease   float64   // scales the want of usual links, so that their median comes out right
	median float64   // what that median should be
	weights
	grid
}

// weights price a drawing's faults. squeeze is paid by each link that is longer than the median should be.
type weights struct{ cross, through, overlap, length, bend, skew, squeeze float64 }

// margin keeps boxes apart through the last small change of scale.
var margin = Point{3, 2}

func newDrawing(net *network, box Point) *drawing {
	n, m := len(net.adj), len(net.links)
	return &drawing{
		network: net, at: make([]Point, n), placed: make([]bool, n), fixed: make([]bool, n), site: make([]int32, n),
		half: filled(n, box.times(0.5).plus(margin)), toll: filled(n, 1.0), anchor: make([]Point, n), pull: make([]float64, n), stiff: make([]float64, n),
		want: filled(m, LinkLength), cables: filled(m, 1.0), box: box, ease: 1,
		weights: weights{cross: 1, through: 0.6, overlap: 4, length: 0.5, bend: 0.12},
	}
}

// part is a drawing of some components of d, in which node i is nodes[i].
func (d *drawing) part(nodes []int32) *drawing {
	local, b := make(map[int32]int32, len(nodes)), newBuilder(len(nodes))
	for i, v := range nodes {
		local[v] = int32(i)
	}
	for i, v := range nodes {
		for _, a := range d.adj[v] {
			b.join(int32(i), local[a.to])
		}
	}
	p := newDrawing(&b.network, d.box)
	p.site, p.tier, p.name = picked(d.site, nodes), picked(d.tier, nodes), picked(d.name, nodes)
	return p
}

// grid lists the nodes and links in each square of the plane. It wraps around, so it has no edge.
type grid struct {
	perPixel float64
	shift    uint
	mask     int
	cells    []cell
	segments []segment // by link
	scratch  []int32
}

type cell struct{ nodes, links []int32 }

type segment struct {
	a, b Point
	u, v int32
}

// index builds the grid anew from the placed nodes.
func (d *drawing) index() {
	size, total, room := Bounds(d.at).Size(), 0.0, 0.0
	for e, l := range d.links {
		if d.placed[l[0]] && d.placed[l[1]] {
			total += d.at[l[0]].to(d.at[l[1]])
		} else {
			total += d.want[e]
		}
	}
	for _, h := range d.half {
		room += h.X
	}
	side := max(4*room/float64(len(d.at)+1), total/float64(4*len(d.links)+1), max(size.X, size.Y)/2048, 1)
	across := min(max(size.X, size.Y)/side+4, 6*math.Sqrt(float64(len(d.at)))+4)
	d.perPixel, d.shift = 1/side, uint(bits.Len(uint(across)))
	d.mask = 1<<d.shift - 1
	if len(d.cells) != 1<<(2*d.shift) {
		d.cells, d.segments = make([]cell, 1<<(2*d.shift)), make([]segment, len(d.links))
	}
	for i, c := range d.cells {
		d.cells[i] = cell{c.nodes[:0], c.links[:0]}
	}
	placed := slices.Clone(d.placed)
	clear(d.placed)
	for v, p := range d.at {
		if placed[v] {
			d.put(int32(v), p)
		}
	}
}

func floor(x float64) int { return int(x+1<<32) - 1<<32 }

// under lists the cells that a box touches.
func (g *grid) under(out []int32, c, h Point) []int32 {
	out = out[:0]
	x0, y0 := floor((c.X-h.X)*g.perPixel), floor((c.Y-h.Y)*g.perPixel)
	x1, y1 := min(floor((c.X+h.X)*g.perPixel), x0+g.mask), min(floor((c.Y+h.Y)*g.perPixel), y0+g.mask)
	for y := y0; y <= y1; y++ {
		for x := x0; x <= x1; x++ {
			out = append(out, int32((y&g.mask)<<g.shift|x&g.mask))
		}
	}
	return out
}

// along lists the cells that a segment touches.
func (g *grid) along(out []int32, a, b Point) []int32 {
	out = out[:0]
	if a.Y > b.Y {
		a, b = b, a
	}
	a, b = a.times(g.perPixel), b.times(g.perPixel)
	from, last := a.X, floor(b.Y)
	for y := floor(a.Y); y <= last; y++ {
		to := b.X
		if y < last {
			to = a.X + min(1, max(0, (float64(y+1)-a.Y)/(b.Y-a.Y)))*(b.X-a.X)
		}
		x0, x1 := floor(from), floor(to)
		if x0 > x1 {
			x0, x1 = x1, x0
		}
		for x := x0; x <= x1; x++ {
			out = append(out, int32((y&g.mask)<<g.shift|x&g.mask))
		}
		from = to
	}
	return out
}

// put places a node that is not on the grid, with its links to those that are.
func (d *drawing) put(v int32, p Point) {
	d.at[v], d.placed[v] = p, true
	d.scratch = d.under(d.scratch, p, d.half[v])
	for _, c := range d.scratch {
		d.cells[c].nodes = append(d.cells[c].nodes, v)
	}
	for _, a := range d.adj[v] {
		if d.placed[a.to] {
			d.segments[a.link] = segment{p, d.at[a.to], v, a.to}
			d.scratch = d.along(d.scratch, p, d.at[a.to])
			for _, c := range d.scratch {
				d.cells[c].links = append(d.cells[c].links, a.link)
			}
		}
	}
}

// take removes a node and its links from the grid, if it is there.
func (d *drawing) take(v int32) {
	if !d.placed[v] {
		return
	}
	d.placed[v] = false
	d.scratch = d.under(d.scratch, d.at[v], d.half[v])
	for _, c := range d.scratch {
		d.cells[c].nodes = without(d.cells[c].nodes, v)
	}
	for _, a := range d.adj[v] {
		if d.placed[a.to] {
			d.scratch = d.along(d.scratch, d.segments[a.link].a, d.segments[a.link].b)
			for _, c := range d.scratch {
				d.cells[c].links = without(d.cells[c].links, a.link)
			}
		}
	}
}

func without(s []int32, v int32) []int32 {
	s[slices.Index(s, v)] = s[len(s)-1]
	return s[:len(s)-1]
}

func (d *drawing) move(nodes []int32, to []Point) {
	for _, v := range nodes {
		d.take(v)
	}
	for i, v := range nodes {
		d.put(v, to[i])
	}
}

// free reports whether v could stand at p without its box, with this margin, meeting another.
func (d *drawing) free(v int32, p, margin Point) bool {
	d.scratch = d.under(d.scratch, p, d.half[v])
	for _, c := range d.scratch {
		for _, u := range d.cells[c].nodes {
			if u != v && sink(p, d.at[u], d.box.plus(margin)) > 0 {
				return false
			}
		}
	}
	return true
}

func (d *drawing) medianLink() float64 { return Quantile(d.lengths(d.at), 0.5) }

// scale enlarges the drawing around the origin. It leaves the grid stale.
func (d *drawing) scale(k float64) {
	for v := range d.at {
		d.at[v], d.anchor[v] = d.at[v].times(k), d.anchor[v].times(k)
	}
}

func (d *drawing) all() []int32 {
	nodes := make([]int32, len(d.at))
	for v := range nodes {
		nodes[v] = int32(v)
	}
	return nodes
}
