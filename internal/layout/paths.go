package layout

import "math"

// paths finds shortest paths by link length, reusing its memory.
type paths struct {
	*network
	length []float64
	dist   []float64
	via    []arc   // the previous node, and the link to it
	order  []int32 // the nodes found, nearest first
	heap   []reached
}

type reached struct {
	dist float64
	node int32
}

func newPaths(n *network, length []float64) *paths {
	return &paths{network: n, length: length, dist: filled(len(n.adj), math.Inf(1)), via: make([]arc, len(n.adj))}
}

// from finds the limit nodes nearest to s, itself included.
func (p *paths) from(s int32, limit int) []int32 {
	for _, v := range p.order {
		p.dist[v] = math.Inf(1)
	}
	for _, r := range p.heap {
		p.dist[r.node] = math.Inf(1)
	}
	p.order, p.heap, p.dist[s] = p.order[:0], append(p.heap[:0], reached{0, s}), 0
	for len(p.heap) > 0 && len(p.order) < limit {
		r := p.pop()
		if r.dist > p.dist[r.node] {
			continue
		}
		p.order = append(p.order, r.node)
		for _, a := range p.adj[r.node][:min(len(p.adj[r.node]), 4*limit)] {
			if d := r.dist + p.length[a.link]; d < p.dist[a.to] {
				p.dist[a.to], p.via[a.to] = d, arc{r.node, a.link}
				p.push(reached{d, a.to})
			}
		}
	}
	return p.order
}

// push and pop stand in for container/heap, whose boxing would allocate for every link.
func (p *paths) push(r reached) {
	p.heap = append(p.heap, r)
	i := len(p.heap) - 1
	for ; i > 0 && p.heap[(i-1)/2].dist > r.dist; i = (i - 1) / 2 {
		p.heap[i] = p.heap[(i-1)/2]
	}
	p.heap[i] = r
}

func (p *paths) pop() reached {
	h, n := p.heap, len(p.heap)-1
	top, last, i := h[0], h[n], 0
	for c := 1; c < n; c = 2*i + 1 {
		if c+1 < n && h[c+1].dist < h[c].dist {
			c++
		}
		if h[c].dist >= last.dist {
			break
		}
		h[i], i = h[c], c
	}
	h[i], p.heap = last, h[:n]
	return top
}
