//go:build linux

package bench

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"

	"netx/internal/cli"
	"netx/internal/db/dbtest"
	"netx/rbac"
	"netx/server/console"
)

var (
	largeSize = flag.Int("devices", 1000, "devices in BenchmarkCatalog's larger network, from 1000; the smaller has a tenth")
	seed      = flag.Uint64("seed", 1, "the seed of BenchmarkCatalog's alarms, tasks and questions")
	only      = flag.String("only", "", "a regular expression for the rows of BenchmarkCatalog to time")
	cacheDir  = flag.String("cache", filepath.Join(os.TempDir(), "netx-bench"), "where BenchmarkCatalog keeps the data directories that it builds")
)

// The targets.
const (
	mostGrowth = 13 // at ten times the size: n log n, and some noise
	mostRatio  = 20 // of a read that scans nothing, to getManagedNe through the same door
	mostBytes  = 10 << 10
)

// job is a row of the report.
type job struct {
	use
	door, name string
	read       bool
	run        func(with string) (sample, error)
}

func (j job) String() string { return strings.TrimSuffix(j.door+" "+j.name+": "+j.label, ": ") }

// jobs is every use of every tool, page and command, reads before writes.
func (t *trial) jobs() (jobs []job) {
	add := func(j job, uses []use, plain string) {
		if uses == nil {
			uses = []use{{}}
		}
		for _, j.use = range uses {
			j.with = cmp.Or(j.with, plain)
			jobs = append(jobs, j)
		}
	}
	addTools := func(read bool) {
		for _, tool := range t.catalog {
			if tool.Group != 0 && (tool.ReadOnly && !tool.OpenWorld) == read { // commands and pages reach the rest
				add(job{door: "mcp", name: tool.Name, read: read, run: func(with string) (sample, error) { return t.callTool(tool, with) }}, usesOfTool(tool.Name), "")
			}
		}
	}
	addTools(true)
	for _, path := range console.Paths() {
		add(job{door: "page", name: path, read: true, run: t.openPage}, pageUses[path], wildcards.Replace(path))
	}
	addTools(false)
	for _, leaf := range cli.NewParser(new(cli.Root)).Model.Leaves(false) {
		name := leaf.Name
		for node := leaf.Parent; node.Type == kong.CommandNode; node = node.Parent {
			name = node.Name + " " + name
		}
		add(job{door: "cli", name: name, read: true, run: t.runCommands}, commandUses[name], name)
	}
	return jobs
}

// figure is a job's first run, and the medians of as many more as fit in a moment.
type figure struct {
	job
	sample
	firstMS float64
}

func (t *trial) measure(j job) (figure, error) {
	f := figure{job: j}
	var ms, cpu []float64
	enough := func(took time.Duration) bool {
		switch {
		case len(ms) < 2: // a server may remember what took it long
			return j.door == "cli" && f.firstMS > 3000
		case j.door == "cli":
			return took > 150*time.Millisecond
		}
		return len(ms) == 32 || took > 2*time.Second || len(ms) >= 8 && took > 400*time.Millisecond // longer than one garbage collection
	}
	for start := time.Now(); !enough(time.Since(start)); {
		s, err := j.run(t.expand(j.with))
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!j.fails || !ok || exit.ExitCode() != 1 || s.bytes == 0) {
			return f, err
		}
		ms, cpu = append(ms, s.ms), append(cpu, s.cpuMS)
		f.firstMS, f.peakMB, f.bytes = ms[0], max(f.peakMB, s.peakMB), max(f.bytes, s.bytes)
	}
	warm := min(1, len(ms)-1)
	f.ms, f.cpuMS = middle(ms[warm:]), middle(cpu[warm:])
	return f, nil
}

// baselines name the row that each door's rows are compared with.
var baselines = map[string]string{"mcp": "mcp getManagedNe", "page": "mcp getManagedNe", "cli": "cli call"}

