package web

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	"netx/internal/layout/layouttest"
	"netx/internal/netxtest"
)

// BenchmarkPages loads pages in Chromium, with 50 current alarms on each device of a map: 200 devices, and then 2,000.
func BenchmarkPages(b *testing.B) {
	for _, devices := range []int{200, 2000} {
		b.Run(fmt.Sprint(devices), func(b *testing.B) { timePages(b, devices) })
	}
}

func crowdedInstall(b *testing.B, devices int) *netxtest.Install {
	inventory, links := [][]string{{"name", "host", "platform", "username", "password"}}, [][]string{{"a_device", "a_port", "b_device", "b_port"}}
	alarms, since := [][]string{{"host_name", "time_created", "perceived_severity", "object_name", "native_probable_cause"}}, time.Now().Add(-time.Hour)
	name := func(i int) string { return fmt.Sprint("pe-", i) }
	for i := range devices {
		inventory = append(inventory, []string{name(i), name(i) + ".invalid", "cisco_ios", "netx", "never-used"})
		for j := range 50 {
			port := fmt.Sprint("GigabitEthernet0/0/", j)
			alarms = append(alarms, []string{name(i), since.Add(time.Duration(len(alarms)) * 30 * time.Millisecond).Format(time.RFC3339),
				[]string{"critical", "major", "minor", "warning"}[max(i%4, j%4)], port, "Interface " + port + " changed state to down"})
		}
	}
	for i, l := range layouttest.Carrier(devices, 3).Links {
		port := fmt.Sprint("TenGigE0/1/", i)
		links = append(links, []string{name(l.A), port, name(l.B), port})
	}
	n := netxtest.New(b, "")
	n.Run("import", "devices", n.Write("devices.csv", sheet(inventory...)))
	n.Run("import", "links", n.Write("links.csv", sheet(links...)))
	n.Run("import", "alarms", n.Write("alarms.csv", sheet(alarms...)))
	n.Run("map", "draw", "All")
	return n
}

// busyMS is how much CPU time the page's main thread has used since it was opened. Other work on the machine hardly moves it.
func (b *browser) busyMS() float64 {
	return act(b, func(ctx context.Context, _ *chromedp.Target) (float64, error) {
		out, err := chromedp.Call(ctx, performance.GetMetrics, cdp.Empty{})
		if err != nil {
			return 0, err
		}
		return 1000 * out.Metrics[slices.IndexFunc(out.Metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })].Value, nil
	})
}

func timePages(b *testing.B, devices int) {
	n := crowdedInstall(b, devices)
	chromium := signedIn(b, n, n.Serve())
	if _, err := chromedp.Call(chromium.ctx, performance.Enable, performance.EnableParams{}); err != nil {
		b.Fatal(err)
	}
	const painted = `new Promise(done => requestAnimationFrame(() => setTimeout(done)))`
	for _, p := range []struct{ name, path, shows string }{
		{"overview", "/", "Current alarms"}, {"alarms", "/alarms", "1–50"}, {"alarms, page 100", "/alarms?page=100", "4,951–5,000"},
		{"alarm search", "/alarms?keyword=0/0/49+changed", "0/0/49"}, {"devices", "/devices", "50 · Critical"}, {"device", "/devices/pe-77", "(50)"}, {"map", "/maps/All", "Lay out"},
	} {
		var server, whole, busy []float64
		for range 3 {
			chromium.open(p.path)
			times := gjson.Parse(chromium.eval(painted + `.then(() => (n => JSON.stringify([n.responseEnd - n.requestStart, performance.now()]))(performance.getEntriesByType('navigation')[0]))`))
			server, whole = append(server, times.Get("0").Num), append(whole, times.Get("1").Num)
			busy = append(busy, chromium.busyMS())
			netxtest.Eventually(b, "the incidents", func() bool { return chromium.text("[data-later]") == "" })
		}
		chromium.want("main", p.shows)
		slices.Sort(server)
		slices.Sort(whole)
		slices.Sort(busy)
		fmt.Printf("%d devices, %s: answered in %.0f ms, on screen in %.0f ms, with %.0f ms of the page's CPU%s\n", devices, p.name, server[1], whole[1], busy[1],
			chromium.eval(`performance.getEntriesByName(location.href, 'resource').slice(0, 1).map(r => ', refreshed in ' + Math.round(r.duration) + ' ms')`))
	}
	netxtest.WantEqual(b, "devices drawn", chromium.eval(`document.querySelectorAll('.node').length`), fmt.Sprint(devices))
	chromium.shot(fmt.Sprint("map-", devices))
	for _, key := range []string{"+", "ArrowLeft"} {
		before := chromium.busyMS()
		for range 5 {
			chromium.eval(`map.dispatchEvent(new KeyboardEvent('keydown', {key: ` + quoted(key) + `})), ` + painted)
		}
		fmt.Printf("%d devices, the key %s on the map: %.0f ms of the page's CPU\n", devices, key, (chromium.busyMS()-before)/5)
	}
	chromium.shot(fmt.Sprint("map-near-", devices))
}
