package insight

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/topology"
)

const (
	// together is how far apart two alarms of one fault may be dated, by hold timers and by clocks that disagree.
	together = 10 * time.Minute
	// pollLag is how long after a fault a poller may first miss a device.
	pollLag = time.Hour
	// batteryLife is how long a device may outlive its power alarm.
	batteryLife = 8 * time.Hour
)

func near(a, b db.Time) bool { return a.Sub(b).Abs() <= together }

// symptom is an alarm, placed in the network.
type symptom struct {
	*alarm.Outline
	spot    *spot
	peer    *spot    // the far end of its session, if that is known
	circuit *circuit // that it is on, if that is known
	portCut bool     // it is a session that says that its whole port went down
	taken   bool     // by a finding
	index   int32    // among the scene's
}

func (s *symptom) isSession() bool {
	switch s.Kind {
	case alarm.BGP, alarm.LDP, alarm.OSPF, alarm.ISIS, alarm.BFD:
		return true
	}
	return false
}

// isLoss reports whether it tells of losing a port or a neighbour.
func (s *symptom) isLoss() bool { return s.Kind == alarm.Link || s.isSession() }

// spot is a device, with what is said by it and about it.
type spot struct {
	*topology.Node
	symptoms    []*symptom // its own, oldest first
	circuits    []*circuit
	unreachable *symptom
	missedAt    []db.Time // when devices that it has no cable to lost their sessions with it

	dark     bool                // it has stopped answering or speaking
	lostTo   *finding            // what took it down or cut it off
	findings []*finding          // those whose cause is at one of its ports, or in it
	claimed  map[string]*finding // by port; nil until findingAt needs it
}

// circuit is a cable that is in trouble or, with no edge and no second end, a port whose far end is unknown.
type circuit struct {
	edge     *topology.Edge
	ends     [2]*spot
	ports    [2]string
	symptoms []*symptom
	at       db.Time

	said     [2]bool // that end has reported it
	portDown bool    // an end reports the port itself down, or discovery found it so
	unrouted bool    // it has lost its interior routing protocol
	whole    bool    // more is wrong than one session or sub-interface
	flapping bool
	finding  *finding
}

func (c *circuit) side(s *spot) int {
	if c.ends[0] == s {
		return 0
	}
	return 1
}

func (c *circuit) far(s *spot) *spot { return c.ends[1-c.side(s)] }

// scene is one set of alarms, explained. It holds nothing of a viewer's, and once explain has returned it never changes.
type scene struct {
	network
	fabric   *fabric
	symptoms []*symptom // oldest first
	spots    []*spot    // in the order in which they were met
	circuits []*circuit
	findings []*finding

	byNode map[*topology.Node]*spot
	byEdge map[*topology.Edge]*circuit
	byPort map[spotKey]*circuit

	powerAlarms map[string][]*symptom // by site, oldest first; nil until needed
}

type spotKey struct {
	spot *spot
	text string
}

// newScene places alarms. If they are the present ones, the links that discovery found missing count too.
func (w network) newScene(f *fabric, alarms []*alarm.Outline, present bool) *scene {
	devices := min(len(alarms), len(w.g.Nodes))
	sc := &scene{network: w, fabric: f, byNode: make(map[*topology.Node]*spot, devices), byEdge: map[*topology.Edge]*circuit{}, byPort: make(map[spotKey]*circuit, len(alarms))}
	sc.symptoms = oldestFirst(alarms)
	origins, sessions := make(map[string]*spot, devices), map[spotKey]*circuit{}
	for _, s := range sc.symptoms {
		if s.spot = origins[s.Node]; s.spot == nil {
			s.spot = sc.spotOf(w.nodeOf(s.Origin))
			origins[s.Node] = s.spot
		}
		if s.spot.symptoms = append(s.spot.symptoms, s); s.Kind == alarm.Unreachable {
			s.spot.unreachable, s.spot.dark = s, true
		}
		if sc.place(s); s.circuit != nil && s.Peer != "" {
			sessions[spotKey{s.spot, s.Peer}] = s.circuit
		}
	}
	for _, s := range sc.symptoms {
		if s.circuit == nil && s.Kind == alarm.BGP && s.peer == nil { // BFD to the same address names the port
			s.circuit = sessions[spotKey{s.spot, s.Peer}]
		}
		if s.circuit != nil {
			s.circuit.symptoms = append(s.circuit.symptoms, s)
		} else if s.peer != nil && s.isSession() && w.g.Link(s.spot.ID, s.peer.ID).Count == 0 {
			s.peer.missedAt = append(s.peer.missedAt, s.RaisedAt)
		}
	}
	if present && w.g.MissingCount > 0 {
		for e := range w.g.AllEdges() {
			if e.Missing {
				c := sc.circuitOf(e)
				c.portDown, c.whole, c.at = true, true, e.Since
			}
		}
	}
	for _, c := range sc.circuits {
		c.sumUp()
	}
	return sc
}

