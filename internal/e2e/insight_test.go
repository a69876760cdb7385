package e2e

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// job gives an operator's job at most two calls and 6 KB of text.
func job(t *testing.T, s *netxtest.Server, token, name string, do func(t *testing.T, call func(tool, arguments string) gjson.Result)) {
	t.Run(name, func(t *testing.T) {
		c, calls, size := netxtest.NewClient(t, s.URL+"/mcp?groups=all", token), 0, 0
		do(t, func(tool, arguments string) gjson.Result {
			t.Helper()
			result := c.Call(tool, arguments)
			calls, size = calls+1, size+len(result.Raw)
			return result
		})
		if t.Logf("%d calls, %d bytes", calls, size); calls > 2 || size > 6000 {
			t.Error("more than two calls or 6 KB")
		}
	})
}

type caller = func(tool, arguments string) gjson.Result

func TestTenJobs(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--demo")
	job(t, s, s.Token, "the cause of 400 alarms", func(t *testing.T, call caller) {
		wantFields(t, call("findRootCauses", `{}`).Get("data"), "incident_count=1", "alarm_count=403", "incidents.0.alarm_count=400", "incidents.0.cause.kind=link_down",
			`incidents.0.cause.ports=["agg-1:GigabitEthernet0/1/1","core-1:TenGigE0/0/0/2"]`, "incidents.0.confidence=high")
	})
	job(t, s, s.Token, "did the cutover lose prefixes", func(t *testing.T, call caller) {
		wantText(t, call("getBizMonitorBoard", `{"batch_id":"replace-agg-1"}`).Raw, "198.18.23.0/24", "lost")
	})
	job(t, s, s.Token, "is it safe to take this link down", func(t *testing.T, call caller) {
		wantFields(t, call("assessImpact", `{"links":["core-2 -- agg-1"]}`).Get("data"), "verdict=loses_redundancy", "isolated_count=0",
			`lose_redundancy=["acc-1","agg-1"]`, "already_down_count=1", "session_counts.ospf=2")
	})
	job(t, s, s.Token, "the handover", func(t *testing.T, call caller) {
		report := call("getShiftReport", `{"since":"-8h"}`).Get("data")
		wantFields(t, report, "still_open.count=1", "still_open.items.0.kind=link_down", "broke.count=2", "recovered.count=1", "recovered.items.0.kind=config_change", "other_open_alarms.count=3")
		wantText(t, report.Get("changed").Raw, "lena", "- ip ospf hello-interval 5", "replace-agg-1")
		netxtest.WantEqual(t, "the cutover's rejections", strings.Count(report.Get("changed").Raw, "not_accepted"), 1)
	})
	job(t, s, s.Token, "what changed before the outage", func(t *testing.T, call caller) {
		timeline := call("getTimeline", `{"selector":"agg-3,acc-1","from":"-6h","to":"-5h"}`).Get("data")
		wantFields(t, timeline, `items.#.type=["alarm","alarm","config"]`, "items.2.device=agg-3")
		wantText(t, timeline.Get("items.2").Raw, "lena", "interface TenGigabitEthernet0/0/3", "+ ip ospf hello-interval 5")
		wantText(t, timeline.Get("conclusion").Str, "The change on agg-3", "40 s before")
	})
	job(t, s, s.Token, "which end of this circuit is at fault", func(t *testing.T, call caller) {
		incident := call("findRootCauses", `{"selector":"agg-1"}`).Get("data.incidents.0")
		wantFields(t, incident, "cause.faulty_end=between")
		wantText(t, incident.Get("evidence").Raw, "neither receives light")
	})
	job(t, s, s.Token, "where is this MAC", func(t *testing.T, call caller) {
		for _, host := range sim.DemoNetwork().Hosts()[6:8] {
			wantFields(t, call("locateAddress", `{"address":"`+strings.ToUpper(strings.ReplaceAll(host.MAC, ":", "-"))+`"}`).Get("data"), "location_count=1",
				"locations.0.kind=access_port", "locations.0.device="+host.Router, "locations.0.port="+host.Port, "locations.0.ip="+host.IP, "locations.0.vlan=10")
		}
	})
	job(t, s, s.Token, "why did compliance drop", func(t *testing.T, call caller) {
		wantText(t, call("list_compliance_scores", `{"profile_id":"PCI"}`).Raw, `"moved_by"`, "snmp-write-community", `"to":"failed"`, `"devices":["acc-1"]`)
		wantText(t, call("getTimeline", `{"selector":"acc-1","types":["config"]}`).Raw, "+ snmp-server community", "!public")
	})
	job(t, s, s.Token, "draw this site", func(t *testing.T, call caller) {
		const north = `{"node_id":"acc-1","image":true}`
		wantText(t, call("queryTopologyNeighborhood", north).Raw, "acc-1", "agg-1", "agg-3", "!acc-2")
		picture(t, netxtest.NewClient(t, s.URL+"/mcp", s.Token), "queryTopologyNeighborhood", north)
	})

	large := netxtest.New(t, "")
	large.Routers(sim.Generate(200, "cisco_ios", "huawei_vrp").Routers()...)
	large.Run("collect", "--tables", "facts")
	server := large.Serve()
	job(t, server, server.Token, "one fact from 200 routers", func(t *testing.T, call caller) {
		versions := call("queryNetworkState", `{"table":"facts","count_by":["version"]}`).Get("data")
		wantFields(t, versions, "coverage.current=200", "items.#.count=[100,100]")
	})
}

