package insight

import (
	"slices"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/topology"
)

// suspect is a device that its neighbours have lost, and that has said nothing of it.
type suspect struct {
	*spot
	at        db.Time
	accusers  []*circuit
	witnesses int // neighbours that lost it
	behind    int // neighbours that vanished with it
	quiet     int // neighbours that noticed nothing
}

// suspect weighs the evidence that a device is down, and returns nil if it isn't.
func (sc *scene) suspect(s *spot) *suspect {
	d := &suspect{spot: s}
	d.accusers, d.at = burst(only(s.circuits, func(c *circuit) bool {
		return c.edge != nil && !c.flapping && !c.said[c.side(s)] && (c.said[1-c.side(s)] || s.dark)
	}))
	if d.accusers == nil {
		return nil
	}
	accusing := map[*spot]bool{}
	for _, c := range d.accusers {
		accusing[c.far(s)] = true
	}
	d.witnesses = len(accusing)
	for _, l := range sc.g.Links(s.ID) {
		n := sc.g.Node(l.Peer)
		switch far := sc.byNode[n]; {
		case accusing[far]:
		case far != nil && far.vanished(d.at):
			d.behind++
		case slices.ContainsFunc(slices.Collect(sc.g.Edges(l)), func(e *topology.Edge) bool { return sc.byEdge[e] == nil && couldReport(n, e) }):
			d.quiet++
		}
	}
	spoke := len(only(s.symptoms, func(own *symptom) bool { return own.isLoss() && d.at.Sub(own.RaisedAt) <= together }))
	missed := s.vanished(d.at) || slices.ContainsFunc(s.missedAt, func(at db.Time) bool { return near(at, d.at) })
	switch signs := d.witnesses + d.behind; {
	case spoke > 0 && (!s.vanished(d.at) || d.witnesses <= spoke):
	case missed && 2*signs >= d.quiet, signs >= 2 && signs >= d.quiet:
		return d
	}
	return nil
}

// couldReport is false for a host or a stranger, which only LLDP has named.
func couldReport(n *topology.Node, e *topology.Edge) bool {
	return n.DeviceID != "" || n.NMSID != "" || e.Evidence&topology.FromFile != 0
}

// findDead finds the devices that are down, alone or with their site.
func (sc *scene) findDead() {
	var suspects []*suspect
	bySpot := map[*spot]*suspect{}
	for _, s := range sc.spots {
		if d := sc.suspect(s); d != nil {
			suspects, bySpot[s] = append(suspects, d), d
		}
	}
	for _, d := range suspects {
		d.dark = true
	}
	sc.findSites(suspects, bySpot)
	for _, d := range suspects {
		if d.lostTo != nil {
			continue
		}
		power, card := d.own(alarm.Power, d.at, together), d.own(alarm.Hardware, d.at, together)
		f := sc.open(DeviceDown, Medium, d.at, d.spot)
		switch lone := len(d.accusers) == 1 && d.quiet == 0; {
		case card != nil:
			f.kind, f.proof = CardFailure, card
		case power != nil, d.witnesses >= 2 && d.vanished(d.at), d.witnesses >= 3:
			f.confidence, f.proof = High, power
		case lone && d.behind > 0: // from one side, a cut cable and a dead device look the same
			f.kind, f.confidence, f.spots = LinkDown, Low, d.accusers[0].ends[:]
			f.claim(d.accusers[0])
			continue
		case lone:
			f.confidence = Low
		}
		f.lose(d.spot)
	}
}

// lose counts a device as down, and its circuits as down because of that.
func (f *finding) lose(s *spot) {
	s.lostTo, s.dark, f.lost = f, true, true
	f.take(f.proof)
	for _, c := range s.circuits {
		if c.finding == nil && f.at.Sub(c.at) <= together {
			f.claim(c)
		}
	}
}

