package e2e

import (
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

const checkScopes = "ne:read,scripts:read,findings:read,compliance:read"

func TestChecksFindAnAreaMismatchOnRealRouters(t *testing.T) {
	t.Parallel()
	lab, n := labtest.Up(t), netxtest.New(t, "")
	n.Run("import", "devices", lab.DevicesCSV)
	n.Run("collect")
	n.Run("collect")
	healthy := n.JSON("check", "--only", "routing", "--fail-on", "medium")
	wantText(t, healthy.Get("findings.#.severity").Raw, "!medium", "!high", "!critical")
	wantEqual(t, "r1 and r2 are compared", n.JSON("check", "--only", "ospf-area-mismatch").Get("run.passed").Int(), 3)

	lab.Configure("r1", "router ospf", "no network 10.0.0.0/19 area 0", "network 10.0.12.0/24 area 7", "network 10.0.13.0/24 area 0")
	n.Run("collect")
	out, _, status := n.Try("", "check", "--only", "ospf-area-mismatch")
	wantEqual(t, "exit status", status, 1)
	wantEqual(t, "found", gjson.Get(out, "findings.#.evidence").Raw, `["area 0.0.0.7 here; area 0.0.0.0 on r2 eth1","area 0.0.0.0 here; area 0.0.0.7 on r1 eth1"]`)
	out, _, _ = n.Try("", "check", "r1", "--only", "cleartext-secret")
	wantText(t, out, "message-digest-key 1 md5 [REDACTED]", "!"+labtest.OSPFKey)
}

func TestChecksThroughTheirDoors(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n, network := netxtest.New(t, url), sim.HardenedDemo(sim.HardeningSteps)
		n.Routers(network.Routers()...)
		for _, name := range []string{"mei", "raj", "ana"} {
			n.Pipe("a-long-Password-1", "user", "add", name, "--scopes", checkScopes, "--password-stdin")
		}
		s := n.Serve()
		const path = "/mcp?groups=insight,automation,workspace"
		admin := s.Client(path, n.Key(checkScopes+",config:read,mcp:write"))
		mei := s.Client(path, n.Key(checkScopes+",mcp:write", "--user", "mei"))
		small := func(r gjson.Result) gjson.Result {
			t.Helper()
			if len(r.Raw) > 10000 {
				t.Errorf("%d bytes: %.200s", len(r.Raw), r.Raw)
			}
			return r
		}
		wantText(t, admin.Call("query_findings", nil).Raw, `"last_run_at":null`, `"hint":"No checks`, `!"unchecked":0`, `"findings":[]`)
		_, said, status := n.Try("", "check", "--user", "raj")
		wantEqual(t, "with nothing collected: "+said, status, 1)

		n.Run("collect")
		n.Run("check", "approve", "*")
		first := small(admin.Call("runChecks", nil)).Get("data")
		wantText(t, first.Get("next").Str, "run_id="+first.Get("run.run_id").Str)
		wantEqual(t, "the planted fault", admin.Call("query_findings", `{"check":"interface-down"}`).Get("result.findings.#.device").Raw, `["agg-1","core-1"]`)
		wantText(t, admin.Call("query_findings", `{"category":"routing"}`).Raw, `"total":0`)

		network.Configure("acc-1", "snmp-server community public RW")
		network.ChangePort("core-2", "agg-1", func(p *sim.Port) { p.Area, p.Errors = "0.0.0.9", 500 })
		n.Run("collect")
		second := small(admin.Call("runChecks", nil)).Get("data")
		fresh := admin.Call("query_findings", `{"status":"new","detail":true,"limit":200}`)
		wantText(t, fresh.Raw, "snmp-server community [REDACTED] RW", "!public", "config-drift", "area 0.0.0.9 on core-2", "0 → 500")
		pci := small(admin.Call("list_compliance_scores", `{"profile_id":"pci","history":true,"rules":true}`)).Get("result.scores.0")
		wantEqual(t, "it fell", pci.Get("score").Num < pci.Get("history.1.score").Num, true)
		wantEqual(t, "why", pci.Get("last_change.moved_by.#.[rule,to,devices]").Raw, `[["default-secret","failed",["acc-1"]],["snmp-write-community","failed",["acc-1"]]]`)
		wantEqual(t, "the first run, read again", admin.Call("query_findings", fmt.Sprintf(`{"run_id":%s}`, first.Get("run.run_id").Raw)).Get("result.total").Int(), first.Get("total").Int())
		ids := map[string]bool{}
		for offset := int64(0); len(ids) == 0 || offset > 0; {
			page := small(admin.Call("query_findings", map[string]any{"offset": offset, "detail": true})).Get("result")
			for _, id := range page.Get("findings.#.id").Array() {
				ids[id.Str] = true
			}
			offset = page.Get("next_offset").Int()
		}
		wantEqual(t, "paged", int64(len(ids)), second.Get("total").Int())
		small(admin.Call("list_scripts", nil))
		small(admin.Call("list_compliance_scores", nil))
		admin.Fail("script_not_found", "query_findings", `{"category":"rooting"}`)
		admin.Fail("device_not_checked", "query_findings", `{"device":"core"}`)
		admin.Fail("script_not_found", "runChecks", `{"checks":"routing,ospf"}`)

		t.Run("users see only their own", func(t *testing.T) {
			wantText(t, mei.Call("query_findings", nil).Raw, `"total":0`, `"last_run_at":null`)
			wantText(t, mei.Call("list_compliance_scores", nil).Raw, `"scores":[]`, `"last_run_at":null`)
			mei.Fail("run_not_found", "query_findings", map[string]string{"run_id": second.Get("run.run_id").Str})
			hers := mei.Call("runChecks", `{"selector":"acc-1","checks":"default-secret"}`)
			wantText(t, hers.Raw, `"new":1`, "config:read", "!snmp-server", "!"+second.Get("findings.0.id").Str)
			wantEqual(t, "her runs", len(n.JSON("check", "runs", "--user", "mei").Array()), 1)
			wantEqual(t, "the admin's findings", admin.Call("query_findings", nil).Get("result.total").Int(), second.Get("total").Int())
			link := func(c *netxtest.Client) map[string]string {
				return map[string]string{"item_id": c.Call("create_task", `{"title":"Fix it"}`).Get("data.id").Str, "target_kind": "finding", "target": second.Get("findings.0.id").Str}
			}
			wantText(t, admin.Call("create_link", link(admin)).Raw, "acc-1, critical, new")
			mei.Fail("finding_not_found", "create_link", link(mei))
			wantText(t, s.Client(path, n.Key("ne:read,findings:read")).Call("runChecks", `{"checks":"CIS"}`).Raw, `!"scores"`, "compliance:read")
		})

		t.Run("the manual's check holds at once", func(t *testing.T) {
			manual, err := os.ReadFile("../../docs/checks.md")
			if err != nil {
				t.Fatal(err)
			}
			for i, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
				n.Write(fmt.Sprint("checks/", i, ".yaml"), string(example[1]))
			}
			wantText(t, admin.Call("list_scripts", `{"search":"jumbo"}`).Raw, `"slug":"core-jumbo-mtu"`, "!problems")
			wantText(t, admin.Call("runChecks", `{"checks":"core-jumbo-mtu"}`).Raw, `"device":"core-1"`, "IP MTU 1500", `!"device":"agg-1"`)
			wantText(t, admin.Call("runChecks", `{"checks":"our-syslog-server"}`).Raw, `"total":0`, "no_rule", `!"passed":0`)
		})

		t.Run("JUnit", func(t *testing.T) {
			out, _, status := n.Try("", "check", "acc-1,agg-2", "--only", "default-secret,telnet-enabled", "--junit")
			var report struct {
				Suites []struct {
					Name     string `xml:"name,attr"`
					Tests    int    `xml:"tests,attr"`
					Failures int    `xml:"failures,attr"`
					Skipped  int    `xml:"skipped,attr"`
				} `xml:"testsuite"`
			}
			wantEqual(t, "XML", xml.Unmarshal([]byte(out), &report), nil)
			wantEqual(t, "suites and status", fmt.Sprint(report.Suites, status), "[{acc-1 2 1 0} {agg-2 2 0 2}] 1")
			wantText(t, n.Run("check", "acc-1", "--only", "snmp-community", "--fail-on", "high", "--table"), "SEVERITY", "medium")
		})

		t.Run("the schedule", func(t *testing.T) {
			s.Stop()
			n.Run("user", "revoke", "raj", "findings:read")
			s := n.Serve("--check-every", "1h", "--check-users", "raj,ana")
			ana := s.Client(path, n.Key(checkScopes, "--user", "ana"))
			netxtest.Eventually(t, "ana's scores", func() bool {
				return ana.Call("list_compliance_scores", nil).Get("result.scores.#.profile").Raw == `["CIS","HOUSE","NIST","PCI"]`
			})
			n.Run("user", "grant", "raj", "findings:read")
			for _, name := range []string{"raj", "mei"} {
				wantText(t, n.Run("check", "runs", "--user", name), "!schedule")
			}
		})
	})
}
