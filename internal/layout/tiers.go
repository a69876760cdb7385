package layout

import (
	"cmp"
	"math"
	"slices"
)

// The largest network that is drawn in tiers. Beyond it the rows are too long to read.
const (
	mostTiered      = 120
	mostTieredLinks = 400
	longestRow      = 64
)

const (
	subRows   = 3 // of one tier, for a mesh of cores or a ring that one row can't hold
	tierPitch = 170.0
	tierGap   = 190.0
	subRowGap = 150.0
)

// seating is one way to put a hierarchy in rows. Of the points that it is given, only the order along each row counts.
type seating struct {
	sub []int
	at  []Point

	cost           float64
	through, stray int // stray counts the crossings but those of two links between the same two rows
	widest         int
}

// tiers draws a small network as engineers do, a row for each tier, and reports whether that suits it.
// Uplinks may cross each other there, but no link passes through a node.
func (r *run) tiers(d *drawing) bool {
	if len(d.at) > mostTiered || len(d.links) > mostTieredLinks {
		return false
	}
	h := newHierarchy(d)
	if h == nil || 3*h.uplinks < 2*(len(d.at)-h.roots) { // mostly rings, which look better open
		return false
	}
	dice, now := newDice(r.Seed, 3), h.first()
	best := now
	tries := int(max(r.Effort, 1) * min(120*float64(len(d.at)), 3e7/float64(len(d.links)*(len(d.links)+len(d.at)))))
	for i := 0; i < tries && !r.stopped(); i++ {
		heat := 0.25 * max(0, 1-float64(i)/(0.7*float64(tries)))
		if heat == 0 {
			now = best
		}
		next := h.varied(now, &dice)
		if h.seat(&next); next.cost < now.cost-heat*math.Log(1-dice.float()) {
			now = next
		}
		if now.cost < best.cost-1e-9 {
			best = now
		}
	}
	if best.through > 0 || best.stray > 2+len(d.links)/8 || best.widest > longestRow {
		return false
	}
	copy(d.at, best.at)
	return true
}

// first is the order of a walk that finishes each pod and each chain before it starts the next.
func (h *hierarchy) first() seating {
	s := seating{sub: make([]int, len(h.at)), at: make([]Point, len(h.at))}
	order, seen := h.all(), 0.0
	depth := func(v int32) int { return max(h.band[v], -h.band[v]) }
	slices.SortFunc(order, func(u, v int32) int { return cmp.Or(depth(u)-depth(v), h.rank[u]-h.rank[v]) })
	var visit func(v int32)
	visit = func(v int32) {
		seen++
		s.at[v].X = seen
		for _, beside := range []bool{true, false} {
			for _, u := range order {
				if s.at[u].X == 0 && (h.band[u] == h.band[v]) == beside && (beside || depth(v) > 0 && depth(u) > 0) &&
					slices.ContainsFunc(h.adj[v], func(a arc) bool { return a.to == u }) {
					visit(u)
				}
			}
		}
	}
	for _, v := range order {
		if s.at[v].X == 0 {
			visit(v)
		}
	}
	h.seat(&s)
	return s
}

// varied is s with a node, a chain, a pod or everything moved along its rows, mirrored, or put in another row of its tier.
func (h *hierarchy) varied(s seating, dice *dice) seating {
	s.sub, s.at = slices.Clone(s.sub), slices.Clone(s.at)
	v, other := int32(dice.below(len(s.at))), int32(dice.below(len(s.at)))
	nodes := [][]int32{{v}, {v}, {v, h.adj[v][dice.below(len(h.adj[v]))].to}, h.peers[v], h.pod[v], h.pod[v], h.all()}[dice.below(7)]
	centre, shift, turn := Bounds(picked(s.at, nodes)).centre().X, 0.0, 1.0
	switch dice.below(6) {
	case 0:
		for h.band[other] != h.band[v] || h.meshed[other] != h.meshed[v] {
			other = int32(dice.below(len(s.at)))
		}
		s.at[v], s.at[other], s.sub[v], s.sub[other] = s.at[other], s.at[v], s.sub[other], s.sub[v]
	case 1:
		turn = -1
	case 2:
		sub := dice.below(subRows)
		for _, u := range nodes {
			if h.meshed[u] {
				s.sub[u] = sub
			}
		}
		shift = tierPitch * dice.between(-1, 1)
	case 3:
		shift = tierPitch * dice.between(-3, 3)
	default: // closed up, so that it fits between two others
		shift, turn = s.at[other].X-centre+tierPitch*dice.between(-1, 1), 0.001*float64(1-2*dice.below(2))
	}
	for _, u := range nodes {
		s.at[u].X = centre + shift + turn*(s.at[u].X-centre)
	}
	return s
}

