package layout

import "math"

// probe prices positions for some nodes of a drawing without changing it, so that several probes can
// work at once.
type probe struct {
	*drawing
	dice
	state    []liftState
	trial    []Point  // where the nodes that are tried or kept stand
	seenNode []uint64 // the last query that met it, or hidden
	seenLink []uint64
	query    uint64
	lifted   []int32
	nodes    []int32 // tried or kept
	drawn    []drawnLink
	cellBuf  []int32
	work     int // grid entries looked at: the measure of effort that doesn't depend on the clock

	last       tally // of the last call of cost that came in under its bound
	best, cand []Point
	group      []int32
}

type liftState uint8

const (
	resting liftState = iota
	lifted
	tried
	kept
)

const hidden = math.MaxUint64

type drawnLink struct {
	segment
	link int32
}

// tally is the part of a cost that is conflict and not shape.
type tally struct {
	trouble             float64
	crossings, overlaps int
}

func (d *drawing) newProbe() *probe {
	n := len(d.at)
	return &probe{drawing: d, state: make([]liftState, n), trial: make([]Point, n), seenNode: make([]uint64, n), seenLink: make([]uint64, len(d.links))}
}

// lift hides these nodes and their links, and shows those that were hidden before.
func (p *probe) lift(nodes []int32) {
	p.mark(resting, 0)
	p.lifted, p.nodes, p.drawn = append(p.lifted[:0], nodes...), p.nodes[:0], p.drawn[:0]
	p.mark(lifted, hidden)
}

func (p *probe) mark(state liftState, seen uint64) {
	for _, v := range p.lifted {
		p.state[v], p.seenNode[v] = state, seen
		for _, a := range p.adj[v] {
			p.seenLink[a.link] = seen
		}
	}
}

func (p *probe) where(v int32) (Point, bool) {
	if s := p.state[v]; s != resting {
		return p.trial[v], s != lifted
	}
	return p.at[v], p.placed[v]
}

// cost is what lifted nodes would add to the drawing at these points. It gives up at bound, and so
// looks at the terms that are quick first.
func (p *probe) cost(nodes []int32, at []Point, bound float64) float64 {
	keptNodes, keptLinks := len(p.nodes), len(p.drawn)
	c := p.try(nodes, at)
	if c < bound {
		c += p.conflicts(keptNodes, keptLinks, bound-c)
	}
	for _, v := range nodes {
		p.state[v] = lifted
	}
	p.nodes, p.drawn = p.nodes[:keptNodes], p.drawn[:keptLinks]
	return c
}

// keep puts lifted nodes down for this probe alone, until the next lift.
func (p *probe) keep(nodes []int32, at []Point) {
	p.try(nodes, at)
	for _, v := range nodes {
		p.state[v] = kept
	}
}

// try puts the nodes down, and prices their shape: anchors, link lengths, slants and bends.
func (p *probe) try(nodes []int32, at []Point) (c float64) {
	for i, v := range nodes {
		p.nodes, p.state[v], p.trial[v] = append(p.nodes, v), tried, at[i]
		off := at[i].minus(p.anchor[v])
		if c += p.stiff[v] * off.dot(off); p.pull[v] > 0 {
			c += p.pull[v] * off.length()
		}
	}
	for i, v := range nodes {
		c += p.bendAt(v, at[i])
		p.work += len(p.adj[v])
		for _, a := range p.adj[v] {
			q, there := p.where(a.to)
			if !there || p.state[a.to] == tried && a.to < v {
				continue
			}
			p.drawn = append(p.drawn, drawnLink{segment{at[i], q, v, a.to}, a.link})
			span, want := q.minus(at[i]), p.want[a.link]
			if want <= LinkLength {
				want *= p.ease
			}
			l := span.length() + 1
			c += p.length * (l - want) * (l - want) / (l * want)
			if p.squeeze > 0 && l > 0.98*p.median {
				c += p.squeeze * min(1, (l/p.median-0.98)*12) // a steep ramp, which small steps can descend
			}
			if math.Abs(span.X) > 0.5 && math.Abs(span.Y) > 0.5 {
				c += p.skew
			}
			if p.state[a.to] != tried {
				c += p.bendAt(a.to, q)
			}
		}
	}
	return c
}

