package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	demoAS   = 64500
	linkCost = 10
)

// naming is how a platform names its interfaces. One without a VLAN interface has no hosts.
type naming struct{ long, short, loopback, vlan string }

var portNames = map[string]naming{
	"cisco_ios":     {"GigabitEthernet0/", "Gi0/", "Loopback0", "Vlan10"},
	"cisco_xe":      {"TenGigabitEthernet0/0/", "Te0/0/", "Loopback0", "Vlan10"},
	"cisco_xr":      {"TenGigE0/0/0/", "Te0/0/0/", "Loopback0", ""},
	"cisco_nxos":    {"Ethernet1/", "Eth1/", "loopback0", "Vlan10"},
	"arista_eos":    {"Ethernet", "Et", "Loopback0", "Vlan10"},
	"juniper_junos": {"xe-0/0/", "xe-0/0/", "lo0", ""},
	"huawei_vrp":    {"GigabitEthernet0/1/", "GE0/1/", "LoopBack0", "Vlanif10"},
	"hp_comware":    {"GigabitEthernet1/0/", "GE1/0/", "LoopBack0", "Vlan-interface10"},
	"zte_zxros":     {"xgei-1/1/0/", "xgei-1/1/0/", "loopback1", "vlan10"},
	"nokia_sros":    {"1/1/", "1/1/", "system", ""},
	"frr":           {"eth", "eth", "lo", ""},
}

// A node is a router of the model. The formats read its exported fields and methods.
type node struct {
	Node
	N          int     // from 1
	Ports      []*port // on links
	Interfaces []*port // those, and all others
	Hosts      []*host
	LAN        *port // the hosts' gateway, if it has hosts
	Peers      []*peer
	Wires      []*wire
	Announced  []string
	Extra      []string // lines of configuration

	names    naming
	network  *Network
	running  []*Running
	off      bool
	reflects bool
	island   *node // the same for all that OSPF joins
	outputs  map[*section]string
}

type port struct {
	Port
	hardware
	Node        *node
	Name, Short string
	Addr, Net   string
	Len         int
	Up          bool
	Physical    bool
	cut         bool
	Far         *port
}

type host struct {
	hardware
	Addr string
	Port *port
}

type peer struct {
	*node
	Up       bool
	Prefixes int  // received from it
	Client   bool // routes are reflected to it
	broken   bool
}

// hardware is a MAC address as twelve digits.
type hardware string

func hardwareFrom(mac string) hardware { return hardware(strings.ReplaceAll(mac, ":", "")) }

// MAC is in groups of digits.
func (h hardware) MAC(digits int, separator string) string {
	var groups []string
	for group := range slices.Chunk([]byte(h), digits) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, separator)
}

func (n *node) AS() int          { return demoAS }
func (n *node) Loopback() string { return fmt.Sprintf("10.255.%d.%d", n.N>>8, n.N&255) }
func (n *node) Prefix() string   { return n.inLAN(0) }
func (n *node) Ticks() int       { return n.network.ticks }

func (n *node) inLAN(host int) string { return fmt.Sprintf("172.%d.%d.%d", 16+n.N>>8, n.N&255, host) }

