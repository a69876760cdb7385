package topology

import (
	"context"
	"maps"
	"slices"
	"time"

	"netx/internal/linkfile"
)

// Imported is what an import did.
type Imported struct {
	DevicesAdded   int      `json:"devices_added"`
	LinksAdded     int      `json:"links_added"`
	LinksKnown     int      `json:"links_known"`
	LinksRemoved   int      `json:"links_removed,omitempty"`
	SelfLinks      int      `json:"self_links_skipped,omitempty"`
	IgnoredColumns []string `json:"ignored_columns,omitempty"`
}

// Import adds the links of a file, and a node for each device that it is the first to name: all rows or none.
// With replace, the links of earlier files that this one lacks are withdrawn.
func (s *Store) Import(ctx context.Context, file *linkfile.File, replace bool) (Imported, error) {
	done := Imported{IgnoredColumns: file.IgnoredColumns}
	if _, err := s.Graph(ctx); err != nil {
		return done, err
	}
	err := s.change(ctx, func(w *writer) (err error) {
		var read []ID
		if err := w.tx.Select(ctx, &read, `SELECT node_id FROM fabric_readings`); err != nil {
			return err
		}
		w.read = map[ID]bool{}
		for _, id := range read {
			w.read[id] = true
		}
		ids := make([]ID, len(file.Devices))
		for i, d := range file.Devices {
			if err := checkName(d.Name); err != nil {
				return err
			}
			ids[i] = w.fileNode(d, file)
		}
		done.DevicesAdded = int(w.lastNode) + 1 - w.g.Size()
		claims := map[ID][]claim{}
		for _, l := range file.Links {
			a, b := ids[file.Index(l.ADevice)], ids[file.Index(l.BDevice)]
			if a == b {
				done.SelfLinks++
				continue
			}
			claims[a] = append(claims[a], claim{peer: b, near: w.ports.get(l.APort), far: w.ports.get(l.BPort), missing: l.Missing})
		}
		listed := w.assertAll(claims, FromFile)
		for id := range listed {
			if int(id) < len(w.g.edges) && w.g.edges[id].Evidence != 0 {
				done.LinksKnown++
			}
		}
		if done.LinksAdded = len(listed) - done.LinksKnown; replace {
			done.LinksRemoved, err = w.withdraw(ctx, FromFile, listed)
		}
		return err
	})
	return done, err
}

func (w *writer) fileNode(d linkfile.Device, file *linkfile.File) ID {
	key := nameKey(d.Name)
	known := w.nodeNamed(key)
	if known == nil {
		known = w.node(only(w.g.byIP[key]))
	}
	if known == nil { // a file that has both spellings means two devices
		known = w.sameHost(key, func(n *Node) bool { return int(n.ID) < w.g.Size() && !file.Names(n.Name) })
	}
	n := Node{Name: d.Name, Level: NoLevel}
	if known != nil {
		n = *known
	}
	if level := inventoryLevel(d.Role); level != NoLevel && (n.LevelSource == "" || n.LevelSource == ByNMS || n.LevelSource == ByFile) {
		n.Level, n.LevelSource = level, ByFile
	}
	id, _ := w.setNode(n)
	return id
}

// assertAll asserts each node's claims, a repeated one once, and returns the ids of their edges.
func (w *writer) assertAll(claims map[ID][]claim, source Evidence) map[int32]bool {
	listed := map[int32]bool{}
	type cable struct {
		peer      ID
		near, far string
	}
	seen := map[cable]bool{}
	for _, from := range slices.Sorted(maps.Keys(claims)) {
		clear(seen)
		distinct := slices.DeleteFunc(claims[from], func(c claim) bool {
			key := cable{c.peer, c.near.Key, c.far.Key}
			repeated := seen[key] && key.near+key.far != ""
			seen[key] = true
			return repeated
		})
		for _, e := range w.assert(from, distinct, source) {
			listed[e.ID] = true
		}
	}
	return listed
}

// withdraw takes a source's word back from all edges but those listed, and returns how many that leaves with none.
// A subnet may speak for one of those again.
func (w *writer) withdraw(ctx context.Context, source Evidence, listed map[int32]bool) (removed int, err error) {
	freed := map[ID]bool{}
	for e := range w.g.AllEdges() {
		if e.Evidence&source != 0 && !listed[e.ID] {
			w.edit(e, func(e *Edge) { e.Evidence &^= source })
			if e.Evidence == source {
				removed++
				freed[e.A], freed[e.B] = true, true
			}
		}
	}
	maps.DeleteFunc(freed, func(id ID, _ bool) bool { return !w.read[id] })
	return removed, w.reconsider(ctx, freed, nil)
}

// MissingRetention is how long a missing link is remembered.
const MissingRetention = 90 * 24 * time.Hour

// Pruned is what Prune removed.
type Pruned struct {
	Links   int `json:"links_removed"`
	Devices int `json:"devices_removed"`
}

// Prune forgets the links that have been missing for longer than age, and the nodes that no inventory knows and no link is left on.
// Nodes that are on a view stay.
func (s *Store) Prune(ctx context.Context, age time.Duration) (done Pruned, err error) {
	err = s.change(ctx, func(w *writer) error {
		for e := range w.g.AllEdges() {
			if e.Missing && e.Since <= w.now.Add(-age) {
				w.edit(e, func(e *Edge) { e.Evidence = 0 })
				done.Links++
			}
		}
		for _, n := range w.g.Nodes {
			if n.LinkStatus() != "orphaned" || len(w.edgesAt(n.ID)) > 0 {
				continue
			}
			var views int
			err := w.tx.Get(ctx, &views, `SELECT COUNT(*) FROM map_placements WHERE node_id = ?`, n.ID)
			if err == nil && views == 0 {
				done.Devices++
				err = w.removeNode(ctx, n.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return done, err
}
