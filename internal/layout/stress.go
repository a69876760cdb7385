package layout

import (
	"math"
	"slices"
)

// spring wants two nodes at a distance. Each end has its own weight, since a pivot stands for many nodes.
type spring struct {
	i, j         int32
	dist, wi, wj float32
}

const (
	allPairsUpTo = 450
	pivots       = 64
	nearest      = 24
	manyCables   = 8
)

// spread places a connected drawing so that distances on the page follow distances along its links,
// by stochastic gradient descent on stress (Zheng, Pawar and Goodman, 2018). Beyond a few hundred
// nodes, far pairs are represented by pivots.
func (r *run) spread(d *drawing, dice *dice) {
	n, p := len(d.at), newPaths(d.network, d.want)
	between := func(i, j int32) spring {
		dist := max(p.dist[j], 1.1*(d.half[i].X+d.half[j].X))
		return spring{i, j, float32(dist), float32(1 / (dist * dist)), float32(1 / (dist * dist))}
	}
	var springs []spring
	for e, l := range d.links {
		for range min(int(d.cables[e])/manyCables, 8) { // two sites that share much stay together, though a hub is near both
			w := float32(d.cables[e] / (d.want[e] * d.want[e]))
			springs = append(springs, spring{l[0], l[1], float32(d.want[e]), w, w})
		}
	}
	tight := len(springs)
	for v := range d.at {
		d.at[v], d.placed[v] = dice.inDisc().times(LinkLength*math.Sqrt(float64(n))), true
	}
	if n <= allPairsUpTo {
		for i := range int32(n) {
			for _, j := range p.from(i, n) {
				if j > i {
					springs = append(springs, between(i, j))
				}
			}
		}
		r.relax(d.at, springs, 24, 1, dice)
		return
	}
	owner, gap, pivot := make([]int32, n), filled(n, math.Inf(1)), int32(dice.below(n))
	for range pivots {
		if r.stopped() {
			return
		}
		for _, j := range p.from(pivot, n) {
			if p.dist[j] < gap[j] {
				owner[j], gap[j] = pivot, p.dist[j]
			}
			if j != pivot {
				springs = append(springs, between(pivot, j))
			}
		}
		pivot = int32(slices.Index(gap, slices.Max(gap)))
	}
	region := make([]float32, n)
	for _, o := range owner {
		region[o]++
	}
	var frame []spring
	for k := tight; k < len(springs); k++ {
		s := springs[k]
		if owner[s.j] == s.j {
			frame = append(frame, s)
		}
		springs[k].wi = 0
		if owner[s.j] != s.i {
			springs[k].wj *= region[s.i] / 2
		}
	}
	r.relax(d.at, frame, 60, 1, dice)
	for v, o := range owner {
		d.at[v] = d.at[o].plus(dice.inDisc().times(gap[v]))
	}
	for i := range int32(n) {
		for _, j := range p.from(i, nearest)[1:] {
			springs = append(springs, between(i, j))
		}
	}
	r.relax(d.at, springs, 24, 0.1, dice)
}

// relax pulls on each spring in turn, ever more gently. The first pulls are a share heat of the whole way.
func (r *run) relax(at []Point, springs []spring, rounds int, heat float64, dice *dice) {
	shortest, longest := math.Inf(1), 0.0
	for _, s := range springs {
		shortest, longest = min(shortest, float64(s.dist)), max(longest, float64(s.dist))
	}
	first, last := heat*longest*longest, 0.05*shortest*shortest
	for round := range rounds {
		if r.stopped() {
			return
		}
		if round%6 == 0 {
			shuffle(dice, springs)
		}
		rate := float32(first * math.Pow(last/first, float64(round)/float64(rounds-1)))
		for _, s := range springs {
			span := at[s.i].minus(at[s.j])
			excess := 0.5 - 0.5*float64(s.dist)/(span.length()+1e-9)
			ki, kj := s.wi*rate, s.wj*rate
			if ki > 1 {
				ki = 1
			}
			if kj > 1 {
				kj = 1
			}
			at[s.i], at[s.j] = at[s.i].minus(span.times(excess*float64(ki))), at[s.j].plus(span.times(excess*float64(kj)))
		}
	}
}

// makeRoom lengthens the links that carry most paths until the nodes, each with its mass, fit on the
// page. A carrier's network has too many nodes within a few hops of its core for links of one length.
// It returns how many times too small the page was, and changes nothing if that is tolerated.
func (d *drawing) makeRoom(mass []float64, tolerated float64, dice *dice) float64 {
	n, total := len(d.at), 0.0
	for _, m := range mass {
		total += m
	}
	sources := d.all()
	shuffle(dice, sources)
	sources = sources[:min(n, max(16, 60_000/(n+len(d.links))))]
	p := newPaths(d.network, d.want)
	load, behind, weight := make([]float64, len(d.links)), make([]float64, n), 0.0
	for _, s := range sources {
		copy(behind, mass)
		weight += mass[s]
		for _, v := range slices.Backward(p.from(s, n)[1:]) {
			load[p.via[v].link] += mass[s] * behind[v]
			behind[p.via[v].to] += behind[v]
		}
	}
	// meanDistance is between two random nodes, if paths stay as they are.
	meanDistance := func(k float64) (sum float64) {
		for e, l := range load {
			sum += l / (weight * total) * max(d.want[e], k*math.Pow(l/weight, 0.45))
		}
		return sum
	}
	// In square pixels. A larger network has more long links to find lanes for.
	roomPerNode := min(115_000, 50_000+30*total)
	need := 0.9 * math.Sqrt(total*roomPerNode/math.Pi) // the mean distance in a disc with room for all
	crowding := need / meanDistance(0)
	if crowding <= tolerated {
		return crowding
	}
	lo, hi := 0.0, 50*LinkLength
	for range 16 {
		if mid := (lo + hi) / 2; meanDistance(mid) < need {
			lo = mid
		} else {
			hi = mid
		}
	}
	for e, l := range load {
		d.want[e] = max(d.want[e], lo*math.Pow(l/weight, 0.45))
	}
	return crowding
}
