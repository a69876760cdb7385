package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"netx/internal/alarm"
	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// stormFiles is a network and five alarms for each of its devices: one link in seven is cut, with five alarms, and the rest is noise.
func stormFiles(devices int) (links, alarms string) {
	var l, a strings.Builder
	l.WriteString("a_device,a_port,b_device,b_port\n")
	a.WriteString("alarm_key,host_name,kind,severity,port,peer,event_type,time_created\n")
	r, now, count := rand.New(rand.NewPCG(1, 1)), time.Now(), 0
	raise := func(at time.Time, host, kind, port, peer string) {
		count++
		fmt.Fprintf(&a, "k%d,%s,%s,%s,%s,%s,%[3]s fault,%[7]s\n", count, host, kind, []string{"major", "minor"}[count%2], port, peer, at.Format(time.RFC3339))
	}
	lately := func() time.Time { return now.Add(-time.Duration(1+r.IntN(36000)) * time.Second) }
	all := sim.Generate(devices, "cisco_ios").Links()
	for _, link := range all {
		fmt.Fprintf(&l, "%s,%s,%s,%s\n", link.A, link.APort, link.B, link.BPort)
		if at := lately(); r.IntN(7) == 0 {
			for _, kind := range []string{"link", "ospf"} {
				raise(at, link.A, kind, link.APort, link.B)
				raise(at, link.B, kind, link.BPort, link.A)
			}
			raise(at, link.B, "bgp", "", "core-1")
		}
	}
	for count < 5*devices {
		kind := []string{"fan", "power", "link", "bgp", "temperature"}[count%5]
		raise(lately(), all[r.IntN(len(all))].B, kind, map[string]string{"link": fmt.Sprint("Gi1/", r.IntN(48))}[kind], "")
	}
	return l.String(), a.String()
}

func measureCauses(b *testing.B, devices int) (importMS, commandMS, callMS float64) {
	n := netxtest.New(b, "")
	n.Env = append(n.Env, unlimited...)
	links, alarms := stormFiles(devices)
	n.Run("import", "links", n.Write("links.csv", links))
	file := n.Write("alarms.csv", alarms)
	importMS = medianMS(1, func() { n.Run("import", "alarms", file) })
	commandMS = medianMS(5, func() { n.Run("causes") })
	s := n.Serve()
	defer s.Stop()
	c := s.Client("/mcp?groups=insight", s.Token)
	store, raised := alarm.New(dbtest.Open(b, n.DataDir, "")), 0
	timed := func(runs int, tool, arguments string) float64 {
		var times []float64
		for range runs { // a new alarm makes the server explain them all again
			raised++
			_, err := store.Take(b.Context(), "bench", []alarm.Report{{Action: alarm.Raise, Host: "core-1", Kind: alarm.Fan, Object: fmt.Sprint(raised)}})
			must(b, err)
			times = append(times, medianMS(1, func() { c.Call(tool, arguments) }))
		}
		return middle(times)
	}
	if got := c.Call("findRootCauses", nil).Get("data.alarm_count").Int(); int(got) != 5*devices {
		b.Fatalf("%d alarms were explained", got)
	}
	callMS = timed(15, "findRootCauses", `{}`)
	fmt.Printf("%d devices: import %.0f ms, netx causes %.0f ms, findRootCauses %.0f ms, again %.1f ms, assessImpact %.0f ms, single points %.0f ms, getTimeline %.0f ms, of one device %.0f ms, getShiftReport %.0f ms\n",
		devices, importMS, commandMS, callMS, medianMS(15, func() { c.Call("findRootCauses", nil) }), timed(9, "assessImpact", `{"devices":["agg-1"]}`), timed(9, "assessImpact", `{}`), timed(9, "getTimeline", `{}`),
		timed(9, "getTimeline", `{"selector":"agg-1"}`), timed(9, "getShiftReport", `{}`))
	return importMS, commandMS, callMS
}

// BenchmarkRootCauses compares 50,000 alarms on 10,000 devices with a tenth of that, and with importing them. Linear growth is 10.
func BenchmarkRootCauses(b *testing.B) {
	_, smallCommand, small := measureCauses(b, 1000)
	imported, largeCommand, large := measureCauses(b, 10_000)
	b.ReportMetric(large/small, "growth")
	b.ReportMetric(largeCommand/smallCommand, "command-growth")
	b.ReportMetric(large/imported, "call/import")
	b.ReportMetric(largeCommand/imported, "command/import")
}