// seat gives the nodes their places, and prices the drawing.
func (h *hierarchy) seat(s *seating) {
	level, order := make([]int, len(s.at)), h.all()
	for v, band := range h.band {
		if level[v] = band*subRows - s.sub[v]; band > 0 {
			level[v] = band*subRows + s.sub[v]
		}
	}
	slices.SortFunc(order, func(u, v int32) int { return cmp.Or(level[u]-level[v], cmp.Compare(s.at[u].X, s.at[v].X), int(u-v)) })
	var rows [][]int32
	rowOf := make([]int, len(s.at))
	s.widest = 0
	for from, i := 0, 0; i < len(order); i++ {
		if rowOf[order[i]] = len(rows); i+1 == len(order) || level[order[i+1]] != level[order[i]] {
			rows, s.widest, from = append(rows, order[from:i+1]), max(s.widest, i+1-from), i+1
		}
	}
	h.spaceOut(s, rows, rowOf)
	// A row stands so far from the last that the flattest link between them clears its ends' neighbours.
	slope, y := 1.08*h.half[0].Y/(h.pitch()-h.half[0].X), 0.0
	for i, row := range rows {
		gap := max(tierGap, h.pitch()*float64(s.widest)/float64(3*len(rows))) // a wide drawing grows taller too
		if i > 0 && h.band[row[0]] == h.band[rows[i-1][0]] && h.band[row[0]] != 0 {
			gap = subRowGap
		}
		for _, v := range row {
			for _, a := range h.adj[v] {
				if rowOf[a.to] == i-1 {
					gap = max(gap, slope*math.Abs(s.at[v].X-s.at[a.to].X))
				}
			}
		}
		y += 10 * math.Ceil(gap/10)
		for _, v := range row {
			s.at[v] = Point{math.Round(s.at[v].X), y}
		}
	}
	h.price(s, rows)
}

func (d *drawing) pitch() float64 { return max(tierPitch, d.box.X+40) }

// spaceOut centres each node on its neighbours in other rows, as far as its order in its own allows.
func (h *hierarchy) spaceOut(s *seating, rows [][]int32, rowOf []int) {
	// block is a run of nodes that stand shoulder to shoulder.
	type block struct {
		sum, weight float64
		size        int
	}
	pitches, blocks := make([]float64, len(rows)), make([]block, 0, s.widest)
	for i, row := range rows { // a short row of hubs takes more of the width
		if pitches[i] = h.pitch(); h.band[row[0]] == 0 {
			pitches[i] *= max(1.5, 0.6*float64(s.widest)/float64(len(row)))
		}
		for k, v := range row {
			s.at[v].X = pitches[i] * (float64(k) - float64(len(row)-1)/2)
		}
	}
	for pass := range 6 * len(rows) {
		i := len(rows) - 1 - pass%len(rows)
		blocks = blocks[:0]
		for k, v := range rows[i] {
			b := block{size: 1}
			for _, a := range h.adj[v] {
				pull := 0.05
				if rowOf[a.to] != rowOf[v] { // the outer tiers pull harder, so that a pair stands over what it serves
					pull = math.Ldexp(1, 3*min(4, max(h.band[v], -h.band[v], h.band[a.to], -h.band[a.to])))
				}
				b.sum, b.weight = b.sum+pull*(s.at[a.to].X-pitches[i]*float64(k)), b.weight+pull
			}
			for ; len(blocks) > 0 && blocks[len(blocks)-1].sum*b.weight > b.sum*blocks[len(blocks)-1].weight; blocks = blocks[:len(blocks)-1] {
				last := blocks[len(blocks)-1]
				b = block{b.sum + last.sum, b.weight + last.weight, b.size + last.size}
			}
			blocks = append(blocks, b)
		}
		k := 0
		for _, b := range blocks {
			for range b.size {
				s.at[rows[i][k]].X = b.sum/b.weight + pitches[i]*float64(k)
				k++
			}
		}
	}
}

