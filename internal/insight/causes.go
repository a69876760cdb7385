package insight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/rbac"
)

const (
	// MaxAlarms is the most alarms that one answer reads.
	MaxAlarms = 200_000
	// recent is how long before the latest incident another may have begun, and still be listed unasked.
	recent = 24 * time.Hour
	// storm is the fewest alarms with which an old incident is listed all the same.
	storm = 10
)

// CauseQuery asks for incidents.
type CauseQuery struct {
	Selector      string  // only those that these devices cause or suffer
	Since         db.Time // only those that began then or later; zero for the recent ones
	At            db.Time // as the alarms stood then; zero for now
	Offset, Limit int
}

// Causes is the current alarms, folded into incidents.
type Causes struct {
	Conclusion string     `json:"conclusion"`
	Incidents  []Incident `json:"incidents"` // the likeliest first
	Total      int        `json:"incident_count"`
	// Alarms are those of the chosen devices and of their incidents. Each is in an incident, in an older one, or noise.
	Alarms      int                `json:"alarm_count"`
	Older       int                `json:"older_incident_count,omitempty"`
	OlderAlarms int                `json:"older_alarm_count,omitempty"`
	Noise       map[alarm.Kind]int `json:"noise,omitempty"`
	Unknown     []string           `json:"unknown"`
}

// RootCauses explains the alarms. The viewer must be allowed to read them.
func (s *Service) RootCauses(ctx context.Context, v Viewer, query CauseQuery) (out Causes, err error) {
	q, err := s.inquire(ctx, v)
	if err != nil {
		return out, err
	}
	chosen, err := q.choose(ctx, query.Selector)
	if err != nil {
		return out, err
	}
	sc, findings, err := q.analyse(ctx, query.At)
	if err != nil {
		return out, err
	}
	findings = only(findings, func(f *finding) bool { return f.touches(chosen) })
	listed, older := splitByAge(findings, query.Since)
	out.Total, out.Older, out.OlderAlarms, out.Incidents = len(listed), len(older), alarmsOf(older), []Incident{}
	out.Alarms, out.Noise = alarmsOf(findings), map[alarm.Kind]int{}
	for _, s := range sc.slight(chosen) {
		out.Alarms++
		out.Noise[s.Kind]++
	}
	for _, f := range first(listed[min(query.Offset, len(listed)):], query.Limit) {
		incident := sc.describe(f)
		if err := sc.examine(ctx, f, &incident, query.At); err != nil {
			return out, err
		}
		out.Incidents = append(out.Incidents, incident)
	}
	switch {
	case len(listed) > 0:
		top := sc.describe(listed[0]).Summary
		if query.Offset == 0 && len(out.Incidents) > 0 {
			top = out.Incidents[0].Summary
		}
		out.Conclusion = q.say(i18n.M("%s That explains %d of %d alarms. Other incidents: %d.", top, len(listed[0].symptoms), out.Alarms, len(findings)-1))
	case out.Alarms > 0 || older != nil:
		out.Conclusion = q.say(q.hedge(i18n.M("No incident in this period. Alarms that are older or slight: %d.", out.Alarms)))
	case len(q.unknown) > 0:
		out.Conclusion = q.say(i18n.M("No alarm is known, which doesn't show that all is well: see unknown."))
	default:
		out.Conclusion = q.say(i18n.M("No alarms, and no link is known to be down."))
	}
	if older != nil {
		q.admit(i18n.M("%d older incidents are not listed. Give an earlier since, such as -1y, to see them.", len(older)))
	}
	sc.admitGaps()
	out.Unknown = q.unknown
	return out, nil
}

func alarmsOf(findings []*finding) (n int) {
	for _, f := range findings {
		n += len(f.symptoms)
	}
	return n
}

// slight returns the chosen devices' alarms that are in no finding that matters, oldest first.
func (sc *scene) slight(chosen *choice) []*symptom {
	return only(sc.symptoms, func(s *symptom) bool { return !s.matters && chosen.has(s.spot.Name) })
}

// splitByAge sets the old findings apart. Unless the caller says what is old, a storm larger than all that is
// recent never is, nor a grave fault of the network if all that is recent is slight.
func splitByAge(findings []*finding, since db.Time) (listed, older []*finding) {
	from, largest, allSlight := since, storm, true
	for _, f := range findings {
		if since == 0 && !f.local() {
			from = max(from, f.at.Add(-recent))
		}
	}
	if from == 0 && findings != nil {
		from = slices.MaxFunc(findings, func(a, b *finding) int { return cmp.Compare(a.at, b.at) }).at.Add(-recent)
	}
	for _, f := range findings {
		if f.at >= from {
			largest, allSlight = max(largest, len(f.symptoms)), allSlight && f.slight()
		}
	}
	for _, f := range findings {
		if f.at >= from || since == 0 && (len(f.symptoms) > largest || allSlight && !f.local() && !f.slight()) {
			listed = append(listed, f)
		} else {
			older = append(older, f)
		}
	}
	return listed, older
}

