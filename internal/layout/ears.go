package layout

import (
	"math"
	"slices"
)

// ear is a run of nodes that hangs on the rest of a network: a chain from a to b, a loop if they are
// one node, or a spur if b is none.
type ear struct {
	nodes    []int32
	a, b     int32
	children []int32 // the ears that hang on its nodes
}

const (
	none       = -1
	longestEar = 16
	largestKin = 48 // the most nodes that move as one
)

// peeling is a network taken apart: a skeleton, and ears in the order in which they go back on.
type peeling struct {
	ears  []ear
	earOf []int32   // by node; none for the skeleton
	mass  []float64 // by node: itself and what hangs on it
}

type peeler struct {
	*network
	peeling
	keep   []bool
	gone   []bool
	degree []int
	stamp  []int
	clock  int
}

// peel removes spurs, then chains whose ends stay close without them, again and again, so that a
// sub-ring goes before the chain that it hangs on. What carries much is a hub, and stays.
func peel(net *network, keep []bool) *peeling {
	n := len(net.adj)
	p := &peeler{network: net, keep: slices.Clone(keep), gone: make([]bool, n), degree: make([]int, n), stamp: make([]int, n)}
	p.mass, p.earOf = filled(n, 1.0), filled(n, int32(none))
	for v, arcs := range net.adj {
		p.degree[v] = len(arcs)
	}
	for detour, passes := 0, 0; detour <= 3 && passes < 60; passes++ {
		if p.pass(detour) {
			detour = 0
		} else {
			detour++
		}
	}
	p.pass(math.MaxInt)
	slices.Reverse(p.ears)
	for i, e := range p.ears {
		for _, v := range e.nodes {
			p.earOf[v] = int32(i)
		}
		for _, end := range [2]int32{e.a, e.b} {
			if end != none && p.earOf[end] != none {
				parent := &p.ears[p.earOf[end]]
				parent.children = append(parent.children, int32(i))
			}
		}
	}
	return &p.peeling
}

func (p *peeler) light(v int32) bool {
	hub := p.mass[v] >= 12 || p.mass[v] >= 5 && len(p.adj[v]) >= 5
	return !p.gone[v] && !p.keep[v] && !hub && p.degree[v] > 0 && p.degree[v] <= 2
}

// pass removes the ears whose ends are at most detour hops apart without them.
func (p *peeler) pass(detour int) bool {
	var found []ear
	visited := make([]bool, len(p.adj))
	for v := range int32(len(p.adj)) {
		if visited[v] || !p.light(v) {
			continue
		}
		e := p.trace(v, visited)
		switch {
		case e.a == none: // the whole component is this path
			e.a, e.nodes = e.nodes[0], e.nodes[1:]
			p.keep[e.a] = true
		case e.b == none || e.a == e.b || detour == math.MaxInt:
		case detour == 0 || !p.near(e, min(detour, len(e.nodes)+1)):
			continue
		}
		if detour != math.MaxInt {
			p.remove(e)
		}
		found = append(found, e)
	}
	for _, e := range found {
		if detour == math.MaxInt { // all at once, or taking one would make its ends look like a chain
			p.remove(e)
		}
	}
	return len(found) > 0
}

// trace follows the run of light nodes through v. It cuts a long run, or a ring, by keeping a node.
func (p *peeler) trace(v int32, visited []bool) ear {
	e, ends := ear{nodes: []int32{v}}, [2]int32{none, none}
	visited[v] = true
	for side := range ends {
		for last := v; ; {
			next := int32(none)
			for _, a := range p.adj[last] {
				if !p.gone[a.to] && !slices.Contains(e.nodes, a.to) && (last != v || a.to != ends[0] || len(e.nodes) > 1) {
					next = a.to
					break
				}
			}
			if next == none {
				break
			}
			if len(e.nodes) >= longestEar && p.light(next) {
				p.keep[next] = true
			}
			if !p.light(next) || visited[next] {
				ends[side] = next
				break
			}
			e.nodes, visited[next], last = append(e.nodes, next), true, next
		}
		slices.Reverse(e.nodes)
	}
	if e.a, e.b = ends[1], ends[0]; e.a == none {
		e.a, e.b = e.b, e.a
		slices.Reverse(e.nodes)
	}
	if e.a != none && !slices.ContainsFunc(p.adj[e.nodes[0]], func(a arc) bool { return a.to == e.a }) ||
		e.b != none && !slices.ContainsFunc(p.adj[e.nodes[len(e.nodes)-1]], func(a arc) bool { return a.to == e.b }) {
		slices.Reverse(e.nodes)
	}
	return e
}

// near reports whether a path of at most so many hops joins the ear's ends without it.
func (p *peeler) near(e ear, hops int) bool {
	p.clock++
	from, to := e.a, e.b
	if len(p.adj[from]) > len(p.adj[to]) {
		from, to = to, from
	}
	for _, v := range e.nodes {
		p.stamp[v] = p.clock
	}
	p.stamp[from] = p.clock
	ring, effort := []int32{from}, 0
	for range hops {
		var next []int32
		for _, v := range ring {
			for _, a := range p.adj[v] {
				if effort++; a.to == to || effort > 500 {
					return true
				}
				if !p.gone[a.to] && p.stamp[a.to] != p.clock {
					p.stamp[a.to], next = p.clock, append(next, a.to)
				}
			}
		}
		ring = next
	}
	return false
}

