package sim

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
)

// Node is a router of a Network. The first two whose role is core reflect BGP routes; with none, the first node does.
// A switch whose role is access or datacenter has three hosts in VLAN 10.
type Node struct {
	Name       string
	Platform   string // cisco_ios if empty
	Area, Role string
}

// Link joins two nodes. Ports are numbered in the order of the links, unless they are named.
type Link struct {
	A, B         string
	APort, BPort string
	Down         bool
}

// Network is one autonomous system with one OSPF area, from which every router's outputs are rendered. Router number
// N, from 1, has the loopback 10.255.0.N and announces 172.16.N.0/24; link number L is 10.0.L.0/30. Both carry into
// the byte before. It is safe for concurrent use, and its methods panic on a name that it doesn't have.
type Network struct {
	mu      sync.Mutex
	nodes   []*node
	byName  map[string]*node
	ticks   int
	settled bool // sessions and cached outputs follow the last change
}

// The demo has one router of each platform.
var (
	demoNodes = []Node{
		{"core-1", "cisco_xr", "backbone", "core"}, {"core-2", "juniper_junos", "backbone", "core"},
		{"agg-1", "huawei_vrp", "north", "aggregation"}, {"agg-2", "nokia_sros", "south", "aggregation"},
		{"agg-3", "cisco_xe", "north", "aggregation"}, {"agg-4", "zte_zxros", "south", "aggregation"},
		{"dc-1", "cisco_nxos", "dc", "datacenter"}, {"dc-2", "arista_eos", "dc", "datacenter"},
		{"acc-1", "cisco_ios", "north", "access"}, {"acc-2", "hp_comware", "south", "access"},
		{"edge-1", "frr", "backbone", "edge"},
	}
	demoLinks = []Link{
		{A: "core-1", B: "core-2"},
		{A: "core-1", B: "agg-1", Down: true}, // the planted fault
		{A: "core-2", B: "agg-1"}, {A: "core-1", B: "agg-2"}, {A: "core-2", B: "agg-2"},
		{A: "core-1", B: "agg-3"}, {A: "core-2", B: "agg-3"}, {A: "core-1", B: "agg-4"}, {A: "core-2", B: "agg-4"},
		{A: "core-1", B: "dc-1"}, {A: "core-2", B: "dc-2"}, {A: "dc-1", B: "dc-2"},
		{A: "agg-1", B: "acc-1"}, {A: "agg-3", B: "acc-1"}, {A: "agg-2", B: "acc-2"}, {A: "agg-4", B: "acc-2"},
		{A: "core-1", B: "edge-1"}, {A: "core-2", B: "edge-1"},
	}
)

// DemoNetwork is a small network with one router of each platform. One link is down, between core-1 and agg-1.
func DemoNetwork() *Network { return mustNetwork(demoNodes, demoLinks) }

// Demo is the routers of DemoNetwork, hardened but for one lapse, with their outputs fixed in Outputs.
func Demo() []Router {
	w := HardenedDemo(HardeningSteps)
	w.Configure("acc-1", lapse)
	routers := w.Routers()
	for i := range routers {
		routers[i].network, routers[i].Outputs = nil, w.Outputs(routers[i].Name)
	}
	return routers
}

// Generate is a healthy network of size routers, which take the given platforms in turn, or all of them. It has two
// cores, an aggregation router on both for every twenty routers, and access routers on two of those each.
func Generate(size int, platforms ...string) *Network {
	if len(platforms) == 0 {
		for _, n := range demoNodes {
			platforms = append(platforms, n.Platform)
		}
	}
	var nodes []Node
	var links []Link
	aggs := max(2, size/20)
	for i := range size {
		n, uplinks := Node{Platform: platforms[i%len(platforms)]}, []int{0, 1}
		switch agg, acc := i-2, i-2-aggs; {
		case agg < 0:
			n.Name, n.Role, n.Area, uplinks = fmt.Sprint("core-", i+1), "core", "backbone", uplinks[:i]
		case acc < 0:
			n.Name, n.Role, n.Area = fmt.Sprint("agg-", agg+1), "aggregation", fmt.Sprint("area-", agg+1)
		default:
			uplinks = []int{2 + acc%aggs, 2 + (acc+1)%aggs}
			n.Name, n.Role, n.Area = fmt.Sprint("acc-", acc+1), "access", nodes[uplinks[0]].Area
		}
		for _, up := range uplinks {
			links = append(links, Link{A: nodes[up].Name, B: n.Name})
		}
		nodes = append(nodes, n)
	}
	return mustNetwork(nodes, links)
}

func mustNetwork(nodes []Node, links []Link) *Network {
	w, err := NewNetwork(nodes, links)
	if err != nil {
		panic(err)
	}
	return w
}

// NewNetwork builds a network from its nodes and links.
func NewNetwork(nodes []Node, links []Link) (*Network, error) {
	if len(nodes) > 60000 || len(links) > 60000 {
		return nil, fmt.Errorf("sim: %d nodes and %d links are more than the address plan holds", len(nodes), len(links))
	}
	w := &Network{byName: map[string]*node{}}
	var reflectors []*node
	for i, spec := range nodes {
		spec.Platform = cmp.Or(spec.Platform, "cisco_ios")
		names, ok := portNames[spec.Platform]
		if !ok || w.byName[spec.Name] != nil {
			return nil, fmt.Errorf("sim: %s is there twice, or has the unknown platform %q", spec.Name, spec.Platform)
		}
		n := &node{Node: spec, N: i + 1, names: names, network: w}
		n.Announced = []string{n.Prefix()}
		w.nodes, w.byName[n.Name] = append(w.nodes, n), n
		if n.Role == "core" && len(reflectors) < 2 {
			reflectors = append(reflectors, n)
		}
	}
	for i, l := range links {
		a, b := w.byName[l.A], w.byName[l.B]
		if a == nil || b == nil || a == b {
			return nil, fmt.Errorf("sim: no link can join %q and %q", l.A, l.B)
		}
		near, far := a.addLinkPort(l.APort, i+1, 1), b.addLinkPort(l.BPort, i+1, 2)
		near.Far, far.Far = far, near
		near.setCut(l.Down)
	}
	if reflectors == nil {
		reflectors = w.nodes[:min(1, len(w.nodes))]
	}
	for _, n := range w.nodes {
		n.addOtherInterfaces()
		n.reflects = slices.Contains(reflectors, n)
	}
	for _, n := range w.nodes {
		for _, r := range reflectors {
			if r != n {
				n.Peers = append(n.Peers, &peer{node: r})
			}
			if !n.reflects {
				r.Peers = append(r.Peers, &peer{node: n, Client: true})
			}
		}
	}
	w.addWires()
	return w, nil
}

// Routers is what Start takes. Once started, they answer from the network as it is at that moment.
func (w *Network) Routers() []Router {
	routers := make([]Router, len(w.nodes))
	for i, n := range w.nodes {
		routers[i] = Router{Name: n.Name, Platform: n.Platform, Area: n.Area, Role: n.Role,
			Username: "demo", Password: "demo-Pass-2041", network: w}
	}
	return routers
}

// Links is every link, with its ports' names and its state.
func (w *Network) Links() (links []Link) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, n := range w.nodes {
		for _, p := range n.Ports {
			if n.N < p.Far.Node.N {
				links = append(links, Link{n.Name, p.Far.Node.Name, p.Name, p.Far.Name, !p.Up})
			}
		}
	}
	return links
}

func (w *Network) node(name string) *node {
	n := w.byName[name]
	if n == nil {
		panic("sim: no router " + name)
	}
	return n
}
