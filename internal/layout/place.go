package layout

import (
	"cmp"
	"math"
	"runtime"
	"slices"
)

// gutter is the room between components.
const gutter = 1.2 * LinkLength

// place gives every node that is not placed a spot, and moves none that is. A component with nothing
// placed is drawn alone and packed beside the rest.
func (r *run) place(d *drawing) {
	var loose, held [][]int32
	var standing []Point
	for _, nodes := range d.components() {
		placed := 0
		for _, v := range nodes {
			if d.placed[v] {
				placed++
			}
		}
		switch {
		case placed == 0:
			loose = append(loose, nodes)
		case placed < len(nodes):
			held = append(held, nodes)
		}
	}
	if len(held) > 0 {
		r.grow(d, held)
	}
	parts := make([]*drawing, len(loose))
	parallel(len(loose), runtime.GOMAXPROCS(0), func(_, i int) {
		parts[i] = d.part(loose[i])
		r.fresh(parts[i])
	})
	for v, p := range d.at {
		if d.placed[v] {
			standing = append(standing, p)
		}
	}
	corner := Point{NodeWidth, NodeHeight}
	if b := Bounds(standing); len(standing) > 0 {
		corner = Point{b.Min.X, b.Max.Y + gutter}
	}
	for i, shift := range pack(parts, Bounds(standing).Size().X) {
		for k, v := range loose[i] {
			d.at[v], d.placed[v] = parts[i].at[k].plus(shift).plus(corner), true
		}
	}
}

// pack returns the shifts that put the parts on shelves, the tallest first and those of a site together.
func pack(parts []*drawing, width float64) []Point {
	boxes, order, area := make([]Box, len(parts)), make([]int, len(parts)), 0.0
	gap := func(i int) Point {
		if len(parts[i].at) == 1 {
			return parts[i].box.plus(Point{60, 60})
		}
		return parts[i].box.plus(Point{gutter / 2, gutter / 2})
	}
	for i, p := range parts {
		boxes[i], order[i] = Bounds(p.at), i
		size := boxes[i].Size().plus(gap(i))
		area, width = area+size.X*size.Y, max(width, size.X)
	}
	width = max(width, math.Sqrt(1.6*area))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(math.Ceil(boxes[j].Size().Y/gutter), math.Ceil(boxes[i].Size().Y/gutter)), cmp.Compare(parts[i].site[0], parts[j].site[0]))
	})
	shifts := make([]Point, len(parts))
	var at Point
	bottom := 0.0
	for _, i := range order {
		size := boxes[i].Size().plus(gap(i))
		if at.X+size.X > width {
			at = Point{0, bottom}
		}
		shifts[i], bottom = at.minus(boxes[i].Min), max(bottom, at.Y+size.Y)
		at.X += size.X
	}
	return shifts
}

// grow places the missing nodes of components that are partly placed.
func (r *run) grow(d *drawing, components [][]int32) {
	fixed := d.fixed
	d.fixed = filled(len(d.at), true)
	var sources []int32
	added := 0
	for _, nodes := range components {
		var old []int32
		for i, v := range nodes {
			if d.fixed[v] = d.placed[v]; d.placed[v] {
				old, sources = append(old, int32(i)), append(sources, v)
			}
		}
		if added += len(nodes) - len(old); len(nodes) > 12 && 4*len(old) < len(nodes) {
			r.fit(d, nodes, old)
		}
	}
	d.index()
	order := d.reach(filled(len(d.at), int32(-1)), sources...)
	d.joinRows(order)
	peeled := peel(d.network, d.fixed)
	a := r.newAnnealer(d, peeled, 0)
	p := a.probes[0]
	for _, v := range order {
		if !d.placed[v] && peeled.earOf[v] == none {
			near := d.at[sources[0]]
			if i := slices.IndexFunc(d.adj[v], func(a arc) bool { return d.placed[a.to] }); i >= 0 {
				near = d.at[d.adj[v][i].to]
			} else if len(d.adj[v]) > 0 {
				near = d.at[d.adj[v][0].to]
			}
			d.put(v, r.vacancy(p, v, near, LinkLength, 24))
		} else if !d.placed[v] { // a guess, for a skeleton node that is reached through this ear
			for _, a := range d.adj[v] {
				if d.at[a.to] != (Point{}) {
					d.at[v] = d.at[a.to]
				}
			}
		}
	}
	r.hangAll(p, peeled)
	last := 0.0
	a.cool(int(r.Effort*min(60, 20+3000/float64(added)))+2, func(t float64) {
		a.heat, d.overlap = 0.1*(1-t), 3+8*t
		r.advance(float64(added) * (t - last))
		last = t
	})
	r.separate(d)
	d.fixed = fixed
}

