package e2e

import (
	"net/http"
	"strings"
	"testing"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// An export, a keyword and SQL all read what is stored, so masking only the answer would hide nothing.
func TestSharedTextIsStoredMasked(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s, key := n.Serve(), n.Key("ops:write,alarms:read,mcp:write")
	wantEqual(t, "status", s.Client("/api/alarms/alertmanager", key).Send(http.MethodPost, `{"alerts":[{"status":"firing",
		"labels":{"alertname":"ProbeFailed","instance":"https://mon:Hunter2a@nms.example/x","line":"snmp-server community Hunter2b RO"},
		"annotations":{"summary":"probe failed, api_key=Hunter2c"}}]}`).Status, http.StatusOK)
	n.Pipe(`alarm_key,host_name,time_created,native_probable_cause,raw_json
k1,r1,2026-03-01 10:00,snmp-server community Hunter2d RO,"{""alarmKey"":""k1"",""nativeProbableCause"":""snmp-server community Hunter2d RO""}"
`, "import", "alarms", "-")
	n.Run("alarms", "ack", "k1", "--note", "fixed with snmp-server community Hunter2e RO")
	wantText(t, n.Run("alarms", "--csv")+n.Run("alarms"), "!Hunter2", "@nms.example/x", "probe failed", `""alarmKey"":""k1""`, "fixed with")

	n.Pipe("name,host,platform,username,password,remark\nr1,192.0.2.1,frr,ops,pw-12345,console password Hunter2g\n", "import", "devices", "-")
	wantText(t, n.Run("call", "getManagedNe", `{"ne_id":"r1"}`), "console password", "!Hunter2")
	wantEqual(t, "devices found by a guess", n.JSON("call", "listManagedNe", `{"keyword":"Hunter2"}`).Get("data.total").Raw, "0")

	c := s.Client("/mcp?groups=all", key)
	wantEqual(t, "found by a guess", c.Call("queryNmsAlarms", `{"keyword":"Hunter2"}`).Get("data.total").Int(), 0)
	c.Call("create_task", `{"title":"Rotate api_key=Hunter2f","status":"blocked"}`)
	wantText(t, c.RPC("prompts/get", `{"name":"standup"}`).Body, "Rotate", "!Hunter2")
}

func TestTheCommandLineMasksWhatMCPDoes(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	wantText(t, n.Run("token", "create", "--name", "ci", "--scopes", "ne:read"), "netx_", "!REDACTED")
	n.Pipe("name,host,platform,username,password,area\nr1,192.0.2.1,frr,ops,pw-12345,token=Hunter2\n", "import", "devices", "-")
	wantText(t, n.Run("device", "list"), "token=[REDACTED]", "!Hunter2")
}

func TestCallersTextStaysOutOfOutcomes(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve()
	c := s.Client("/mcp", n.Key("alarms:read,sql:query"))
	for _, name := range []string{"slip1", "slip2"} {
		c.Fail("ume_table_not_allowed:"+name, "sqlQueryNms", `{"sql":"SELECT * FROM `+name+`"}`)
		c.Fail("invalid_select_fields:"+name, "queryNmsAlarmsRaw", `{"select_fields":["`+name+`"]}`)
	}
	wantText(t, s.Client("/metrics", s.Token).Send(http.MethodGet, "").Body, `outcome="invalid_select_fields",tool="queryNmsAlarmsRaw"} 2`, "!slip")
	n.Try("pw-12345\n", "device", "add", "r1", "--host", "ops:Hunter2@192.0.2.1", "--platform", "frr", "--username", "ops", "--password-stdin")
	s.Stop()
	wantEqual(t, "rows", n.JSON("audit", "--outcome", "ume_table_not_allowed").Get("items.#").Int(), 2)
	wantText(t, n.Run("audit", "--tool", "addDevice"), "ops:[REDACTED]@192.0.2.1", "!Hunter2")
}

func TestABatchIsBounded(t *testing.T) {
	t.Parallel()
	s := netxtest.New(t, "").Serve()
	batch := func(size int) netxtest.Response {
		var requests []string
		for i := range size {
			requests = append(requests, `{"jsonrpc":"2.0","method":"ping","id":"`+strings.Repeat("i", i+1)+`"}`)
		}
		c := s.Client("/mcp", s.Token)
		c.Header.Set("Mcp-Protocol-Version", "2025-03-26")
		return c.Send(http.MethodPost, " ["+strings.Join(requests, ",")+"]")
	}
	wantEqual(t, "answers", batch(32).Get("#").Int(), 32)
	wantEqual(t, "error", batch(33).Get("error").Str, "batch_too_large")
}

func TestAnEmptyNameIsNotTheFirstAdmin(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Run("call") // begins the installation
	_, stderr, _ := n.Try("meant for another\n", "user", "password", "")
	wantText(t, stderr, "can't be a user's name")
	wantEqual(t, "the admin has a password", n.JSON("user", "list").Get("items.0.can_log_in").Bool(), false)
}

func TestFewAlarmsFromFewDevicesAreNoHealthyNetwork(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		n.Routers(sim.Generate(4, "cisco_ios").Routers()...)
		n.Run("collect", "core-1", "--tables", "facts")
		s := n.Serve()
		c := s.Client("/mcp", s.Token)
		wantText(t, c.Call("runNmsDiagnostics", nil).Raw, `"total_alarms":0`, "only live source")

		s.Client("/api/alarms/alertmanager", n.Key("ops:write")).Send(http.MethodPost, `{"alerts":[{"status":"firing","labels":{"alertname":"X","device":"core-1","severity":"minor"}}]}`)
		wantText(t, c.Call("queryNmsAlarms", `{"selector":"core-1","severity":"critical"}`).Raw, `"total":0`, "!warning")
		wantText(t, c.Call("queryNmsAlarms", `{"selector":"core-*","severity":"critical"}`).Raw, `"total":0`, "1 of the 2 chosen devices")
	})
}

func TestMaskingAnExportKeepsItsColumns(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Pipe("host_name,time_created,native_probable_cause\nr1,2026-03-01 10:00,Stuck at the prompt Password:\n", "import", "alarms", "-")
	wantText(t, n.Run("alarms", "--csv"), "Stuck at the prompt Password:,", "!REDACTED")
}
