package topology

import (
	"cmp"
	"context"
	"math"

	"netx/i18n"
	fabric "netx/internal/topology"
	"netx/tools"
)

type treeInput struct {
	Compact  bool   `json:"compact" default:"true" doc:"false gives whole records at every depth."`
	MaxDepth *int   `json:"max_depth" min:"0" doc:"Without it, as deep as fits in 9 KB."`
	Folder   string `json:"folder_id" doc:"Start at this folder."`
	Offset   int    `json:"offset" min:"0" doc:"The next_offset of the answer before."`
}

type treeResult struct {
	Compact    bool   `json:"compact"`
	MaxDepth   *int   `json:"max_depth"`
	NextOffset int    `json:"next_offset,omitempty"`
	Root       folder `json:"root"`
}

type folder struct {
	ID          string       `json:"id"`
	ParentID    string       `json:"parent_id"`
	Kind        string       `json:"kind"`
	Name        string       `json:"name"`
	Count       int          `json:"ne_count"`
	System      bool         `json:"is_system"`
	SortOrder   *int         `json:"sort_order,omitempty"`
	ExternalRef *string      `json:"external_ref,omitempty"`
	Views       []viewRecord `json:"views"`
	Children    []folder     `json:"children"`
	Truncated   int          `json:"children_truncated,omitempty"`
}

// folderOf describes f with some of its children, to a depth.
func folderOf(c fabric.Census, f *fabric.Folder, children []*fabric.Folder, depth int, whole bool) folder {
	out := folder{ID: f.ID, ParentID: f.ParentID, Kind: "region", Name: f.Name, Count: c.InFolder[f.ID], System: f.System, Views: []viewRecord{}}
	if f.ID == fabric.RootID {
		out.Kind = "root"
	}
	if whole {
		out.SortOrder, out.ExternalRef = &f.SortOrder, &f.ExternalRef
	}
	if f.ViewID != "" {
		out.Views = append(out.Views, viewRecord{ID: f.ViewID, Name: f.ViewName, Kind: physical, NodeCount: c.OnView[f.ViewID]})
	}
	if depth == 0 {
		children = nil
	}
	out.Children = each(children, func(child *fabric.Folder) folder { return folderOf(c, child, child.Children, depth-1, whole) })
	out.Truncated = len(f.Children) - len(children)
	return out
}

func (g Group) getTree() *tools.Tool {
	return define(reading("getTopologyTree", i18n.M("List the folders and their views, which are the maps, with how many devices each holds. Where children_truncated shows, call again with that folder_id.")),
		func(ctx context.Context, _ *tools.Call, in treeInput) (any, error) {
			c, err := g.Store.Census(ctx)
			if err != nil {
				return nil, err
			}
			top, err := c.Tree.Find(cmp.Or(in.Folder, fabric.RootID))
			if err != nil {
				return nil, err
			}
			children := top.Children[min(in.Offset, len(top.Children)):]
			build := func(width, depth int) treeResult {
				out := treeResult{Compact: in.Compact, MaxDepth: in.MaxDepth, Root: folderOf(c, top, children[:width], depth, !in.Compact)}
				if width < len(children) {
					out.NextOffset = in.Offset + width
				}
				return out
			}
			switch {
			case !in.Compact:
				return build(len(children), math.MaxInt), nil
			case in.MaxDepth != nil:
				return build(len(children), *in.MaxDepth), nil
			}
			// Depth gives way first, and then the number of children.
			const deepest = 17
			return fit(1, len(children)+deepest, func(n int) treeResult { return build(min(n, len(children)), max(1, n-len(children))) }), nil
		})
}

type folderInput struct {
	Name      string `json:"name" required:"true"`
	Parent    string `json:"parent_id" doc:"The folder to put it in. Without it, the top."`
	Locale    string `json:"locale" doc:"zh or en, for the name of its root map."`
	SortOrder int    `json:"sort_order" default:"0"`
}

func (g Group) createFolder() *tools.Tool {
	return define(writing("createTopologyFolder", i18n.M("Create a folder with an empty view, and return its view_id. If its parent has a folder of that name already, that one is returned.")),
		func(ctx context.Context, call *tools.Call, in folderInput) (any, error) {
			f, created, err := g.Store.CreateFolder(ctx, fabric.NewFolder{Name: in.Name, Parent: in.Parent, SortOrder: in.SortOrder, Lang: i18n.Match(in.Locale, call.Lang)})
			if err != nil {
				return nil, err
			}
			var c fabric.Census
			if !created {
				c, err = g.Store.Census(ctx)
			}
			return struct {
				folder
				Created bool   `json:"created"`
				ViewID  string `json:"view_id"`
				Canvas  string `json:"canvas_folder_id"`
			}{folderOf(c, f, f.Children, 1, true), created, f.Canvas().ViewID, f.Canvas().ID}, err
		})
}
