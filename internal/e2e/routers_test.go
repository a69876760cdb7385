package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

func TestRouterCommands(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		var routes, log strings.Builder
		for i := range 30000 {
			fmt.Fprintf(&routes, "B 10.%d.%d.0/24 via 192.0.2.1 \"路由\"\n", i/256, i%256)
			fmt.Fprintf(&log, "event %d on ge-0/0/%d\n", i, i%4)
		}
		version := map[string]string{"show version": "Version 15\n"}
		n := netxtest.New(t, databaseURL)
		routers := n.Routers(
			sim.Router{Name: "big", Platform: "cisco_ios", Outputs: map[string]string{"show version": "Version 15\n", "show ip route": routes.String(),
				"show running-config": "snmp-server community s3cr3t-RO RO\n"}},
			sim.Router{Name: "junos", Platform: "juniper_junos", Outputs: map[string]string{"show log messages": log.String()}},
			sim.Router{Name: "slow", Platform: "cisco_ios", Outputs: version, Quirks: sim.Quirks{Hang: "show version"}},
			sim.Router{Name: "dead", Platform: "cisco_ios"})
		routers["dead"].Close()
		s := n.Serve()
		c := s.Client("/mcp", s.Token)

		// Nothing of a refused call reaches the router.
		wantText(t, c.Fail("command_not_allowed_prefix", "execManagedNe", `{"ne_id":"big","commands":["show version","reload"]}`).Raw, "hint")
		wantEqual(t, "connections", routers["big"].Connections(), 0)
		wantText(t, c.Fail("managed_ne_not_found", "execManagedNe", `{"ne_id":"bigg","commands":["show version"]}`).Raw, `"name":"big"`)

		// A filter is no oracle for a secret, and a router's own error fails the command.
		wantText(t, c.Call("execManagedNe", `{"ne_id":"big","commands":["show running-config | include s3cr"]}`).Get("data.output").Str, "!snmp-server")
		wantText(t, c.Fail("command_rejected", "execManagedNe", `{"ne_id":"big","commands":["show nonsense","show version"]}`).Raw, "Version 15")
		filtered := c.Call("execManagedNe", `{"ne_id":"junos","commands":["show log messages | match ge-0/0/1 | last 10"]}`).Get("data.output").Str
		wantEqual(t, "filtered lines", strings.Count(filtered, "on ge-0/0/1\n"), 10)
		wantText(t, filtered, "event 29997 ", "!ge-0/0/2")

		// A megabyte comes in small pages that add up to the whole.
		first := c.Call("execManagedNe", `{"ne_id":"big","commands":["show ip route"]}`)
		page := first.Get("data")
		if len(first.Raw) > 10000 || !page.Get("truncated").Bool() || !strings.Contains(page.Get("next").Str, "getNeExecJob") {
			t.Fatalf("%d bytes: %.600s", len(first.Raw), first.Raw)
		}
		whole := page.Get("output").Str
		for page.Get("truncated").Bool() {
			page = c.Call("getNeExecJob", map[string]any{"job_id": page.Get("job_id").Str, "offset": page.Get("next_offset").Int(), "max_bytes": 300000}).Get("data.result")
			whole += page.Get("output").Str
		}
		wantEqual(t, "the pages make the whole", whole == ">>> show ip route\n"+routes.String(), true)

		// A hung router and a dead one hold up nobody, and neither reads as fine.
		job := map[string]any{"job_id": c.Call("execManagedNe", `{"selector":"vendor=cisco","commands":["show version"],"read_timeout_sec":120}`).Get("job_id").Str}
		var sofar gjson.Result
		netxtest.Eventually(t, "the others' results", func() bool {
			sofar = c.Call("getNeExecJob", map[string]any{"job_id": job["job_id"], "wait_sec": 0}).Get("data")
			return sofar.Get("result.summary.pending").Int() == 1
		})
		wantText(t, sofar.Raw, `"terminal":false`, "Version 15", `"ok":1,"failed":1`)

		// A command is in the audit log before it is sent, so a crash can't hide it.
		netxtest.Eventually(t, "the command to arrive", func() bool { return slices.Contains(routers["slow"].Received(), "show version") })
		s.Kill()
		wantEqual(t, "its row", n.JSON("audit", "--device", "slow").Get("items.0.outcome").Str, "pending")
	})
}