func (p *probe) bendAt(v int32, at Point) float64 {
	arcs := p.adj[v]
	if len(arcs) != 2 {
		return 0
	}
	a, okA := p.where(arcs[0].to)
	b, okB := p.where(arcs[1].to)
	if !okA || !okB {
		return 0
	}
	a, b = a.minus(at), b.minus(at)
	return p.bend * (1 + a.dot(b)/math.Sqrt(a.dot(a)*b.dot(b)+1))
}

// conflicts prices what the nodes and links from the given ones on run into.
func (p *probe) conflicts(firstNode, firstLink int, bound float64) float64 {
	var t tally
	for i, v := range p.nodes[firstNode:] {
		at := p.trial[v]
		p.query++
		p.cellBuf = p.under(p.cellBuf, at, p.half[v])
		for _, c := range p.cellBuf {
			cell := &p.cells[c]
			p.work += 1 + len(cell.nodes) + len(cell.links)
			for _, u := range cell.nodes {
				if p.seenNode[u] < p.query {
					p.seenNode[u] = p.query
					p.boxes(&t, v, u, at, p.at[u])
				}
			}
			for _, e := range cell.links {
				if p.seenLink[e] < p.query {
					p.seenLink[e] = p.query
					if depth := pierce(p.segments[e].a, p.segments[e].b, at, p.half[v]); depth > 0 {
						t.trouble += p.cut(v, depth)
					}
				}
			}
		}
		for _, u := range p.nodes[:firstNode+i] {
			p.boxes(&t, v, u, at, p.trial[u])
		}
		for k := range p.drawn[:firstLink] {
			if depth := pierce(p.drawn[k].a, p.drawn[k].b, at, p.half[v]); depth > 0 {
				t.trouble += p.cut(v, depth)
			}
		}
		if t.trouble >= bound {
			return t.trouble
		}
	}
	for i := firstLink; i < len(p.drawn); i++ {
		if p.linkConflicts(&t, i, bound); t.trouble >= bound {
			return t.trouble
		}
	}
	p.last = t
	return t.trouble
}

func (p *probe) linkConflicts(t *tally, i int, bound float64) {
	s := &p.drawn[i]
	price := p.cross * p.cables[s.link]
	p.query++
	p.cellBuf = p.along(p.cellBuf, s.a, s.b)
	for _, c := range p.cellBuf {
		cell := &p.cells[c]
		p.work += 1 + len(cell.nodes) + len(cell.links)
		for _, e := range cell.links {
			if p.seenLink[e] < p.query {
				p.seenLink[e] = p.query
				if o := &p.segments[e]; s.apart(o) && meet(s.a, s.b, o.a, o.b) {
					t.trouble, t.crossings = t.trouble+price*p.cables[e], t.crossings+1
				}
			}
		}
		for _, u := range cell.nodes {
			if p.seenNode[u] < p.query && u != s.v {
				p.seenNode[u] = p.query
				if depth := pierce(s.a, s.b, p.at[u], p.half[u]); depth > 0 {
					t.trouble += p.cut(u, depth)
				}
			}
		}
		if t.trouble >= bound {
			return
		}
	}
	if len(p.nodes) == 1 {
		return
	}
	p.work += (i + len(p.nodes)) / 2
	for k := range p.drawn[:i] {
		if o := &p.drawn[k]; s.apart(&o.segment) && meet(s.a, s.b, o.a, o.b) {
			t.trouble, t.crossings = t.trouble+price*p.cables[o.link], t.crossings+1
		}
	}
	for _, u := range p.nodes {
		if u != s.u && u != s.v {
			if depth := pierce(s.a, s.b, p.trial[u], p.half[u]); depth > 0 {
				t.trouble += p.cut(u, depth)
			}
		}
	}
}

func (s *segment) apart(o *segment) bool {
	return s.u != o.u && s.u != o.v && s.v != o.u && s.v != o.v
}

// cut grows with depth, so that small steps lead out of a box.
func (p *probe) cut(v int32, depth float64) float64 {
	return p.through * p.toll[v] * (0.7 + 0.6*depth)
}

func (p *probe) boxes(t *tally, v, u int32, at, other Point) {
	if depth := sink(at, other, p.half[v].plus(p.half[u])); depth > 0 {
		t.trouble += p.overlap * min(p.toll[v], p.toll[u]) * (0.3 + 1.4*depth)
		if sink(at, other, p.box) > 0 {
			t.overlaps++
		}
	}
}
