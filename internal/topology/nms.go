package topology

import (
	"cmp"
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/alarm"
)

// agrees reports whether joinNEs would change nothing, which spares most callers the write lock.
func (g *Graph) agrees(directory *alarm.Directory) bool {
	listed := 0
	for _, ne := range directory.NEs {
		if ne.SourceType == alarm.FromDevices {
			continue
		}
		if n := g.OfNMS(ne.ID); n == nil || n.DeviceID != ne.DeviceID || *n != n.listedAs(ne) {
			return false
		}
		listed++
	}
	return listed == len(g.byNMS)
}

func neName(ne *alarm.NE) string {
	return cmp.Or(alarm.Named(ne.HostName, ne.UserLabel, ne.Name), ne.IPAddress, ne.ID)
}

// listedAs is the node with what the management system says of it. Of a managed device, only the id and a level are taken.
func (n Node) listedAs(ne *alarm.NE) Node {
	if n.NMSID = ne.ID; n.DeviceID == "" {
		n.Name, n.IP, n.Vendor, n.Platform = neName(ne), cmp.Or(ne.IPAddress, n.IP), ne.Vendor, ne.Type
	}
	if level := inventoryLevel(ne.DeviceLevel); level != NoLevel && (n.LevelSource == "" || n.LevelSource == ByNMS) {
		n.Level, n.LevelSource = level, ByNMS
	}
	return n
}

// joinNEs gives every NE of the management system's inventory a node, and unlinks the nodes of NEs that it has dropped.
func (w *writer) joinNEs(ctx context.Context, directory *alarm.Directory) error {
	listed := map[ID]bool{}
	for _, ne := range directory.NEs {
		if ne.SourceType == alarm.FromDevices {
			continue
		}
		id, err := w.nmsNode(ctx, ne)
		if err != nil {
			return err
		}
		listed[id] = true
	}
	onMap := func(e *Edge) bool { return e.Evidence&FromNMS != 0 }
	for _, n := range w.g.Nodes {
		if n = w.node(n.ID); n != nil && n.NMSID != "" && !listed[n.ID] && !slices.ContainsFunc(w.edgesAt(n.ID), onMap) {
			freed := *n
			freed.NMSID = ""
			w.setNode(freed)
		}
	}
	return nil
}

// nmsNode finds or makes the node of an NE.
func (w *writer) nmsNode(ctx context.Context, ne *alarm.NE) (ID, error) {
	own, same := w.node(w.g.byNMS[nameKey(ne.ID)]), w.node(w.g.byDevice[ne.DeviceID])
	if own == nil && same == nil {
		same = w.nodeNamed(nameKey(neName(ne)))
	}
	if same != nil && same.NMSID != "" {
		same = nil // it is this NE already, or another of the same name
	}
	if own != nil && same != nil && own.DeviceID == "" {
		if err := w.absorb(ctx, same.ID, own); err != nil {
			return 0, err
		}
		own = w.node(same.ID)
	}
	id, _ := w.setNode(cmp.Or(own, same, &Node{Level: NoLevel}).listedAs(ne))
	return id, nil
}

// NMSMap is the whole of a management system's topology.
type NMSMap struct {
	Nodes []NMSNode
	Links []NMSLink
}

// NMSNode is a device or a subnet on a management system's map.
type NMSNode struct {
	ID     string // the NE's or the subnet's
	Subnet bool
	Label  string
	Parent string // the subnet that holds it, if any
	X, Y   float64
}

// NMSLink is a cable between two NEs, by their ids.
type NMSLink struct {
	ANE, APort, ZNE, ZPort string
	Down                   bool
}

