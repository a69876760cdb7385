package e2e

import (
	"net/http"
	"testing"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/parse"
	"netx/internal/sim"
	"netx/internal/state"
)

func TestMetricsAndDoctorShowADeadFeedAndAFailingCollection(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		router := n.Routers(sim.Demo()[0])[sim.Demo()[0].Name]
		wantText(t, n.Run("doctor"), "No alarm feed is turned on", "No device's state has been collected")
		server, a := n.Serve(), openInstall(t, n, url)
		collect := func() {
			fleet, err := a.Inventory.Fleet(t.Context())
			if err == nil {
				_, err = a.State.Collect(t.Context(), state.Request{Devices: fleet.Devices, Tables: []*parse.Table{state.Config}})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		scrape := func() string { return server.Client("/metrics", server.Token).Send(http.MethodGet, "").Body }
		collect()
		wantText(t, scrape(), `netx_collection_age_seconds{table="config"}`, `netx_collection_failing_devices{table="config"} 0`, "netx_mcp_sessions 0")
		wantText(t, n.Run("doctor"), "The last collection of every table worked")

		router.SetPassword("changed")
		collect()
		pulse := alarm.Pulse{Failure: i18n.Msg{Literal: "the port is taken"}, Dropped: 7, Unknown: map[string]int64{"192.0.2.9": 4}}
		if err := a.Alarms.Pulse(t.Context(), "traps", pulse); err != nil {
			t.Fatal(err)
		}
		wantText(t, scrape(), `netx_collection_failing_devices{table="config"} 1`, `netx_feed_state{feed="traps",state="down"} 1`,
			`netx_feed_messages{fate="dropped",feed="traps"} 7`, `promhttp_metric_handler_errors_total{cause="gathering"} 0`)
		report, _, status := n.Try("", "doctor")
		wantEqual(t, "doctor's status", status, 1)
		wantText(t, report, `"alarms","status":"failed","detail":"Feed traps: `, "4 messages from 192.0.2.9", "failed on some device: 1, such as config")
	})
}
