package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
	"netx/internal/sim"
	"netx/internal/state"
)

const stateScopes = "ne:read,ne:exec,config:read,alarms:read,sql:query"

func stateClient(n *netxtest.Install, flags ...string) *netxtest.Client {
	return n.Serve(flags...).Client("/mcp?groups=ops,insight", n.Key(stateScopes))
}

// instant is now, and never a whole second, which would stand for that second's end.
func instant() string {
	return time.Now().Format("2006-01-02T15:04:05.000") + "5" + time.Now().Format("Z07:00")
}

func collectedAlarms(c *netxtest.Client) string {
	return c.Call("sqlQueryNms", `{"sql":"SELECT host_name || ' ' || kind FROM ume_alarms_current ORDER BY 1"}`).Get("data.rows.#.0").Raw
}

func TestStateOfRealRoutersThroughAJumpHost(t *testing.T) {
	t.Parallel()
	lab, n := labtest.Up(t), netxtest.New(t, "")
	jump, key := lab.JumpHost()
	n.Run("import", "devices", lab.DevicesCSV)
	n.Run("device", "set", "*", "--jump-host", fmt.Sprintf("%s@%s:%d", jump.Username, jump.Host, jump.Port), "--jump-key-file", n.Write("jump", string(key)))
	wantEqual(t, "collected", n.JSON("collect", "--routes").Get("collected").Int(), 4)
	c, before := stateClient(n), instant()
	neighbours := func(at string) gjson.Result {
		return c.Call("queryNetworkState", map[string]any{"table": "ospf_neighbors", "selector": "r1", "sort": "neighbor_id", "at": at}).Get("data")
	}
	const both, ids = `["10.255.0.2","10.255.0.3"]`, "items.#.neighbor_id"
	wantEqual(t, "r1's neighbours", neighbours("").Get(ids).Raw, both)
	wantText(t, c.Call("queryNetworkState", `{"table":"routes","selector":"r1","filters":["prefix=172.16.4.9"]}`).Raw, `"172.16.4.0/24"`, `"bgp"`)
	wantText(t, c.Call("searchOutputs", `{"query":"key","tables":["config"]}`).Raw, `"devices_matched":3`, "!"+labtest.OSPFKey)
	wantEqual(t, "hits for the key", c.Call("searchOutputs", map[string]any{"query": labtest.OSPFKey}).Get("data.total").Int(), 0)
	wantEqual(t, "alarms", collectedAlarms(c), "[]")

	lab.Cut("r1", "r2")
	netxtest.Eventually(t, "r1 to lose r2", func() bool {
		n.Run("collect", "r1", "--tables", "ospf_neighbors")
		return neighbours("").Get(ids).Raw == `["10.255.0.3"]`
	})
	wantEqual(t, "r1's neighbours before", neighbours(before).Get(ids).Raw, both)
	wantEqual(t, "alarms", collectedAlarms(c), `["r1 ospf"]`)
	lab.Mend("r1", "r2")
	netxtest.Eventually(t, "the alarm to clear", func() bool {
		c.Call("refreshNetworkState", `{"selector":"r1","tables":["ospf_neighbors"]}`)
		return collectedAlarms(c) == "[]"
	})

	n.Run("device", "set", "r1", "--port", fmt.Sprint(lab.Devices[0].Port+1)) // the jump host forwards only to the lab's own ports
	out, _, status := n.Try("", "collect")
	wantEqual(t, "exit status", status, 1)
	wantText(t, out, `"collected":3`, `"failed":1`, `"device":"r1"`, "jump_failed")
	old := neighbours("")
	wantEqual(t, "r1's old neighbours", old.Get(ids).Raw, both)
	wantText(t, old.Get("items.0").Raw, `"stale":true`, `"collected_at":"2`, `"data_age_s":`)
	wantText(t, old.Get("coverage").Raw, `"current":0`, `"stale":1`, "warning", "jump_failed")
}

