package cutover_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"netx/internal/cutover"
	"netx/internal/sim"
)

func routersOf(move *sim.Replacement, after bool, names ...string) (routers []sim.Router) {
	for _, name := range names {
		routers = append(routers, move.Router(name, after))
	}
	return routers
}

// rewritten is a router with some text replaced in all its outputs.
func rewritten(r sim.Router, oldNew ...string) sim.Router {
	outputs := map[string]string{}
	for command, text := range r.Outputs {
		outputs[command] = strings.NewReplacer(oldNew...).Replace(text)
	}
	r.Outputs = outputs
	return r
}

func TestANeighbourIsExpectedToSeeThePlannedRouterAndNoOther(t *testing.T) {
	t.Parallel()
	b, move := newBench(t), sim.DemoReplacement()
	const planned, stranger = "00:00:5e:00:53:aa", "0000.5e00.53ee"
	move.After.SetMAC("10.0.13.1", planned)
	watched := []string{"acc-1", "core-1", "core-2"}
	old, fresh := routersOf(move, false, append(watched, "agg-1-old")...), routersOf(move, false, append(watched, "agg-1")...)
	all := slices.Concat(watched, []string{"agg-1-old", "agg-1"})
	id := b.create(old, fresh, move.PortMap(), "")
	b.capture(id, cutover.Before, routersOf(move, false, all...)...)
	after := routersOf(move, true, all...)
	b.capture(id, cutover.After, after...)
	board := b.want(id, cutover.Accepted)
	diffs, _, err := b.Diffs(t.Context(), board.Run, cutover.DiffQuery{Text: "acc-1", Limit: 100})
	b.must(err)
	var said []string
	for _, d := range diffs {
		if d.Rule == "neighbor_replaced" && d.Expected {
			said = append(said, fmt.Sprint(d.What()))
		}
	}
	if text := strings.Join(said, "\n"); !strings.Contains(text, "agg-1-old") || !strings.Contains(text, "→ "+planned) {
		t.Error(text)
	}

	access := after[0]
	see := func(oldNew ...string) {
		after[0] = rewritten(access, oldNew...)
		b.capture(id, cutover.After, after...)
	}
	const heard = "lost lldp_neighbor GigabitEthernet0/1|agg-1-old|GigabitEthernet0/3"
	see("0000.5e00.53aa", stranger)
	b.want(id, cutover.Rejected, "anomaly arp 10.0.13.1|GigabitEthernet0/1|default")
	see("agg-1", "agg-9")
	b.want(id, cutover.Rejected, heard, "unexpected_new lldp_neighbor GigabitEthernet0/1|agg-9|GigabitEthernet0/1/3")
	see("0/1/3", "0/1/2") // the right router, and another neighbour's port
	b.want(id, cutover.Rejected, heard, "unexpected_new lldp_neighbor GigabitEthernet0/1|agg-1|GigabitEthernet0/1/2")
}

func TestBothEndsOfALinkMayBeReplacedTogether(t *testing.T) {
	t.Parallel()
	b, links := newBench(t), []sim.Link{{A: "rr", B: "a"}, {A: "a", B: "b"}}
	nodes := []sim.Node{{Name: "rr", Role: "core"}, {Name: "a"}, {Name: "b"}}
	live, err := sim.NewNetwork(nodes, links)
	b.must(err)
	links[0].Down, links[1].Down = true, true
	idle, err := sim.NewNetwork(nodes, links)
	b.must(err)
	side := func(w *sim.Network, age string) (routers []sim.Router) {
		for _, name := range []string{"a", "b"} {
			r := sim.Router{Name: name + age, Platform: "cisco_ios", Outputs: w.Outputs(name)}
			routers = append(routers, rewritten(r, ": a\n", ": a"+age+"\n", ": b\n", ": b"+age+"\n", "\na uptime", "\na"+age+" uptime", "\nb uptime", "\nb"+age+" uptime"))
		}
		return routers
	}
	id := b.create(side(live, "-old"), side(idle, "-new"), "old_device,old,new_device,new\na-old,Gi0/1,a-new,Gi0/1\na-old,Gi0/2,a-new,Gi0/2\nb-old,Gi0/1,b-new,Gi0/1\n", "")
	b.capture(id, cutover.Before, append(side(live, "-old"), side(idle, "-new")...)...)
	b.capture(id, cutover.After, append(side(idle, "-old"), side(live, "-new")...)...)
	diffs, _, err := b.Diffs(t.Context(), b.want(id, cutover.Accepted).Run, cutover.DiffQuery{Text: "|b-new|", Limit: 9})
	if err != nil || len(diffs) == 0 || diffs[0].Before["remote_name"] != "b-old" {
		t.Error(diffs, err)
	}
}
