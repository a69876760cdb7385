//go:build linux

package bench

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"netx/internal/alarm"
	"netx/internal/app"
	"netx/internal/cli"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
	"netx/tools"
)

// What an estate holds for each of its devices. A tenth as many alarms again are cleared, and as many are events.
const alarmsPerDevice, tasksPerDevice = 100, 10

// estate is an installation in use: simulated routers that were collected, with alarms, maps and a workspace.
type estate struct {
	*netxtest.Install
	b       *testing.B
	size    int
	network *sim.Network
	catalog []*tools.Tool
}

// newEstate starts the routers, and builds their data directory unless the cache has it.
func newEstate(b *testing.B, size int) *estate {
	e := &estate{Install: netxtest.New(b, ""), b: b, size: size, network: sim.Generate(size)}
	e.Env = append(e.Env, unlimited...)
	kept := filepath.Join(*cacheDir, fmt.Sprintf("%d-%d", size, *seed))
	stamp := filepath.Join(kept, recipe(b))
	_, missing := os.Stat(stamp)
	if missing == nil {
		must(b, os.CopyFS(e.DataDir, os.DirFS(filepath.Join(kept, "data"))))
		must(b, filepath.WalkDir(e.DataDir, func(path string, _ os.DirEntry, _ error) error { return os.Chmod(path, 0o700) }))
		d := dbtest.Open(b, e.DataDir, "")
		_, err := d.Exec(b.Context(), `DELETE FROM host_keys`) // the routers have new ones
		must(b, err)
		must(b, d.Close())
	}
	e.Routers(e.network.Routers()...)
	if missing != nil {
		e.build()
		must(b, os.RemoveAll(kept))
		must(b, os.MkdirAll(kept, 0o700))
		must(b, os.CopyFS(filepath.Join(kept, "data"), os.DirFS(e.DataDir)))
		must(b, os.WriteFile(stamp, nil, 0o600))
	}
	e.open(func(a *app.App) { e.catalog = a.Catalog.Tools })
	e.writeFiles()
	return e
}

// recipe changes with whatever makes a kept directory stale: the schema, this file, and the day.
func recipe(b *testing.B) string {
	files, err := filepath.Glob("../db/migrations/*.sql")
	must(b, err)
	sum := sha256.New()
	for _, file := range append(files, "catalog_estate_test.go") {
		text, err := os.ReadFile(file)
		must(b, err)
		sum.Write(text)
	}
	return fmt.Sprintf("%s-%x", time.Now().Format(time.DateOnly), sum.Sum(nil)[:8])
}

// open works on the SQLite database in this process.
func (e *estate) open(work func(*app.App)) {
	var root cli.Root
	_, err := cli.NewParser(&root).Parse([]string{"call", "--data-dir", e.DataDir, "--database-url="})
	must(e.b, err)
	a, err := app.Open(e.b.Context(), root.Config, slog.Default())
	must(e.b, err)
	work(a)
	must(e.b, a.Close(e.b.Context()))
}

func (e *estate) build() {
	step := func(name string, work func()) {
		start := time.Now()
		work()
		fmt.Printf("building %d devices: %s took %.1f s\n", e.size, name, time.Since(start).Seconds())
	}
	step("collection", func() {
		collect(e.b, e.Install, e.size)
		e.Run("collect", "acc-1,agg-1,agg-2,agg-4,core-*", "--tables", "routes")
	})
	e.open(func(a *app.App) {
		step("alarms", func() { e.raiseAlarms(a) })
		step("workspace", func() {
			admin, err := a.Identity.Local(e.b.Context(), "")
			must(e.b, err)
			fillWorkspace(e.b, a.Workspace.Of(admin), tasksPerDevice*e.size, *seed)
		})
	})
	step("maps", func() {
		e.Run("map", "draw", "whole")
		var names []string
		for _, r := range e.network.Routers() {
			if r.Role == "core" || r.Area == "area-1" || r.Area == "area-2" {
				names = append(names, r.Name)
			}
		}
		e.Run("call", "createTopologyFolder", `{"name":"site"}`)
		e.Run("call", "addTopologyViewNodes", `{"view_id":"site","layout":"near","fabric_node_ids":"`+strings.Join(names, ",")+`"}`)
	})
}

