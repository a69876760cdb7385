package layout

import (
	"cmp"
	"math"
	"slices"
)

// skeleton is what peeling leaves of a drawing, with each pair of hubs that share their ears or their
// neighbours drawn as one large node: a site.
type skeleton struct {
	*peeling
	fine   *drawing
	hubs   [][2]int32 // by site; the second is none for a single node
	siteOf []int32    // by node; for one on an ear, the site of the end that it is nearer to
	span   []float64  // by site: the distance between its hubs
}

func newSkeleton(d *drawing, p *peeling) *skeleton {
	s := &skeleton{peeling: p, fine: d, siteOf: filled(len(d.at), int32(none))}
	type bond struct{ mass, chains, nodes float64 }
	bonds := map[[2]int32]*bond{}
	for _, e := range p.ears {
		if e.b == none || e.a == e.b || p.earOf[e.a] != none || p.earOf[e.b] != none {
			continue
		}
		key := [2]int32{min(e.a, e.b), max(e.a, e.b)}
		if bonds[key] == nil {
			bonds[key] = &bond{}
		}
		b := bonds[key]
		b.chains, b.nodes = b.chains+1, b.nodes+float64(len(e.nodes))
		for _, v := range e.nodes {
			b.mass += p.mass[v]
		}
	}
	pair := func(l [2]int32, span float64) {
		if s.siteOf[l[0]] == none && s.siteOf[l[1]] == none {
			s.siteOf[l[0]], s.siteOf[l[1]] = int32(len(s.hubs)), int32(len(s.hubs))
			s.hubs, s.span = append(s.hubs, l), append(s.span, span)
		}
	}
	bonded := slices.DeleteFunc(slices.Clone(d.links), func(l [2]int32) bool { return bonds[l] == nil })
	slices.SortStableFunc(bonded, func(a, b [2]int32) int { return cmp.Compare(bonds[b].mass, bonds[a].mass) })
	for _, l := range bonded {
		if b := bonds[l]; b.mass >= 4 && b.mass >= (p.mass[l[0]]+p.mass[l[1]])/4 && s.shared(l) < 2 {
			pair(l, LinkLength*max(1, 0.7*(b.nodes/b.chains+1)*min(1, b.chains/3)))
		}
	}
	for _, l := range d.links {
		if p.earOf[l[0]] == none && p.earOf[l[1]] == none && s.shared(l) >= 2 {
			pair(l, 3*LinkLength)
		}
	}
	for v, site := range s.siteOf {
		if site == none && p.earOf[v] == none {
			s.siteOf[v], s.hubs, s.span = int32(len(s.hubs)), append(s.hubs, [2]int32{int32(v), none}), append(s.span, 0)
		}
	}
	for _, e := range p.ears {
		for i, v := range e.nodes {
			if s.siteOf[v] = s.siteOf[e.a]; e.b != none && 2*i >= len(e.nodes) {
				s.siteOf[v] = s.siteOf[e.b]
			}
		}
	}
	return s
}

// shared counts the paired sites that both ends of a link are linked to.
func (s *skeleton) shared(l [2]int32) (n int) {
	a, b := s.fine.adj[l[0]], s.fine.adj[l[1]]
	for _, x := range a[:min(len(a), 64)] {
		if site := s.siteOf[x.to]; site != none && slices.ContainsFunc(b[:min(len(b), 64)], func(y arc) bool { return s.siteOf[y.to] == site }) {
			n++
		}
	}
	return n
}

// coarse is the drawing of the sites, and their masses.
func (s *skeleton) coarse() (*drawing, []float64) {
	b := newBuilder(len(s.hubs))
	var want, cables []float64
	mass := make([]float64, len(s.hubs))
	join := func(u, v int32, length float64) {
		if u, v = s.siteOf[u], s.siteOf[v]; u == v {
			return
		}
		e, isNew := b.join(u, v)
		if isNew {
			want, cables = append(want, length), append(cables, 0)
		}
		want[e], cables[e] = min(want[e], length), cables[e]+1
	}
	for e, l := range s.fine.links {
		if s.earOf[l[0]] == none && s.earOf[l[1]] == none {
			join(l[0], l[1], s.fine.want[e])
		}
	}
	for v, e := range s.earOf {
		if e == none {
			mass[s.siteOf[v]] += s.mass[v]
		}
	}
	for _, e := range s.ears {
		if e.b != none {
			join(e.a, e.b, 0.9*LinkLength*float64(len(e.nodes)+1))
		}
	}
	c := newDrawing(&b.network, s.fine.box)
	c.want, c.cables, c.bend = want, cables, 0
	for i, m := range mass {
		r := 95 * math.Sqrt(max(0, m-2))
		c.half[i], c.toll[i] = Point{max(r, c.half[i].X), max(r, c.half[i].Y)}, max(1, r/150)
	}
	for e, l := range c.links {
		c.want[e] = max(c.want[e], 1.2*(c.half[l[0]].X+c.half[l[1]].X))
	}
	return c, mass
}

