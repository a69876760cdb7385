package insight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/topology"
)

// change is a change to a device's configuration, made between two times.
type change struct {
	node     *topology.Node
	from, to db.Time
	logged   string // what the device logged, if it did
	// firstRead is set if netx first read the configuration only afterwards, and so can't tell whether anything changed.
	firstRead db.Time
}

// Some routers log a change only when the operator leaves configuration mode, so it may be dated after its alarms.
const (
	changeLead = 5 * time.Minute
	changeLag  = time.Minute
	clockSlack = 3 * time.Minute // more on each side, where the alarms are dated by other devices
)

// changes lists the changes of configuration in a period: those that devices logged, unless the stored
// configuration shows that nothing changed, and then, if withFound, those that collections found.
func (s *Service) changes(ctx context.Context, w network, from, to db.Time, withFound bool) (changes []change, err error) {
	events, _, err := s.Alarms.Events(ctx, alarm.Scope{Kinds: []alarm.Kind{alarm.Config}, From: from, To: to})
	if err != nil {
		return nil, err
	}
	found, err := s.State.Changes(ctx, state.Period{Devices: w.fleet.Devices, Tables: []*parse.Table{state.Config}, From: from})
	if err != nil {
		return nil, err
	}
	differed, logging := map[string][]state.Change{}, map[*inventory.Device]bool{}
	for _, c := range found {
		differed[c.Device.ID] = append(differed[c.Device.ID], c)
	}
	for _, e := range events {
		logging[w.device(w.nodeOf(&e.Origin))] = true
	}
	delete(logging, nil)
	statuses, err := s.State.Statuses(ctx, state.Config, state.Query{Devices: slices.Collect(maps.Keys(logging))})
	stored := map[string]state.Status{}
	for _, status := range statuses {
		stored[status.Device.ID] = status
	}
	for _, e := range events {
		c := change{node: w.nodeOf(&e.Origin), from: e.At, to: e.At, logged: cmp.Or(e.Cause, e.EventType)}
		status, own := stored[c.node.DeviceID], differed[c.node.DeviceID]
		switch {
		case status.CollectedAt <= e.At, slices.ContainsFunc(own, func(d state.Change) bool { return e.At.Sub(d.At) <= together }):
		case status.ChangedAt < e.At.Add(-together):
			continue
		case status.ChangedAt > e.At:
			c.firstRead = status.ChangedAt
		}
		changes = append(changes, c)
	}
	for _, c := range found {
		if withFound {
			changes = append(changes, change{node: w.g.OfDevice(c.Device.ID), from: c.Since, to: c.At})
		}
	}
	return changes, err
}

// blame returns the findings, with the faults that began on a device just after its configuration changed folded into one.
func (sc *scene) blame(changes []change) []*finding {
	bySpot := map[*spot][]*change{}
	for i, c := range changes {
		if s := sc.byNode[c.node]; s != nil && c.to.Sub(c.from) <= 2*together {
			bySpot[s] = append(bySpot[s], &changes[i])
		}
	}
	findings, blamed := make([]*finding, 0, len(sc.findings)), map[*spot]*finding{}
	for _, f := range sc.findings {
		switch s, c := f.culprit(bySpot); {
		case s == nil:
			findings = append(findings, f)
		case blamed[s] != nil && near(blamed[s].at, f.at):
			blamed[s].absorb(f)
		default:
			blamed[s] = &finding{index: f.index, kind: ConfigChange, confidence: Medium, at: f.at, spots: []*spot{s}, change: c, effect: f}
			blamed[s].absorb(f)
			findings = append(findings, blamed[s])
		}
	}
	return findings
}

func (f *finding) absorb(other *finding) {
	f.circuits, f.symptoms, f.cutOff = append(f.circuits, other.circuits...), append(f.symptoms, other.symptoms...), append(f.cutOff, other.cutOff...)
	f.lost, f.severity = f.lost || other.lost, max(f.severity, other.severity)
}

// culprit is the device and the change that the fault followed, or nil.
func (f *finding) culprit(changes map[*spot][]*change) (*spot, *change) {
	if f.proof != nil || f.kind == Equipment || f.kind == SitePower || f.kind == PortFlapping || len(f.spots) > 2 {
		return nil, nil
	}
	suspects := f.spots
	if f.lost && len(f.witnesses()) == 1 { // the one that tells of it may have caused it
		suspects = slices.Concat(suspects, f.witnesses())
	}
	for _, s := range suspects {
		if i := slices.IndexFunc(changes[s], func(c *change) bool { return f.follows(s, c) }); i >= 0 {
			return s, changes[s][i]
		}
	}
	return nil, nil
}

// follows is false for a fault that came only after netx had met the device, changed already and still well.
func (f *finding) follows(s *spot, c *change) bool {
	at, slack := f.at, clockSlack
	for _, own := range f.symptoms {
		if own.spot == s && own.isLoss() && (slack > 0 || own.RaisedAt < at) {
			at, slack = own.RaisedAt, 0
		}
	}
	return at.Sub(c.to) <= changeLead+slack && c.from.Sub(at) <= changeLag+slack && (c.firstRead == 0 || c.firstRead > at)
}