// MAC is the chassis's: from the range for documentation while that lasts.
func (n *node) MAC(digits int, separator string) string {
	if n.N > 255 {
		return hardware(fmt.Sprintf("0200%04x0000", n.N)).MAC(digits, separator)
	}
	return hardware(fmt.Sprintf("00005e0053%02x", n.N)).MAC(digits, separator)
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Live is the ports that have a neighbour, Dead those that have lost theirs, and Adjacent those with an OSPF adjacency.
func (n *node) Live() []*port     { return filter(n.Ports, func(p *port) bool { return p.Up }) }
func (n *node) Dead() []*port     { return filter(n.Ports, func(p *port) bool { return !p.Up }) }
func (n *node) Adjacent() []*port { return filter(n.Ports, (*port).adjacent) }

func (p *port) adjacent() bool {
	return p.Up && p.Area == p.Far.Area && p.Hello == p.Far.Hello && p.MTU == p.Far.MTU
}

// Connected is the interfaces that are up and have an address.
func (n *node) Connected() []*port {
	return filter(n.Interfaces, func(p *port) bool { return p.Up && p.Addr != "" })
}

// Blackholes is the announced networks that no interface is on.
func (n *node) Blackholes() []string {
	return filter(n.Announced, func(net string) bool { return n.LAN == nil || net != n.LAN.Net })
}

func (n *node) Established() []*peer { return filter(n.Peers, func(p *peer) bool { return p.Up }) }

// A neighbour is a row of an ARP table.
type neighbour struct {
	hardware
	Addr string
	On   *port
}

func (n *node) ARP() (entries []neighbour) {
	for _, p := range n.Live() {
		entries = append(entries, neighbour{p.Far.hardware, p.Far.Addr, p})
	}
	for _, h := range n.Hosts {
		entries = append(entries, neighbour{h.hardware, h.Addr, n.LAN})
	}
	return entries
}

// State picks a vendor's word.
func (p *port) State(up, down string) string { return pick(p.Up, up, down) }

// State gives the number of prefixes, or a vendor's word for a session that is down.
func (p *peer) State(down string) string  { return pick(p.Up, fmt.Sprint(p.Prefixes), down) }
func (p *peer) Is(up, down string) string { return pick(p.Up, up, down) }

func pick(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func (p *port) Prefix() string { return fmt.Sprintf("%s/%d", p.Net, p.Len) }
func (p *port) CIDR() string   { return fmt.Sprintf("%s/%d", p.Addr, p.Len) }
func (p *port) Packets() int   { return 48211907 + 60013*p.Node.Ticks() }
func (p *port) Dead() int      { return 4 * p.Hello }
func (p *port) Frame() int     { return p.MTU + 14 }

// Rx is the light that arrives, which wanders a little.
func (p *port) Rx() float64 {
	if !p.Up {
		return -40
	}
	return p.RxPower - float64(p.Node.Ticks()%3)/10
}

func (n *node) add(p *port) *port {
	p.Node, p.Up, p.MTU, p.Area, p.Hello, p.RxPower = n, true, 1500, "0.0.0.0", 10, -3.1
	number := len(n.Interfaces) + 1
	if p.Name == "" {
		p.Name, p.Short = fmt.Sprint(n.names.long, number), fmt.Sprint(n.names.short, number)
	}
	p.Short, p.hardware = cmp.Or(p.Short, p.Name), hardware(fmt.Sprintf("0200%04x%04x", n.N, number))
	n.Interfaces = append(n.Interfaces, p)
	return p
}

func (n *node) addLinkPort(name string, link, end int) *port {
	net := fmt.Sprintf("10.%d.%d.", link>>8, link&255)
	p := n.add(&port{Name: name, Physical: true, Addr: fmt.Sprint(net, end), Net: net + "0", Len: 30})
	n.Ports = append(n.Ports, p)
	return p
}

func (n *node) addOtherInterfaces() {
	for _, p := range n.Ports {
		p.Description = "to " + p.Far.Node.Name + " " + p.Far.Short
	}
	if n.names.vlan != "" && (n.Role == "access" || n.Role == "datacenter") {
		for i := range 3 {
			p := n.add(&port{Physical: true, Port: Port{Description: fmt.Sprint("host ", i+1)}})
			n.Hosts = append(n.Hosts, &host{hardware(fmt.Sprintf("0210%04x%04x", n.N, i+1)), n.inLAN(11 + i), p})
		}
		n.LAN = n.add(&port{Name: n.names.vlan, Addr: n.inLAN(1), Net: n.Prefix(), Len: 24, Port: Port{Description: "hosts"}})
	}
	n.add(&port{Name: n.names.loopback, Addr: n.Loopback(), Net: n.Loopback(), Len: 32, Port: Port{Description: "router id"}})
}
