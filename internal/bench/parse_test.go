//go:build unix

package bench

import (
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sirikothe/gotextfsm"

	"netx/internal/netxtest"
	"netx/internal/platform/vendors"
)

// A routeFormat is how a platform prints routes, with a TextFSM template for that form alone: the peer's best case.
type routeFormat struct{ platform, command, head, route, template string }

const routeValues = "Value PROTOCOL (\\w+)\nValue Required PREFIX (\\d\\S+)\nValue DISTANCE (\\d+)\nValue METRIC (\\d+)\nValue HOP ([\\d.]+)\nValue PORT (\\S+)\n\nStart\n"

var routeFormats = []routeFormat{
	{"cisco_ios", "show ip route", "Gateway of last resort is not set\n", "O        %s [110/%d] via %s, 1d02h, GigabitEthernet0/%d\n",
		`  ^${PROTOCOL}\s+${PREFIX}\s+\[${DISTANCE}/${METRIC}\]\s+via\s+${HOP},\s+\S+,\s+${PORT} -> Record`},
	{"cisco_nxos", "show ip route", "IP Route Table for VRF \"default\"\n", "%s, ubest/mbest: 1/0\n    *via %[3]s, Eth1/%[4]d, [110/%[2]d], 1d02h, ospf-1, intra\n",
		"  ^${PREFIX}, ubest\n" + `  ^\s+\*via ${HOP}, ${PORT}, \[${DISTANCE}/${METRIC}\], \S+, ${PROTOCOL} -> Record`},
	{"huawei_vrp", "display ip routing-table", "Destination/Mask    Proto   Pre  Cost      Flags NextHop         Interface\n",
		"%18s  OSPF    10   %-9d   D   %-15s GigabitEthernet0/0/%d\n",
		`  ^\s*${PREFIX}\s+${PROTOCOL}\s+${DISTANCE}\s+${METRIC}\s+\w+\s+${HOP}\s+${PORT} -> Record`},
	{"juniper_junos", "show route", "inet.0: 1 destinations, 1 routes (1 active, 0 holddown, 0 hidden)\n",
		"%-18s *[OSPF/10] 1d 02:03:04, metric %d\n                    >  to %s via xe-0/0/%d.0\n",
		`  ^${PREFIX}\s+\*\[${PROTOCOL}/${DISTANCE}\].*metric ${METRIC}` + "\n" + `  ^\s+>\s+to ${HOP} via ${PORT} -> Record`},
}

func (f routeFormat) table(routes int) string {
	var text strings.Builder
	text.WriteString(f.head)
	for i := range routes {
		fmt.Fprintf(&text, f.route, fmt.Sprintf("%d.%d.%d.0/24", 11+i>>16, i>>8&255, i&255), 2+i%900, fmt.Sprintf("10.0.%d.1", i%48), i%48)
	}
	return text.String()
}

// cpuTime is the processor time used so far, the garbage collector's included.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // can't fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func cleanStart() time.Duration {
	runtime.GC()
	return cpuTime()
}

// BenchmarkParseRoutes reads 100,000 routes into rows in memory, as gotextfsm does.
func BenchmarkParseRoutes(b *testing.B) {
	const routes = 100_000
	for _, f := range routeFormats {
		b.Run(f.platform, func(b *testing.B) {
			text := f.table(routes)
			var fsm gotextfsm.TextFSM
			if err := fsm.ParseString(routeValues + f.template + "\n"); err != nil {
				b.Fatal(err)
			}
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				start := cleanStart()
				_, rows, err := vendors.ByID(f.platform).Parsers.Parse(f.command, text)
				if ours = min(ours, cpuTime()-start); len(rows) != routes {
					b.Fatal(len(rows), err)
				}
				start = cleanStart()
				var peer gotextfsm.ParserOutput
				err = peer.ParseTextString(text, fsm, true)
				if theirs = min(theirs, cpuTime()-start); len(peer.Dict) != routes {
					b.Fatal(len(peer.Dict), err)
				}
			}
			b.ReportMetric(ours.Seconds()*1e3, "netx-ms")
			b.ReportMetric(theirs.Seconds()*1e3, "gotextfsm-ms")
			b.ReportMetric(float64(theirs)/float64(ours), "times-faster")
		})
	}
}

type lineCounter int

func (n *lineCounter) Write(text []byte) (int, error) {
	*n += lineCounter(strings.Count(string(text), "\n"))
	return len(text), nil
}

// BenchmarkParseMillionRoutes runs netx parse under GNU time. A child of this process would report its parent's peak.
func BenchmarkParseMillionRoutes(b *testing.B) {
	const routes = 1_000_000
	timer, err := exec.LookPath("time")
	if err != nil {
		b.Skip("GNU time is not installed")
	}
	n := netxtest.New(b, "")
	for _, f := range routeFormats {
		b.Run(f.platform, func(b *testing.B) {
			netx := n.Command("parse", "--platform", f.platform, "--command", f.command, n.Write("routes.txt", f.table(routes)))
			for b.Loop() {
				var lines lineCounter
				var peak strings.Builder
				run := exec.Command(timer, append([]string{"-f", "%M"}, netx.Args...)...)
				run.Env, run.Stdout, run.Stderr = netx.Env, &lines, &peak
				err := run.Run()
				kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(peak.String()), 64)
				if err != nil || lines != routes+1 {
					b.Fatal(lines, err, peak.String())
				}
				b.ReportMetric((run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds(), "cpu-s")
				b.ReportMetric(kilobytes*1024/1e6, "peak-MB")
			}
		})
	}
}
