package topology

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/linkfile"
	"netx/internal/parse"
	"netx/internal/vault"
)

// network is a store with the managed devices a, b and c.
type network struct {
	*Store
	t *testing.T
}

func (n network) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func eachNetwork(t *testing.T, test func(n network)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		n := network{t: t}
		keys, err := vault.Open(t.Context(), d, filepath.Join(t.TempDir(), "key"))
		n.must(err)
		n.Store = New(d, inventory.New(d, keys), alarm.New(d))
		file := "name,host,platform,username,password\na,192.0.2.1,cisco_ios,u,p\nb,192.0.2.2,cisco_ios,u,p\nc,192.0.2.3,cisco_ios,u,p\n"
		_, err = n.inventory.Import(t.Context(), []byte(file), "", nil)
		n.must(err)
		test(n)
	})
}

func (n network) graph() *Graph {
	g, err := n.Graph(n.t.Context())
	n.must(err)
	return g
}

func (n network) read(name string, r Reading) {
	r.DeviceID, r.At = n.graph().Named(name).DeviceID, db.Now()
	n.must(n.Discover(n.t.Context(), []Reading{r}))
}

// hears reads a device's neighbours, each as "port name port".
func (n network) hears(name string, rows ...string) {
	r := Reading{Neighbors: []*parse.Neighbor{}}
	for _, row := range rows {
		f := strings.Fields(row)
		r.Neighbors = append(r.Neighbors, &parse.Neighbor{Interface: f[0], RemoteName: f[1], RemotePort: f[2]})
	}
	n.read(name, r)
}

func (n network) has(name, port, address, oper string) {
	n.read(name, Reading{Interfaces: []*parse.Interface{{Name: port, Oper: oper, Addresses: parse.List{address}}}})
}

func (n network) imports(rows string, replace bool) {
	file, err := linkfile.Read([]byte("a_device,a_port,b_device,b_port\n"+rows), "")
	n.must(err)
	_, err = n.Import(n.t.Context(), file, replace)
	n.must(err)
}

// want checks the edges, in this process and in one that loads them afresh.
func (n network) want(edges ...string) {
	n.t.Helper()
	for _, g := range []*Graph{n.graph(), network{New(n.db, n.inventory, n.alarms), n.t}.graph()} {
		var got []string
		for e := range g.AllEdges() {
			ends := []string{g.Node(e.A).Name + ":" + e.APort.Name, g.Node(e.B).Name + ":" + e.BPort.Name}
			got = append(got, fmt.Sprint(slices.Min(ends), " ", slices.Max(ends), " ", e.Source(), " ", e.Status()))
		}
		if slices.Sort(got); !slices.Equal(got, edges) {
			n.t.Fatalf("got %q, want %q", got, edges)
		}
	}
}

func TestBothEndsMergeAndVanish(t *testing.T) {
	eachNetwork(t, func(n network) {
		n.hears("a", "Gi0/1 B.example.net GE0/7", "Gi0/2 b 518")
		n.hears("b", "GigabitEthernet0/7 a GigabitEthernet0/1", "GigabitEthernet0/8 a Gi0/2")
		both := []string{"a:Gi0/1 b:GigabitEthernet0/7 lldp active", "a:Gi0/2 b:GigabitEthernet0/8 lldp active"}
		n.want(both...)
		n.read("a", Reading{}) // not reached
		n.want(both...)
		n.hears("a", "Gi0/2 b 518")
		n.want("a:Gi0/1 b:GigabitEthernet0/7 lldp missing", both[1])
		n.hears("a", "Gi0/1 b GE0/7", "Gi0/2 b 518")
		n.want(both...)
	})
}

func TestNeighbourKnownByItsHostnameIsOneDevice(t *testing.T) {
	eachNetwork(t, func(n network) {
		n.hears("a", "Gi0/1 PE-West Gi0/2")
		n.read("b", Reading{Hostname: "PE-West", Neighbors: []*parse.Neighbor{{Interface: "Gi0/2", RemoteName: "a", RemotePort: "Gi0/1"}}})
		n.want("a:Gi0/1 b:Gi0/2 lldp active")
		if nodes := n.graph().Nodes; len(nodes) != 3 {
			n.t.Errorf("%d devices", len(nodes))
		}
	})
}

