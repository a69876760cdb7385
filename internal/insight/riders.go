package insight

import (
	"context"
	"net/netip"
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/topology"
)

// Riders is what runs over the devices and links that would be lost. The lists hold the first few.
type Riders struct {
	SessionCounts map[string]int `json:"session_counts,omitempty"` // by protocol; each end of a session counts
	Sessions      []Rider        `json:"sessions,omitempty"`
	ServiceCount  int            `json:"service_count,omitempty"`
	Services      []Rider        `json:"services,omitempty"`
}

// RiderCount is how many sessions and services there are.
func (r Riders) RiderCount() int {
	n := r.ServiceCount
	for _, sessions := range r.SessionCounts {
		n += sessions
	}
	return n
}

// Rider is a session, a pseudowire, a VRF or a subnet, on one device.
type Rider struct {
	Device string `json:"device"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Port   string `json:"port,omitempty"`
}

const (
	listedRiders = 12
	// maxRiderDevices is the most devices whose tables are read.
	maxRiderDevices = 1000
)

// findRiders reads the tables of the devices that would be lost, and of those that would lose a port.
func (q *inquiry) findRiders(ctx context.Context, out *Impact, taken outage, lost func(topology.ID) bool) error {
	ports := map[topology.ID]map[string]bool{}
	for e := range q.g.AllEdges() {
		if !taken.edges[e] && !taken.nodes[e.A] && !taken.nodes[e.B] {
			continue
		}
		for _, id := range []topology.ID{e.A, e.B} {
			if ports[id] == nil {
				ports[id] = map[string]bool{}
			}
			ports[id][physical(e.Port(id).Name)] = true
		}
	}
	var devices []*inventory.Device
	var unmanaged []string
	for _, n := range q.g.Nodes {
		if ports[n.ID] == nil && !lost(n.ID) {
			continue
		}
		if d := q.device(n); d != nil {
			devices = append(devices, d)
		} else {
			unmanaged = append(unmanaged, n.Name)
		}
	}
	if unmanaged != nil {
		q.admit(i18n.M("Sessions and services are unknown on %d devices that netx doesn't log in to (%s).", len(unmanaged), some(unmanaged)))
	}
	if len(devices) > maxRiderDevices {
		q.admit(i18n.M("Sessions and services are counted on only %d of %d devices.", maxRiderDevices, len(devices)))
	}
	out.SessionCounts = map[string]int{}
	seen := map[Rider]bool{}
	for _, t := range []*parse.Table{parse.BGPNeighbors, parse.OSPFNeighbors, parse.ISISNeighbors, parse.LDPNeighbors, parse.BFDSessions, parse.Pseudowires, parse.Interfaces} {
		err := q.State.Each(ctx, t, state.Query{Devices: clip.First(devices, maxRiderDevices)}, func(r state.Reading[parse.Row]) error {
			out.State.Add(r.Status)
			n := q.g.OfDevice(r.Device.ID)
			for _, row := range r.Rows {
				rider, peer, working := q.riderOf(n, row)
				if !working || seen[rider] || !lost(n.ID) && !q.rides(n, rider, peer, ports[n.ID], taken, lost) {
					continue
				}
				if seen[rider] = true; t == parse.Pseudowires || t == parse.Interfaces {
					out.ServiceCount, out.Services = out.ServiceCount+1, clip.First(append(out.Services, rider), listedRiders)
				} else {
					out.SessionCounts[rider.Kind]++
					out.Sessions = clip.First(append(out.Sessions, rider), listedRiders)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if listed := len(out.Sessions) + len(out.Services); listed < out.RiderCount() {
		q.admit(i18n.M("Only %d of %d sessions and services are listed. queryNetworkState has the rest.", listed, out.RiderCount()))
	}
	return nil
}

// riderOf describes a row, with the address of its far end if it can outlive a port.
func (q *inquiry) riderOf(n *topology.Node, row parse.Row) (r Rider, peer string, working bool) {
	switch row := row.(type) {
	case *parse.BGPNeighbor:
		r = Rider{n.Name, "bgp", row.Neighbor, ""}
		if a, err := netip.ParseAddr(row.Neighbor); err != nil { // an unnumbered neighbour goes by its interface
			r.Port = row.Neighbor
		} else if own := q.book.of(n.DeviceID).facing(a, row.VRF); own != nil {
			r.Port = own.port
		}
		return r, row.Neighbor, row.State == parse.Established
	case *parse.OSPFNeighbor:
		return Rider{n.Name, "ospf", row.NeighborID, row.Interface}, "", row.State == parse.Full || row.State == parse.TwoWay
	case *parse.ISISNeighbor:
		return Rider{n.Name, "isis", row.SystemID, row.Interface}, "", row.State == parse.Up
	case *parse.LDPNeighbor:
		return Rider{n.Name, "ldp", row.Neighbor, ""}, row.Neighbor, row.State == parse.Up
	case *parse.BFDSession:
		return Rider{n.Name, "bfd", row.Neighbor, row.Interface}, row.Neighbor, row.State == parse.Up
	case *parse.Pseudowire:
		return Rider{n.Name, "pseudowire", row.VCID.String() + "@" + row.Neighbor, row.Interface}, row.Neighbor, row.State == parse.Up
	case *parse.Interface:
		if row.VRF != "" && row.VRF != parse.DefaultVRF {
			return Rider{n.Name, "vrf", row.VRF, row.Name}, "", row.Oper == parse.Up
		}
		for _, text := range row.Addresses {
			if p, ok := prefixOf(text); ok && !p.IsSingleIP() && p.Addr().IsGlobalUnicast() && q.cables(n, row.Name) == nil {
				return Rider{n.Name, "subnet", p.Masked().String(), row.Name}, "", row.Oper == parse.Up
			}
		}
	}
	return r, "", false
}

// rides reports whether a rider on a device that stays would go: with its port, its whole bundle or its peer.
func (q *inquiry) rides(n *topology.Node, r Rider, peer string, ports map[string]bool, taken outage, lost func(topology.ID) bool) bool {
	if key := physical(r.Port); key != "" {
		members := q.book.of(n.DeviceID).members[key]
		if ports[key] || members != nil && !slices.ContainsFunc(members, func(member string) bool { return !ports[member] }) {
			return true
		}
	}
	a, _ := netip.ParseAddr(peer) // nobody has the zero address
	far := q.ownerOf(a)
	if far == nil {
		return false
	}
	between := slices.Collect(q.g.Edges(q.g.Link(n.ID, far.ID)))
	return lost(far.ID) || r.Kind == "ldp" && between != nil && !slices.ContainsFunc(between, func(e *topology.Edge) bool { return !taken.edges[e] && !e.Missing })
}
