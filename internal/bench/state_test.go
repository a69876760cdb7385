package bench

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/netxtest"
	"netx/internal/platform/vendors"
	"netx/internal/sim"
	"netx/internal/state"
)

func collectionCommands(platform string) (commands []string) {
	for _, t := range state.Usual() {
		for _, command := range state.Commands(vendors.ByID(platform), t) {
			if !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

func collect(b *testing.B, n *netxtest.Install, devices int) float64 {
	start := time.Now()
	if out := n.JSON("collect"); out.Get("collected").Int() != int64(devices) {
		b.Fatal(out)
	}
	return time.Since(start).Seconds()
}

// BenchmarkCollect times all of `netx collect` on 1,000 routers, beside peers that only fetch the same commands, all 64
// at a time. It then times the tools on what was collected.
func BenchmarkCollect(b *testing.B) {
	const size, platform = 1000, "cisco_ios"
	peer, network, commands := routerPeer(b), sim.Generate(size, platform), collectionCommands(platform)
	routers := network.Routers()
	for i, r := range routers { // rendered beforehand, so that the simulator's work isn't timed
		routers[i].Outputs = map[string]string{}
		for _, command := range commands {
			routers[i].Outputs[command], _ = network.Output(r.Name, command)
		}
	}
	n := netxtest.New(b, "")
	n.Routers(routers...)
	args, times := append([]string{filepath.Join(n.Dir, "devices.csv")}, commands...), map[string][]float64{}
	var earlier string
	for range 3 {
		earlier = time.Now().Format(time.RFC3339Nano)
		times["netx"] = append(times["netx"], collect(b, n, size))
		times["scrapligo"] = append(times["scrapligo"], peer(args...))
		times["bare"] = append(times["bare"], peer(append([]string{"-bare"}, args...)...))
	}
	reportBeside(b, times)
	b.ReportMetric(1000*times["netx"][0], "first-ms")
	b.ReportMetric(float64(len(commands)), "commands")

	n.Env = append(n.Env, unlimited...)
	c := n.Serve().Client("/mcp?groups=ops,insight", n.Key("ne:read,config:read,sql:query"))
	for name, call := range map[string][2]string{
		"query":  {"queryNetworkState", `{"table":"interfaces","filters":["oper=down"]}`},
		"past":   {"queryNetworkState", `{"table":"interfaces","count_by":["oper"],"at":"` + earlier + `"}`},
		"one":    {"queryNetworkState", `{"table":"ospf_neighbors","selector":"acc-500"}`},
		"search": {"searchOutputs", `{"query":"10.255.1.77"}`},
		"sql":    {"sqlQueryNms", `{"sql":"SELECT oper, COUNT(*) FROM interfaces GROUP BY 1"}`},
	} {
		b.ReportMetric(medianMS(5, func() { c.Call(call[0], call[1]) }), name+"-ms")
	}
}

// BenchmarkGrowth collects a network in which only counters move, and reports how the database's file grows once every
// retention is reached. The longest is the queue's, which keeps finished items for up to 90 seconds.
func BenchmarkGrowth(b *testing.B) {
	const size = 100
	n, network := netxtest.New(b, ""), sim.Generate(size)
	n.Routers(network.Routers()...)
	n.Serve("--collect-every", "2s", "--state-retention", "6s", "--sample-retention", "6s")
	after := func(seconds int) float64 {
		for range seconds {
			network.Tick()
			time.Sleep(time.Second)
		}
		info, err := os.Stat(filepath.Join(n.DataDir, db.File))
		if err != nil {
			b.Fatal(err)
		}
		return float64(info.Size())
	}
	settled, end := after(110), after(70)
	b.ReportMetric(end/1e6, "MB")
	b.ReportMetric(end/settled, "end/settled")
}