// fit draws a component afresh, and turns that drawing onto the few of its nodes that are placed.
func (r *run) fit(d *drawing, nodes, old []int32) {
	part := d.part(nodes)
	r.fresh(part)
	var from, to, turn, mirrored Point
	for _, i := range old {
		from, to = from.plus(part.at[i].times(1/float64(len(old)))), to.plus(d.at[nodes[i]].times(1/float64(len(old))))
	}
	for _, i := range old {
		p, q := part.at[i].minus(from), d.at[nodes[i]].minus(to)
		turn, mirrored = turn.plus(q.turned(Point{p.X, -p.Y})), mirrored.plus(q.turned(p))
	}
	flip := 1.0
	if mirrored.length() > turn.length()+1 {
		turn, flip = mirrored, -1
	}
	for i, v := range nodes {
		if p := part.at[i].minus(from); !d.placed[v] {
			d.at[v], d.placed[v] = to.plus(Point{p.X, p.Y * flip}.turned(turn.unit())), true
		}
	}
	for i, v := range nodes {
		for k, a := range d.adj[v] {
			j := slices.IndexFunc(part.adj[i], func(b arc) bool { return nodes[b.to] == a.to })
			if k < 64 {
				d.want[a.link] = max(LinkLength, 0.9*part.at[i].to(part.at[part.adj[i][j].to]))
			}
		}
	}
}

// vacancy is the cheapest of a few free spots for v, looked for in ever wider circles around a point.
func (r *run) vacancy(p *probe, v int32, near Point, radius float64, spots int) Point {
	if r.stopped() || p.work > r.afford(1<<24+4000*len(p.at)) {
		spots = 1
	}
	group, best, bound := []int32{v}, near, math.Inf(1)
	p.lift(group)
	for found := 0; found < spots; radius *= 1.03 {
		q := near.plus(p.direction().times(radius))
		if !p.free(v, q, margin) {
			continue
		}
		if found++; spots == 1 {
			return q
		}
		if c := p.cost(group, []Point{q}, bound); c < bound {
			best, bound = q, c
		}
	}
	return best
}

// separate moves nodes that overlap to free spots near by. The busiest stay.
func (r *run) separate(d *drawing) {
	order, placed := d.all(), slices.Clone(d.placed)
	rank := func(v int32) int {
		if d.fixed[v] {
			return math.MaxInt
		}
		return len(d.adj[v])
	}
	slices.SortStableFunc(order, func(u, v int32) int { return cmp.Compare(rank(v), rank(u)) })
	clear(d.placed)
	d.index()
	var out []int32
	for _, v := range order {
		if placed[v] && (d.fixed[v] || d.free(v, d.at[v], Point{0.02, 0.02}.times(r.tolerance()))) {
			d.put(v, d.at[v])
		} else if placed[v] {
			out = append(out, v)
		}
	}
	p := d.newProbe()
	for _, v := range out {
		d.anchor[v], d.pull[v] = d.at[v], 1/LinkLength
		d.put(v, r.vacancy(p, v, d.at[v], 8, 24))
	}
}

// tolerance is 1 where positions are new, and so will be rounded, and 0 where a user's boxes may touch.
func (r *run) tolerance() float64 {
	if r.Goal == Separate {
		return 0
	}
	return 1
}
