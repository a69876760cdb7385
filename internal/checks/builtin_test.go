package checks

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/inventory"
)

// faults has, for each check of state, changes to the healthy triangle that make it fail on a, and part of the evidence.
var faults = map[string][2]string{
	"bgp-neighbor-audit":           {"a bgp_neighbors 0 state=active", "state active, AS 1"},
	"bgp-neighbor-shutdown":        {"a bgp_neighbors 0 state=shutdown", "AS 1"},
	"bgp-no-prefixes":              {"a bgp_neighbors 0 prefixes_received=0", "0 prefixes"},
	"bgp-recent-reset":             {"a bgp_neighbors 0 uptime_s=899", "899 s"},
	"bgp-as-mismatch":              {"a bgp_neighbors 0 state=idle remote_as=2", "expects AS 2; b is in AS 1"},
	"bgp-one-sided":                {"a bgp_neighbors 0 state=active; b bgp_neighbors 1", "b has no ipv4"},
	"bgp-duplicate-router-id":      {"c bgp_neighbors 0 router_id=10.255.0.1", "also on c"},
	"bgp-prefix-drop":              {"a bgp_neighbors 0 prefixes_received=100", "200 → 100"},
	"bgp-prefix-surge":             {"a bgp_neighbors 0 prefixes_received=400", "200 → 400"},
	"bgp-single-reflector":         {"a bgp_neighbors 0 state=idle", "only 10.255.0.3"},
	"ospf-area-mismatch":           {"b ospf_interfaces 1 area=0.0.0.1", "area 0.0.0.1 on b GigabitEthernet0/1"},
	"ospf-timer-mismatch":          {"b ospf_interfaces 1 dead_s=30", "10/30 s on b"},
	"ospf-mtu-mismatch":            {"b interfaces 1 ip_mtu=9000", "9000 on b"},
	"ospf-network-type-mismatch":   {"b ospf_interfaces 1 network_type=broadcast", "broadcast on b"},
	"ospf-cost-asymmetry":          {"b ospf_interfaces 1 cost=100", "100 on b"},
	"ospf-passive-mismatch":        {"a ospf_interfaces 0 mode=passive", "active on b"},
	"ospf-one-sided":               {"b ospf_interfaces 1", "no OSPF on b"},
	"ospf-neighbor-stuck":          {"a ospf_neighbors 0 state=exstart", "exstart"},
	"ospf-no-neighbor":             {"a ospf_neighbors 0", "10.0.0.1/30"},
	"ospf-duplicate-router-id":     {"b ospf_interfaces 0 router_id=10.255.0.1", "also on b"},
	"ospf-border-without-backbone": {"a ospf_interfaces 0 area=0.0.0.1; a ospf_interfaces 1 area=0.0.0.2", "0.0.0.1; 0.0.0.2"},
	"isis-adjacency-down":          {"a isis_neighbors 0 state=init", "init"},
	"bfd-session-down":             {"a bfd_sessions 0 state=down", "down"},
	"duplicate-address":            {"c interfaces 2 addresses=10.255.0.1/32", "on c Loopback0"},
	"link-mtu-mismatch":            {"b interfaces 6 ip_mtu=1400", "1400 on b Vlan10"},
	"link-subnet-mismatch":         {"b interfaces 1 addresses=10.0.0.2/24", "10.0.0.2/24 on b"},
	"vrf-unused":                   {"a vrfs 0 interfaces=", "1:1"},
	"ldp-session-down":             {"a ldp_neighbors 0 state=down", "down"},
	"ldp-recent-reset":             {"a ldp_neighbors 0 uptime_s=5", "5 s"},
	"pseudowire-down":              {"a l2vpn_neighbors 0 state=down", "down"},
	"pseudowire-one-sided":         {"a l2vpn_neighbors 0 state=down vc_id=9", "b has no VC 9"},
	"single-homed-device":          {"a interfaces 1 oper=down; a lldp_neighbors 1", "only b"},
	"single-homed-site":            {"b interfaces 0 oper=down; b lldp_neighbors 0", "north is through a"},
	"link-one-sided":               {"b lldp_neighbors 1", "b doesn't hear this device on Gi0/1"},
	"link-looped":                  {"a lldp_neighbors 0 remote_name=a", "Gi0/1"},
	"link-speed-mismatch":          {"b interfaces 1 speed_mbps=100", "100 Mb/s on b"},
	"link-undescribed":             {"a interfaces 0 description=", "leads to b"},
	"half-duplex":                  {"a interfaces 0 duplex=half", "1000"},
	"bundle-member-down":           {"a interfaces 5 oper=down", "Port-channel1"},
	"bundle-single-member":         {"a interfaces 5", "GigabitEthernet1/1"},
	"bundle-mixed-speeds":          {"a interfaces 5 speed_mbps=100", "GigabitEthernet1/2 100 Mb/s"},
	"bundle-one-sided":             {"b interfaces 4 bundle=", "in none on b"},
	"vrrp-two-masters":             {"b vrrp_groups 0 state=master", "by b Vlan10"},
	"vrrp-not-running":             {"a vrrp_groups 0 state=init", "10.9.0.1"},
	"vrrp-equal-priority":          {"b vrrp_groups 0 priority=110", "110"},
	"interface-down":               {"a interfaces 0 oper=down", "in use"},
	"line-protocol-down":           {"a interfaces 0 protocol=down", "protocol down"},
	"crc-errors-rising":            {"a interfaces 0 crc_errors=60 in_errors=60", "50 → 60"},
	"input-errors-rising":          {"a interfaces 0 in_errors=60", "50 → 60"},
	"output-errors-rising":         {"a interfaces 0 out_errors=60", "50 → 60"},
	"optic-rx-low":                 {"a optics 0 rx_dbm=-12.1", "-12.1 dBm"},
	"optic-rx-high":                {"a optics 0 rx_dbm=0.6", "0.6 dBm"},
	"optic-tx-low":                 {"a optics 0 tx_dbm=-7.5", "-7.5 dBm"},
	"optic-rx-falling":             {"a optics 0 rx_dbm=-5.5", "-3 → -5.5"},
	"optic-hot":                    {"a optics 0 temperature_c=65.5", "65.5"},
	"recent-restart":               {"a facts 0 uptime_s=600", "10 min"},
	"duplicate-serial":             {"c facts 0 serial=FOC12340", "also c"},
	"hostname-mismatch":            {"a facts 0 hostname=Router", "Router"},
	"duplicate-hostname":           {"c facts 0 hostname=a.example.net", "name of c"},
}

