package layout

import (
	"math"
	"runtime"
	"slices"
)

// fresh lays out a connected drawing from nothing: the best of several starts, if it is small enough.
func (r *run) fresh(d *drawing) {
	n := len(d.at)
	if n == 1 {
		return
	}
	d.setWants()
	peeled, dice := peel(d.network, d.fixed), newDice(r.Seed)
	roomy := d.clone()
	crowding := roomy.makeRoom(filled(n, 1.0), &dice)
	hanging := 0
	for _, e := range peeled.ears {
		hanging += len(e.nodes)
	}
	// The search for each node shrinks as the whole map grows, down to a floor.
	sweeps := r.Effort * max(T[13], T[14]/math.Pow(float64(max(r.size, 60)), 0.75))
	if len(d.links) < n { // a tree has no crossings to lose
		sweeps = min(sweeps, 120)
	}
	starts := 1
	if n <= 1200 {
		starts = 2 * int(max(1, min(sweeps/T[15], 8)))
	}
	if n < 12 {
		sweeps, starts = min(sweeps, float64(4*len(d.links)*n)), min(starts, 2)
	}
	tried, score := make([]*drawing, starts), make([]float64, starts)
	parallel(starts, runtime.GOMAXPROCS(0), func(_, i int) {
		bySites := 2*hanging > n && crowding > T[16] && (n > 260 || i%2 == 1)
		if tried[i] = roomy.clone(); bySites {
			tried[i] = d.clone()
		}
		r.attempt(tried[i], peeled, bySites, uint64(i), int(sweeps)/starts, float64(n)/float64(starts))
		if starts > 1 && !r.stopped() {
			m := measure(d.network, tried[i].at)
			score[i] = float64(m.Crossings) + 0.7*float64(m.Through) + 5*float64(m.Overlaps) + T[17]*m.Stress*float64(n)
		} else if r.stopped() {
			score[i] = 1e18
		}
	})
	d.at = tried[slices.Index(score, slices.Min(score))].at
}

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
	median, heat := Quantile(slices.Clone(d.want), 0.5), T[18]
	if bySites {
		s := newSkeleton(d, peeled)
		r.build(s, seed, int(T[19]*math.Sqrt(r.Effort)))
		a.swings, heat = s.clusters(), T[20]
		for i := range a.swings {
			a.steps = append(a.steps, step{swing, int32(i)})
		}
	} else {
		r.spread(d, &dice)
		d.level()
		d.scale(median / max(d.medianLink(), 1))
		copy(d.anchor, d.at)
		d.pull = filled(len(d.at), T[21]/median)
		d.index()
	}
	d.length, d.bend = T[22], T[23]
	last := 0.0
	a.cool(max(rounds, 6), func(t float64) {
		a.heat = heat * max(0, 1-t/0.9)
		d.through, d.overlap = T[24]+(T[25]-T[24])*t, T[26]+8*t*t*t
		drift := median / max(d.medianLink(), 1)
		d.ease = min(max(d.ease*math.Sqrt(drift), 0.6), 1.2)
		if t > 0.6 && math.Abs(drift-1) > 0.01 {
			d.scale(max(drift, 0.97))
			d.index()
		}
		if t > 0.75 {
			d.skew = T[27]
		}
		r.advance(share * (t - last))
		last = t
	})
	// Boxes are sized for the median link, so the drawing must hold up at that scale.
	for range 4 {
		drift := median / max(d.medianLink(), 1)
		d.scale(max(drift, 0.97))
		if r.separate(d) == 0 {
			break
		}
	}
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
