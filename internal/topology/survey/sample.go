package survey

import (
	"context"
	"slices"

	"netx/internal/topology"
)

// Sampling says which views of a folder to score.
type Sampling struct {
	Scoring
	MinNodes, MaxNodes, MaxViews int
}

// Sample is the scores of some of a folder's views.
type Sample struct {
	FolderID     string        `json:"folder_id"`
	FolderName   string        `json:"folder_name"`
	Sampled      int           `json:"sampled_views"`
	Candidates   int           `json:"candidate_views"`
	Views        []sampledView `json:"views"`
	Distribution struct {
		TotalP50     float64        `json:"score_total_p50"`
		TotalP90     float64        `json:"score_total_p90"`
		PerLinkP50   float64        `json:"crossings_per_link_p50"`
		PerLinkP90   float64        `json:"crossings_per_link_p90"`
		CrossingsP50 float64        `json:"edge_crossings_p50"`
		CrossingsP90 float64        `json:"edge_crossings_p90"`
		Nearest      float64        `json:"nn_p50_median"`
		Utilization  float64        `json:"space_utilization_p50"`
		ByBucket     map[string]int `json:"by_node_bucket"`
	} `json:"distribution"`
}

type sampledView struct {
	ID        string  `json:"view_id"`
	Name      string  `json:"view_name"`
	Nodes     int     `json:"node_count"`
	Total     float64 `json:"total"`
	Overall   Status  `json:"overall"`
	Crossings int     `json:"crossings"`
	Overlaps  int     `json:"overlaps"`
}

// SampleFolder scores views in and below a folder, spread evenly over their sizes.
func SampleFolder(ctx context.Context, store *topology.Store, ref string, how Sampling) (*Sample, error) {
	census, err := store.Census(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := census.Tree.Find(ref)
	if err != nil {
		return nil, err
	}
	sizes := census.OnView
	var ids []string
	folder.Walk(func(f *topology.Folder) {
		if n := sizes[f.ViewID]; f.ViewID != "" && n >= how.MinNodes && n <= how.MaxNodes {
			ids = append(ids, f.ViewID)
		}
	})
	slices.SortStableFunc(ids, func(a, b string) int { return sizes[a] - sizes[b] })
	s := &Sample{FolderID: folder.ID, FolderName: folder.Name, Sampled: min(len(ids), how.MaxViews), Candidates: len(ids), Views: []sampledView{}}
	d := &s.Distribution
	d.ByBucket = map[string]int{}
	var totals, perLink, crossings, nearest, utilization []float64
	for i := range s.Sampled {
		v, err := store.View(ctx, ids[i*(len(ids)-1)/max(1, s.Sampled-1)])
		if err != nil {
			return nil, err
		}
		r, err := NewMesh(v).Score(ctx, how.Scoring)
		if err != nil {
			return nil, err
		}
		m := r.Summary
		s.Views = append(s.Views, sampledView{v.ID, v.Name, len(v.Placed), m.Total, m.Overall, m.Crossings, m.Overlaps})
		totals, perLink, crossings = append(totals, m.Total), append(perLink, m.PerLink), append(crossings, float64(m.Crossings))
		nearest, utilization = append(nearest, m.Nearest), append(utilization, m.Utilization)
		bucket, _ := slices.BinarySearch([]int{50, 200, 500}, len(v.Placed))
		d.ByBucket[[]string{"1-50", "51-200", "201-500", "501+"}[bucket]]++
	}
	d.TotalP50, d.TotalP90, d.PerLinkP50, d.PerLinkP90 = percentile(totals, .5), percentile(totals, .9), percentile(perLink, .5), percentile(perLink, .9)
	d.CrossingsP50, d.CrossingsP90, d.Nearest, d.Utilization = percentile(crossings, .5), percentile(crossings, .9), percentile(nearest, .5), percentile(utilization, .5)
	return s, nil
}
