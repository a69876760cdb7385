package insight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/state"
	"netx/internal/topology"
	"netx/rbac"
)

// ImpactQuery names what to take out. With nothing, it asks for the single points of failure.
type ImpactQuery struct {
	Devices []string
	Links   []string // see findLink
	// Offset and Limit choose the part of each list.
	Offset, Limit int
}

// Verdict sums up an impact.
type Verdict string

// The verdicts, from the worst.
const (
	Isolates        Verdict = "isolates"
	SplitsCore      Verdict = "splits_core"
	Undecided       Verdict = "unknown" // the links or the alarms that would decide it are not known
	LosesRedundancy Verdict = "loses_redundancy"
	StopsServices   Verdict = "stops_services" // no other device suffers, but Riders has services
	NoLoss          Verdict = "no_loss"
)

// Impact is what would happen if some devices and links failed now.
type Impact struct {
	Conclusion    string   `json:"conclusion"`
	Verdict       Verdict  `json:"verdict,omitempty"`
	IsolatedCount int      `json:"isolated_count"` // in service now, and not then
	Isolated      []string `json:"isolated"`
	// Exposed are the devices that would depend on more single devices or links than they do now.
	ExposedCount int      `json:"lose_redundancy_count"`
	Exposed      []string `json:"lose_redundancy"`
	Links        []string `json:"links_taken_out,omitempty"`
	Riders

	WeaknessCount int        `json:"single_point_count,omitempty"`
	Weaknesses    []Weakness `json:"single_points_of_failure,omitempty"`

	DownCount     int               `json:"already_down_count"`
	Down          []string          `json:"already_down,omitempty"`
	StrandedCount int               `json:"already_isolated_count,omitempty"`
	Stranded      []string          `json:"already_isolated,omitempty"`
	Topology      topology.Coverage `json:"topology"`
	Unknown       []string          `json:"unknown"`

	Longest int            `json:"-"` // of the lists that page
	State   state.Coverage `json:"-"` // what Riders rests on
}

// Weakness is a device or a link whose failure alone would isolate others.
type Weakness struct {
	Device        string `json:"device,omitempty"`
	Link          string `json:"link,omitempty"`
	IsolatedCount int    `json:"isolated_count"`
}

// Assess takes devices and links out, on paper.
func (s *Service) Assess(ctx context.Context, v Viewer, query ImpactQuery) (out Impact, err error) {
	q, err := s.inquire(ctx, v)
	if err != nil {
		return out, err
	}
	f, down, shaky, err := q.alreadyDown(ctx)
	if err != nil {
		return out, err
	}
	taken, err := q.findAll(query)
	if err != nil {
		return out, err
	}
	if out.Topology, err = s.Topology.Coverage(ctx, q.g); err != nil {
		return out, err
	}
	before := f.reach(down)
	paged := func(names []string) (int, []string) {
		out.Longest = max(out.Longest, len(names))
		return len(names), page(names, query.Offset, query.Limit)
	}
	downNames := append(q.names(func(id topology.ID) bool { return down.nodes[id] }), q.linkNames(down.edges)...)
	stranded := q.names(func(id topology.ID) bool { return !before.served[id] && !down.nodes[id] })
	out.DownCount, out.Down, out.StrandedCount, out.Stranded = len(downNames), clip.First(downNames, named), len(stranded), clip.First(stranded, named)
	out.Isolated, out.Exposed = []string{}, []string{}
	if unlinked := q.names(func(id topology.ID) bool { return len(q.g.Links(id)) == 0 }); unlinked != nil {
		q.admit(i18n.M("No links are known for %d devices (%s), so they are in no count.", len(unlinked), some(unlinked)))
	}
	q.admit(i18n.M("This goes by links alone. It doesn't know capacity, routing policy, or which cables share a duct."))
	if !slices.Contains(f.cored, true) {
		q.admit(i18n.M("No device is classified as core, so the largest remaining part counts as the network."))
	}
	weaknesses, exposure := f.weaknesses(down, before.served)
	if len(taken.nodes)+len(taken.edges) == 0 {
		if q.rankWeaknesses(&out, weaknesses, query); out.DownCount > 0 {
			out.Conclusion = q.say(i18n.M("%s This counts what is already down: %s.", out.Conclusion, some(downNames)))
		}
		out.Unknown = q.unknown
		return out, nil
	}

	gone := outage{maps.Clone(taken.nodes), maps.Clone(taken.edges)}
	maps.Copy(gone.edges, down.edges)
	for _, n := range q.g.Nodes {
		if !before.served[n.ID] {
			gone.nodes[n.ID] = true
		}
	}
	after := f.reach(gone)
	_, exposureAfter := f.weaknesses(gone, after.served)
	isolated := q.names(func(id topology.ID) bool { return !gone.nodes[id] && !after.served[id] })
	exposed := q.names(func(id topology.ID) bool { return after.served[id] && exposureAfter[id] > exposure[id] })
	out.IsolatedCount, out.Isolated = paged(isolated)
	out.ExposedCount, out.Exposed = paged(exposed)
	out.Links = clip.First(q.linkNames(taken.edges), named)
	splits := slices.ContainsFunc(slices.Collect(maps.Keys(after.coreParts)), func(network topology.ID) bool { return after.coreParts[network] > before.coreParts[network] })
	doubtful := q.names(func(id topology.ID) bool {
		return taken.nodes[id] && len(q.g.Links(id)) == 0 || !before.served[id] && !down.nodes[id] && taken.touches(q.g, id)
	})
	var atRisk []string // whose only way left is over something shaky
	if len(shaky.nodes)+len(shaky.edges) > 0 && isolated == nil {
		served, servedAfter := f.reach(down.with(shaky)).served, f.reach(gone.with(shaky)).served
		atRisk = q.names(func(id topology.ID) bool { return served[id] && !gone.nodes[id] && !servedAfter[id] })
	}
	if err := q.findRiders(ctx, &out, taken, func(id topology.ID) bool { return taken.nodes[id] || before.served[id] && !after.served[id] }); err != nil {
		return out, err
	}
	var conclusion i18n.Msg
	switch {
	case isolated != nil:
		out.Verdict, conclusion = Isolates, i18n.M("Not safe. Devices that would be cut off: %d (%s).", len(isolated), some(isolated))
	case splits:
		out.Verdict, conclusion = SplitsCore, i18n.M("Not safe. The core would split into parts that can't reach each other.")
	case doubtful != nil:
		out.Verdict, conclusion = Undecided, i18n.M("Unknown. netx knows of no working link from %s to the core as it is.", some(doubtful))
	case atRisk != nil:
		out.Verdict, conclusion = Undecided, i18n.M("Unknown. %s would depend on a device or link that has alarms and may be down. Look at these first: %s.", some(atRisk),
			some(append(q.names(func(id topology.ID) bool { return shaky.nodes[id] }), q.linkNames(shaky.edges)...)))
	case exposed != nil:
		out.Verdict, conclusion = LosesRedundancy, i18n.M("No device would be cut off. Devices that would lose redundancy: %d (%s).", len(exposed), some(exposed))
	default:
		out.Verdict, conclusion = NoLoss, i18n.M("No device would be cut off or lose redundancy.")
	}
	if out.ServiceCount > 0 {
		if conclusion = i18n.M("%s Services that would stop, unless they have another way: %d.", conclusion, out.ServiceCount); out.Verdict == NoLoss {
			out.Verdict = StopsServices
		}
	}
	if out.Verdict == NoLoss && q.deaf {
		out.Verdict = Undecided
	}
	if out.DownCount > 0 {
		conclusion = i18n.M("%s This counts what is already down: %s.", conclusion, some(downNames))
	}
	out.Conclusion, out.Unknown = q.say(q.hedge(conclusion)), q.unknown
	return out, nil
}