func TestSubnetOfTwoIsALinkUntilBetterIsKnown(t *testing.T) {
	eachNetwork(t, func(n network) {
		n.has("a", "Gi0/1", "10.0.0.1/24", parse.Up)
		n.has("b", "Gi0/2.100", "10.0.0.2/24", parse.Up)
		n.want("a:Gi0/1 b:Gi0/2 subnet active")
		n.has("c", "Gi0/3", "10.0.0.3/24", parse.Up)
		n.want()
		n.has("c", "Gi0/3", "10.0.1.3/24", parse.Up)
		n.has("a", "Gi0/1", "10.0.0.1/24", parse.Down)
		n.want("a:Gi0/1 b:Gi0/2 subnet missing")
		n.imports("a,Gi0/1,b,Gi0/2\n", false)
		n.want("a:Gi0/1 b:Gi0/2 manual missing") // a file doesn't overrule a port that is down
		n.has("a", "Gi0/1", "10.0.0.1/24", parse.Up)
		n.want("a:Gi0/1 b:Gi0/2 manual active")
		n.imports("a,Gi0/9,x,e1\n", true)
		n.has("a", "Gi0/1", "10.0.0.1/24", parse.Up)
		n.want("a:Gi0/1 b:Gi0/2 subnet active", "a:Gi0/9 x:e1 manual active")
	})
}

func TestManagementSystemMapJoinsTheFabric(t *testing.T) {
	eachNetwork(t, func(n network) {
		ctx := n.t.Context()
		_, err := n.alarms.PutNEs(ctx, alarm.FromUME, []alarm.NE{{ID: "ne-1", HostName: "a"}, {ID: "ne-2", HostName: "far"}}, true)
		n.must(err)
		m := NMSMap{
			Nodes: []NMSNode{{ID: "ne-2", Parent: "s2", X: 7}, {ID: "s2", Subnet: true, Label: "Town", Parent: "s1"}, {ID: "s1", Subnet: true, Label: "Land", Parent: "s2"}},
			Links: []NMSLink{{ANE: "ne-1", APort: "p1", ZNE: "ne-2", ZPort: "p2"}, {ANE: "ne-2", APort: "p2", ZNE: "ne-1", ZPort: "p1"}},
		}
		n.must(n.SyncNMS(ctx, m, i18n.English))
		n.want("a:p1 far:p2 ume active")
		m.Links = nil
		n.must(n.SyncNMS(ctx, m, i18n.English))
		n.want("a:p1 far:p2 ume missing")
		v, err := n.View(ctx, "Town")
		if n.must(err); len(v.Placed) != 1 || v.Placed[0].X != 7 || v.Graph.Named("a").LinkStatus() != "both" {
			n.t.Errorf("Town has %v, and a is %v", v.Placed, v.Graph.Named("a"))
		}
	})
}

func TestEditsAtOnceAllCountAndAStaleOneWritesNothing(t *testing.T) {
	eachNetwork(t, func(n network) {
		ctx := n.t.Context()
		open := func(name string) *View {
			_, _, err := n.CreateFolder(ctx, NewFolder{Name: name})
			n.must(err)
			v, err := n.View(ctx, name)
			n.must(err)
			return v
		}
		stale, other := open("one"), open("two")
		var editors sync.WaitGroup
		for _, node := range n.graph().Nodes {
			editors.Go(func() {
				if err := n.Edit(ctx, false, []string{"one"}, func(views []*View) error { views[0].Put(node, Spot{}); return nil }); err != nil {
					n.t.Error(err)
				}
			})
		}
		editors.Wait()
		stale.Add(n.graph().Nodes, true)
		other.Add(n.graph().Nodes, true)
		if err := n.Save(ctx, other, stale); !fault.Is(err, viewChanged) || len(open("one").Placed) != 3 || len(open("two").Placed) != 0 {
			n.t.Errorf("%v, with %d and %d devices", err, len(open("one").Placed), len(open("two").Placed))
		}
	})
}

