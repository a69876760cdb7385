package layout_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"netx/internal/fault"
	"netx/internal/layout"
	"netx/internal/layout/layouttest"
	"netx/internal/property"
)

type failer interface {
	Helper()
	Fatal(args ...any)
}

func arrange(t failer, g layout.Graph, o layout.Options) layout.Result {
	t.Helper()
	res, err := layout.Arrange(context.Background(), g, o)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func faults(t failer, g layout.Graph, at []layout.Point) layout.Faults {
	t.Helper()
	f, err := layout.CountFaults(g.With(at))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func linked(n int, pairs ...int) layout.Graph {
	g := layout.Graph{Nodes: make([]layout.Node, n)}
	for pair := range slices.Chunk(pairs, 2) {
		g.Links = append(g.Links, layout.Link{A: pair[0], B: pair[1]})
	}
	return g
}

func points(xy ...float64) (at []layout.Point) {
	for p := range slices.Chunk(xy, 2) {
		at = append(at, layout.Point{X: p[0], Y: p[1]})
	}
	return at
}

func distance(a, b layout.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func TestFaultsAreCountedOncePerPair(t *testing.T) {
	g := linked(7, 0, 1, 1, 0, 2, 3, 4, 4)
	got := faults(t, g, points(0, 0, 1000, 1000, 0, 1000, 1000, 0, 250, 260, 2000, 0, 2119, 59))
	if want := (layout.Faults{Crossings: 1, Overlaps: 1, Through: 1}); got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestAFreshDrawingIsClean(t *testing.T) {
	for name, c := range map[string]struct {
		net       *layouttest.Network
		crossings int
	}{"carrier": {layouttest.Carrier(400, 7), 90}, "backbone": {layouttest.Backbone(60, 7), 12}} {
		g := c.net.Graph()
		m, err := layout.Measure(g.With(arrange(t, g, layout.Options{}).At))
		if err != nil || m.Crossings > c.crossings || m.Overlaps > 0 || m.Through > 6 || m.Stress > 0.22 || m.EdgeCV > 2 || m.AreaPerNode > 30 {
			t.Errorf("%s: %+v, %v", name, m, err)
		}
	}
}

func TestARingIsOpenAndAChainStraight(t *testing.T) {
	const n = 12
	chain := linked(n)
	for i := range n - 1 {
		chain.Links = append(chain.Links, layout.Link{A: i, B: i + 1})
	}
	if at := arrange(t, chain, layout.Options{}).At; distance(at[0], at[n-1]) < 0.9*layout.LinkLength*(n-1) {
		t.Errorf("the chain is bent: %v", at)
	}
	chain.Links = append(chain.Links, layout.Link{A: 0, B: n - 1})
	at := arrange(t, chain, layout.Options{}).At
	for i := range n / 2 {
		if distance(at[i], at[i+n/2]) < 3*layout.LinkLength {
			t.Fatalf("the ring is pinched: %v", at)
		}
	}
}

func TestASmallNetworkWithTiersStandsInRows(t *testing.T) {
	for seed := range 6 {
		fabric := layouttest.LeafSpine(2+seed%3, 6+3*seed)
		for _, n := range []*layouttest.Network{layouttest.Campus(1+seed, uint64(seed)), fabric} {
			g := n.Graph()
			if n == fabric && seed%2 == 0 { // its links alone tell the spines
				g.Nodes = make([]layout.Node, len(g.Nodes))
			}
			at := arrange(t, g, layout.Options{}).At
			for v, a := range n.Graph().Nodes {
				for u, b := range n.Graph().Nodes[:v] {
					if cmp.Compare(a.Tier, b.Tier) != cmp.Compare(at[v].Y, at[u].Y) || n == fabric && a.Tier == b.Tier && at[u].X > at[v].X {
						t.Fatalf("seed %d: %s is at %v, and %s at %v", seed, a.Name, at[v], b.Name, at[u])
					}
				}
			}
			if f := faults(t, g, at); f.Overlaps+f.Through > 0 {
				t.Errorf("seed %d: %+v", seed, f)
			}
		}
	}
}

func TestManySitesOnTwoCoresGetRoom(t *testing.T) {
	const sites = 130
	g := linked(2+10*sites, 0, 1)
	for s := range sites {
		g.Links = append(g.Links, layout.Link{A: 0, B: 2 + s}, layout.Link{A: 1, B: 2 + s})
	}
	for v := 2 + sites; v < len(g.Nodes); v++ {
		g.Links = append(g.Links, layout.Link{A: v, B: 2 + v%sites}, layout.Link{A: v, B: 2 + (v+1)%sites})
	}
	f := faults(t, g, arrange(t, g, layout.Options{Effort: 0.2}).At)
	if f.Overlaps > 0 || f.Through > len(g.Links) {
		t.Errorf("%+v", f)
	}
}

func TestCoresAndLinkOrderChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, size := range []int{90, 1300} { // several starts at once, and several moves at once
		g, o := layouttest.Carrier(size, 3).Graph(), layout.Options{Effort: 0.2}
		runtime.GOMAXPROCS(1)
		alone := arrange(t, g, o).At
		runtime.GOMAXPROCS(5)
		slices.Reverse(g.Links)
		if !slices.Equal(alone, arrange(t, g, o).At) {
			t.Errorf("%d nodes: the drawings differ", size)
		}
	}
}

func TestNewNodesGoBesideTheirNeighboursAndOldOnesStay(t *testing.T) {
	g := layouttest.Carrier(120, 5).Graph()
	old := arrange(t, g, layout.Options{Effort: 0.3}).At
	g = g.With(old)
	g.Nodes = append(g.Nodes, layout.Node{}, layout.Node{}, layout.Node{})
	g.Links = append(g.Links, layout.Link{A: 40, B: 120}, layout.Link{A: 120, B: 121})
	res := arrange(t, g, layout.Options{Goal: layout.Extend})
	if !slices.Equal(res.At[:120], old) || res.Moved != 3 || faults(t, g, res.At).Overlaps > 0 || distance(res.At[40], res.At[120]) > 3*layout.LinkLength {
		t.Fatalf("moved %d, to %v", res.Moved, res.At[120:])
	}
}

func TestANewLeafJoinsTheRowOfLeaves(t *testing.T) {
	old := layouttest.LeafSpine(2, 6).Graph()
	g := layouttest.LeafSpine(2, 8).Graph()
	copy(g.Nodes, old.With(arrange(t, old, layout.Options{}).At).Nodes)
	at := arrange(t, g, layout.Options{Goal: layout.Extend}).At
	if f := faults(t, g, at); at[8].Y < at[2].Y || at[9].Y < at[2].Y || f.Through+f.Overlaps > 0 {
		t.Errorf("%+v in %v", f, at)
	}
}

func TestEachRefiningGoalDoesItsJob(t *testing.T) {
	crossed := linked(4, 0, 1, 1, 2, 2, 3, 3, 0).With(points(0, 0, 400, 400, 400, 0, 0, 400))
	if f := faults(t, crossed, arrange(t, crossed, layout.Options{Goal: layout.Polish}).At); f.Crossings > 0 {
		t.Errorf("Polish left %+v", f)
	}
	hit := linked(3, 0, 1).With(points(0, 0, 600, 0, 300, 5))
	if f := faults(t, hit, arrange(t, hit, layout.Options{Goal: layout.Clear}).At); f.Through > 0 {
		t.Errorf("Clear left %+v", f)
	}
	bent := linked(4, 0, 1, 1, 2, 2, 3).With(points(0, 0, 200, 150, 400, -150, 600, 0))
	if at := arrange(t, bent, layout.Options{Goal: layout.Straighten}).At; at[1].Y != 0 || at[2].Y != 0 {
		t.Errorf("Straighten gave %v", at)
	}
	wide := linked(3, 0, 1, 1, 2).With(points(0, 0, 2000, 0, 4000, 0))
	if at := arrange(t, wide, layout.Options{Goal: layout.Compact}).At; distance(at[0], at[2]) > 500 {
		t.Errorf("Compact gave %v", at)
	}
	stray := linked(4, 0, 1, 1, 2).With(points(0, 0, 200, 0, 400, 0, 9000, 9000))
	if at := arrange(t, stray, layout.Options{Goal: layout.PullIn}).At; distance(at[2], at[3]) > 1000 {
		t.Errorf("PullIn gave %v", at)
	}
	spots, err := layout.Spots(crossed, []int{0}, 3, 0)
	if err != nil || len(spots[0]) == 0 || spots[0][0].DeltaCrossings != -1 {
		t.Errorf("Spots gave %v, %v", spots, err)
	}
}

func TestBandsAndEyesHaveTheirShape(t *testing.T) {
	g := linked(6, 0, 2, 2, 3, 3, 1, 0, 4, 4, 5, 5, 1)
	at := arrange(t, g, layout.Options{Goal: layout.Eye, Portals: [2]int{0, 1}}).At
	if at[0].Y != at[1].Y || (at[2].Y-at[0].Y)*(at[4].Y-at[0].Y) >= 0 || faults(t, g, at) != (layout.Faults{}) {
		t.Errorf("Eye gave %v", at)
	}
	g.Nodes[0].Tier, g.Nodes[1].Tier = layout.Core, layout.Core
	for i := 2; i < 6; i++ {
		g.Nodes[i].Tier = layout.Access
	}
	for i, p := range arrange(t, g, layout.Options{Goal: layout.Bands}).At {
		if want := 120 + 320*float64(min(i/2, 1)); p.Y != want {
			t.Errorf("Bands put node %d at %v", i, p)
		}
	}
}

func TestEveryGoalKeepsItsPromisesOnAnyGraph(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 24).Draw(t, "nodes")
		node, coordinate := rapid.IntRange(0, n-1), rapid.IntRange(-20, 20)
		g := linked(n)
		for range rapid.IntRange(0, 2*n).Draw(t, "links") {
			g.Links = append(g.Links, layout.Link{A: node.Draw(t, "a"), B: node.Draw(t, "b")})
		}
		start, locked := make([]layout.Point, n), linked(0)
		for i := range start {
			start[i] = layout.Point{X: 50 * float64(coordinate.Draw(t, "x")), Y: 50 * float64(coordinate.Draw(t, "y"))}
			g.Nodes[i] = layout.Node{At: start[i], Placed: true, Fixed: rapid.IntRange(0, 5).Draw(t, "fixed") == 5, Tier: layout.Tier(10 * rapid.IntRange(0, 5).Draw(t, "tier"))}
			if g.Nodes[i].Fixed {
				locked.Nodes = append(locked.Nodes, g.Nodes[i])
			}
		}
		o := layout.Options{Goal: layout.Goal(rapid.IntRange(0, int(layout.Eye)).Draw(t, "goal")), Effort: 0.1, Portals: [2]int{0, 1},
			Spacing: rapid.SampledFrom([]float64{1, 0.85, 1.5}).Draw(t, "spacing")}
		at := arrange(t, g, o).At
		for i, n := range g.Nodes {
			if (n.Fixed || o.Goal == layout.Extend) && at[i] != n.At {
				t.Fatalf("node %d moved", i)
			}
		}
		before, after := faults(t, g, start), faults(t, g, at)
		unavoidable, _ := layout.CountFaults(locked)
		if o.Goal >= layout.Polish && o.Goal <= layout.PullIn {
			if after.Crossings > before.Crossings || after.Overlaps > before.Overlaps {
				t.Fatalf("from %+v to %+v", before, after)
			}
		} else if o.Goal != layout.Extend && after.Overlaps > unavoidable.Overlaps {
			t.Fatalf("%d overlaps in %v", after.Overlaps, at)
		}
	})
}

func TestCancellingStopsARunAndADeadlineLeavesAWholeDrawing(t *testing.T) {
	g := layouttest.Carrier(1500, 1).Graph()
	ctx, cancel := context.WithCancel(t.Context())
	furthest := 0.0
	_, err := layout.Arrange(ctx, g, layout.Options{Progress: func(done float64) { furthest = done; cancel() }})
	if !errors.Is(err, context.Canceled) || furthest > 0.5 {
		t.Errorf("got %v after %v of the work", err, furthest)
	}
	ctx, cancel = context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	res, err := layout.Arrange(ctx, g, layout.Options{})
	if err != nil || !res.Cut || faults(t, g, res.At).Overlaps > 0 {
		t.Errorf("cut: %v, error: %v", res.Cut, err)
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	for code, g := range map[string]layout.Graph{
		"invalid_link":     linked(2, 0, 2),
		"invalid_position": linked(1).With(points(math.NaN(), 0)),
		"map_too_large":    linked(layout.MaxNodes + 1),
	} {
		if _, err := layout.Arrange(t.Context(), g, layout.Options{}); !fault.Is(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	if res := arrange(t, linked(0), layout.Options{}); len(res.At) != 0 {
		t.Errorf("an empty graph gave %v", res.At)
	}
}
