package insight_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"netx/internal/app"
	"netx/internal/db"
	"netx/internal/insight"
	"netx/internal/netxtest"
	"netx/internal/state"
)

// ios writes what an IOS device prints. Each port is "name [address [vrf]]".
type ios struct {
	ports                  []string
	routes, arp, macs, ldp string
}

func (d ios) ingest(t *testing.T, a *app.App, name string, ago time.Duration) {
	t.Helper()
	var interfaces, vrfs string
	for _, port := range d.ports {
		words := strings.Fields(port)
		if interfaces += words[0] + " is up, line protocol is up\n"; len(words) > 1 {
			interfaces += "  Internet address is " + words[1] + "\n"
		}
		if interfaces += "  MTU 1500 bytes, BW 1000000 Kbit/sec, DLY 10 usec,\n"; len(words) > 2 {
			vrfs += fmt.Sprintf("  %-32s 64500:1               ipv4        %s\n", words[2], words[0])
		}
	}
	if vrfs != "" {
		vrfs = "  Name                             Default RD            Protocols   Interfaces\n" + vrfs
	}
	outputs := map[string]string{"show interfaces": interfaces, "show vrf": vrfs, "show mpls ldp neighbor": d.ldp,
		"show ip route vrf *":    "Codes: L - local, C - connected, S - static, B - BGP, O - OSPF\n\nGateway of last resort is not set\n\n" + d.routes + "\n",
		"show ip arp":            "Protocol  Address          Age (min)  Hardware Addr   Type   Interface\n" + d.arp,
		"show mac address-table": fmt.Sprintf("Vlan    Mac Address       Type        Ports\n----    -----------       --------    -----\n%sTotal Mac Addresses for this criterion: %d\n", d.macs, strings.Count(d.macs, "\n"))}
	device, _, err := a.Inventory.Get(t.Context(), name)
	must(t, err)
	var log strings.Builder
	for _, table := range state.All() {
		for _, command := range state.Commands(device.Platform(), table) {
			fmt.Fprintf(&log, "%s#%s\n%s", name, command, outputs[command])
		}
	}
	_, err = a.State.Ingest(t.Context(), state.Saved{Device: device, Log: []byte(log.String() + name + "#"), At: db.Now().Add(-ago)})
	must(t, err)
}

func iosDevices(names ...string) string {
	file := "name,host,platform,username,password\n"
	for i, name := range names {
		file += fmt.Sprintf("%s,192.0.2.%d,cisco_ios,nobody,never-used\n", name, i+1)
	}
	return file
}

