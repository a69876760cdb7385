//go:build unix

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sirikothe/gotextfsm"
	"github.com/tidwall/gjson"

	"netx/internal/netxtest"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
	"netx/internal/sim"
)

func processorTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it can't fail for this process
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// BenchmarkCutover moves a million routes from a Cisco router to a Huawei one, and loses one. It times both captures,
// from saved logs to stored verdicts, beside gotextfsm parsing the two route tables. NETX_BENCH_ROUTES sets the size.
func BenchmarkCutover(b *testing.B) {
	routes, _ := strconv.Atoi(cmp.Or(os.Getenv("NETX_BENCH_ROUTES"), "1000000"))
	timer, err := exec.LookPath("time")
	if err != nil {
		b.Skip("GNU time is not installed")
	}
	move := sim.DemoReplacement()
	old, fresh := routeFormats[0], routeFormats[2]
	fresh.route = strings.Replace(fresh.route, "0/0/", "0/1/", 1)
	tables := map[string]string{move.Old.Name: old.table(routes), move.New.Name: fresh.table(routes - 1)}
	n := netxtest.New(b, "")
	n.Routers(move.Router(move.Old.Name, false), move.Router(move.New.Name, false))
	portMap := "before_if,after_if\n"
	for i := range 49 {
		portMap += fmt.Sprintf("Gi0/%d,GE0/1/%d\n", i, i)
	}
	logs := map[string][]string{}
	for _, phase := range []string{"before", "after"} {
		for name, command := range map[string]string{move.Old.Name: "show ip route vrf *", move.New.Name: fresh.command} {
			r := move.Router(name, phase == "after")
			if (name == move.New.Name) == (phase == "after") {
				r.Outputs[command] += tables[name]
			}
			parsers := vendors.ByID(r.Platform).Parsers
			log := r.Log(append(parsers.Commands(parse.Tables...), parsers.ConfigCommand)...)
			logs[phase] = append(logs[phase], "--log", name+"="+n.Write(name+phase, log))
		}
	}
	n.Run("cutover", "create", "big", "--before", move.Old.Name, "--after", move.New.Name, "--port-map", n.Write("ports.csv", portMap))

	var ours, ourCPU, theirs, theirCPU time.Duration
	peak := 0.0
	for _, phase := range []string{"before", "after"} {
		netx := n.Command(append([]string{"cutover", "capture", "big", phase}, logs[phase]...)...)
		var said strings.Builder
		run := exec.Command(timer, append([]string{"-f", "%M"}, netx.Args...)...)
		run.Dir, run.Env, run.Stderr = netx.Dir, netx.Env, &said
		start := time.Now()
		if out, err := run.Output(); err != nil {
			b.Fatal(err, said.String(), string(out))
		}
		kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(said.String()), 64)
		b.ReportMetric(time.Since(start).Seconds(), phase+"-s")
		ours, ourCPU, peak = ours+time.Since(start), ourCPU+run.ProcessState.UserTime()+run.ProcessState.SystemTime(), max(peak, kilobytes*1024/1e6)
	}
	report, _, _ := n.Try("", "cutover", "report", "big")
	if gjson.Get(report, "red").Int() != 1 {
		b.Fatal(report)
	}
	for name, f := range map[string]routeFormat{move.Old.Name: old, move.New.Name: fresh} {
		var fsm gotextfsm.TextFSM
		if err := fsm.ParseString(routeValues + f.template + "\n"); err != nil {
			b.Fatal(err)
		}
		var peer gotextfsm.ParserOutput
		start, spent := time.Now(), processorTime()
		if err := peer.ParseTextString(tables[name], fsm, true); err != nil || len(peer.Dict) < routes-1 {
			b.Fatal(len(peer.Dict), err)
		}
		theirs, theirCPU = theirs+time.Since(start), theirCPU+processorTime()-spent
	}
	b.ReportMetric(ours.Seconds(), "netx-s")
	b.ReportMetric(ourCPU.Seconds(), "netx-cpu-s")
	b.ReportMetric(theirs.Seconds(), "gotextfsm-s")
	b.ReportMetric(theirCPU.Seconds(), "gotextfsm-cpu-s")
	b.ReportMetric(float64(theirs)/float64(ours), "times-faster")
	b.ReportMetric(peak, "peak-MB")

	s := n.Serve()
	client := s.Client("/mcp", n.Key("biz-monitor:read"))
	best := map[string]time.Duration{}
	for range 30 {
		for name, offset := range map[string]int{"first": 0, "last": routes - 101} {
			start := time.Now()
			page := client.Call("getBizMonitorDiffs", map[string]any{"run_id": gjson.Get(report, "run_id").Str, "metric_id": "ip_route", "color": "green", "offset": offset, "limit": 100})
			if best[name] = min(cmp.Or(best[name], time.Hour), time.Since(start)); page.Get("data.items.#").Int() != 100 {
				b.Fatal(page.Get("data.total"))
			}
		}
	}
	for name, took := range best {
		b.ReportMetric(took.Seconds()*1e3, name+"-page-ms")
	}
	start := time.Now()
	client.Call("getBizMonitorDiffs", map[string]any{"run_id": gjson.Get(report, "run_id").Str, "q": "11.0.77.0/24"})
	b.ReportMetric(time.Since(start).Seconds()*1e3, "search-ms")
}
