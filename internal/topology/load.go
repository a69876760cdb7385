package topology

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"netx/internal/db"
)

// cursor is the last row read, in the order in which rows were written.
type cursor struct {
	Revision int64 `db:"revision"`
	ID       int32 `db:"id"`
}

type nodeRow struct {
	Node
	Revision int64 `db:"revision"`
}

type edgeRow struct {
	cursor
	A        ID       `db:"a"`
	APort    string   `db:"a_port"`
	B        ID       `db:"b"`
	BPort    string   `db:"b_port"`
	Evidence Evidence `db:"evidence"`
	Missing  bool     `db:"missing"`
	Since    db.Time  `db:"since"`
}

// rowsAtOnce bounds the memory that a first load needs beside the graph.
const rowsAtOnce = 20000

// catchUp returns the last graph with the rows written since. It reads until a pass finds no edges and no nodes,
// so that it never shows half of another process's transaction.
func (s *Store) catchUp(ctx context.Context, r db.Reader) (*Graph, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	old := s.latest
	g := *old
	// A large first load outlasts one impatient caller, and must not start afresh for the next.
	ctx = context.WithoutCancel(ctx)
	shared := ports{}
	for more := true; more; {
		edges, err := rowsAfter[edgeRow](ctx, r, "fabric_edges", g.edgesRead)
		if err != nil {
			return nil, err
		}
		nodes, err := rowsAfter[*nodeRow](ctx, r, "fabric_nodes", g.nodesRead)
		if err != nil {
			return nil, err
		}
		for _, e := range edges {
			if g.edgesRead == old.edgesRead {
				g.edges = slices.Clone(g.edges)
			}
			g.edges = put(g.edges, int(e.ID), Edge{e.ID, e.A, e.B, e.Evidence, e.Missing, shared.get(e.APort), shared.get(e.BPort), e.Since})
			g.edgesRead = e.cursor
		}
		for _, row := range nodes {
			if g.nodesRead == old.nodesRead {
				g.nodes = slices.Clone(g.nodes)
			}
			n := &row.Node
			if n.key = nameKey(n.Name); n.Gone {
				n = nil
			}
			g.nodes, g.nodesRead = put(g.nodes, int(row.ID), n), cursor{row.Revision, int32(row.ID)}
		}
		more = len(edges)+len(nodes) > 0
	}
	if g.nodesRead != old.nodesRead {
		g.indexNodes()
	}
	if g.edgesRead != old.edgesRead {
		g.indexEdges()
	}
	if g.nodesRead != old.nodesRead || g.edgesRead != old.edgesRead {
		s.latest = &g
	}
	return s.latest, nil
}

// rowsAfter reads the next rows. SQLite would answer (revision, id) > (?, ?) by scanning the revision from its start.
func rowsAfter[R any](ctx context.Context, r db.Reader, table string, c cursor) (rows []R, err error) {
	err = r.Select(ctx, &rows, `SELECT * FROM `+table+` WHERE revision = ? AND id > ? ORDER BY id LIMIT ?`, c.Revision, c.ID, rowsAtOnce)
	if err == nil && len(rows) == 0 {
		err = r.Select(ctx, &rows, `SELECT * FROM `+table+` WHERE revision > ? ORDER BY revision, id LIMIT ?`, c.Revision, rowsAtOnce)
	}
	return rows, err
}

func put[T any](list []T, i int, value T) []T {
	if i >= len(list) {
		list = append(list, make([]T, i+1-len(list))...)
	}
	list[i] = value
	return list
}

func (g *Graph) indexNodes() {
	g.Nodes = slices.DeleteFunc(slices.Clone(g.nodes), func(n *Node) bool { return n == nil })
	slices.SortFunc(g.Nodes, byName)
	g.byName, g.byDevice, g.byNMS = make(map[string]ID, len(g.Nodes)), map[string]ID{}, map[string]ID{}
	g.byIP, g.byHost = map[string][]ID{}, map[string][]ID{}
	for _, n := range g.Nodes {
		if g.byName[n.key] == 0 || n.DeviceID != "" { // a management system may give one name to two
			g.byName[n.key] = n.ID
		}
		if n.DeviceID != "" {
			g.byDevice[n.DeviceID] = n.ID
		}
		if n.NMSID != "" {
			g.byNMS[nameKey(n.NMSID)] = n.ID
		}
		if n.IP != "" {
			g.byIP[n.IP] = append(g.byIP[n.IP], n.ID)
		}
		n.listHosts(g.byHost)
	}
}

func (n *Node) listHosts(byHost map[string][]ID) {
	for _, name := range [2]string{n.key, n.Hostname} {
		if host := hostLabel(name); host != n.key && host != "" {
			byHost[host] = append(byHost[host], n.ID)
		}
	}
}

// hostLabel is a name without its domain.
func hostLabel(key string) string {
	host, _, dotted := strings.Cut(key, ".")
	if dotted {
		if _, err := netip.ParseAddr(key); err == nil {
			return key
		}
	}
	return host
}

// indexEdges lists each node's edges by peer, with two counting sorts.
func (g *Graph) indexEdges() {
	g.EdgeCount, g.MissingCount, g.free, g.missing = 0, 0, nil, nil
	size := len(g.nodes)
	start := make([]int32, size+1)
	for i := 1; i < len(g.edges); i++ {
		e := &g.edges[i]
		if g.Changed = max(g.Changed, e.Since); e.Evidence == 0 {
			g.free = append(g.free, int32(i))
			continue
		}
		start[e.A+1]++
		start[e.B+1]++
		if g.EdgeCount++; e.Missing {
			g.MissingCount, g.missing = g.MissingCount+1, append(g.missing, [2]ID{e.A, e.B})
		}
	}
	for id := range size {
		start[id+1] += start[id]
	}
	type end struct {
		peer    ID
		edge    int32
		missing bool
	}
	unsorted, sorted, next := make([]end, 2*g.EdgeCount), make([]end, 2*g.EdgeCount), slices.Clone(start)
	for e := range g.AllEdges() {
		unsorted[next[e.A]], unsorted[next[e.B]] = end{e.B, e.ID, e.Missing}, end{e.A, e.ID, e.Missing}
		next[e.A]++
		next[e.B]++
	}
	copy(next, start)
	for id := range size {
		for _, e := range unsorted[start[id]:start[id+1]] {
			sorted[next[e.peer]] = end{ID(id), e.edge, e.missing}
			next[e.peer]++
		}
	}
	g.firstLink, g.linked, g.links = make([]int32, size+1), make([]int32, len(sorted)), make([]Link, 0, len(sorted))
	for id := range size {
		for i := start[id]; i < start[id+1]; i++ {
			e := sorted[i]
			if i == start[id] || e.peer != sorted[i-1].peer {
				g.links = append(g.links, Link{Peer: e.peer, first: i})
			}
			link := &g.links[len(g.links)-1]
			if link.Count++; !e.missing {
				link.Active++
			}
			g.linked[i] = e.edge
		}
		g.firstLink[id+1] = int32(len(g.links))
	}
	g.indexIslands()
}

func (g *Graph) indexIslands() {
	g.island = make([]ID, len(g.nodes))
	for first := ID(1); int(first) < len(g.island); first++ {
		if g.island[first] != 0 {
			continue
		}
		g.island[first] = first
		for queue := []ID{first}; len(queue) > 0; queue = queue[1:] {
			for _, l := range g.Links(queue[0]) {
				if l.Active > 0 && g.island[l.Peer] == 0 {
					g.island[l.Peer], queue = first, append(queue, l.Peer)
				}
			}
		}
	}
}
