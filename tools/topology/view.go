package topology

import (
	"cmp"
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/inventory"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/tools"
)

type viewInput struct {
	View string `json:"view_id" required:"true" doc:"A view's id or name."`
}

type showInput struct {
	Detail   string `json:"detail" default:"summary" enum:"summary,full"`
	Sample   int    `json:"sample" default:"20" min:"0" max:"200" doc:"Devices to list in a summary."`
	Page     int    `json:"page" default:"1" min:"1" max:"1000000"`
	PageSize int    `json:"page_size" min:"1" max:"20000" doc:"Items of each list on a page: 80 in a summary, 5000 in full."`
	imageInput
}

type viewResult struct {
	Detail       string          `json:"detail"`
	View         viewRecord      `json:"view"`
	NodeCount    int             `json:"node_count"`
	EdgeCount    int             `json:"edge_count"`
	LinkCount    int             `json:"link_count"`
	Missing      int             `json:"edge_missing"`
	OutsideCount int             `json:"outside_peer_count"`
	Truncated    bool            `json:"truncated"`
	Reason       string          `json:"truncate_reason"`
	Coverage     fabric.Coverage `json:"coverage"`
	pictured
	Sample  []sampleNode  `json:"sample_nodes,omitzero"`
	Links   []link        `json:"links,omitzero"`
	Nodes   []placedNode  `json:"nodes,omitzero"`
	Edges   []edge        `json:"edges,omitzero"`
	Outside []outsidePeer `json:"outside_peers,omitzero"`
}

type named struct {
	ID   fabric.ID `json:"fabric_node_id"`
	Name string    `json:"name"`
	IP   string    `json:"ip"`
}

func nameOf(n *fabric.Node) named { return named{n.ID, n.Name, n.IP} }