func TestStateIsQueriedSearchedAndCompared(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		network := sim.DemoNetwork()
		routers := n.Routers(network.Routers()...)
		c := stateClient(n)
		query := func(arguments string) gjson.Result { return c.Call("queryNetworkState", arguments).Get("data") }
		wantText(t, query(`{"table":"facts"}`).Raw, `"total":0`, `"unknown":11`, "warning", "not_collected")
		wantText(t, c.Call("sqlQueryNms", `{"sql":"SELECT COUNT(*) FROM facts"}`).Raw, "has not been collected")
		network.Configure("acc-1", "snmp-server community first-Secret RW")
		wantEqual(t, "collected", c.Call("refreshNetworkState", nil).Get("data.collected").Int(), 11)
		first := instant()

		t.Run("queries", func(t *testing.T) {
			for _, table := range parse.Tables {
				if text := c.Call("queryNetworkState", map[string]any{"table": table.Name}).Raw; len(text) > 9500 {
					t.Errorf("%s takes %d bytes", table.Name, len(text))
				}
			}
			wantText(t, query(`{"table":"routes"}`).Raw, `"total":0`, `"unknown":11`)
			for filters, want := range map[string]string{
				`["admin=up","oper=DOWN"]`: `["agg-1","core-1"]`, `["interface=te0/0/0/2","platform=cisco_xr"]`: `["core-1"]`,
				`"addresses=10.0.2.0/30"`: `["agg-1","core-1"]`, `"addresses=10.0.2.2"`: `["agg-1"]`, `"mac=0200.0003.0001"`: `["agg-1"]`,
				`["description~TO CORE-1 te0/0/0/2","device!=core-1|core-2","mtu>=1500"]`: `["agg-1"]`,
				`["interface~Te0/0/0/2","device=CORE-1"]`:                                 `["core-1"]`, `"mac~0200.0003.0001"`: `["agg-1"]`, `"description='a or mtu=1'"`: `[]`,
			} {
				wantEqual(t, filters, query(`{"table":"interfaces","filters":`+filters+`}`).Get("items.#.device").Raw, want)
			}
			wantText(t, query(`{"table":"interfaces","filters":["crc_errors<0"]}`).Raw, `"total":0`, `"undecided":`)
			wantText(t, query(`{"table":"interfaces","filters":["crc_errors!=0","platform=frr"]}`).Raw, `"total":0`, `"undecided":`)
			wantText(t, query(`{"table":"interfaces","filters":["interface=Gi9/9"]}`).Get("values_seen.interface").Raw, `"…"]`)
			wantEqual(t, "a slip", query(`{"table":"ospf_neighbors","filters":["state=ful"]}`).Get("values_seen").Raw, `{"state":["full"]}`)
			wantEqual(t, "counts", query(`{"table":"ospf_neighbors","count_by":["state"]}`).Get("items").Raw, `[{"state":"full","count":34}]`)
			var paged []string
			for offset := int64(0); paged == nil || offset > 0; {
				page := query(fmt.Sprintf(`{"table":"interfaces","sort":"-mtu","offset":%d}`, offset))
				for _, row := range page.Get("items").Array() {
					paged = append(paged, row.Raw)
				}
				offset = page.Get("next_offset").Int()
			}
			wantEqual(t, "pages", "["+strings.Join(paged, ",")+"]", query(`{"table":"interfaces","sort":"-mtu","limit":1000}`).Get("items").Raw)
			for arguments, code := range map[string]string{
				`"filters":["status=down"]`: "unknown_column", `"filters":["oper is down"]`: "invalid_filter", `"filters":["oper=down,admin=up"]`: "invalid_filter",
				`"filters":["mtu>big"]`: "invalid_filter", `"filters":["oper>up"]`: "invalid_filter", `"sort":"x"`: "unknown_column",
				`"filters":["admin=down or oper=down"]`: "invalid_filter", `"filters":["admin=up oper=down"]`: "invalid_filter", `"filters":["oper=down|admin=down"]`: "invalid_filter",
				`"filters":["oper=not up"]`: "invalid_filter", `"filters":["description~x AND mtu>1"]`: "invalid_filter", `"filters":["device=core1"]`: "invalid_filter",
				`"at":"2999-01-01"`: "invalid_argument", `"selector":"cor-1"`: "managed_ne_not_found",
			} {
				c.Fail(code, "queryNetworkState", `{"table":"interfaces",`+arguments+`}`)
			}
			sql := c.Call("sqlQueryNms", `{"sql":"SELECT i.device, f.status, i.mtu FROM interfaces i JOIN facts f USING (device) WHERE oper = 'DOWN' ORDER BY 1"}`)
			wantText(t, sql.Raw, `[["agg-1","current",1500],["core-1","current",1514]]`, "current for 11 of 11")
		})

		t.Run("configurations", func(t *testing.T) {
			network.Tick()
			wantEqual(t, "changes", c.Call("refreshNetworkState", nil).Get("data.changed").Raw, "{}")
			config, _ := network.Output("acc-1", "show running-config")
			routers["acc-1"].SetOutput("show running-config", strings.Replace(config, "first-Secret", "other-Secret", 1))
			for i := range 400 {
				network.Configure("dc-1", fmt.Sprintf("ip route 192.0.%d.0/24 null0 name a-rather-long-name", i))
			}
			c.Call("refreshNetworkState", `{"tables":["config"]}`)
			diffs, arguments := map[string]string{}, map[string]any{"from": first}
			for more := true; more; {
				page := c.Call("diffConfig", arguments)
				if wantText(t, page.Raw, `"changed":2,"unchanged":8`, "!-Secret"); len(page.Raw) > 9500 {
					t.Errorf("a page takes %d bytes", len(page.Raw))
				}
				for _, item := range page.Get("data.items").Array() {
					diffs[item.Get("device").Str] += item.Get("diff").Str + "\n"
				}
				more, arguments["offset"], arguments["line"] = page.Get("data.next").Exists(), page.Get("data.next_offset").Int(), page.Get("data.next_line").Int()
			}
			wantText(t, diffs["acc-1"], "+snmp-server community [REDACTED] RW  <-- secret changed")
			wantEqual(t, "added routes", strings.Count(diffs["dc-1"], "\n+ip route 192.0."), 400)
			wantText(t, c.Call("diffConfig", nil).Raw, `"changed":2,"unchanged":0`, `"history_starts_later":{"count":10`)
			wantText(t, c.Call("diffConfig", map[string]any{"from": instant()}).Raw, `"unchanged":0`, "not_collected_since")

			search := func(arguments map[string]any) gjson.Result { return c.Call("searchOutputs", arguments).Get("data") }
			wantText(t, search(map[string]any{"query": `^IP route 192\.0\.3\d\.`, "regex": true}).Raw, `"total":10,"devices_matched":1`)
			wantText(t, search(map[string]any{"query": `192\.0\.3`}).Raw, `"total":0`, "regex=true")
			wantEqual(t, "hits before", search(map[string]any{"query": "rather-long", "at": first}).Get("total").Int(), 0)
			wantEqual(t, "devices without", search(map[string]any{"query": "rather-long", "without": true, "tables": "config", "selector": "dc-*,agg-2"}).Get("items").Raw, `[{"device":"dc-2"}]`)
			c.Fail("invalid_argument", "searchOutputs", `{"query":"a)(b","regex":true}`)
		})

		t.Run("alarms", func(t *testing.T) {
			wantEqual(t, "alarms", collectedAlarms(c), "[]")
			network.SetPeer("acc-1", "core-1", false)
			routers["dc-2"].Close()
			wantText(t, c.Fail("collection_incomplete", "refreshNetworkState", nil).Raw, `"collected":10`, `"device":"dc-2","error":"connect_failed"`)
			wantEqual(t, "alarms", collectedAlarms(c), `["acc-1 bgp","core-1 bgp","dc-2 unreachable"]`)
			wantText(t, query(`{"table":"facts","selector":"dc-2"}`).Get("items.0").Raw, `"hostname":"dc-2"`, `"stale":true`)
			network.SetPeer("acc-1", "core-1", true)
			c.Call("refreshNetworkState", `{"selector":"acc-1"}`)
			wantEqual(t, "alarms", collectedAlarms(c), `["core-1 bgp","dc-2 unreachable"]`)
		})
	})
}

