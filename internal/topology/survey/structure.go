package survey

import (
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/topology"
)

// Structure describes a graph, whatever its positions.
type Structure struct {
	NodeCount int    `json:"node_count"`
	LinkCount int    `json:"link_count"`
	Headline  string `json:"headline"`
	Degree    struct {
		Max     int     `json:"max"`
		Mean    float64 `json:"mean"`
		Median  float64 `json:"median"`
		P90     float64 `json:"p90"`
		Le2Frac float64 `json:"le2_frac"`
	} `json:"degree"`
	Layers map[topology.Layer]layerSize `json:"layers"`
	Shape  struct {
		Primary        string  `json:"primary"`
		ComponentCount int     `json:"component_count"`
		Blocks         []block `json:"blocks"`
	} `json:"shape"`
	HubCount   int    `json:"hub_count"`
	Hubs       []Hub  `json:"hubs"`
	StubCount  int    `json:"stub_count"`
	Stubs      []stub `json:"stubs"`
	SoftBlocks struct {
		BlockCount int         `json:"block_count"`
		Blocks     []territory `json:"blocks"`
	} `json:"soft_blocks"`
	DualUnits struct {
		UnitCount      int    `json:"unit_count"`
		CoveredNodes   int    `json:"covered_nodes"`
		GraphNodes     int    `json:"graph_nodes"`
		UncoveredNodes int    `json:"uncovered_nodes"`
		Units          []Unit `json:"units"`
	} `json:"dual_units"`
	Gravity struct {
		Type        string         `json:"type"`
		AnchorLayer topology.Layer `json:"anchor_layer"`
		Anchors     []topology.ID  `json:"anchors"`
	} `json:"gravity"`
	Advice struct {
		PreferDualUnits bool   `json:"prefer_dual_units"`
		Next            string `json:"next"`
	} `json:"advice"`
	Truncated bool `json:"truncated"` // some list is shorter than its count
}

type layerSize struct {
	Count      int     `json:"count"`
	MaxDegree  int     `json:"max_degree"`
	MeanDegree float64 `json:"mean_degree"`
}

type block struct {
	ID        int    `json:"block_id"`
	Shape     string `json:"shape"`
	NodeCount int    `json:"node_count"`
	LinkCount int    `json:"link_count"`
}

type stub struct {
	HubID   topology.ID `json:"hub_id"`
	HubName string      `json:"hub_name"`
	ID      topology.ID `json:"stub_id"`
	Name    string      `json:"stub_name"`
	Degree  int         `json:"stub_degree"`
}

type territory struct {
	ID        int           `json:"block_id"`
	HubID     topology.ID   `json:"hub_id"`
	NodeCount int           `json:"node_count"`
	NodeIDs   []topology.ID `json:"node_ids"`
}

// degrees returns the greatest degree of some nodes, the sum, and how many have 2 or less.
func (m *Mesh) degrees(numbers []int) (most, sum, thin int) {
	for _, i := range numbers {
		if most, sum = max(most, m.degree(i)), sum+m.degree(i); m.degree(i) <= 2 {
			thin++
		}
	}
	return most, sum, thin
}