func (p *peeler) remove(e ear) {
	mass := 0.0
	for _, v := range e.nodes {
		p.gone[v], mass = true, mass+p.mass[v]
		for _, a := range p.adj[v] {
			p.degree[a.to]--
		}
	}
	if e.b != none {
		mass /= 2
		p.mass[e.b] += mass
	}
	p.mass[e.a] += mass
	p.ears = append(p.ears, e)
}

// family lists an ear and those that hang on it, parents first; or the ear alone, if they are too many.
func (p *peeling) family(i int32) []int32 {
	ears, size := []int32{i}, 0
	for head := 0; head < len(ears); head++ {
		e := &p.ears[ears[head]]
		if size += len(e.nodes); size > largestKin {
			return ears[:1]
		}
		for _, c := range e.children {
			if !slices.Contains(ears, c) {
				ears = append(ears, c)
			}
		}
	}
	slices.Sort(ears)
	return ears
}

func (p *peeling) nodesOf(out, ears []int32) []int32 {
	for _, e := range ears {
		out = append(out, p.ears[e].nodes...)
	}
	return out
}

// hang finds the cheapest of some random shapes for a lifted ear, and leaves it in p.best.
func (p *probe) hang(e *ear, tries int, bound float64) float64 {
	for range tries {
		p.shape(e)
		if c := p.cost(e.nodes, p.cand, bound); c < bound {
			bound, p.best, p.cand = c, p.cand, p.best
		}
	}
	return bound
}

// shape leaves a random shape for an ear in p.cand.
func (p *probe) shape(e *ear) {
	a, _ := p.where(e.a)
	b := a
	if e.b != none {
		b, _ = p.where(e.b)
	}
	p.cand = slices.Grow(p.cand[:0], len(e.nodes))[:len(e.nodes)]
	step := LinkLength * p.ease * p.between(0.8, 1.1)
	reach := p.want[p.adj[e.nodes[0]][0].link]
	switch {
	case e.b == none:
		p.spur(a, step, reach)
	case e.a != e.b && p.below(2) == 0:
		p.bow(a, b, step)
	default:
		p.row(a, b, step, reach)
	}
}

func (p *probe) spur(from Point, step, reach float64) {
	dir, curl, x := p.direction(), Point{1, 0}, p.float()
	if p.below(2) == 0 {
		curl = Point{1, p.between(-0.5, 0.5)}.unit()
	}
	from = from.plus(dir.times(reach * (0.6 + 1.6*x*x)))
	for i := range p.cand {
		p.cand[i], dir = from, dir.turned(curl)
		from = from.plus(dir.times(step))
	}
}

// bow is an arc from a to b, flattened and leaning at random.
func (p *probe) bow(a, b Point, step float64) {
	k, chord := float64(len(p.cand)), a.to(b)
	ends := p.between(1, 2) // its first and last links may be longer, to get clear of a busy hub
	length := max(step*(k-1+2*ends), chord*p.between(1, 1.12))
	first := ends / (k - 1 + 2*ends)
	arcPoints(p.cand, chord, length, first)
	along, height, lean := b.minus(a).unit(), p.between(0.6, 1.1)*float64(1-2*p.below(2)), p.between(-0.6, 0.6)
	for i, q := range p.cand {
		p.cand[i] = a.towards(b, 0.5).plus(Point{q.X + lean*q.Y, q.Y * height}.turned(along))
	}
}

// row stands the ear off from a and b: in a straight line, or as a petal.
func (p *probe) row(a, b Point, step, reach float64) {
	length, along := step*float64(len(p.cand)-1), b.minus(a).unit()
	out, chord := along.normal().times(float64(1-2*p.below(2))), length
	if a.to(b) < length*p.between(0.3, 1.5) || a == b {
		out, chord = p.direction(), min(length, step*p.between(0.6, 2.5))
		if side := out.normal(); side.dot(along) >= 0 {
			along = side
		} else {
			along = side.times(-1)
		}
	}
	arcPoints(p.cand, chord, length, 0)
	base := a.towards(b, p.between(0.3, 0.7)).plus(out.times(reach * p.between(0.3, 2.6)))
	width := 1.0
	if chord < length {
		width = p.between(0.6, 1)
	}
	for i, q := range p.cand {
		p.cand[i] = base.plus(along.times(q.X * width)).plus(out.times(q.Y / math.Sqrt(width)))
	}
}

// arcPoints spreads points evenly over a circular arc that stands on the x axis, leaving a share
// of it free at each end.
func arcPoints(out []Point, chord, length, free float64) {
	if length == 0 {
		clear(out)
		return
	}
	// The half-angle solves sin(x)/x = chord/length; this is within 2% of it.
	slack := max(1-chord/length, 1e-9)
	angle := math.Sqrt(6*slack) * (1 + 0.15*slack + 0.13*slack*slack*slack)
	radius, top := length/(2*angle), math.Cos(angle)
	dir, turn := heading(-angle*(1-2*free)), heading(2*angle*(1-2*free)/float64(max(len(out)-1, 1)))
	for i := range out {
		out[i], dir = Point{radius * dir.Y, radius * (dir.X - top)}, dir.turned(turn)
	}
}