func TestTheCensusFollowsAnotherProcess(t *testing.T) {
	eachNetwork(t, func(n network) {
		ctx, other := n.t.Context(), New(n.db, n.inventory, n.alarms)
		f, _, err := other.CreateFolder(ctx, NewFolder{Name: "one"})
		n.must(err)
		nodes := n.graph().Nodes
		for _, step := range []struct {
			edit func(v *View)
			want int
		}{{func(*View) {}, 0}, {func(v *View) { v.Add(nodes, true) }, 3}, {func(v *View) { v.Remove(nodes[:1]) }, 2}} {
			n.must(other.Edit(ctx, false, []string{"one"}, func(views []*View) error { step.edit(views[0]); return nil }))
			c, err := n.Census(ctx)
			if n.must(err); c.OnView[f.Canvas().ViewID] != step.want || c.InFolder[RootID] != step.want {
				n.t.Errorf("got %+v, want %d devices", c, step.want)
			}
		}
	})
}

func TestAVastNeighbourhoodStillCountsEveryNodeAndMissingEdge(t *testing.T) {
	const size = 400
	g := emptyGraph()
	g.nodes = make([]*Node, size+3)
	add := func(a, b ID, missing bool) {
		g.edges = append(g.edges, Edge{ID: int32(len(g.edges)), A: a, B: b, Evidence: FromFile, Missing: missing})
	}
	for b := ID(2); b <= size; b++ {
		for a := ID(1); a < b; a++ {
			add(a, b, a == size-1)
		}
	}
	add(size+1, size+2, true)
	g.indexEdges()
	h := g.Around(1, 3, size-1, size)
	if len(h.Nodes) != size || h.Missing != 1 || len(h.Spans) != size-1 || h.Counted >= size || h.LinkCount != h.Counted*(h.Counted-1)/2 {
		t.Errorf("%d nodes, %d missing, %d spans, %d links among %d", len(h.Nodes), h.Missing, len(h.Spans), h.LinkCount, h.Counted)
	}
}

func TestPathsAreTheShortestOfAll(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		const size = 8
		g := emptyGraph()
		g.nodes = make([]*Node, size+1)
		for range r.IntN(20) {
			if a, b := ID(1+r.IntN(size)), ID(1+r.IntN(size)); a != b {
				g.edges = append(g.edges, Edge{ID: int32(len(g.edges)), A: min(a, b), B: max(a, b), Evidence: FromFile, Missing: r.IntN(5) == 0})
			}
		}
		g.indexEdges()
		q := PathQuery{From: 1, To: 2, MaxPaths: 1 + r.IntN(10), MaxHops: 1 + r.IntN(7), ActiveOnly: round%2 == 0}
		all, lengths := map[string]bool{}, []int{}
		var walk func(path []ID)
		walk = func(path []ID) {
			if path[len(path)-1] == q.To {
				all[fmt.Sprint(path)], lengths = true, append(lengths, len(path))
				return
			}
			for _, l := range g.Links(path[len(path)-1]) {
				if len(path) <= q.MaxHops && !slices.Contains(path, l.Peer) && (l.Active > 0 || !q.ActiveOnly) {
					walk(append(path, l.Peer))
				}
			}
		}
		walk([]ID{q.From})
		slices.Sort(lengths)
		if working := g.Paths(PathQuery{1, 2, 1, size, true}); g.Connected(1, 2) != (working != nil) {
			t.Fatalf("round %d: Connected disagrees with %v", round, working)
		}
		got := g.Paths(q)
		if len(got) != min(q.MaxPaths, len(lengths)) {
			t.Fatalf("round %d: %v of %v", round, got, all)
		}
		for i, path := range got {
			if !all[fmt.Sprint(path)] || len(path) != lengths[i] {
				t.Fatalf("round %d: %v of %v", round, got, all)
			}
			delete(all, fmt.Sprint(path))
		}
	}
}
