package insight

import (
	"slices"

	"netx/internal/topology"
)

// outage is the devices and links that are taken to be down.
type outage struct {
	nodes map[topology.ID]bool
	edges map[*topology.Edge]bool
}

func newOutage() outage { return outage{map[topology.ID]bool{}, map[*topology.Edge]bool{}} }

// fabric is a graph, divided into the networks that no cable joins, working or not. Each is judged by itself.
type fabric struct {
	*topology.Graph
	network []topology.ID  // by node: the first node of its network
	cored   []bool         // by network: whether it has a core device
	sites   map[string]int // how many devices each has
}

func isCore(n *topology.Node) bool { return n.Layer() == topology.Core }

func newFabric(g *topology.Graph) *fabric {
	f := &fabric{Graph: g, network: make([]topology.ID, g.Size()), cored: make([]bool, g.Size()), sites: map[string]int{}}
	for _, n := range g.Nodes {
		f.sites[n.Site()]++
		if f.network[n.ID] == 0 {
			f.flood(n.ID, f.network, func(*topology.Edge, topology.ID) bool { return true })
		}
		if isCore(n) {
			f.cored[f.network[n.ID]] = true
		}
	}
	return f
}

// flood labels with start the nodes that it reaches and that have no label yet, and returns their number.
func (f *fabric) flood(start topology.ID, labels []topology.ID, passes func(e *topology.Edge, to topology.ID) bool) int {
	labels[start] = start
	queue := []topology.ID{start}
	for i := 0; i < len(queue); i++ {
		for e := range f.EdgesAt(queue[i]) {
			if to := e.Other(queue[i]); labels[to] == 0 && passes(e, to) {
				labels[to], queue = start, append(queue, to)
			}
		}
	}
	return len(queue)
}

// reach is who is in service during an outage: those joined to a core device or, in a network with none, to its
// largest part. Of equal parts, that with the first name counts.
type reach struct {
	served    []bool              // by node
	coreParts map[topology.ID]int // by network: the parts that have a core device
}

func (f *fabric) reach(out outage) reach {
	r := reach{make([]bool, f.Size()), map[topology.ID]int{}}
	part, size, largest, hasCore := make([]topology.ID, f.Size()), make([]int, f.Size()), make([]topology.ID, f.Size()), make([]bool, f.Size())
	for _, n := range f.Nodes {
		if out.nodes[n.ID] {
			continue
		}
		network := f.network[n.ID]
		if part[n.ID] == 0 {
			size[n.ID] = f.flood(n.ID, part, func(e *topology.Edge, to topology.ID) bool { return !out.edges[e] && !out.nodes[to] })
			if size[n.ID] > size[largest[network]] {
				largest[network] = n.ID
			}
		}
		if f.cored[network] && !hasCore[part[n.ID]] && isCore(n) {
			hasCore[part[n.ID]] = true
			r.coreParts[network]++
		}
	}
	for _, n := range f.Nodes {
		p, network := part[n.ID], f.network[n.ID]
		r.served[n.ID] = p != 0 && (hasCore[p] || !f.cored[network] && p == largest[network])
	}
	return r
}

// weakness is a device or a link whose loss alone would put others out of service.
type weakness struct {
	node     *topology.Node
	edge     *topology.Edge
	isolates int
}

// survey finds every weakness of what is in service with one depth-first search (Hopcroft and Tarjan).
// A subtree is a run of the order of visits, so a weakness marks those that depend on it by the run's two ends.
type survey struct {
	*fabric
	out        outage
	served     []bool
	rank       []int // by node: its place by name
	order      []int // by node: its place among the visits, from 1
	visits     int
	marks      []int // by place: how many more weaknesses it depends on than the place before
	splits     []split
	weaknesses []weakness
}

// split is the subtrees that the loss of a node, or of an edge, parts from the rest.
type split struct {
	weakness
	parts []subtree
}

type subtree struct {
	start, size int
	low         int // the earliest visit that it has a link to; zero if it has a core device
	rank        int // of its first name
}

// weaknesses also returns, by node, how many of them it depends on.
func (f *fabric) weaknesses(out outage, served []bool) (found []weakness, exposure []int) {
	s := &survey{fabric: f, out: out, served: served, rank: make([]int, f.Size()), order: make([]int, f.Size()), marks: make([]int, f.Size()+2)}
	for i, n := range f.Nodes {
		s.rank[n.ID] = i
	}
	for _, n := range f.Nodes {
		if cored := f.cored[f.network[n.ID]]; served[n.ID] && s.order[n.ID] == 0 && (!cored || isCore(n)) {
			s.splits = s.splits[:0]
			whole := s.visit(n, nil)
			for _, sp := range s.splits {
				s.weigh(sp, whole, cored)
			}
		}
	}
	for i := 1; i < len(s.marks); i++ {
		s.marks[i] += s.marks[i-1]
	}
	return s.weaknesses, each(s.order, func(place int) int { return s.marks[place] })
}

func (s *survey) visit(n *topology.Node, from *topology.Edge) subtree {
	s.visits++
	s.order[n.ID] = s.visits
	t := subtree{start: s.visits, size: 1, low: s.visits, rank: s.rank[n.ID]}
	if isCore(n) {
		t.low = 0
	}
	var parts []subtree
	for e := range s.EdgesAt(n.ID) {
		switch to := e.Other(n.ID); {
		case e == from || s.out.edges[e] || !s.served[to]:
		case s.order[to] != 0:
			t.low = min(t.low, s.order[to])
		default:
			child := s.visit(s.Node(to), e)
			t.size, t.low, t.rank = t.size+child.size, min(t.low, child.low), min(t.rank, child.rank)
			if child.low >= t.start {
				parts = append(parts, child)
			}
			if child.low > t.start {
				s.splits = append(s.splits, split{weakness{edge: e}, []subtree{child}})
			}
		}
	}
	if parts != nil {
		s.splits = append(s.splits, split{weakness{node: n}, parts})
	}
	return t
}

// weigh counts and marks those that a split puts out of service.
func (s *survey) weigh(sp split, whole subtree, cored bool) {
	mark := func(t subtree, by int) {
		s.marks[t.start] += by
		s.marks[t.start+t.size] -= by
		sp.isolates += by * t.size
	}
	var own subtree
	if sp.node != nil {
		own = subtree{start: s.order[sp.node.ID], size: 1}
	}
	rest := whole.size - own.size // it has the first name, where the search began, and so wins a tie
	for _, part := range sp.parts {
		rest -= part.size
	}
	largest := slices.MaxFunc(sp.parts, func(a, b subtree) int {
		if a.size != b.size {
			return a.size - b.size
		}
		return b.rank - a.rank
	})
	if cored || rest >= largest.size {
		for _, part := range sp.parts {
			mark(part, 1)
		}
	} else {
		mark(whole, 1)
		mark(largest, -1)
		mark(own, -1)
	}
	if sp.isolates > 0 {
		s.weaknesses = append(s.weaknesses, sp.weakness)
	}
}
