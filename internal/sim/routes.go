package sim

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
)

type route struct {
	Net  string
	Len  int
	Cost int
	Out  *port
	From *node // who announces it
}

func (r route) Prefix() string { return fmt.Sprintf("%s/%d", r.Net, r.Len) }
func (r route) Via() string    { return r.Out.Far.Addr }

// settle works out which BGP sessions are up and what they carry, in time linear in the network's size.
func (w *Network) settle() {
	if w.settled {
		return
	}
	w.settled = true
	for _, n := range w.nodes {
		n.island, n.outputs = nil, map[*section]string{}
	}
	for _, n := range w.nodes {
		if n.island == nil {
			n.island = n
			for _, r := range n.loopbacks() {
				r.From.island = n
			}
		}
	}
	announced := map[*node]int{}
	for _, n := range w.nodes {
		for _, p := range n.Peers {
			p.Up = !p.broken && p.island == n.island
		}
		if n.speaksBGP() {
			announced[n.island] += len(n.Announced)
		}
	}
	for _, n := range w.nodes {
		for _, p := range n.Peers {
			switch {
			case !p.Up:
				p.Prefixes = 0
			case p.Client:
				p.Prefixes = len(p.Announced)
			default:
				p.Prefixes = announced[n.island] - len(n.Announced)
			}
		}
	}
}

func (n *node) speaksBGP() bool {
	return slices.ContainsFunc(n.Peers, func(p *peer) bool { return p.Up })
}

// loopbacks searches breadth first, since all links cost the same, and keeps one path to each router.
func (n *node) loopbacks() []route {
	seen, found := map[*node]bool{n: true}, []route{{From: n}}
	for i := 0; i < len(found); i++ {
		at := found[i]
		for _, p := range at.From.Ports {
			if next := p.Far.Node; p.adjacent() && !seen[next] {
				seen[next], found = true, append(found, route{next.Loopback(), 32, at.Cost + linkCost, cmp.Or(at.Out, p), next})
			}
		}
	}
	return found[1:]
}

// OSPF is the routes to the other routers' loopbacks and links.
func (n *node) OSPF() (routes []route) {
	seen := map[string]bool{}
	for _, p := range n.Live() {
		seen[p.Net] = true
	}
	for _, r := range n.loopbacks() {
		routes = append(routes, r)
		for _, p := range r.From.Live() {
			if !seen[p.Net] {
				seen[p.Net], routes = true, append(routes, route{p.Net, 30, r.Cost + linkCost, r.Out, r.From})
			}
		}
	}
	return byAddress(routes)
}

// BGP is the routes to the other routers' networks. Of two that announce one, the nearer wins.
func (n *node) BGP() (routes []route) {
	seen := map[string]bool{}
	for _, net := range n.Announced {
		seen[net] = true
	}
	for _, r := range n.loopbacks() {
		for _, net := range r.From.Announced {
			if !seen[net] && n.speaksBGP() && r.From.speaksBGP() {
				seen[net], routes = true, append(routes, route{net, 24, 0, r.Out, r.From})
			}
		}
	}
	return byAddress(routes)
}

func byAddress(routes []route) []route {
	slices.SortFunc(routes, func(a, b route) int { return netip.MustParseAddr(a.Net).Compare(netip.MustParseAddr(b.Net)) })
	return routes
}
