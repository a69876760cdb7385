package layout

import (
	"cmp"
	"math"
	"slices"
)

// refiner moves nodes from where they stand, and holds every move to the promises of the refining goals.
type refiner struct {
	*annealer
	start []Point
	moved int
}

func (r *run) refine(d *drawing) {
	r.place(d)
	if r.Goal == Separate {
		r.separate(d)
		return
	}
	if r.Goal == Clear && r.Clearance > 0 {
		c := min(r.Clearance, 2*LinkLength) / r.Spacing
		for v, h := range d.half {
			d.half[v] = Point{max(h.X, c), max(h.Y, c)}
		}
	}
	if r.Goal == Compact {
		r.shrink(d)
		return
	}
	for e, l := range d.lengths(d.at) {
		d.want[e] = max(l, LinkLength)
	}
	d.length, d.bend = 0.2, 0.05
	d.index()
	f := &refiner{annealer: r.newAnnealer(d, peel(d.network, d.fixed), 0), start: slices.Clone(d.at)}
	switch r.Goal {
	case Straighten:
		f.straighten()
	case PullIn:
		f.pullIn()
	default:
		if d.through = 0.4; r.Goal == Clear {
			d.through = 2
		}
		f.allow = func(m *proposal, before, after tally) bool {
			return after.trouble < before.trouble-0.25 && f.permits(m, before, after)
		}
		rounds, idle := int(r.Effort*min(60, 10+20_000/float64(len(d.at)+1)))+1, 0
		f.budget = rounds * (len(f.steps) + 50) * 1500
		for ; rounds > 0 && idle < 6; rounds-- {
			if idle++; f.sweep() > 0 {
				idle = 0
			}
			r.advance(float64(len(d.at)) * (1 - r.done) / float64(rounds))
		}
	}
}

// permits has the last word on a move, and counts it if it says yes.
func (f *refiner) permits(m *proposal, before, after tally) bool {
	if after.crossings > before.crossings || after.overlaps > before.overlaps {
		return false
	}
	d, moved := f.d, f.moved
	for i, v := range m.nodes {
		if d.at[v] == f.start[v] {
			moved++
		}
		if d.fixed[v] || f.MaxJump > 0 && m.to[i].to(f.start[v])*f.Spacing > f.MaxJump {
			return false
		}
		for _, a := range d.adj[v] {
			other := d.at[a.to]
			if k := slices.Index(m.nodes, a.to); k >= 0 {
				other = m.to[k]
			}
			if f.PreserveAxis && axisOf(d.at[v], d.at[a.to]) != diagonal && axisOf(m.to[i], other) == diagonal {
				return false
			}
		}
	}
	if f.MaxMoves > 0 && moved > f.MaxMoves {
		return false
	}
	f.moved = moved
	return true
}

// offer makes a move if it runs into no more than the nodes do now.
func (f *refiner) offer(nodes []int32, to []Point) bool {
	p := f.probes[0]
	p.current(nodes)
	before := p.last
	p.cost(nodes, to, math.Inf(1))
	if f.stopped() || p.last.trouble > before.trouble+1e-9 || !f.permits(&proposal{nodes: nodes, to: to}, before, p.last) {
		return false
	}
	f.d.move(nodes, to)
	return true
}

// straighten puts each chain on the line between its ends or, if that is taken or too short, on the nearest free line.
func (f *refiner) straighten() {
	d := f.d
	for _, path := range d.chains() {
		for inner := range slices.Chunk(path[1:len(path)-1], largestKin) {
			first := slices.Index(path, inner[0])
			whole := picked(d.at, path[first-1:first+len(inner)+1])
			a, b, k := whole[0], whole[len(whole)-1], float64(len(inner))
			head, tail := whole[1], whole[len(whole)-2]
			mid, span := head.towards(tail, 0.5), tail.minus(head)
			flat := Point{math.Copysign(max(span.length(), 0.75*LinkLength*(k-1))/2, span.X), 0}
			if math.Abs(span.Y) > math.Abs(span.X) {
				flat = Point{0, math.Copysign(flat.X, span.Y)}
			}
			now := straightness(whole)
			for _, line := range [][2]Point{{a.towards(b, 1/(k+1)), a.towards(b, k/(k+1))}, {mid.minus(flat), mid.plus(flat)}, {head, tail}} {
				to := make([]Point, len(inner))
				for i := range to {
					to[i] = line[0].towards(line[1], float64(i)/max(k-1, 1))
				}
				if then := straightness(slices.Concat([]Point{a}, to, []Point{b})); then > now+0.01 && f.offer(inner, to) {
					break
				}
			}
		}
	}
}

