package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"netx/internal/labtest"
	"netx/internal/netxtest"
)

const alertsPerPost, alertsPerDevice = 1000, 50

// alertBatch is the JSON of a post's alerts, which both Alertmanager's API and netx's webhook take.
func alertBatch(post int, since time.Time) string {
	var alerts []string
	for i := post * alertsPerPost; len(alerts) < alertsPerPost; i++ {
		device, port := i/alertsPerDevice, i%alertsPerDevice
		alerts = append(alerts, fmt.Sprintf(`{"status":"firing","startsAt":%q,"labels":{"alertname":"LinkDown","hostname":"pe-%d","ifName":"GigabitEthernet0/0/%d","severity":%q},`+
			`"annotations":{"summary":"Interface GigabitEthernet0/0/%[3]d on pe-%[2]d changed state to down"}}`,
			since.Add(time.Duration(i)*time.Millisecond).Format(time.RFC3339), device, port, []string{"critical", "major", "minor", "warning"}[i%4]))
	}
	return "[" + strings.Join(alerts, ",") + "]"
}

// sendAlerts sends n alerts from four senders, and returns alerts a second.
func sendAlerts(b *testing.B, c *netxtest.Client, n int, since time.Time, envelope string) float64 {
	bodies := make(chan string, n/alertsPerPost)
	for post := range cap(bodies) {
		bodies <- fmt.Sprintf(envelope, alertBatch(post, since))
	}
	close(bodies)
	start := time.Now()
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			for body := range bodies {
				if r := c.Send(http.MethodPost, body); r.Status != http.StatusOK {
					b.Error(r.Status, r.Body)
					return
				}
			}
		})
	}
	senders.Wait()
	return float64(n) / time.Since(start).Seconds()
}

type alarmFigures struct{ intake, repeats, device, counts, memory float64 }

func (f alarmFigures) String() string {
	return fmt.Sprintf("intake %.0f/s, repeats %.0f/s, one device %.1f ms, counts %.0f ms, %.0f MB after intake", f.intake, f.repeats, f.device, f.counts, f.memory)
}

func measureAlarms(b *testing.B, n int, since time.Time) (f alarmFigures) {
	install := netxtest.New(b, "")
	install.Env = append(install.Env, unlimited...)
	key, s := install.Key("alarms:read,ops:write,sql:query"), install.Serve()
	defer s.Stop()
	hook, c := s.Client("/api/alarms/alertmanager", key), s.Client("/mcp", key)
	f.intake = sendAlerts(b, hook, n, since, `{"alerts":%s}`)
	f.repeats = sendAlerts(b, hook, 100_000, since, `{"alerts":%s}`)
	f.memory = residentMB(b, s.PID)
	ask := func(runs int, tool, arguments, path string, want int) float64 {
		return medianMS(runs, func() {
			if got := c.Call(tool, arguments).Get(path).Int(); int(got) != want {
				b.Fatalf("%s: %s is %d, want %d", tool, path, got, want)
			}
		})
	}
	f.device = ask(21, "queryNmsAlarms", `{"ne_id":"pe-77","page_size":100}`, "data.items.#", alertsPerDevice)
	f.counts = ask(3, "aggregateNmsAlarms", `{"top_ne":0}`, "data.by_ne.#", n/alertsPerDevice)
	fmt.Printf("netx, %d: %s; newest %.0f ms, keyword %.0f ms, diagnostics %.0f ms, SQL %.0f ms\n", n, f,
		ask(3, "queryNmsAlarms", `{}`, "data.total", n), ask(3, "queryNmsAlarms", `{"keyword":"pe-77 changed"}`, "data.total", alertsPerDevice),
		ask(3, "runNmsDiagnostics", `{}`, "data.total_alarms", n),
		ask(3, "sqlQueryNms", `{"sql":"SELECT perceived_severity, count(*) FROM ume_alarms_current GROUP BY 1"}`, "data.rows.0.1", n/4))
	return f
}

func measureAlertmanager(b *testing.B, n int, since time.Time) (f alarmFigures) {
	// One group that never fires is the least work that Alertmanager can be given.
	url, pid := netxtest.Alertmanager(b, labtest.Program(b, "prometheus-alertmanager"),
		"global: {resolve_timeout: 1h}\nroute: {receiver: none, group_wait: 24h}\nreceivers: [{name: none}]\n")
	api := func(query string) *netxtest.Client { return netxtest.NewClient(b, url+query, "") }
	f.intake, f.repeats = sendAlerts(b, api(""), n, since, "%s"), sendAlerts(b, api(""), n, since, "%s")
	f.memory = residentMB(b, pid)
	f.device = medianMS(5, func() {
		if got := api("?filter=hostname%3Dpe-77").Send(http.MethodGet, "").Get("#").Int(); got != alertsPerDevice {
			b.Fatalf("Alertmanager has %d alerts of the device", got)
		}
	})
	f.counts = medianMS(3, func() { // it has no API for counts, so its client counts
		var alerts []struct {
			Labels struct{ Hostname, Severity string }
		}
		err := json.Unmarshal([]byte(api("").Send(http.MethodGet, "").Body), &alerts)
		hosts, severities := map[string]int{}, map[string]int{}
		for _, a := range alerts {
			hosts[a.Labels.Hostname]++
			severities[a.Labels.Severity]++
		}
		if err != nil || len(hosts) != n/alertsPerDevice || severities["major"] != n/4 {
			b.Fatal(err, len(hosts), severities)
		}
	})
	fmt.Printf("Alertmanager, %d: %s\n", n, f)
	return f
}

// BenchmarkAlarms gives netx, on SQLite, and Alertmanager the same 100,000 alerts over HTTP, and asks both the same.
func BenchmarkAlarms(b *testing.B) {
	since := time.Now().Add(-time.Hour)
	ours, theirs := measureAlarms(b, 100_000, since), measureAlertmanager(b, 100_000, since)
	b.ReportMetric(ours.intake/theirs.intake, "intake/peer")
	b.ReportMetric(ours.repeats/theirs.repeats, "repeats/peer")
	b.ReportMetric(theirs.device/ours.device, "device-speedup")
	b.ReportMetric(theirs.counts/ours.counts, "counts-speedup")
	b.ReportMetric(ours.memory/theirs.memory, "memory/peer")
}

// BenchmarkAlarmGrowth compares ten times the alarms with the usual number. Linear growth is 10.
func BenchmarkAlarmGrowth(b *testing.B) {
	since := time.Now().Add(-time.Hour)
	usual, large := measureAlarms(b, 100_000, since), measureAlarms(b, 1_000_000, since)
	b.ReportMetric(10*usual.intake/large.intake, "intake-growth")
	b.ReportMetric(large.device/usual.device, "device-growth")
	b.ReportMetric(large.counts/usual.counts, "counts-growth")
	b.ReportMetric(large.memory/usual.memory, "memory-growth")
}
