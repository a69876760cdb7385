package parse_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"netx/internal/fault"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
	"netx/internal/sim"
)

func rowsJSON(platform, command, output string) (string, error) {
	_, rows, err := vendors.ByID(platform).Parsers.Parse(command, output)
	text, _ := json.Marshal(rows)
	return string(text), err
}

// outputs is what the demo's routers print for each command that has a parser.
func outputs(t testing.TB) (all []sample) {
	for _, r := range sim.Demo() {
		set := vendors.ByID(r.Platform).Parsers
		for _, command := range slices.Sorted(maps.Keys(r.Outputs)) {
			if _, _, err := set.Parse(command, r.Outputs[command]); err == nil {
				all = append(all, sample{name: r.Platform, command: command, raw: r.Outputs[command], set: set})
			} else if !fault.Is(err, parse.NoParser) {
				t.Errorf("%s: %v", r.Platform, err)
			}
		}
	}
	return all
}

func TestALongPeerOnItsOwnLineIsOneRow(t *testing.T) {
	const cisco = "Neighbor V AS MsgRcvd MsgSent TblVer InQ OutQ Up/Down State/PfxRcd\n2001:DB8:AAAA:BBBB::1234\n" +
		"                4         1.10     120     118       42    0    0 01:02:03        7\n2001:DB8:AAAA:BBBB::5678\n" +
		"                4        64501       0       0        1    0    0 never    Active\n"
	for platform, c := range map[string][2]string{
		"cisco_ios":  {"show bgp ipv6 unicast summary", cisco},
		"cisco_nxos": {"show bgp ipv6 unicast summary", cisco},
		"frr":        {"show bgp summary", strings.NewReplacer(" 7\n", " 7 3 N/A\n", "Active", "Active 0 N/A").Replace(cisco)},
		"arista_eos": {"show ipv6 bgp summary", "Neighbor V AS MsgRcvd\n2001:db8:aaaa:bbbb::1234\n 4 1.10 120 118 0 0 01:02:03 Estab 7 7\n2001:db8:aaaa:bbbb::5678\n 4 64501 0 0 0 0 1d02h Active\n"},
		"cisco_xr":   {"show bgp ipv6 unicast summary", strings.NewReplacer(" V ", " Spk ", " 4 ", " 0 ").Replace(cisco)},
		"huawei_vrp": {"display bgp ipv6 peer", " Total number of peers : 2\n 2001:DB8:AAAA:BBBB::1234\n 4 1.10 120 118 0 01:02:03 Established 7\n 2001:DB8:AAAA:BBBB::5678\n 4 64501 0 0 0 0012h03m Active 0\n"},
		"hp_comware": {"display bgp peer ipv6", " Total number of peers: 2\n 2001:DB8:AAAA:BBBB::1234\n 1.10 120 118 0 7 01:02:03 Established\n 2001:DB8:AAAA:BBBB::5678\n 64501 0 0 0 0 00:10:00 Active\n"},
		"zte_zxros":  {"show bgp ipv6 unicast summary", "Neighbor Ver As MsgRcvd\n2001:db8:aaaa:bbbb::1234\n 4 1.10 120 118 01:02:03 7\n2001:db8:aaaa:bbbb::5678\n 4 64501 0 0 00:10:00 Active\n"},
		"nokia_sros": {"show router bgp summary", "Neighbor\n2001:db8:aaaa:bbbb::1234\n 1.10 120 0 01h02m03s 7/7/3 (IPv6)\n 118 0\n2001:db8:aaaa:bbbb::5678\n 64501 0 0 00h10m00s Active\n 0 0\n"},
		"junos":      {"show bgp summary", "Peer AS InPkt\n2001:db8:aaaa:bbbb::1234\n 1.10 120 118 0 0 1:02:03 Establ\n  inet6.0: 7/7/7/0\n2001:db8:aaaa:bbbb::5678\n 64501 0 0 0 0 10:00 Active\n"},
	} {
		_, rows, err := vendors.ByID(platform).Parsers.Parse(c[0], c[1])
		var got []string
		for _, b := range parse.As[*parse.BGPNeighbor](rows) {
			got = append(got, b.Family, b.Neighbor, b.RemoteAS.String(), b.State)
		}
		if want := "ipv6 2001:db8:aaaa:bbbb::1234 65546 established ipv6 2001:db8:aaaa:bbbb::5678 64501 active"; strings.Join(got, " ") != want {
			t.Errorf("%s: %v, %v", platform, got, err)
		}
	}
}

