package topology

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/tools"
)

func (g Group) fabric(ctx context.Context) (*fabric.Graph, fabric.Coverage, error) {
	graph, err := g.Store.Graph(ctx)
	if err != nil {
		return nil, fabric.Coverage{}, err
	}
	coverage, err := g.Store.Coverage(ctx, graph)
	return graph, coverage, err
}

type nodesInput struct {
	Mode    string `json:"mode" enum:"summary,list,search"`
	Summary bool   `json:"summary" doc:"Count the fabric's devices and links."`
	Q       string `json:"q" doc:"Text in the name, address or inventory id."`
	filterInput
	Level      string `json:"level" doc:"An exact level, such as 2.1."`
	LevelMajor string `json:"level_major" doc:"A level with its sub-tiers: 2 is 2.0 to 2.9."`
	Region     string `json:"region_folder_id" doc:"Only devices tagged with this region."`
	pageInput
}

type fabricSummary struct {
	Mode     string          `json:"mode"`
	Nodes    int             `json:"node_count"`
	Edges    int             `json:"edge_count"`
	Active   int             `json:"edge_active"`
	Missing  int             `json:"edge_missing"`
	Stale    int             `json:"edge_stale"`
	Read     *db.Time        `json:"last_discover_at"`
	Updated  db.Time         `json:"updated_at,omitzero"`
	Coverage fabric.Coverage `json:"coverage"`
}

type nodePage struct {
	Mode   string `json:"mode,omitempty"`
	Action string `json:"action,omitempty"`
	tools.Page[node]
}

func (g Group) queryNodes() *tools.Tool {
	return define(reading("queryTopologyFabricNodes", i18n.M("Search or list the devices of the fabric, with their level, region and views. mode=summary counts devices and links, and says how old they are.")),
		func(ctx context.Context, call *tools.Call, in nodesInput) (any, error) {
			graph, coverage, err := g.fabric(ctx)
			if err != nil {
				return nil, err
			}
			f := in.filter()
			f.Keyword, f.Level, f.LevelMajor = cmp.Or(in.Q, in.Keyword), in.Level, in.LevelMajor
			switch {
			case in.Mode == "summary", in.Mode == "" && in.Summary:
				s := fabricSummary{"summary", len(graph.Nodes), graph.EdgeCount, graph.EdgeCount - graph.MissingCount, graph.MissingCount, graph.MissingCount, nil, graph.Changed, coverage}
				if coverage.Read > 0 {
					s.Read = &coverage.Newest
				}
				return s, nil
			case in.Mode == "search" && strings.TrimSpace(f.Keyword) == "":
				return nil, fault.Invalid("q_required", "A search needs a text.").Hint("Give q, or use mode=list.")
			case in.Mode == "" && in.Q != "":
				in.Mode = "search"
			}
			if f.RegionID, err = g.Store.Region(ctx, in.Region); err != nil {
				return nil, err
			}
			nodes, err := f.Of(graph.Nodes)
			if err != nil {
				return nil, err
			}
			page, err := g.pageOf(ctx, call, nodes, in.pageInput)
			return nodePage{Mode: cmp.Or(in.Mode, "list"), Page: page}, err
		})
}

func (g Group) pageOf(ctx context.Context, call *tools.Call, nodes []*fabric.Node, in pageInput) (tools.Page[node], error) {
	const mostViews = 12
	shown := tools.Cut(nodes, in.Page, in.size())
	views, err := g.Store.Sightings(ctx, shown)
	return tools.NewPage(call, each(shown, func(n *fabric.Node) node {
		out := nodeOf(n)
		out.Views, out.ViewsTruncated = clip.First(views[n.ID], mostViews), len(views[n.ID]) > mostViews
		return out
	}), len(nodes), in.Page, in.size()), err
}

type neighborhoodInput struct {
	Node   string `json:"node_id" required:"true" doc:"A device's name, address or id."`
	Depth  int    `json:"depth" default:"1" min:"1" max:"3"`
	Offset int    `json:"offset" min:"0" max:"1000000" doc:"The next_offset of the answer before."`
	Limit  int    `json:"limit" min:"1" max:"10000" doc:"Devices to give. Without it, as many as fit in 9 KB."`
	layerInput
	imageInput
}

type neighborhood struct {
	Center     fabric.ID       `json:"center_node_id"`
	ReadAt     db.Time         `json:"node_read_at"`
	Depth      int             `json:"depth"`
	NodeCount  int             `json:"node_count"`
	EdgeCount  int             `json:"edge_count"`
	LinkCount  int             `json:"link_count"`
	Missing    int             `json:"edge_missing"`
	Partial    string          `json:"counts_truncated,omitempty"`
	Truncated  bool            `json:"truncated"`
	NextOffset int             `json:"next_offset,omitempty"`
	Coverage   fabric.Coverage `json:"coverage"`
	pictured
	Nodes []node `json:"nodes"`
	Links []link `json:"links"`
}

