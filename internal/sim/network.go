package sim

import (
	"cmp"
	"embed"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"text/template"
)

// The demo network is one autonomous system and one OSPF area. The two cores reflect BGP routes, and each router
// announces one prefix. Every output is rendered from these two tables, by formats/<platform>.txt.
var (
	demoNodes = []node{
		{Name: "core-1", platform: "cisco_xr", area: "backbone", role: "core", long: "TenGigE0/0/0/", short: "Te0/0/0/"},
		{Name: "core-2", platform: "juniper_junos", area: "backbone", role: "core", long: "xe-0/0/", short: "xe-0/0/"},
		{Name: "agg-1", platform: "huawei_vrp", area: "north", role: "aggregation", long: "GigabitEthernet0/1/", short: "GE0/1/"},
		{Name: "agg-2", platform: "nokia_sros", area: "south", role: "aggregation", long: "1/1/", short: "1/1/"},
		{Name: "agg-3", platform: "cisco_xe", area: "north", role: "aggregation", long: "TenGigabitEthernet0/0/", short: "Te0/0/"},
		{Name: "agg-4", platform: "zte_zxros", area: "south", role: "aggregation", long: "xgei-1/1/0/", short: "xgei-1/1/0/"},
		{Name: "dc-1", platform: "cisco_nxos", area: "dc", role: "datacenter", long: "Ethernet1/", short: "Eth1/"},
		{Name: "dc-2", platform: "arista_eos", area: "dc", role: "datacenter", long: "Ethernet", short: "Et"},
		{Name: "acc-1", platform: "cisco_ios", area: "north", role: "access", long: "GigabitEthernet0/", short: "Gi0/"},
		{Name: "acc-2", platform: "hp_comware", area: "south", role: "access", long: "GigabitEthernet1/0/", short: "GE1/0/"},
		{Name: "edge-1", platform: "frr", area: "backbone", role: "edge", long: "eth", short: "eth"},
	}
	demoLinks = []struct {
		a, b string
		down bool
	}{
		{"core-1", "core-2", false},
		{"core-1", "agg-1", true}, // the planted fault
		{"core-2", "agg-1", false}, {"core-1", "agg-2", false}, {"core-2", "agg-2", false},
		{"core-1", "agg-3", false}, {"core-2", "agg-3", false}, {"core-1", "agg-4", false}, {"core-2", "agg-4", false},
		{"core-1", "dc-1", false}, {"core-2", "dc-2", false}, {"dc-1", "dc-2", false},
		{"agg-1", "acc-1", false}, {"agg-3", "acc-1", false}, {"agg-2", "acc-2", false}, {"agg-4", "acc-2", false},
		{"core-1", "edge-1", false}, {"core-2", "edge-1", false},
	}
)

const (
	demoAS   = 64500
	linkCost = 10
)

// A node is a router of the model. The formats read its exported fields and methods.
type node struct {
	Name                 string
	platform, area, role string
	long, short          string // a port's name without its number

	N     int // from 1
	Ports []*port
	Peers []peer
	OSPF  []route // to the other routers' loopbacks and links
	BGP   []route // to the other routers' prefixes
}

type port struct {
	Node        *node
	Name, Short string
	Addr, Net   string // in a /30
	Up          bool
	Far         *port
}

type peer struct {
	*node
	Prefixes int  // received from it
	Client   bool // routes are reflected to it
}

type route struct {
	Net  string
	Len  int
	Cost int
	Out  *port
	From *node // who announces it
}

func (n *node) AS() int          { return demoAS }
func (n *node) Loopback() string { return fmt.Sprintf("10.255.0.%d", n.N) }
func (n *node) Prefix() string   { return fmt.Sprintf("172.16.%d.0", n.N) }

// MAC is from the range for documentation, in groups of digits.
func (n *node) MAC(digits int, separator string) string {
	var groups []string
	for hex := fmt.Sprintf("00005e0053%02x", n.N); hex != ""; hex = hex[digits:] {
		groups = append(groups, hex[:digits])
	}
	return strings.Join(groups, separator)
}

// Live is the ports that have a neighbour, and Dead those that have lost theirs.
func (n *node) Live() []*port { return n.portsThatAre(true) }
func (n *node) Dead() []*port { return n.portsThatAre(false) }

