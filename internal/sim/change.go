package sim

import "slices"

func (w *Network) change(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
	w.settled = false
}

// changePorts changes a router's ends of its links to a neighbour.
func (w *Network) changePorts(router, neighbor string, f func(*port)) {
	w.change(func() {
		ports := filter(w.node(router).Ports, func(p *port) bool { return p.Far.Node.Name == neighbor })
		if len(ports) == 0 {
			panic("sim: no link from " + router + " to " + neighbor)
		}
		for _, p := range ports {
			f(p)
		}
	})
}

// SetLink cuts or mends the links between two routers. Neighbours, sessions and routes follow at once.
func (w *Network) SetLink(a, b string, up bool) {
	w.changePorts(a, b, func(p *port) { p.setCut(!up) })
}

func (p *port) setCut(cut bool) {
	up := !cut && !p.Node.off && !p.Far.Node.off
	p.cut, p.Far.cut, p.Up, p.Far.Up = cut, cut, up, up
}

// SetRouter powers a router off or on. While it is off, its links are down and it hangs up on every connection.
func (w *Network) SetRouter(name string, on bool) {
	var running []*Running
	w.change(func() {
		n := w.node(name)
		n.off, running = !on, n.running
		for _, p := range n.Ports {
			p.setCut(p.cut)
		}
	})
	for _, r := range running {
		if r.off.Store(!on); !on {
			r.HangUp()
		}
	}
}

// attach lets SetRouter reach a router that has started.
func (w *Network) attach(r *Running) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := w.node(r.router.Name)
	n.running = append(n.running, r)
	r.off.Store(n.off)
}

// Port is what can be set on one end of a link.
type Port struct {
	Description string
	MTU         int     // of IP
	Area        string  // of OSPF, dotted. With another area, Hello or MTU at the far end, there is no adjacency.
	Hello       int     // in seconds; the dead interval is four times that
	RxPower     float64 // in dBm; the low alarm is at -14.4
	Errors      int     // input errors, all of them CRC errors
}

// ChangePort changes a router's port towards a neighbour.
func (w *Network) ChangePort(router, neighbor string, f func(*Port)) {
	w.changePorts(router, neighbor, func(p *port) { f(&p.Port) })
}

// SetPeer takes down or restores the BGP session between a router and a route reflector.
func (w *Network) SetPeer(a, b string, up bool) {
	w.change(func() {
		for from, to := range map[string]string{a: b, b: a} {
			peers := w.node(from).Peers
			i := slices.IndexFunc(peers, func(p *peer) bool { return p.Name == to })
			if i < 0 {
				panic("sim: no BGP session between " + a + " and " + b)
			}
			peers[i].broken = !up
		}
	})
}

// Announce replaces the /24 networks that a router announces, each given without its length: "172.16.3.0".
func (w *Network) Announce(router string, networks ...string) {
	w.change(func() { w.node(router).Announced = slices.Clone(networks) })
}

// Host is a computer on an access port.
type Host struct {
	Router, Port string
	IP, MAC      string // the MAC as 00:00:5e:00:53:01
}

// Hosts is every host.
func (w *Network) Hosts() (hosts []Host) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, n := range w.nodes {
		for _, h := range n.Hosts {
			hosts = append(hosts, Host{n.Name, h.Port.Name, h.Addr, h.MAC(2, ":")})
		}
	}
	return hosts
}

// SetMAC gives the host or the router's port that has an IP address another MAC address, as 00:00:5e:00:53:01.
func (w *Network) SetMAC(ip, mac string) {
	w.change(func() {
		for _, n := range w.nodes {
			for _, h := range n.Hosts {
				if h.Addr == ip {
					h.hardware = hardwareFrom(mac)
					return
				}
			}
			for _, p := range n.Interfaces {
				if p.Addr == ip {
					p.hardware = hardwareFrom(mac)
					return
				}
			}
		}
		panic("sim: nothing has the address " + ip)
	})
}

// Configure adds a line to a router's configuration. It has no other effect.
func (w *Network) Configure(router, line string) {
	w.change(func() {
		n := w.node(router)
		n.Extra = append(n.Extra, line)
	})
}

// Tick lets a minute pass: packet counters, optic levels and the configuration's timestamp move, and nothing else.
func (w *Network) Tick() { w.change(func() { w.ticks++ }) }
