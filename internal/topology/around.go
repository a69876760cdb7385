package topology

// Span is a link with both its ends. A is the smaller id.
type Span struct {
	A ID
	Link
}

// Neighbourhood is the nodes within some hops of one, the nearest first, and the links among them.
type Neighbourhood struct {
	Nodes   []ID
	Missing int // edges
	// EdgeCount and LinkCount are of the links among the first Counted nodes, which is all but in a vast mesh.
	EdgeCount, LinkCount, Counted int
	// Spans are the links of a window of Nodes, each with the later of its ends, so windows share none.
	Spans []Span
}

// mostCounted bounds the ends of links that are looked at for a neighbourhood's counts.
const mostCounted = 100_000

// Around returns the neighbourhood of a node, with the spans of Nodes[from:to].
func (g *Graph) Around(center ID, depth, from, to int) Neighbourhood {
	s := newSearch(g)
	defer searches.Put(s)
	s.stamp++
	h := Neighbourhood{Nodes: []ID{center}}
	s.marks[center] = mark{s.stamp, 0} // from is here a place in Nodes
	for hops, head := 0, 0; hops < depth; hops++ {
		for end := len(h.Nodes); head < end; head++ {
			for _, l := range g.Links(h.Nodes[head]) {
				if s.marks[l.Peer].stamp != s.stamp {
					s.marks[l.Peer], h.Nodes = mark{s.stamp, ID(len(h.Nodes))}, append(h.Nodes, l.Peer)
				}
			}
		}
	}
	before := func(id ID, place int) bool { return s.marks[id].stamp == s.stamp && int(s.marks[id].from) < place }
	for ends := 0; h.Counted < len(h.Nodes) && ends < mostCounted; h.Counted++ {
		for _, l := range g.Links(h.Nodes[h.Counted]) {
			if ends++; before(l.Peer, h.Counted) {
				h.LinkCount, h.EdgeCount, h.Missing = h.LinkCount+1, h.EdgeCount+int(l.Count), h.Missing+int(l.Count-l.Active)
			}
		}
	}
	if h.Counted < len(h.Nodes) { // no missing edge may go unsaid
		h.Missing = 0
		for _, ends := range g.missing {
			if before(ends[0], len(h.Nodes)) && before(ends[1], len(h.Nodes)) {
				h.Missing++
			}
		}
	}
	for place := from; place < min(to, len(h.Nodes)); place++ {
		id := h.Nodes[place]
		for _, l := range g.Links(id) {
			if a := min(id, l.Peer); before(l.Peer, place) {
				l.Peer = max(id, l.Peer)
				h.Spans = append(h.Spans, Span{a, l})
			}
		}
	}
	return h
}

// Among returns the links between nodes, in the order of the nodes.
func (g *Graph) Among(nodes []ID) []Span {
	s := newSearch(g)
	defer searches.Put(s)
	s.stamp++
	for _, id := range nodes {
		s.marks[id].stamp = s.stamp
	}
	var spans []Span
	for _, id := range nodes {
		for _, l := range g.Links(id) {
			if id < l.Peer && s.marks[l.Peer].stamp == s.stamp {
				spans = append(spans, Span{id, l})
			}
		}
	}
	return spans
}