func TestTraceThroughAVPNBackbone(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("pe1", "p1", "p2", "pe2", "silent"), "")
	const ldp = "    Peer LDP Ident: 10.255.0.1:0; Local LDP Ident 10.255.0.9:0\n\tState: Oper; Msgs sent/rcvd: 1/1; Downstream\n\tUp time: 6w0d\n"
	ios{ports: []string{"Loopback0 10.255.0.1/32", "GigabitEthernet0/1 10.0.1.1/30", "GigabitEthernet0/2 10.0.2.1/30", "GigabitEthernet0/3 192.168.1.1/24 RED"}, routes: `
C        10.0.1.0/30 is directly connected, GigabitEthernet0/1
C        10.0.2.0/30 is directly connected, GigabitEthernet0/2
O        10.255.0.4/32 [110/3] via 10.0.1.2, 00:14:52, GigabitEthernet0/1
                       [110/3] via 10.0.2.2, 00:14:52, GigabitEthernet0/2
B        198.51.100.0/24 [200/0] via 10.255.0.4, 6w0d
S        203.0.113.0/25 [1/0] via 10.0.1.2
S        203.0.113.128/25 [1/0] via 10.0.1.2
                          [1/0] via 10.0.2.2
B        100.64.0.0/10 [200/0] via 10.255.0.77, 6w0d

Routing Table: RED
Codes: L - local, C - connected, S - static, B - BGP, O - OSPF

Gateway of last resort is not set

C        192.168.1.0/24 is directly connected, GigabitEthernet0/3
B        192.168.2.0/24 [200/0] via 10.255.0.4, 6w0d
S        0.0.0.0/0 [1/0] via 192.168.1.254`}.ingest(t, a, "pe1", 0)
	ios{ports: []string{"GigabitEthernet0/1 10.0.1.2/30", "GigabitEthernet0/2 10.0.3.1/30"}, ldp: ldp, routes: `
C        10.0.1.0/30 is directly connected, GigabitEthernet0/1
O        10.255.0.4/32 [110/2] via 10.0.3.2, 00:14:52, GigabitEthernet0/2
S        203.0.113.0/25 [1/0] via 10.0.1.1
O        203.0.113.128/25 [110/2] via 10.0.3.2, 00:14:52, GigabitEthernet0/2`}.ingest(t, a, "p1", 0)
	ios{ports: []string{"GigabitEthernet0/1 10.0.2.2/30", "GigabitEthernet0/2 10.0.4.1/30"}, ldp: ldp, routes: `
O        10.255.0.4/32 [110/2] via 10.0.4.2, 00:14:52, GigabitEthernet0/2
S        203.0.113.0/24 is directly connected, Null0`}.ingest(t, a, "p2", 0)
	ios{ports: []string{"Loopback0 10.255.0.4/32", "GigabitEthernet0/1 10.0.3.2/30", "GigabitEthernet0/2 10.0.4.2/30", "GigabitEthernet0/3 192.168.2.1/24 CRIMSON", "GigabitEthernet0/4 10.0.9.1/30"}, routes: `
C        10.0.9.0/30 is directly connected, GigabitEthernet0/4
B        198.51.100.0/24 [20/0] via 10.0.9.2, 6w0d
C        203.0.113.128/25 is directly connected, GigabitEthernet0/5

Routing Table: CRIMSON
Codes: L - local, C - connected, S - static, B - BGP, O - OSPF

Gateway of last resort is not set

C        192.168.2.0/24 is directly connected, GigabitEthernet0/3`}.ingest(t, a, "pe2", 0)

	for _, c := range []struct{ from, to, vrf, paths, says string }{
		{"192.168.1.7", "192.168.2.7", "", "[{[pe1 p1 pe2] delivered} {[pe1 p2 pe2] delivered}]", "subnet of pe2"},
		{"pe1", "198.51.100.1", "", "[{[pe1 p1 pe2] unknown} {[pe1 p2 pe2] unknown}]", "pe2 hands it to 10.0.9.2"},
		{"pe1", "203.0.113.1", "", "[{[pe1 p1 pe1] loop}]", "pe1 → p1 → pe1"},
		{"pe1", "203.0.113.200", "", "[{[pe1 p2] black_hole} {[pe1 p1 pe2] delivered}]", "p2 discards"},
		{"pe1", "100.64.0.1", "", "[{[pe1] black_hole}]", "its next hop 10.255.0.77"},
		{"pe1", "192.168.2.7", "", "[{[pe1] black_hole}]", "no route"},
		{"pe1", "192.168.2.7", "REDD", "[{[pe1] unknown}]", "VRF's name"},
		{"pe1", "2001:db8::1", "", "[{[pe1] unknown}]", "address family"},
		{"pe1", "9.9.9.9", "RED", "[{[pe1] unknown}]", "192.168.1.254"},
		{"silent", "pe2", "", "[{[silent] unknown}]", "have not been collected"},
	} {
		trace, err := service.TracePath(t.Context(), admin, insight.TraceQuery{From: c.from, To: c.to, VRF: c.vrf})
		must(t, err)
		netxtest.WantEqual(t, c.from+" to "+c.to, fmt.Sprint(trace.Paths), c.paths)
		netxtest.WantText(t, trace.Conclusion, c.says)
	}
}

func TestLocateSkipsUplinksAndRemembers(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("gw", "sw1", "sw2"), "a_device,a_port,b_device,b_port\ngw,Gi0/1,sw1,Gi0/24\nsw1,Gi0/7,phone,eth0\n")
	row := func(host int, port string) string {
		return fmt.Sprintf("  10    0000.5e00.530%d    DYNAMIC     %s\n", host, port)
	}
	arp := "Internet  10.1.0.1                12   0000.5e00.5301  ARPA   Vlan10\nInternet  10.1.0.3                12   0000.5e00.5303  ARPA   Vlan10\n"
	ios{ports: []string{"Vlan10 10.1.0.254/24", "GigabitEthernet0/1"}, arp: arp, macs: row(1, "Gi0/1") + row(3, "Gi0/1")}.ingest(t, a, "gw", time.Hour)
	ports := []string{"GigabitEthernet0/5", "GigabitEthernet0/7", "GigabitEthernet0/24"}
	ios{ports: ports, macs: row(1, "Gi0/7") + row(2, "Gi0/5")}.ingest(t, a, "sw1", time.Hour)
	ios{ports: ports, macs: row(1, "Gi0/7")}.ingest(t, a, "sw1", 0)
	ios{ports: ports, macs: row(1, "Gi0/24") + row(4, "Gi0/24")}.ingest(t, a, "sw2", 0) // by a trunk that no link shows
	for address, want := range map[string]string{
		"10.1.0.1": "on the access port sw1:GigabitEthernet0/7, last seen", "00:00:5E:00:53:01": "on the access port sw1:GigabitEthernet0/7",
		"0000.5e00.5302": "is gone. It was last seen at sw1:GigabitEthernet0/5", "10.1.0.3": "somewhere behind gw:GigabitEthernet0/1",
		"10.1.0.254": "router's interface gw:Vlan10", "10.1.0.9": "No host is known", "10.0.0.0/8": "is on gw:Vlan10", "2001:db8::1": "in none of the collected tables",
	} {
		found, err := service.Locate(t.Context(), admin, insight.LocateQuery{Address: address, Limit: 10})
		must(t, err)
		netxtest.WantText(t, found.Conclusion, want)
		if strings.Contains(want, "access port") {
			netxtest.WantEqual(t, "places of "+address, found.Count, 1)
		}
	}
}