// SyncNMS makes the fabric agree with a management system's map. A link that the map has lost is marked missing.
// Subnets become folders, and a device that is new to a subnet is put on its view where the map has it.
func (s *Store) SyncNMS(ctx context.Context, m NMSMap, lang i18n.Lang) error {
	if _, err := s.Graph(ctx); err != nil {
		return err
	}
	return s.change(ctx, func(w *writer) error {
		folders, err := w.subnetFolders(ctx, m.Nodes, lang)
		if err != nil {
			return err
		}
		ids := map[string]ID{}
		node := func(id, label string) (_ ID, err error) {
			key := nameKey(id)
			if ids[key] = cmp.Or(ids[key], w.g.byNMS[key]); ids[key] == 0 {
				ids[key], err = w.nmsNode(ctx, &alarm.NE{ID: id, UserLabel: label})
			}
			return ids[key], err
		}
		for _, n := range m.Nodes {
			if n.Subnet {
				continue
			}
			id, err := node(n.ID, n.Label)
			if f := folders[n.Parent]; err == nil && f != nil {
				err = w.settle(ctx, id, f, n)
			}
			if err != nil {
				return err
			}
		}
		claims := map[ID][]claim{}
		for _, l := range m.Links {
			a, errA := node(l.ANE, "")
			z, errZ := node(l.ZNE, "")
			if err := cmp.Or(errA, errZ); err != nil {
				return err
			}
			if a != z {
				claims[a] = append(claims[a], claim{peer: z, near: w.ports.get(l.APort), far: w.ports.get(l.ZPort), missing: l.Down})
			}
		}
		listed := w.assertAll(claims, FromNMS)
		for e := range w.g.AllEdges() {
			if e.Evidence&FromNMS != 0 && e.Evidence&FromLLDP == 0 && !listed[e.ID] {
				w.edit(e, func(e *Edge) { e.Missing = true })
			}
		}
		return nil
	})
}

// settle puts a node in its subnet's region, unless a rule or a person has chosen another.
func (w *writer) settle(ctx context.Context, id ID, f *Folder, at NMSNode) error {
	n := *w.node(id)
	if n.RegionID == f.ID || n.RegionSource != "" && n.RegionSource != ByNMS {
		return nil
	}
	n.RegionID, n.RegionSource = f.ID, ByNMS
	w.setNode(n)
	view := f.Canvas().ViewID
	if err := w.exec(ctx, []any{view}, `UPDATE map_views SET revision = revision + 1 WHERE id = ?`); err != nil {
		return err
	}
	within := func(x float64) float64 { return max(-maxCoordinate, min(x, maxCoordinate)) }
	return w.exec(ctx, []any{view, id, within(at.X), within(at.Y), false},
		`INSERT INTO map_placements (view_id, node_id, x, y, label, locked) VALUES (?, ?, ?, ?, '', ?) ON CONFLICT DO NOTHING`)
}

// subnetFolders finds or creates the folder of each subnet. One that can't be a folder, for its name or its depth, shares its parent's.
func (w *writer) subnetFolders(ctx context.Context, nodes []NMSNode, lang i18n.Lang) (map[string]*Folder, error) {
	t, err := readTree(ctx, w.tx)
	if err != nil {
		return nil, err
	}
	folders, waiting := map[string]*Folder{}, map[string]NMSNode{}
	for _, f := range t {
		if f.ExternalRef != "" {
			folders[f.ExternalRef] = f
		}
	}
	for _, n := range nodes {
		if n.Subnet {
			waiting[n.ID] = n
		}
	}
	var build func(id string) error
	build = func(id string) error {
		n, ok := waiting[id]
		if !ok {
			return nil
		}
		delete(waiting, id) // which also ends a loop of parents
		if err := build(n.Parent); err != nil {
			return err
		}
		name, parent := cmp.Or(alarm.Named(n.Label), id), cmp.Or(folders[n.Parent], t[RootID])
		switch f := folders[id]; {
		case f == nil && (checkName(name) != nil || parent.depth() >= maxDepth):
			folders[id] = folders[n.Parent]
		case f == nil:
			folders[id], err = w.folder(ctx, t, NewFolder{Name: name, Parent: parent.ID, Lang: lang, externalRef: id})
		case f.Name != name && checkName(name) == nil:
			err = cmp.Or(w.exec(ctx, []any{name, f.ID}, `UPDATE map_folders SET name = ? WHERE id = ?`),
				w.exec(ctx, []any{name, f.Canvas().ViewID}, `UPDATE map_views SET name = ? WHERE id = ?`))
		}
		return err
	}
	for _, n := range nodes {
		if err := build(n.ID); err != nil {
			return nil, err
		}
	}
	return folders, nil
}
