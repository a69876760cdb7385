package topology

import (
	"cmp"

	"netx/internal/db"
	fabric "netx/internal/topology"
)

// physical is the only network layer that the fabric has.
const physical = "physical"

type layerInput struct {
	Layer string `json:"layer" default:"physical" enum:"physical"`
}

type filterInput struct {
	Keyword    string `json:"keyword" doc:"Text in the name, address or inventory id."`
	Role       string `json:"role" doc:"external, core, aggregation, access, edge or unknown."`
	LinkStatus string `json:"link_status" enum:"linked,orphaned,managed,ume,both" doc:"Which inventory knows the device; not the state of its links."`
	Vendor     string `json:"vendor" doc:"Text in the vendor's or the platform's name."`
}

func (in filterInput) filter() fabric.Filter {
	return fabric.Filter{Keyword: in.Keyword, Role: in.Role, LinkStatus: in.LinkStatus, Vendor: in.Vendor}
}

type pageInput struct {
	Page     int `json:"page" default:"1" min:"1" max:"1000000"`
	PageSize int `json:"page_size" default:"15" min:"1" max:"500"`
	Limit    int `json:"limit" min:"1" max:"500" doc:"Another name for page_size."`
}

func (in pageInput) size() int { return cmp.Or(in.Limit, in.PageSize) }

type node struct {
	ID             fabric.ID         `json:"id"`
	Name           string            `json:"name"`
	IP             string            `json:"ip"`
	Vendor         string            `json:"vendor"`
	DeviceType     string            `json:"device_type"`
	Level          fabric.Level      `json:"level"`
	Role           string            `json:"role"`
	LinkStatus     string            `json:"link_status"`
	RegionID       string            `json:"region_folder_id"`
	DeviceID       string            `json:"managed_ne_id"`
	NMSID          string            `json:"ume_ne_id"`
	Views          []fabric.Sighting `json:"views,omitempty"`
	ViewsTruncated bool              `json:"views_truncated,omitempty"`
}

func nodeOf(n *fabric.Node) node {
	return node{ID: n.ID, Name: n.Name, IP: n.IP, Vendor: n.Vendor, DeviceType: n.Platform, Level: n.Level, Role: n.Role(),
		LinkStatus: n.LinkStatus(), RegionID: n.RegionID, DeviceID: n.DeviceID, NMSID: n.NMSID}
}

type link struct {
	A       fabric.ID `json:"a_node_id"`
	B       fabric.ID `json:"b_node_id"`
	AName   string    `json:"a_name,omitempty"`
	BName   string    `json:"b_name,omitempty"`
	Count   int32     `json:"link_count"`
	Missing int32     `json:"missing_count,omitempty"`
}

func linkOf(s fabric.Span) link {
	return link{A: s.A, B: s.Peer, Count: s.Count, Missing: s.Count - s.Active}
}

type edge struct {
	ID       string    `json:"id"`
	Layer    string    `json:"layer"`
	A        fabric.ID `json:"a_node_id"`
	B        fabric.ID `json:"b_node_id"`
	AName    string    `json:"a_name"`
	BName    string    `json:"b_name"`
	APort    string    `json:"a_port"`
	BPort    string    `json:"b_port"`
	Source   string    `json:"source"`
	Inferred bool      `json:"inferred,omitempty"`
	Status   string    `json:"status"`
	Since    db.Time   `json:"missing_since,omitzero"`
}

// edgeOf describes an edge with a as its first end.
func edgeOf(g *fabric.Graph, e *fabric.Edge, a fabric.ID) edge {
	b := e.Other(a)
	out := edge{ID: e.Ref(), Layer: physical, A: a, B: b, AName: g.Node(a).Name, BName: g.Node(b).Name, APort: e.Port(a).Name, BPort: e.Port(b).Name,
		Source: e.Source(), Inferred: e.Inferred(), Status: e.Status()}
	if e.Missing {
		out.Since = e.Since
	}
	return out
}

type viewRecord struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	FolderID  string `json:"folder_id,omitempty"`
	Kind      string `json:"kind"`
	NodeCount int    `json:"node_count"`
}
