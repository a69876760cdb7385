package bench

import (
	"testing"
	"time"

	"netx/internal/netxtest"
)

func TestMain(m *testing.M) { netxtest.Main(m) }

// unlimited lifts the limits on one caller, since a benchmark is a caller in a loop.
var unlimited = []string{"NETX_RATE_LIMIT=0"}

func medianMS(runs int, run func()) float64 {
	var times []float64
	for range runs {
		start := time.Now()
		run()
		times = append(times, time.Since(start).Seconds()*1000)
	}
	return middle(times)
}

var middle = netxtest.Median

func residentMB(b *testing.B, pid int) float64 { return netxtest.MemoryMB(b, pid, "VmRSS") }

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