func TestInsightOnTheDemo(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--demo")
	c := s.Client("/mcp?groups=all", s.Token)
	wantFields(t, c.Call("runNmsDiagnostics", nil).Get("data"), "root_causes.#=1", "root_causes.0.alarms=400")
	past := c.Call("findRootCauses", `{"at":"-5h"}`).Get("data.incidents.0")
	wantFields(t, past, "cause.kind=config_change", `cause.devices=["agg-3"]`)
	wantText(t, past.Raw, "hello-interval 5")
	for _, command := range c.Call("findRootCauses", nil).Get("data.incidents.0.next_commands").Array() {
		wantFields(t, c.Call("execManagedNe", map[string]any{"ne_id": command.Get("device").Str, "commands": []string{command.Get("command").Str}}), "ok=true")
	}

	for _, link := range []string{`"core-2:xe-0/0/2"`, `"agg-1 GE0/1/2"`, `"core-2,agg-1"`, `"core-2-agg-1"`, `["agg-1","core-2"]`, `{"a_device":"agg-1","a_port":"Gi0/1/2","b_device":"core-2"}`} {
		wantFields(t, c.Call("assessImpact", `{"links":[`+link+`]}`).Get("data"), `links_taken_out=["agg-1:GigabitEthernet0/1/2 -- core-2:xe-0/0/2"]`)
	}
	impact := c.Call("assessImpact", `{"devices":["core-2","agg-3"]}`).Get("data")
	wantFields(t, impact, "verdict=isolates", `isolated=["acc-1","agg-1"]`)
	wantText(t, impact.Get("services").Raw, "pseudowire", "172.16.9.0/24")
	wantText(t, c.Fail("link_not_found", "assessImpact", `{"links":["core-1 -- acc-1"]}`).Raw, "core-1:TenGigE0/0/0/3")
	wantText(t, c.Fail("fabric_node_not_found", "assessImpact", `{"devices":["core1"]}`).Raw, "core-1")
	c.Fail("invalid_argument", "assessImpact", `{"links":["core-1"]}`)
	c.Fail("fabric_node_not_found", "getTimeline", `{"selector":"core-1,nowhere"}`)
	c.Fail("invalid_argument", "getTimeline", `{"types":["gossip"]}`)
	c.Fail("invalid_argument", "locateAddress", `{"address":"10.1.2"}`)

	// Every platform's routes lead to every router, and every host is found from its address.
	for _, from := range sim.Demo() {
		for _, to := range []string{"acc-2", "172.16.9.11", "dc-1"} {
			trace := c.Call("tracePath", map[string]string{"from": from.Name, "to": to}).Get("data")
			wantEqual(t, trace.Get("conclusion").Str, trace.Get("outcome").Str, "delivered")
		}
	}
	for _, host := range sim.DemoNetwork().Hosts() {
		wantFields(t, c.Call("locateAddress", `{"address":"`+host.IP+`"}`).Get("data"), "locations.#.port="+`["`+host.Port+`"]`, "locations.0.mac="+host.MAC)
	}

	t.Run("a source goes with its scope", func(t *testing.T) {
		all := s.Client("/mcp?groups=all", n.Key(everyScope, "--demo")).Call("getTimeline", `{"selector":"agg-1,agg-3"}`).Raw
		wantText(t, all, `"type":"command"`, `"type":"cutover"`, "hello-interval", "lena", "!Left out")
		blind := s.Client("/mcp?groups=all", n.Key("ne:read", "--demo"))
		wantText(t, blind.Call("getTimeline", nil).Raw, "alarms:read", "config:read", "biz-monitor:read", "admin:users", "!hello-interval", "!lena", "!replace-agg-1", `!"type":"command"`)
		wantText(t, blind.Call("assessImpact", nil).Raw, "alarms:read")
		blind.Fail("insufficient_scope", "findRootCauses", nil)
		blind.Fail("insufficient_scope", "getShiftReport", nil)
		user := s.Client("/mcp?groups=all", n.Key("ne:read,alarms:read", "--demo"))
		wantText(t, user.Call("findRootCauses", `{"at":"-5h"}`).Raw+user.Call("getShiftReport", nil).Raw, "config_change", "config:read", "!hello-interval")
		wantText(t, s.Client("/mcp", n.Key("alarms:read", "--demo")).Call("runNmsDiagnostics", nil).Raw, "root_causes_unknown", `!"root_causes"`)
	})
	t.Run("prompts", func(t *testing.T) {
		wantText(t, c.RPC("prompts/get", `{"name":"triage","arguments":{"selector":"area=north","symptom":"slow"}}`).Body, "findRootCauses", "area=north", "slow")
		wantText(t, c.RPC("prompts/get", `{"name":"shift_handover"}`).Body, "getShiftReport", "-12h")
		wantText(t, c.RPC("prompts/get", `{"name":"maintenance_check","arguments":{"target":"agg-1"}}`).Body, "assessImpact", "agg-1")
		wantText(t, c.RPC("completion/complete", `{"ref":{"type":"ref/prompt","name":"triage"},"argument":{"name":"selector","value":"dc-1,co"}}`).Body, "dc-1,core-2", "!agg")
	})
	t.Run("commands", func(t *testing.T) {
		for command, want := range map[string]string{"causes": "core-1> show", "impact core-2 --link agg-3,acc-1": "Would be cut off: 2", "timeline core-1 --since 1h": "(×66)",
			"locate 172.16.9.11": "access_port", "trace edge-1 172.16.3.5": "agg-1 discards", "shift --lang zh": "未恢复: 1"} {
			wantText(t, n.Run(append(strings.Fields(command), "--demo", "--table")...), want)
		}
		wantFields(t, n.JSON("causes", "--demo"), "incidents.0.alarm_count=400")
	})
}

