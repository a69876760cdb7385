package state

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/property"
	"netx/internal/vault"
)

func newStore(t *testing.T, d *db.DB) *Store {
	v, err := vault.Open(t.Context(), d, filepath.Join(t.TempDir(), "key"))
	must(t, err)
	s := New(Settings{Concurrency: 4}, d, inventory.New(d, v), nil, []byte("key"), slog.Default())
	must(t, s.SetRetention(t.Context(), Retention{Changes: 10 * day, Configs: 20 * day, Samples: 2 * day}))
	return s
}

var must = dbtest.Must

func addDevice(t *testing.T, s *Store, name string) *inventory.Device {
	_, err := s.inventory.Add(t.Context(), inventory.Settings{Name: &name, Host: new("192.0.2.1"), Platform: new("frr"), Username: new("u"), Password: new("p")})
	must(t, err)
	d, _, err := s.inventory.Get(t.Context(), name)
	must(t, err)
	return d
}

func succeeded(d *inventory.Device, table *parse.Table, at db.Time, rows ...parse.Row) [][]*attempt {
	a := &attempt{Status: Status{Device: d, Table: table, AttemptedAt: at, CollectedAt: at}}
	a.setRows(rows, []Output{{"show", fmt.Sprint(int64(at))}})
	return [][]*attempt{{a}}
}

func byName(rows []*parse.Interface) map[string]parse.Interface {
	m := map[string]parse.Interface{}
	for _, r := range rows {
		m[r.Name] = *r
	}
	return m
}

func TestAnyPastTimeGivesWhatWasKnownThen(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, ctx := newStore(t, d), t.Context()
		port := rapid.Custom(func(t *rapid.T) *parse.Interface {
			return &parse.Interface{Name: rapid.SampledFrom([]string{"a", "b", "c|d"}).Draw(t, "name"), Oper: rapid.SampledFrom([]string{"up", "up", "down"}).Draw(t, "oper"),
				InErrors: parse.IntOf(rapid.Int64Range(0, 9).Draw(t, "errors"))}
		})
		type step struct {
			at     db.Time
			failed bool
			rows   []*parse.Interface
		}
		property.Check(t, func(t *rapid.T) {
			device := &inventory.Device{ID: rand.Text(), PlatformID: "frr"}
			steps := make([]step, rapid.IntRange(1, 6).Draw(t, "steps"))
			for i := range steps {
				st := step{db.Time(10 * (i + 1)), rapid.IntRange(0, 3).Draw(t, "fails") == 0,
					rapid.SliceOfNDistinct(port, 0, 3, func(p *parse.Interface) string { return p.Name }).Draw(t, "rows")}
				rows := make([]parse.Row, len(st.rows))
				for i, r := range st.rows {
					rows[i] = r
				}
				attempts := succeeded(device, parse.Interfaces, st.at, rows...)
				if st.failed {
					attempts[0][0].Failure = fault.Failed("connect_failed", "%s", "down").Hint("%s", "")
				}
				must(t, s.write(ctx, attempts, ""))
				steps[i] = st
			}
			var last, good step
			for _, st := range append([]step{{at: 1, failed: true}}, steps...) {
				if last = st; !st.failed {
					good = st
				}
				got, err := Read[*parse.Interface](ctx, s, Query{Devices: []*inventory.Device{device}, At: st.at + db.Time(rapid.IntRange(0, 1).Draw(t, "later"))})
				must(t, err)
				r := got[0]
				if r.Known() != (good.at != 0) || r.OK() == last.failed || r.Count != len(r.Rows) || len(r.Rows) != len(good.rows) ||
					!reflect.DeepEqual(byName(r.Rows), byName(good.rows)) || last.failed && r.CollectedAt != good.at {
					t.Fatalf("at %d: got %+v %v, want %v from %d", st.at, r.Status, byName(r.Rows), byName(good.rows), good.at)
				}
			}
		})
	})
}

func TestMovingCountersStopGrowingTheDatabase(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, ctx := newStore(t, d), t.Context()
		device, start := addDevice(t, s, "r1"), db.Now().Add(-40*day)
		size := func() (sizes [3]int) {
			for i, table := range []string{"state_tables", "state_versions", "state_samples"} {
				must(t, d.Get(ctx, &sizes[i], `SELECT COUNT(*) FROM `+table))
			}
			return sizes
		}
		for i := range 30 {
			at, oper := start.Add(time.Duration(i)*day), "up"
			if i == 3 {
				oper = "down"
			}
			must(t, s.write(ctx, succeeded(device, parse.Interfaces, at, &parse.Interface{Name: "a", Oper: oper, InPackets: parse.IntOf(int64(i))}), ""))
			must(t, s.Prune(ctx, at))
			if got := size(); i >= 14 && got != [3]int{1, 1, 3} || i == 5 && got[1] != 3 {
				t.Fatalf("day %d: %v rows", i, got)
			}
		}
		// Past the samples' retention the row is still there, and its counter is unknown. Past the changes' it is unknown.
		for days, want := range map[time.Duration]string{28: "up 28", 20: "up ", 3: ""} {
			got, err := Read[*parse.Interface](ctx, s, Query{Devices: []*inventory.Device{device}, At: start.Add(days * day)})
			must(t, err)
			text := ""
			for _, r := range got[0].Rows {
				text += r.Oper + " " + r.InPackets.String()
			}
			if text != want || got[0].Known() != (want != "") {
				t.Errorf("day %d: %q, %+v", days, text, got[0].Status)
			}
		}
		_, err := s.inventory.Remove(ctx, "r1", false)
		must(t, err)
		must(t, s.Prune(ctx, db.Now()))
		if got := size(); got != [3]int{} {
			t.Errorf("a removed device left %v rows", got)
		}
	})
}

