package topology

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
)

// Graph is the whole fabric at one moment. It never changes, and any number of goroutines may read it.
type Graph struct {
	nodeSet
	edgeSet
}

type nodeSet struct {
	Nodes []*Node // by name

	nodes           []*Node // by id; nil where there is none
	byName          map[string]ID
	byDevice, byNMS map[string]ID
	byIP, byHost    map[string][]ID // byHost has the first label of each hostname, and of each name that has a domain
	nodesRead       cursor
}

type edgeSet struct {
	EdgeCount, MissingCount int
	Changed                 db.Time // when an edge last appeared, went missing or came back

	edges     []Edge  // by id; without evidence where there is none
	free      []int32 // ids to use again
	missing   [][2]ID // the ends of each missing edge
	firstLink []int32 // by node, into links
	links     []Link  // by node, then peer
	linked    []int32 // the edges of each link
	island    []ID    // by node: the smallest id that it reaches over active links
	edgesRead cursor
}

func emptyGraph() *Graph {
	return &Graph{nodeSet{nodes: make([]*Node, 1)}, edgeSet{edges: make([]Edge, 1)}}
}

// Size is more than any node's id.
func (g *Graph) Size() int { return len(g.nodes) }

// LinkCount is how many pairs of nodes have an edge.
func (g *Graph) LinkCount() int { return len(g.links) / 2 }

// Node returns the node with an id, or nil.
func (g *Graph) Node(id ID) *Node {
	if id < 0 || int(id) >= len(g.nodes) {
		return nil
	}
	return g.nodes[id]
}

// OfDevice returns the node of an inventory's device, or nil.
func (g *Graph) OfDevice(deviceID string) *Node { return g.nodes[g.byDevice[deviceID]] }

// OfNMS returns the node that the management system knows by this id, or nil.
func (g *Graph) OfNMS(nmsID string) *Node { return g.nodes[g.byNMS[nameKey(nmsID)]] }

// Named returns the node with a name, in any case, or nil.
func (g *Graph) Named(name string) *Node { return g.nodes[g.byName[nameKey(name)]] }

// Links returns a node's links, by peer.
func (g *Graph) Links(id ID) []Link {
	if int(id)+1 >= len(g.firstLink) {
		return nil
	}
	return g.links[g.firstLink[id]:g.firstLink[id+1]]
}

// Link returns the link from a to b. Its Count is zero if there is none.
func (g *Graph) Link(a, b ID) Link {
	links := g.Links(a)
	if i, ok := slices.BinarySearchFunc(links, b, func(l Link, b ID) int { return int(l.Peer - b) }); ok {
		return links[i]
	}
	return Link{Peer: b}
}

// Connected reports whether active links join two nodes, by a path of any length.
func (g *Graph) Connected(a, b ID) bool {
	return a == b || int(max(a, b)) < len(g.island) && g.island[a] == g.island[b]
}

// Edges yields the edges of a link, which must not be changed.
func (g *Graph) Edges(l Link) iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for _, id := range g.linked[l.first : l.first+l.Count] {
			if !yield(&g.edges[id]) {
				return
			}
		}
	}
}

// EdgesAt yields every edge of a node, by peer.
func (g *Graph) EdgesAt(id ID) iter.Seq[*Edge] {
	links := g.Links(id)
	if len(links) == 0 {
		return g.Edges(Link{})
	}
	last := links[len(links)-1]
	return g.Edges(Link{first: links[0].first, Count: last.first + last.Count - links[0].first})
}

// AllEdges yields every edge once, the oldest first.
func (g *Graph) AllEdges() iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for i := range g.edges {
			if g.edges[i].Evidence != 0 && !yield(&g.edges[i]) {
				return
			}
		}
	}
}

// Lookup returns the node with this id, name, inventory id or address, or nil if there is not exactly one.
func (g *Graph) Lookup(ref string) *Node {
	key := nameKey(ref)
	if digits, ok := strings.CutPrefix(key, idPrefix); ok {
		if id, err := strconv.ParseInt(digits, 10, 32); err == nil && g.Node(ID(id)) != nil {
			return g.nodes[id]
		}
	}
	return g.nodes[cmp.Or(g.byName[key], g.byDevice[key], g.byNMS[key], only(g.byIP[key]))]
}

func only(ids []ID) ID {
	if len(ids) != 1 {
		return 0
	}
	return ids[0]
}

// Find is Lookup, but a miss is an error that suggests near names.
func (g *Graph) Find(ref string) (*Node, error) {
	if n := g.Lookup(ref); n != nil {
		return n, nil
	}
	key := nameKey(clip.Brief(ref))
	var near []string
	for _, id := range g.byIP[key] {
		near = append(near, g.nodes[id].Name)
	}
	if len(near) > 0 {
		return nil, fault.Invalid("fabric_node_ambiguous", "%d devices have the address %s.", len(near), key).
			Hint("Use one of their names: %s.", strings.Join(near[:min(len(near), 5)], ", "))
	}
	miss := fault.NotFound("fabric_node_not_found", "No device of the fabric has the id, name or address %q.", clip.Brief(ref))
	if len(g.Nodes) == 0 {
		return nil, miss.Hint("The fabric is empty. An admin fills it with `netx import devices` and `netx collect`, or with `netx import links`.")
	}
	for _, n := range inventory.Near(key, g.Nodes, func(n *Node) string { return n.key }) {
		near = append(near, n.Name)
	}
	if len(near) > 0 {
		return nil, miss.Hint("Did you mean %s?", strings.Join(near, ", "))
	}
	return nil, miss.Hint("Search the fabric with queryTopologyFabricNodes.")
}

// FindAll finds each of refs, and returns the nodes without repeats.
func (g *Graph) FindAll(refs []string) ([]*Node, error) {
	nodes, unknown := g.LookupAll(refs)
	if len(unknown) > 0 {
		_, err := g.Find(unknown[0])
		return nil, err
	}
	return nodes, nil
}

func byName(a, b *Node) int { return cmp.Or(strings.Compare(a.key, b.key), int(a.ID-b.ID)) }

// LookupAll returns the nodes that refs name, without repeats, and the refs that name none.
func (g *Graph) LookupAll(refs []string) (nodes []*Node, unknown []string) {
	seen := map[*Node]bool{}
	for _, ref := range refs {
		if n := g.Lookup(ref); n == nil {
			unknown = append(unknown, clip.Brief(ref))
		} else if !seen[n] {
			nodes, seen[n] = append(nodes, n), true
		}
	}
	return nodes, unknown
}