// Structure describes the graph, with up to limit items in each list.
func (m *Mesh) Structure(limit int, lang i18n.Lang) *Structure {
	s := &Structure{NodeCount: len(m.Placed), LinkCount: len(m.Links), Layers: map[topology.Layer]layerSize{}}
	var degrees []float64
	for i := range m.Placed {
		degrees = append(degrees, float64(m.degree(i)))
	}
	most, sum, thin := m.degrees(m.Where(func(int) bool { return true }))
	s.Degree.Max, s.Degree.Mean, s.Degree.Le2Frac = most, share(sum, s.NodeCount), share(thin, s.NodeCount)
	s.Degree.Median, s.Degree.P90 = percentile(degrees, .5), percentile(degrees, .9)
	for layer := range topology.Other + 1 {
		if members := m.Where(func(i int) bool { return m.Layers[i] == layer }); members != nil {
			most, sum, _ := m.degrees(members)
			s.Layers[layer] = layerSize{len(members), most, share(sum, len(members))}
		}
	}
	s.describeShape(m, limit)
	s.describeHubs(m, limit)

	units, covered := m.Units(), map[int]bool{}
	for _, u := range units {
		for _, n := range u.Members {
			covered[n] = true
		}
	}
	d := &s.DualUnits
	d.UnitCount, d.CoveredNodes, d.GraphNodes, d.UncoveredNodes, d.Units = len(units), len(covered), s.NodeCount, s.NodeCount-len(covered), clip.First(units, limit)
	s.Truncated = max(d.UnitCount, s.HubCount, s.StubCount, s.Shape.ComponentCount) > limit
	s.Headline = i18n.M("%d devices and %d links in %d parts, with %d hubs and %d dual units.", s.NodeCount, s.LinkCount, s.Shape.ComponentCount, s.HubCount, len(units)).In(lang)
	s.Advice.PreferDualUnits = 2*len(covered) > s.NodeCount
	s.Advice.Next = i18n.M("One call of layoutTopologyView with mode=apply draws any of these shapes.").In(lang)
	return s
}

func (s *Structure) describeShape(m *Mesh, limit int) {
	var blocks []block
	var shapes []string
	for i, part := range m.components() {
		most, sum, thin := m.degrees(part)
		b := block{i + 1, "mesh", len(part), sum / 2}
		switch {
		case len(part) <= 2:
			b.Shape = "tiny"
		case most >= 3 && 2*most >= b.LinkCount && b.LinkCount <= len(part):
			b.Shape = "star"
		case 4*thin >= 3*len(part):
			b.Shape = "chain"
		}
		if blocks = append(blocks, b); b.Shape != "tiny" && !slices.Contains(shapes, b.Shape) {
			shapes = append(shapes, b.Shape)
		}
	}
	s.Shape.ComponentCount, s.Shape.Blocks, s.Shape.Primary = len(blocks), clip.First(blocks, limit), "chains"
	if len(shapes) > 1 {
		s.Shape.Primary = "mixed_blocks"
	} else if len(shapes) == 1 && shapes[0] != "chain" {
		s.Shape.Primary = shapes[0]
	}
}

func (s *Structure) describeHubs(m *Mesh, limit int) {
	hubs, _ := m.hubs()
	var stubs []stub
	var lands []territory
	pull := map[topology.Layer]int{}
	for _, h := range hubs {
		for _, n := range h.stubs {
			stubs = append(stubs, stub{h.ID, h.Name, m.Placed[n].ID, m.Placed[n].Name, m.degree(n)})
		}
		if pull[h.Layer] += h.Territory; h.Territory > 0 {
			lands = append(lands, territory{len(lands) + 1, h.ID, h.Territory, m.ids(h.land)})
		}
	}
	s.HubCount, s.Hubs, s.StubCount, s.Stubs = len(hubs), clip.First(hubs, limit), len(stubs), clip.First(stubs, limit)
	s.SoftBlocks.BlockCount, s.SoftBlocks.Blocks = len(lands), clip.First(lands, limit)

	g := &s.Gravity
	switch core, agg := pull[topology.Core], pull[topology.Agg]; {
	case core > 2*agg:
		g.Type, g.AnchorLayer = "core_bar", topology.Core
	case agg > 2*core:
		g.Type, g.AnchorLayer = "agg_bar", topology.Agg
	case len(hubs) > 0:
		g.Type, g.AnchorLayer = "mixed", hubs[0].Layer
	case s.Shape.Primary == "chains", s.Shape.Primary == "mixed_blocks":
		g.Type, g.AnchorLayer = s.Shape.Primary, topology.Other
	default:
		g.Type, g.AnchorLayer = "unclear", topology.Other
	}
	g.Anchors = []topology.ID{}
	for _, h := range hubs {
		if h.Layer == g.AnchorLayer && len(g.Anchors) < limit {
			g.Anchors = append(g.Anchors, h.ID)
		}
	}
}