func oldestFirst(alarms []*alarm.Outline) []*symptom {
	type dated struct { // so that sorting reads few of the alarms themselves
		at db.Time
		*alarm.Outline
	}
	sorted := each(alarms, func(a *alarm.Outline) dated { return dated{a.RaisedAt, a} })
	slices.SortFunc(sorted, func(a, b dated) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return strings.Compare(a.Key, b.Key)
	})
	all, symptoms := make([]symptom, len(alarms)), make([]*symptom, len(alarms))
	for i, a := range sorted {
		all[i], symptoms[i] = symptom{Outline: a.Outline, index: int32(i)}, &all[i]
	}
	return symptoms
}

func (sc *scene) spotOf(n *topology.Node) *spot {
	s := sc.byNode[n]
	if s == nil {
		s = &spot{Node: n}
		sc.byNode[n], sc.spots = s, append(sc.spots, s)
	}
	return s
}

func (sc *scene) add(c *circuit) *circuit {
	for _, end := range c.ends {
		if end != nil {
			end.circuits = append(end.circuits, c)
		}
	}
	sc.circuits = append(sc.circuits, c)
	return c
}

func (sc *scene) circuitOf(e *topology.Edge) *circuit {
	if sc.byEdge[e] == nil {
		sc.byEdge[e] = sc.add(&circuit{edge: e, ends: [2]*spot{sc.spotOf(sc.g.Node(e.A)), sc.spotOf(sc.g.Node(e.B))}, ports: [2]string{e.APort.Name, e.BPort.Name}})
	}
	return sc.byEdge[e]
}

// logicalPort matches the keys of interfaces that go down because ports did.
var logicalPort = regexp.MustCompile(`^(po|be|bagg|ragg|eth-trunk|ae|smartgroup|lag-?|bond|vlan|bvi|irb|tu|ti|tt|lo)\d*$`)

// place finds an alarm's peer, and the circuit of one that tells of a loss.
func (sc *scene) place(s *symptom) {
	port, isPeer := s.Port, s.isSession() || s.Kind == alarm.Other
	if isPeer {
		peer, address := sc.peerOf(s)
		if peer != nil && peer != s.spot.Node {
			s.peer = sc.spotOf(peer)
		}
		if own := sc.book.of(s.spot.DeviceID).facing(address, ""); port == "" && own != nil && s.Kind == alarm.BGP && len(sc.cables(s.spot.Node, own.port)) == 1 {
			// FRR logs nothing else of a cut.
			port, s.portCut = own.port, parse.ParentPort(own.port) == own.port && strings.HasSuffix(s.Text, "Down Interface down")
		}
	}
	if !s.isLoss() {
		return
	}
	key := spotKey{s.spot, port}
	if s.circuit = sc.byPort[key]; s.circuit != nil {
		return
	}
	edges := sc.cables(s.spot.Node, port)
	if edges == nil && s.peer != nil && s.Kind != alarm.BGP && s.Kind != alarm.LDP { // those two outlive a link
		edges = slices.Collect(sc.g.Edges(sc.g.Link(s.spot.ID, s.peer.ID)))
	}
	switch {
	case len(edges) == 1:
		s.circuit = sc.circuitOf(edges[0])
	case len(edges) > 1:
		s.peer = sc.spotOf(sc.g.Node(edges[0].Other(s.spot.ID)))
	case port != "":
		name := physical(port)
		if logicalPort.MatchString(name) {
			break
		}
		parent := spotKey{s.spot, "\x00" + name}
		if sc.byPort[parent] == nil {
			sc.byPort[parent] = sc.add(&circuit{ends: [2]*spot{s.spot}, ports: [2]string{parse.ParentPort(port)}})
		}
		s.circuit = sc.byPort[parent]
	}
	if port != "" {
		sc.byPort[key] = s.circuit
	}
}

