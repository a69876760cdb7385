package insight

import (
	"slices"

	"netx/internal/alarm"
	"netx/internal/db"
)

// CauseKind is what sort of fault an incident is.
type CauseKind string

// The kinds.
const (
	SitePower     CauseKind = "site_power"
	DeviceDown    CauseKind = "device_down"
	CardFailure   CauseKind = "card_failure"
	ConfigChange  CauseKind = "config_change"
	LinkDown      CauseKind = "link_down"
	PortFlapping  CauseKind = "port_flapping"
	AdjacencyDown CauseKind = "adjacency_down" // over a link whose ports are up
	Unreachable   CauseKind = "unreachable"    // though no neighbour has lost it
	SessionDown   CauseKind = "session_down"
	PortDown      CauseKind = "port_down" // whose far end is unknown
	Equipment     CauseKind = "equipment" // any other grave alarm
)

// Confidence is how well the evidence singles out a cause.
type Confidence string

// The levels.
const (
	High   Confidence = "high"   // independent reports agree
	Medium Confidence = "medium" // it fits best, but a report that would confirm it is missing
	Low    Confidence = "low"    // another cause fits as well
)

// finding is a fault, with what it explains.
type finding struct {
	index      int // among the scene's
	kind       CauseKind
	confidence Confidence
	at         db.Time
	spots      []*spot // where the cause is
	circuits   []*circuit
	symptoms   []*symptom
	cutOff     []*spot
	lost       bool     // its spots are down
	proof      *symptom // a power or hardware alarm that names the cause
	change     *change
	effect     *finding       // what it was taken for before the change was blamed
	severity   alarm.Severity // of its gravest alarm
}

// open starts a finding.
func (sc *scene) open(kind CauseKind, confidence Confidence, at db.Time, spots ...*spot) *finding {
	f := &finding{index: len(sc.findings), kind: kind, confidence: confidence, at: at, spots: spots}
	sc.findings = append(sc.findings, f)
	return f
}

func (f *finding) take(s *symptom) {
	if s != nil && !s.taken {
		s.taken, f.symptoms, f.severity = true, append(f.symptoms, s), max(f.severity, s.Severity)
	}
}

func (f *finding) claim(c *circuit) {
	c.finding, f.circuits = f, append(f.circuits, c)
	for _, s := range c.symptoms {
		f.take(s)
	}
	for _, end := range c.ends {
		if end != nil && (end.findings == nil || end.findings[len(end.findings)-1] != f) {
			end.findings = append(end.findings, f)
		}
	}
}

// explain folds the alarms into findings. Each step takes what it explains from the steps after it, so the widest causes go first.
func (sc *scene) explain() *scene {
	sc.findDead()
	sc.findCards()
	sc.findLinks()
	sc.findCutOff()
	sc.findUnreachable()
	sc.follow()
	sc.findRest()
	sc.byPort, sc.powerAlarms = nil, nil // they are large, and only the steps need them
	return sc
}

// local reports whether nothing shows the fault to reach past one device's ports, sessions or parts.
func (f *finding) local() bool {
	switch f.kind {
	case SessionDown, PortDown, Equipment:
		return true
	case PortFlapping, ConfigChange:
		return !f.lost && len(f.symptoms) < 3 && !slices.ContainsFunc(f.circuits, func(c *circuit) bool { return c.edge != nil })
	}
	return false
}

// slight reports whether its sources call it less than major.
func (f *finding) slight() bool { return f.severity != alarm.Unknown && f.severity < alarm.Major }

// matters is false for noise: a local fault that no source calls grave.
func (f *finding) matters() bool {
	return !f.local() || f.kind == PortFlapping || f.severity >= alarm.Major || f.severity == alarm.Unknown && f.kind != Equipment
}

func (f *finding) all(is func(*symptom) bool) bool {
	return f.symptoms != nil && !slices.ContainsFunc(f.symptoms, func(s *symptom) bool { return !is(s) })
}

func (f *finding) acknowledged() bool { return f.all(func(s *symptom) bool { return s.Acked }) }

// since is when the first alarm that is dated believably was raised.
func (f *finding) since() db.Time {
	since := f.at
	for _, s := range f.symptoms {
		if near(s.RaisedAt, f.at) {
			since = min(since, s.RaisedAt)
		}
	}
	return since
}

// touches reports whether a chosen device is its cause, or suffers from it.
func (f *finding) touches(c *choice) bool {
	has := func(s *spot) bool { return c.has(s.Name) }
	return c.all || slices.ContainsFunc(f.spots, has) || slices.ContainsFunc(f.cutOff, has) || slices.ContainsFunc(f.symptoms, func(s *symptom) bool { return has(s.spot) })
}