func TestTheScheduleNoticesAFaultByItself(t *testing.T) {
	t.Parallel()
	n, network := netxtest.New(t, ""), sim.Generate(4, "frr")
	n.Routers(network.Routers()[0])
	c := stateClient(n, "--collect-every", "1s")
	netxtest.Eventually(t, "a collection", func() bool {
		return c.Call("queryNetworkState", `{"table":"ospf_neighbors"}`).Get("data.total").Int() == 3
	})
	network.SetLink("core-1", "agg-1", false)
	netxtest.Eventually(t, "an alarm", func() bool { return strings.Contains(collectedAlarms(c), "core-1 ospf") })
}

func TestADeadDaemonIsNoAllClear(t *testing.T) {
	t.Parallel()
	n, network := netxtest.New(t, ""), sim.Generate(4, "frr")
	router := n.Routers(network.Routers()[0])["core-1"]
	c := stateClient(n)
	n.Run("collect")
	commands := state.Commands(vendors.ByID("frr"), parse.BGPNeighbors)
	for _, command := range commands {
		router.SetOutput(command, "bgpd is not running\n")
	}
	for range 2 {
		n.Run("collect")
		wantEqual(t, "alarms", collectedAlarms(c), `["core-1 bgp","core-1 bgp","core-1 bgp"]`)
	}
	for _, command := range commands {
		output, _ := network.Output("core-1", command)
		router.SetOutput(command, output)
	}
	n.Run("collect")
	wantEqual(t, "alarms", collectedAlarms(c), "[]")
}

