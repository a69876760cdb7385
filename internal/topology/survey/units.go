package survey

import (
	"cmp"
	"slices"

	"netx/internal/topology"
)

// Unit is a dual unit: two portals, two or more paths between them that share no other node, and the tails that hang on those.
type Unit struct {
	ID          int           `json:"unit_id"`
	PortalA     topology.ID   `json:"portal_a"`
	PortalB     topology.ID   `json:"portal_b"`
	PortalAName string        `json:"portal_a_name"`
	PortalBName string        `json:"portal_b_name"`
	PathCount   int           `json:"path_count"`
	TailCount   int           `json:"tail_count"`
	NodeCount   int           `json:"node_count"`
	NodeIDs     []topology.ID `json:"node_ids,omitempty"`
	PathsLen    []int         `json:"paths_len"` // in nodes, with the portals
	TailLens    []int         `json:"tail_lens"`

	Tier    int   `json:"-"` // 0 for core–core, 1 core–agg, 2 agg–agg and 3 the rest
	Members []int `json:"-"` // the portals first
}

type eye struct {
	portals [2]int
	paths   [][]int // their inner nodes
	size    int
}

// Units finds the dual units, tier by tier and the largest first. They may share portals, but no inner node.
func (m *Mesh) Units() []Unit {
	var units []Unit
	used, rings := make([]bool, len(m.Placed)), m.ringDegrees()
	isCore := func(i int) bool { return m.Layers[i] == topology.Core }
	betweenHubs := m.eyes(m.spread(m.Where(m.isHub)), false)
	junctions := m.spread(m.Where(func(i int) bool { return m.isHub(i) || rings[i] > 2 }))
	for i := range m.Placed {
		if junctions.root[i] < 0 && rings[i] > 0 { // a ring by itself
			m.grow(junctions, []int{i})
		}
	}
	for tier, eyes := range [][]eye{m.eyes(m.spread(m.Where(isCore)), false), betweenHubs, betweenHubs, m.eyes(junctions, true)} {
		for _, e := range eyes {
			if a, b := isCore(e.portals[0]), isCore(e.portals[1]); tier == 1 && a == b || tier == 2 && (a || b) {
				continue
			}
			if u, ok := m.claim(e, used); ok {
				u.ID, u.Tier = len(units)+1, tier
				units = append(units, u)
			}
		}
	}
	return units
}

// eyes returns the pairs of a forest's roots with the paths between them, the largest first. A link that joins
// two trees closes a path, and paths through different branches at both ends share no node.
func (m *Mesh) eyes(f forest, loops bool) []eye {
	links := slices.Clone(m.Links)
	slices.SortStableFunc(links, func(a, b link) int { return f.depth[a.A] + f.depth[a.B] - f.depth[b.A] - f.depth[b.B] })
	var eyes []eye
	at, taken := map[[2]int]int{}, map[[2]int]bool{}
	for _, l := range links {
		u, v := l.A, l.B
		if f.root[u] > f.root[v] {
			u, v = v, u
		}
		a, b := f.root[u], f.root[v]
		// A branch may serve one path to each other root.
		keyU, keyV := [2]int{f.branch[u], b}, [2]int{f.branch[v], a}
		if a < 0 || keyU[0] >= 0 && taken[keyU] || keyV[0] >= 0 && taken[keyV] {
			continue
		}
		if a != b {
			if _, ok := at[[2]int{a, b}]; !ok {
				at[[2]int{a, b}], eyes = len(eyes), append(eyes, eye{portals: [2]int{a, b}})
			}
			e, path := &eyes[at[[2]int{a, b}]], append(f.climb(u), f.climb(v)...)
			e.paths, e.size, taken[keyU], taken[keyV] = append(e.paths, path), e.size+len(path), true, true
		} else if loops && u != a && v != a && f.branch[u] != f.branch[v] { // a ring on one root has its far side for a second portal
			near, far := f.climb(u), f.climb(v)
			eyes = append(eyes, eye{[2]int{a, u}, [][]int{near[1:], far}, len(near) + len(far)})
			taken[keyU], taken[keyV] = true, true
		}
	}
	slices.SortStableFunc(eyes, func(a, b eye) int { return b.size - a.size })
	return eyes
}

// claim makes a unit of the paths of an eye that are still free, if two are.
func (m *Mesh) claim(e eye, used []bool) (Unit, bool) {
	isUsed := func(n int) bool { return used[n] }
	paths := slices.DeleteFunc(slices.Clone(e.paths), func(p []int) bool { return slices.ContainsFunc(p, isUsed) })
	if len(paths) < 2 {
		return Unit{}, false
	}
	a, b := m.Placed[e.portals[0]], m.Placed[e.portals[1]]
	u := Unit{PortalA: a.ID, PortalB: b.ID, PortalAName: a.Name, PortalBName: b.Name, PathCount: len(paths), TailLens: []int{}, Members: e.portals[:]}
	take := func(nodes []int) {
		for _, n := range nodes {
			used[n], u.Members = true, append(u.Members, n)
		}
	}
	for _, p := range paths {
		take(p)
		u.PathsLen = append(u.PathsLen, len(p)+2)
	}
	for _, n := range slices.Clone(u.Members) {
		for _, peer := range m.Peers[n] {
			if used[peer] || m.degree(peer) > 2 {
				continue
			}
			tail := m.follow(n, peer)[1:]
			if m.degree(tail[len(tail)-1]) == 1 && !slices.ContainsFunc(tail, m.isHub) && !slices.ContainsFunc(tail, isUsed) {
				take(tail)
				u.TailLens = append(u.TailLens, len(tail))
			}
		}
	}
	u.TailCount, u.NodeCount, u.NodeIDs = len(u.TailLens), len(u.Members), m.ids(u.Members)
	return u, true
}

// Between returns the unit that two chosen portals make, if they do.
func (m *Mesh) Between(a, b int) (Unit, bool) {
	for _, e := range m.eyes(m.spread([]int{a, b}), false) {
		return m.claim(e, make([]bool, len(m.Placed)))
	}
	return Unit{}, false
}

// Largest returns the unit with the most nodes. There must be one.
func Largest(units []Unit) Unit {
	return slices.MaxFunc(units, func(a, b Unit) int { return cmp.Compare(a.NodeCount, b.NodeCount) })
}
