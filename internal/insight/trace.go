package insight

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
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

	Unsure bool `json:"-"` // the routes may have changed since they were read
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
			t.out.Unsure = true
			t.admit(i18n.M("%s has lost a port or a neighbour since its routes were read, so they may have changed.", h.Device))
		}
	}
	return err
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
	t.out.Paths, t.out.Outcome = clip.First(paths, listedPaths), paths[0].Outcome
	verdict := map[Outcome]i18n.Msg{Loop: i18n.M("Traffic to %s loops.", t.to), BlackHole: i18n.M("Traffic to %s is dropped.", t.to),
		DataEnds: i18n.M("The way to %s is known only in part.", t.to), Delivered: i18n.M("Traffic to %s arrives.", t.to)}[t.out.Outcome]
	t.out.Conclusion = t.say(i18n.M("%s %s Path: %s.", verdict, reasons[slices.Index(worstFirst, t.out.Outcome)], strings.Join(paths[0].Devices, " → ")))
	if len(paths) > 1 {
		t.out.Conclusion = t.say(i18n.M("%s Traffic is shared with other paths: see paths.", t.out.Conclusion))
	}
	if t.out.OldestAt != 0 {
		t.out.Conclusion = t.say(i18n.M("%s The routes are from %s or later.", t.out.Conclusion, t.out.OldestAt))
	}
	if t.out.Unsure = t.out.Unsure || t.deaf; t.out.Unsure && t.out.Outcome == Delivered {
		t.out.Conclusion = t.say(i18n.M("%s They may have changed since: see unknown.", t.out.Conclusion))
	}
}