// active reads the alarms as they stood at a time, which is zero for now.
func (q *inquiry) active(ctx context.Context, at db.Time) ([]alarm.Alarm, error) {
	alarms, more, err := q.Alarms.Active(ctx, alarm.Scope{To: at, Limit: MaxAlarms})
	if err != nil {
		return nil, err
	}
	if at != 0 {
		past, morePast, err := q.Alarms.History(ctx, alarm.Scope{From: at, To: at, Limit: MaxAlarms})
		if err != nil {
			return nil, err
		}
		alarms, more = append(only(alarms, func(a alarm.Alarm) bool { return a.ClearedAt == 0 }), past...), more || morePast
		q.admit(i18n.M("Past alarms are placed on today's links."))
	}
	if more {
		q.admit(i18n.M("There are more than %d alarms, and the rest were not read.", MaxAlarms))
	}
	return alarms, q.admitFeeds(ctx)
}

// analyse explains the active alarms.
func (q *inquiry) analyse(ctx context.Context, at db.Time) (*scene, []*finding, error) {
	alarms, err := q.active(ctx, at)
	if err != nil {
		return nil, nil, err
	}
	sc := q.newScene(newFabric(q.g), alarms, at == 0)
	var changes []change
	if len(alarms) > 0 {
		changes, err = q.changes(ctx, sc.symptoms[0].RaisedAt.Add(-together), sc.symptoms[len(alarms)-1].RaisedAt.Add(2*together))
	}
	return sc, sc.explain(changes), err
}

// changes lists the changes of configuration in a period: those that devices logged, unless the stored
// configuration shows that nothing changed, and then those that collections found.
func (q *inquiry) changes(ctx context.Context, from, to db.Time) (changes []change, err error) {
	events, _, err := q.Alarms.Events(ctx, alarm.Scope{Kinds: []alarm.Kind{alarm.Config}, From: from, To: to})
	if err != nil {
		return nil, err
	}
	found, err := q.State.Changes(ctx, state.Period{Devices: q.fleet.Devices, Tables: []*parse.Table{state.Config}, From: from})
	if err != nil {
		return nil, err
	}
	differed, logging := map[string][]state.Change{}, map[*inventory.Device]bool{}
	for _, c := range found {
		differed[c.Device.ID] = append(differed[c.Device.ID], c)
	}
	for _, e := range events {
		logging[q.device(q.nodeOf(e.Origin))] = true
	}
	delete(logging, nil)
	statuses, err := q.State.Statuses(ctx, state.Config, state.Query{Devices: slices.Collect(maps.Keys(logging))})
	stored := map[string]state.Status{}
	for _, s := range statuses {
		stored[s.Device.ID] = s
	}
	for _, e := range events {
		c := change{node: q.nodeOf(e.Origin), from: e.At, to: e.At, logged: cmp.Or(e.Cause, e.EventType)}
		s, own := stored[c.node.DeviceID], differed[c.node.DeviceID]
		switch {
		case s.CollectedAt <= e.At, slices.ContainsFunc(own, func(d state.Change) bool { return e.At.Sub(d.At) <= together }):
		case s.ChangedAt < e.At.Add(-together):
			continue
		case s.ChangedAt > e.At:
			c.firstRead = s.ChangedAt
		}
		changes = append(changes, c)
	}
	for _, c := range found {
		if q.Scopes.Has(rbac.ConfigRead) {
			changes = append(changes, change{node: q.g.OfDevice(c.Device.ID), from: c.Since, to: c.At})
		}
	}
	return changes, err
}

// admitGaps names the devices whose alarms topology can say nothing about.
func (sc *scene) admitGaps() {
	unlinked := only(sc.spots, func(s *spot) bool { return s.symptoms != nil && len(sc.g.Links(s.ID)) == 0 })
	if unlinked != nil {
		sc.admit(i18n.M("No links are known for %d devices with alarms (%s), so theirs can't be tied to a neighbour's. Run `netx collect` or `netx import links`.", len(unlinked), some(namesOf(unlinked))))
	}
}

func namesOf(spots []*spot) []string {
	names := each(spots, func(s *spot) string { return s.Name })
	slices.Sort(names)
	return slices.Compact(names)
}
