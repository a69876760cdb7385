package survey

import (
	"cmp"
	"slices"

	"netx/internal/topology"
)

// Hub is a core or aggregation node, with what hangs on it.
type Hub struct {
	ID              topology.ID    `json:"fabric_node_id"`
	Name            string         `json:"name"`
	Layer           topology.Layer `json:"layer"`
	Degree          int            `json:"degree"`
	AccessNeighbors int            `json:"access_neighbors"`
	Territory       int            `json:"territory"`
	Score           float64        `json:"score"`
	StubIDs         []topology.ID  `json:"stub_ids"`

	number      int
	stubs, land []int
}

// hubs returns the hubs, the highest score first, and the nodes that none reaches.
func (m *Mesh) hubs() (hubs []Hub, orphans []int) {
	numbers := m.Where(m.isHub)
	f, land := m.spread(numbers), map[int][]int{}
	for i, root := range f.root {
		if root != i {
			land[root] = append(land[root], i)
		}
	}
	for _, i := range numbers {
		stubs := slices.DeleteFunc(slices.Clone(m.Peers[i]), func(peer int) bool { return m.Layers[peer] != topology.Access })
		hubs = append(hubs, Hub{m.Placed[i].ID, m.Placed[i].Name, m.Layers[i], m.degree(i), len(stubs), len(land[i]),
			float64(m.degree(i)+2*len(stubs)) + float64(len(land[i]))/2, m.ids(stubs), i, stubs, land[i]})
	}
	slices.SortStableFunc(hubs, func(a, b Hub) int { return cmp.Compare(b.Score, a.Score) })
	return hubs, land[-1]
}

// Suggesting says which batches to propose.
type Suggesting struct {
	Layers                []topology.Layer
	OnSink, Excluded      map[topology.ID]bool
	MinTerritory, MinMove int
	IncludeHub            bool
}

// Batch is some nodes that could move to another view together.
type Batch struct {
	Rank               int            `json:"rank"`
	HubID              topology.ID    `json:"hub_id,omitempty"`
	HubName            string         `json:"hub_name,omitempty"`
	Layer              topology.Layer `json:"layer"`
	Degree             int            `json:"degree"`
	Territory          int            `json:"structure_territory"`
	AccessNeighbors    int            `json:"structure_access_neighbors"`
	Score              float64        `json:"structure_score"`
	Remaining          int            `json:"remaining_n"`
	RemainingTerritory int            `json:"remaining_territory"`
	NodeIDs            []topology.ID  `json:"fabric_node_ids,omitempty"`
	AlreadyOnSink      int            `json:"already_on_sink"`
	Excluded           int            `json:"excluded_from_batch"`
	Orphan             bool           `json:"orphan,omitempty"`
}

// Suggest proposes a batch for each hub, the most territory first, and then the nodes with no hub, which it also counts.
func (m *Mesh) Suggest(how Suggesting) (batches []Batch, orphanCount int) {
	fill := func(b *Batch, numbers []int) {
		for _, id := range m.ids(numbers) {
			switch {
			case how.OnSink[id]:
				b.AlreadyOnSink++
			case how.Excluded[id]:
				b.Excluded++
			default:
				b.NodeIDs, b.Remaining = append(b.NodeIDs, id), b.Remaining+1
			}
		}
	}
	hubs, orphans := m.hubs()
	for _, h := range hubs {
		b := Batch{HubID: h.ID, HubName: h.Name, Layer: h.Layer, Degree: h.Degree, Territory: h.Territory, AccessNeighbors: h.AccessNeighbors, Score: h.Score}
		fill(&b, h.land)
		if b.RemainingTerritory = b.Remaining; how.IncludeHub {
			fill(&b, []int{h.number})
		}
		if slices.Contains(how.Layers, h.Layer) && b.RemainingTerritory >= how.MinTerritory && b.Remaining >= how.MinMove {
			batches = append(batches, b)
		}
	}
	slices.SortStableFunc(batches, func(a, b Batch) int {
		return cmp.Or(b.RemainingTerritory-a.RemainingTerritory, b.Remaining-a.Remaining, int(b.Layer-a.Layer))
	})
	var loose Batch
	fill(&loose, orphans)
	for ids := range slices.Chunk(loose.NodeIDs, 8) {
		batches = append(batches, Batch{Layer: topology.Other, Remaining: len(ids), NodeIDs: ids, Orphan: true})
	}
	for i := range batches {
		batches[i].Rank = i + 1
	}
	return batches, loose.Remaining
}