func TestIncidentsFromFilesAlone(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		n.Run("call") // begins the installation
		wantText(t, n.Run("causes")+n.Run("impact"), "doesn't show that all is well", "no alarm source", "knows no links")
		n.Run("import", "links", n.Write("links.csv", smallLinks))
		rows := "host_name,severity,event_type,object_name,time_created\n"
		for _, a := range []struct {
			row string
			ago time.Duration
		}{
			{"bj-agg-1,critical,NE unreachable,", 8 * time.Minute}, {"北京-<b>,critical,NE unreachable,", 7 * time.Minute}, {"core-2,major,Link down,TenGigE0/3", 10 * time.Minute},
			{"core-1,major,Link down,Te0/3", 9 * time.Minute}, {"sh-acc-1,major,Link down,GE0/1", 30 * 24 * time.Hour}, {"sh-acc-2,major,Link down,GE0/1", 30 * 24 * time.Hour},
			{"stray,minor,Fan failed,fan 1", time.Minute},
		} {
			rows += a.row + "," + time.Now().Add(-a.ago).Format(time.RFC3339) + "\n"
		}
		n.Run("import", "alarms", n.Write("alarms.csv", rows))
		causes := n.JSON("causes")
		wantFields(t, causes, "incident_count=1", "incidents.0.cause.kind=device_down", `incidents.0.cause.devices=["bj-agg-1"]`, "incidents.0.alarm_count=4",
			"incidents.0.cut_off_count=1", "older_incident_count=1", "noise.fan=1")
		wantText(t, causes.Get("unknown").Raw, "No alarm feed is live", "stray")
		wantFields(t, n.JSON("causes", "sh-*", "--since", "1y"), "incident_count=1", `incidents.0.cause.ports=["sh-acc-1:GE0/1","sh-acc-2:GE0/1"]`)
		wantFields(t, n.JSON("timeline", "stray,core-2"), `items.#.device=["stray","core-2"]`)
		wantFields(t, n.JSON("shift"), "still_open.count=2", "broke.count=1")
		wantFields(t, n.JSON("impact", "北京-<b>"), "verdict=unknown", "already_isolated_count=2")
		wantFields(t, n.JSON("trace", "core-1", "10.0.0.1"), "outcome=unknown")
	})
}

