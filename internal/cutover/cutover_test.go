package cutover_test

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
	"netx/internal/property"
	"netx/internal/sim"
	"netx/internal/state"
	"netx/internal/vault"
)

// A bench is a store with devices that exist only as saved logs.
type bench struct {
	*cutover.Store
	t     *testing.T
	count int
}

func newBench(t *testing.T) *bench {
	t.Helper()
	d, log := dbtest.Open(t, t.TempDir(), ""), slog.New(slog.DiscardHandler)
	v, err := vault.Open(t.Context(), d, t.TempDir()+"/key")
	if err != nil {
		t.Fatal(err)
	}
	inv := inventory.New(d, v)
	return &bench{Store: cutover.New(d, inv, state.New(state.Settings{}, d, inv, nil, []byte("key"), log), log), t: t}
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func devices(routers ...sim.Router) (all []*inventory.Device) {
	for _, r := range routers {
		all = append(all, &inventory.Device{ID: r.Name, Name: r.Name, PlatformID: r.Platform})
	}
	return all
}

func (b *bench) create(old, fresh []sim.Router, portMap, template string) string {
	b.t.Helper()
	var settings cutover.Settings
	if portMap != "" {
		settings.PortMap = []byte(portMap)
	}
	if template != "" {
		settings.Template = []byte(template)
	}
	b.count++
	c, err := b.Create(b.t.Context(), fmt.Sprint("change-", b.count), "mei", devices(old...), devices(fresh...), settings)
	b.must(err)
	return c.ID
}

func commands(r sim.Router) []string {
	return vendors.ByID(r.Platform).Parsers.Commands(slices.DeleteFunc(slices.Clone(parse.Tables), func(t *parse.Table) bool {
		return t == parse.Facts || t == parse.VRFs || t == parse.OSPFInterfaces
	})...)
}

func logOf(name, text string) cutover.Log {
	return cutover.Log{Device: name, Read: func() ([]byte, error) { return []byte(text), nil }}
}

func (b *bench) capture(id string, phase cutover.Phase, routers ...sim.Router) {
	b.t.Helper()
	r := cutover.Capture{Phase: phase}
	for _, router := range routers {
		r.Logs = append(r.Logs, logOf(router.Name, router.Log(commands(router)...)))
	}
	_, err := b.Capture(b.t.Context(), id, r)
	b.must(err)
}

// want checks the decision, and the rows that are neither green nor steady.
func (b *bench) want(id string, decision cutover.Decision, findings ...string) cutover.Board {
	b.t.Helper()
	board, err := b.Board(b.t.Context(), id, "")
	b.must(err)
	diffs, _, err := b.Diffs(b.t.Context(), board.Run, cutover.DiffQuery{Limit: 10000})
	b.must(err)
	var got []string
	for _, d := range diffs {
		if d.Verdict.Color() != cutover.Green {
			got = append(got, fmt.Sprint(d.Verdict, " ", d.Sheet.ID, " ", d.Key()))
		}
	}
	if board.Decision() != decision || !slices.Equal(got, findings) {
		b.t.Errorf("got %s %q, want %s %q\n%v", board.Decision(), got, decision, findings, board.Reasons())
	}
	return board
}

func pair(move *sim.Replacement, after bool) []sim.Router {
	return []sim.Router{move.Router(move.Old.Name, after), move.Router(move.New.Name, after)}
}

func TestAFaultlessMoveIsAcceptedBetweenVendors(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	platforms := []string{"cisco_ios", "huawei_vrp", "juniper_junos", "zte_zxros", "cisco_xr", "hp_comware", "cisco_nxos", "nokia_sros", "arista_eos"}
	for i, from := range platforms {
		to := platforms[(i+1)%len(platforms)]
		move := sim.Replace([]sim.Node{{Name: "rr", Role: "core"}, {Name: "old", Platform: from}, {Name: "ce"}},
			[]sim.Link{{A: "rr", B: "old"}, {A: "old", B: "ce"}}, "old", sim.Node{Name: "new", Platform: to})
		t.Run(from+" to "+to, func(t *testing.T) {
			b.t = t
			before := pair(move, false)
			// SR OS gives the routed interface on a port a name of its own, which the map needs too.
			named := map[string]string{"cisco_nxos": "Eth1/1,to-rr\nEth1/2,to-ce\n", "nokia_sros": "to-rr,Et1\nto-ce,Et2\n"}[from]
			id := b.create(before[:1], before[1:], move.PortMap()+named, "")
			b.capture(id, cutover.Before, before...)
			b.capture(id, cutover.After, pair(move, true)...)
			b.want(id, cutover.Accepted)

			// With no work done, nothing has moved.
			b.capture(id, cutover.After, before...)
			board, err := b.Board(t.Context(), id, "")
			if b.must(err); board.Decision() != cutover.Rejected || board.Run.Summary.V.Sum().Counts[cutover.Unfinished] == 0 {
				t.Error(board.Reasons())
			}
		})
	}
}

func TestNoMissingFailedOrTruncatedSampleEverPasses(t *testing.T) {
	t.Parallel()
	b, move := newBench(t), sim.DemoReplacement()
	routers := map[cutover.Phase][]sim.Router{cutover.Before: pair(move, false), cutover.After: pair(move, true)}
	property.Check(t, func(r *rapid.T) {
		maintenance := rapid.Bool().Draw(r, "maintenance")
		captured := maps.Clone(routers)
		old, fresh, portMap := routers[cutover.Before][:1], routers[cutover.Before][1:], move.PortMap()
		if maintenance {
			old, fresh, portMap, captured[cutover.After] = routers[cutover.Before], routers[cutover.Before], "", routers[cutover.Before]
		}
		id := b.create(old, fresh, portMap, "")
		when, victim := rapid.SampledFrom([]cutover.Phase{cutover.Before, cutover.After}).Draw(r, "phase"), rapid.IntRange(0, 1).Draw(r, "device")
		harm := rapid.SampledFrom([]string{"none", "no log", "no command", "refused", "rejected", "garbled", "log ends", "pager"}).Draw(r, "harm")
		for _, phase := range []cutover.Phase{cutover.Before, cutover.After} {
			capture := cutover.Capture{Phase: phase}
			for i, router := range captured[phase] {
				text := router.Log(commands(router)...)
				if phase == when && i == victim {
					text = spoil(r, harm, router)
				}
				if text != "" {
					capture.Logs = append(capture.Logs, logOf(router.Name, text))
				}
			}
			if _, err := b.Capture(t.Context(), id, capture); err != nil {
				r.Fatal(err)
			}
		}
		board, err := b.Board(t.Context(), id, "")
		if err != nil {
			r.Fatal(err)
		}
		if accepted := board.Decision() == cutover.Accepted; accepted != (harm == "none") || board.Run.Summary.V.Sum().Counts[cutover.Lost] > 0 {
			r.Fatal(board.Decision(), board.Reasons())
		}
	})
}

func spoil(r *rapid.T, harm string, router sim.Router) string {
	all := commands(router)
	at := rapid.IntRange(0, len(all)-1).Draw(r, "command")
	router.Outputs = maps.Clone(router.Outputs)
	output := router.Outputs[all[at]]
	switch harm {
	case "no log":
		return ""
	case "no command":
		all = slices.Delete(all, at, at+1)
	case "refused":
		router.Outputs[all[at]] = map[string]string{"cisco_ios": "Command authorization failed.\n",
			"huawei_vrp": "Error: You do not have permission to run the command or the command is incomplete.\n"}[router.Platform]
	case "rejected": // as a command that the router lacks is, in a log with no configuration
		delete(router.Outputs, all[at])
	case "garbled":
		router.Outputs[all[at]] = "zq 17 xv 4\nkk 9 lorem 12\n"
	case "pager":
		router.Outputs[all[at]] = output[:rapid.IntRange(0, len(output)).Draw(r, "cut")] + "\n --More-- \n"
	case "log ends":
		text := router.Log(all...)
		return text[:rapid.IntRange(1, strings.LastIndex(text, router.Name)).Draw(r, "cut")]
	}
	return router.Log(all...)
}

// edge is a Cisco router with a host on each of some ports, given as "port address".
func edge(name string, hosts ...string) sim.Router {
	r := sim.Generate(3, "cisco_ios").Routers()[0]
	r.Name, r.Outputs = name, map[string]string{"show ip route vrf *": "Gateway of last resort is not set\n", "show ipv6 neighbors": ""}
	arp := "Protocol  Address          Age (min)  Hardware Addr   Type   Interface\n"
	interfaces := "Loopback0 is up, line protocol is up\n  MTU 1500 bytes, BW 10000 Kbit/sec, DLY 10 usec,\n"
	for _, host := range hosts {
		port, address, _ := strings.Cut(host, " ")
		arp += fmt.Sprintf("Internet  %-16s       12   0000.5e00.5301  ARPA   %s\n", address, port)
	}
	r.Outputs["show ip arp"], r.Outputs["show arp"], r.Outputs["show interfaces"] = arp, arp, interfaces
	return r
}

const arpOnly = "sheets: [{sheet_id: arp, table: arp, key_fields: [ip, interface], compare_fields: [mac]}]"

func TestMergesSplitsAndSubinterfaces(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	old := edge("old", "Gi0/1 10.0.0.1", "Gi0/2 10.0.0.2", "Gi0/3 10.0.0.3", "Gi0/3 10.0.0.4", "Gi0/4.100 10.0.0.5", "Gi0/4.200 10.0.0.6", "Gi0/9 10.0.0.9")
	sides := [][]sim.Router{{old}, {edge("new")}}
	id := b.create(sides[0], sides[1], "Old port;New port\r\nGi0/1;Te1/1\r\ngig 0/2;Te1/1\r\nGi0/3;Te1/2, Te1/3\r\nGi0/4;Te1/4\r\nGi0/4.200;Te1/5.7\r\n", arpOnly)
	b.capture(id, cutover.Before, old, edge("new"))
	arrived := []string{"Te1/1 10.0.0.1", "Te1/1 10.0.0.2", "Te1/2 10.0.0.3", "Te1/3 10.0.0.4", "Te1/4.100 10.0.0.5", "Te1/5.7 10.0.0.6"}
	b.capture(id, cutover.After, edge("old", "Gi0/9 10.0.0.9"), edge("new", arrived...))
	b.want(id, cutover.Accepted)

	arrived[5] = "Te1/4.200 10.0.0.6" // on the wrong port
	b.capture(id, cutover.After, edge("old"), edge("new", arrived...))
	b.want(id, cutover.Rejected, "lost arp 10.0.0.6|GigabitEthernet0/4.200", "lost arp 10.0.0.9|GigabitEthernet0/9", "unexpected_new arp 10.0.0.6|TenGigabitEthernet1/4.200")

	for _, cell := range []string{"Te1/1 Te1/2", "2027-01-01", "=1+1", ""} {
		if err := b.Update(t.Context(), id, cutover.Settings{PortMap: []byte("before,after\nGi0/1," + cell + "\n")}); !fault.Is(err, "invalid_row") {
			t.Errorf("%q: %v", cell, err)
		}
	}

	twins := edge("old", "Gi0/1 10.0.0.1", "Gi0/2 10.0.0.1")
	id = b.create(sides[0], sides[1], "before,after\nGi0/1,Te1/1\nGi0/2,Te1/1\n", arpOnly)
	b.capture(id, cutover.Before, twins, edge("new"))
	if _, err := b.StartWave(t.Context(), id, "", false); !fault.Is(err, "mapping_target_ambiguous") || !strings.Contains(err.Error(), "GigabitEthernet0/2") {
		t.Error(err)
	}
	b.capture(id, cutover.After, edge("old"), edge("new", "Te1/1 10.0.0.1"))
	b.want(id, cutover.Unknown)

	id = b.create(sides[0], sides[1], "before,after\nGi0/1,Te1/1\nGi0/77,Te1/2\n", arpOnly) // a slip in the map
	b.capture(id, cutover.Before, edge("old", "Gi0/1 10.0.0.1"), edge("new"))
	b.capture(id, cutover.After, edge("old"), edge("new", "Te1/1 10.0.0.1"))
	b.want(id, cutover.Unknown)
}

func TestWavesCarryTheirTickets(t *testing.T) {
	t.Parallel()
	b, ctx := newBench(t), t.Context()
	one, two, three := "Gi0/1 10.0.0.1", "Gi0/2 10.0.0.2", "Gi0/3 10.0.0.3"
	id := b.create([]sim.Router{edge("old")}, []sim.Router{edge("new")}, "before,after\nGi0/1,Gi0/1\nGi0/2,Gi0/2\nGi0/3,Gi0/3\n", arpOnly)
	b.capture(id, cutover.Before, edge("old", one, two, three), edge("new"))
	if _, err := b.AddWave(ctx, id, "typo", "", cutover.Expect{Ports: []string{"Gi0/11"}}); !fault.Is(err, "expect_not_in_baseline") {
		t.Error(err)
	}
	start := func(label string, expect cutover.Expect) {
		_, err := b.AddWave(ctx, id, label, "", expect)
		b.must(err)
		_, err = b.StartWave(ctx, id, label, false)
		b.must(err)
	}
	ticket := func(status cutover.Status, resolvable bool) {
		t.Helper()
		tickets, _, _, err := b.Tickets(ctx, id, "", 0, 10)
		if b.must(err); len(tickets) != 1 || tickets[0].Status != status || tickets[0].Resolvable != resolvable {
			t.Errorf("%d tickets: %+v", len(tickets), tickets[0])
		}
	}
	start("monday", cutover.Expect{Ports: []string{"Gi0/1"}})
	b.capture(id, cutover.After, edge("old", one, two, three), edge("new"))
	b.want(id, cutover.InProgress, "migrating arp 10.0.0.1|GigabitEthernet0/1")
	b.capture(id, cutover.After, edge("old", two, three), edge("new"))
	b.must(b.Finish(ctx, id, false))
	b.want(id, cutover.Rejected, "lost arp 10.0.0.1|GigabitEthernet0/1")
	ticket(cutover.Open, false)
	if _, err := b.Capture(ctx, id, cutover.Capture{Phase: cutover.Before}); !fault.Is(err, "baseline_in_use") {
		t.Error(err)
	}

	start("tuesday", cutover.Expect{Items: []cutover.Item{{Sheet: "arp", Key: "10.0.0.2|GigabitEthernet0/2"}}})
	ticket(cutover.Carried, false)
	b.must(b.Finish(ctx, id, false)) // Monday's captures say nothing of Tuesday
	b.want(id, cutover.Unknown)
	ticket(cutover.Carried, false)
	b.capture(id, cutover.After, edge("old", three), edge("new", one, two))
	if sum := b.want(id, cutover.Accepted).Run.Summary.V.Sum(); sum.Total != 1 || sum.Counts[cutover.MigratedPrevious] != 1 {
		t.Errorf("%+v", sum)
	}
	ticket(cutover.Carried, true)
	_, err := b.Resolve(ctx, id, "", "mei", "The host was off.")
	b.must(err)
	ticket(cutover.Resolved, true)

	start("the rest", cutover.Expect{})
	b.capture(id, cutover.After, edge("old", one), edge("new", two, three))
	b.must(b.Finish(ctx, id, true))
	b.want(id, cutover.Rejected, "unfinished_previous arp 10.0.0.1|GigabitEthernet0/1")

	events, err := b.Events(ctx, devices(edge("new")), 0, 0)
	kinds := map[string]int{}
	for _, e := range events {
		kinds[e.Kind]++
	}
	if want := map[string]int{"baseline": 1, "wave_started": 3, "captured": 4, "accepted": 1, "not_accepted": 3}; err != nil || !maps.Equal(kinds, want) {
		t.Error(kinds, err)
	}
	if events, _ := b.Events(ctx, devices(edge("other")), 0, 0); events != nil {
		t.Error(events)
	}
}

func TestAWaiverCoversMissingDataAndNoRedRow(t *testing.T) {
	t.Parallel()
	b, hosts := newBench(t), []string{"Gi0/1 10.0.0.1", "Gi0/2 10.0.0.2"}
	id := b.create([]sim.Router{edge("old")}, []sim.Router{edge("new")}, "", arpOnly)
	b.capture(id, cutover.Before, edge("old", hosts...), edge("new"))
	b.capture(id, cutover.After, edge("new", hosts[0])) // the old router is powered off
	b.want(id, cutover.Unknown)
	b.must(b.Waive(t.Context(), id, cutover.Waiver{Device: "OLD", Reason: "It is in its crate.", By: "mei"}))
	b.want(id, cutover.Rejected, "lost arp 10.0.0.2|GigabitEthernet0/2")
	_, err := b.Capture(t.Context(), id, cutover.Capture{Phase: cutover.After, Logs: []cutover.Log{logOf("old", "no session")}})
	b.must(err)
	run := b.want(id, cutover.Rejected, "lost arp 10.0.0.2|GigabitEthernet0/2").Run
	lost, err := b.Diff(t.Context(), run, "arp", 1)
	b.must(err)
	if e, err := b.Prover(run, 100).Prove(t.Context(), lost); err != nil || !e.After.Absent || e.Left.Absent {
		t.Error("a row is absent only from a table that was read:", e, err)
	}
	b.capture(id, cutover.After, edge("new", hosts...))
	if reasons := fmt.Sprint(b.want(id, cutover.Accepted).Reasons()); !strings.Contains(reasons, "mei waived missing data (old): It is in its crate.") {
		t.Error(reasons)
	}

	id = b.create([]sim.Router{edge("old")}, []sim.Router{edge("old")}, "", arpOnly)
	b.capture(id, cutover.Before, edge("old", hosts...))
	_, err = b.Capture(t.Context(), id, cutover.Capture{Phase: cutover.After, Logs: []cutover.Log{logOf("old", "no session")}})
	b.must(err)
	b.must(b.Waive(t.Context(), id, cutover.Waiver{Metric: "arp", Reason: "All of it.", By: "mei"}))
	b.want(id, cutover.Unknown) // nothing at all was checked
}

func TestPortsThatChangePlacesOnOneRouter(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	router := []sim.Router{edge("pe", "Gi0/1 10.0.0.1", "Gi0/2 10.0.0.2", "Gi0/3 10.0.0.3")}
	id := b.create(router, router, "before,after\nGi0/1,Gi0/2\nGi0/2,Gi1/1\n", arpOnly)
	b.capture(id, cutover.Before, router...)
	b.capture(id, cutover.After, edge("pe", "Gi0/2 10.0.0.1", "Gi1/1 10.0.0.2", "Gi0/3 10.0.0.3"))
	b.want(id, cutover.Accepted)
	b.capture(id, cutover.After, edge("pe", "Gi0/2 10.0.0.1", "Gi0/3 10.0.0.3"))
	b.want(id, cutover.Rejected, "lost arp 10.0.0.2|GigabitEthernet0/2")
}

func TestSamplingKeepsItsIntervalsAndItsLatestRuns(t *testing.T) {
	t.Parallel()
	b, ctx, router := newBench(t), t.Context(), sim.Demo()[:1]
	id := b.create(router, router, "", "")
	b.must(b.Update(ctx, id, cutover.Settings{Sampling: func(s *cutover.Sampling) {
		s.Metrics, s.Intervals = []string{"arp", "vrrp"}, map[string]int{"vrrp": 600}
	}}))
	b.capture(id, cutover.Before, router...)
	w, err := b.StartWave(ctx, id, "", true)
	b.must(err)
	samples := func() (tables []int) {
		batches, _, err := b.Batches(ctx, cutover.BatchQuery{CutoverID: id, Phases: []cutover.Phase{cutover.Sample}, Limit: 10})
		b.must(err)
		for _, batch := range slices.Backward(batches) {
			tables = append(tables, len(batch.Outcomes.V))
		}
		return tables
	}
	for i, later := range []time.Duration{0, 30 * time.Second, 2 * time.Minute, 11 * time.Minute, 13 * time.Hour} {
		if b.must(b.SampleIfDue(ctx, id, db.Now().Add(later))); i == 0 {
			b.must(b.Evaluate(ctx, id))
		}
		time.Sleep(2 * time.Millisecond) // so that no two share a moment
	}
	if got := samples(); !slices.Equal(got, []int{2, 1, 2}) {
		t.Error("tables in each sample:", got)
	}
	b.must(b.Prune(ctx, w, 1, 0))
	if _, runs, err := b.Runs(ctx, w.ID, 0, 10); err != nil || runs != 2 || !slices.Equal(samples(), []int{2, 2}) {
		t.Error("the manual run, the last automatic one and their samples should be left:", runs, samples(), err)
	}
}

func TestEveryPageOfManyRows(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	var hosts []string
	for i := range 2500 {
		hosts = append(hosts, fmt.Sprintf("Gi0/1 10.0.%d.%d", i>>8, i&255))
	}
	id := b.create([]sim.Router{edge("old")}, []sim.Router{edge("new")}, "", arpOnly)
	b.capture(id, cutover.Before, edge("old", hosts...), edge("new"))
	b.capture(id, cutover.After, edge("old"), edge("new", hosts[1100:]...))
	board, err := b.Board(t.Context(), id, "")
	b.must(err)
	for offset := 0; offset < len(hosts); offset += 333 {
		diffs, total, err := b.Diffs(t.Context(), board.Run, cutover.DiffQuery{Offset: offset, Limit: 333})
		if b.must(err); total != len(hosts) || len(diffs) != min(333, total-offset) {
			t.Fatal(offset, len(diffs), total)
		}
		for i, d := range diffs {
			if n := offset + i; d.Seq != n+1 || "Gi0/1 "+d.Before["ip"] != hosts[n] || (d.Verdict == cutover.Lost) != (n < 1100) {
				t.Fatalf("row %d: %+v", n, d)
			}
		}
	}
	if diffs, total, err := b.Diffs(t.Context(), board.Run, cutover.DiffQuery{Text: "10.0.9.19|GIG", Limit: 5}); err != nil || total != 1 || diffs[0].Seq != 9*256+20 {
		t.Error(diffs, total, err)
	}
}

func TestTemplates(t *testing.T) {
	t.Parallel()
	for text, place := range map[string]string{
		"":                                     "YAML",
		"sheetz: []":                           "sheetz",
		"sheets: []":                           "no sheet is on",
		"extends: other":                       "extends",
		"sheets: [{sheet_id: a, table: arps}]": "sheets[a].table",
		"{extends: default, sheets: [{sheet_id: arp, compare_fields: [max]}]}":                                                        "sheets[arp].compare_fields",
		"{extends: default, sheets: [{sheet_id: vrrp, row_filters: [{any: [{field: afi, op: is, value: x}]}]}]}":                      "sheets[vrrp].row_filters[0].any[0].op",
		"{extends: default, sheets: [{sheet_id: vrrp, row_filters: [{field: afi, op: regex, value: '('}]}]}":                          "row_filters[0].value",
		"{extends: default, sheets: [{sheet_id: vrrp, field_rules: [{field: priority, tolerance: -1}]}]}":                             "field_rules[0].tolerance",
		"{extends: default, sheets: [{sheet_id: arp, field_rules: [{field: age_s, tolerance: 1}]}]}":                                  "not among compare_fields",
		"{extends: default, sheets: [{sheet_id: arp, success: [{old_groups: [[{type: presence, value: gone}]], new_groups: [[]]}]}]}": "success[0].old_groups[0][0].value",
	} {
		if _, err := cutover.ReadTemplate([]byte(text)); !fault.Is(err, "template_invalid") || !strings.Contains(err.Error(), place) {
			t.Errorf("%s: %v", text, err)
		}
	}
	exported, err := cutover.DefaultTemplate().YAML()
	if again, errAgain := cutover.ReadTemplate(exported); err != nil || errAgain != nil || fmt.Sprint(again) != fmt.Sprint(cutover.DefaultTemplate()) {
		t.Error(err, errAgain, string(exported))
	}

	b, move := newBench(t), sim.DemoReplacement()
	move.After.ChangePort(move.New.Name, "acc-1", func(p *sim.Port) { p.RxPower = -6.5 })
	before := pair(move, false)
	id := b.create(before[:1], before[1:], move.PortMap(), "")
	b.capture(id, cutover.Before, before...)
	b.capture(id, cutover.After, pair(move, true)...)
	b.want(id, cutover.Rejected, "anomaly optical_brief GigabitEthernet0/3")
	b.must(b.Update(t.Context(), id, cutover.Settings{Template: []byte("extends: default\nsheets:\n  - sheet_id: optical_brief\n    field_rules: [{field: rx_dbm, tolerance: 4}]\n")}))
	b.want(id, cutover.Accepted)

	// This pattern lets a service be on both routers for a while.
	host := "Gi0/1 10.0.0.1"
	id = b.create([]sim.Router{edge("old")}, []sim.Router{edge("new")}, "", strings.TrimSuffix(arpOnly, "}]")+
		", success: [{old_groups: [[{type: value, field: mac, op: unchanged}]], new_groups: [[{type: presence, value: added}]]}]}]")
	b.capture(id, cutover.Before, edge("old", host), edge("new"))
	b.capture(id, cutover.After, edge("old", host), edge("new", host))
	b.want(id, cutover.Accepted)
}

func FuzzTemplate(f *testing.F) {
	f.Add([]byte(cutover.DefaultYAML))
	f.Add([]byte(arpOnly))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := cutover.ReadTemplate(text); err != nil && !fault.Is(err, "template_invalid") {
			t.Fatal(err)
		}
	})
}
