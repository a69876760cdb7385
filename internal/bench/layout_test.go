package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"netx/internal/layout"
	"netx/internal/layout/layouttest"
	"netx/internal/netxtest"
)

// scored is a drawing's measures, or those of several: sums, but the worst of EdgeCV and AreaPerNode.
type scored struct {
	layout.Measures
	seconds float64
}

func (s *scored) add(o scored) {
	s.Crossings, s.Overlaps, s.Through = s.Crossings+o.Crossings, s.Overlaps+o.Overlaps, s.Through+o.Through
	s.Stress, s.seconds = s.Stress+o.Stress, s.seconds+o.seconds
	s.EdgeCV, s.AreaPerNode = max(s.EdgeCV, o.EdgeCV), max(s.AreaPerNode, o.AreaPerNode)
}

func (s scored) String() string {
	return fmt.Sprintf("%5d/%5d/%5d stress %.3f cv %.2f area %4.1f %5.2fs", s.Crossings, s.Overlaps, s.Through, s.Stress, s.EdgeCV, s.AreaPerNode, s.seconds)
}

// BenchmarkLayout draws sets of graphs with the whole netx draw command and with Graphviz's sfdp, and has
// the scorer in ../shared/graphs judge both. NETX_BENCH_GRAPHS is a pattern for one more set of link files.
func BenchmarkLayout(b *testing.B) {
	shared := filepath.Join(netxtest.Root(b), "..", "shared", "graphs")
	_, noGraphs := os.Stat(shared)
	if _, noPeer := exec.LookPath("sfdp"); noGraphs != nil || noPeer != nil {
		b.Skip("needs Graphviz and ../shared/graphs")
	}
	n := netxtest.New(b, "")
	run := func(cmd *exec.Cmd) (stdout []byte, stderr string) {
		var said bytes.Buffer
		cmd.Stderr = &said
		stdout, err := cmd.Output()
		if err != nil {
			b.Fatal(cmd, err, said.String())
		}
		return stdout, said.String()
	}
	scorer, positions := filepath.Join(n.Dir, "score"), filepath.Join(n.Dir, "positions.csv")
	run(exec.Command("go", "build", "-o", scorer, filepath.Join(shared, "score.go")))
	score := func(links string, seconds float64) scored {
		s := scored{seconds: seconds}
		if out, _ := run(exec.Command(scorer, links, positions)); json.Unmarshal(out, &s.Measures) != nil {
			b.Fatal(string(out))
		}
		return s
	}
	compare := func(name, pattern string) {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			return
		}
		b.Run(name, func(b *testing.B) {
			var ours, theirs scored
			for _, links := range files {
				drawing, said := run(exec.Command(filepath.Join(shared, "peer"), "sfdp", links))
				seconds, err := strconv.ParseFloat(strings.TrimSpace(said), 64)
				if err != nil {
					b.Fatal(err)
				}
				n.Write("positions.csv", string(drawing))
				peer, cmd, start := score(links, seconds), n.Command("draw", links, "-o", positions), time.Now()
				run(cmd)
				own := score(links, time.Since(start).Seconds())
				fmt.Printf("%-22s netx %v | sfdp %v\n", filepath.Base(links), own, peer)
				ours.add(own)
				theirs.add(peer)
			}
			fmt.Printf("%-22s netx %v | sfdp %v\n", name, ours, theirs)
			for unit, value := range map[string]float64{
				"crossings/sfdp": float64(ours.Crossings) / float64(theirs.Crossings), "through/sfdp": float64(ours.Through) / float64(theirs.Through),
				"stress/sfdp": ours.Stress / theirs.Stress, "time/sfdp": ours.seconds / theirs.seconds,
				"overlaps": float64(ours.Overlaps), "worst-edge-cv": ours.EdgeCV, "worst-area": ours.AreaPerNode,
			} {
				b.ReportMetric(value, unit)
			}
		})
	}
	for _, size := range []int{150, 450, 1100, 3000, 8000} {
		n.Write(fmt.Sprintf("generated-%04d.csv", size), string(layouttest.Carrier(size, 2027).CSV()))
	}
	compare("real", filepath.Join(shared, "zoo-*.csv"))
	compare("carrier", filepath.Join(shared, "carrier-*.csv"))
	compare("generated", filepath.Join(n.Dir, "generated-*.csv"))
	compare("other", os.Getenv("NETX_BENCH_GRAPHS"))
}