func TestEveryCheckOfStatePassesAndFails(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		b := newBench(t, d)
		b.addTriangle()
		b.collect()
		b.collect()
		healthy := b.run("*")
		want(t, "the healthy triangle's findings", listed(healthy.Report, ""), "")
		passes, changed := outcomes(healthy), []string{"a"}
		for _, c := range builtIn() {
			if c.Controls != nil || c.Slug == "config-drift" {
				continue
			}
			// With no duplicate, there is no pair to judge.
			if o := passes["a "+c.Slug]; o != Passed && (o != Inapplicable || !strings.Contains(c.Slug, "duplicate")) {
				t.Errorf("%s on the healthy triangle: %v %v", c.Slug, o, healthy.Problems)
			}
			fault, ok := faults[c.Slug]
			if !ok {
				t.Errorf("%s has no case", c.Slug)
				continue
			}
			b.collect(changed...)
			changes := strings.Split(fault[0], "; ")
			b.collect(changes...)
			found := b.run("a", c.Slug).Findings(Filter{Limit: 9}).Findings
			if len(found) != 1 || !strings.Contains(found[0].Evidence, fault[1]) || strings.Contains(found[0].Evidence, "?") {
				t.Errorf("%s found %+v", c.Slug, found)
			} else if chinese := found[0].EvidenceIn(i18n.Chinese); (chinese == found[0].Evidence) != (c.Chinese.Evidence == "") ||
				c.Slug == "ospf-area-mismatch" && chinese != "本端区域 0.0.0.0；b GigabitEthernet0/1 区域 0.0.0.1" {
				t.Errorf("%s has the Chinese evidence %q", c.Slug, chinese)
			}
			changed = nil
			for _, change := range changes {
				changed = append(changed, change[:1])
			}
		}
	})
}

