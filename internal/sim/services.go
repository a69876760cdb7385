package sim

import "slices"

// Beside OSPF and BGP, BFD watches every adjacency, the core and aggregation routers run IS-IS and LDP among
// themselves, the aggregation routers pair off with a pseudowire each, and each LAN has a VRRP group.

func (n *node) inBackbone() bool { return n.Role == "core" || n.Role == "aggregation" }

// Backbone is the ports that have an IS-IS adjacency.
func (n *node) Backbone() []*port {
	return filter(n.Live(), func(p *port) bool { return n.inBackbone() && p.Far.Node.inBackbone() })
}

// LDP is the routers with which there is a session.
func (n *node) LDP() (peers []*node) {
	for _, p := range n.Backbone() {
		if far := p.Far.Node; far.island == n.island && !slices.Contains(peers, far) {
			peers = append(peers, far)
		}
	}
	return peers
}

// VIP is the virtual address of the LAN.
func (n *node) VIP() string { return n.inLAN(254) }

// A wire is one end of a pseudowire.
type wire struct {
	Near, Far *node
	ID        int
}

func (x *wire) Up() bool                     { return x.Near.island == x.Far.island }
func (x *wire) State(up, down string) string { return pick(x.Up(), up, down) }

// Circuit is the port that the customer is on.
func (x *wire) Circuit() string { return x.Near.names.long + "48" }

func (w *Network) addWires() {
	ends := filter(w.nodes, func(n *node) bool { return n.Role == "aggregation" })
	for i := 0; i+1 < len(ends); i += 2 {
		a, b, id := ends[i], ends[i+1], 101+i/2
		a.Wires, b.Wires = []*wire{{a, b, id}}, []*wire{{b, a, id}}
	}
}
