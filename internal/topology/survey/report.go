package survey

import "netx/internal/topology"

// Report scores a drawing.
type Report struct {
	Verdict struct {
		Overall  Status   `json:"overall"`
		Total    float64  `json:"total"`
		Headline string   `json:"headline"`
		Issues   []string `json:"issues"` // the sections that are not ok
		Advice   string   `json:"advice"`
	} `json:"verdict"`
	Size struct {
		Nodes    int        `json:"nodes"`
		Links    int        `json:"links"`
		Box      [2]float64 `json:"bbox"`
		BoxArea  float64    `json:"bbox_area"`
		HullArea float64    `json:"hull_area"`
	} `json:"size"`
	Score struct {
		Total   float64            `json:"total"`
		Parts   map[string]float64 `json:"parts"`
		Weights map[string]float64 `json:"weights"`
	} `json:"score"`
	Summary Summary `json:"summary"`

	Overlap struct {
		Grade
		FootprintPairs int `json:"footprint_pairs"`
		LabelPairs     int `json:"label_pairs"`
	} `json:"overlap"`
	Crossing struct {
		Grade
		Crossings int           `json:"edge_crossings"`
		Woven     int           `json:"dual_homing_crossings"` // of uplinks that rows force to cross; no other figure counts them
		PerLink   float64       `json:"crossings_per_link"`
		PerNode   float64       `json:"crossings_per_node"`
		TopNodes  []CrossedNode `json:"top_nodes"`
		TopEdges  []CrossedLink `json:"top_edges"`
		Budget    budget        `json:"budget"`
	} `json:"crossing"`
	Spacing struct {
		Grade
		Min   float64 `json:"nn_min"`
		P10   float64 `json:"nn_p10"`
		P50   float64 `json:"nn_p50"`
		Close int     `json:"pairs_closer_than_min_dist"`
	} `json:"spacing"`
	Sparsity struct {
		Grade
		Space         float64 `json:"space_utilization"`
		Hull          float64 `json:"hull_utilization"`
		Grid          float64 `json:"grid_occupancy"`
		EmptyGrid     float64 `json:"empty_grid_ratio"`
		Whitespace    float64 `json:"whitespace_index"`
		FootprintFill float64 `json:"footprint_fill"`
		AspectRatio   float64 `json:"aspect_ratio"`
	} `json:"sparsity"`
	Edges struct {
		Grade
		P50     float64 `json:"edge_len_p50"`
		P90     float64 `json:"edge_len_p90"`
		Stretch float64 `json:"edge_stretch_p50"`
	} `json:"edges"`
	Chains struct {
		Grade
		Count    int     `json:"chain_count"`
		Nodes    int     `json:"chain_nodes"`
		P50      float64 `json:"straightness_p50"`
		Mean     float64 `json:"straightness_mean"`
		Kinks    int     `json:"kink_count"`
		KinkFrac float64 `json:"kink_frac"`
	} `json:"chains"`
	Rings struct {
		Grade
		Count     int  `json:"ring_count"`
		Pierced   int  `json:"rings_pierced"`
		Crossings int  `json:"pierce_crossings"`
		Sampled   bool `json:"sampled,omitempty"`
	} `json:"rings"`
	Clearance struct {
		Grade
		Hits      int     `json:"hits"`
		NodesHit  int     `json:"nodes_hit"`
		P50       float64 `json:"min_clearance_p50"` // of the nodes that are hit
		Threshold float64 `json:"thr"`
		Top       []graze `json:"top"`
	} `json:"edge_clearance"`
	Axis struct {
		Grade
		AxisFrac  float64 `json:"axis_frac"`
		HorizFrac float64 `json:"horiz_frac"`
		VertFrac  float64 `json:"vert_frac"`
		DiagFrac  float64 `json:"diag_frac"`
		Horiz     int     `json:"horiz_n"`
		Vert      int     `json:"vert_n"`
		Diag      int     `json:"diag_n"`
		TopSkew   []skew  `json:"top_skew"`
	} `json:"edge_axis"`
}

// Status is ok, warn or fail.
type Status int

// The statuses, from the best.
const (
	OK Status = iota
	Warn
	Fail
)

func (s Status) String() string { return [...]string{"ok", "warn", "fail"}[s] }

// MarshalText implements encoding.TextMarshaler.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Grade is how one section did.
type Grade struct {
	Status Status  `json:"status"`
	Score  float64 `json:"score"`
}

// Summary is a report's main figures.
type Summary struct {
	Total         float64 `json:"total"`
	Overall       Status  `json:"overall"`
	Headline      string  `json:"headline"`
	Profile       string  `json:"score_profile"`
	Crossings     int     `json:"crossings"`
	PerLink       float64 `json:"cpl"`
	Overlaps      int     `json:"overlaps"`
	Nearest       float64 `json:"nn_p50"`
	Utilization   float64 `json:"util"`
	Grid          float64 `json:"grid_occ"`
	Whitespace    float64 `json:"whitespace"`
	Stretch       float64 `json:"edge_stretch"`
	Chain         float64 `json:"chain"`
	Rings         float64 `json:"rings"`
	RingsPierced  int     `json:"rings_pierced"`
	Clearance     float64 `json:"edge_clearance"`
	ClearanceHits int     `json:"edge_clearance_hits"`
	Axis          float64 `json:"edge_axis"`
	AxisFrac      float64 `json:"axis_frac"`
	HorizFrac     float64 `json:"horiz_frac"`
	Diag          int     `json:"diag_n"`
}

type budget struct {
	WarnPerLink float64 `json:"warn_per_link"`
	FailPerLink float64 `json:"fail_per_link"`
	Warn        int     `json:"warn_count"`
	Fail        int     `json:"fail_count"`
}

// Spot is a node where it stands.
type Spot struct {
	ID   topology.ID `json:"fabric_node_id"`
	Name string      `json:"name"`
	X    float64     `json:"x"`
	Y    float64     `json:"y"`
}

// CrossedNode is a node with the crossings on its links.
type CrossedNode struct {
	Spot
	Hits   int `json:"crossing_hits"`
	Degree int `json:"degree"`
}

// Ends names a link.
type Ends struct {
	A     topology.ID `json:"a_node_id"`
	B     topology.ID `json:"b_node_id"`
	AName string      `json:"a_name"`
	BName string      `json:"b_name"`
}

// CrossedLink is a link with its crossings.
type CrossedLink struct {
	Ends
	Hits int     `json:"crossing_hits"`
	MidX float64 `json:"mid_x"`
	MidY float64 `json:"mid_y"`
}

type graze struct {
	ID   topology.ID `json:"fabric_node_id"`
	Name string      `json:"name"`
	Ends
	Gap float64 `json:"clearance"`
}

type skew struct {
	Ends
	Degrees float64 `json:"skew_deg"`
}

func (d *Drawing) spot(n int) Spot {
	return Spot{d.Placed[n].ID, d.Placed[n].Name, round(d.at[n].X), round(d.at[n].Y)}
}

func (m *Mesh) ends(l link) Ends {
	return Ends{m.Placed[l.A].ID, m.Placed[l.B].ID, m.Placed[l.A].Name, m.Placed[l.B].Name}
}