type sampleNode struct {
	named
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func sampleOf(p *fabric.Placement) sampleNode { return sampleNode{nameOf(p.Node), p.X, p.Y} }

type placedNode struct {
	sampleNode
	Label         string           `json:"label"`
	Locked        bool             `json:"locked"`
	Level         fabric.Level     `json:"level"`
	Vendor        string           `json:"vendor"`
	DeviceType    string           `json:"device_type"`
	DeviceID      string           `json:"managed_ne_id"`
	NMSID         string           `json:"ume_ne_id"`
	ConnectStatus inventory.Status `json:"connect_status"`
	Kind          string           `json:"kind"`
}

type outsidePeer struct {
	named
	Via fabric.ID `json:"via_node_id"`
}

func (g Group) getView() *tools.Tool {
	return define(reading("getTopologyView", i18n.M("Read a map: its devices, their positions and its links. image=true adds a picture, which is the quickest way to understand it.")),
		func(ctx context.Context, call *tools.Call, in struct {
			viewInput
			showInput
		}) (any, error) {
			v, err := g.Store.View(ctx, in.View)
			if err != nil {
				return nil, err
			}
			return g.show(ctx, call, v, in.showInput)
		})
}

func (g Group) show(ctx context.Context, call *tools.Call, v *fabric.View, in showInput) (out viewResult, err error) {
	spans, outside := v.Spans(), v.Outside(v.Nodes())
	out = viewResult{Detail: in.Detail, View: viewRecord{v.ID, v.Name, v.FolderID, physical, len(v.Placed)}, NodeCount: len(v.Placed), LinkCount: len(spans), OutsideCount: len(outside)}
	for _, s := range spans {
		out.EdgeCount, out.Missing = out.EdgeCount+int(s.Count), out.Missing+int(s.Count-s.Active)
	}
	if out.Coverage, err = g.Store.Coverage(ctx, v.Graph); err != nil {
		return out, err
	}
	size, longest := cmp.Or(in.PageSize, 80), len(spans)
	if in.Detail == "full" {
		size, longest = cmp.Or(in.PageSize, 5000), max(out.NodeCount, out.EdgeCount)
		var edges []*fabric.Edge
		for _, s := range spans {
			edges = slices.AppendSeq(edges, v.Graph.Edges(s.Link))
		}
		out.Edges = each(tools.Cut(edges, in.Page, size), func(e *fabric.Edge) edge { return edgeOf(v.Graph, e, e.A) })
		out.Outside = each(clip.First(outside, 50), func(p fabric.Peer) outsidePeer { return outsidePeer{nameOf(p.Node), p.Via.ID} })
		if out.Nodes, err = g.placed(ctx, tools.Cut(v.Placed, in.Page, size)); err != nil {
			return out, err
		}
	} else {
		out.Sample, out.Links = each(clip.First(v.Placed, in.Sample), sampleOf), each(tools.Cut(spans, in.Page, size), linkOf)
	}
	if out.Truncated = in.Page*size < longest; out.Truncated {
		out.Reason = call.T(i18n.M("Partial: getTopologyView with page=%d has more.", in.Page+1))
	}
	out.pictured, err = g.image(ctx, call, v, in.imageInput)
	return out, err
}

func (g Group) placed(ctx context.Context, placed []*fabric.Placement) ([]placedNode, error) {
	var devices []*inventory.Device
	for _, p := range placed {
		if p.DeviceID != "" {
			devices = append(devices, &inventory.Device{ID: p.DeviceID})
		}
	}
	contacts, err := g.Inventory.Contacts(ctx, devices)
	return each(placed, func(p *fabric.Placement) placedNode {
		return placedNode{sampleOf(p), p.Label, p.Locked, p.Level, p.Vendor, p.Platform, p.DeviceID, p.NMSID, contacts[p.DeviceID].Status(), "ne"}
	}), err
}

type projectInput struct {
	viewInput
	Seeds   []string `json:"seed_fabric_node_ids" list:"true" doc:"Devices on the view. Without any, all of them."`
	Devices []string `json:"managed_ne_ids" list:"true" doc:"Devices on the view. Without any, all of them."`
	Region  string   `json:"region_folder_id" doc:"Only devices tagged with this region."`
	dryRunInput
	showInput
}

type projectResult struct {
	ViewID        string  `json:"view_id"`
	Projected     bool    `json:"projected"`
	DryRun        bool    `json:"dry_run"`
	Added         int     `json:"added"`
	RegionID      string  `json:"region_folder_id"`
	Skipped       int     `json:"out_of_region_skipped"`
	SkippedSample []named `json:"out_of_region_sample"`
	viewResult
}

func (g Group) projectNeighbors() *tools.Tool {
	return define(writing("projectTopologyNeighbors", i18n.M("Add to a view the neighbours of its devices, each in free space near the device that it links to. Nothing else moves.")),
		func(ctx context.Context, call *tools.Call, in projectInput) (any, error) {
			region, err := g.Store.Region(ctx, in.Region)
			if err != nil {
				return nil, err
			}
			var out projectResult
			err = g.Store.Edit(ctx, in.DryRun, []string{in.View}, func(views []*fabric.View) error {
				v := views[0]
				seeds, err := v.FindAll(slices.Concat(in.Seeds, in.Devices))
				if err != nil {
					return err
				}
				if len(seeds) == 0 {
					seeds = v.Nodes()
				}
				var admitted, skipped []*fabric.Node
				for _, p := range v.Outside(seeds) {
					if region == "" || p.RegionID == region {
						admitted = append(admitted, p.Node)
					} else {
						skipped = append(skipped, p.Node)
					}
				}
				out = projectResult{ViewID: v.ID, Projected: true, DryRun: in.DryRun, Added: len(admitted), RegionID: region, Skipped: len(skipped), SkippedSample: each(clip.First(skipped, 20), nameOf)}
				if _, err = arrange.Extend(ctx, v, admitted); err == nil {
					out.viewResult, err = g.show(ctx, call, v, in.showInput)
				}
				return err
			})
			return out, err
		})
}
