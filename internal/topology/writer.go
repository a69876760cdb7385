package topology

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"netx/internal/db"
)

// writer is a graph with changes laid over it, which flush stores.
type writer struct {
	g   *Graph
	tx  *db.Tx
	now db.Time

	nodes    map[ID]*Node
	named    map[string]ID
	hosts    map[string][]ID // as Graph.byHost
	lastNode ID

	edges    map[int32]*Edge
	added    map[ID][]*Edge // at each of their ends
	lastEdge int32
	free     []int32
	ports    ports

	read  map[ID]bool // during an import, the nodes whose own word on their ports is known
	wrote bool        // something other than nodes and edges
}

func newWriter(g *Graph, tx *db.Tx) *writer {
	return &writer{g: g, tx: tx, now: db.Now(), nodes: map[ID]*Node{}, named: map[string]ID{}, hosts: map[string][]ID{}, lastNode: ID(len(g.nodes) - 1),
		edges: map[int32]*Edge{}, added: map[ID][]*Edge{}, lastEdge: int32(len(g.edges) - 1), free: g.free, ports: ports{}}
}

// node returns the node with an id, or nil.
func (w *writer) node(id ID) *Node {
	if n := cmp.Or(w.nodes[id], w.g.Node(id)); n != nil && !n.Gone {
		return n
	}
	return nil
}

// nodeNamed returns the node whose name in lower case is key, or nil.
func (w *writer) nodeNamed(key string) *Node {
	if n := w.node(cmp.Or(w.named[key], w.g.byName[key])); n != nil && n.key == key {
		return n
	}
	return nil
}

// setNode stores a node, which gets an id if it has none, and reports whether that changed anything.
func (w *writer) setNode(n Node) (ID, bool) {
	if n.ID == 0 {
		w.lastNode++
		n.ID = w.lastNode
	}
	n.key = nameKey(n.Name)
	if old := w.node(n.ID); old != nil && *old == n {
		return n.ID, false
	}
	if w.nodes[n.ID] = &n; w.nodeNamed(n.key) == nil {
		w.named[n.key] = n.ID
	}
	n.listHosts(w.hosts)
	return n.ID, true
}

// edgesAt returns the edges of a node, to be changed only through edit.
func (w *writer) edgesAt(id ID) []*Edge {
	var edges []*Edge
	for e := range w.g.EdgesAt(id) {
		edges = append(edges, cmp.Or(w.edges[e.ID], e))
	}
	return slices.DeleteFunc(append(edges, w.added[id]...), func(e *Edge) bool { return e.Evidence == 0 })
}

// edit applies change to an edge, and keeps the result if it differs. An edge left with no evidence is gone.
func (w *writer) edit(e *Edge, change func(*Edge)) {
	current := cmp.Or(w.edges[e.ID], e)
	next := *current
	if change(&next); next == *current {
		return
	}
	if next.Since = w.now; int(e.ID) < len(w.g.edges) {
		if stored := &w.g.edges[e.ID]; stored.Evidence != 0 && next.Evidence != 0 && stored.Missing == next.Missing {
			next.Since = stored.Since
		}
	}
	if w.edges[e.ID] == nil {
		w.edges[e.ID] = new(Edge)
	}
	*w.edges[e.ID] = next
}

// addEdge adds an edge that nothing vouches for yet.
func (w *writer) addEdge(a, b ID) *Edge {
	e := &Edge{A: min(a, b), B: max(a, b), APort: w.ports.get(""), BPort: w.ports.get(""), Since: w.now}
	if len(w.free) > 0 {
		e.ID, w.free = w.free[0], w.free[1:]
	} else {
		w.lastEdge++
		e.ID = w.lastEdge
	}
	w.edges[e.ID], w.added[a], w.added[b] = e, append(w.added[a], e), append(w.added[b], e)
	return e
}

// removeNode removes a node with its edges, and takes it off every view.
func (w *writer) removeNode(ctx context.Context, id ID) error {
	for _, e := range w.edgesAt(id) {
		w.edit(e, func(e *Edge) { e.Evidence = 0 })
	}
	w.setNode(Node{ID: id, Gone: true})
	return w.exec(ctx, []any{id},
		`UPDATE map_views SET revision = revision + 1 WHERE id IN (SELECT view_id FROM map_placements WHERE node_id = ?)`,
		`DELETE FROM map_placements WHERE node_id = ?`, `DELETE FROM fabric_readings WHERE node_id = ?`, `DELETE FROM fabric_addresses WHERE node_id = ?`)
}

// exec runs statements that take the same arguments.
func (w *writer) exec(ctx context.Context, args []any, statements ...string) error {
	w.wrote = true
	for _, statement := range statements {
		if _, err := w.tx.Exec(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) flush(ctx context.Context) error {
	if len(w.nodes)+len(w.edges) == 0 && !w.wrote {
		return errUnchanged
	}
	revision, err := db.Revision(ctx, w.tx, topic)
	if err != nil {
		return err
	}
	nodes := slices.Sorted(maps.Keys(w.nodes))
	err = w.tx.Insert(ctx, `fabric_nodes (id, revision, gone, name, hostname, ip, vendor, platform, area, device_id, nms_id, level, level_source, region_id, region_source)`,
		`ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, gone = excluded.gone, name = excluded.name, hostname = excluded.hostname,
		ip = excluded.ip, vendor = excluded.vendor, platform = excluded.platform, area = excluded.area, device_id = excluded.device_id, nms_id = excluded.nms_id,
		level = excluded.level, level_source = excluded.level_source, region_id = excluded.region_id, region_source = excluded.region_source`,
		len(nodes), func(args []any, i int) []any {
			n := w.nodes[nodes[i]]
			return append(args, n.ID, revision, n.Gone, n.Name, n.Hostname, n.IP, n.Vendor, n.Platform, n.Area, n.DeviceID, n.NMSID,
				n.Level, string(n.LevelSource), n.RegionID, string(n.RegionSource))
		})
	if err != nil {
		return err
	}
	edges := slices.Sorted(maps.Keys(w.edges))
	return w.tx.Insert(ctx, `fabric_edges (id, revision, a, a_port, b, b_port, evidence, missing, since)`,
		`ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, a = excluded.a, a_port = excluded.a_port, b = excluded.b,
		b_port = excluded.b_port, evidence = excluded.evidence, missing = excluded.missing, since = excluded.since`,
		len(edges), func(args []any, i int) []any {
			e := w.edges[edges[i]]
			return append(args, int64(e.ID), revision, int64(e.A), e.APort.Name, int64(e.B), e.BPort.Name, int64(e.Evidence), e.Missing, int64(e.Since))
		})
}
