package layout

import (
	"cmp"
	"math"
	"slices"
)

// hierarchy is a connected network seen from its top tier.
type hierarchy struct {
	*drawing
	band    []int     // steps from the top tier; negative for what stands above it
	pod     [][]int32 // by node: what it reaches without the top tier
	peers   [][]int32 // by node: what it reaches within its band
	meshed  []bool    // by node: its peers are more than a chain, so one row can't hold them
	rank    []int     // orders nodes that could stand either way: by site, then by name, with leaf-9 before leaf-10
	uplinks int       // nodes with a link towards the top tier
	roots   int
}

// newHierarchy is nil for a network whose nodes are all of one tier.
func newHierarchy(d *drawing) *hierarchy {
	tier, top := slices.Clone(d.tier), Tier(math.MaxInt)
	if slices.Max(tier) == NoTier {
		for _, v := range d.spines() {
			tier[v] = Core
		}
	}
	for _, t := range tier {
		if t >= Core {
			top = min(top, t)
		}
	}
	roots := slices.DeleteFunc(d.all(), func(v int32) bool { return tier[v] != top })
	if len(roots) == 0 || len(roots) == len(tier) {
		return nil
	}
	h, hops := &hierarchy{drawing: d, band: filled(len(tier), -1), roots: len(roots)}, filled(len(tier), int32(-1))
	order := d.reach(hops, roots...)
	for _, v := range order[len(roots):] {
		if tier[v] < Core { // it comes just after the node that leads to it
			tier[v] = tier[d.adj[v][slices.IndexFunc(d.adj[v], func(a arc) bool { return hops[a.to] < hops[v] })].to] + 1
		}
	}
	slices.SortStableFunc(order, func(u, v int32) int { return cmp.Compare(tier[u], tier[v]) })
	for _, v := range order {
		above, beside := -1, -1
		for _, a := range d.adj[v] {
			if beside = max(beside, h.band[a.to]); tier[a.to] < tier[v] {
				above = max(above, h.band[a.to])
			}
		}
		switch {
		case tier[v] == top:
			h.band[v] = 0
		case above >= 0:
			h.band[v], h.uplinks = above+1, h.uplinks+1
		case beside < 0:
			h.band[v] = int(hops[v])
		case len(d.adj[v]) == 1:
			h.band[v] = beside + 1
		default:
			h.band[v] = beside
		}
	}
	h.pod = d.groups(func(u, v int32) bool { return h.band[u] > 0 && h.band[v] > 0 })
	h.peers = d.groups(func(u, v int32) bool { return h.band[u] == h.band[v] })
	for _, peers := range h.peers {
		ends, most := 0, 0
		for _, v := range peers {
			beside := len(slices.DeleteFunc(slices.Clone(d.adj[v]), func(a arc) bool { return h.band[a.to] != h.band[v] }))
			ends, most = ends+beside, max(most, beside)
		}
		h.meshed = append(h.meshed, most > 2 || ends == 2*len(peers))
	}
	// What hangs on the top tier beside its aggregation and access, such as borders and data centres, goes above it.
	serves := func(v int32) bool { return d.tier[v] > top && d.tier[v] < Edge }
	external := func(v int32) bool { return d.tier[v] >= External && d.tier[v] < Core }
	served := slices.ContainsFunc(order, serves)
	for v, pod := range h.pod {
		if !slices.ContainsFunc(pod, serves) && (served || slices.ContainsFunc(pod, external)) {
			h.band[v] = -h.band[v]
		}
	}
	slices.SortFunc(order, func(u, v int32) int {
		return cmp.Or(cmp.Compare(d.site[u], d.site[v]), len(d.name[u])-len(d.name[v]), cmp.Compare(d.name[u], d.name[v]), int(u-v))
	})
	h.rank = make([]int, len(order))
	for i, v := range order {
		h.rank[v] = i
	}
	return h
}

// spines are the few nodes, if there are two or more, that each have a link to most of the others.
func (n *network) spines() (all []int32) {
	for v, arcs := range n.adj {
		if 2*len(arcs) > len(n.adj) {
			all = append(all, int32(v))
		}
	}
	if len(all) < 2 || 2*len(all) >= len(n.adj) {
		return nil
	}
	return all
}

// groups lists for each node those that it reaches over the links that count, itself included.
func (n *network) groups(counts func(u, v int32) bool) [][]int32 {
	b := newBuilder(len(n.adj))
	for _, l := range n.links {
		if counts(l[0], l[1]) {
			b.join(l[0], l[1])
		}
	}
	of := make([][]int32, len(n.adj))
	for _, nodes := range b.components() {
		for _, v := range nodes {
			of[v] = nodes
		}
	}
	return of
}
