package insight

import (
	"cmp"
	"slices"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
)

// follow gives each alarm that is left to the finding that it follows from, if there is one.
func (sc *scene) follow() {
	for _, s := range sc.symptoms {
		if s.taken {
			continue
		}
		if f := sc.causeOf(s); f != nil {
			f.take(s)
		}
	}
}

func (sc *scene) causeOf(s *symptom) *finding {
	traffic := s.isLoss() || s.Kind == alarm.Other || s.Kind == alarm.Clock
	if s.Kind == alarm.Unreachable {
		return s.spot.lostTo
	}
	for _, end := range []*spot{s.spot, s.peer} {
		if end == nil || end.lostTo == nil {
			continue
		}
		f := end.lostTo
		if lag := s.RaisedAt.Sub(f.at); lag >= -together && (traffic && (lag <= pollLag || end == s.peer) || f.kind == SitePower && s.Kind == alarm.Power) {
			return f
		}
	}
	if s.Kind == alarm.Optics && s.Port != "" { // light that faded before the link failed is part of the story
		if f := s.spot.findingAt(s.Port); f != nil {
			return f
		}
	}
	var nearest *finding
	for _, f := range s.spot.findings {
		var fits bool
		switch {
		case !near(s.RaisedAt, f.at):
		case s.Kind == alarm.Hardware:
			fits = f.kind == CardFailure && f.spots[0] == s.spot
		case s.peer != nil:
			fits = slices.Contains(s.peer.findings, f)
		case s.circuit == nil: // with no port or peer to go by, it must come with the device's own alarms of that fault
			fits = traffic && slices.ContainsFunc(f.circuits, func(c *circuit) bool {
				return slices.ContainsFunc(c.symptoms, func(o *symptom) bool {
					return o.spot == s.spot && s.RaisedAt.Sub(o.RaisedAt) >= -5*time.Second && s.RaisedAt.Sub(o.RaisedAt) <= holdTime
				})
			})
		}
		if fits && (nearest == nil || s.RaisedAt.Sub(f.at).Abs() < s.RaisedAt.Sub(nearest.at).Abs()) {
			nearest = f
		}
	}
	return nearest
}

// findingAt is the first finding that has claimed a circuit on a port, or nil. Call it once the circuits are claimed.
func (s *spot) findingAt(port string) *finding {
	if s.claimed == nil {
		s.claimed = map[string]*finding{}
		for _, c := range slices.Backward(s.circuits) {
			if c.finding != nil {
				s.claimed[physical(c.ports[c.side(s)])] = c.finding
			}
		}
	}
	return s.claimed[physical(port)]
}

// holdTime is the longest that a session usually outlives its path.
const holdTime = 3 * time.Minute

// findRest groups the alarms that follow from nothing: sessions by the end that lost the most, power by site, and others by device.
func (sc *scene) findRest() {
	left := only(sc.symptoms, func(s *symptom) bool { return !s.taken })
	far := func(s *symptom) *spot {
		if s.circuit != nil && s.peer == nil {
			return s.circuit.far(s.spot)
		}
		return s.peer
	}
	losses := map[*spot]int{}
	for _, s := range left {
		if s.isLoss() {
			losses[s.spot]++
			losses[far(s)]++
		}
	}
	type group struct {
		spot *spot
		site string
		kind alarm.Kind
	}
	last, size := make(map[group]*finding, len(left)), sc.fabric.sites
	for _, s := range left {
		key, kind, other := group{spot: s.spot, kind: s.Kind}, Equipment, far(s)
		switch {
		case s.isLoss() && (other != nil || s.Kind != alarm.Link):
			if key.kind, kind = "", SessionDown; other != nil && cmp.Or(losses[other]-losses[s.spot], int(s.spot.ID-other.ID)) > 0 {
				key.spot = other
			}
		case s.Kind == alarm.Link:
			kind = PortDown
		case s.Kind == alarm.Power && s.spot.Site() != "" && sc.sitePowerAlarms(s, size[s.spot.Site()]):
			key.spot, key.site, kind = nil, s.spot.Site(), SitePower
		}
		f := last[key]
		if f == nil || !near(f.at, s.RaisedAt) {
			f = sc.open(kind, Medium, s.RaisedAt, cmp.Or(key.spot, s.spot))
			last[key] = f
		}
		if f.take(s); kind == SitePower && !slices.Contains(f.spots, s.spot) {
			f.spots, f.proof = append(f.spots, s.spot), s
		}
	}
	for _, f := range sc.findings { // sessions between just two devices belong to both
		if f.kind != SessionDown {
			continue
		}
		s := f.symptoms[0]
		if ends := []*spot{s.spot, far(s)}; ends[1] != nil && f.all(func(o *symptom) bool { return slices.Contains(ends, o.spot) && slices.Contains(ends, far(o)) }) {
			f.spots = ends
		}
	}
}

// sitePowerAlarms reports whether most of a site, and more than one device, raised a power alarm with this one.
func (sc *scene) sitePowerAlarms(s *symptom, size int) bool {
	if sc.powerAlarms == nil {
		sc.powerAlarms = map[string][]*symptom{}
		for _, o := range sc.symptoms {
			if o.Kind == alarm.Power {
				sc.powerAlarms[o.spot.Site()] = append(sc.powerAlarms[o.spot.Site()], o)
			}
		}
	}
	all, devices := sc.powerAlarms[s.spot.Site()], map[*spot]bool{}
	from, _ := slices.BinarySearchFunc(all, s.RaisedAt.Add(-together), func(o *symptom, at db.Time) int { return cmp.Compare(o.RaisedAt, at) })
	for _, o := range all[from:] {
		if devices[o.spot] = true; !near(o.RaisedAt, s.RaisedAt) {
			break
		} else if len(devices) > max(1, size/2) {
			return true
		}
	}
	return false
}
