package checks

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/sim"
	"netx/internal/state"
	"netx/internal/vault"
)

var must = dbtest.Must

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// bench is a store with the first admin as its user, and a clock that moves with each collection.
type bench struct {
	*Store
	t   *testing.T
	now db.Time
}

const admin = 1

func newBench(t *testing.T, d *db.DB) *bench {
	v, err := vault.Open(t.Context(), d, filepath.Join(t.TempDir(), "key"))
	must(t, err)
	_, err = identity.Open(t.Context(), d, v, slog.Default())
	must(t, err)
	inv := inventory.New(d, v)
	return &bench{NewStore(d, inv, state.New(state.Settings{}, d, inv, nil, []byte("key"), slog.Default()), t.TempDir(), 24*time.Hour), t, db.Now().Add(-time.Hour)}
}

func (b *bench) add(name, platform, area string) {
	_, err := b.inventory.Add(b.t.Context(), inventory.Settings{Name: &name, Host: new(name + ".example"), Platform: &platform, Area: &area, Username: new("u"), Password: new("p")})
	must(b.t, err)
}

func (b *bench) device(name string) *inventory.Device {
	d, _, err := b.inventory.Get(b.t.Context(), name)
	must(b.t, err)
	return d
}

func (b *bench) configure(name, config string) {
	b.t.Helper()
	d := b.device(name)
	b.now++
	log := []byte(sim.Router{Name: name, Platform: d.PlatformID, Username: "u", Outputs: map[string]string{d.Platform().Parsers.ConfigCommand: config}}.Log())
	c, err := b.state.Ingest(b.t.Context(), state.Saved{Device: d, Log: log, At: b.now, Tables: []*parse.Table{state.Config}})
	if must(b.t, err); !c.Any() {
		b.t.Fatal(name, c.Tables[0].Failure)
	}
}

func (b *bench) run(selector string, names ...string) Result {
	b.t.Helper()
	results, err := b.Run(b.t.Context(), Request{Users: []int64{admin}, Selector: selector, Checks: names})
	must(b.t, err)
	return results[0]
}

func (b *bench) write(name, text string) {
	must(b.t, os.MkdirAll(filepath.Dir(filepath.Join(b.Library.Dir, name)), 0o700))
	must(b.t, os.WriteFile(filepath.Join(b.Library.Dir, name), []byte(text), 0o600))
}

// outcomes is keyed by a device and a slug.
func outcomes(r Result) map[string]Outcome {
	all := map[string]Outcome{}
	r.Each(Filter{}, func(device string, h *Heading, o Outcome) { all[device+" "+h.Slug] = o })
	return all
}

func listed(r *Report, status string) string {
	var lines []string
	for _, f := range r.Findings(Filter{Limit: 1000, Status: status}).Findings {
		lines = append(lines, fmt.Sprint(f.Device, " ", f.Slug, " ", f.Subject, " ", f.Status))
	}
	return strings.Join(lines, "\n")
}

var triangle = []string{"a", "b", "c"}