func (h *hierarchy) price(s *seating, rows [][]int32) {
	s.cost, s.through, s.stray = 0.5*float64(len(rows)), 0, 0
	for _, row := range rows {
		for k, v := range row {
			if s.cost += 0.2 * float64(s.sub[v]); k > 0 && h.band[v] != 0 && h.pod[v][0] != h.pod[row[k-1]][0] {
				s.cost += 4 // a pod stays together, even at the price of some crossings
			}
			for i, u := range row[:k] {
				if h.rank[u] > h.rank[v] {
					s.cost += 0.08 / math.Sqrt(float64(k-i))
				}
			}
		}
	}
	drawn := make([]segment, len(h.links))
	for e, l := range h.links {
		if s.at[l[0]].Y > s.at[l[1]].Y {
			l[0], l[1] = l[1], l[0]
		}
		drawn[e] = segment{s.at[l[0]], s.at[l[1]], l[0], l[1]}
		g := &drawn[e]
		s.cost += 0.01 * math.Abs(g.a.X-g.b.X) / tierPitch
		for v, p := range s.at {
			if p.Y >= g.a.Y && p.Y <= g.b.Y && int32(v) != g.u && int32(v) != g.v && pierce(g.a, g.b, p, h.half[v].plus(Point{0, 1})) > 0 {
				s.through++
			}
		}
		for k := range drawn[:e] {
			switch o := &drawn[k]; {
			case o.a.Y == g.a.Y && o.b.Y == g.b.Y:
				if g.a.Y != g.b.Y && (o.a.X-g.a.X)*(o.b.X-g.b.X) < 0 {
					s.cost += 0.4
				}
			case o.a.Y < g.b.Y && g.a.Y < o.b.Y && g.apart(o) && meet(g.a, g.b, o.a, o.b):
				s.stray++
			}
		}
	}
	s.cost += 0.6*float64(s.stray) + 4*float64(s.through)
}

// joinRows places and fixes those new nodes whose tier stands in a row: in that row or just behind it, if their links pass through no node there.
func (d *drawing) joinRows(nodes []int32) {
	if len(d.at) > mostTiered {
		return
	}
	defer func(w weights) { d.weights = w }(d.weights)
	d.weights = weights{through: 1000, overlap: 1000, length: 0.5}
	p := d.newProbe()
	for _, v := range nodes {
		row, outwards := d.rowFor(v)
		best, bound := Point{}, 100.0
		p.lift([]int32{v})
		for _, at := range row {
			for _, step := range []Point{{1, 0}, {-1, 0}, {1.5, 0}, {-1.5, 0}, {2, 0}, {-2, 0}, {0.5, outwards}, {-0.5, outwards}, {0, outwards}} {
				q, behind := at.plus(Point{step.X * d.pitch(), step.Y * subRowGap}), 5*math.Abs(step.Y)
				if c := p.cost([]int32{v}, []Point{q}, bound) + behind; c < bound {
					best, bound = q, c
				}
			}
		}
		if bound < 100 {
			d.put(v, best)
			d.fixed[v] = true
		}
	}
}

// rowFor is the row in which a new node's like stand: those of its tier that are level with the first that shares a
// neighbour with it. It is nil if they are fewer than three. outwards is 1 if the row is below that neighbour, and else -1.
func (d *drawing) rowFor(v int32) (row []Point, outwards float64) {
	like := func(u int32) bool { return d.placed[u] && d.tier[u] == d.tier[v] }
	for _, up := range d.adj[v] {
		for _, down := range d.adj[up.to] {
			y := d.at[down.to].Y
			if d.placed[v] || !d.placed[up.to] || d.tier[up.to] > d.tier[v] || !like(down.to) || y == d.at[up.to].Y {
				continue
			}
			if row := slices.DeleteFunc(d.all(), func(u int32) bool { return !like(u) || d.at[u].Y != y }); len(row) > 2 {
				return picked(d.at, row), math.Copysign(1, y-d.at[up.to].Y)
			}
		}
	}
	return nil, 0
}
