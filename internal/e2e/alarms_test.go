package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
)

func importSample(t *testing.T, n *netxtest.Install, what string) string {
	t.Helper()
	n.Env = append(n.Env, "TZ=UTC")
	return n.Run("import", what, filepath.Join(netxtest.Root(t), "internal/e2e/testdata", what+".csv"))
}

func TestAlarmTools(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		c := n.Serve().Client("/mcp", n.Key("alarms:read,sql:query"))
		wantText(t, c.Call("runNmsDiagnostics", nil).Raw, "no alarm source", `"total_alarms":0`, `"feeds":[]`)
		wantText(t, importSample(t, n, "alarms"), `"raised":5`, `"cleared":1`)
		wantText(t, importSample(t, n, "nes"), `"added":2`)
		wantText(t, importSample(t, n, "alarms"), `"raised":0,"repeated":0,"cleared":0,"unchanged":6`)
		wantText(t, importSample(t, n, "nes"), `"unchanged":2`)
		n.Run("import", "devices", n.Write("d.csv", "name,host,platform,username,password,area\npe-2,127.0.0.1,zte_zxros,u,pw-12345,hill\nlone,127.0.0.2,frr,u,pw-12345,port\n"))
		netxtest.Eventually(t, "the devices", func() bool { return c.Call("queryNmsNeInventory", nil).Get("data.total").Int() == 3 })

		for arguments, want := range map[string]string{
			`{}`:                                            "k3 k5 k4 k2 k1",
			`{"severity":"Major, CRITICAL"}`:                "k3 k2 k1",
			`{"is_cleared":"True"}`:                         "k6",
			`{"is_cleared":true}`:                           "k6",
			`{"is_cleared":"false","ne_id":"pe-1"}`:         "k2 k1",
			`{"ne_id":"192.0.2.2"}`:                         "k3 k4",
			`{"host_name":"E-2","kind":"fan"}`:              "k4",
			`{"selector":"area=hill"}`:                      "k3 k4",
			`{"selector":"lone"}`:                           "",
			`{"port":"Gi0/1"}`:                              "k1",
			`{"keyword":"harbour"}`:                         "k2 k1",
			`{"keyword":"%"}`:                               "k3",
			`{"keyword":"风扇"}`:                              "k4",
			`{"time_from":"-2h","page_size":2}`:             "k3 k5",
			`{"time_to":"-2h"}`:                             "",
			`{"acknowledged":false,"page_size":2,"page":3}`: "k1",
		} {
			page := c.Call("queryNmsAlarms", arguments)
			wantEqual(t, arguments, strings.Trim(fmt.Sprint(page.Get("data.items.#.alarm_key").Value()), "[]"), want)
			wantText(t, page.Raw, `"state":"static"`, "No alarm feed is live", "!ME{")
		}
		wantText(t, c.Call("queryNmsAlarms", `{"ne_id":"pe-9"}`).Raw, "No known device fits")
		wantText(t, c.Call("queryNmsAlarms", `{"ne_id":"lone"}`).Raw, "not set up to report")
		wantEqual(t, "past the end", c.Call("queryNmsAlarms", `{"page":9}`).Get("data.total").Int(), 5)
		for _, bad := range []string{`{"time_from":"tuesday"}`, `{"severity":"bad"}`, `{"kind":"x"}`, `{"time_from":"-1h","time_to":"-2h"}`} {
			c.Fail("invalid_argument", "queryNmsAlarms", bad)
		}

		raw := c.Call("queryNmsAlarmsRaw", `{"field_preset":"brief","order_by":"perceived_severity","order":"asc"}`).Get("data")
		wantEqual(t, "by rank", raw.Get("items.#.alarm_alarm_key").Raw, `["k5","k4","k2","k3","k1"]`)
		wantText(t, raw.Get("items.0").Raw, `"ne_exists":false`, "!ne_host_name")
		wantText(t, c.Call("queryNmsAlarmsRaw", `{"order_by":"ne_id","keyword":"k4"}`).Raw, `"ne_location":"山顶"`, `"select_fields":[]`)
		c.Fail("invalid_select_fields:nope", "queryNmsAlarmsRaw", `{"select_fields":["nope","ne_exists"]}`)

		wantText(t, c.Call("aggregateNmsAlarms", nil).Raw, `"by_severity":[{"key":"major","count":2},{"key":"critical","count":1}`,
			`"by_ne":[{"key":"pe-1","count":2},{"key":"pe-2","count":2}],"by_ne_total":3,"by_ne_missing":1`)
		wantEqual(t, "every filter applies", c.Call("aggregateNmsAlarms", `{"keyword":"bgp"}`).Get("data.total").Int(), 1)
		wantText(t, c.Call("aggregateNmsAlarms", `{"group_by":"alarm_host_name","group_by2":"alarm_kind","limit":1}`).Raw,
			`"total":5`, `"buckets_total":4,"truncated":true`, `[{"key":"pe-1","count":1,"key2":"bgp"}]`)
		for _, field := range c.RPC("tools/list", nil).Get(`result.tools.#(name=="aggregateNmsAlarmsRaw").inputSchema.properties.group_by.enum`).Array() {
			for cleared, want := range map[string]float64{"false": 5, "true": 1} {
				sum := 0.0
				for _, count := range c.Call("aggregateNmsAlarmsRaw", map[string]any{"group_by": field.Str, "is_cleared": cleared, "exclude_missing_host": false}).Get("data.buckets.#.count").Array() {
					sum += count.Num
				}
				wantEqual(t, field.Str, sum, want)
			}
		}
		wantText(t, c.Call("runNmsDiagnostics", nil).Raw, `"total_alarms":5`, `{"key":"ETH","count":1}`, `{"key":"Power","count":1}`, `"(none)"`)
		wantText(t, c.Call("listNmsAlarmFields", nil).Raw, "ne_ne_id", "alarm_history")
		wantText(t, c.Call("queryNmsNeInventory", `{"keyword":"HARBOUR"}`).Raw, `"total":1`, "!ne_name", "!raw_json")
		wantText(t, c.Call("getNmsNe", `{"ne_id":"hill pe"}`).Raw, `"ne_id":"ne-2"`, "managed_ne_id", "raw_json")
		wantEqual(t, "candidates", c.Fail("ume_ne_not_found", "getNmsNe", `{"ne_id":"pe-"}`).Get("candidates.#").Int(), 2)

		sql := map[string]any{"sql": `SELECT n.location, count(*) FROM ume_alarms_current a JOIN ume_inventory_ne n USING (ne_id)
			WHERE a.last_seen_at > now() - interval '1 hour' GROUP BY 1 ORDER BY 1`, "limit": 1}
		wantText(t, c.Call("sqlQueryNms", sql).Raw, `"rows":[["Harbour",2]]`, `"truncated":true`, `"feeds"`)
		wantText(t, c.Call("sqlQueryNms", `{"sql":"SELECT * FROM alarm_history"}`).Raw, "2026-02-20T09:30:00Z")
		wantText(t, c.Call("sqlQueryNms", `{"sql":"SELECT * FROM alarm_events"}`).Raw, `"rows":[]`)
		c.Fail("ume_table_not_allowed:devices", "sqlQueryNms", `{"sql":"SELECT * FROM devices"}`)
	})
}

