package survey_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"netx/internal/alarm"
	"netx/internal/db/dbtest"
	"netx/internal/inventory"
	"netx/internal/layout"
	"netx/internal/layout/layouttest"
	"netx/internal/linkfile"
	"netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/internal/topology/survey"
	"netx/internal/vault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// views imports the networks into one fabric, and lays out a view of each.
func views(t *testing.T, networks []*layouttest.Network) (all []*topology.View) {
	d := dbtest.Open(t, t.TempDir(), "")
	keys, err := vault.Open(t.Context(), d, filepath.Join(t.TempDir(), "key"))
	must(t, err)
	store, whole := topology.New(d, inventory.New(d, keys), alarm.New(d)), &layouttest.Network{}
	for i, n := range networks {
		for _, l := range n.Links {
			whole.Links = append(whole.Links, layout.Link{A: len(whole.Names) + l.A, B: len(whole.Names) + l.B})
		}
		for _, name := range n.Names {
			whole.Names = append(whole.Names, fmt.Sprintf("n%d:%s", i, name))
		}
	}
	file, err := linkfile.Read(whole.CSV(), "")
	must(t, err)
	_, err = store.Import(t.Context(), file, false)
	must(t, err)
	g, err := store.Graph(t.Context())
	must(t, err)
	for i := range networks {
		nodes, err := topology.Filter{Keyword: fmt.Sprintf("n%d:", i)}.Of(g.Nodes)
		must(t, err)
		all = append(all, g.Sketch(fmt.Sprintf("network %d, of %d devices", i, len(nodes)), nodes))
		must(t, arrange.Fresh(t.Context(), all[i]))
	}
	return all
}

func score(t *testing.T, v *topology.View) *survey.Report {
	t.Helper()
	r, err := survey.NewMesh(v).Score(t.Context(), survey.Scoring{})
	must(t, err)
	return r
}

// anonymous is n with no roles in its names.
func anonymous(n *layouttest.Network) *layouttest.Network {
	for i := range n.Names {
		n.Names[i] = fmt.Sprint("r", i)
	}
	return n
}

func TestNewLayoutsPassAndSpoiledOnesFail(t *testing.T) {
	var networks []*layouttest.Network
	for _, i := range []int{0, 1, 3} {
		seed := uint64(100 + i)
		networks = append(networks, layouttest.Carrier(8+5*i*i, seed), anonymous(layouttest.Carrier(9+4*i, seed)), layouttest.Backbone(8+2*i*i, seed),
			layouttest.Campus(1+i, seed), layouttest.LeafSpine(2+i/2, 6+3*i), anonymous(layouttest.LeafSpine(2+i%3, 6+2*i)))
	}
	dice := rand.New(rand.NewPCG(1, 2))
	for k, v := range views(t, append(networks, layouttest.Carrier(150, 1))) {
		if r := score(t, v); r.Verdict.Overall != survey.OK {
			t.Errorf("%s: %+v", v.Name, r.Verdict)
		}
		good, n := topology.Points(v.Placed), len(v.Placed)
		order := dice.Perm(n)
		spoilers := []func(i int) (x, y float64){
			func(i int) (x, y float64) { return good[max(i, 1)].X, good[max(i, 1)].Y },
			func(i int) (x, y float64) { return good[i].X / 4, good[i].Y / 4 },
			func(i int) (x, y float64) { return good[i].X * 20, good[i].Y * 20 },
			func(i int) (x, y float64) { return 180 * float64(order[i]), 0 },
			func(i int) (x, y float64) { return good[order[i]].X, good[order[i]].Y },
		}
		how := k % len(spoilers)
		if n > 30 { // a few nodes may fall well by chance
			how = len(spoilers) - 1
		} else if how == len(spoilers)-1 && n < 16 {
			how--
		}
		for i, p := range v.Placed {
			p.X, p.Y = spoilers[how](i)
		}
		if r := score(t, v); r.Verdict.Overall != survey.Fail {
			t.Errorf("%s, spoiled in way %d: %+v", v.Name, how, r.Verdict)
		}
	}
}

func TestAMeshThatCannotBeDrawnWellOnlyWarns(t *testing.T) {
	mesh, dice := anonymous(layouttest.Backbone(30, 1)), rand.New(rand.NewPCG(3, 4))
	for range 150 {
		mesh.Links = append(mesh.Links, layout.Link{A: dice.IntN(30), B: dice.IntN(30)})
	}
	if r := score(t, views(t, []*layouttest.Network{mesh})[0]); r.Verdict.Overall != survey.Warn || r.Crossing.Crossings < r.Crossing.Budget.Fail {
		t.Errorf("%+v", r.Verdict)
	}
}
