package sim

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"netx/internal/cliguard"
	"netx/internal/fault"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
)

// rowsOf parses a table back from a router's outputs. It is not ok where the platform can't give the table.
func rowsOf[R parse.Row](t *testing.T, w *Network, n *node) (rows []R, ok bool) {
	t.Helper()
	var zero R
	result, err := vendors.ByID(n.Platform).Parsers.Table(parse.TableOf(zero), func(command string) (string, error) {
		text, ok := w.Output(n.Name, command)
		if !ok || strings.Contains(text, "%!") {
			t.Errorf("%s answers %q with %q", n.Platform, command, text)
		}
		return text, nil
	})
	if err != nil && !fault.Is(err, parse.Unsupported) {
		t.Errorf("%s: %v", n.Platform, err)
	}
	return parse.As[R](result.Rows), err == nil
}

// agree checks that a table has exactly the model's rows, each as a line of text.
func agree[R parse.Row, M any](t *testing.T, w *Network, n *node, got func(R) string, model []M, want func(M) string) {
	t.Helper()
	rows, ok := rowsOf[R](t, w, n)
	var have, wanted []string
	for _, r := range rows {
		if line := got(r); line != "" {
			have = append(have, line)
		}
	}
	for _, m := range model {
		wanted = append(wanted, want(m))
	}
	slices.Sort(have)
	slices.Sort(wanted)
	if ok && !slices.Equal(have, wanted) {
		t.Errorf("%s, %T:\n got %q\nwant %q", n.Platform, rows, have, wanted)
	}
}

func line(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }

// routed is the name of the interface that holds a port's address.
func routed(p *port) string {
	switch {
	case p.Node.Platform == "juniper_junos":
		return p.Name + ".0"
	case p.Node.Platform == "nokia_sros" && p.Far != nil:
		return "to-" + p.Far.Node.Name
	}
	return p.Name
}

func checkLinks(t *testing.T, w *Network, n *node) {
	agree(t, w, n, func(i *parse.Interface) string {
		return pick(i.Addresses != nil, line(i.Name, i.Addresses, i.Admin, i.Protocol, i.VRF), "")
	},
		filter(n.Interfaces, func(p *port) bool { return p.Addr != "" }),
		func(p *port) string { return line(routed(p), p.CIDR(), "up", p.State("up", "down"), "default") })
	agree(t, w, n, func(i *parse.Interface) string {
		return pick(strings.HasPrefix(i.Description, "to "), line(i.Name, i.Description, i.Oper), "")
	},
		n.Ports, func(p *port) string { return line(p.Name, p.Description, p.State("up", "down")) })
	if n.Platform != "nokia_sros" && n.Platform != "frr" {
		agree(t, w, n, func(i *parse.Interface) string {
			return pick(strings.HasPrefix(i.Description, "to "), line(i.MAC, i.CRCErrors, i.InPackets, i.OutPackets, i.Speed), "")
		}, n.Ports, func(p *port) string { return line(p.MAC(2, ":"), p.Errors, p.Packets(), p.Packets(), 10000) })
	}
	agree(t, w, n, func(o *parse.Optic) string {
		return line(o.Interface, o.RxPower, o.TxPower, o.RxLow, o.RxHigh, o.TxLow, o.TxHigh)
	},
		n.Ports, func(p *port) string { return fmt.Sprintf("%s %.3g -2.2 -14.4 0.5 -8.2 1.5", p.Name, p.Rx()) })
	agree(t, w, n, func(r *parse.Neighbor) string {
		return line(r.Interface, r.RemoteName, parse.PortKey(r.RemotePort), r.ChassisID)
	},
		n.Live(), func(p *port) string {
			return line(p.Name, p.Far.Node.Name, parse.PortKey(p.Far.Name), p.Far.Node.MAC(2, ":"))
		})
	agree(t, w, n, func(a *parse.ARPEntry) string { return line(a.VRF, a.IP, a.MAC, a.Type) },
		n.ARP(), func(a neighbour) string { return line("default", a.Addr, a.MAC(2, ":"), "dynamic") })
	agree(t, w, n, func(m *parse.MACEntry) string { return line(m.VLAN, m.MAC, m.Interface, m.Type) },
		n.Hosts, func(h *host) string { return line(10, h.MAC(2, ":"), h.Port.Name, "dynamic") })
}

