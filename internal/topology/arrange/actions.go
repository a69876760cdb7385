package arrange

import (
	"cmp"
	"context"
	"math"
	"slices"

	"netx/internal/fault"
	"netx/internal/layout"
	"netx/internal/topology"
	"netx/internal/topology/survey"
)

// Request is one run of the optimiser on a view: where it starts, what may move and what it stresses.
type Request struct {
	layout.Options
	Then  layout.Goal // a refining goal to follow a fresh layout; Fresh for none
	Seeds int         // fresh layouts to choose among

	Held, Focus  []string // nodes that stay, and if any the only ones that may move
	FrozenLayers []topology.Layer
	FrozenLevels []topology.Level // a whole number holds its sub-tiers too
	MaxDegree    int              // nodes with more links stay; 0 is any
	MaxChains    int              // move only this many groups of nodes, those that go furthest; 0 is any

	Source    *topology.View // only its nodes move, and they must all be on the view
	Reference *topology.View // shared nodes take their places from it
	Unit      UnitChoice     // for layout.Eye
	Orbit     *Orbit
}

// UnitChoice chooses a dual unit by its portals, else by its id, else the largest.
type UnitChoice struct {
	ID               int
	PortalA, PortalB string
	RequireZeroCross bool
}

// Orbit looks for better spots: for one node, or else for those with crossings.
type Orbit struct {
	Node       string
	Pick       int  // from 1
	ByTotal    bool // rank by all that the optimiser prices, not by crossings first
	UntilLimit bool
}

// Outcome is what a run did.
type Outcome struct {
	Moved int          `json:"moved_n"`
	Cut   bool         `json:"cut_short,omitempty"` // by the deadline, so another run may differ
	Unit  *survey.Unit `json:"unit,omitempty"`
	Sweep *Sweep       `json:"sweep,omitempty"`
}

// Sweep is the better spots for one node, the best first.
type Sweep struct {
	Node       topology.ID        `json:"node_id"`
	Candidates []survey.Candidate `json:"candidates"`
}

type run struct {
	Request
	Outcome
	view *topology.View
	mesh *survey.Mesh
}

// Apply moves the nodes of v as the request asks.
func Apply(ctx context.Context, v *topology.View, request Request) (Outcome, error) {
	if len(v.Placed) < 2 {
		return Outcome{}, fault.Invalid("too_few_nodes", "The view %s has fewer than two devices.", v.Name).Hint("Add some with addTopologyViewNodes.")
	}
	ctx, cancel := layout.Within(ctx, optimising)
	defer cancel()
	r := &run{Request: request, view: v, mesh: survey.NewMesh(v)}
	g, err := r.start()
	if err != nil {
		return Outcome{}, err
	}
	step := r.arrange
	switch {
	case r.Orbit != nil && r.Orbit.Node != "":
		step = r.orbitNode
	case r.Orbit != nil:
		step = r.orbitWorst
	case r.Reference != nil:
		step = r.align
	case r.Goal == layout.Eye:
		step = r.eye
	case r.Goal == layout.Fresh:
		step = r.fresh
	case r.Goal == layout.Bands: // a band holds a whole layer
		for i, layer := range r.mesh.Layers {
			g.Nodes[i].Tier = layer.Tier()
		}
	case r.MaxChains > 0:
		step = r.furthest
	}
	at, err := step(ctx, g)
	if err == nil {
		r.Moved = settle(v, at)
	}
	return r.Outcome, err
}

// numbers returns the places on the view of nodes that must be on it.
func (r *run) numbers(refs ...string) ([]int, error) {
	nodes, err := r.view.FindAll(refs)
	numbers := make([]int, len(nodes))
	for i, n := range nodes {
		numbers[i] = r.view.Index(n.ID)
	}
	return numbers, err
}

// start is the view with everything fixed that may not move.
func (r *run) start() (layout.Graph, error) {
	held, errHeld := r.numbers(r.Held...)
	focus, errFocus := r.numbers(r.Focus...)
	if err := cmp.Or(errHeld, errFocus); err != nil {
		return layout.Graph{}, err
	}
	if r.Source != nil {
		if i := slices.IndexFunc(r.Source.Placed, func(p *topology.Placement) bool { return r.view.At(p.ID) == nil }); i >= 0 {
			return layout.Graph{}, fault.Invalid("target_missing_nodes", "%s is not on the view %s.", r.Source.Placed[i].Name, r.view.Name).
				Hint("Copy the source's devices first, with copyTopologyViewNodes.")
		}
	}
	loose, unfocused := allBut(held), allBut(focus)
	return holding(r.view.Layout(), func(i int) bool {
		p := r.view.Placed[i]
		return !loose(i) || len(focus) > 0 && unfocused(i) || r.Source != nil && r.Source.At(p.ID) == nil ||
			r.MaxDegree > 0 && len(r.mesh.Peers[i]) > r.MaxDegree || slices.Contains(r.FrozenLayers, p.Layer()) ||
			p.Level != topology.NoLevel && (slices.Contains(r.FrozenLevels, p.Level) || slices.Contains(r.FrozenLevels, p.Level/10*10))
	}), nil
}

func (r *run) arrange(ctx context.Context, g layout.Graph) ([]layout.Point, error) {
	result, err := layout.Arrange(ctx, g, r.Options)
	r.Cut = r.Cut || result.Cut
	return result.At, err
}

