package parse_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"netx/internal/parse"
	"netx/internal/platform/vendors"
)

// samplesDir holds real output from ntc-templates' test suite, with what its templates read from it.
func samplesDir(t testing.TB) string {
	for _, dir := range []string{os.Getenv("NETX_TEST_SAMPLES"), "../../../shared/samples"} {
		if _, err := os.Stat(filepath.Join(dir, "required.txt")); dir != "" && err == nil {
			return dir
		}
	}
	t.Skip("no samples: set NETX_TEST_SAMPLES to a folder of ntc-templates' tests, with a required.txt")
	return ""
}

type sample struct {
	name, command, raw string
	set                *parse.Set
	want               []map[string]any
}

func requiredSamples(t testing.TB) (samples []sample) {
	dir := samplesDir(t)
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for folder := range strings.FieldsSeq(read(filepath.Join(dir, "required.txt"))) {
		id, command, _ := strings.Cut(folder, "/")
		if command == "show_router_bgp_summary_family" {
			command += "_ipv4"
		}
		paths, _ := filepath.Glob(filepath.Join(dir, folder, "*.raw"))
		for _, path := range paths {
			var yml struct {
				Rows []map[string]any `yaml:"parsed_sample"`
			}
			if err := yaml.Unmarshal([]byte(read(strings.TrimSuffix(path, "raw")+"yml")), &yml); err != nil {
				t.Fatal(err)
			}
			samples = append(samples, sample{folder + "/" + filepath.Base(path), strings.ReplaceAll(command, "_", " "), read(path),
				vendors.ByID(strings.Replace(id, "alcatel", "nokia", 1)).Parsers, yml.Rows})
		}
	}
	return samples
}

const misspelled = "bandwith" //nolint:misspell // a field of one template

// theirNames lists, for each of our columns, the fields that templates keep it in. The first that a record has counts.
var theirNames = map[*parse.Table]string{
	parse.Facts: "hostname=hostname model=model,hardware,platform version=product_version,version,os,image,junos_version " +
		"serial=serial,serial_number uptime_s=uptime",
	parse.Interfaces: "interface=interface,port_id admin=admin_state,admin oper=link_status,line_status,physical,port_state " +
		"protocol=protocol_status,protocol description=description,interface_description addresses=ip_address mac=mac_address,hw_address " +
		"mtu=l2mtu,oper_mtu,mtu speed_mbps=bandwidth," + misspelled + ",bw duplex=duplex in_errors=input_errors out_errors=output_errors crc_errors=crc " +
		"in_packets=input_packets out_packets=output_packets",
	parse.Optics: "interface=interface,port rx_dbm=rx_pwr,rx_power,rx_value tx_dbm=tx_pwr,tx_power,tx_value " +
		"temperature_c=temperature,temp,temperature_value rx_low_dbm=rx_alarm_low rx_high_dbm=rx_alarm_high tx_low_dbm=tx_alarm_low tx_high_dbm=tx_alarm_high",
	parse.Neighbors: "interface=local_interface remote_name=neighbor_name,neighbor remote_port=neighbor_port_id,neighbor_interface " +
		"remote_address=interface_ip,mgmt_address,management_ip chassis_id=chassis_id",
	parse.ARP:  "vrf=vrf,vpn_instance ip=ip_address,address interface=interface mac=mac_address vlan=vlan_id,external_vlan",
	parse.MACs: "vlan=vlan_id mac=mac_address,destination_address interface=destination_port,ports,logical_interface,interface type=type,state",
	parse.VRFs: "vrf=vrf,name rd=rd,default_rd interfaces=interfaces",
	parse.Routes: "vrf=vrf prefix=network,destination next_hop=nexthop_ip,next_hop interface=nexthop_if,interface protocol=protocol " +
		"next_hop_vrf=nexthop_vrf distance=distance,preference metric=metric,cost",
	parse.BGPNeighbors: "vrf=vrf afi=address_family neighbor=bgp_neighbor,bgp_neigh,peer,peer_ip,neighbor " +
		"remote_as=neighbor_as,neigh_as,remote_asn,asn,peer_as,as state=state_or_prefixes_received,state,state_pfxrcd local_as=local_as,local_as_number " +
		"router_id=router_id,local_router_id description=description uptime_s=up_down " +
		"prefixes_received=state_or_prefixes_received,state_pfxrcd,prefixes_received,pref_rcvd,rcv,received",
	parse.OSPFNeighbors: "interface=interface neighbor_id=neighbor_id address=ip_address state=state priority=priority uptime_s=uptime,neighbor_uptime",
	parse.ISISNeighbors: "interface=interface system_id=system_id level=type,usage,lev state=state address=ip_address process=instance,context",
	parse.LDPNeighbors:  "neighbor=peer uptime_s=uptime",
	parse.BFDSessions:   "neighbor=neighbor_addr,neighbor_address,dstaddress interface=interface state=state local_address=our_addr,our_address",
}

