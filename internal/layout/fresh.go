package layout

import (
	"math"
	"runtime"
	"slices"
)

// fresh lays out a connected drawing from nothing: in tiers, or else the best of several starts, if it is small enough.
func (r *run) fresh(d *drawing) {
	n := len(d.at)
	if n == 1 || r.tiers(d) {
		r.advance(float64(n))
		return
	}
	d.setWants()
	peeled, dice := peel(d.network, d.fixed), newDice(r.Seed)
	roomy := d.clone()
	crowding := roomy.makeRoom(filled(n, 1.0), 1, &dice)
	hanging := 0
	for _, e := range peeled.ears {
		hanging += len(e.nodes)
	}
	// The search for each node shrinks as the whole map grows, down to a floor.
	sweeps := r.Effort * 4_000 / math.Pow(float64(max(r.size, 60)), 0.75)
	if r.size > smallMap { // its sweeps make half the tries
		sweeps = r.Effort * max(18, 7_000/math.Pow(float64(r.size), 0.75))
	}
	if len(d.links) < n { // a tree has no crossings to lose
		sweeps = min(sweeps, 120)
	}
	starts := 1
	if n <= wideFrom {
		starts = 2 * int(max(1, min(sweeps/80, 8)))
	}
	if n < 12 {
		sweeps, starts = min(sweeps, float64(4*len(d.links)*n)), min(starts, 2)
	}
	tried, score := make([]*drawing, starts), make([]float64, starts)
	parallel(starts, runtime.GOMAXPROCS(0), func(_, i int) {
		// A small network that is mostly ears gets starts of both kinds, and a large one goes by sites if it is crowded.
		bySites := 2*hanging > n && (n <= smallMap && i%4 == 1 || crowding > 0.95 && (n > smallMap || i%2 == 1))
		if tried[i] = roomy.clone(); bySites {
			tried[i] = d.clone()
		}
		r.attempt(tried[i], peeled, bySites, uint64(i), int(sweeps)/starts, float64(n)/float64(starts))
		if r.stopped() {
			score[i] = math.MaxFloat64
		} else if starts > 1 {
			m := measure(d.network, tried[i].at)
			score[i] = float64(m.Crossings) + 0.5*float64(m.Through) + 100*float64(m.Overlaps) + 0.6*m.Stress*float64(n)
		}
	})
	d.at = tried[slices.Index(score, slices.Min(score))].at
}

// smallMap is the most nodes that get the thorough search.
const smallMap = 260

// schedule is how a kind of start is annealed. Prices are in crossings.
type schedule struct {
	heat, stress, length float64
	through              [2]float64 // at first, and at last
}

var (
	fromStress = schedule{heat: 0.7, stress: 1, length: 0.3, through: [2]float64{0.15, 0.6}}
	fromSites  = schedule{heat: 0.2, stress: 6, length: 0.5, through: [2]float64{0.3, 0.9}}
)

// clone copies a drawing on which nothing is placed yet.
func (d *drawing) clone() *drawing {
	c := newDrawing(d.network, d.box)
	copy(c.want, d.want)
	return c
}

// setWants lengthens the links of a node with more neighbours than fit around it, and those between sites.
func (d *drawing) setWants() {
	for e, l := range d.links {
		degree := float64(max(len(d.adj[l[0]]), len(d.adj[l[1]])))
		d.want[e] = max(LinkLength, min(22*degree, 110*math.Sqrt(degree)))
		if a, b := d.site[l[0]], d.site[l[1]]; a != b {
			d.want[e] *= 2.5
		}
	}
}

