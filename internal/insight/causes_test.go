package insight_test

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"netx/internal/alarm"
	"netx/internal/app"
	"netx/internal/cli"
	"netx/internal/db"
	"netx/internal/insight"
	"netx/internal/linkfile"
	"netx/internal/netxtest"
	"netx/internal/state"
	"netx/rbac"
)

var admin = insight.Viewer{Scopes: rbac.All}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open gives a service on a new database with the devices and links of two files, either of which may be empty.
func open(t *testing.T, devices, links string) (*app.App, *insight.Service) {
	t.Helper()
	var root cli.Root
	_, err := cli.NewParser(&root).Parse([]string{"causes", "--data-dir", t.TempDir()})
	must(t, cmp.Or(err, root.Settle()))
	a, err := app.Open(t.Context(), root.Config, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, a.Close(context.Background())) })
	if devices != "" {
		_, err = a.Inventory.Import(t.Context(), []byte(devices), "", nil)
		must(t, err)
	}
	if links != "" {
		file, err := linkfile.Read([]byte(links), "")
		must(t, err)
		_, err = a.Topology.Import(t.Context(), file, false)
		must(t, err)
	}
	return a, &insight.Service{DB: a.DB, Inventory: a.Inventory, Alarms: a.Alarms, Topology: a.Topology, State: a.State, Audit: a.Audit, Cutovers: a.Cutovers}
}

type score struct{ hits, of int }

func (s *score) add(hit bool) {
	if s.of++; hit {
		s.hits++
	}
}

func (s score) percent() float64 { return 100 * float64(s.hits) / float64(s.of) }
func (s score) String() string   { return fmt.Sprintf("%.1f%% of %d", s.percent(), s.of) }

// TestSeededFaults needs both the kind and the devices of a cause to be right. NETX_TEST_TRIALS sets the trials of each
// sort on each graph, and adds the largest graph; NETX_TEST_SEED chooses others.
func TestSeededFaults(t *testing.T) {
	t.Parallel()
	trials, _ := strconv.Atoi(os.Getenv("NETX_TEST_TRIALS"))
	seed, _ := strconv.ParseUint(os.Getenv("NETX_TEST_SEED"), 10, 64)
	graphs := []string{"200", "600", "2000", "10000"}
	if trials == 0 {
		trials, graphs = 36, graphs[:3]
	}
	var single, several, nights, loudSingle, loudSeveral score
	byKind := map[string]*score{}
	for _, size := range graphs {
		text, err := os.ReadFile("../../../shared/graphs/carrier-" + size + ".csv")
		if err != nil {
			t.Skip("the carrier graphs are not beside the project:", err)
		}
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		must(t, err)
		w := newWorld(rows[1:])
		devices, links := w.files()
		a, service := open(t, devices, links)
		night := func(kinds ...string) (*trial, []insight.Incident) {
			seed++
			tr := newTrial(w, seed, kinds...)
			for _, table := range []string{"alarms", "alarm_events", "alarm_history"} {
				_, err := a.DB.Exec(t.Context(), "DELETE FROM "+table)
				must(t, err)
			}
			_, err := a.Alarms.Take(t.Context(), "test", tr.reports)
			must(t, err)
			causes, err := service.RootCauses(t.Context(), admin, insight.CauseQuery{Limit: 5})
			must(t, err)
			return tr, causes.Incidents
		}
		found := func(f truth, incidents []insight.Incident) bool {
			hit := slices.ContainsFunc(incidents, func(in insight.Incident) bool {
				return string(in.Cause.Kind) == f.kind && slices.Equal(in.Cause.Devices, f.devices)
			})
			if !hit && os.Getenv("NETX_TEST_MISSES") != "" {
				var got []string
				for _, in := range incidents {
					got = append(got, fmt.Sprint(in.Cause.Kind, in.Cause.Devices, in.AlarmCount, " ", in.Confidence, " ", in.Since))
				}
				t.Logf("seed %d: %v, not %s", seed, f, strings.Join(got, "; "))
			}
			return hit
		}
		guessed := func(f truth, names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.devices, name) })
		}
		for i := range trials {
			kind := faultKinds[i%len(faultKinds)]
			tr, incidents := night(kind)
			hit := found(tr.truths[0], incidents[:min(len(incidents), 1)])
			byKind[kind] = cmp.Or(byKind[kind], &score{})
			byKind[kind].add(hit)
			single.add(hit)
			loudSingle.add(guessed(tr.truths[0], tr.loudest(1)))

			tr, incidents = night([]string{kind, pick(tr, faultKinds), pick(tr, faultKinds)}[:2+tr.IntN(2)]...)
			all := true
			for _, f := range tr.truths {
				hit := found(f, incidents)
				several.add(hit)
				loudSeveral.add(guessed(f, tr.loudest(5)))
				all = all && hit
			}
			nights.add(all)
		}
	}
	t.Logf("single faults ranked first: %v (the device with most alarms: %v); by kind: %v", single, loudSingle, byKind)
	t.Logf("simultaneous faults among the first five: %v (the five devices with most alarms: %v); nights with all of them: %v", several, loudSeveral, nights)
	if single.percent() < 95 || several.percent() < 90 {
		t.Error("below 95% of single faults, or 90% of simultaneous ones")
	}
}

func TestAChangeThatChangedNothingIsNotBlamed(t *testing.T) {
	t.Parallel()
	shutdown := " shutdown\n"
	for after, want := range map[string]insight.CauseKind{"": insight.LinkDown, shutdown: insight.ConfigChange} {
		a, service := open(t, iosDevices("r1", "r2"), "a_device,a_port,b_device,b_port\nr1,Gi0/1,r2,Gi0/1\n")
		r1, _, err := a.Inventory.Get(t.Context(), "r1")
		must(t, err)
		now := db.Now()
		for i, extra := range []string{"", after} {
			log := "r1#show running-config\nhostname r1\ninterface GigabitEthernet0/1\n" + extra + "end\nr1#"
			_, err := a.State.Ingest(t.Context(), state.Saved{Device: r1, Log: []byte(log), At: now.Add(time.Duration(i-1) * time.Hour)})
			must(t, err)
		}
		down := alarm.Report{Action: alarm.Raise, Host: "r1", Kind: alarm.Link, Port: "Gi0/1", At: now.Add(-time.Minute)}
		_, err = a.Alarms.Take(t.Context(), "test", []alarm.Report{{Host: "r1", Kind: alarm.Config, At: now.Add(-90 * time.Second)}, down})
		must(t, err)
		causes, err := service.RootCauses(t.Context(), admin, insight.CauseQuery{Limit: 1})
		must(t, err)
		netxtest.WantEqual(t, causes.Conclusion, causes.Incidents[0].Cause.Kind, want)
	}
}
