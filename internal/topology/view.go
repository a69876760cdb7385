package topology

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/layout"
)

// MaxViewNodes is how many nodes a view holds.
const MaxViewNodes = layout.MaxNodes

// Spot is where and how a node is drawn. X and Y are its centre in pixels, with Y downwards.
type Spot struct {
	X      float64 `db:"x"`
	Y      float64 `db:"y"`
	Label  string  `db:"label"` // empty to show its name
	Locked bool    `db:"locked"`
}

// Placement is a node on a view.
type Placement struct {
	*Node
	Spot
}

// View is one reader's copy of a drawing of part of the fabric.
type View struct {
	ID       string `db:"id"`
	FolderID string `db:"folder_id"`
	Name     string `db:"name"`
	Revision int64  `db:"revision"`

	Graph  *Graph       `db:"-"`
	Placed []*Placement `db:"-"` // by name, and then those added since it was read
	index  map[ID]int
	stored map[ID]Spot
}

// View reads the view with this id, or the only one with this name.
func (s *Store) View(ctx context.Context, ref string) (*View, error) {
	if ref = strings.TrimSpace(ref); ref == "" {
		return nil, fault.Invalid("view_id_required", "No view is named.").Hint("getTopologyTree or `netx map list` lists the folders and views.")
	}
	var found []*View
	if err := s.db.Select(ctx, &found, `SELECT * FROM map_views WHERE id = ? OR LOWER(name) = LOWER(?) ORDER BY id = ? DESC LIMIT 2`, ref, ref, ref); err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.NotFound("view_not_found", "No view has the id or name %q.", clip.Brief(ref)).Hint("getTopologyTree or `netx map list` lists the folders and views.")
	}
	v := found[0]
	if v.ID != ref && len(found) > 1 {
		return nil, fault.Invalid("view_ambiguous", "Several views are named %q.", ref).Hint("getTopologyTree or `netx map list` lists the folders and views.")
	}
	var rows []struct {
		Node ID `db:"node_id"`
		Spot
	}
	err := s.db.Select(ctx, &rows, `SELECT node_id, x, y, label, locked FROM map_placements WHERE view_id = ?`, v.ID)
	if err == nil {
		v.Graph, err = s.Graph(ctx)
	}
	if err != nil {
		return nil, err
	}
	v.stored = make(map[ID]Spot, len(rows))
	for _, row := range rows {
		if n := v.Graph.Node(row.Node); n != nil {
			v.Placed, v.stored[n.ID] = append(v.Placed, &Placement{n, row.Spot}), row.Spot
		}
	}
	slices.SortFunc(v.Placed, func(a, b *Placement) int { return byName(a.Node, b.Node) })
	v.reindex()
	return v, nil
}

// Sketch is a view of some nodes that is stored nowhere. They all stand at the origin.
func (g *Graph) Sketch(name string, nodes []*Node) *View {
	v := &View{Name: name, Graph: g}
	for _, n := range nodes {
		v.Placed = append(v.Placed, &Placement{Node: n})
	}
	v.reindex()
	return v
}

func (v *View) reindex() {
	v.index = make(map[ID]int, len(v.Placed))
	for i, p := range v.Placed {
		v.index[p.ID] = i
	}
}

// At returns a node's placement, or nil if it is not on the view.
func (v *View) At(id ID) *Placement {
	if i, ok := v.index[id]; ok {
		return v.Placed[i]
	}
	return nil
}

// FindAll is Graph.FindAll for nodes that must be on the view.
func (v *View) FindAll(refs []string) ([]*Node, error) {
	nodes, err := v.Graph.FindAll(refs)
	for _, n := range nodes {
		if v.At(n.ID) == nil {
			return nil, fault.Invalid("node_not_on_view", "%s is not on the view %s.", n.Name, v.Name).Hint("Add some with addTopologyViewNodes.")
		}
	}
	return nodes, err
}

// Nodes returns the nodes on the view.
func (v *View) Nodes() []*Node {
	nodes := make([]*Node, len(v.Placed))
	for i, p := range v.Placed {
		nodes[i] = p.Node
	}
	return nodes
}

// Spans returns the links with both ends on the view.
func (v *View) Spans() []Span { return v.Graph.Among(IDs(v.Nodes())) }

// Links returns the links with both ends on the view, by their ends' places in Placed.
func (v *View) Links() []layout.Link {
	spans := v.Spans()
	links := make([]layout.Link, len(spans))
	for i, s := range spans {
		a, b := v.index[s.A], v.index[s.Peer]
		links[i] = layout.Link{A: min(a, b), B: max(a, b)}
	}
	slices.SortFunc(links, func(a, b layout.Link) int { return cmp.Or(a.A-b.A, a.B-b.B) }) // so that a drawing doesn't depend on ids
	return links
}

// Layout is the view as the optimiser takes it. Its locked nodes are fixed.
func (v *View) Layout() layout.Graph {
	g := layout.Graph{Links: v.Links(), Nodes: make([]layout.Node, len(v.Placed))}
	for i, p := range v.Placed {
		g.Nodes[i] = layout.Node{At: layout.Point{X: p.X, Y: p.Y}, Placed: true, Fixed: p.Locked, Site: p.Site(), Tier: p.Tier(), Name: p.Name}
	}
	return g
}

// Index is a node's place in Placed, or -1.
func (v *View) Index(id ID) int {
	if i, ok := v.index[id]; ok {
		return i
	}
	return -1
}

// IDs returns the ids of nodes.
func IDs(nodes []*Node) []ID {
	ids := make([]ID, len(nodes))
	for i, n := range nodes {
		ids[i] = n.ID
	}
	return ids
}

// Put places a node, and reports whether it is new to the view.
func (v *View) Put(n *Node, spot Spot) bool {
	if p := v.At(n.ID); p != nil {
		p.Spot = spot
		return false
	}
	v.index[n.ID], v.Placed = len(v.Placed), append(v.Placed, &Placement{n, spot})
	return true
}

// Remove takes nodes off the view, and returns how many were on it.
func (v *View) Remove(nodes []*Node) int {
	before := len(v.Placed)
	for _, n := range nodes {
		delete(v.index, n.ID)
	}
	v.Placed = slices.DeleteFunc(v.Placed, func(p *Placement) bool { _, kept := v.index[p.ID]; return !kept })
	v.reindex()
	return before - len(v.Placed)
}

// Peer is a node beside a view, and a node on the view that it links to.
type Peer struct {
	*Node
	Via *Node
}

// Outside returns the neighbours of seeds that are not on the view, by name.
func (v *View) Outside(seeds []*Node) []Peer {
	var peers []Peer
	seen := map[ID]bool{}
	for _, n := range seeds {
		for _, l := range v.Graph.Links(n.ID) {
			if v.At(l.Peer) == nil && !seen[l.Peer] {
				peers, seen[l.Peer] = append(peers, Peer{v.Graph.Node(l.Peer), n}), true
			}
		}
	}
	slices.SortFunc(peers, func(a, b Peer) int { return byName(a.Node, b.Node) })
	return peers
}
