package bench

import (
	"flag"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"netx/internal/checks"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/sim"
	"netx/internal/state"
	"netx/internal/vault"
)

var checkedDevices = flag.Int("checked-devices", 5000, "the size of BenchmarkChecks' larger network")

// BenchmarkChecks times a run of all checks, with its findings stored, beside parsing and storing the collection that
// it reads. The collection comes from saved output, so no time goes to SSH, and both use every core.
func BenchmarkChecks(b *testing.B) {
	for _, size := range []int{*checkedDevices / 10, *checkedDevices} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { timeChecks(b, size) })
	}
}

func timeChecks(b *testing.B, size int) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, d := b.Context(), dbtest.Open(b, b.TempDir(), "")
	v, err := vault.Open(ctx, d, filepath.Join(b.TempDir(), "key"))
	must(err)
	_, err = identity.Open(ctx, d, v, slog.Default())
	must(err)
	inv, network, logs := inventory.New(d, v), sim.Generate(size), map[string][]byte{}
	var file strings.Builder
	file.WriteString("name,host,platform,username,password,area\n")
	for _, r := range network.Routers() {
		fmt.Fprintf(&file, "%s,%[1]s.example,%s,u,p,%s\n", r.Name, r.Platform, r.Area)
		r.Outputs = map[string]string{}
		for _, command := range collectionCommands(r.Platform) {
			r.Outputs[command], _ = network.Output(r.Name, command)
		}
		logs[r.Name] = []byte(r.Log())
	}
	_, err = inv.Import(ctx, []byte(file.String()), "", nil)
	must(err)
	fleet, err := inv.Fleet(ctx)
	must(err)
	st := state.New(state.Settings{}, d, inv, nil, []byte("key"), slog.Default())
	var spent []float64 // of the processor, which a busy machine distorts less than the clock
	timed := func(work func()) float64 {
		before, start := cleanStart(), time.Now()
		work()
		spent = append(spent, (cpuTime() - before).Seconds())
		return time.Since(start).Seconds()
	}
	collect := func() {
		var workers sync.WaitGroup
		for first := range 8 {
			workers.Go(func() {
				for i := first; i < size; i += 8 {
					device := fleet.Devices[i]
					if c, err := st.Ingest(ctx, state.Saved{Device: device, Log: logs[device.Name], At: db.Now(), Tables: state.Usual()}); err != nil || len(c.Failed()) > 0 {
						b.Error(device.Name, err, c.Failed())
						return
					}
				}
			})
		}
		workers.Wait()
	}
	timed(collect)
	stored := timed(collect)
	var summary checks.Summary
	var runs []float64
	for range 4 {
		runs = append(runs, timed(func() { // a new store, as each `netx check` has
			results, err := checks.NewStore(d, inv, st, b.TempDir(), 0).Run(ctx, checks.Request{Users: []int64{1}})
			must(err)
			summary = results[0].Summary.V
		}))
	}
	b.ReportMetric(1000*stored, "collection-ms")
	b.ReportMetric(1000*runs[0], "first-ms")
	b.ReportMetric(1000*middle(runs[1:]), "checks-ms")
	b.ReportMetric(middle(runs[1:])/stored, "checks/collection")
	b.ReportMetric(1000*middle(spent[3:]), "checks-cpu-ms")
	b.ReportMetric(middle(spent[3:])/spent[1], "cpu-checks/collection")
	b.ReportMetric(float64(summary.Continuing), "findings")
}
