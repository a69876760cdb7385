package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/xuri/excelize/v2"

	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// cutoverReport runs `netx cutover report`, whose status must follow its verdict, and lists its red rows.
func cutoverReport(t *testing.T, n *netxtest.Install, args ...string) (report gjson.Result, reds []string) {
	t.Helper()
	out, said, status := n.Try("", append([]string{"cutover", "report"}, args...)...)
	if report = gjson.Parse(out); !report.Get("verdict").Exists() || (status == 0) != (report.Get("verdict").Str == "accepted") {
		t.Fatalf("status %d: %s%s", status, out, said)
	}
	for _, f := range report.Get("worst").Array() {
		reds = append(reds, fmt.Sprint(f.Get("verdict"), " ", f.Get("sheet_id"), " ", f.Get("device"), " ", f.Get("key")))
	}
	return report, reds
}

func TestMaintenanceOnRealRouters(t *testing.T) {
	t.Parallel()
	lab, n := labtest.Up(t), netxtest.New(t, "")
	n.Run("import", "devices", lab.DevicesCSV)
	n.Run("cutover", "create", "night", "--before", "*", "--after", "*")
	check := func(verdict string, holds func(reds []string) bool) (report gjson.Result) {
		t.Helper()
		netxtest.Eventually(t, verdict, func() bool {
			n.Try("", "cutover", "capture", "night", "after")
			var reds []string
			report, reds = cutoverReport(t, n, "night")
			t.Log(report.Get("reasons"), reds)
			return report.Get("verdict").Str == verdict && holds(reds)
		})
		return report
	}
	netxtest.Eventually(t, "a steady lab", func() bool {
		n.Run("cutover", "capture", "night", "before", "--again")
		n.Run("cutover", "capture", "night", "after")
		report, _ := cutoverReport(t, n, "night")
		return report.Get("accepted").Bool() && !strings.Contains(report.Raw, "New,")
	})

	// With a port that nothing listens on, r4 can't be reached and goes on routing.
	r4 := lab.Devices[3]
	n.Run("device", "set", r4.Name, "--port", "1")
	report := check("unknown", func(reds []string) bool { return reds == nil })
	wantText(t, report.Raw, "Unknown on r4", "current_missing", "aren't counted as lost", "!Lost")
	n.Run("device", "set", r4.Name, "--port", fmt.Sprint(r4.Port))
	check("accepted", func(reds []string) bool { return reds == nil })

	lab.Cut("r1", "r2")
	check("rejected", func(reds []string) bool {
		has := func(start string) bool {
			return slices.ContainsFunc(reds, func(red string) bool { return strings.HasPrefix(red, start) })
		}
		return has("anomaly interface_brief r1 ") && has("anomaly interface_brief r2 ") && has("lost ospf_neighbor r1 10.255.0.2|") &&
			has("lost ospf_neighbor r2 10.255.0.1|") && !has("lost ospf_neighbor r3")
	})
}

// startReplacement starts some routers of a replacement, and returns the function that does the work.
func startReplacement(n *netxtest.Install, move *sim.Replacement, names ...string) (work func()) {
	var routers []sim.Router
	for _, name := range names {
		routers = append(routers, move.Router(name, false))
	}
	running := n.Routers(routers...)
	return func() {
		for _, name := range names {
			for command, text := range move.Router(name, true).Outputs {
				running[name].SetOutput(command, text)
			}
		}
	}
}

