package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// routerPeer builds peers/routers, and returns a function that runs it and gives the seconds that it reports.
func routerPeer(b *testing.B) func(args ...string) float64 {
	path := filepath.Join(b.TempDir(), "routers")
	if out, err := exec.Command("go", "build", "-C", "peers", "-o", path, "./routers").CombinedOutput(); err != nil {
		b.Fatal(err, string(out))
	}
	return func(args ...string) float64 { return reportedSeconds(b, path, args...) }
}

func reportedSeconds(b *testing.B, program string, args ...string) float64 {
	out, err := exec.Command(program, args...).CombinedOutput()
	seconds, unread := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil || unread != nil {
		b.Fatal(err, string(out))
	}
	return seconds
}

func reportBeside(b *testing.B, times map[string][]float64) {
	for name, seconds := range times {
		b.ReportMetric(1000*middle(seconds), name+"-ms")
		if name != "netx" {
			b.ReportMetric(middle(times["netx"])/middle(seconds), "netx/"+name)
		}
	}
}

func iosFleet(size int, quirks sim.Quirks) []sim.Router {
	fleet := make([]sim.Router, size)
	for _, r := range sim.Demo() {
		for i := range fleet {
			if r.Platform == "cisco_ios" {
				fleet[i] = sim.Router{Name: fmt.Sprint("r", i+1), Platform: r.Platform, Outputs: r.Outputs, Quirks: quirks}
			}
		}
	}
	return fleet
}

// BenchmarkWarmCommand times one command on an open session. For netx that is a whole MCP call, with its audit row on disk.
func BenchmarkWarmCommand(b *testing.B) {
	const command, rounds = "show ip ospf neighbor", 200
	peer := routerPeer(b)
	compare := func(b *testing.B, n *netxtest.Install, devices string) {
		n.Env = append(n.Env, unlimited...)
		s := n.Serve()
		c, times := s.Client("/mcp", s.Token), map[string][]float64{}
		call := func() { c.Call("execManagedNe", `{"ne_id":"r1","commands":["`+command+`"]}`) }
		call()
		for range 5 {
			start := time.Now()
			for range rounds {
				call()
			}
			times["netx"] = append(times["netx"], time.Since(start).Seconds()/rounds)
			times["scrapligo"] = append(times["scrapligo"], peer("-warm", fmt.Sprint(rounds), devices, command))
			times["bare"] = append(times["bare"], peer("-bare", "-warm", fmt.Sprint(rounds), devices, command))
		}
		reportBeside(b, times)
	}
	b.Run("simulator", func(b *testing.B) {
		n := netxtest.New(b, "")
		n.Routers(iosFleet(1, sim.Quirks{})...)
		compare(b, n, filepath.Join(n.Dir, "devices.csv"))
	})
	b.Run("FRR", func(b *testing.B) {
		n, lab := netxtest.New(b, ""), labtest.Up(b)
		n.Run("import", "devices", lab.DevicesCSV)
		compare(b, n, lab.DevicesCSV)
	})
}

// BenchmarkFleet times three commands on 200 routers, logins included, 64 at a time.
func BenchmarkFleet(b *testing.B) {
	commands := []string{"show version", "show ip interface brief", "show ip ospf neighbor"}
	peer := routerPeer(b)
	for name, quirks := range map[string]sim.Quirks{"instant": {}, "50ms-a-command": {Delay: 50 * time.Millisecond}} {
		b.Run(name, func(b *testing.B) {
			n := netxtest.New(b, "")
			n.Routers(iosFleet(200, quirks)...)
			args, times := append([]string{filepath.Join(n.Dir, "devices.csv")}, commands...), map[string][]float64{}
			for range 5 {
				s := n.Serve() // with no session open
				start := time.Now()
				result := s.Client("/mcp", s.Token).Call("execManagedNe", map[string]any{"selector": "*", "commands": commands, "async": false, "max_bytes": 4000000})
				times["netx"] = append(times["netx"], time.Since(start).Seconds())
				if s.Stop(); result.Get("data.summary.ok").Int() != 200 {
					b.Fatal(result.Get("data.summary"))
				}
				times["scrapligo"] = append(times["scrapligo"], peer(args...))
				times["bare"] = append(times["bare"], peer(append([]string{"-bare"}, args...)...))
			}
			times["netmiko"] = []float64{reportedSeconds(b, "/usr/bin/python3", append([]string{"-W", "ignore", "peers/py/routers.py", "-j", "64"}, args...)...)}
			reportBeside(b, times)
		})
	}
}