// raiseAlarms reports a day's faults, each on a device drawn at random, so that no index is written in order.
func (e *estate) raiseAlarms(a *app.App) {
	fleet, err := a.Inventory.Fleet(e.b.Context())
	must(e.b, err)
	faults := []alarm.Report{
		{Kind: alarm.Link, EventType: "LINK-3-UPDOWN", Cause: "Interface %s, changed state to down"},
		{Kind: alarm.Link, EventType: "hwLinkDown", Cause: "The interface %s is down, reason: loss of signal"},
		{Kind: alarm.Optics, EventType: "SFF8472-5-THRESHOLD_VIOLATION", Cause: "%s: Rx power low alarm; operating value -31.5 dBm"},
		{Kind: alarm.BFD, EventType: "BFD-6-SESSION_STATE_DOWN", Cause: "BFD session on %s has gone down: control timer expired"},
		{Kind: alarm.OSPF, EventType: "OSPF-5-ADJCHG", Cause: "Neighbor on %s from FULL to DOWN, dead timer expired"},
		{Kind: alarm.Hardware, EventType: "PLATFORM-3-PORT_FAULT", Cause: "Port %s failed its diagnostic test"},
		{Kind: alarm.Other, EventType: "CRC-4-ERRORS", Cause: "Input errors on %s are above the threshold"},
	}
	random, now, total := rand.New(rand.NewPCG(*seed, 1)), db.Now(), e.size*alarmsPerDevice*12/10
	ports := make([]int, len(fleet.Devices))
	var reports []alarm.Report
	for i := range total {
		r, d := faults[random.IntN(len(faults))], random.IntN(len(ports))
		ports[d]++
		r.DeviceID, r.Port = fleet.Devices[d].ID, fmt.Sprintf("GigabitEthernet0/%d/%d", 1+ports[d]/48, ports[d]%48)
		r.Cause, r.At = fmt.Sprintf(r.Cause, r.Port), now.Add(-24*time.Hour/time.Duration(total)*time.Duration(total-i))
		if r.Severity = alarm.Critical - alarm.Severity(max(random.IntN(4), random.IntN(4))); i%12 > 0 {
			r.Action = alarm.Raise
		}
		if reports = append(reports, r); i%12 == 1 {
			r.Action = alarm.Clear
			reports = append(reports, r)
		}
		if len(reports) >= 20_000 || i == total-1 {
			_, err := a.Alarms.Take(e.b.Context(), "bench", reports)
			must(e.b, err)
			reports = reports[:0]
		}
	}
}

// writeFiles saves what the commands read: a row or two for each device, and one router's output.
func (e *estate) writeFiles() {
	var links, nes, alarms strings.Builder
	for _, l := range e.network.Links() {
		fmt.Fprintf(&links, "%s,%s,%s,%s\n", l.A, l.APort, l.B, l.BPort)
	}
	for i, r := range e.network.Routers() {
		fmt.Fprintf(&nes, "ne-%d,%s\n", i, r.Name)
		fmt.Fprintf(&alarms, "%s,major,%s,Fan 1 has stopped\n", time.Now().Format(time.RFC3339), r.Name)
	}
	e.Write("links.csv", "a_device,a_port,b_device,b_port\n"+links.String())
	e.Write("nes.csv", "ne_id,host_name\n"+nes.String())
	e.Write("alarms.csv", "time_created,perceived_severity,host_name,native_probable_cause\n"+alarms.String())
	output, _ := e.network.Output("core-1", "show interfaces")
	e.Write("interfaces.txt", output)
}
