package insight_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"netx/internal/insight"
)

type wire struct {
	a, b, name string
	down       bool
}

// toy is a small connected network, with parallel and failed links, that is searched by brute force.
type toy struct {
	nodes []string // by name
	wires []wire
}

func newToy(r *rand.Rand, number int) (n toy) {
	cores := r.IntN(3)
	for i, place := range r.Perm(2 + r.IntN(9)) {
		n.nodes = append(n.nodes, fmt.Sprintf("n%03d-%d-%s-x", number, place, map[bool]string{true: "cn", false: "en"}[i < cores]))
	}
	for i := 1; i < len(n.nodes)+r.IntN(7); i++ {
		a, b := n.nodes[i%len(n.nodes)], n.nodes[r.IntN(min(i, len(n.nodes)))]
		if a != b {
			a, b = min(a, b), max(a, b)
			n.wires = append(n.wires, wire{a, b, fmt.Sprintf("%s:eth%d -- %s:eth%[2]d", a, i, b), r.IntN(8) == 0})
		}
	}
	slices.Sort(n.nodes)
	return n
}

// served is those of some nodes that reach a core, or that are the largest part, without the nodes and links in out.
func (n toy) served(among []string, out ...string) (served []string) {
	part := map[string]string{}
	for _, name := range among {
		if !slices.Contains(out, name) {
			part[name] = name
		}
	}
	for range among {
		for _, w := range n.wires {
			if least := min(part[w.a], part[w.b]); least != "" && !w.down && !slices.Contains(out, w.name) {
				part[w.a], part[w.b] = least, least
			}
		}
	}
	cored := slices.ContainsFunc(n.nodes, func(name string) bool { return strings.Contains(name, "-cn-") })
	for _, first := range slices.Compact(slices.Sorted(maps.Values(part))) {
		members := slices.DeleteFunc(slices.Clone(among), func(name string) bool { return part[name] != first })
		if cored && strings.Contains(strings.Join(members, " "), "-cn-") {
			served = append(served, members...)
		} else if !cored && len(members) > len(served) {
			served = members
		}
	}
	slices.Sort(served)
	return served
}

func without(all []string, others ...[]string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(slices.Concat(others...), name) })
}

// victims is who each single node or link would isolate.
func (n toy) victims(served []string, out ...string) map[string][]string {
	victims, suspects := map[string][]string{}, slices.Clone(served)
	for _, w := range n.wires {
		suspects = append(suspects, w.name)
	}
	for _, one := range suspects {
		if lost := without(served, n.served(served, append(slices.Clone(out), one)...), []string{one}); len(lost) > 0 {
			victims[one] = lost
		}
	}
	return victims
}

func exposure(victims map[string][]string, name string) (n int) {
	for _, lost := range victims {
		if slices.Contains(lost, name) {
			n++
		}
	}
	return n
}

func TestImpactAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	r, links := rand.New(rand.NewPCG(1, 2)), "a_device,a_port,b_device,b_port,status\n"
	var toys []toy
	for i := range 100 {
		toys = append(toys, newToy(r, i))
		for _, w := range toys[i].wires {
			links += strings.NewReplacer(":", ",", " -- ", ",").Replace(w.name) + map[bool]string{true: ",down\n", false: ",up\n"}[w.down]
		}
	}
	a, service := open(t, "", links)
	raise(t, a) // so that a feed is live
	weak, verdicts := map[string]int{}, map[insight.Verdict]int{}
	for _, n := range toys {
		before := n.served(n.nodes)
		victims := n.victims(before)
		for one, lost := range victims {
			weak[one] = len(lost)
		}
		for range 4 {
			q := insight.ImpactQuery{Limit: 100}
			for range 1 + r.IntN(3) {
				if r.IntN(3) == 0 {
					q.Devices = append(q.Devices, n.nodes[r.IntN(len(n.nodes))])
				} else {
					q.Links = append(q.Links, n.wires[r.IntN(len(n.wires))].name)
				}
			}
			out := slices.Concat(q.Devices, q.Links)
			after := n.served(before, out...)
			isolated, later := without(before, after, out), n.victims(after, out...)
			exposed := slices.DeleteFunc(slices.Clone(after), func(name string) bool { return exposure(later, name) <= exposure(victims, name) })
			got, err := service.Assess(t.Context(), admin, q)
			must(t, err)
			if !slices.Equal(got.Isolated, isolated) || got.IsolatedCount != len(isolated) || !slices.Equal(got.Exposed, exposed) {
				t.Fatalf("%v without %v: isolated %v, want %v; exposed %v, want %v", n, out, got.Isolated, isolated, got.Exposed, exposed)
			}
			verdicts[got.Verdict]++
		}
	}
	got, err := service.Assess(t.Context(), admin, insight.ImpactQuery{Limit: 100000})
	must(t, err)
	ranked := map[string]int{}
	for _, w := range got.Weaknesses {
		ranked[w.Device+w.Link] = w.IsolatedCount
	}
	if !maps.Equal(ranked, weak) || !slices.IsSortedFunc(got.Weaknesses, func(a, b insight.Weakness) int { return b.IsolatedCount - a.IsolatedCount }) {
		t.Errorf("single points of failure: got %v, want %v", ranked, weak)
	}
	if t.Log(len(weak), "single points of failure; verdicts:", verdicts); len(verdicts) < 5 {
		t.Error("the cases don't reach every verdict")
	}
}
