package layout

import (
	"math"
	"runtime"
	"slices"
)

// step is one thing to try: a kind of move, and the node, ear or site that it is for.
type step struct {
	kind moveKind
	id   int32
}

type moveKind uint8

const (
	nudge  moveKind = iota // a node, a little
	jump                   // a node, to another gap
	tumble                 // a few linked nodes as one
	rehang                 // an ear, with what hangs on it
	swing                  // a hub or a pair of them, with their ears
)

// often is the share of sweeps in which a step is tried: most for the moves that gain most for their time.
var often = [...]float64{nudge: 0.5, jump: 1, tumble: 0.4, rehang: 0.7, swing: 0.4}

// proposal is a move that a probe found worth making.
type proposal struct {
	nodes []int32
	to    []Point
	slack float64 // how much worse it may be
}

// annealer improves a drawing by trying moves, taking ever fewer of those that make it worse.
type annealer struct {
	*run
	d      *drawing
	peeled *peeling
	swings []cluster
	steps  []step
	dice   dice
	heat   float64
	wide   bool // moves are found by several probes at once
	probes []*probe
	budget int // of work
	tries  int // for a step whose nodes run into something

	// allow, if set, has the last word on a move, and only moves that lessen conflict are looked for.
	allow func(m *proposal, before, after tally) bool
}

// batch is how many moves are found against the same drawing. It is fixed, so that the outcome
// doesn't depend on the number of cores.
const batch = 384

// wideFrom is the number of nodes beyond which the cores share one start, and not several.
const wideFrom = 1200

// tiledFrom is the number of nodes beyond which a drawing outgrows the processor's cache.
const tiledFrom = 12_000

func (r *run) newAnnealer(d *drawing, peeled *peeling, seed uint64) *annealer {
	a := &annealer{run: r, d: d, peeled: peeled, dice: newDice(r.Seed, seed), wide: len(d.at) > wideFrom, budget: math.MaxInt, tries: 12}
	if len(d.at) > smallMap {
		a.tries = 6
	}
	a.probes = []*probe{d.newProbe()}
	for a.wide && len(a.probes) < min(runtime.GOMAXPROCS(0), 16) {
		a.probes = append(a.probes, d.newProbe())
	}
	for v := range int32(len(d.at)) {
		if !d.fixed[v] {
			a.steps = append(a.steps, step{nudge, v}, step{jump, v})
			if len(d.adj[v]) > 2 {
				a.steps = append(a.steps, step{tumble, v})
			}
		}
	}
	if peeled != nil {
		for i := range peeled.ears {
			a.steps = append(a.steps, step{rehang, int32(i)})
		}
	}
	return a
}

func (a *annealer) work() (sum int) {
	for _, p := range a.probes {
		sum += p.work
	}
	return sum
}

// cool sweeps until the rounds or the work for them are used up. Before each, it tells set how far it is, from 0 to 1.
func (a *annealer) cool(rounds int, set func(t float64)) {
	// A sparse network takes far less than this. A dense one gets fewer rounds, and fewer still if it is large.
	perStep := max(700, min(1500, 1500*wideFrom/len(a.d.at)))
	start, allowed := a.work(), a.afford(rounds*(len(a.steps)+50)*perStep)
	for round, t := 0, 0.0; t < 1 && !a.stopped(); round++ {
		t = min(1, max(float64(round)/float64(max(rounds-1, 1)), float64(a.work()-start)/float64(allowed)))
		set(t)
		a.budget = a.work() + max(allowed/4, a.afford(1<<24))
		a.sweep()
	}
}

// sweep goes through the steps once, and returns how many moves it made.
func (a *annealer) sweep() (made int) {
	shuffle(&a.dice, a.steps)
	if len(a.d.at) > tiledFrom {
		a.byTile()
	}
	seed, size, first := a.dice.next(), 1, a.probes[0]
	if a.wide {
		size = batch
	}
	found := make([]proposal, size)
	for lo := 0; lo < len(a.steps); lo += size {
		if (a.wide || lo%64 == 0) && (a.stopped() || a.work() > a.budget) {
			break
		}
		if !a.wide {
			first.dice = dice(a.dice.next())
			if a.propose(first, a.steps[lo], &found[0]); a.commit(&found[0], a.allow != nil) {
				made++
			}
			continue
		}
		steps := a.steps[lo:min(lo+size, len(a.steps))]
		parallel(len(steps), len(a.probes), func(worker, i int) {
			p := a.probes[worker]
			p.dice = newDice(seed, uint64(lo+i))
			a.propose(p, steps[i], &found[i])
		})
		for i := range steps {
			if a.commit(&found[i], true) {
				made++
			}
		}
	}
	return made
}

