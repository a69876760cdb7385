package topology

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	fabric "netx/internal/topology"
	"netx/tools"
)

type pathsInput struct {
	FromNMS    string `json:"from_nms_ne_id" doc:"The start, by its id in the NMS."`
	FromDevice string `json:"from_managed_ne_id" doc:"The start, by its name, address or id."`
	ToNMS      string `json:"to_nms_ne_id" doc:"The end, by its id in the NMS."`
	ToDevice   string `json:"to_managed_ne_id" doc:"The end, by its name, address or id."`
	MaxPaths   int    `json:"max_paths" default:"3" min:"1" max:"10"`
	MaxHops    int    `json:"max_hops" default:"6" min:"1" max:"64"`
	ActiveOnly bool   `json:"active_only" doc:"Leave out missing links."`
	Detail     string `json:"detail" default:"summary" enum:"summary,full"`
	layerInput
}

type pathsResult struct {
	From      fabric.ID       `json:"from_node_id"`
	To        fabric.ID       `json:"to_node_id"`
	Layer     string          `json:"layer"`
	Detail    string          `json:"detail"`
	PathCount int             `json:"path_count"`
	Note      string          `json:"note,omitempty"`
	Coverage  fabric.Coverage `json:"coverage"`
	Paths     []path          `json:"paths"`
}

type path struct {
	Hops   int    `json:"hops"`
	Status string `json:"status"` // missing if any hop is
	Label  string `json:"label"`
	Nodes  []any  `json:"nodes"`
	Edges  []any  `json:"edges"`
}

type pathNode struct {
	Name     string `json:"name"`
	IP       string `json:"ip"`
	NMSID    string `json:"nms_ne_id"`
	DeviceID string `json:"managed_ne_id"`
	Vendor   string `json:"vendor"`
}

type hop struct {
	AName    string `json:"a_name"`
	BName    string `json:"b_name"`
	AIP      string `json:"a_ip"`
	BIP      string `json:"b_ip"`
	APort    string `json:"a_port"`
	BPort    string `json:"b_port"`
	Status   string `json:"status"`
	Inferred bool   `json:"inferred,omitempty"`
	parallel
}

type parallel struct {
	Parallel int32 `json:"parallel_links"`
	Missing  int32 `json:"missing_links,omitempty"`
}

func (g Group) findPaths() *tools.Tool {
	spec := reading("findTopologyPaths", i18n.M("Find the shortest cabled paths between two devices, with the ports of each hop. These are physical links, not the route that traffic takes. A path over a missing link is marked."))
	spec.Group = tools.Ops
	return tools.Define(spec, func(ctx context.Context, call *tools.Call, in pathsInput) (out pathsResult, err error) {
		graph, coverage, err := g.fabric(ctx)
		if err != nil {
			return out, err
		}
		from, errFrom := pathEnd(graph, "from", in.FromNMS, in.FromDevice)
		to, errTo := pathEnd(graph, "to", in.ToNMS, in.ToDevice)
		if err := cmp.Or(errFrom, errTo); err != nil {
			return out, err
		}
		if from == to {
			return out, fault.Invalid("from_and_to_are_same_node", "Both ends are %s.", from.Name).Hint("Name two different devices.")
		}
		q := fabric.PathQuery{From: from.ID, To: to.ID, MaxPaths: in.MaxPaths, MaxHops: in.MaxHops, ActiveOnly: in.ActiveOnly}
		paths := each(graph.Paths(q), func(ids []fabric.ID) path { return pathOf(graph, ids, in.Detail == "full") })
		out = pathsResult{From: from.ID, To: to.ID, Layer: physical, Detail: in.Detail, PathCount: len(paths), Coverage: coverage, Paths: paths}
		if !graph.Connected(from.ID, to.ID) {
			out.Note = call.T(i18n.M("netx knows no working path of any length. Links of devices that were never read may be unknown to it."))
		} else if !slices.ContainsFunc(paths, func(p path) bool { return p.Status == "active" }) {
			out.Note = call.T(i18n.M("There is a path with no missing link. To see it, raise max_hops and set active_only."))
		}
		return out, nil
	})
}

func pathEnd(g *fabric.Graph, end, nmsID, device string) (*fabric.Node, error) {
	if (strings.TrimSpace(nmsID) == "") == (strings.TrimSpace(device) == "") {
		return nil, fault.Invalid("exactly_one_of_"+end+"_nms_ne_id_or_"+end+"_managed_ne_id_required", "Each end must be named exactly once.").
			Hint("Give %s or %s.", end+"_managed_ne_id", end+"_nms_ne_id")
	}
	if n := g.OfNMS(nmsID); n != nil {
		return n, nil
	}
	n, err := g.Find(nmsID + device)
	if fault.Is(err, "fabric_node_not_found") {
		miss := *fault.From(err)
		miss.Code += "_for_ne_id"
		return nil, &miss
	}
	return n, err
}

func pathOf(g *fabric.Graph, ids []fabric.ID, full bool) path {
	p := path{Hops: len(ids) - 1, Status: "active", Label: g.Node(ids[0]).Name}
	for i, id := range ids {
		n := g.Node(id)
		if full {
			p.Nodes = append(p.Nodes, nodeOf(n))
		} else {
			p.Nodes = append(p.Nodes, pathNode{n.Name, n.IP, n.NMSID, n.DeviceID, n.Vendor})
		}
		if i == 0 {
			continue
		}
		before, l := g.Node(ids[i-1]), g.Link(ids[i-1], id)
		var cable *fabric.Edge
		for cable = range g.Edges(l) {
			if !cable.Missing {
				break
			}
		}
		e, count := edgeOf(g, cable, before.ID), parallel{l.Count, l.Count - l.Active}
		if p.Label += " -[" + cmp.Or(e.APort, "?") + "]-> " + n.Name; l.Active == 0 {
			p.Status = e.Status
		}
		if full {
			p.Edges = append(p.Edges, struct {
				edge
				parallel
			}{e, count})
		} else {
			p.Edges = append(p.Edges, hop{e.AName, e.BName, before.IP, n.IP, e.APort, e.BPort, e.Status, e.Inferred, count})
		}
	}
	return p
}