// with is both outages together.
func (out outage) with(other outage) outage {
	both := outage{maps.Clone(out.nodes), maps.Clone(out.edges)}
	maps.Copy(both.nodes, other.nodes)
	maps.Copy(both.edges, other.edges)
	return both
}

// touches reports whether the outage has a node, one of its links or one of its neighbours.
func (out outage) touches(g *topology.Graph, id topology.ID) bool {
	for e := range g.EdgesAt(id) {
		if out.edges[e] || out.nodes[e.Other(id)] {
			return true
		}
	}
	return out.nodes[id]
}

// alreadyDown is the links that discovery misses and, if the viewer may read alarms, what those show to be down.
// shaky is what they only put in doubt.
func (q *inquiry) alreadyDown(ctx context.Context) (f *fabric, down, shaky outage, err error) {
	var sc *scene
	if q.may(rbac.AlarmsRead, i18n.M("alarms")) {
		a, err := q.analyse(ctx, 0)
		if err != nil {
			return nil, down, shaky, err
		}
		sc = a.scene
	} else {
		sc = q.newScene(newFabric(q.g), nil, true).explain()
	}
	down, shaky = sc.outage(), newOutage()
	for _, s := range sc.spots {
		if s.unreachable != nil && s.ID != 0 && !down.nodes[s.ID] {
			shaky.nodes[s.ID] = true
		}
	}
	for _, c := range sc.circuits {
		if c.edge != nil && !down.edges[c.edge] && (c.whole || c.said[0] && c.said[1]) {
			shaky.edges[c.edge] = true
		}
	}
	return sc.fabric, down, shaky, nil
}

// names lists, in order, the nodes that fit.
func (q *inquiry) names(fits func(topology.ID) bool) (names []string) {
	for _, n := range q.g.Nodes {
		if fits(n.ID) {
			names = append(names, n.Name)
		}
	}
	return names
}

// linkName is in a form that findLink reads.
func (q *inquiry) linkName(e *topology.Edge) string {
	a, b := endName(q.g.Node(e.A).Name, e.APort.Name), endName(q.g.Node(e.B).Name, e.BPort.Name)
	return min(a, b) + " -- " + max(a, b)
}

func (q *inquiry) linkNames(edges map[*topology.Edge]bool) []string {
	return slices.Sorted(slices.Values(each(slices.Collect(maps.Keys(edges)), q.linkName)))
}

func (q *inquiry) rankWeaknesses(out *Impact, found []weakness, query ImpactQuery) {
	ranked := each(found, func(w weakness) Weakness {
		if w.node != nil {
			return Weakness{Device: w.node.Name, IsolatedCount: w.isolates}
		}
		return Weakness{Link: q.linkName(w.edge), IsolatedCount: w.isolates}
	})
	slices.SortFunc(ranked, func(a, b Weakness) int {
		return cmp.Or(b.IsolatedCount-a.IsolatedCount, strings.Compare(a.Link, b.Link), strings.Compare(a.Device, b.Device))
	})
	out.WeaknessCount, out.Longest, out.Weaknesses = len(ranked), len(ranked), page(ranked, query.Offset, query.Limit)
	switch {
	case q.g.EdgeCount == 0:
		out.Verdict, out.Conclusion = Undecided, q.say(i18n.M("Unknown. netx knows no links yet: run `netx collect` or `netx import links`."))
	case len(ranked) == 0:
		out.Conclusion = q.say(q.hedge(i18n.M("No single device or link would cut another device off.")))
	default:
		out.Conclusion = q.say(i18n.M("Single points of failure: %d. The worst is %s, which would cut off %d.", len(ranked), ranked[0].Device+ranked[0].Link, ranked[0].IsolatedCount))
	}
}
