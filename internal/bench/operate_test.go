package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// BenchmarkSizing gives the figures of docs/operations.md for an inventory that is never logged in to.
func BenchmarkSizing(b *testing.B) {
	for _, devices := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(devices), func(b *testing.B) {
			var file strings.Builder
			file.WriteString("name,host,platform,username,password,area\n")
			for i := range devices {
				fmt.Fprintf(&file, "r%d,r%[1]d.invalid,cisco_ios,netx,never-used,area%d\n", i, i%50)
			}
			for b.Loop() {
				n := netxtest.New(b, "")
				timed := func(unit string, args ...string) {
					began := time.Now()
					n.Run(args...)
					b.ReportMetric(time.Since(began).Seconds(), unit)
				}
				timed("import-s", "import", "devices", n.Write("devices.csv", file.String()))
				server := n.Serve()
				server.Client("/mcp", server.Token).Call("listManagedNe", nil)
				b.ReportMetric(server.Metric("process_resident_memory_bytes")/1e6, "resident-MB")
				b.ReportMetric(server.Metric("netx_database_bytes")/1e6, "database-MB")
				timed("backup-s", "backup", "netx.backup")
				timed("restore-s", "restore", "netx.backup", "--key-from", "data", "--data-dir", "restored")
				server.Stop()
			}
		})
	}
}

// BenchmarkSizingCollection collects copies of the demo's routers, and counts only what netx itself spends.
func BenchmarkSizingCollection(b *testing.B) {
	const devices = 500
	for _, engine := range []string{"sqlite", "postgres"} {
		b.Run(engine, func(b *testing.B) {
			routers := slices.Repeat(sim.Demo(), devices)[:devices]
			for i := range routers {
				routers[i].Name += fmt.Sprint("-", i)
			}
			for b.Loop() {
				url := ""
				if engine == "postgres" {
					url = dbtest.PostgresURL(b)
				}
				n := netxtest.New(b, url)
				n.Routers(routers...)
				server := n.Serve()
				size := server.Metric("netx_database_bytes")
				for _, round := range []string{"first", "next"} {
					collect, began := n.Command("collect"), time.Now()
					if out, err := collect.CombinedOutput(); err != nil {
						b.Fatalf("%v: %.2000s", err, out)
					}
					b.ReportMetric(time.Since(began).Seconds(), round+"-s")
					b.ReportMetric((collect.ProcessState.UserTime()+collect.ProcessState.SystemTime()).Seconds()*1000/devices, round+"-cpu-ms/device")
					before := size
					size = server.Metric("netx_database_bytes")
					b.ReportMetric((size-before)/1000/devices, round+"-KB/device")
				}
				server.Stop()
			}
		})
	}
}