func TestACiscoToHuaweiMoveWithSeededFaults(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n, move := netxtest.New(t, url), sim.DemoReplacement()
		var networks []string
		for i := range 30 {
			networks = append(networks, fmt.Sprintf("198.18.%d.0", i))
		}
		move.Before.Announce("acc-2", networks...)
		move.After.Announce("acc-2", networks[1:]...)
		move.After.SetMAC("10.0.13.2", "00:00:5e:00:53:ee")
		move.After.SetPeer("agg-1", "core-2", false)
		move.After.ChangePort("acc-2", "agg-4", func(p *sim.Port) { p.RxPower = -11 })
		move.After.Tick()
		work := startReplacement(n, move, "agg-1-old", "agg-1", "acc-2")

		n.Run("cutover", "create", "CHG-1", "--before", "agg-1-old,acc-2", "--after", "agg-1,acc-2", "--port-map", n.Write("ports.csv", move.PortMap()))
		_, said, _ := n.Try("", "cutover", "capture", "CHG-1", "after")
		wantText(t, said, "baseline_missing")
		n.Run("cutover", "capture", "CHG-1", "before")
		wantEqual(t, "preflight", n.JSON("cutover", "preflight", "CHG-1").Get("ready").Bool(), true)
		report, _ := cutoverReport(t, n, "CHG-1")
		wantEqual(t, "before the work", report.Get("verdict").Str, "not_checked")
		work()
		shown, said, status := n.Try("", "--table", "cutover", "capture", "chg-1", "after")
		wantText(t, shown+said, "CHG-1: Not accepted", "exit status is no verdict")
		wantEqual(t, "the status of a whole capture", status, 0)
		page, book := filepath.Join(n.Dir, "report.html"), filepath.Join(n.Dir, "report.xlsx")
		cutoverReport(t, n, "CHG-1", "-o", book)
		report, reds := cutoverReport(t, n, "CHG-1", "-o", page)
		wantEqual(t, "the red rows", strings.Join(reds, "\n"), `anomaly optical_brief acc-2 GigabitEthernet1/0/2
anomaly arp agg-1-old → agg-1 10.0.13.2|GigabitEthernet0/3|default
lost bgp_peer.ipv4 agg-1-old → agg-1 ipv4|default|10.255.0.2|64500
lost ip_route agg-1-old → agg-1 default|198.18.0.0/24
lost ip_route acc-2 default|198.18.0.0/24`)
		wantText(t, report.Raw, "!New,")
		html, err := os.ReadFile(page)
		wantText(t, string(html), "Not accepted", "198.18.0.0/24 [200/0] via", "0000-5e00-53ee", "!<script", "!http")
		workbook, errBook := excelize.OpenFile(book)
		if err != nil || errBook != nil {
			t.Fatal(err, errBook)
		}
		rows, _ := workbook.GetRows("Findings")
		wantText(t, fmt.Sprint(rows), "default|198.18.0.0/24", "No such row.")

		s := n.Serve()
		c := s.Client("/mcp", n.Key("biz-monitor:read"))
		small := func(tool string, arguments map[string]any) gjson.Result {
			t.Helper()
			answer := c.Call(tool, arguments)
			if len(answer.Raw) > 10000 {
				t.Errorf("%s gave %d bytes", tool, len(answer.Raw))
			}
			return answer.Get("data")
		}
		listed := small("listBizMonitors", map[string]any{"q": "HUAWEI"})
		project := listed.Get("projects.0")
		board := small("getBizMonitorBoard", map[string]any{"batch_id": project.Get("batch_id").Str})
		wantEqual(t, "the board starts with its verdict", strings.HasPrefix(board.Raw, `{"verdict":"rejected","reasons":["Lost: 1 bgp_peer.ipv4, 2 ip_route."`), true)
		wantEqual(t, "outside the plan", board.Get("run.summary.anomaly_outside_expect").Int(), 2)
		wantText(t, small("getBizMonitorContext", map[string]any{"task_id": project.Get("old_task_id").Str}).Raw, `"before_if":"GigabitEthernet0/1"`, "show ip route")
		wantEqual(t, "captures", small("listBizMonitorBatches", map[string]any{"task_id": project.Get("new_task_id").Str}).Get("collect_batches.#").Int(), 2)
		wantEqual(t, "runs", small("listBizMonitorBatches", map[string]any{"project_id": "CHG-1", "include_runs": true}).Get("cutover_batches.0.runs.0.anomaly").Int(), 5)
		wantEqual(t, "tickets", small("listBizMonitorReds", map[string]any{"project_id": project.Get("id").Str}).Get("open_count").Int(), 5)
		wantText(t, small("getBizMonitorDiffs", map[string]any{"run_id": board.Get("run.id").Str}).Get("next").Str, "offset=")

		// Every red leads to its raw lines, or to an output that lacks them, on both sides.
		diffs := c.Call("getBizMonitorDiffs", map[string]any{"run_id": board.Get("run.id").Str, "color": "red", "limit": 100}).Get("data.items").Array()
		wantEqual(t, "red rows", len(diffs), 5)
		for _, d := range diffs {
			for _, side := range []gjson.Result{d.Get("evidence.old"), d.Get("evidence.new")} {
				where := map[string]any{"batch_id": side.Get("collect.batch_id").Str}
				wantEqual(t, "failed commands", small("getBizCollectBatch", where).Get("command_stats.failed").Int(), 0)
				if where["command_id"] = side.Get("command.command_id").Str; side.Get("absent").Bool() {
					where["q"] = side.Get("q").Str
					wantEqual(t, d.Get("old_key").Str, small("getBizCollectCommandRaw", where).Get("match_count").Raw, "0")
					continue
				}
				where["offset"], where["limit"] = side.Get("line").Int()-1, 1
				wantEqual(t, d.Get("old_key").Str, strings.TrimSuffix(small("getBizCollectCommandRaw", where).Get("raw_text").Str, "\n"), side.Get("raw_line").Str)
			}
		}
		c.Fail("project_id_or_task_id_required", "getBizMonitorContext", nil)
		c.Fail("task_not_found", "getBizMonitorContext", map[string]any{"task_id": "x"})
		c.Fail("project_not_found", "listBizMonitorReds", map[string]any{"project_id": "x"})
		c.Fail("batch_not_found", "getBizMonitorBoard", map[string]any{"batch_id": "x"})
		c.Fail("run_not_found", "getBizMonitorDiffs", map[string]any{"run_id": "x"})
		c.Fail("metric_not_found", "getBizMonitorDiffs", map[string]any{"run_id": board.Get("run.id").Str, "metric_id": "routes"})
		c.Fail("command_not_found", "getBizCollectCommandRaw", map[string]any{"batch_id": diffs[0].Get("evidence.old.collect.batch_id").Str, "command_id": "x"})
		admin := n.Key("alarms:read,ne:read,biz-monitor:read,config:read,sql:query,ne:exec,ne:write,ops:write")
		for groups, count := range map[string]int{"": 40, "ops": 16, "topology": 17, "bizMonitor": 9} {
			wantEqual(t, "tools of "+groups, len(s.Client("/mcp?groups="+groups, admin).Tools()), count)
		}

		// A wave is sampled by the server while it is active, and judged in full when it is finished.
		n.Run("cutover", "wave", "start", "CHG-1", "all")
		netxtest.Eventually(t, "a fast sample", func() bool {
			board = small("getBizMonitorBoard", map[string]any{"batch_id": "CHG-1"})
			return board.Get("run.purpose").Str == "auto"
		})
		wantText(t, board.Raw, `"verdict":"in_progress"`, "Left out of fast samples: ip_route", "10.255.0.2")
		out, _, status := n.Try("", "cutover", "wave", "finish", "CHG-1", "--done")
		wantEqual(t, "finishing: "+out, status == 1 && gjson.Get(out, "red").Int() == 5, true)

		task := n.JSON("call", "create_task", `{"title": "Find the prefix"}`).Get("data.id").Str
		wantText(t, n.Run("call", "create_link", `{"item_id": "`+task+`", "target_kind": "cutover", "target": "chg-1"}`), "CHG-1: Not accepted")
		n.Run("user", "add", "planner", "--role", "user", "--scopes", "biz-monitor:read,ops:write")
		_, said, _ = n.Try("", "--user", "planner", "cutover", "capture", "CHG-1", "after")
		wantText(t, said, "ne:exec")
		_, said, _ = n.Try("", "--user", "planner", "cutover", "wave", "finish", "CHG-1")
		wantText(t, said, "ne:exec")
		n.Run("cutover", "delete", "CHG-1")
		c.Fail("run_not_found", "getBizMonitorDiffs", map[string]any{"run_id": board.Get("run.id").Str})
	})
}