func TestWhatWasNotCollectedIsNoSuccess(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Routers(sim.Generate(4, "frr").Routers()[:2]...)
	refusedWith(t, n, "nothing was collected", "collect", "--tables", "arp")
	wantEqual(t, "commands", n.JSON("audit").Get(`items.#(action=="command")#|#`).Int(), 0)
	for _, collect := range [][]string{{"collect", "core-1"}, {"collect", "--tables", "facts"}} {
		n.Run(collect...)
		wantText(t, n.Run("doctor"), "never collected in full: 1 of 2")
	}

	n.Run("device", "set", "core-2", "--platform", "huawei_vrp")
	n.Try("", "collect")
	wantText(t, n.Run("call", "queryNetworkState", `{"table":"arp"}`), `"unknown":1`)
	n.Run("device", "set", "core-2", "--platform", "frr")
	n.Run("collect")
	wantText(t, n.Run("call", "queryNetworkState", `{"table":"arp"}`), `"unsupported":2`)
	wantText(t, n.Run("doctor"), "The last collection of every table worked")
}

func TestStateToolsKeepToScopesAndLimits(t *testing.T) {
	t.Parallel()
	n, fleet := netxtest.New(t, ""), sim.Generate(4, "cisco_ios").Routers()
	fleet[3].Quirks.Delay = time.Minute
	routers, s := n.Routers(fleet...), n.Serve()
	reader := s.Client("/mcp?groups=insight", n.Key("ne:read"))
	for tool, scope := range map[string]string{"searchOutputs": "config:read", "diffConfig": "config:read", "refreshNetworkState": "ne:exec"} {
		reader.Fail("insufficient_scope:"+scope, tool, nil)
	}
	text, _ := s.Client("/mcp", n.Key("sql:query")).Try("sqlQueryNms", `{"sql":"SELECT * FROM arp"}`)
	wantText(t, text, "ume_table_not_allowed:arp", "ne:read")
	limited := s.Client("/mcp?groups=insight", n.Key("ne:exec", "--selector", "core-1"))
	wantEqual(t, "devices", limited.Call("refreshNetworkState", nil).Get("data.devices").Int(), 1)
	limited.Fail("managed_ne_not_found", "refreshNetworkState", `{"selector":"core-2"}`)
	wantEqual(t, "logins beyond the limit", routers["core-2"].Attempts(), 0)

	all := s.Client("/mcp?groups=insight", n.Key("ne:exec"))
	for range 3 {
		wantEqual(t, "pending", all.Call("refreshNetworkState", `{"selector":"agg-2","wait_sec":1}`).Get("data.pending").Int(), 1)
	}
	all.Fail("collection_busy", "refreshNetworkState", nil)
	s.Kill()
}