// byTile orders the steps by squares of about a thousand nodes, so that what they look at stays in the processor's cache.
func (a *annealer) byTile() {
	box, across := Bounds(a.d.at), int(math.Sqrt(float64(len(a.d.at))/1000))+1
	size, tiles := box.Size().plus(Point{1, 1}), make([][]step, across*across)
	for _, s := range a.steps {
		v := s.id
		switch s.kind {
		case rehang:
			v = a.peeled.ears[s.id].a
		case swing:
			v = a.swings[s.id].a
		}
		p := a.d.at[v].minus(box.Min).times(float64(across))
		tile := &tiles[int(p.Y/size.Y)*across+int(p.X/size.X)]
		*tile = append(*tile, s)
	}
	shuffle(&a.dice, tiles)
	a.steps = slices.Concat(tiles...)
}

// commit makes a move. With check it prices it again first, since other moves may have come between.
func (a *annealer) commit(m *proposal, check bool) bool {
	if len(m.nodes) == 0 {
		return false
	}
	if p := a.probes[0]; check {
		bound := p.current(m.nodes) + m.slack
		before := p.last
		if p.cost(m.nodes, m.to, bound) >= bound || a.allow != nil && !a.allow(m, before, p.last) {
			return false
		}
	}
	a.d.move(m.nodes, m.to)
	return true
}

// current lifts the nodes, and prices them where they stand.
func (p *probe) current(nodes []int32) float64 {
	p.lift(nodes)
	p.cand = p.cand[:0]
	for _, v := range nodes {
		p.cand = append(p.cand, p.at[v])
	}
	return p.cost(nodes, p.cand, math.Inf(1))
}

// propose looks for a move, and leaves m empty if it finds none.
func (a *annealer) propose(p *probe, s step, m *proposal) {
	m.nodes, m.to = m.nodes[:0], m.to[:0]
	if a.allow == nil && p.float() > often[s.kind] {
		return
	}
	var ears []int32
	p.group = p.group[:0]
	switch s.kind {
	case nudge, jump:
		p.group = append(p.group, s.id)
	case tumble:
		p.gather(s.id)
	case rehang:
		ears = a.peeled.family(s.id)
		p.group = a.peeled.nodesOf(p.group, ears)
	case swing:
		p.group = append(p.group, a.swings[s.id].nodes...)
	}
	bound := p.current(p.group)
	troubled := p.last.trouble > 0
	if !troubled && (a.allow != nil || s.kind != nudge && p.below(4) > 0) {
		return
	}
	m.slack = -a.heat * math.Log(1-p.float())
	bound += m.slack
	tries := 4
	if troubled {
		tries = a.tries
	}
	if s.kind == rehang {
		a.hangFamily(p, ears, 2*tries, bound, m)
		return
	}
	if s.kind == nudge {
		bound, m.slack = bound-m.slack*0.8, m.slack*0.2
	}
	for range tries {
		p.cand = slices.Grow(p.cand[:0], len(p.group))[:len(p.group)]
		switch s.kind {
		case nudge:
			p.cand[0] = p.nearby(s.id)
		case jump:
			p.cand[0] = p.elsewhere(s.id)
		case tumble:
			p.tumbled()
		case swing:
			p.swung(&a.swings[s.id])
		}
		if c := p.cost(p.group, p.cand, bound); c < bound {
			bound, m.nodes, m.to = c, append(m.nodes[:0], p.group...), append(m.to[:0], p.cand...)
		}
	}
}

// neighbour is a random link of v: the point at its other end, and the length that it should have.
func (p *probe) neighbour(v int32) (Point, float64) {
	if len(p.adj[v]) == 0 {
		return p.at[v], LinkLength
	}
	a := p.adj[v][p.below(len(p.adj[v]))]
	return p.at[a.to], p.want[a.link]
}