func TestChangesSnapshotsAndSightings(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, ctx := newStore(t, d), t.Context()
		devices := []*inventory.Device{addDevice(t, s, "r1"), addDevice(t, s, "r2")}
		entry := func(ip, mac string) parse.Row {
			return &parse.ARPEntry{VRF: "default", IP: ip, Interface: "eth0", MAC: "00:00:5e:00:53:" + mac}
		}
		must(t, s.write(ctx, succeeded(devices[0], parse.ARP, 10, entry("10.0.0.1", "01"), entry("10.0.0.10", "02")), "before"))
		must(t, s.write(ctx, succeeded(devices[0], parse.ARP, 20, entry("10.0.0.10", "03"), entry("10.0.0.4", "04")), ""))
		must(t, s.write(ctx, succeeded(devices[0], parse.ARP, 15), "")) // overtaken by the one before

		changes, err := s.Changes(ctx, Period{Devices: devices})
		must(t, err)
		if want := []Change{{devices[0], parse.ARP, 10, 20, 1, 1, 1}}; !slices.Equal(changes, want) {
			t.Fatalf("changes: %+v", changes)
		}
		rows, err := s.Rows(ctx, changes[0])
		must(t, err)
		if len(rows) != 3 || rows[0].Columns()[0].Name != "mac" || rows[1].After != nil || rows[2].Before != nil {
			t.Errorf("rows: %+v", rows)
		}

		for _, c := range []struct{ column, value, want string }{
			{"mac", "0000.5E00.5304", "10.0.0.4 20 false"}, {"ip", "10.0.0.1", "10.0.0.1 10 true"}, {"mac", "0000-5e00-5302", "10.0.0.10 10 true"}, {"ip", "10.0.0.9", ""},
		} {
			found, err := Find[*parse.ARPEntry](ctx, s, devices, c.column, c.value)
			must(t, err)
			got := ""
			for _, f := range found {
				got += fmt.Sprint(f.Row.IP, " ", int64(f.LastSeen), " ", f.Gone)
			}
			if got != c.want {
				t.Errorf("%s: found %q", c.value, got)
			}
		}

		must(t, s.Prune(ctx, db.Now()))
		pinned := Query{Devices: devices, Snapshot: "before"}
		got, err := Read[*parse.ARPEntry](ctx, s, pinned)
		must(t, err)
		if len(got[0].Rows) != 2 || got[0].Rows[0].IP != "10.0.0.1" || got[1].Known() || got[1].OK() {
			t.Errorf("snapshot: %+v", got)
		}
		must(t, s.Outputs(ctx, parse.ARP, pinned, func(e Evidence) error {
			if e.Known() != slices.Equal(e.Outputs, []Output{{"show", "10"}}) {
				t.Errorf("evidence: %+v", e)
			}
			return nil
		}))
		must(t, s.Unpin(ctx, "before"))
		if got, _ := Read[*parse.ARPEntry](ctx, s, pinned); got[0].Known() {
			t.Error("the snapshot outlived Unpin")
		}
	})
}

func TestEveryTableSurvivesStorageWhateverItsText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		table := rapid.SampledFrom(parse.Tables).Draw(t, "table")
		row, want := table.New(), map[string]string{}
		for _, c := range table.Columns {
			switch field := c.Field(row).(type) {
			case *string:
				*field = rapid.StringOf(rapid.SampledFrom([]rune("a 端\x1d\x1e\x1f\n\x00"))).Draw(t, c.Name)
			case *parse.Int:
				*field = parse.Int{N: rapid.Int64().Draw(t, c.Name), Known: rapid.Bool().Draw(t, "known")}
			case *parse.Float:
				*field = parse.FloatOf(rapid.Float64().Draw(t, c.Name))
			case *parse.List:
				*field = rapid.SliceOf(rapid.Just("10.0.0.1/30")).Draw(t, c.Name)
			}
			want[c.Name] = strings.NewReplacer("\x1d", " ", "\x1e", " ", "\x1f", " ", "\n", " ", "\x00", " ").Replace(c.Text(row))
		}
		content, err := unpackSheet(table, pack(encode(table, []parse.Row{row, row})))
		must(t, err)
		got := map[string]string{}
		for _, c := range table.Columns {
			got[c.Name] = c.Text(decode[parse.Row](table, content)[1])
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestContentOutlivesAChangeOfColumns(t *testing.T) {
	content, err := unpackSheet(parse.LDPNeighbors, pack("neighbor\x1f\x1ddropped\x1fstate\x1f\x1e\n10.0.0.1\x1f\x1dx\x1fup\x1f\x1e\n"))
	must(t, err)
	if want := encode(parse.LDPNeighbors, []parse.Row{&parse.LDPNeighbor{Neighbor: "10.0.0.1", State: "up"}}); content != want {
		t.Errorf("got %q", content)
	}
}