func TestRareFormsOfRows(t *testing.T) {
	for _, c := range [][4]string{
		{"cisco_xr", "show route ipv6", "Gateway of last resort is not set\nL    2001:db8::2/128 is directly connected,\n      01:52:24, Loopback0\n",
			`"prefix":"2001:db8::2/128","interface":"Loopback0","protocol":"local"`},
		{"cisco_xr", "show route", "O    192.0.2.0/24 [110/0] via 10.0.0.1, 1d02h, TenGigE0/0/0/1 (!)\n", `"standby":"backup"`},
		{"cisco_xr", "show bfd session", "Interface Dest Addr\nTe0/0/0/1 10.0.0.1 n/a n/a DOWN DAMP\n", `"state":"down"`},
		{"cisco_xr", "show l2vpn xconnect detail", "Group g, XC x, state is down; Interworking none\n  EVPN: neighbor 10.0.0.1, PW ID: evi 7, ac-id 9, state is down ( local ready )\n",
			`"vc_id":7,"state":"down"`},
		{"cisco_xe", "show isis neighbors", "Tag 1:\na-very-long-name-17 \\\n      L1L2 Gi1/0/2 10.0.0.2 UP 24 0A\n", `"system_id":"a-very-long-name-17","level":"l1l2"`},
		{"cisco_xe", "show interfaces transceiver", "Port (Celsius)\nTe1/1/1 37.3 3.30 4.2 -5.7 -40.0 0.0 W\n", `"rx_dbm":-40,"tx_dbm":-5.7`},
		{"cisco_ios", "show ip route", "      10.0.0.0/24 is subnetted, 1 subnets\nO        10.1.1.0 [110/2] via 10.0.0.1, 1d02h, Gi0/1\n", `"prefix":"10.1.1.0/24"`},
		{"cisco_ios", "show ip arp vrf red", "Internet 10.0.0.9 0 Incomplete ARPA\n", `"vrf":"red","ip":"10.0.0.9","interface":"","type":"incomplete"`},
		{"huawei_vrp", "display arp all", "10.0.0.9 0000-5e00-5301 3 DF0 GE0/2/1 red\n 813/-\nTotal:1 Dynamic:1\nRedirect:0\n", `"type":"dynamic","vlan":813`},
		{"nokia_sros", "show service service-using vprn", "ServiceId Type Adm\n200 VPRN Up Up 1 red\nMatching Services : 1\n", `"vrf":"200"`},
	} {
		if got, err := rowsJSON(c[0], c[1], c[2]); err != nil || !strings.Contains(got, c[3]) {
			t.Errorf("%s, %s: %s, %v", c[0], c[1], got, err)
		}
	}
}

func TestATableHasOnlyThePathsInUse(t *testing.T) {
	result, err := vendors.ByID("cisco_nxos").Parsers.Table(parse.Routes, func(command string) (string, error) {
		if strings.Contains(command, "ipv6") {
			return "", nil
		}
		return "IP Route Table for VRF \"default\"\n192.0.2.0/24, ubest/mbest: 1/0\n *via 10.0.0.1, [1/0], 1w0d, static\n via 10.0.0.2, Vlan2, [110/21], 3w1d, ospf-1, intra\n", nil
	})
	if routes := parse.As[*parse.Route](result.Rows); err != nil || len(routes) != 1 || routes[0].NextHop != "10.0.0.1" {
		t.Errorf("%v, %v", routes, err)
	}
}