func checkRouting(t *testing.T, w *Network, n *node) {
	agree(t, w, n, func(o *parse.OSPFNeighbor) string { return line(o.Interface, o.NeighborID, o.State) },
		n.Adjacent(), func(p *port) string { return line(routed(p), p.Far.Node.Loopback(), "full") })
	ports := n.Ports
	if n.Platform == "frr" {
		ports = n.Live()
	}
	agree(t, w, n, func(o *parse.OSPFInterface) string {
		return line(o.Interface, o.Area, o.Hello, o.Dead, o.Cost, o.Network)
	},
		ports, func(p *port) string { return line(routed(p), p.Area, p.Hello, p.Dead(), 10, "p2p") })
	agree(t, w, n, func(b *parse.BGPNeighbor) string {
		return line(b.VRF, b.Family, b.Neighbor, b.RemoteAS, b.State == "established", b.Prefixes.N)
	},
		n.Peers, func(p *peer) string { return line("default ipv4", p.Loopback(), demoAS, p.Up, p.Prefixes) })
	agree(t, w, n, func(r *parse.Route) string {
		return pick(r.Protocol == "ospf", line(r.VRF, r.Prefix, r.NextHop, r.Metric), "")
	},
		n.OSPF(), func(r route) string { return line("default", r.Prefix(), r.Via(), r.Cost) })
	agree(t, w, n, func(r *parse.Route) string { return pick(r.Protocol == "bgp" && r.NextHop != "", r.Prefix, "") }, n.BGP(), route.Prefix)
	agree(t, w, n, func(r *parse.Route) string { return pick(r.Interface == parse.Discard, r.Prefix, "") },
		n.Blackholes(), func(net string) string { return net + "/24" })
	agree(t, w, n, func(r *parse.Route) string {
		return pick(r.Protocol == "connected" && !strings.HasSuffix(r.Prefix, "/32"), line(r.Prefix, r.Interface, r.NextHop), "")
	}, filter(n.Connected(), func(p *port) bool { return p.Len < 32 }), func(p *port) string { return line(p.Prefix(), routed(p)) })
}

func checkServices(t *testing.T, w *Network, n *node) {
	agree(t, w, n, func(b *parse.BFDSession) string { return line(b.Interface, b.Neighbor, b.State) },
		n.Adjacent(), func(p *port) string { return line(routed(p), p.Far.Addr, "up") })
	agree(t, w, n, func(i *parse.ISISNeighbor) string { return line(i.Interface, i.SystemID, i.Level, i.State) },
		n.Backbone(), func(p *port) string { return line(routed(p), p.Far.Node.Name, "l2 up") })
	agree(t, w, n, func(l *parse.LDPNeighbor) string { return line(l.Neighbor, l.State) },
		n.LDP(), func(far *node) string { return line(far.Loopback(), "up") })
	agree(t, w, n, func(p *parse.Pseudowire) string { return line(p.Neighbor, p.VCID, p.State) },
		n.Wires, func(x *wire) string { return line(x.Far.Loopback(), x.ID, x.State("up", "down")) })
	agree(t, w, n, func(v *parse.VRRPGroup) string { return line(v.Interface, v.Group, v.State, v.VirtualIP) },
		filter([]*port{n.LAN}, func(p *port) bool { return p != nil }), func(p *port) string { return line(p.Name, "10 master", n.VIP()) })
}

func checkNetwork(t *testing.T, w *Network) {
	for _, n := range w.nodes {
		agree(t, w, n, func(f *parse.Fact) string { return line(f.Version != "", f.Model != "") }, []bool{true}, func(bool) string { return "true true" })
		checkLinks(t, w, n)
		checkRouting(t, w, n)
		checkServices(t, w, n)
	}
}

