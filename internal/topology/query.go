package topology

import (
	"context"
	"iter"
	"slices"
	"strings"

	"netx/internal/db"
)

// Filter chooses nodes. Its parts narrow each other, and an empty one chooses all.
type Filter struct {
	Keyword    string // in the name, address or an inventory's id, in any case
	Role       string
	Vendor     string // in the vendor's or the platform's name
	LinkStatus string // as Node.LinkStatus, or linked for any but orphaned
	Level      string // exactly
	LevelMajor string // its whole part
	RegionID   string
}

// Empty reports whether the filter has no part.
func (f Filter) Empty() bool {
	f.Keyword, f.Role, f.Vendor = nameKey(f.Keyword), nameKey(f.Role), nameKey(f.Vendor)
	return f == Filter{}
}

func (n *Node) holds(keyword string) bool {
	// Any short keyword is somewhere in most ids.
	const shortestID = 8
	return strings.Contains(n.key, keyword) || strings.Contains(n.IP, keyword) ||
		len(keyword) >= shortestID && (strings.Contains(n.DeviceID, keyword) || strings.Contains(nameKey(n.NMSID), keyword)) ||
		strings.EqualFold(n.NMSID, keyword)
}

// Of returns those of nodes that the filter chooses.
func (f Filter) Of(nodes []*Node) ([]*Node, error) {
	if f.Empty() {
		return nodes, nil
	}
	var tests []func(*Node) bool
	for _, band := range []struct {
		text  string
		parse func(string) (Level, error)
		same  func(a, b Level) bool
	}{
		{f.Role, ParseRole, func(a, b Level) bool { return a.Role() == b.Role() }},
		{f.Level, ParseLevel, func(a, b Level) bool { return a == b }},
		{f.LevelMajor, ParseLevel, func(a, b Level) bool { return a != NoLevel && a/10 == b/10 }},
	} {
		if strings.TrimSpace(band.text) != "" {
			level, err := band.parse(band.text)
			if err != nil {
				return nil, err
			}
			tests = append(tests, func(n *Node) bool { return band.same(n.Level, level) })
		}
	}
	keyword, vendor := nameKey(f.Keyword), nameKey(f.Vendor)
	var chosen []*Node
	for _, n := range nodes {
		if !n.holds(keyword) {
			continue
		}
		if status := n.LinkStatus(); (f.RegionID == "" || n.RegionID == f.RegionID) &&
			(f.LinkStatus == "" || f.LinkStatus == status || f.LinkStatus == "linked" && status != "orphaned") &&
			(vendor == "" || strings.Contains(nameKey(n.Vendor), vendor) || strings.Contains(nameKey(n.Platform), vendor)) &&
			!slices.ContainsFunc(tests, func(fits func(*Node) bool) bool { return !fits(n) }) {
			chosen = append(chosen, n)
		}
	}
	return chosen, nil
}

// EdgeFilter chooses edges. An empty one chooses all.
type EdgeFilter struct {
	Node     ID     // at one end
	Keyword  string // in either end's name or address
	Missing  *bool
	Evidence Evidence // any of these
}

// edges yields the edges that a filter chooses, those of one link together, and says for each whether it is its link's first.
func (f EdgeFilter) edges(g *Graph) iter.Seq2[*Edge, bool] {
	nodes, keyword := g.Nodes, nameKey(f.Keyword)
	if f.Node != 0 {
		nodes = []*Node{g.Node(f.Node)}
	}
	return func(yield func(*Edge, bool) bool) {
		for _, n := range nodes {
			named := n.holds(keyword)
			if !named && f.Node == 0 {
				continue // its edges come with their other end
			}
			for _, l := range g.Links(n.ID) {
				if f.Node == 0 && l.Peer < n.ID && (keyword == "" || g.nodes[l.Peer].holds(keyword)) || !named && !g.nodes[l.Peer].holds(keyword) {
					continue
				}
				first := true
				for e := range g.Edges(l) {
					if (f.Missing == nil || *f.Missing == e.Missing) && (f.Evidence == 0 || f.Evidence&e.Evidence != 0) {
						if !yield(e, first) {
							return
						}
						first = false
					}
				}
			}
		}
	}
}

// Page returns a window of the edges that a filter chooses, and counts all of them and their links.
func (f EdgeFilter) Page(g *Graph, from, to int) (window []*Edge, edges, links int) {
	for e, first := range f.edges(g) {
		if edges >= to && f == (EdgeFilter{}) {
			return window, g.EdgeCount, g.LinkCount()
		}
		if edges >= from && edges < to {
			window = append(window, e)
		}
		if edges++; first {
			links++
		}
	}
	return window, edges, links
}

// Coverage is how much of the fabric discovery has seen, and when.
type Coverage struct {
	Read   int     `db:"devices" json:"devices_read"`
	Unread int     `db:"-" json:"devices_never_read"` // their links are known only from neighbours, files or the management system
	Oldest db.Time `db:"oldest" json:"oldest_reading_at,omitzero"`
	Newest db.Time `db:"newest" json:"newest_reading_at,omitzero"`
}

// Coverage says how much of the fabric discovery has seen, and when.
func (s *Store) Coverage(ctx context.Context, g *Graph) (Coverage, error) {
	c, err := s.coverage.Get(ctx)
	c.Unread = max(0, len(g.Nodes)-c.Read)
	return c, err
}

// ReadAt is when a device's own neighbours or interfaces were last read, or zero if they never were.
func (s *Store) ReadAt(ctx context.Context, id ID) (at db.Time, err error) {
	err = s.db.Get(ctx, &at, `SELECT COALESCE(MAX(at), 0) FROM fabric_readings WHERE node_id = ?`, id)
	return at, err
}

func (s *Store) readCoverage(ctx context.Context) (c Coverage, err error) {
	err = s.db.Get(ctx, &c, `SELECT COUNT(*) AS devices, COALESCE(MIN(at), 0) AS oldest, COALESCE(MAX(at), 0) AS newest FROM fabric_readings`)
	return c, err
}