func TestALimitedAccountsRejectionsAreUnknownToACutover(t *testing.T) {
	t.Parallel()
	n, spec := netxtest.New(t, ""), sim.Generate(3, "cisco_ios").Routers()[0]
	outputs := sim.Generate(3, "cisco_ios").Outputs(spec.Name)
	config := outputs["show running-config"]
	for _, command := range []string{"show running-config", "show bgp all summary", "show ipv6 neighbors"} {
		delete(outputs, command)
	}
	router := n.Routers(sim.Router{Name: spec.Name, Platform: spec.Platform, Outputs: outputs})[spec.Name]
	maintain := func(name string) gjson.Result {
		n.Run("cutover", "create", name, "--before", spec.Name)
		n.Try("", "cutover", "capture", name, "before")
		shown, _, status := n.Try("", "--table", "cutover", "capture", name, "after")
		report, _ := cutoverReport(t, n, name)
		wantText(t, shown, "Unchanged:")
		wantEqual(t, "capture's status says whether all was read", status == 0, name == "full")
		return report
	}
	wantText(t, maintain("limited").Raw, `"verdict":"unknown"`, "(arp, nd6_cache, bgp_peer)", "limited account")

	// A waiver leaves out the rejected command alone: what the table's other command showed is still judged.
	arp := outputs["show ip arp"]
	router.SetOutput("show ip arp", strings.Replace(arp, "10.0.1.2 ", "10.0.1.9 ", 1))
	n.Try("", "cutover", "capture", "limited", "after")
	wantText(t, n.Run("cutover", "waive", "limited", "--metric", "arp, nd6_cache,bgp_peer", "--reason", "It has no BGP or IPv6."), `"verdict":"rejected"`, "Lost: 1 arp")

	router.SetOutput("show running-config", config)
	wantText(t, maintain("full").Raw, `"verdict":"accepted"`, "has no parser (core-1): bgp_peer")
	for _, id := range n.JSON("cutover", "captures", "full").Get("#.id").Array() { // reading it takes another scope
		out, said, _ := n.Try("", "call", "getBizCollectCommandRaw", `{"batch_id":"`+id.Str+`","command_id":"config"}`)
		wantText(t, out+said, "command_not_found")
	}
}