func TestEveryRouterParsesBackToTheModel(t *testing.T) {
	w := DemoNetwork()
	checkNetwork(t, w)
	if t.Failed() {
		return
	}
	w.SetLink("core-1", "agg-1", true)
	w.SetLink("dc-1", "dc-2", false)
	w.ChangePort("agg-3", "acc-1", func(p *Port) { p.Area = "0.0.0.1" })
	w.ChangePort("core-1", "core-2", func(p *Port) { p.Errors, p.RxPower = 77, -13.9 })
	w.Announce("agg-2")
	w.Announce("edge-1", "172.20.1.0", "172.20.2.0")
	w.SetMAC(w.Hosts()[0].IP, "02:aa:bb:cc:dd:ee")
	w.Tick()
	for _, n := range w.nodes[1:] {
		w.SetPeer(n.Name, "core-1", false)
	}
	checkNetwork(t, w)
}

func TestEveryPlatformParsesBackInEveryRole(t *testing.T) {
	for _, p := range vendors.All {
		w := Generate(6, p.ID)
		checkNetwork(t, w)
		w.SetRouter("agg-2", false)
		checkNetwork(t, w)
	}
}

func TestARouterThatIsOffAnswersNobodyAndComesBackAsItWas(t *testing.T) {
	w := DemoNetwork()
	r, err := Start(w.Routers()[0])
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	before := w.Links()
	for _, on := range []bool{false, true} {
		w.SetRouter("core-1", on)
		conn, err := net.Dial("tcp", net.JoinHostPort(r.Host, fmt.Sprint(r.Port)))
		if err != nil {
			t.Fatal(err)
		}
		_, err = conn.Read(make([]byte, 1))
		conn.Close()
		if seen, _ := w.Output("core-2", "show lldp neighbors"); (err == nil) != on || strings.Contains(seen, "core-1") != on {
			t.Errorf("on is %v: %v\n%s", on, err, seen)
		}
	}
	if !slices.Equal(w.Links(), before) {
		t.Errorf("the links became %v", w.Links())
	}
}

func TestEveryCollectionCommandPassesTheGuardAndIsAnswered(t *testing.T) {
	w := DemoNetwork()
	for _, n := range w.nodes {
		p := vendors.ByID(n.Platform)
		for _, command := range append(p.Parsers.Commands(parse.Tables...), p.Parsers.ConfigCommand) {
			if checked, err := cliguard.Check(p, command); command != "" && (err != nil || checked.Line() != command) {
				t.Errorf("%s: %q becomes %q: %v", p.ID, command, checked.Line(), err)
			}
		}
		for _, table := range parse.Tables {
			_, err := p.Parsers.Table(table, func(command string) (string, error) {
				if text, ok := w.Output(n.Name, command); ok {
					return text, nil
				}
				return "", fmt.Errorf("no answer to %q", command)
			})
			if (err == nil) != p.Parsers.Gives(table) {
				t.Errorf("%s, %s: %v", p.ID, table.Name, err)
			}
		}
	}
}

func TestOnlyARealChangeChangesTheConfiguration(t *testing.T) {
	w := DemoNetwork()
	for _, n := range w.nodes {
		set := vendors.ByID(n.Platform).Parsers
		if set.ConfigCommand == "" {
			continue
		}
		read := func() string {
			text, _ := w.Output(n.Name, set.ConfigCommand)
			config, err := set.Config(text)
			if err != nil {
				t.Errorf("%s: %v", n.Platform, err)
			}
			return config
		}
		before := read()
		if w.Tick(); read() != before {
			t.Errorf("%s: time changed the configuration", n.Platform)
		}
		if w.Configure(n.Name, "ntp server 192.0.2.1"); !strings.Contains(read(), "\nntp server 192.0.2.1\n") {
			t.Errorf("%s: the new line is missing", n.Platform)
		}
	}
}

func TestARunningRouterFollowsItsNetwork(t *testing.T) {
	w := DemoNetwork()
	r, err := Start(w.Routers()[0])
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for _, up := range []bool{true, false} {
		w.SetLink("core-1", "agg-1", up)
		if _, text, _ := r.lookUp("sh ospf nei"); strings.Contains(text, "10.255.0.3") != up {
			t.Errorf("with the link up %v:\n%s", up, text)
		}
	}
}