func (p *probe) nearby(v int32) Point {
	at := p.at[v]
	q, want := p.neighbour(v)
	switch n := p.below(6); {
	case n == 0 && len(p.adj[v]) == 2:
		return at.towards(p.at[p.adj[v][0].to].towards(p.at[p.adj[v][1].to], 0.5), p.float())
	case n <= 2 && p.skew > 0:
		if math.Abs(q.X-at.X) < math.Abs(q.Y-at.Y) {
			return Point{q.X, at.Y}
		}
		return Point{at.X, q.Y}
	}
	x := p.float()
	return at.plus(p.inDisc().times(want * (0.08 + 0.6*x*x)))
}

func (p *probe) elsewhere(v int32) Point {
	q, want := p.neighbour(v)
	switch p.below(4) {
	case 0:
		return p.at[v].plus(p.inDisc().times(2.5 * want))
	case 1:
		other, _ := p.neighbour(v)
		return q.towards(other, 0.5).plus(p.inDisc().times(1.5 * want))
	}
	return q.plus(p.direction().times(want * p.between(0.5, 1.7)))
}

// gather makes the group v, a few nodes near it, and the spurs and chains of one node that they hold.
func (p *probe) gather(v int32) {
	p.group = append(p.group, v)
	add := func(u int32) {
		if !p.fixed[u] && len(p.group) < 12 && !slices.Contains(p.group, u) {
			p.group = append(p.group, u)
		}
	}
	for range p.below(5) {
		arcs := p.adj[p.group[p.below(len(p.group))]]
		add(arcs[p.below(len(arcs))].to)
	}
	for i := 0; i < len(p.group); i++ {
		for _, a := range p.adj[p.group[i]] {
			if arcs := p.adj[a.to]; len(arcs) == 1 || len(arcs) == 2 && slices.Contains(p.group, arcs[0].to+arcs[1].to-p.group[i]) {
				add(a.to)
			}
		}
	}
}

// tumbled shifts the group, and may turn or mirror it.
func (p *probe) tumbled() {
	v := p.group[0]
	centre := p.at[v].towards(p.at[p.group[p.below(len(p.group))]], 0.5)
	_, want := p.neighbour(v)
	to, turn, mirror := centre.plus(p.inDisc().times(want*p.between(0.2, 2))), Point{1, 0}, 1.0
	if p.below(3) > 0 {
		turn, mirror = p.direction(), float64(1-2*p.below(2))
	}
	for i, u := range p.group {
		q := p.at[u].minus(centre)
		p.cand[i] = to.plus(Point{q.X, q.Y * mirror}.turned(turn))
	}
}

// cluster is one or two hubs and the ears on them, each node with the share of their move that it follows.
type cluster struct {
	a, b  int32
	nodes []int32
	share []float64
}

// swung shifts, turns, stretches or mirrors a cluster around its hubs.
func (p *probe) swung(c *cluster) {
	centre, axis := p.at[c.a].towards(p.at[c.b], 0.5), p.at[c.b].minus(p.at[c.a]).unit()
	to, turn, stretch := centre, axis, Point{1, 1}
	switch p.below(8) {
	case 0:
		stretch.X = -1
	case 1:
		stretch.Y = -1
	case 2:
		turn = p.direction()
	case 3, 4:
		turn = axis.turned(Point{1, p.between(-0.5, 0.5)}.unit())
		fallthrough
	default:
		to = centre.plus(p.inDisc().times(LinkLength * p.between(0.3, 3)))
	}
	for i, u := range c.nodes {
		q := p.at[u].minus(centre).turned(Point{axis.X, -axis.Y})
		p.cand[i] = p.at[u].towards(to.plus(Point{q.X * stretch.X, q.Y * stretch.Y}.turned(turn)), c.share[i])
	}
}

// rehang proposes new shapes for an ear and those that hang on it, whether or not they are in trouble.
func (a *annealer) rehang(p *probe, i int32, m *proposal) {
	ears := a.peeled.family(i)
	p.group = a.peeled.nodesOf(p.group[:0], ears)
	m.nodes, m.to, m.slack = m.nodes[:0], m.to[:0], 0
	a.hangFamily(p, ears, 32, p.current(p.group), m)
}

func (a *annealer) hangFamily(p *probe, ears []int32, tries int, bound float64, m *proposal) {
	for _, i := range ears {
		e := &a.peeled.ears[i]
		c := p.hang(e, tries, bound)
		if c >= bound {
			m.nodes = m.nodes[:0]
			return
		}
		p.keep(e.nodes, p.best)
		bound, m.nodes, m.to = bound-c, append(m.nodes, e.nodes...), append(m.to, p.best...)
	}
}