func TestReplicasCollectEachDeviceOncePerPeriod(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, dbtest.PostgresURL(t))
	routers := n.Routers(sim.Generate(12, "frr").Routers()...)
	flags := []string{"--collect-every", "10y"} // so that no turn comes again within the test
	first, c := n.Serve(flags...), stateClient(n, flags...)
	current := func(want int64) {
		netxtest.Eventually(t, "the schedule", func() bool {
			return c.Call("queryNetworkState", `{"table":"facts"}`).Get("data.coverage.current").Int() == want
		})
	}
	current(12)
	first.Stop()
	n.Routers(sim.Generate(13, "frr").Routers()[12])
	current(13)
	for name, r := range routers {
		wantEqual(t, name+"'s logins", r.Logins(), 1)
	}
}

func TestExecParsesAndMatches(t *testing.T) {
	t.Parallel()
	n, network := netxtest.New(t, ""), sim.Generate(30, "cisco_ios")
	network.SetPeer("acc-7", "core-1", false)
	routers := n.Routers(network.Routers()...)
	c := stateClient(n)
	table := `"commands":["show ip bgp summary"]`
	one := c.Call("execManagedNe", `{"ne_id":"acc-7","parse":true,`+table+`}`).Get("data")
	wantEqual(t, "rows", one.Get("parsed.0.rows.#.remote_as").Raw+one.Get("output").Str, "[64500,64500]")
	down := `{"selector":"*","parse":true,"match":"!\"state\":\"established\"",` + table
	whole := c.Call("execManagedNe", down+`,"async":false}`).Get("data")
	job := c.Call("getNeExecJob", map[string]any{"job_id": c.Call("execManagedNe", down+"}").Get("job_id").Str, "wait_sec": 45}).Get("data.result")
	for _, batch := range []gjson.Result{whole, job} {
		wantEqual(t, "summary", batch.Get("summary").Raw, `{"total":30,"ok":30,"failed":0,"unmatched":28}`)
		wantEqual(t, "devices", batch.Get("results.#.ne_id").Raw+batch.Get("results.#.parsed.0.rows.#").Raw, `["acc-7","core-1"][1,1]`)
	}
	wantText(t, c.Call("execManagedNe", `{"ne_id":"acc-7","match":"ROUTER ident",`+table+`}`).Get("data.output").Str, "router identifier", "!Neighbor")

	page, rows := c.Call("execManagedNe", `{"ne_id":"core-1","parse":true,"max_bytes":2000,`+table+`}`).Get("data"), int64(0)
	for id := page.Get("job_id").Str; ; {
		if rows += page.Get("parsed.0.rows.#").Int(); !page.Get("truncated").Bool() {
			break
		}
		page = c.Call("getNeExecJob", map[string]any{"job_id": id, "offset": page.Get("next_offset").Int(), "max_bytes": 2000}).Get("data.result")
	}
	wantEqual(t, "core-1's peers", rows, 29)

	for _, remark := range []string{"% BGP not active", "% VRF nope not found", "Info: The peer does not exist."} {
		routers["acc-1"].SetOutput("show ip bgp summary", remark+"\n")
		for _, asked := range []string{`"match":"Idle",` + table, `"commands":["show ip bgp summary | include Idle"]`} {
			wantText(t, c.Call("execManagedNe", `{"selector":"acc-1","async":false,`+asked+`}`).Get("data").Raw, remark, `"ne_id":"acc-1"`, "!unmatched")
		}
	}
	routers["acc-1"].SetOutput("show ip bgp summary", "something else\nentirely\n")
	wantText(t, c.Fail("output_unrecognised", "execManagedNe", `{"ne_id":"acc-1","parse":true,"match":"idle",`+table+`}`).Get("data.output").Str, "entirely")
	sent := len(routers["acc-1"].Received())
	c.Fail("invalid_argument", "execManagedNe", `{"ne_id":"acc-1","parse":true,"commands":["show ip bgp summary | include 10"]}`)
	c.Fail("invalid_argument", "execManagedNe", `{"ne_id":"acc-1","match":"(",`+table+`}`)
	wantEqual(t, "lines sent", len(routers["acc-1"].Received()), sent)
}

