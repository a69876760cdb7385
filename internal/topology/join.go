package topology

import (
	"cmp"
	"context"
	"slices"

	"netx/internal/inventory"
)

// join gives every device of the inventory a node, and unlinks the nodes of devices that were removed.
func (s *Store) join(ctx context.Context, fleet *inventory.Fleet) error {
	g, err := s.cache.Get(ctx)
	if err != nil {
		return err
	}
	differs := func(d *inventory.Device) bool { n := g.OfDevice(d.ID); return n == nil || *n != n.describing(d) }
	if len(g.byDevice) == len(fleet.Devices) && !slices.ContainsFunc(fleet.Devices, differs) {
		return nil
	}
	return s.change(ctx, func(w *writer) error {
		// Another process may have joined a newer fleet than the cached one, which must not be undone.
		devices, err := inventory.Current(ctx, w.tx)
		if err != nil {
			return err
		}
		return w.join(ctx, devices)
	})
}

// describing is the node with what the inventory says of its device.
func (n Node) describing(d *inventory.Device) Node {
	n.DeviceID, n.Name, n.key, n.IP, n.Vendor, n.Platform, n.Area = d.ID, d.Name, nameKey(d.Name), d.Host, d.Platform().Vendor, d.PlatformID, d.Area
	switch level := inventoryLevel(d.Role); {
	case n.LevelSource == ByRule, n.LevelSource == ByHand:
	case level != NoLevel:
		n.Level, n.LevelSource = level, ByInventory
	case n.LevelSource != ByFile && n.LevelSource != ByNMS:
		n.Level, n.LevelSource = NoLevel, ""
	}
	return n
}

func (w *writer) join(ctx context.Context, devices []*inventory.Device) error {
	known, names, hosts := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, d := range devices {
		known[d.ID], names[nameKey(d.Name)] = true, true
		hosts[hostLabel(nameKey(d.Name))]++
	}
	var unlinked []ID
	for _, n := range w.g.Nodes {
		if n.DeviceID != "" && !known[n.DeviceID] {
			freed := *n
			freed.DeviceID = ""
			w.setNode(freed)
			unlinked = append(unlinked, n.ID)
		}
	}
	for _, d := range devices {
		key := nameKey(d.Name)
		namesake := w.node(w.g.byName[key])
		own := w.g.OfDevice(d.ID)
		if namesake == nil && own == nil && hosts[hostLabel(key)] == 1 {
			if namesake = w.sameHost(key, anyNode); namesake != nil && names[namesake.key] {
				namesake = nil
			}
		}
		if namesake != nil && namesake.DeviceID != "" {
			namesake = nil
		}
		n := *cmp.Or(own, namesake, &Node{})
		w.setNode(n.describing(d))
		if own != nil && namesake != nil { // it was renamed to what others already called it
			if err := w.absorb(ctx, own.ID, namesake); err != nil {
				return err
			}
		}
	}
	for _, id := range unlinked {
		if n := w.node(id); n != nil && n.LinkStatus() == "orphaned" && len(w.edgesAt(id)) == 0 {
			if err := w.removeNode(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// absorb moves the edges and placements of a node to another that is the same device, and removes it.
func (w *writer) absorb(ctx context.Context, into ID, twin *Node) error {
	n := *w.node(into)
	n.NMSID = cmp.Or(n.NMSID, twin.NMSID)
	if n.Level == NoLevel {
		n.Level, n.LevelSource = twin.Level, twin.LevelSource
	}
	if n.RegionID == "" {
		n.RegionID, n.RegionSource = twin.RegionID, twin.RegionSource
	}
	w.setNode(n)
	edges := slices.DeleteFunc(w.edgesAt(twin.ID), func(e *Edge) bool { return e.Other(twin.ID) == into })
	claims := make([]claim, len(edges))
	for i, e := range edges {
		claims[i] = claim{peer: e.Other(twin.ID), near: e.Port(twin.ID), far: e.Port(e.Other(twin.ID))}
	}
	for i, moved := range w.assert(into, claims, 0) {
		old, peer := *edges[i], claims[i].peer
		w.edit(moved, func(e *Edge) {
			e.Missing = old.Missing && (e.Missing || e.Evidence == 0)
			if e.Evidence |= old.Evidence &^ FromLLDP; old.Evidence&FromLLDP != 0 {
				e.Evidence |= e.seenBy(peer)
			}
		})
	}
	err := w.exec(ctx, []any{into, twin.ID}, `INSERT INTO map_placements (view_id, node_id, x, y, label, locked)
		SELECT view_id, CAST(? AS BIGINT), x, y, label, locked FROM map_placements WHERE node_id = ? ON CONFLICT DO NOTHING`)
	if err != nil {
		return err
	}
	return w.removeNode(ctx, twin.ID)
}
