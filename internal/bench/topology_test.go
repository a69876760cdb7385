package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"netx/internal/layout"
	"netx/internal/layout/layouttest"
	"netx/internal/netxtest"
)

// fabricFile has twenty links for each device: a carrier's rings with parallel cables, or a random mesh, in which
// three hops reach most of the network.
func fabricFile(shape string, devices int) string {
	r, links := rand.New(rand.NewPCG(5, 5)), layouttest.Carrier(devices, 3).Links
	var file strings.Builder
	file.WriteString("a_device,a_port,b_device,b_port\n")
	ports := make([]int, devices)
	for i := range 20 * devices {
		l := links[i%len(links)]
		if shape == "mesh" {
			l = layout.Link{A: i % devices, B: (i + 1 + r.IntN(devices-1)) % devices}
		}
		ports[l.A]++
		ports[l.B]++
		fmt.Fprintf(&file, "r%d,Gi0/%d,r%d,Gi0/%d\n", l.A, ports[l.A], l.B, ports[l.B])
	}
	return file.String()
}

// BenchmarkFabric times whole MCP calls on 50,000 devices with 1,000,000 links and on a tenth of that, in turns.
func BenchmarkFabric(b *testing.B) {
	const rounds = 200
	sizes := [2]int{5_000, 50_000}
	for _, shape := range []string{"carrier", "mesh"} {
		b.Run(shape, func(b *testing.B) {
			var clients [2]*netxtest.Client
			for i, size := range sizes {
				n := netxtest.New(b, "")
				n.Env = append(n.Env, unlimited...)
				file, start := n.Write("links.csv", fabricFile(shape, size)), time.Now()
				n.Run("import", "links", file)
				imported := time.Now()
				s := n.Serve()
				clients[i] = s.Client("/mcp", s.Token)
				if edges := clients[i].Call("queryTopologyFabricNodes", `{"summary":true}`).Get("edge_count").Int(); int(edges) != 20*size {
					b.Fatalf("%d links on %d devices", edges, size)
				}
				b.Logf("%d devices: import %.1f s, start and load %.1f s, %.0f MB", size, imported.Sub(start).Seconds(), time.Since(imported).Seconds(), residentMB(b, s.PID))
			}
			for _, q := range []struct{ name, tool, arguments string }{
				{"paths", "findTopologyPaths", `{"from_managed_ne_id":"r%d","to_managed_ne_id":"r%d"}`},
				{"paths12", "findTopologyPaths", `{"from_managed_ne_id":"r%d","to_managed_ne_id":"r%d","max_hops":12}`},
				{"depth1", "queryTopologyNeighborhood", `{"node_id":"r%[1]d"}`},
				{"depth2", "queryTopologyNeighborhood", `{"node_id":"r%[1]d","depth":2}`},
				{"depth3", "queryTopologyNeighborhood", `{"node_id":"r%[1]d","depth":3}`},
				{"edges", "queryTopologyEdges", `{"node_id":"r%[1]d"}`},
				{"search", "queryTopologyFabricNodes", `{"q":"r%[1]d"}`},
			} {
				r := rand.New(rand.NewPCG(1, 1))
				var ms [2][]float64
				for range rounds {
					for i, size := range sizes {
						from, start := r.IntN(size), time.Now()
						clients[i].Call(q.tool, fmt.Sprintf(q.arguments, from, (from+1+r.IntN(size-1))%size))
						ms[i] = append(ms[i], 1000*time.Since(start).Seconds())
					}
				}
				b.ReportMetric(middle(ms[1]), q.name+"-ms")
				b.ReportMetric(middle(ms[1])/middle(ms[0]), q.name+"-ratio")
			}
		})
	}
}