// Each platform has a configuration that meets every rule written for it, and one that breaks every one.
func TestEveryRulePassesAndFailsOnEveryPlatform(t *testing.T) {
	text, err := os.ReadFile("testdata/configs.txt")
	must(t, err)
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		b, platforms := newBench(t, d), map[string]string{}
		for _, part := range strings.Split("\n"+string(text), "\n== ")[1:] {
			heading, config, _ := strings.Cut(part, "\n")
			words := strings.Fields(heading)
			for _, platform := range words[1:] {
				name := words[0] + "-" + platform
				platforms[name] = platform
				b.add(name, platform, "")
				b.configure(name, strings.TrimSpace(config)+"\n")
			}
		}
		r := b.run("*", "compliance")
		got, rules := outcomes(r), map[string]int{}
		for _, c := range builtIn() {
			for profile := range c.Controls {
				rules[profile]++
				want(t, c.Slug+" has a ranked control in "+profile, c.Priorities[profile] > 0, profile != "PCI")
			}
			for _, platform := range c.Vendors {
				if c.Controls == nil || c.Fails.on(platform) == "" || platform == "nokia_sros" {
					continue
				}
				want(t, c.Slug+" on the hardened "+platform, got["hardened-"+platform+" "+c.Slug], Passed)
				want(t, c.Slug+" on the careless "+platform, got["careless-"+platform+" "+c.Slug], Failed)
			}
		}
		want(t, "problems", len(r.Problems), 0)
		for _, f := range r.Findings(Filter{Limit: 1000}).Findings {
			if f.Evidence == "" || strings.Contains(f.Evidence, "Plain-Key") || strings.Contains(f.Evidence, "public") {
				t.Errorf("%s on %s has the evidence %q", f.Slug, f.Device, f.Evidence)
			}
		}
		want(t, "rules", fmt.Sprint(rules), "map[CIS:35 NIST:39 PCI:39]")
		weights := map[string]int{}
		for profile := range rules {
			for _, rule := range r.Rules(profile) {
				weights[profile+" "+rule.Slug] = rule.Weight
			}
		}
		want(t, "the weights of two high rules", fmt.Sprint(weights["CIS telnet-enabled"], weights["NIST telnet-enabled"], weights["PCI telnet-enabled"],
			weights["CIS syslog-remote"], weights["NIST syslog-remote"]), "15 10 5 10 5")
		banner := r.Findings(Filter{Check: "login-banner", Device: "careless-juniper_junos", Limit: 1}).Findings[0]
		want(t, "a missing line", banner.EvidenceIn(i18n.English)+" "+banner.EvidenceIn(i18n.Chinese), "missing: system login message 缺少：system login message")
	})
}

func TestEveryCheckIsCompleteAndCompiles(t *testing.T) {
	t.Parallel()
	var slugs []string
	for _, c := range builtIn() {
		if err := c.compile(); err != nil || c.English.Advice == "" || c.Chinese.Label == "" || c.Chinese.Advice == "" || slices.Contains(slugs, c.Slug) {
			t.Errorf("%s: %v", c.Slug, err)
		}
		slugs = append(slugs, c.Slug)
	}
}

func TestDriftIsMeasuredFromWhatWasApproved(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		b := newBench(t, d)
		b.addTriangle()
		const config = "hostname a\nsnmp-server community first-Secret RO\nend\n"
		b.configure("a", config)
		drift := func() Outcome { return outcomes(b.run("a", "config-drift"))["a config-drift"] }
		want(t, "with no approval", drift(), NoBaseline)
		skipped, err := b.Approve(t.Context(), "mei", []*inventory.Device{b.device("a"), b.device("b")})
		must(t, err)
		want(t, "skipped", strings.Join(skipped, ","), "b")
		want(t, "as approved", drift(), Passed)
		b.configure("a", strings.Replace(config, "first", "second", 1))
		f := b.run("a", "drift").Findings(Filter{Limit: 1}).Findings[0]
		want(t, "evidence", f.Evidence, "+1 −1 since mei approved it: -snmp-server community [REDACTED] RO; +snmp-server community [REDACTED] RO  <-- secret changed")
		want(t, "quoted", f.Quoted, true)
		b.configure("a", config)
		want(t, "changed back", drift(), Passed)
	})
}