func TestWhatIsNotTheOutputIsNeverAnEmptyTable(t *testing.T) {
	for _, p := range vendors.All {
		for _, r := range p.Parsers.Readings() {
			command := strings.NewReplacer("{}", "1", "{afi}", "ipv4", "{vrf}", "red", "{protocol}", "bgp").Replace(r.Command)
			for _, output := range []string{
				"The quick brown fox\njumps over 13 lazy dogs.\n", "<html><body>502 Bad Gateway</body></html>", `{"error": "busy"}`, `{"vrfs": {"default": {`,
				"% Authorization failed.\n", "Command authorization failed.\n", "Connection closed by foreign host.\n", " --More-- ",
				"Error: The system is busy, please try later.\n", "% No memory available to process the command\n",
			} {
				if _, rows, err := p.Parsers.Parse(command, output); err == nil || fault.Is(err, parse.NoParser) || fault.Is(err, parse.Unsupported) {
					t.Errorf("%s, %s: %q gives %d rows, %v", p.ID, command, output, len(rows), err)
				}
			}
		}
	}
}

func TestAnotherCommandsOutputIsNeverAnEmptyTable(t *testing.T) {
	all := outputs(t)
	for _, s := range all {
		table, rows, _ := s.set.Parse(s.command, s.raw)
		for _, other := range all {
			if other.name != s.name || len(rows) == 0 {
				continue
			}
			if wrong, rows, err := s.set.Parse(other.command, s.raw); err == nil && len(rows) == 0 && wrong != table {
				t.Errorf("%s: the output of %q is an empty %q", s.name, s.command, other.command)
			}
		}
	}
}

func TestACutIsAFailure(t *testing.T) {
	for _, s := range outputs(t) {
		if _, _, err := s.set.Parse(s.command, s.raw[:len(s.raw)/2]+"\n --More-- "); !fault.Is(err, parse.CutShort) {
			t.Errorf("%s, %s at a pager: %v", s.name, s.command, err)
		}
		for end := 1; strings.HasSuffix(s.command, "json") && s.raw[0] == '{' && end < len(strings.TrimSpace(s.raw)); end += 37 {
			if _, _, err := s.set.Parse(s.command, s.raw[:end]); err == nil {
				t.Errorf("%s, %s is whole at %d bytes", s.name, s.command, end)
			}
		}
	}
	for _, c := range [][3]string{
		{"cisco_ios", "show ip route", "Gateway of last resort is not set\nO 192.0.2.0/24 [110/2] via 10.0."},
		{"cisco_ios", "show ip route", "Gateway of last resort is not set\nO 192.0."},
		{"cisco_ios", "show ip bgp summary", "Neighbor V AS MsgRcvd\n10.0.0.1 4 64500 120 118"},
		{"cisco_ios", "show ip bgp summary", "Neighbor V AS MsgRcvd\n10.0.0.1 4 64500 1 1 1 0 0 1d02h 7\n2001:DB8:AAAA:BBBB::1234\n"},
		{"cisco_ios", "show lldp neighbors detail", "Local Intf: Gi0/1\nPort id: Gi0/2\n"},
		{"huawei_vrp", "display bgp peer", " Total number of peers : 2\n 10.0.0.1 4 64500 120 118 0 01:02:03 Established 7\n"},
		{"nokia_sros", "show router arp", "IP Address MAC Address\n10.0.0.1 00:00:5e:00:53:01 03h59m Dyn[I] to-core\n"},
	} {
		if got, err := rowsJSON(c[0], c[1], c[2]); err == nil {
			t.Errorf("%q gives %s", c[2], got)
		}
	}
}