// build draws the sites, turns each pair of hubs across its links, and hangs the ears on them.
func (r *run) build(s *skeleton, seed uint64, rounds int) {
	d, dice := s.fine, newDice(r.Seed, seed, 1)
	c, mass := s.coarse()
	if len(c.links) > 0 {
		c.makeRoom(mass, 1, &dice)
		again := dice
		for range 4 { // the paths may now all take a second core, whose links are still short
			if c.makeRoom(mass, 2, &again) <= 2 {
				break
			}
		}
		r.spread(c, &dice)
		c.level()
		copy(c.anchor, c.at)
		c.pull, c.length, c.through = filled(len(c.at), 0.2/c.medianLink()), 2, 0.6
		c.index()
		a := r.newAnnealer(c, nil, seed)
		a.cool(rounds, func(t float64) { a.heat, c.overlap = 1-t, 1+3*t })
	}
	axis := make([]Point, len(s.hubs))
	for i := range s.hubs {
		var out Point
		for _, a := range c.adj[i] { // doubled angles, since a link counts alike from either side
			dir := c.at[a.to].minus(c.at[i]).unit()
			out = out.plus(dir.turned(dir).times(c.cables[a.link] * c.cables[a.link]))
		}
		axis[i] = heading(math.Atan2(out.Y, out.X) / 2).normal()
	}
	seat := func(i int, axis Point) []Point {
		half := axis.times(s.span[i] / 2)
		return []Point{c.at[i].minus(half), c.at[i].plus(half)}
	}
	for v, site := range s.siteOf {
		d.at[v] = c.at[site]
	}
	for i, h := range s.hubs {
		if d.placed[h[0]] = true; h[1] != none {
			at := seat(i, axis[i])
			d.at[h[0]], d.at[h[1]], d.placed[h[1]] = at[0], at[1], true
		}
	}
	settle := func() {
		for e, l := range d.links {
			if d.placed[l[0]] && d.placed[l[1]] {
				d.want[e] = max(d.want[e], d.at[l[0]].to(d.at[l[1]]))
			}
		}
	}
	settle()
	d.index()
	p := d.newProbe()
	p.dice = dice
	for range 3 {
		for i, h := range s.hubs {
			if h[1] == none || r.stopped() {
				continue
			}
			bound := p.current(h[:]) - 0.01
			for k := range 12 {
				turn := math.Pi * float64(k) / 6
				at, bias := seat(i, axis[i].turned(heading(turn))), math.Abs(math.Sin(turn))*min(1, mass[i]/20)
				if cost := p.cost(h[:], at, bound-bias) + bias; cost < bound {
					bound = cost
					d.move(h[:], at)
				}
			}
		}
	}
	for v, e := range s.earOf {
		if e == none {
			d.anchor[v], d.pull[v] = d.at[v], 0.05/LinkLength
		}
	}
	r.hangAll(p, s.peeling)
}

// hangAll places the ears that are not yet placed, each as soon as its ends are, and short ones first so that they nest.
func (r *run) hangAll(p *probe, peeled *peeling) {
	depth, order := make([]int, len(peeled.ears)), make([]int, len(peeled.ears))
	for i, e := range peeled.ears {
		order[i] = i
		for _, c := range e.children {
			depth[c] = max(depth[c], depth[i]+1)
		}
	}
	rank := func(i int) int {
		if peeled.ears[i].b == none {
			return 100*depth[i] + 50
		}
		return 100*depth[i] + len(peeled.ears[i].nodes)
	}
	slices.SortStableFunc(order, func(i, j int) int { return rank(i) - rank(j) })
	for k, i := range order {
		e := &peeled.ears[i]
		if p.placed[e.nodes[0]] {
			continue
		}
		p.lift(e.nodes)
		if r.stopped() || p.work > r.afford(1<<24+k*20_000) {
			p.shape(e)
			p.move(e.nodes, p.cand)
			continue
		}
		p.hang(e, 40, math.Inf(1))
		p.move(e.nodes, p.best)
	}
}

// clusters lists what moves with each site.
func (s *skeleton) clusters() []cluster {
	type part struct {
		site  int32
		share float64
	}
	all, follows := make([]cluster, len(s.hubs)), make([][]part, len(s.siteOf))
	add := func(v int32, site int32, share float64) {
		c := &all[site]
		if i := slices.IndexFunc(follows[v], func(p part) bool { return p.site == site }); i >= 0 {
			follows[v][i].share += share
			c.share[len(c.share)-1] += share
		} else if share > 0.02 {
			follows[v], c.nodes, c.share = append(follows[v], part{site, share}), append(c.nodes, v), append(c.share, share)
		}
	}
	for i, h := range s.hubs {
		all[i].a, all[i].b = h[0], h[0]
		if add(h[0], int32(i), 1); h[1] != none {
			all[i].b = h[1]
			add(h[1], int32(i), 1)
		}
	}
	for _, e := range s.ears {
		for i, v := range e.nodes {
			t := 0.0
			if e.b != none {
				t = float64(i+1) / float64(len(e.nodes)+1)
				for _, p := range follows[e.b] {
					add(v, p.site, p.share*t)
				}
			}
			for _, p := range follows[e.a] {
				add(v, p.site, p.share*(1-t))
			}
		}
	}
	return slices.DeleteFunc(all, func(c cluster) bool { return len(c.nodes) < 3 || len(c.nodes) > 2*largestKin })
}
