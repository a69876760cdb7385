package insight

import (
	"slices"
	"strings"

	"netx/internal/alarm"
)

// slotOf is what the ports of one card share: their name up to its last number. It is empty for a port with one number.
func slotOf(port string) string {
	key := physical(port)
	return key[:max(strings.LastIndexByte(key, '/'), 0)]
}

// findCards finds the devices that lost several ports at once: with a hardware alarm, or most of one slot.
func (sc *scene) findCards() {
	for _, s := range sc.spots {
		if s.lostTo != nil {
			continue
		}
		failed, at := burst(only(s.circuits, func(c *circuit) bool { return c.finding == nil && c.whole && !c.flapping }))
		if failed == nil {
			continue
		}
		confidence, proof := High, s.own(alarm.Hardware, at, together)
		if proof == nil {
			confidence, failed = Medium, sc.wholeSlot(s, failed)
		} else if len(failed) == 1 {
			confidence = Medium
		}
		if failed == nil {
			continue
		}
		f := sc.open(CardFailure, confidence, at, s)
		f.proof = proof
		f.take(proof)
		for _, c := range failed {
			f.claim(c)
		}
	}
}

// wholeSlot returns the failed circuits of a slot that has lost nearly all of them, or nil.
func (sc *scene) wholeSlot(s *spot, failed []*circuit) (best []*circuit) {
	if len(failed) < 2 {
		return nil
	}
	bySlot, working := map[string][]*circuit{}, map[string]int{}
	var fullest string
	for _, c := range failed {
		if slot := slotOf(c.ports[c.side(s)]); slot != "" {
			if bySlot[slot] = append(bySlot[slot], c); len(bySlot[slot]) > len(best) {
				best, fullest = bySlot[slot], slot
			}
		}
	}
	for e := range sc.g.EdgesAt(s.ID) {
		if sc.byEdge[e] == nil {
			working[slotOf(e.Port(s.ID).Name)]++
		}
	}
	// Cables to one neighbour share a duct, and two ports say little about a device that has no others.
	scattered := slices.ContainsFunc(best, func(c *circuit) bool { return c.edge == nil || c.far(s) != best[0].far(s) })
	cabled := len(only(best, func(c *circuit) bool { return c.edge != nil }))
	if scattered && 3*working[fullest] <= len(best) && (len(best) > 3 || cabled > 2 || cabled == 2 && len(working) > 0) &&
		slices.ContainsFunc(best, func(c *circuit) bool { return c.portDown }) {
		return best
	}
	return nil
}

// findLinks makes a finding of each circuit that is left. Those between the same two devices that failed together are one.
func (sc *scene) findLinks() {
	type pair struct {
		ends [2]*spot
		kind CauseKind
	}
	last := map[pair]*finding{}
	for _, c := range sc.circuits {
		if c.finding != nil {
			continue
		}
		key, confidence := pair{c.ends, LinkDown}, Medium
		switch {
		case c.flapping:
			key.kind, confidence = PortFlapping, High
		case !c.whole, c.edge == nil && !c.portDown:
			continue // its alarms may yet follow from something else
		case c.edge == nil:
			key.kind = PortDown
		case c.portDown && c.said[0] && c.said[1]:
			confidence = High
		case len(c.symptoms) < 2:
			confidence = Low
		}
		f := last[key]
		if f == nil || !near(f.at, c.at) {
			f = sc.open(key.kind, confidence, c.at, only(c.ends[:], func(s *spot) bool { return s != nil })...)
			last[key] = f
		}
		f.claim(c)
	}
}
