package topology

import (
	"context"
	"slices"
	"strings"
	"time"

	"netx/internal/fault"
	"netx/internal/linkfile"
	"netx/internal/render"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/rbac"
	"netx/tools"
	"netx/tools/admin"
)

// ImportLinks is the arguments of importLinks.
type ImportLinks struct {
	admin.File
	Replace bool `json:"replace"`
}

// Named is the arguments of removeMap and removeMapRule.
type Named struct {
	Name string `json:"name" required:"true"`
}

// DrawMap is the arguments of drawMap.
type DrawMap struct {
	Named
	Parent  string `json:"parent"`
	Keyword string `json:"keyword"`
	Role    string `json:"role"`
	Region  string `json:"region"`
	Anew    bool   `json:"anew"`
}

// ExportMap is the arguments of exportMap.
type ExportMap struct {
	View   string `json:"view" required:"true"`
	Format string `json:"format" default:"svg" enum:"svg,png,drawio"`
}

// Exported is a view as a file.
type Exported struct {
	ContentType string `json:"content_type"`
	Content     []byte `json:"-"`
}

// PruneLinks is the arguments of pruneLinks.
type PruneLinks struct {
	Days int `json:"days" min:"0" max:"36500"`
}

// SetRule is the arguments of setMapRule.
type SetRule struct {
	Named
	Pattern  string `json:"pattern"`
	Field    string `json:"match_field" default:"name" enum:"name,ip,name_ip"`
	Priority int    `json:"priority" default:"100"`
	Disabled bool   `json:"disabled"`
	Level    string `json:"level"`
	Role     string `json:"role"`
	Region   string `json:"region"`
	Group    string `json:"region_from_group"`
	Remark   string `json:"remark"`
}

// MapRow is one row of listMaps.
type MapRow struct {
	Path     string `json:"path"`
	Name     string `json:"name"`
	Devices  int    `json:"devices"`
	ViewID   string `json:"view_id"`
	FolderID string `json:"folder_id"`
}

type removed struct {
	Removed int `json:"removed"`
}

func (g Group) operations() []*tools.Tool {
	read := func(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.DevicesRead, ReadOnly: true} }
	write := func(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.MapsWrite} }
	return []*tools.Tool{
		tools.Define(write("importLinks"), func(ctx context.Context, _ *tools.Call, in ImportLinks) (fabric.Imported, error) {
			file, err := linkfile.Read(in.Content, in.Encoding)
			if err != nil {
				return fabric.Imported{}, err
			}
			return g.Store.Import(ctx, file, in.Replace)
		}),
		tools.Define(write("pruneLinks"), func(ctx context.Context, _ *tools.Call, in PruneLinks) (fabric.Pruned, error) {
			return g.Store.Prune(ctx, time.Duration(in.Days)*24*time.Hour)
		}),
		tools.Define(read("listMaps"), g.listMaps),
		tools.Define(read("getMapDrawing"), g.drawing),
		tools.Define(write("drawMap"), g.drawMap),
		tools.Define(read("exportMap"), func(ctx context.Context, call *tools.Call, in ExportMap) (Exported, error) {
			v, err := g.Store.View(ctx, in.View)
			if err != nil {
				return Exported{}, err
			}
			file, _, err := g.render(ctx, call, v, render.Options{Format: render.Format(in.Format)})
			return Exported{render.Format(in.Format).ContentType(), file}, err
		}),
		tools.Define(write("removeMap"), func(ctx context.Context, _ *tools.Call, in Named) (removed, error) {
			views, err := g.Store.RemoveFolder(ctx, in.Name)
			return removed{views}, err
		}),
		tools.Define(read("listMapRules"), func(ctx context.Context, _ *tools.Call, _ struct{}) ([]rule, error) {
			rules, err := g.Store.Rules(ctx)
			return each(rules, ruleOf), err
		}),
		tools.Define(write("setMapRule"), g.setRule),
		tools.Define(write("removeMapRule"), func(ctx context.Context, _ *tools.Call, in Named) (removed, error) {
			return removed{1}, g.Store.RemoveRule(ctx, in.Name)
		}),
	}
}

func (g Group) listMaps(ctx context.Context, _ *tools.Call, _ struct{}) ([]MapRow, error) {
	c, err := g.Store.Census(ctx)
	if err != nil {
		return nil, err
	}
	rows := []MapRow{}
	c.Tree[fabric.RootID].Walk(func(f *fabric.Folder) {
		if f.System {
			return
		}
		var names []string
		for up := f; up != nil; up = up.Parent {
			if !up.System {
				names = slices.Insert(names, 0, up.Name)
			}
		}
		view := f.Canvas().ViewID
		rows = append(rows, MapRow{strings.Join(names, " / "), f.Name, c.OnView[view], view, f.ID})
	})
	return rows, nil
}

func (g Group) drawMap(ctx context.Context, call *tools.Call, in DrawMap) (out Edited, err error) {
	graph, err := g.Store.Graph(ctx)
	if err != nil {
		return out, err
	}
	f := fabric.Filter{Keyword: in.Keyword, Role: in.Role}
	if f.RegionID, err = g.Store.Region(ctx, in.Region); err != nil {
		return out, err
	}
	nodes, err := f.Of(graph.Nodes)
	if err != nil {
		return out, err
	}
	if len(nodes) == 0 {
		return out, fault.NotFound("no_devices", "None of the fabric's %d devices fits.", len(graph.Nodes)).Hint("Widen the filters, or fill the fabric with `netx collect` or `netx import links`.")
	}
	v, tally, err := arrange.Draw(ctx, g.Store, fabric.NewFolder{Name: in.Name, Parent: in.Parent, Lang: call.Lang}, nodes, in.Anew)
	if err != nil {
		return out, err
	}
	return edited(v, tally, nil), nil
}

func (g Group) setRule(ctx context.Context, _ *tools.Call, in SetRule) (rule, error) {
	r := fabric.Rule{Name: in.Name, Pattern: in.Pattern, MatchField: in.Field, Priority: in.Priority, Enabled: !in.Disabled, Remark: in.Remark}
	r.Payload.V = fabric.Payload{FolderID: in.Region, Group: in.Group}
	level, err := fabric.NoLevel, error(nil)
	if in.Level != "" {
		level, err = fabric.ParseLevel(in.Level)
	} else if in.Role != "" {
		level, err = fabric.ParseRole(in.Role)
	}
	if err != nil {
		return rule{}, err
	}
	if level != fabric.NoLevel {
		r.Payload.V.Level = new(float64(level) / 10)
	}
	r, err = g.Store.SetRule(ctx, r)
	return ruleOf(r), err
}