func (n *node) portsThatAre(up bool) (ports []*port) {
	for _, p := range n.Ports {
		if p.Up == up {
			ports = append(ports, p)
		}
	}
	return ports
}

func (p *port) Description() string { return "to " + p.Far.Node.Name + " " + p.Far.Short }

// State picks a vendor's word.
func (p *port) State(up, down string) string {
	if p.Up {
		return up
	}
	return down
}

func (r route) Prefix() string { return fmt.Sprintf("%s/%d", r.Net, r.Len) }
func (r route) Via() string    { return r.Out.Far.Addr }

func demoNetwork() []*node {
	var nodes []*node
	byName := map[string]*node{}
	for i, n := range demoNodes {
		n.N = i + 1
		nodes, byName[n.Name] = append(nodes, &n), &n
	}
	for i, l := range demoLinks {
		a, b := byName[l.a].addPort(i+1, 1, !l.down), byName[l.b].addPort(i+1, 2, !l.down)
		a.Far, b.Far = b, a
	}
	for _, n := range nodes {
		for _, other := range nodes {
			switch {
			case other == n:
			case other.role == "core":
				n.Peers = append(n.Peers, peer{node: other, Prefixes: len(nodes) - 1})
			case n.role == "core":
				n.Peers = append(n.Peers, peer{node: other, Prefixes: 1, Client: true})
			}
		}
		n.findRoutes()
	}
	return nodes
}

func (n *node) addPort(link, host int, up bool) *port {
	number := fmt.Sprint(len(n.Ports) + 1)
	p := &port{Node: n, Name: n.long + number, Short: n.short + number, Up: up,
		Addr: fmt.Sprintf("10.0.%d.%d", link, host), Net: fmt.Sprintf("10.0.%d.0", link)}
	n.Ports = append(n.Ports, p)
	return p
}

// findRoutes searches breadth first, since all links cost the same, and keeps one path to each prefix.
func (n *node) findRoutes() {
	seen := map[string]bool{n.Loopback(): true}
	for queue := []route{{From: n}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, p := range at.From.Live() {
			out, next, cost := cmp.Or(at.Out, p), p.Far.Node, at.Cost+linkCost
			if !seen[p.Net] && at.From != n {
				n.OSPF = append(n.OSPF, route{p.Net, 30, cost, out, at.From})
			}
			if !seen[next.Loopback()] {
				loopback := route{next.Loopback(), 32, cost, out, next}
				n.OSPF, queue = append(n.OSPF, loopback), append(queue, loopback)
				n.BGP = append(n.BGP, route{next.Prefix(), 24, 0, out, next})
			}
			seen[p.Net], seen[next.Loopback()] = true, true
		}
	}
	byAddress := func(a, b route) int { return netip.MustParseAddr(a.Net).Compare(netip.MustParseAddr(b.Net)) }
	slices.SortFunc(n.OSPF, byAddress)
	slices.SortFunc(n.BGP, byAddress)
}

// Each format is a template of sections. A section starts with a line "== command", with other spellings after " == ".
//
//go:embed formats/*.txt
var formats embed.FS

// Demo is a small network with one router of each platform. One link is down, between core-1 and agg-1.
func Demo() []Router {
	templates := template.Must(template.New("").Funcs(template.FuncMap{
		"f":      fmt.Sprintf,
		"repeat": strings.Repeat,
	}).ParseFS(formats, "formats/*.txt"))
	var routers []Router
	for _, n := range demoNetwork() {
		var text strings.Builder
		if err := templates.ExecuteTemplate(&text, n.platform+".txt", n); err != nil {
			panic(err) // the formats are built in
		}
		r := Router{Name: n.Name, Platform: n.platform, Area: n.area, Role: n.role,
			Username: "demo", Password: "demo-Pass-2041", Outputs: map[string]string{}}
		for _, section := range strings.Split("\n"+text.String(), "\n== ")[1:] {
			commands, output, _ := strings.Cut(section, "\n")
			for cmd := range strings.SplitSeq(commands, " == ") {
				r.Outputs[cmd] = strings.TrimRight(output, "\n") + "\n"
			}
		}
		routers = append(routers, r)
	}
	return routers
}