func TestAProfileReachesOnlyItsRanges(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		r := sim.Generate(4, "cisco_ios").Routers()[0]
		r.Username, r.Password = "shared", "shared-Pass-1"
		router, err := sim.Start(r)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(router.Close)
		nes := func(rows string) { n.Run("import", "nes", n.Write("nes.csv", "ne_id,host_name,ip_address\n"+rows)) }
		nes("u1,inside," + router.Host + "\nu2,outside,127.0.0.2\nu3,by-name,localhost\n")
		login := []string{"profile", "set", "metro", "--platform", "cisco_ios", "--username", "shared", "--port", fmt.Sprint(router.Port), "--password-stdin"}
		for _, ranges := range [][]string{nil, {"--ranges", "0.0.0.0/0"}} {
			_, stderr, _ := n.Try(r.Password, slices.Concat(login, ranges)...)
			wantText(t, stderr, "address range")
		}
		wantText(t, n.Pipe(r.Password, append(login, "--ranges", router.Host)...), `"added":1`)
		wantText(t, n.Run("profile", "list")+n.Run("audit"), `"devices":1`, "setProfile", "!"+r.Password)

		s := n.Serve()
		c := s.Client("/mcp?groups=ops,insight", n.Key(stateScopes))
		exec := func(id string) string { return `{"nms_ne_id":"` + id + `","commands":["show version"]}` }
		wantEqual(t, "targets", c.Call("listCliTargets", `{"source":"nms"}`).Get("data.items.#.cli_profile_ready").Raw, "[true,false,false]")
		wantEqual(t, "device", c.Call("execManagedNe", exec("u1")).Get("data.device.name").Str, "inside")
		c.Fail("cli_profile_not_ready", "execManagedNe", exec("u2"))
		c.Fail("cli_profile_not_ready", "execManagedNe", exec("u3"))
		wantEqual(t, "collected", n.JSON("collect").Get("collected").Int(), 1)
		s.Client("/mcp", n.Key("ne:exec", "--selector", "in*")).Fail("device_not_permitted", "execManagedNe", exec("u1"))
		s.Client("/mcp", n.Key("ne:exec", "--selector", "tag=profile:metro")).Call("execManagedNe", exec("u1"))
		_, stderr, _ := n.Try("", "device", "set", "inside", "--host", "127.0.0.2")
		wantText(t, stderr, "device_from_profile")
		_, stderr, _ = n.Try("", "import", "devices", n.Write("own.csv", "name,host,platform,username\ninside,127.0.0.2,cisco_ios,shared\n"))
		wantText(t, stderr, "no password")

		names := func() string { return n.JSON("device", "list").Get("items.#.name").Raw }
		nes("u1,inside,127.0.0.2\n")
		wantEqual(t, "devices once it has left the range", names(), "[]")
		nes("u1,renamed," + router.Host + "\n")
		wantEqual(t, "devices once it is back", names(), `["renamed"]`)
		wantText(t, n.Run("call", "queryNetworkState", `{"table":"facts"}`), `"total":1`)
		wantText(t, n.Run("profile", "remove", "metro"), `"removed":1`)
	})
}

func TestTheDemoHasStateAndHistory(t *testing.T) {
	t.Parallel()
	s := netxtest.New(t, "").Serve("--demo")
	c := s.Client("/mcp?groups=ops,insight", s.Token)
	wantEqual(t, "devices with routes", c.Call("queryNetworkState", `{"table":"routes","count_by":["device"]}`).Get("data.groups").Int(), 11)
	wantText(t, c.Call("diffConfig", nil).Get("data.items.0").Raw, `"added":3,"removed":0`, `+ description `, `+ip http server`)
}
