package insight

import (
	"context"
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/rbac"
)

// ShiftQuery asks for a handover.
type ShiftQuery struct {
	Selector string
	Since    db.Time
	Limit    int // of each list
}

// Shift is what the next operator needs to know.
type Shift struct {
	Conclusion string      `json:"conclusion"`
	Since      db.Time     `json:"since"`
	Open       Some[Issue] `json:"still_open"` // the likeliest cause first, whenever it began
	Broke      Some[Issue] `json:"broke"`      // in the shift, the newest first
	Recovered  Some[Issue] `json:"recovered"`
	Changed    Some[Entry] `json:"changed"`           // configurations, restarts and cutovers
	Slight     Some[Entry] `json:"other_open_alarms"` // that are in no incident, the gravest first
	Unknown    []string    `json:"unknown"`
}

// Some is the first items of a list.
type Some[T any] struct {
	Count int `json:"count"`
	Items []T `json:"items"`
}

func someOf[T, U any](all []T, limit int, f func(T) U) Some[U] {
	return Some[U]{len(all), each(clip.First(all, limit), f)}
}

// Issue is an incident in brief.
type Issue struct {
	ID           string         `json:"id"`
	Summary      string         `json:"summary"`
	Kind         CauseKind      `json:"kind"`
	Severity     alarm.Severity `json:"severity"`
	Since        db.Time        `json:"since"`
	Until        db.Time        `json:"recovered_at,omitzero"`
	AlarmCount   int            `json:"alarm_count"`
	Acknowledged bool           `json:"acknowledged,omitempty"`
	Expected     bool           `json:"expected,omitempty"`
}

// span is a finding, with when it began and, unless it is open, ended.
type span struct {
	*finding
	from, until db.Time
}

// ShiftReport sums up a period that ends now. The viewer must be allowed to read alarms.
func (s *Service) ShiftReport(ctx context.Context, v Viewer, query ShiftQuery) (out Shift, err error) {
	q, err := s.inquire(ctx, v)
	if err != nil {
		return out, err
	}
	chosen, err := q.choose(ctx, query.Selector)
	if err != nil {
		return out, err
	}
	a, err := q.analyse(ctx, 0)
	if err != nil {
		return out, err
	}
	findings, slight, err := q.rank(ctx, a, chosen)
	if err != nil {
		return out, err
	}
	recovered, err := q.recovered(ctx, a.scene, query.Since)
	if err != nil {
		return out, err
	}
	changed, err := q.happenings(ctx, chosen, TimelineQuery{From: query.Since, To: db.Now(), Types: []EntryType{ConfigEdit, EventLogged, CutoverStep}, onlyNotable: true})
	if err != nil {
		return out, err
	}
	open := each(findings, func(f *finding) span { return span{f, f.since(), 0} })
	if recovered = only(recovered, func(s span) bool { return s.touches(chosen) }); len(open)+len(slight)+len(recovered) == 0 {
		q.doubtUnheard(chosen)
	}
	broke := only(slices.Concat(open, recovered), func(s span) bool { return s.from >= query.Since })
	broke = sortedBy(broke, func(s span) int64 { return -int64(s.from) })
	slices.Reverse(slight)
	slight = sortedBy(slight, func(s *symptom) int64 { return -int64(s.Severity) })
	issue := func(s span) Issue {
		in := q.describe(s.finding)
		return Issue{in.ID, in.Summary, in.Cause.Kind, in.Severity, in.Since, s.until, in.AlarmCount, in.Acknowledged, in.Expected}
	}
	out = Shift{Since: query.Since, Open: someOf(open, query.Limit, issue), Broke: someOf(broke, query.Limit, issue), Recovered: someOf(recovered, query.Limit, issue),
		Changed: someOf(changed, query.Limit, func(e *Entry) Entry { return *e }),
		Slight: someOf(slight, query.Limit, func(s *symptom) Entry {
			return Entry{At: s.RaisedAt, Type: AlarmRaised, Device: s.spot.Name, Kind: string(s.Kind), Severity: s.Severity, Text: textOf(s.Outline)}
		})}
	conclusion := i18n.M("Incidents still open: %d. Since %s, %d began and %d recovered. Changes: %d.", len(open), query.Since, len(broke), len(recovered), len(changed))
	if len(open) > 0 {
		conclusion = i18n.M("%s First: %s", conclusion, out.Open.Items[0].Summary)
	}
	q.admitGaps(a.scene)
	out.Conclusion, out.Unknown = q.say(q.hedge(conclusion)), q.unknown
	return out, q.addDetails(ctx, out.Changed.Items)
}

const (
	// longestEpisode ends an episode on a network that is never quiet.
	longestEpisode = 2 * time.Hour
	// MaxEpisodes is the most that one report explains.
	MaxEpisodes = 500
)

// recovered explains the alarms that cleared since a time, one episode at a time, and returns the last to end first.
// An alarm that is active again has not recovered.
func (q *inquiry) recovered(ctx context.Context, sc *scene, since db.Time) (spans []span, err error) {
	past, more, err := q.Alarms.Past(ctx, alarm.Scope{From: since, Limit: MaxEntries})
	if err != nil || len(past) == 0 {
		return nil, err
	}
	q.admitCut(more)
	flapping := map[string]bool{}
	for _, s := range sc.symptoms {
		if s.Flapping {
			flapping[s.Key] = true
		}
	}
	past = sortedBy(past, func(a *alarm.Outline) int64 { return -int64(a.RaisedAt) })
	from := past[len(past)-1].RaisedAt
	if q.windows, err = q.Alarms.Windows(ctx, min(from, db.Now().Add(-alarm.FlapWindow))); err != nil {
		return nil, err
	}
	changes, err := q.changes(ctx, q.network, from.Add(-together), db.Now(), q.Scopes.Has(rbac.ConfigRead))
	past = only(past, func(a *alarm.Outline) bool { return !flapping[a.Key] })
	for episodes := 0; len(past) > 0; episodes++ {
		if episodes == MaxEpisodes {
			q.admit(i18n.M("Alarms that were raised before %s and have cleared are not covered. Ask for a shorter period.", past[0].RaisedAt))
			break
		}
		n := 1
		for n < len(past) && near(past[n-1].RaisedAt, past[n].RaisedAt) && past[0].RaisedAt.Sub(past[n].RaisedAt) < longestEpisode {
			n++
		}
		for _, f := range sc.newScene(sc.fabric, past[:n], false).explain().rank(changes).findings {
			s := span{finding: f.finding, from: f.since()}
			for _, symptom := range f.symptoms {
				s.until = max(s.until, symptom.ClearedAt)
			}
			if !slices.ContainsFunc(f.circuits, func(c *circuit) bool { return sc.stillDown(c, s.until) }) {
				spans = append(spans, s)
			}
		}
		past = past[n:]
	}
	return sortedBy(spans, func(s span) int64 { return -int64(s.until) }), err
}

// stillDown reports whether a past circuit's cable has been in trouble without a break: only some of its alarms cleared.
func (sc *scene) stillDown(past *circuit, cleared db.Time) bool {
	now := sc.byEdge[past.edge]
	return now != nil && now.whole && now.at <= cleared
}

// Cut shortens each list.
func (s *Shift) Cut(limit int) {
	s.Open.Items, s.Broke.Items, s.Recovered.Items = clip.First(s.Open.Items, limit), clip.First(s.Broke.Items, limit), clip.First(s.Recovered.Items, limit)
	s.Changed.Items, s.Slight.Items = clip.First(s.Changed.Items, limit), clip.First(s.Slight.Items, limit)
}