// peerOf reads the far end from an alarm's peer or, as a management system gives it, from its texts.
func (sc *scene) peerOf(s *symptom) (*topology.Node, netip.Addr) {
	if a, err := netip.ParseAddr(s.Peer); err == nil {
		return sc.ownerOf(a), a
	} else if s.Peer != "" {
		return sc.g.Lookup(s.Peer), netip.Addr{}
	}
	for _, text := range []string{s.Object, s.Text} {
		if !mayHoldAddress(text) {
			continue
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || strings.ContainsRune(" =,;()[]", r) }) {
			if !mayHoldAddress(word) {
				continue
			}
			if a, err := netip.ParseAddr(strings.TrimRight(word, ".")); err == nil && sc.ownerOf(a) != s.spot.Node {
				return sc.ownerOf(a), a
			}
		}
	}
	return nil, netip.Addr{}
}

func mayHoldAddress(text string) bool {
	return strings.Count(text, ".") >= 3 || strings.Count(text, ":") >= 2
}

// sumUp dates a circuit by its middle alarm, which one wrong clock can't move, and drops those from long before.
func (c *circuit) sumUp() {
	onPort := func(s *symptom) bool {
		parent := parse.ParentPort(s.Port)
		return parent == s.Port || parent+".0" == s.Port || c.ports[c.side(s.spot)] == s.Port
	}
	isPortDown := func(s *symptom) bool { return s.Kind == alarm.Link && onPort(s) }
	if dating := only(c.symptoms, isPortDown); dating != nil {
		c.at = dating[len(dating)/2].RaisedAt
	} else if c.symptoms != nil {
		c.at = c.symptoms[len(c.symptoms)/2].RaisedAt
	}
	for _, s := range c.symptoms {
		if c.said[c.side(s.spot)] = true; s.portCut {
			c.whole, c.portDown = true, true
		}
		if onPort(s) && s.Kind != alarm.BGP && s.Kind != alarm.LDP {
			c.whole, c.flapping = true, c.flapping || s.Flapping
			c.portDown, c.unrouted = c.portDown || s.Kind == alarm.Link, c.unrouted || s.Kind == alarm.OSPF || s.Kind == alarm.ISIS
		}
	}
	c.symptoms = slices.DeleteFunc(c.symptoms, func(s *symptom) bool { return c.at.Sub(s.RaisedAt) > pollLag && !isPortDown(s) })
}

// burst returns the most circuits that failed together, the latest such if there are several, and when.
func burst(circuits []*circuit) (most []*circuit, at db.Time) {
	slices.SortStableFunc(circuits, func(a, b *circuit) int { return cmp.Compare(a.at, b.at) })
	from := 0
	for to, c := range circuits {
		for !near(circuits[from].at, c.at) {
			from++
		}
		if to+1-from >= len(most) {
			most, at = circuits[from:to+1], circuits[(from+to+1)/2].at
		}
	}
	return most, at
}

// own returns the device's last alarm of a kind from a while before a time until just after it, or nil.
func (s *spot) own(kind alarm.Kind, at db.Time, before time.Duration) *symptom {
	for _, own := range slices.Backward(s.symptoms) {
		if own.Kind == kind && at.Sub(own.RaisedAt) <= before && own.RaisedAt.Sub(at) <= together {
			return own
		}
	}
	return nil
}

// vanished reports whether the device was found unreachable because of something at that time.
func (s *spot) vanished(at db.Time) bool {
	return s.unreachable != nil && at.Sub(s.unreachable.RaisedAt) <= together && s.unreachable.RaisedAt.Sub(at) <= pollLag
}