func texts(v any) (out []string) {
	if list, ok := v.([]any); ok {
		for _, item := range list {
			out = append(out, texts(item)...)
		}
	} else if text := strings.TrimSpace(fmt.Sprint(v)); v != nil && text != "" {
		out = []string{text}
	}
	return out
}

var letters = map[byte]string{'C': "connected", 'L': "local", 'S': "static", 'O': "ospf", 'B': "bgp", 'D': "eigrp", 'i': "isis", 'I': "isis"}

// agrees compares a column with a template's text for it, which is in the vendor's words.
func agrees(c *parse.Column, row parse.Row, record map[string]any, theirs string) bool {
	ours := c.Text(row)
	lower := strings.ToLower(theirs)
	number := strings.Trim(theirs, "0123456789") == ""
	switch route, _ := row.(*parse.Route); {
	case (c.Name == "prefix" || c.Name == "addresses") && !strings.Contains(theirs, "/"):
		theirs += "/" + strings.Join(slices.Concat(texts(record["prefix_length"]), texts(record["mask"])), "")
	case route != nil && c.Name == "protocol" && len(theirs) < 5 && lower != "bgp":
		theirs = cmp.Or(letters[theirs[0]], theirs)
	case route != nil && c.Name == "protocol" && lower == "direct":
		return ours == "connected" || ours == "local"
	case route != nil && c.Name == "next_hop" && (route.Protocol == "connected" || route.Protocol == "local" || lower == "connected"):
		return ours == "" // an attached route has none, though some platforms print their own address
	case route != nil && c.Name == "interface" && strings.HasPrefix(lower, "null"):
		theirs = parse.Discard
	case c.Name == "state" && number:
		theirs = parse.Established
	case c.Name == "prefixes_received" && !number:
		return ours == ""
	case c.Name == "admin" && record["hardware_media"] != nil: // IOS XR's template keeps the line protocol here
		return parse.Interfaces.Column("protocol").Normal(theirs) == row.(*parse.Interface).Protocol
	case c.Name == "mtu" && (ours == "" || record[misspelled] != nil): // these templates keep the IP MTU
		ours = row.(*parse.Interface).IPMTU.String()
	case c.Name == "speed_mbps" && c.Normal(theirs) == theirs && ours == "": // below 1 Mbit/s
		return true
	case c.Name == "chassis_id" && row.(*parse.Neighbor).Protocol == "cdp": // the device id, which is our remote_name
		return strings.HasPrefix(theirs, row.(*parse.Neighbor).RemoteName) || record["neighbor_name"] != ""
	case c.Name == "remote_as":
		theirs = strings.TrimSuffix(theirs, "*")
	case c.Name == "interface": // templates keep the remarks after a name
		theirs, _, _ = strings.Cut(strings.TrimSuffix(theirs, "(R)"), ", ")
	case c.Name == "neighbor":
		theirs = strings.TrimSuffix(theirs, ":0")
	case c.Type == parse.FloatType && ours != "":
		theirs = strings.TrimSuffix(strings.TrimRight(theirs, "0"), ".")
	}
	if c.Port || c.Name == "remote_port" {
		return slices.ContainsFunc(append(strings.Fields(ours), ours), func(p string) bool { return parse.PortKey(p) == parse.PortKey(theirs) })
	}
	if ours == "" && slices.ContainsFunc(nothing, func(word string) bool { return strings.HasPrefix(lower, word) }) {
		return true
	}
	normal := c.Normal(theirs)
	return ours == normal || ours == theirs || c.Type == parse.ListType && slices.Contains(strings.Fields(ours), normal)
}

// nothing is how devices say that there is no value.
var nothing = []string{"-", "n/a", "never", "unknown", "unassigned", "incomplete", "not ", "<not set>", "0 kbit", "0kbps", "0 kbps", "0.0.0.0", "::", "0000.0000.0000"}