// attempt is one start: a first drawing, then annealing, with the median link held at its length.
func (r *run) attempt(d *drawing, peeled *peeling, bySites bool, seed uint64, rounds int, share float64) {
	a, dice := r.newAnnealer(d, peeled, seed), newDice(r.Seed, seed, 2)
	median, plan := Quantile(slices.Clone(d.want), 0.5), fromStress
	if median < 1.9*LinkLength { // any denser, and the drawing has to be larger
		for e, want := range d.want {
			d.want[e] = max(LinkLength, want*LinkLength/median)
		}
		median = LinkLength
	}
	if bySites {
		s := newSkeleton(d, peeled)
		r.build(s, seed, int(60*math.Sqrt(r.Effort)))
		a.swings, plan = s.clusters(), fromSites
		if len(d.at) <= smallMap { // with few sites, stress would pull their chains out of their nests
			plan.stress = 2.5
		}
		if median > LinkLength { // a dense network's sites need the room that they were given, however few hops apart
			median, plan.stress = max(median, d.medianLink()), 0
		}
		for i := range a.swings {
			a.steps = append(a.steps, step{swing, int32(i)})
		}
	} else {
		r.spread(d, &dice)
		d.level()
		d.scale(median / max(d.medianLink(), 1))
		d.index()
	}
	d.length = plan.length
	last, ties := 0.0, newTethers(d, &dice)
	clear(d.pull)
	d.median = median
	a.cool(max(rounds, 6), func(t float64) {
		a.heat = plan.heat * max(0, 1-t/0.9)
		d.through, d.overlap = plan.through[0]*(1-t)+plan.through[1]*t, 1+30*t*t*t
		drift := median / max(d.medianLink(), 1)
		d.ease = min(max(d.ease*math.Sqrt(drift), 0.7), 1.2)
		d.squeeze = min(max(d.squeeze+1-drift, 0), 2)
		// A drawing that is being squeezed is never enlarged, or its long links would grow without end.
		if t > 0.6 && (drift < 0.99 || drift > 1.01 && d.ease > 1) {
			d.scale(max(drift, 0.95))
			d.index()
		}
		ties.tie(d, plan.stress)
		if t > 0.75 {
			d.skew = 0.03
		}
		r.advance(share * (t - last))
		last = t
	})
	a.settle()
}

// settle makes the drawing hold up with its median link at the length that boxes are sized for: it
// moves nodes off each other without making links long. A mesh too dense for that stays larger.
func (a *annealer) settle() {
	d := a.d
	drift := d.median / max(d.medianLink(), 1)
	if drift < 0.7 {
		a.separate(d)
		return
	}
	d.scale(drift)
	d.index()
	long := func(p, q Point) int {
		if p.to(q) > 1.001*d.median {
			return 1
		}
		return 0
	}
	spare := (len(d.links) - 1) / 2
	for _, l := range d.links {
		spare -= long(d.at[l[0]], d.at[l[1]])
	}
	a.allow = func(m *proposal, _, _ tally) bool {
		more := 0
		for i, v := range m.nodes {
			for _, x := range d.adj[v] {
				if k := slices.Index(m.nodes, x.to); k < 0 {
					more += long(m.to[i], d.at[x.to]) - long(d.at[v], d.at[x.to])
				} else if k > i {
					more += long(m.to[i], m.to[k]) - long(d.at[v], d.at[x.to])
				}
			}
		}
		if more > max(spare, 0) {
			return false
		}
		spare -= more
		return true
	}
	a.heat, d.overlap = 0, 60
	for round := range min(60, 4+4000/len(d.at)) {
		if d.overlaps() == 0 || a.stopped() {
			break
		}
		d.squeeze, a.budget = 0.3*float64(round+1), a.work()+a.afford(1<<24)
		a.sweep()
	}
	a.separate(d)
}

// level turns a drawing so that it is widest from left to right, as screens are.
func (d *drawing) level() {
	var mean, axis Point
	for _, p := range d.at {
		mean = mean.plus(p.times(1 / float64(len(d.at))))
	}
	for _, p := range d.at {
		axis = axis.plus(p.minus(mean).turned(p.minus(mean)))
	}
	turn := heading(-math.Atan2(axis.Y, axis.X) / 2)
	for v, p := range d.at {
		d.at[v] = p.minus(mean).turned(turn)
	}
}