// findSites finds devices that went dark together for want of power.
func (sc *scene) findSites(suspects []*suspect, bySpot map[*spot]*suspect) {
	if suspects == nil {
		return
	}
	size, dark, weighed := sc.fabric.sites, map[string][]*spot{}, map[*spot]bool{}
	for _, s := range sc.spots {
		if s.dark {
			dark[s.Site()] = append(dark[s.Site()], s)
		}
	}
	for _, d := range suspects {
		if weighed[d.spot] {
			continue
		}
		site := d.Site()
		with := func(s *spot) bool {
			return s != nil && !weighed[s] && s.Site() == site && (s.vanished(d.at) || bySpot[s] != nil && near(bySpot[s].at, d.at))
		}
		most := func(spots []*spot) bool { return site != "" && 10*len(spots) >= 7*size[site] }
		members := []*spot{d.spot}
		if most(dark[site]) {
			members = only(dark[site], with)
		}
		for _, s := range members {
			weighed[s] = true
		}
		for i := 0; i < len(members); i++ {
			for _, l := range sc.g.Links(members[i].ID) {
				if s := sc.byNode[sc.g.Node(l.Peer)]; with(s) {
					weighed[s], members = true, append(members, s)
				}
			}
		}
		var proof *symptom
		failed := only(members, func(s *spot) bool {
			power := s.own(alarm.Power, d.at, batteryLife)
			if power != nil {
				proof = power
			}
			return power != nil || bySpot[s] != nil
		})
		if len(failed) < 2 || proof == nil && !most(members) {
			continue
		}
		if most(members) {
			failed = members
		}
		f := sc.open(SitePower, Medium, d.at, failed...)
		if f.proof = proof; proof != nil {
			f.confidence = High
		}
		for _, s := range failed {
			f.lose(s)
			f.take(s.own(alarm.Power, d.at, batteryLife))
		}
	}
}

// outage is what the alarms show to be down.
func (sc *scene) outage() outage {
	out := newOutage()
	for _, c := range sc.circuits {
		if c.edge != nil && (c.portDown || c.unrouted) {
			out.edges[c.edge] = true
		}
	}
	for _, f := range sc.findings {
		for _, s := range f.spots {
			if f.lost && s.ID != 0 {
				out.nodes[s.ID] = true
			}
		}
	}
	return out
}

// findCutOff gives each device that has no way left to the core to the latest fault beside its part of the network.
func (sc *scene) findCutOff() {
	out := sc.outage()
	if len(out.edges)+len(out.nodes) == 0 {
		return
	}
	served := sc.fabric.reach(out).served
	for _, f := range sortedBy(sc.findings, func(f *finding) int64 { return -int64(f.at) }) {
		var queue []*spot
		enter := func(n *topology.Node) {
			s := sc.byNode[n]
			if n.ID == 0 || served[n.ID] && (s == nil || !s.vanished(f.at)) {
				return
			}
			if s = sc.spotOf(n); s.lostTo == nil && (s.unreachable == nil || f.at.Sub(s.unreachable.RaisedAt) <= together) {
				s.lostTo, f.cutOff, queue = f, append(f.cutOff, s), append(queue, s)
			}
		}
		if f.lost {
			queue = slices.Clone(f.spots)
		}
		for _, c := range f.circuits {
			if out.edges[c.edge] {
				enter(c.ends[0].Node)
				enter(c.ends[1].Node)
			}
		}
		for i := 0; i < len(queue); i++ {
			for e := range sc.g.EdgesAt(queue[i].ID) {
				if c := sc.byEdge[e]; !out.edges[e] || c.finding == f {
					enter(sc.g.Node(e.Other(queue[i].ID)))
				}
			}
		}
	}
}

// findUnreachable gathers the devices that don't answer for no reason that the network shows. Many at once
// point to the way from the poller to them.
func (sc *scene) findUnreachable() {
	const many = 3
	left := only(sc.symptoms, func(s *symptom) bool { return s == s.spot.unreachable && s.spot.lostTo == nil })
	for len(left) > 0 {
		n := 1
		for n < len(left) && near(left[n-1].RaisedAt, left[n].RaisedAt) {
			n++
		}
		size := n
		if n < many {
			size = 1
		}
		for group := range slices.Chunk(left[:n], size) {
			f := sc.open(Unreachable, Low, group[len(group)/2].RaisedAt)
			for _, s := range group {
				s.spot.lostTo, f.spots = f, append(f.spots, s.spot)
				f.take(s)
			}
		}
		left = left[n:]
	}
}
