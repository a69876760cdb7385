package topology

import (
	"slices"
	"sync"
)

// PathQuery asks for the shortest loop-free paths between two nodes.
type PathQuery struct {
	From, To          ID
	MaxPaths, MaxHops int
	ActiveOnly        bool // leave out links whose edges are all missing
}

// Paths returns the paths, shortest first, each as its nodes. It is Yen's algorithm on a search from both ends,
// so its cost follows the surroundings of the paths and not the size of the fabric.
func (g *Graph) Paths(q PathQuery) [][]ID {
	s := newSearch(g)
	defer searches.Put(s)
	type candidate struct {
		nodes []ID
		fork  int // where it left the path that it came from; earlier forks have been tried
	}
	var found [][]ID
	var waiting []candidate
	if first := s.shortest(g, q, []ID{q.From}, nil); first != nil {
		waiting = append(waiting, candidate{first, 0})
	}
	for len(waiting) > 0 {
		best := waiting[0]
		if waiting, found = waiting[1:], append(found, best.nodes); len(found) == q.MaxPaths {
			break
		}
		for fork := len(best.nodes) - 2; fork >= best.fork; fork-- {
			if wanted := q.MaxPaths - len(found); len(waiting) >= wanted { // only a shorter one can still matter
				if q.MaxHops = len(waiting[wanted-1].nodes) - 2; q.MaxHops < len(best.nodes)-1 {
					break
				}
			}
			root := best.nodes[:fork+1]
			var taken []ID
			for _, p := range found {
				if len(p) > len(root) && slices.Equal(p[:len(root)], root) {
					taken = append(taken, p[len(root)])
				}
			}
			path := s.shortest(g, q, root, taken)
			if path != nil && !slices.ContainsFunc(waiting, func(c candidate) bool { return slices.Equal(c.nodes, path) }) {
				waiting = append(waiting, candidate{path, fork})
				slices.SortStableFunc(waiting, func(a, b candidate) int { return len(a.nodes) - len(b.nodes) })
			}
		}
	}
	return found
}

// search is room for a breadth-first search. Marks from earlier searches are told by their stamp, and never cleared.
type search struct {
	marks []mark
	stamp uint32
	queue [2][]ID
}

type mark struct {
	stamp uint32
	from  ID
}

var searches = sync.Pool{New: func() any { return new(search) }}

func newSearch(g *Graph) *search {
	s := searches.Get().(*search)
	if len(s.marks) < g.Size() || s.stamp > 1<<31 {
		s.marks, s.stamp = make([]mark, g.Size()), 0
	}
	return s
}

// shortest continues root to q.To by the fewest hops, not through root again and not first to any of taken.
func (s *search) shortest(g *Graph, q PathQuery, root, taken []ID) []ID {
	s.stamp += 3
	stamps, barred := [2]uint32{s.stamp - 2, s.stamp - 1}, s.stamp
	for _, id := range root {
		s.marks[id].stamp = barred
	}
	start := root[len(root)-1]
	var head, work [2]int
	for side, id := range [2]ID{start, q.To} {
		s.marks[id], s.queue[side], work[side] = mark{stamp: stamps[side]}, append(s.queue[side][:0], id), len(g.Links(id))
	}
	for hops := len(root); hops <= q.MaxHops; hops++ {
		side := 0
		if work[1] < work[0] {
			side = 1
		}
		level := s.queue[side][head[side]:]
		if len(level) == 0 {
			return nil
		}
		head[side], work[side] = len(s.queue[side]), 0
		for _, id := range level {
			for _, l := range g.Links(id) {
				stamp := s.marks[l.Peer].stamp
				switch {
				case stamp == stamps[side], stamp == barred, q.ActiveOnly && l.Active == 0:
				case id == start && slices.Contains(taken, l.Peer), l.Peer == start && slices.Contains(taken, id):
				case stamp != stamps[1-side]:
					s.marks[l.Peer], s.queue[side] = mark{stamps[side], id}, append(s.queue[side], l.Peer)
					work[side] += len(g.Links(l.Peer))
				case side == 0:
					return s.splice(root, id, l.Peer)
				default:
					return s.splice(root, l.Peer, id)
				}
			}
		}
	}
	return nil
}

// splice joins root, the way from its end to near, and the way from far to the goal.
func (s *search) splice(root []ID, near, far ID) []ID {
	path := slices.Clone(root[:len(root)-1])
	for id := near; id != 0; id = s.marks[id].from {
		path = append(path, id)
	}
	slices.Reverse(path[len(root)-1:])
	for id := far; id != 0; id = s.marks[id].from {
		path = append(path, id)
	}
	return path
}
