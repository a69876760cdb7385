// Package survey describes a view: the shapes in its graph, and how well it is drawn. It changes nothing.
package survey

import (
	"math"
	"slices"

	"netx/internal/layout"
	"netx/internal/topology"
)

// Mesh is a view's graph, with nodes numbered as in Placed and parallel edges folded.
type Mesh struct {
	Placed []*topology.Placement
	Links  []layout.Link
	Peers  [][]int // of each node, in order
	Layers []topology.Layer

	view   *topology.View
	linkAt [][]int // the link to each of Peers
}

// NewMesh reads a view's graph.
func NewMesh(v *topology.View) *Mesh {
	n := len(v.Placed)
	m := &Mesh{view: v, Placed: slices.Clone(v.Placed), Links: v.Links(), Peers: make([][]int, n), linkAt: make([][]int, n), Layers: make([]topology.Layer, n)}
	for i, p := range m.Placed {
		m.Layers[i] = p.Layer()
	}
	for i, l := range m.Links {
		m.Peers[l.A], m.Peers[l.B] = append(m.Peers[l.A], l.B), append(m.Peers[l.B], l.A)
		m.linkAt[l.A], m.linkAt[l.B] = append(m.linkAt[l.A], i), append(m.linkAt[l.B], i)
	}
	return m
}

func (m *Mesh) degree(i int) int { return len(m.Peers[i]) }

func (m *Mesh) linked(i, j int) bool {
	_, found := slices.BinarySearch(m.Peers[i], j)
	return found
}

func (m *Mesh) isHub(i int) bool { return m.Layers[i] == topology.Core || m.Layers[i] == topology.Agg }

// Nodes returns the nodes with these numbers.
func (m *Mesh) Nodes(numbers []int) []*topology.Node {
	nodes := make([]*topology.Node, len(numbers))
	for i, n := range numbers {
		nodes[i] = m.Placed[n].Node
	}
	return nodes
}

func (m *Mesh) ids(numbers []int) []topology.ID { return topology.IDs(m.Nodes(numbers)) }

// Where returns the numbers of the nodes that fit.
func (m *Mesh) Where(fit func(int) bool) []int {
	var numbers []int
	for i := range m.Placed {
		if fit(i) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// follow goes from a node to its neighbour next, and on until a node whose degree is not 2. It includes both ends.
func (m *Mesh) follow(from, next int) []int {
	run := []int{from, next}
	for before := from; m.degree(next) == 2 && next != from; run = append(run, next) {
		before, next = next, m.Peers[next][0]+m.Peers[next][1]-before
	}
	return run
}

// chains returns the open runs of nodes of degree 2 or less that have three nodes or more.
func (m *Mesh) chains() [][]int {
	var chains [][]int
	for i := range m.Placed {
		for j := 0; m.degree(i) != 2 && j < m.degree(i); j++ {
			run := m.follow(i, m.Peers[i][j])
			if last := len(run) - 1; run[0] > run[last] || run[0] == run[last] && run[1] > run[last-1] {
				continue // it is found from its other end too
			}
			if run = slices.DeleteFunc(run, func(n int) bool { return m.degree(n) > 2 }); len(run) >= 3 {
				chains = append(chains, run)
			}
		}
	}
	return chains
}

// forest is a breadth-first search from several roots at once.
type forest struct {
	root, parent, depth []int // root is -1 where it didn't reach
	branch              []int // the root's neighbour that a node lies behind; -1 for a root
}

func (m *Mesh) spread(roots []int) forest {
	none := func() []int { return slices.Repeat([]int{-1}, len(m.Placed)) }
	f := forest{none(), none(), make([]int, len(m.Placed)), none()}
	m.grow(f, roots)
	return f
}

// grow extends a forest from more roots, and returns the nodes that it gained.
func (m *Mesh) grow(f forest, roots []int) []int {
	queue := slices.Clone(roots)
	for _, r := range roots {
		f.root[r] = r
	}
	for head := 0; head < len(queue); head++ {
		at := queue[head]
		for _, next := range m.Peers[at] {
			if f.root[next] < 0 {
				f.root[next], f.parent[next], f.depth[next], f.branch[next] = f.root[at], at, f.depth[at]+1, f.branch[at]
				if queue = append(queue, next); f.branch[next] < 0 {
					f.branch[next] = next
				}
			}
		}
	}
	return queue
}

// climb returns the way from a node up to its root, without the root.
func (f forest) climb(n int) []int {
	var way []int
	for ; f.parent[n] >= 0; n = f.parent[n] {
		way = append(way, n)
	}
	return way
}

// components returns the connected parts, the largest first.
func (m *Mesh) components() [][]int {
	var parts [][]int
	f := m.spread(nil)
	for i := range m.Placed {
		if f.root[i] < 0 {
			parts = append(parts, m.grow(f, []int{i}))
		}
	}
	slices.SortStableFunc(parts, func(a, b []int) int { return len(b) - len(a) })
	return parts
}

// ringDegrees returns each node's degree once all trees are peeled off: 0 for a node on no ring or between rings.
func (m *Mesh) ringDegrees() []int {
	degrees := make([]int, len(m.Placed))
	for i := range degrees {
		degrees[i] = m.degree(i)
	}
	for leaves := m.Where(func(i int) bool { return degrees[i] == 1 }); len(leaves) > 0; leaves = leaves[1:] {
		degrees[leaves[0]] = 0
		for _, peer := range m.Peers[leaves[0]] {
			if degrees[peer] = max(0, degrees[peer]-1); degrees[peer] == 1 {
				leaves = append(leaves, peer)
			}
		}
	}
	return degrees
}

// round keeps three decimals, or one from 100 up.
func round(x float64) float64 {
	if math.Abs(x) >= 100 {
		return math.Round(x*10) / 10
	}
	return math.Round(x*1000) / 1000
}

func share(part, whole int) float64 { return round(float64(part) / float64(max(1, whole))) }

func percentile(values []float64, q float64) float64 { return round(layout.Quantile(values, q)) }