func (g Group) queryNeighborhood() *tools.Tool {
	return define(reading("queryTopologyNeighborhood", i18n.M("List the devices within 1 to 3 hops of one, the nearest first, and the links among them. image=true adds a picture. If truncated, continue at next_offset.")),
		func(ctx context.Context, call *tools.Call, in neighborhoodInput) (any, error) {
			graph, coverage, err := g.fabric(ctx)
			if err != nil {
				return nil, err
			}
			center, err := graph.Find(in.Node)
			if err != nil {
				return nil, err
			}
			readAt, err := g.Store.ReadAt(ctx, center.ID)
			if err != nil {
				return nil, err
			}
			limit := cmp.Or(in.Limit, 40)
			h := graph.Around(center.ID, in.Depth, in.Offset, in.Offset+limit)
			rest := h.Nodes[min(in.Offset, len(h.Nodes)):]
			window := clip.First(rest, limit)
			out := fit(min(cmp.Or(in.Limit, 1), len(window)), len(window), func(n int) neighborhood {
				spans := slices.DeleteFunc(slices.Clone(h.Spans), func(s fabric.Span) bool {
					return slices.Contains(window[n:], s.A) || slices.Contains(window[n:], s.Peer)
				})
				out := neighborhood{Center: center.ID, ReadAt: readAt, Depth: in.Depth, NodeCount: len(h.Nodes), EdgeCount: h.EdgeCount, LinkCount: h.LinkCount, Missing: h.Missing,
					Truncated: n < len(rest), Coverage: coverage, Nodes: each(each(window[:n], graph.Node), nodeOf), Links: each(spans, linkOf)}
				if h.Counted < len(h.Nodes) {
					out.Partial = call.T(i18n.M("edge_count and link_count cover only the nearest %d devices. node_count and edge_missing are complete.", h.Counted))
				}
				if out.Truncated {
					out.NextOffset = in.Offset + n
				}
				return out
			})
			if !in.Image {
				return out, nil
			}
			const mostDrawn = 300
			title := i18n.M("Within %d hops of %s", in.Depth, center.Name)
			if len(h.Nodes) > mostDrawn {
				title = i18n.M("The nearest %d of %d devices around %s", mostDrawn, len(h.Nodes), center.Name)
			}
			sketch := graph.Sketch(call.T(title), each(clip.First(h.Nodes, mostDrawn), graph.Node))
			if err = arrange.Fresh(ctx, sketch); err == nil {
				out.pictured, err = g.image(ctx, call, sketch, in.imageInput)
			}
			return out, err
		})
}

type edgesInput struct {
	Node     string `json:"node_id" doc:"A device's name, address or id."`
	Keyword  string `json:"keyword" doc:"Text in either end's name or address."`
	Status   string `json:"status" enum:"active,missing,stale"`
	Source   string `json:"source" enum:"lldp,ume,manual,subnet" doc:"lldp includes CDP; subnet is inferred from addresses."`
	Detail   string `json:"detail" default:"adjacency" enum:"adjacency,ports" doc:"ports lists each cable."`
	Page     int    `json:"page" default:"1" min:"1" max:"1000000"`
	PageSize int    `json:"page_size" default:"20" min:"1" max:"500"`
	layerInput
}

type edgesResult struct {
	Detail    string          `json:"detail"`
	Total     int             `json:"total"`
	Page      int             `json:"page"`
	PageSize  int             `json:"page_size"`
	Next      string          `json:"next,omitempty"`
	LinkCount int             `json:"link_count"`
	Coverage  fabric.Coverage `json:"coverage"`
	Links     []link          `json:"links"`
	*peers
	Items []edge `json:"items,omitzero"`
}

type peers struct {
	Peers     []peer  `json:"peers"`
	PeerCount int     `json:"peer_count"`
	EdgeTotal int     `json:"edge_total"`
	Complete  bool    `json:"peers_complete"`
	ReadAt    db.Time `json:"node_read_at"`
}

type peer struct {
	ID    fabric.ID `json:"node_id"`
	Name  string    `json:"name"`
	IP    string    `json:"ip"`
	Count int32     `json:"link_count"`
}

var sources = map[string]fabric.Evidence{"lldp": fabric.FromLLDP, "ume": fabric.FromNMS, "manual": fabric.FromFile, "subnet": fabric.FromSubnet}

func (g Group) queryEdges() *tools.Tool {
	return define(reading("queryTopologyEdges", i18n.M("List links: those of one device, those that are missing, or all. detail=ports gives each cable's ports, its source, and since when it is missing.")),
		func(ctx context.Context, call *tools.Call, in edgesInput) (any, error) {
			graph, coverage, err := g.fabric(ctx)
			if err != nil {
				return nil, err
			}
			f := fabric.EdgeFilter{Keyword: in.Keyword, Evidence: sources[in.Source]}
			if in.Status != "" {
				f.Missing = new(in.Status != "active")
			}
			if in.Node != "" {
				n, err := graph.Find(in.Node)
				if err != nil {
					return nil, err
				}
				f.Node = n.ID
			}
			edges, total, links := f.Page(graph, (in.Page-1)*in.PageSize, in.Page*in.PageSize)
			out := edgesResult{Detail: in.Detail, Total: total, Page: in.Page, PageSize: in.PageSize, LinkCount: links, Coverage: coverage, Links: []link{},
				Next: tools.NewPage(call, edges, total, in.Page, in.PageSize).Next}
			for i, e := range edges {
				if i == 0 || e.A != edges[i-1].A || e.B != edges[i-1].B {
					l := linkOf(fabric.Span{A: e.A, Link: graph.Link(e.A, e.B)})
					l.AName, l.BName = graph.Node(e.A).Name, graph.Node(e.B).Name
					out.Links = append(out.Links, l)
				}
			}
			if f.Node != 0 {
				readAt, err := g.Store.ReadAt(ctx, f.Node)
				if err != nil {
					return nil, err
				}
				out.peers = &peers{each(out.Links, func(l link) peer {
					n := graph.Node(l.A + l.B - f.Node)
					return peer{n.ID, n.Name, n.IP, l.Count}
				}), links, total, len(out.Links) == links, readAt}
			}
			if in.Detail == "ports" {
				out.Items = each(edges, func(e *fabric.Edge) edge { return edgeOf(graph, e, cmp.Or(f.Node, e.A)) })
			}
			return out, nil
		})
}
