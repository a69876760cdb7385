package layout

import (
	"math"
	"slices"

	"netx/internal/fault"
)

// network is a graph without parallel links or self-links.
type network struct {
	links [][2]int32
	adj   [][]arc
}

type arc struct{ to, link int32 }

// builder makes a network, folding repeated links.
type builder struct {
	network
	index map[[2]int32]int32
}

func newBuilder(nodes int) *builder {
	return &builder{network{adj: make([][]arc, nodes)}, map[[2]int32]int32{}}
}

// join links two different nodes, and returns the link and whether it is new.
func (b *builder) join(u, v int32) (int32, bool) {
	key := [2]int32{min(u, v), max(u, v)}
	e, known := b.index[key]
	if !known {
		e = int32(len(b.links))
		b.index[key], b.links = e, append(b.links, key)
		b.adj[u], b.adj[v] = append(b.adj[u], arc{v, e}), append(b.adj[v], arc{u, e})
	}
	return e, !known
}

// Check reports a graph that is too large, or whose links or positions make no sense.
func (g Graph) Check() error {
	_, err := g.network()
	return err
}

func (g Graph) network() (*network, error) {
	tooLarge := func() error {
		return fault.Invalid("map_too_large", "A map holds at most %d nodes and %d linked pairs.", MaxNodes, MaxLinks).Hint("Draw it region by region.")
	}
	if len(g.Nodes) > MaxNodes {
		return nil, tooLarge()
	}
	for _, n := range g.Nodes {
		if !(math.Abs(n.At.X) <= MaxCoordinate && math.Abs(n.At.Y) <= MaxCoordinate) {
			return nil, fault.Invalid("invalid_position", "The position (%v, %v) is off the map.", n.At.X, n.At.Y).Hint("Keep x and y within a billion pixels of the origin.")
		}
	}
	pairs := make([]uint64, 0, len(g.Links))
	for _, l := range g.Links {
		if min(l.A, l.B) < 0 || max(l.A, l.B) >= len(g.Nodes) {
			return nil, fault.Invalid("invalid_link", "A link ends at a node that is not on the map.").Hint("Add the node, or leave the link out.")
		}
		if l.A != l.B {
			pairs = append(pairs, uint64(min(l.A, l.B))<<32|uint64(max(l.A, l.B)))
		}
	}
	slices.Sort(pairs) // so that the order of the links changes nothing
	if pairs = slices.Compact(pairs); len(pairs) > MaxLinks {
		return nil, tooLarge()
	}
	b := newBuilder(len(g.Nodes))
	for _, pair := range pairs {
		b.join(int32(pair>>32), int32(pair))
	}
	return &b.network, nil
}

// reach lists the nodes that can be reached from the sources, nearest first, and writes their
// distances into hops. It enters only nodes whose hops is negative.
func (n *network) reach(hops []int32, sources ...int32) []int32 {
	queue := append([]int32(nil), sources...)
	for _, s := range sources {
		hops[s] = 0
	}
	for head := 0; head < len(queue); head++ {
		v := queue[head]
		for _, a := range n.adj[v] {
			if hops[a.to] < 0 {
				hops[a.to], queue = hops[v]+1, append(queue, a.to)
			}
		}
	}
	return queue
}

func (n *network) components() (all [][]int32) {
	hops := filled(len(n.adj), int32(-1))
	for v := range hops {
		if hops[v] < 0 {
			all = append(all, n.reach(hops, int32(v)))
		}
	}
	return all
}

// chains lists the longest runs of nodes with two links, each with the nodes at its ends.
// A ring with no other link is no chain.
func (n *network) chains() (all [][]int32) {
	seen := make([]bool, len(n.adj))
	for v, arcs := range n.adj {
		for _, a := range arcs {
			if len(arcs) == 2 || len(n.adj[a.to]) != 2 || seen[a.to] {
				continue
			}
			path := []int32{int32(v), a.to}
			for u := a.to; len(n.adj[u]) == 2; u = path[len(path)-1] {
				seen[u] = true
				path = append(path, n.adj[u][0].to+n.adj[u][1].to-path[len(path)-2])
			}
			all = append(all, path)
		}
	}
	return all
}

func (n *network) lengths(at []Point) []float64 {
	out := make([]float64, len(n.links))
	for e, l := range n.links {
		out[e] = at[l[0]].to(at[l[1]])
	}
	return out
}

func filled[T any](n int, value T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = value
	}
	return s
}

func picked[T any](all []T, which []int32) []T {
	s := make([]T, len(which))
	for i, v := range which {
		s[i] = all[v]
	}
	return s
}
