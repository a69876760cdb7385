// Package layouttest makes networks for tests and benchmarks. Equal arguments give equal networks.
package layouttest

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"netx/internal/layout"
)

// Network is a graph with a name and a role (core, aggregation, access or edge) for each node.
type Network struct {
	Names, Roles []string
	Links        []layout.Link
}

// Graph is the network with no node placed.
func (n *Network) Graph() layout.Graph {
	g := layout.Graph{Links: n.Links}
	for i, name := range n.Names {
		g.Nodes = append(g.Nodes, layout.Node{Name: name, Tier: layout.Core + 10*layout.Tier(slices.Index([]string{"core", "aggregation", "access", "edge"}, n.Roles[i]))})
	}
	return g
}

// CSV is the network as a link file, with a port of its own for each end.
func (n *Network) CSV() []byte {
	out := bytes.NewBufferString("a_device,a_port,b_device,b_port\n")
	ports := make([]int, len(n.Names))
	for _, l := range n.Links {
		ports[l.A]++
		ports[l.B]++
		fmt.Fprintf(out, "%s,GE0/0/%d,%s,GE0/0/%d\n", n.Names[l.A], ports[l.A], n.Names[l.B], ports[l.B])
	}
	return out.Bytes()
}

func (n *Network) node(site, role string) int {
	token := map[string]string{"core": "CN", "aggregation": "AN", "access": "EN", "edge": "CPE"}[role]
	n.Names = append(n.Names, fmt.Sprintf("%s-%s-%d", site, token, len(n.Names)))
	n.Roles = append(n.Roles, role)
	return len(n.Names) - 1
}

func (n *Network) link(a, b int) { n.Links = append(n.Links, layout.Link{A: a, B: b}) }

// Carrier is a network of exactly size nodes (at least 8): a ladder of core pairs, regional pairs in
// large networks, and sites of two aggregation routers with access chains, sub-rings and spurs.
func Carrier(size int, seed uint64) *Network {
	r, n := rand.New(rand.NewPCG(seed, 1)), &Network{}
	pair := func(site, role string, up ...[2]int) [2]int {
		p := [2]int{n.node(site, role), n.node(site, role)}
		n.link(p[0], p[1])
		if r.IntN(3) == 0 {
			n.link(p[0], p[1])
		}
		for _, u := range up {
			n.link(p[0], u[0])
			n.link(p[1], u[1])
		}
		return p
	}
	// chain hangs up to length nodes on from, and ends them at to unless that is -1.
	chain := func(site, role string, from, to, length int) (nodes []int) {
		for range min(length, size-len(n.Names)) {
			v := n.node(site, role)
			n.link(from, v)
			from, nodes = v, append(nodes, v)
		}
		if to >= 0 && len(nodes) > 0 {
			n.link(from, to)
		}
		return nodes
	}
	cores := [][2]int{pair("C0", "core")}
	for i := 1; i < int(math.Sqrt(float64(size))/10+0.7); i++ {
		cores = append(cores, pair(fmt.Sprint("C", i), "core", cores[i-1]))
	}
	if last := cores[len(cores)-1]; len(cores) > 2 {
		n.link(cores[0][0], last[0])
		n.link(cores[0][1], last[1])
	}
	homes := cores
	if size > 1000 {
		homes = nil
		for i := range size / 240 {
			homes = append(homes, pair(fmt.Sprint("R", i), "core", cores[i%len(cores)]))
		}
	}
	sites := make([][][2]int, len(homes))
	for s := 0; size-len(n.Names) >= 4; s++ {
		site, h := fmt.Sprint("S", s), s%len(homes)
		hubs := pair(site, "aggregation", homes[h])
		for range 2 + r.IntN(5) {
			far := hubs[1]
			if len(sites[h]) > 0 && r.IntN(8) == 0 {
				far = sites[h][r.IntN(len(sites[h]))][0]
			}
			nodes := chain(site, "access", hubs[0], far, 2+r.IntN(8))
			if len(nodes) > 1 && r.IntN(4) == 0 {
				i := r.IntN(len(nodes) - 1)
				chain(site, "edge", nodes[i], nodes[i+1], 2+r.IntN(3))
			}
			if len(nodes) > 0 && r.IntN(4) == 0 {
				chain(site, "edge", nodes[r.IntN(len(nodes))], -1, 1+r.IntN(2))
			}
		}
		sites[h] = append(sites[h], hubs)
	}
	chain("C0", "edge", cores[0][0], -1, size)
	r.Shuffle(len(n.Links), func(i, j int) { n.Links[i], n.Links[j] = n.Links[j], n.Links[i] })
	return n
}

// Backbone is a national network of exactly size nodes: towns linked to near towns, and a few express links.
func Backbone(size int, seed uint64) *Network {
	r, n := rand.New(rand.NewPCG(seed, 2)), &Network{}
	var towns []layout.Point
	for i := range size {
		p := layout.Point{X: 1.5 * r.Float64(), Y: r.Float64()}
		far := func(j int) float64 { return math.Hypot(towns[j].X-p.X, towns[j].Y-p.Y) }
		near := make([]int, i)
		for j := range near {
			near[j] = j
		}
		slices.SortFunc(near, func(a, b int) int { return cmp.Compare(far(a), far(b)) })
		role, links := "access", 1+r.IntN(5)/3
		if i <= size/10 {
			role, links = "core", 2+r.IntN(2)
		}
		v := n.node("T", role)
		for _, j := range near[:min(links, i)] {
			n.link(v, j)
		}
		towns = append(towns, p)
	}
	return n
}

// LeafSpine is a data centre's fabric, in which every leaf has a link to every spine.
func LeafSpine(spines, leaves int) *Network {
	n := &Network{}
	for range spines {
		n.node("DC", "core")
	}
	for range leaves {
		leaf := n.node("DC", "access")
		for spine := range spines {
			n.link(leaf, spine)
		}
	}
	return n
}

// Campus is two cores and some pairs of aggregation routers, each with a few access switches: most on
// both routers, some on one, and some in a short ring. A pair has two uplinks or four.
func Campus(pairs int, seed uint64) *Network {
	r, n := rand.New(rand.NewPCG(seed, 3)), &Network{}
	n.link(n.node("HQ", "core"), n.node("HQ", "core"))
	crossed := r.IntN(3) > 0
	for p := range pairs {
		site := fmt.Sprint("B", p)
		a, b := n.node(site, "aggregation"), n.node(site, "aggregation")
		n.Links = append(n.Links, layout.Link{A: a, B: b}, layout.Link{A: a, B: 0}, layout.Link{A: b, B: 1})
		if crossed {
			n.Links = append(n.Links, layout.Link{A: a, B: 1}, layout.Link{A: b, B: 0})
		}
		for range 1 + r.IntN(5) {
			v := n.node(site, "access")
			n.link(v, a)
			switch r.IntN(8) {
			case 0:
				n.link(v, n.node(site, "edge"))
			case 1:
				for range 1 + r.IntN(2) {
					n.link(v, n.node(site, "access"))
					v++
				}
				fallthrough
			default:
				n.link(v, b)
			}
		}
	}
	return n
}