// differences lists where rows and records disagree.
func (s sample) differences() (found []string) {
	table, rows, err := s.set.Parse(s.command, s.raw)
	if err != nil {
		return []string{err.Error()}
	}
	want := unfold(table, s.want)
	if len(rows) != len(want) {
		return []string{fmt.Sprintf("%d rows for %d", len(rows), len(want))}
	}
	for i, record := range want {
		for entry := range strings.FieldsSeq(theirNames[table]) {
			name, list, _ := strings.Cut(entry, "=")
			fields := strings.Split(list, ",")
			at := slices.IndexFunc(fields, func(f string) bool { return len(texts(record[f])) > 0 })
			if at < 0 {
				continue
			}
			c, values := table.Column(name), texts(record[fields[at]])
			if c.Type != parse.ListType {
				values = values[:1]
			}
			for _, theirs := range values {
				if !agrees(c, rows[i], record, theirs) {
					found = append(found, fmt.Sprintf("%s: %q for %q", name, c.Text(rows[i]), theirs))
				}
			}
		}
	}
	return found
}

// unfold gives records the shape of our rows: one for each next hop, one for a transceiver of several lanes, and none
// for a VRF that has no routes or peers.
func unfold(table *parse.Table, records []map[string]any) (out []map[string]any) {
	for i, record := range records {
		hops, _ := record["next_hop"].([]any)
		ports, _ := record["interface"].([]any)
		switch {
		case table == parse.Optics && i > 0 && record["lane"] != nil && record["interface"] == records[i-1]["interface"]:
		case table == parse.VRFs && i > 0 && record["vrf"] != nil && record["vrf"] == records[i-1]["vrf"]: // once for each family
		case table == parse.Routes && record["network"] == "", table == parse.BGPNeighbors && fmt.Sprint(record["bgp_neighbor"]) == "[]":
		case len(hops) > 1 && len(hops) == len(ports):
			for j := range hops {
				one := maps.Clone(record)
				one["next_hop"], one["interface"] = hops[j], ports[j]
				out = append(out, one)
			}
		default:
			out = append(out, record)
		}
	}
	return out
}

func TestRealSamplesGiveTheirRows(t *testing.T) {
	samples := requiredSamples(t)
	exact, excepted := 0, 0
	for _, s := range samples {
		found := s.differences()
		e, listed := exceptions[filepath.Base(s.name)]
		unexplained := slices.DeleteFunc(slices.Clone(found), func(d string) bool { return listed && strings.HasPrefix(d, e.difference) })
		switch {
		case departures[filepath.Base(s.name)] != "":
		case len(unexplained) > 0:
			t.Errorf("%s: %d differences: %s", s.name, len(unexplained), strings.Join(unexplained[:min(4, len(unexplained))], "; "))
		case len(found) > 0:
			excepted++
		case listed:
			t.Errorf("%s needs no exception", s.name)
		default:
			exact++
		}
	}
	t.Logf("%d samples: %d agree, %d differ only where the record is wrong, %d are missed", len(samples), exact, excepted, len(samples)-exact-excepted)
	if (exact+excepted)*100 < 98*len(samples) {
		t.Error("under 98%")
	}
}

// exceptions are the samples whose output shows their records to be wrong, with the start of the difference.
var exceptions = map[string]struct{ difference, reason string }{
	"arista_eos_show_lldp_neighbors_detail.raw":                     {"remote_address", "the template takes a MAC address as the management IP address"},
	"arista_eos_show_mac_address-table.raw":                         {"22 rows for 23", "one address was edited to jenn.3057.8423, which is no MAC address"},
	"cisco_nxos_show_version1.raw":                                  {"", "the template drops N9K- from the model, and keeps [build …] in the version"},
	"cisco_nxos_show_interface13.raw":                               {"admin", "the template reads \"up\" as \"u\""},
	"cisco_nxos_show_interface_01.raw":                              {"mac", "the address was edited to 00de.333.111, which is no MAC address"},
	"cisco_xr_show_ip_route_qaud_zero.raw":                          {"2 rows for 1", "the template misses the second next hop"},
	"hp_comware_display_interface_release_0615P16.raw":              {"interface", "the template takes the line \"Output:\" as the interface's name"},
	"show_bgp_summary.raw":                                          {"uptime_s", "the template drops the weeks and days of the uptime"},
	"juniper_junos_show_ethernet-switching_table.raw":               {"vlan", "the device prints a VLAN's name, and the template guesses a number from it"},
	"juniper_junos_show_ethernet-switching_table_14.1X53-D47.6.raw": {"vlan", "the same"},
	"zte_zxros_show_arp.raw":                                        {"interface", "the template drops the part of a name that wraps to the next line"},
}

// departures are the samples whose records are right, and which netx reads otherwise on purpose. They count as misses.
var departures = map[string]string{
	"cisco_ios_show_lldp_neighbors_detail3.raw": "it lacks its closing total, so it is cut short",
}
