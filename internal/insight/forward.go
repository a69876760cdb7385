package insight

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/topology"
)

// step works out what a device does with the packet.
func (t *tracer) step(ctx context.Context, h *Hop) error {
	at, d, to := h.at, t.device(h.at.node), t.to
	switch {
	case at.inner == "" && t.owns(at.node, to, at.vrf):
		t.end(h, Delivered, i18n.M("%s has the address.", h.Device))
		return nil
	case d == nil:
		t.end(h, DataEnds, i18n.M("netx doesn't log in to %s, so its routes are unknown.", h.Device))
		return nil
	case len(t.out.Hops) > MaxHops:
		t.end(h, DataEnds, i18n.M("The trace stops at %d devices.", MaxHops))
		return nil
	}
	table, err := t.routing(ctx, d, to)
	if err != nil {
		return err
	} else if !table.Known() {
		t.end(h, DataEnds, i18n.M("The routes of %s have not been collected. Call refreshNetworkState with tables=routes, or run `netx collect --routes`.", h.Device))
		return nil
	}
	h.readAt = table.CollectedAt
	if t.out.OldestAt = min(cmp.Or(t.out.OldestAt, table.CollectedAt), table.CollectedAt); !table.OK() {
		t.out.Unsure = true
		t.admit(i18n.M("The last collection of %s failed. Its routes are from %s.", h.Device, table.CollectedAt))
	}
	if at.inner != "" && t.owns(at.node, at.via, parse.DefaultVRF) {
		if at = (position{node: at.node, vrf: t.egress(h, table, at.inner)}); at.vrf == "" {
			return nil
		}
	}
	switched := at.inner != ""
	if table.best[at.vrf] == nil && at.via.IsValid() && !switched { // a core that runs no BGP
		sessions, err := t.State.Statuses(ctx, parse.LDPNeighbors, state.Query{Devices: []*inventory.Device{d}})
		if err != nil {
			return err
		}
		switched = sessions[0].Count > 0
	}
	if switched {
		to, h.Tunnel = at.via, at.via.String()
		if table, err = t.routing(ctx, d, to); err != nil {
			return err
		}
	}
	if at.vrf != parse.DefaultVRF {
		h.VRF = at.vrf
	}
	routes := table.best[at.vrf]
	if routes == nil {
		return t.noRoute(ctx, h, d, at.vrf, to)
	}
	h.Prefix, h.Protocol = routes[0].Prefix, routes[0].Protocol
	exits, err := t.resolve(ctx, d, routes, to, 0)
	for _, e := range exits {
		if switched {
			e.via, e.attached = at.via, false
		}
		t.leave(h, at, e)
	}
	return err
}

// egress is the VRF in which a packet leaves its tunnel: that of the same name, or else the only one with a route.
func (t *tracer) egress(h *Hop, table routing, inner string) string {
	others := only(slices.Sorted(maps.Keys(table.best)), func(vrf string) bool { return vrf != parse.DefaultVRF })
	switch {
	case table.best[inner] != nil || others == nil:
		return inner
	case len(others) == 1:
		t.admit(i18n.M("%s has no such route in %s. Its VRF %s is taken to be the same VPN.", h.Device, inner, others[0]))
		return others[0]
	}
	t.end(h, DataEnds, i18n.M("The tunnel ends at %s, in one of these VRFs: %s.", h.Device, some(others)))
	return ""
}

// noRoute tells a black hole from a VRF or an address family that netx has no routes of.
func (t *tracer) noRoute(ctx context.Context, h *Hop, d *inventory.Device, vrf string, to netip.Addr) error {
	readings, err := state.Read[*parse.Route](ctx, t.State, state.Query{Devices: []*inventory.Device{d}, Holding: []string{vrf}})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(readings[0].Rows, func(r *parse.Route) bool { return r.VRF == vrf && strings.Contains(r.Prefix, ":") == to.Is6() }) {
		t.end(h, BlackHole, i18n.M("%s has no route to %s.", h.Device, to))
	} else {
		t.end(h, DataEnds, i18n.M("netx has no routes of %s for this address family in the VRF %s. Check the VRF's name.", h.Device, brief(vrf)))
	}
	return nil
}

// leave follows one exit to the next device.
func (t *tracer) leave(h *Hop, at position, e exit) {
	switch {
	case e.discarded:
		t.end(h, BlackHole, i18n.M("%s discards traffic to %s.", h.Device, h.Prefix))
		return
	case e.local:
		t.end(h, Delivered, i18n.M("%s has the address.", h.Device))
		return
	case e.unresolved:
		t.end(h, BlackHole, i18n.M("%s has no route to its next hop %s.", h.Device, e.hop))
		return
	}
	out, cables := Out{Port: e.port}, t.cables(at.node, e.port)
	if !e.attached {
		out.NextHop = e.hop.String()
	}
	if cables != nil && !slices.ContainsFunc(cables, func(c *topology.Edge) bool { return !c.Missing }) {
		t.endAtCut(h, e.port)
		return
	}
	next, vrf := t.neighbour(at.node, e, cables)
	switch {
	case e.labelled:
		t.end(h, DataEnds, i18n.M("%s sends it into MPLS, and its table doesn't name the far end.", h.Device))
	case next != nil:
		out.Device = next.Name
		to := position{next, vrf, e.via, at.inner}
		if e.tunnel {
			to.inner = at.vrf
		}
		if hop := t.enter(to); !slices.Contains(h.next, hop) {
			h.next = append(h.next, hop)
		}
	case e.attached:
		t.end(h, Delivered, i18n.M("It is on a subnet of %s, at %s.", h.Device, e.port))
	default:
		t.end(h, DataEnds, i18n.M("%s hands it to %s, which is no device that netx has collected.", h.Device, e.hop))
	}
	if !slices.Contains(h.Out, out) {
		h.Out = append(h.Out, out)
	}
}

// neighbour is the device that an exit leads to, and the VRF that the packet arrives in. It goes by the next hop's
// address, since a cable may lead to a switch, and by the cable only where there is no such address.
func (t *tracer) neighbour(from *topology.Node, e exit, cables []*topology.Edge) (*topology.Node, string) {
	var far *topology.Node
	if cables != nil {
		far = t.g.Node(cables[0].Other(from.ID))
	}
	near := t.book.of(from.DeviceID).facing(e.hop, e.vrf)
	owners := only(t.book.owners[e.hop], func(o *address) bool {
		return o.deviceID != from.DeviceID && !o.down && (near == nil && !e.remote || near != nil && o.Contains(near.Addr()))
	})
	for _, fits := range []func(*address) bool{
		func(o *address) bool { return far != nil && o.deviceID == far.DeviceID }, func(o *address) bool { return o.vrf == e.vrf },
	} {
		if fitting := only(owners, fits); fitting != nil {
			owners = fitting
		}
	}
	switch {
	case len(owners) == 1:
		return t.g.OfDevice(owners[0].deviceID), owners[0].vrf
	case far == nil || e.attached || !e.remote && t.book.devices[far.DeviceID] != nil:
		return nil, ""
	}
	for _, a := range t.book.of(far.DeviceID).addresses {
		if physical(a.port) == physical(cables[0].Port(far.ID).Name) && a.vrf == e.vrf {
			return far, a.vrf
		}
	}
	return far, parse.DefaultVRF
}
