package insight

import (
	"cmp"
	"context"
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
)

const (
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

	Partial bool `json:"-"` // not every alarm was read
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
	a, err := q.analyse(ctx, query.At)
	if err != nil {
		return out, err
	}
	findings, noise, err := q.rank(ctx, a, chosen)
	if err != nil {
		return out, err
	}
	listed, older := splitByAge(findings, query.Since)
	out.Total, out.Older, out.OlderAlarms, out.Incidents = len(listed), len(older), alarmsOf(older), []Incident{}
	out.Alarms, out.Noise = alarmsOf(findings), map[alarm.Kind]int{}
	for _, s := range noise {
		out.Alarms++
		out.Noise[s.Kind]++
	}
	for _, f := range page(listed, query.Offset, query.Limit) {
		incident := q.describe(f)
		if err := q.examine(ctx, f, &incident, query.At); err != nil {
			return out, err
		}
		out.Incidents = append(out.Incidents, incident)
	}
	if len(findings)+len(noise) == 0 {
		q.doubtUnheard(chosen)
	}
	switch {
	case len(listed) > 0:
		top := q.describe(listed[0]).Summary
		if query.Offset == 0 && len(out.Incidents) > 0 {
			top = out.Incidents[0].Summary
		}
		out.Conclusion = q.say(i18n.M("%s That explains %d of %d alarms. Other incidents: %d.", top, len(listed[0].symptoms), out.Alarms, len(findings)-1))
		if a.cut {
			out.Conclusion = q.say(q.hedge(i18n.Msg{Literal: out.Conclusion}))
		}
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
	q.admitGaps(a.scene)
	out.Unknown, out.Partial = q.unknown, a.cut
	return out, nil
}

func alarmsOf(findings []*finding) (n int) {
	for _, f := range findings {
		n += len(f.symptoms)
	}
	return n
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
	if from == 0 && len(findings) > 0 {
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

// admitGaps names the devices whose alarms topology can say nothing about.
func (q *inquiry) admitGaps(sc *scene) {
	unlinked := only(sc.spots, func(s *spot) bool { return s.symptoms != nil && len(sc.g.Links(s.ID)) == 0 })
	if unlinked != nil {
		q.admit(i18n.M("No links are known for %d devices with alarms (%s), so theirs can't be tied to a neighbour's. Run `netx collect` or `netx import links`.", len(unlinked), some(namesOf(unlinked))))
	}
}

func namesOf(spots []*spot) []string {
	return distinct(each(spots, func(s *spot) string { return s.Name }))
}