// healthyRows are those of a router in a triangle. Its first port, neighbour and session lead to the next router, and
// its second to the one before. a and b also share a bundle and a LAN.
func healthyRows(i int) map[*parse.Table][]parse.Row {
	rows := map[*parse.Table][]parse.Row{}
	add := func(r parse.Row) { rows[parse.TableOf(r)] = append(rows[parse.TableOf(r)], r) }
	n, db := parse.IntOf, parse.FloatOf
	loopback := func(i int) string { return fmt.Sprint("10.255.0.", i+1) }
	port := func(name, bundle string, addresses ...string) {
		add(&parse.Interface{Name: name, Admin: "up", Oper: "up", Protocol: "up", Description: "in use", VRF: "default", Addresses: addresses, Bundle: bundle,
			IPMTU: n(1500), Speed: n(1000), Duplex: "full", InErrors: n(50), OutErrors: n(50), CRCErrors: n(50)})
	}
	add(&parse.Fact{Hostname: triangle[i] + ".example.net", Serial: fmt.Sprint("FOC1234", i), Uptime: n(9e6)})
	add(&parse.VRF{Name: "blue", RD: "1:1", Interfaces: parse.List{"Vlan20"}})
	for side, j := range []int{(i + 1) % 3, (i + 2) % 3} {
		name, link := fmt.Sprint("GigabitEthernet0/", side), []int{i, j}[side]
		address, far := fmt.Sprintf("10.0.%d.%d/30", link, 1+side), fmt.Sprintf("10.0.%d.%d", link, 2-side)
		port(name, "", address)
		add(&parse.Neighbor{Interface: name, Protocol: "lldp", RemoteName: strings.ToUpper(triangle[j]) + ".example.net", RemotePort: fmt.Sprint("Gi0/", 1-side)})
		add(&parse.Optic{Interface: name, RxPower: db(-3), TxPower: db(-2), Temperature: db(35), RxLow: db(-14), RxHigh: db(1), TxLow: db(-8)})
		add(&parse.OSPFInterface{Interface: name, Area: "0.0.0.0", Address: address, RouterID: loopback(i), Network: "p2p", Cost: n(10), Hello: n(10), Dead: n(40)})
		add(&parse.OSPFNeighbor{Interface: name, NeighborID: loopback(j), State: "full"})
		add(&parse.ISISNeighbor{Interface: name, SystemID: triangle[j], Level: "l2", State: "up"})
		add(&parse.BFDSession{Interface: name, Neighbor: far, State: "up"})
		add(&parse.LDPNeighbor{Neighbor: loopback(j), State: "up", Uptime: n(9e5)})
		add(&parse.Pseudowire{Neighbor: loopback(j), VCID: n(int64(link)), State: "up"})
		add(&parse.BGPNeighbor{VRF: "default", Family: "ipv4", Neighbor: loopback(j), RemoteAS: n(1), LocalAS: n(1), State: "established", RouterID: loopback(i), Prefixes: n(200), Uptime: n(9e5)})
	}
	port("Loopback0", "", loopback(i)+"/32")
	if i < 2 {
		port("Port-channel1", "")
		port("GigabitEthernet1/1", "Port-channel1")
		port("GigabitEthernet1/2", "Port-channel1")
		port("Vlan10", "", fmt.Sprintf("10.9.0.%d/24", i+2))
		add(&parse.Neighbor{Interface: "GigabitEthernet1/1", Protocol: "cdp", RemoteName: triangle[1-i] + "(FOC1)", RemotePort: "GigabitEthernet1/1"})
		add(&parse.VRRPGroup{Interface: "Vlan10", Group: n(1), Family: "ipv4", State: []string{"master", "backup"}[i], Priority: n(int64(110 - i)), VirtualIP: "10.9.0.1"})
	}
	return rows
}

func (b *bench) addTriangle() {
	for i, name := range triangle {
		b.add(name, "cisco_ios", []string{"north", "north", "south"}[i])
	}
}

// collect stores the triangle with changes such as "a interfaces 0 oper=down", or "a optics 1" to remove a row.
// With changes it stores only the routers that they name.
func (b *bench) collect(changes ...string) {
	b.t.Helper()
	b.now++
	for i, name := range triangle {
		rows, changed := healthyRows(i), len(changes) == 0
		for _, change := range changes {
			if words := strings.Fields(change); words[0] == name {
				changed = true
				edit(rows, words[1:])
			}
		}
		if changed {
			must(b.t, b.state.Put(b.t.Context(), b.device(name), b.now, rows))
		}
	}
}

func edit(rows map[*parse.Table][]parse.Row, words []string) {
	if len(words) == 0 {
		return
	}
	t := parse.TableNamed(words[0])
	at, _ := strconv.Atoi(words[1])
	if len(words) == 2 {
		rows[t] = append(rows[t][:at], rows[t][at+1:]...)
	}
	for _, assignment := range words[2:] {
		column, value, _ := strings.Cut(assignment, "=")
		number, err := strconv.ParseFloat(value, 64)
		switch f := t.Column(column).Field(rows[t][at]).(type) {
		case *string:
			*f = value
		case *parse.Int:
			*f = parse.Int{N: int64(number), Known: err == nil}
		case *parse.Float:
			*f = parse.Float{N: number, Known: err == nil}
		case *parse.List:
			*f = strings.Fields(value)
		}
	}
}

func documentOf(config string, junos bool) *document {
	d := &inventory.Device{PlatformID: "cisco_ios"}
	if junos {
		d.PlatformID = "juniper_junos"
	}
	return readDocument(state.Configuration{Status: state.Status{Device: d}, Text: config}, &network{})
}