func TestNoAuditRowNoCommand(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	router := n.Routers(sim.Router{Name: "r1", Platform: "frr"})["r1"]
	_, err := dbtest.Open(t, n.DataDir, "").Exec(t.Context(), `CREATE TRIGGER refuse BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'no'); END`)
	if err != nil {
		t.Fatal(err)
	}
	stdout, _, status := n.Try("", "call", "execManagedNe", `{"ne_id":"r1","commands":["show version"]}`)
	wantText(t, stdout, "audit_unavailable")
	wantEqual(t, "status", status, 1)
	wantEqual(t, "connections", router.Connections(), 0)
}

func TestManagingDevices(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		routers := n.Routers(sim.Router{Name: "r1", Platform: "huawei_vrp", Area: "north"}, sim.Router{Name: "r2", Platform: "nokia_sros", Area: "north"})
		failure := func(args ...string) string {
			t.Helper()
			stdout, stderr, status := n.Try("", args...)
			wantEqual(t, "status", status, 1)
			return stdout + stderr
		}
		wantEqual(t, "importing again", n.JSON("import", "devices", "devices.csv").Get("unchanged").Int(), 2)
		bad := n.Write("bad.csv", "Our routers\n\nName;Host;Platform;Username;Password\nr3;192.0.2.3;cisco_ios;u;pw-3\nr4;192.0.2.4;cisko;u;pw-4\n")
		wantText(t, failure("import", "devices", bad), "5", "Platform", "cisco_ios", "!pw-4")
		wantEqual(t, "devices after a bad file", n.JSON("device", "list").Get("items.#").Int(), 2)

		for _, r := range routers {
			r.SetPassword("rotated 42")
		}
		wantText(t, failure("device", "test"), "auth")
		wantEqual(t, "rotated", gjson.Get(n.Pipe("rotated 42\n", "device", "set", "area=north", "--password-stdin"), "updated").Int(), 2)
		wantText(t, n.Run("device", "test", "--table"), "<r1>")

		attempts := routers["r1"].Attempts()
		routers["r1"].RotateHostKey()
		remedy := regexp.MustCompile(`netx (device trust r1 SHA256:[\w+/]+)`).FindStringSubmatch(failure("device", "test", "r1"))
		if remedy == nil || routers["r1"].Attempts() != attempts {
			t.Fatal("a changed key must be refused, before the password, with the command that accepts it")
		}
		n.Run(strings.Fields(remedy[1])...)
		n.Run("device", "test", "r1")

		n.Pipe("pw\n", "device", "add", "r5", "--host", "127.0.0.1", "--port", fmt.Sprint(routers["r2"].Port), "--platform", "frr", "--username", "u", "--password-stdin")
		wantText(t, failure("device", "remove", "*"), "--yes")
		wantEqual(t, "removed", n.JSON("device", "remove", "r5").Get("removed").Int(), 1)
	})
}

func TestWrongPasswordIsNotTriedAcrossTheFleet(t *testing.T) {
	t.Parallel()
	fleet := make([]sim.Router, 12)
	for i := range fleet {
		fleet[i] = sim.Router{Name: fmt.Sprint("r", i), Platform: "cisco_ios", Quirks: sim.Quirks{LoginDelay: 10 * time.Millisecond}}
	}
	n := netxtest.New(t, "")
	routers := n.Routers(fleet...)
	n.Pipe("mistyped", "device", "set", "*", "--password-stdin")
	n.Try("", "device", "test")
	tried := 0
	for _, r := range routers {
		tried += min(r.Attempts(), 1)
	}
	if tried == 0 || tried > 6 {
		t.Errorf("the password was tried on %d of 12 routers", tried)
	}
}

func TestDemoAnswersOnEveryPlatform(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--demo")
	wantText(t, s.Output(), "simulated", "claude mcp add", "insight,automation", "data-demo", "!"+s.Token)
	c := s.Client("/mcp", s.Token)
	for selector, command := range map[string]string{"!vendor=huawei,!platform=hp_comware": "show version", "platform=huawei_vrp,platform=hp_comware": "display version"} {
		summary := c.Call("execManagedNe", map[string]any{"selector": selector, "commands": command, "async": false, "max_bytes": 100000}).Get("data.summary")
		wantEqual(t, selector, summary.Get("ok").Int(), map[string]int64{"show version": 9, "display version": 2}[command])
	}
	refusedWith(t, n, "not_installed", "device", "list") // nothing is stored outside the demo
	s.Stop()
	n.Serve("--demo")
	wantEqual(t, "after a restart", n.JSON("device", "test", "--demo").Get(`items.#(ok==true)#|#`).Int(), 11)
}