func (r *run) fresh(ctx context.Context, g layout.Graph) (best []layout.Point, err error) {
	least := math.MaxInt
	for seed := 0; seed < max(1, r.Seeds) && least > 0 && !r.Cut; seed++ {
		at, err := r.arrange(ctx, g)
		if err != nil {
			return nil, err
		}
		var m layout.Measures
		if r.Seeds > 1 {
			if m, err = layout.Measure(g.With(at)); err != nil {
				return nil, err
			}
		}
		if r.Seed++; m.Crossings+m.Through < least {
			best, least = at, m.Crossings+m.Through
		}
	}
	if r.Goal = r.Then; r.Then != layout.Fresh {
		return r.arrange(ctx, g.With(best))
	}
	return best, nil
}

func (r *run) align(ctx context.Context, g layout.Graph) ([]layout.Point, error) {
	for i, p := range r.view.Placed {
		if n := &g.Nodes[i]; !n.Fixed {
			model := r.Reference.At(p.ID)
			if n.Placed = model != nil; n.Placed {
				n.At = layout.Point{X: model.X, Y: model.Y}
			}
		}
	}
	r.Goal = layout.Extend
	return r.arrange(ctx, g)
}

func (r *run) chooseUnit() (survey.Unit, error) {
	none := fault.NotFound("dual_unit_not_found", "The view has no such dual unit.").Hint("analyzeTopologyViewLayout with detail=structure lists them.")
	choice := r.Request.Unit
	if choice.PortalA+choice.PortalB != "" {
		portals, err := r.numbers(choice.PortalA, choice.PortalB)
		if err != nil {
			return survey.Unit{}, err
		}
		if len(portals) == 2 {
			if u, ok := r.mesh.Between(portals[0], portals[1]); ok {
				return u, nil
			}
		}
		return survey.Unit{}, none
	}
	switch units := r.mesh.Units(); {
	case len(units) == 0 || choice.ID < 0 || choice.ID > len(units):
		return survey.Unit{}, none
	case choice.ID == 0:
		return survey.Largest(units), nil
	default:
		return units[choice.ID-1], nil
	}
}

func (r *run) eye(ctx context.Context, g layout.Graph) ([]layout.Point, error) {
	u, err := r.chooseUnit()
	if err != nil {
		return nil, err
	}
	r.Outcome.Unit, r.Portals = &u, [2]int(u.Members)
	at, err := r.arrange(ctx, holding(g, allBut(u.Members)))
	if err != nil || !r.Request.Unit.RequireZeroCross {
		return at, err
	}
	outside := allBut(u.Members)
	g.Links = slices.DeleteFunc(g.Links, func(l layout.Link) bool { return outside(l.A) || outside(l.B) })
	m, err := layout.Measure(g.With(at))
	if err == nil && m.Crossings > 0 {
		err = fault.Conflict("dual_unit_crossings", "The unit would still have %d crossings.", m.Crossings).Hint("Leave out require_zero_cross, or unlock its devices.")
	}
	return at, err
}

// furthest runs twice: to learn which linked groups of nodes would move, and then with all fixed but those that go furthest.
func (r *run) furthest(ctx context.Context, g layout.Graph) ([]layout.Point, error) {
	at, err := r.arrange(ctx, g)
	if err != nil {
		return nil, err
	}
	way := func(i int) float64 { return math.Hypot(at[i].X-g.Nodes[i].At.X, at[i].Y-g.Nodes[i].At.Y) }
	moved := r.mesh.Where(func(i int) bool { return way(i) > 0 })
	slices.SortStableFunc(moved, func(a, b int) int { return cmp.Compare(way(b), way(a)) })
	free, groups := map[int]bool{}, 0
	for _, first := range moved {
		if free[first] || groups == r.MaxChains {
			continue
		}
		groups++
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			if i := queue[0]; !free[i] && way(i) > 0 {
				free[i], queue = true, append(queue, r.mesh.Peers[i]...)
			}
		}
	}
	return r.arrange(ctx, holding(g, func(i int) bool { return !free[i] }))
}

func (r *run) orbitNode(_ context.Context, g layout.Graph) ([]layout.Point, error) {
	numbers, err := r.numbers(r.Orbit.Node)
	if err != nil {
		return nil, err
	}
	spots, err := layout.Spots(g, numbers, 8, r.MaxJump)
	if err != nil {
		return nil, err
	}
	n, candidates, at := numbers[0], survey.Candidates(spots[0]), topology.Points(r.view.Placed)
	if !r.Orbit.ByTotal {
		slices.SortStableFunc(candidates, func(a, b survey.Candidate) int { return a.Delta - b.Delta })
	}
	if r.Sweep = (&Sweep{r.view.Placed[n].ID, candidates}); len(candidates) == 0 || g.Nodes[n].Fixed {
		return at, nil
	}
	if r.Orbit.Pick < 1 || r.Orbit.Pick > len(candidates) {
		return nil, fault.Invalid("invalid_argument", "pick must be from 1 to %d.", len(candidates)).Hint("Leave it out to take the best.")
	}
	at[n] = layout.Point{X: candidates[r.Orbit.Pick-1].X, Y: candidates[r.Orbit.Pick-1].Y}
	return at, nil
}

func (r *run) orbitWorst(ctx context.Context, g layout.Graph) ([]layout.Point, error) {
	if !r.Orbit.UntilLimit {
		d, err := r.mesh.Draw(ctx)
		if err != nil {
			return nil, err
		}
		return r.arrange(ctx, holding(g, allBut(d.Worst())))
	}
	const mostRounds = 20
	at := topology.Points(r.view.Placed)
	for range mostRounds {
		next, err := r.arrange(ctx, g.With(at))
		if err != nil || r.Cut || r.MaxMoves > 0 || r.MaxJump > 0 || slices.Equal(next, at) { // another round would go past a limit
			return next, err
		}
		at = next
	}
	return at, nil
}