func timeEverything(b *testing.B, size int, postgres bool) (figures []figure) {
	t := &trial{estate: newEstate(b, size), random: rand.New(rand.NewPCG(*seed, 3))}
	for _, r := range t.network.Routers() {
		if r.Platform == "cisco_ios" {
			t.ios = r.Name
		}
	}
	t.cutover = sync.OnceValue(t.judgeCutover)
	if postgres {
		url := dbtest.PostgresURL(b)
		s, err := t.runCommand("migrate-db --to " + url)
		must(b, err)
		figures = append(figures, figure{job{door: "cli", name: "migrate-db", use: use{scans: allData}}, s, s.ms})
		t.Env, t.databaseURL = append(t.Env, "NETX_DATABASE_URL="+url), url
		_, err = dbtest.Open(b, "", url).Exec(b.Context(), `VACUUM ANALYZE`) // as autovacuum would within a minute
		must(b, err)
	}
	key, start := t.Key(rbac.All.String()), time.Now()
	t.server = t.Serve()
	defer t.server.Stop()
	ms := 1000 * time.Since(start).Seconds()
	for was := -1.0; cpuMS(t.server.PID)-was > 10; time.Sleep(300 * time.Millisecond) { // until its first housekeeping is over
		was = cpuMS(t.server.PID)
	}
	figures = append(figures, figure{job{door: "cli", name: "start", use: use{scans: allDevices}}, sample{ms, cpuMS(t.server.PID), residentMB(b, t.server.PID), 0}, ms})
	t.mcp = t.server.Client("/mcp?groups=all", key)
	t.signIn()
	for range 500 { // a process's first calls are slow, whatever they are
		t.mcp.Call("getManagedNe", t.expand(toolUses["getManagedNe"][0].with))
	}
	wanted := regexp.MustCompile(*only)
	for _, j := range t.jobs() {
		if j.skip != "" || !wanted.MatchString(j.String()) && j.String() != baselines[j.door] {
			continue
		}
		if f, err := t.measure(j); err != nil {
			b.Fail() // the testing package would cut a long log short
			fmt.Printf("%s failed; does it need a use in catalog_cases_test.go? %.400v\n", j, err)
		} else if figures = append(figures, f); f.firstMS > 2000 {
			fmt.Printf("%d devices: %s took %.1f s\n", size, j, f.firstMS/1000)
		}
	}
	return figures
}

// report prints the larger network's figures, and returns how many rows miss a target.
func report(small, large []figure) (misses int) {
	find := func(figures []figure, name string) figure {
		return figures[max(slices.IndexFunc(figures, func(f figure) bool { return f.String() == name }), 0)]
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tsmall ms\tms\tfirst ms\tCPU ms\tpeak MB\tbytes\tgrowth\tratio\tscans\tmisses")
	for _, f := range large {
		before := find(small, f.String())
		growth, ratio := f.ms/before.ms, f.ms/find(large, baselines[f.door]).ms
		var missed []string
		for target, miss := range map[string]bool{
			"growth": growth > mostGrowth,
			"ratio":  ratio > mostRatio && f.read && f.scans == "",
			"size":   f.door == "mcp" && max(f.bytes, before.bytes) > mostBytes,
		} {
			if miss {
				missed = append(missed, target)
			}
		}
		misses += min(len(missed), 1)
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.1f\t%.2f\t%.0f\t%d\t%.1f\t%.1f\t%s\t%s\n", f, before.ms, f.ms, f.firstMS, f.cpuMS, f.peakMB, f.bytes, growth, ratio,
			f.scans, strings.ToUpper(strings.Join(slices.Sorted(slices.Values(missed)), " ")))
	}
	_ = table.Flush()
	return misses
}

// BenchmarkCatalog times every tool, resource and prompt through MCP, every console page and every command, on a
// network and on one of ten times its size. It finds them itself, and fails if it can't use one.
func BenchmarkCatalog(b *testing.B) {
	if os.Getenv("NETX_TEST_BINARY") == "" { // the test's own binary starts more slowly, and is larger
		binary := filepath.Join(b.TempDir(), "netx")
		if out, err := exec.Command("go", "build", "-o", binary, "netx/cmd/netx").CombinedOutput(); err != nil {
			b.Fatal(err, string(out))
		}
		b.Setenv("NETX_TEST_BINARY", binary)
	}
	for _, engine := range []string{"sqlite", "postgres"} {
		b.Run(engine, func(b *testing.B) {
			if engine == "postgres" {
				dbtest.PostgresURL(b) // skips before anything is built
			}
			small := timeEverything(b, *largeSize/10, engine == "postgres")
			large := timeEverything(b, *largeSize, engine == "postgres")
			b.ReportMetric(float64(report(small, large)), "misses")
			b.ReportMetric(float64(len(large)), "rows")
		})
	}
}
