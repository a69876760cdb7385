package insight

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/topology"
	"netx/rbac"
)

// TraceQuery asks which way a packet goes. Each end is a device or an address.
type TraceQuery struct{ From, To, VRF string }

// Outcome is how a path ends.
type Outcome string

// The outcomes.
const (
	Loop      Outcome = "loop"
	BlackHole Outcome = "black_hole"
	DataEnds  Outcome = "unknown"
	Delivered Outcome = "delivered"
)

var worstFirst = []Outcome{Loop, BlackHole, DataEnds, Delivered}

// Trace is every way that a packet may take.
type Trace struct {
	Conclusion  string   `json:"conclusion"`
	Outcome     Outcome  `json:"outcome"` // the worst of any path
	Destination string   `json:"destination"`
	Paths       []Path   `json:"paths"` // the first few, the worst first
	HopCount    int      `json:"hop_count"`
	Hops        []*Hop   `json:"hops"` // each device once, the nearest first
	OldestAt    db.Time  `json:"oldest_collected_at"`
	Unknown     []string `json:"unknown"`
}

// Path is one way, by its devices.
type Path struct {
	Devices []string `json:"devices"`
	Outcome Outcome  `json:"outcome"`
}

// Hop is what one device does with the packet.
type Hop struct {
	Device   string `json:"device"`
	VRF      string `json:"vrf,omitempty"` // empty for the default one
	Prefix   string `json:"prefix,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	Tunnel   string `json:"tunnel_to,omitempty"` // it switches labels towards this address, and Prefix is its route to that
	Out      []Out  `json:"out,omitempty"`       // several are equal-cost paths
	Ends     []End  `json:"ends,omitempty"`

	at     position
	next   []*Hop
	readAt db.Time // its routes
}

// Out is a next hop.
type Out struct {
	Port    string `json:"port,omitempty"`
	NextHop string `json:"next_hop,omitempty"`
	Device  string `json:"device,omitempty"`
}

// End is why a path goes no further.
type End struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
}

// position is all that decides where a packet goes next.
type position struct {
	node  *topology.Node
	vrf   string
	via   netip.Addr // its BGP next hop, until that is reached
	inner string     // the VRF that it left for a tunnel to via
}

const (
	// MaxHops is the most devices that one trace visits.
	MaxHops     = 500
	listedPaths = 8
)

type lookup struct {
	device *inventory.Device
	to     netip.Addr
}

type tracer struct {
	*inquiry
	to     netip.Addr
	out    Trace
	hops   map[position]*Hop
	tables map[lookup]routing
}

// TracePath follows the collected routes.
func (s *Service) TracePath(ctx context.Context, v Viewer, query TraceQuery) (Trace, error) {
	q, err := s.inquire(ctx, v)
	if err != nil {
		return Trace{}, err
	}
	t := &tracer{inquiry: q, hops: map[position]*Hop{}, tables: map[lookup]routing{}}
	from, err := q.source(strings.TrimSpace(query.From), strings.TrimSpace(query.VRF))
	if err == nil {
		t.to, err = q.destination(strings.TrimSpace(query.To), from.vrf)
	}
	if err != nil {
		return Trace{}, err
	}
	t.enter(from)
	for i := 0; i < len(t.out.Hops); i++ {
		if err := t.step(ctx, t.out.Hops[i]); err != nil {
			return Trace{}, err
		}
	}
	if q.may(rbac.AlarmsRead, i18n.M("alarms")) {
		if err := t.heedAlarms(ctx); err != nil {
			return Trace{}, err
		}
	}
	t.conclude()
	q.admit(i18n.M("This follows routing tables in one direction. Filters, policy routing, NAT and traffic-engineered tunnels are not seen."))
	t.out.Destination, t.out.HopCount, t.out.Unknown = t.to.String(), len(t.out.Hops), q.unknown
	return t.out, nil
}

// source is a device or, for a host's address, its gateway.
func (q *inquiry) source(ref, vrf string) (position, error) {
	if strings.EqualFold(vrf, parse.DefaultVRF) {
		vrf = parse.DefaultVRF
	}
	if a, err := netip.ParseAddr(ref); err == nil {
		gateways := only(q.book.owners[a], func(o *address) bool { return vrf == "" || o.vrf == vrf })
		if gateways == nil && q.g.Lookup(ref) == nil {
			gateways = q.gateways(a, vrf)
		}
		if slices.ContainsFunc(gateways, func(o *address) bool { return o.vrf != gateways[0].vrf }) {
			return position{}, fault.Invalid("address_ambiguous", "%s is in more than one VRF.", a).
				Hint("Give vrf: %s.", some(distinct(each(gateways, func(o *address) string { return o.vrf }))))
		}
		if len(gateways) > 0 && q.g.OfDevice(gateways[0].deviceID) != nil {
			n := q.g.OfDevice(gateways[0].deviceID)
			if len(gateways) > 1 {
				q.admit(i18n.M("%d devices are on the subnet of %s. The trace starts at %s.", len(gateways), a, n.Name))
			}
			return position{node: n, vrf: gateways[0].vrf}, nil
		}
	}
	n, err := q.g.Find(ref)
	return position{node: n, vrf: cmp.Or(vrf, parse.DefaultVRF)}, err
}

// gateways are the routers' addresses on the subnets that hold an address. An empty vrf is any.
func (q *inquiry) gateways(a netip.Addr, vrf string) (found []*address) {
	for _, d := range q.fleet.Devices {
		found = append(found, only(q.book.of(d.ID).addresses, func(o *address) bool { return o.Contains(a) && (vrf == "" || o.vrf == vrf) })...)
	}
	return found
}

// destination is an address, the first of a prefix, or a device's loopback.
func (q *inquiry) destination(ref, vrf string) (netip.Addr, error) {
	if p, ok := prefixOf(ref); ok {
		return p.Addr(), nil
	}
	n, err := q.g.Find(ref)
	if err != nil {
		return netip.Addr{}, err
	}
	own := only(q.book.of(n.DeviceID).addresses, func(a *address) bool { return a.vrf == vrf && !a.down })
	if own == nil {
		return netip.Addr{}, fault.NotFound("address_unknown", "netx knows no address of %s in the VRF %s.", n.Name, brief(vrf)).Hint("Give an address, or collect the device first.")
	}
	return own[max(slices.IndexFunc(own, func(a *address) bool { return a.IsSingleIP() }), 0)].Addr(), nil
}

func (t *tracer) enter(at position) *Hop {
	if t.owns(at.node, at.via, parse.DefaultVRF) && at.inner == "" {
		at.via = netip.Addr{}
	}
	if t.hops[at] == nil {
		t.hops[at] = &Hop{Device: at.node.Name, at: at}
		t.out.Hops = append(t.out.Hops, t.hops[at])
	}
	return t.hops[at]
}

func (t *tracer) owns(n *topology.Node, a netip.Addr, vrf string) bool {
	return slices.ContainsFunc(t.book.owners[a], func(o *address) bool { return o.deviceID == n.DeviceID && o.vrf == vrf && !o.down })
}

func (t *tracer) routing(ctx context.Context, d *inventory.Device, to netip.Addr) (r routing, err error) {
	r, read := t.tables[lookup{d, to}]
	if !read {
		r, err = t.routesTo(ctx, d, to)
		t.tables[lookup{d, to}] = r
	}
	return r, err
}

func (t *tracer) end(h *Hop, outcome Outcome, why i18n.Msg) {
	if e := (End{outcome, t.say(why)}); !slices.Contains(h.Ends, e) {
		h.Ends = append(h.Ends, e)
	}
}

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

func (t *tracer) endAtCut(h *Hop, port string) {
	t.end(h, DataEnds, i18n.M("The route of %s leaves by %s, whose link is down now. Collect the routes again.", h.Device, port))
}

// heedAlarms ends the paths over ports that have failed since the routes were read.
func (t *tracer) heedAlarms(ctx context.Context) error {
	devices := only(each(t.out.Hops, func(h *Hop) string { return h.at.node.DeviceID }), func(id string) bool { return id != "" })
	if devices == nil {
		return nil
	}
	if err := t.admitFeeds(ctx); err != nil {
		return err
	}
	alarms, _, err := t.Alarms.Raised(ctx, alarm.Scope{DeviceIDs: devices, From: t.out.OldestAt.Add(-changeLag), Limit: MaxAlarms})
	sc := t.newScene(nil, alarms, false)
	for _, h := range t.out.Hops {
		s := cmp.Or(sc.byNode[h.at.node], &spot{})
		working := map[string]bool{} // by the device that it leads to
		for _, out := range h.Out {
			cut := func(c *circuit) bool {
				return (c.portDown || c.unrouted) && h.readAt.Sub(c.at) <= changeLag && physical(c.ports[c.side(s)]) == physical(out.Port)
			}
			if slices.ContainsFunc(s.circuits, cut) {
				t.endAtCut(h, out.Port)
			} else {
				working[out.Device] = true
			}
		}
		h.next = only(h.next, func(next *Hop) bool { return working[next.Device] })
		if h.readAt != 0 && slices.ContainsFunc(s.symptoms, func(own *symptom) bool { return own.isLoss() && own.RaisedAt > h.readAt }) {
			t.admit(i18n.M("%s has lost a port or a neighbour since its routes were read, so they may have changed.", h.Device))
		}
	}
	return err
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

// conclude finds the loops, lists some paths, and names the worst end.
func (t *tracer) conclude() {
	var paths []Path
	var reasons [4]string // by worstFirst
	note := func(devices []string, e End) {
		i := slices.Index(worstFirst, e.Outcome)
		if reasons[i] = cmp.Or(reasons[i], e.Reason); !slices.ContainsFunc(paths, func(p Path) bool { return p.Outcome == e.Outcome && slices.Equal(p.Devices, devices) }) {
			paths = append(paths, Path{slices.Clone(devices), e.Outcome})
		}
	}
	var way []string
	open, seen := map[*Hop]int{}, map[*Hop]bool{}
	var walk func(*Hop)
	walk = func(h *Hop) {
		way, seen[h] = append(way, h.Device), true
		open[h] = len(way)
		for _, e := range h.Ends {
			note(way, e)
		}
		for _, next := range h.next {
			if depth := open[next]; depth > 0 {
				circle := append(slices.Clone(way), next.Device)
				note(circle, End{Loop, t.say(i18n.M("It goes round %s.", strings.Join(circle[depth-1:], " → ")))})
			} else if !seen[next] || len(paths) < listedPaths { // paths multiply with each fork
				walk(next)
			}
		}
		way, open[h] = way[:len(way)-1], 0
	}
	walk(t.out.Hops[0])
	slices.SortStableFunc(paths, func(a, b Path) int { return slices.Index(worstFirst, a.Outcome) - slices.Index(worstFirst, b.Outcome) })
	t.out.Paths, t.out.Outcome = first(paths, listedPaths), paths[0].Outcome
	verdict := map[Outcome]i18n.Msg{Loop: i18n.M("Traffic to %s loops.", t.to), BlackHole: i18n.M("Traffic to %s is dropped.", t.to),
		DataEnds: i18n.M("The way to %s is known only in part.", t.to), Delivered: i18n.M("Traffic to %s arrives.", t.to)}[t.out.Outcome]
	t.out.Conclusion = t.say(i18n.M("%s %s Path: %s.", verdict, reasons[slices.Index(worstFirst, t.out.Outcome)], strings.Join(paths[0].Devices, " → ")))
	if len(paths) > 1 {
		t.out.Conclusion = t.say(i18n.M("%s Traffic is shared with other paths: see paths.", t.out.Conclusion))
	}
	if t.out.OldestAt != 0 {
		t.out.Conclusion = t.say(i18n.M("%s The routes are from %s or later.", t.out.Conclusion, t.out.OldestAt))
	}
}