func TestOutputAsPeopleSaveItReadsTheSame(t *testing.T) {
	atLine := func(insert string) func(string) string {
		return func(text string) string {
			at := strings.LastIndexByte(text[:len(text)/2], '\n') + 1
			return text[:at] + insert + text[at:]
		}
	}
	for _, s := range outputs(t) {
		want, _ := rowsJSON(s.name, s.command, s.raw)
		for name, change := range map[string]func(string) string{
			"Windows":         func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			"trailing spaces": func(text string) string { return strings.ReplaceAll(text, "\n", "  \n") },
			"a web page":      func(text string) string { return strings.ReplaceAll(text, "  ", "\u00a0 ") },
			"prompts":         func(text string) string { return "r1#" + s.command + "\n" + text + "r1#" },
			"colours":         func(text string) string { return "\x1b[0m" + text + "\x1b[K" },
			"IOS's pager":     atLine(" --More-- \b\b\b\b\b\b\b\b\b        \b\b\b\b\b\b\b\b\b"),
			"VRP's pager":     atLine("  ---- More ----\x1b[42D                                          \x1b[42D"),
		} {
			if strings.Contains(name, "pager") && len(s.raw) < 100 {
				continue
			}
			if got, err := rowsJSON(s.name, s.command, change(s.raw)); got != want {
				t.Errorf("%s, %s with %s: %v", s.name, s.command, name, err)
			}
		}
	}
}

func TestAnUnfamiliarLineDoesNotAbort(t *testing.T) {
	for _, s := range outputs(t) {
		want, _ := rowsJSON(s.name, s.command, s.raw)
		const news = "Note: release 27 adds this line.\n"
		if got, err := rowsJSON(s.name, s.command, news+s.raw+news); want != "[]" && got != want {
			t.Errorf("%s, %s: %v", s.name, s.command, err)
		}
	}
}

func TestALargeTableKeepsEachRowsOwnPort(t *testing.T) {
	const routes = 5000
	text := []byte("Destination/Mask    Proto   Pre  Cost      Flags NextHop         Interface\n")
	for i := range routes {
		text = fmt.Appendf(text, "10.%d.%d.0/24  OSPF  10  %d  D  10.0.0.1  GE%d/0/0.1000\n", i>>8, i&255, i, i%70)
	}
	_, rows, err := vendors.ByID("huawei_vrp").Parsers.Parse("display ip routing-table", string(text))
	if len(rows) != routes {
		t.Fatal(len(rows), err)
	}
	for i, r := range parse.As[*parse.Route](rows) {
		if r.Interface != fmt.Sprintf("GigabitEthernet%d/0/0.1000", i%70) || r.Metric != parse.IntOf(int64(i)) || r.Protocol != "ospf" {
			t.Fatalf("row %d is %+v", i, r)
		}
	}
}

func TestNormalForms(t *testing.T) {
	for _, mac := range []string{"0000.5e00.5301", "0000-5E00-5301", "00:00:5E:00:53:01", "00-00-5e-00-53-01", "00005e005301"} {
		if got, _ := parse.MAC(mac); got != "00:00:5e:00:53:01" {
			t.Errorf("%s is %q", mac, got)
		}
	}
	for _, same := range [][2]string{{"Gi0/1", "GigabitEthernet 0/1"}, {"XGE1/0/1", "Ten-GigabitEthernet1/0/1"}, {"BE7.100", "Bundle-Ether7.100"}} {
		if parse.PortKey(same[0]) != parse.PortKey(same[1]) || parse.PortKey(same[0]) == parse.PortKey(same[1]+"0") {
			t.Errorf("%q", same)
		}
	}
}

func FuzzParsers(f *testing.F) {
	all := outputs(f)
	for i, s := range all {
		f.Add(uint16(i), s.raw[:min(len(s.raw), 700)])
	}
	f.Fuzz(func(t *testing.T, which uint16, output string) {
		s := all[int(which)%len(all)]
		_, _ = s.set.Config(output)
		table, rows, err := s.set.Parse(s.command, output)
		if _, bad := json.Marshal(rows); bad != nil || err != nil && (rows != nil || fault.From(err).Code == "internal") {
			t.Fatal(rows, err, bad)
		}
		for _, row := range rows {
			if parse.TableOf(row) != table {
				t.Errorf("%T in %s", row, table.Name)
			}
		}
	})
}