func TestAlarmCommands(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	importSample(t, n, "alarms")
	_, stderr, _ := n.Try("host_name,time_created\nr1,2026-03-01 10:00\nr2,soon\n", "import", "alarms", "-")
	wantText(t, stderr, `Row 3, column "time_created"`)
	wantEqual(t, "a bad file changes nothing", n.JSON("alarms").Get("total").Int(), 5)

	wantEqual(t, "one device", n.JSON("alarms", "pe-2").Get("total").Int(), 2)

	number := n.JSON("alarms").Get("items.0.number").Raw
	wantText(t, n.Run("alarms", "ack", number, "k3", "--note", "=on it"), `"changed":2`)
	table, stderr, _ := n.Try("", "alarms", "--table", "--acked")
	wantText(t, table, "critical  pe-1", "ack:admin", "!BGP")
	wantText(t, stderr, "No alarm feed is live")
	_, stderr, _ = n.Try("", "alarms", "clear", "--severity", "minor")
	wantText(t, stderr, "--all")
	wantText(t, n.Run("alarms", "clear", "--severity", "minor", "--all"), `"changed":1`)
	wantText(t, n.Run("alarms", "--cleared"), `"cleared_by":"user admin"`)

	n.Pipe("网元名称,告警级别,发生时间,告警描述\nr9,紧急,2026/3/1 18:00,=cmd|x\nr9,次要,2026/3/1 18:01,login failed: password=Tr0ub4dor\n", "import", "alarms", "-", "--timezone", "Asia/Shanghai")
	exported := n.Run("alarms", "--csv")
	wantText(t, exported, ",'=cmd|x,critical,False,2026-03-01T10:00:00Z", "!Tr0ub4dor")
	other := netxtest.New(t, "")
	wantText(t, other.Pipe(exported, "import", "alarms", "-"), `"raised":6`)
	wantEqual(t, "acknowledgements survive an export", other.JSON("alarms", "--acked").Get("total").Int(), 2)
	wantText(t, n.Pipe("alarm_key,host_name,time_created\nk9,r1,2026-03-01 10:00\n", "import", "alarms", "-", "--replace"), `"raised":1`, `"cleared":6`)
}

func TestAlarmAnswersAreSmallAndPage(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	file := "host_name,time_created,native_probable_cause\n"
	for i := range 120 {
		file += fmt.Sprintf("router-%d,2026-03-01 10:00,%03d %s\n", i, i, strings.Repeat("fault ", 40))
	}
	n.Pipe(file, "import", "alarms", "-")
	c := n.Serve().Client("/mcp", n.Key("alarms:read,sql:query"))
	for tool, arguments := range map[string]string{"queryNmsAlarms": "{}", "queryNmsAlarmsRaw": "{}", "aggregateNmsAlarms": "{}",
		"aggregateNmsAlarmsRaw": `{"group_by":"alarm_native_probable_cause"}`, "sqlQueryNms": `{"sql":"SELECT * FROM ume_alarms_current"}`} {
		answer := c.Call(tool, arguments).Raw
		wantText(t, answer, "Partial")
		wantEqual(t, tool+" is below 10 KB", len(answer) < 10_000, true)
	}
	seen := map[string]bool{}
	for page, more := 1, true; more; page++ {
		data := c.Call("queryNmsAlarms", map[string]int{"page": page}).Get("data")
		for _, host := range data.Get("items.#.host_name").Array() {
			seen[host.Str] = true
		}
		more = data.Get("next").Exists()
	}
	wantEqual(t, "alarms on all pages", len(seen), 120)
}

func TestDemoHasAlarms(t *testing.T) {
	t.Parallel()
	s := netxtest.New(t, "").Serve("--demo")
	c := s.Client("/mcp", s.Token)
	wantText(t, c.Call("runNmsDiagnostics", nil).Raw, `"name":"demo","state":"live"`, `"flapping_total":1`, `"acknowledged":1`)
	wantText(t, c.Call("queryNmsAlarms", `{"kind":"link"}`).Raw, "core-1", "agg-1")
}