// pullIn hangs anew the ears whose links are far too long, and brings stray components to the edge of the largest.
func (f *refiner) pullIn() {
	d, p := f.d, f.probes[0]
	usual := min(max(d.medianLink(), LinkLength), 2*LinkLength)
	d.want = filled(len(d.links), usual)
	f.allow = f.permits
	var m proposal
	for i, e := range f.peeled.ears {
		at, direct := picked(d.at, append([]int32{e.a}, e.nodes...)), 0.0
		if e.b != none {
			at, direct = append(at, d.at[e.b]), d.at[e.a].to(d.at[e.b])
		}
		if pathLength(at) < max(direct, usual*float64(len(at)-1))+3*usual {
			continue
		}
		for range 4 {
			if f.rehang(p, int32(i), &m); f.stopped() || f.commit(&m, true) {
				break
			}
		}
	}
	parts := d.components()
	slices.SortStableFunc(parts, func(a, b []int32) int { return cmp.Compare(len(b), len(a)) })
	for _, nodes := range parts[min(1, len(parts)):] {
		if len(nodes) > largestKin {
			continue
		}
		home, at := Bounds(picked(d.at, parts[0])), picked(d.at, nodes)
		c := Bounds(at).centre()
		edge := Point{min(max(c.X, home.Min.X), home.Max.X), min(max(c.Y, home.Min.Y), home.Max.Y)}
		for reach := gutter + Bounds(at).Size().length()/2; reach+2*usual < edge.to(c); reach *= 1.1 {
			shift := edge.plus(c.minus(edge).unit().times(reach)).plus(p.inDisc().times(reach / 2)).minus(c)
			to := slices.Clone(at)
			for i := range to {
				to[i] = to[i].plus(shift)
			}
			if f.offer(nodes, to) {
				break
			}
		}
	}
}

// shrink scales the free nodes towards the middle, as far as adds no fault of any kind.
func (r *run) shrink(d *drawing) {
	start, before, centre := slices.Clone(d.at), d.faults(), Bounds(d.at).centre()
	apply := func(k float64) {
		for v, p := range start {
			if d.at[v] = p; !d.fixed[v] && k < 1 {
				d.at[v] = centre.towards(p, k)
			}
		}
	}
	lo, hi := max(r.MinScale, 0.02), 1.0
	if len(d.links) > 0 {
		lo = max(lo, LinkLength/max(d.medianLink(), 1))
	}
	for k := lo; hi-lo > 0.02 && !r.stopped(); k = (lo + hi) / 2 {
		apply(k * 0.999)
		if now := d.faults(); now.Crossings <= before.Crossings && now.Overlaps <= before.Overlaps && now.Through <= before.Through {
			hi = k
		} else {
			lo = k
		}
	}
	apply(hi)
}

func pathLength(at []Point) (sum float64) {
	for i := 1; i < len(at); i++ {
		sum += at[i].to(at[i-1])
	}
	return sum
}

// straightness is a path's end-to-end distance over its length.
func straightness(at []Point) float64 { return at[0].to(at[len(at)-1]) / max(pathLength(at), 1e-9) }

type axis int

const (
	diagonal axis = iota
	horizontal
	vertical
)

// axisOf allows 8° or 4 pixels.
func axisOf(a, b Point) axis {
	dx, dy, slope := math.Abs(a.X-b.X), math.Abs(a.Y-b.Y), math.Tan(8*math.Pi/180)
	switch {
	case dy <= max(4, dx*slope):
		return horizontal
	case dx <= max(4, dy*slope):
		return vertical
	}
	return diagonal
}
