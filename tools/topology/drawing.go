package topology

import (
	"context"

	"netx/internal/render"
	fabric "netx/internal/topology"
	"netx/rbac"
	"netx/tools"
)

// Drawing is the result of getMapDrawing: a view for a page to draw.
type Drawing struct {
	ViewID   string          `json:"view_id"`
	FolderID string          `json:"folder_id"`
	Name     string          `json:"name"`
	Coverage fabric.Coverage `json:"coverage"`
	Nodes    []DrawnNode     `json:"nodes"`
	Links    []DrawnLink     `json:"links"`
}

// DrawnNode is a device on a Drawing. It has alarms only for a caller who may read them.
type DrawnNode struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Label    string      `json:"label,omitempty"`
	DeviceID string      `json:"device,omitempty"`
	NMSID    string      `json:"nms,omitempty"`
	Role     render.Role `json:"role"`
	X        float64     `json:"x"`
	Y        float64     `json:"y"`
	Locked   bool        `json:"locked,omitempty"`
	Alarms   int         `json:"alarms,omitempty"`
	Severity string      `json:"severity,omitempty"`
}

// DrawnLink is all the cables between two nodes.
type DrawnLink struct {
	A        string `json:"a"`
	B        string `json:"b"`
	Count    int    `json:"count"`
	Missing  int    `json:"missing,omitempty"`
	Inferred bool   `json:"inferred,omitempty"`
	Ports    string `json:"ports,omitempty"`
}

func (g Group) drawing(ctx context.Context, call *tools.Call, in viewInput) (out Drawing, err error) {
	v, err := g.Store.View(ctx, in.View)
	if err != nil {
		return out, err
	}
	m, err := g.Store.Picture(ctx, v, call.Lang, call.Caller.Scopes.Has(rbac.AlarmsRead))
	if err != nil {
		return out, err
	}
	out = Drawing{ViewID: v.ID, FolderID: v.FolderID, Name: v.Name, Nodes: make([]DrawnNode, len(m.Nodes))}
	for i, n := range m.Nodes {
		p := v.Placed[i]
		if out.Nodes[i] = (DrawnNode{n.ID, p.Name, p.Label, p.DeviceID, p.NMSID, n.Role, p.X, p.Y, p.Locked, n.Alarms, ""}); n.Alarms > 0 {
			out.Nodes[i].Severity = n.Severity
		}
	}
	out.Links = each(m.Links, func(l render.Link) DrawnLink {
		return DrawnLink{m.Nodes[l.A].ID, m.Nodes[l.B].ID, l.Count, l.Missing, l.Inferred, l.Detail}
	})
	out.Coverage, err = g.Store.Coverage(ctx, v.Graph)
	return out, err
}