func TestWhichEndIsAtFault(t *testing.T) {
	t.Parallel()
	n, network := netxtest.New(t, ""), sim.Generate(6, "cisco_xe")
	n.Routers(network.Routers()...)
	n.Run("collect")
	network.ChangePort("core-1", "agg-1", func(p *sim.Port) { p.MTU = 1400 })
	network.ChangePort("acc-2", "agg-2", func(p *sim.Port) { p.Hello, p.RxPower = 5, -31 })
	n.Run("collect")
	incidents := n.JSON("causes").Get("incidents")
	wantFields(t, incidents, `#.cause.kind=["adjacency_down","adjacency_down"]`)
	wantText(t, incidents.Get(`#(cause.devices.0=="agg-1").evidence`).Raw, "differ in MTU", "core-1 has 1400")
	wantFields(t, incidents.Get(`#(cause.devices.0=="acc-2")`), "cause.faulty_end=acc-2")
	wantText(t, n.Run("timeline", "core-1", "--types", "state"), "mtu 1500 → 1400")

	network.SetRouter("agg-2", false)
	n.Try("", "collect")
	wantFields(t, n.JSON("causes"), "incidents.0.cause.kind=device_down", `incidents.0.cause.devices=["agg-2"]`, "incidents.0.confidence=high")
}

func TestInsightOnRealRouters(t *testing.T) {
	t.Parallel()
	f := serveFed(t, "", nil)
	_, text, _ := net.SplitHostPort(f.address("syslog"))
	port, _ := strconv.Atoi(text)
	lab, n := labtest.UpWithSyslog(t, port), f.n
	n.Run("import", "devices", lab.DevicesCSV)
	n.Run("import", "links", lab.LinksCSV)
	f.until("the devices to be known", func() bool { f.log(lab.Devices[0].Host, "hello there"); return f.feed("syslog").Received > 0 })
	s := n.Serve()
	c := s.Client("/mcp?groups=insight", s.Token)
	agree := func(r1ToR2 string, addresses ...string) {
		t.Helper()
		n.Run("collect", "--routes")
		for _, from := range lab.Devices {
			for _, to := range addresses {
				trace := c.Call("tracePath", map[string]string{"from": from.Name, "to": to}).Get("data")
				last := trace.Get("hops|@reverse|0.device").Str
				if want := map[bool]string{true: "black_hole", false: "delivered"}[lab.Forwarding(last, to) == nil]; trace.Get("outcome").Str != want {
					t.Errorf("%s to %s: want %s in %s", from.Name, to, want, trace.Raw)
				}
				for _, hop := range trace.Get("hops").Array() {
					var ports []string
					for _, p := range hop.Get("out.#.port").Array() {
						ports = append(ports, p.Str)
					}
					if slices.Sort(ports); ports == nil && hop.Get("ends.0.outcome").Str == "delivered" {
						ports = []string{"lo"}
					}
					wantEqual(t, fmt.Sprint(hop.Get("device"), " to ", to), fmt.Sprint(ports), fmt.Sprint(lab.Forwarding(hop.Get("device").Str, to)))
				}
			}
		}
		wantFields(t, c.Call("tracePath", `{"from":"r1","to":"172.16.2.1"}`).Get("data"), "paths.#.devices="+r1ToR2)
	}
	addresses := []string{"172.16.1.1", "172.16.2.1", "172.16.3.1", "172.16.4.1", "10.255.0.1", "10.255.0.2", "10.0.23.2", "192.0.2.1"}
	agree(`[["r1","r2"]]`, addresses...)
	wantFields(t, c.Call("tracePath", `{"from":"r1","to":"10.0.23.99"}`).Get("data"), "paths.#=2")

	lab.Cut("r1", "r2")
	oneCut := []string{"incident_count=1", "incidents.0.cause.kind=link_down", `incidents.0.cause.ports=["r1:eth1","r2:eth1"]`}
	f.until("both ends to report it", func() bool {
		return strings.Count(c.Call("findRootCauses", nil).Get("data.incidents.0.evidence").Raw, " at 20") >= 2
	})
	wantFields(t, c.Call("findRootCauses", nil).Get("data"), oneCut...)
	f.until("the routes to settle", func() bool {
		return slices.Equal(slices.Concat(lab.Forwarding("r1", "172.16.2.1"), lab.Forwarding("r2", "172.16.1.1")), []string{"eth2", "eth2"})
	})
	agree(`[["r1","r3","r2"]]`, addresses...)
	wantFields(t, c.Call("findRootCauses", nil).Get("data"), oneCut...)
	wantFields(t, c.Call("assessImpact", `{"links":["r1 -- r3"]}`).Get("data"), `isolated=["r1"]`)
}
