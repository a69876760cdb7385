package insight

import (
	"cmp"
	"context"
	"math"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/state"
	"netx/rbac"
)

const (
	// MaxAlarms is the most alarms that one analysis reads.
	MaxAlarms = 200_000
	// keptFor is how long an analysis that nobody asks for stays in memory.
	keptFor = time.Minute
)

// analysis is the alarms of one moment, explained. That of the present serves all viewers, so whatever depends on one
// is left to the inquiry: words, maintenance windows, the health of the feeds, and which ranking it may see.
type analysis struct {
	*scene
	cut bool // not every alarm was read

	// A ranking that also blames the changes that only stored configurations show is kept apart from one that doesn't.
	rankings, rankingsWithConfig shared[int64, *ranking] // by the revision of the collected state
}

// basis is all that the present analysis is a function of, apart from the time.
type basis struct {
	network
	faults int64 // the revision of alarm.FaultTopic
}

const forever = db.Time(math.MaxInt64)

func (s *Service) alarmLimit() int { return cmp.Or(s.maxAlarms, MaxAlarms) }

// present explains the active alarms, unless that has been done since they or the network last changed.
func (s *Service) present(ctx context.Context) (*analysis, error) {
	defer s.analyses.keepFor(keptFor)
	return s.analyses.get(func() (b basis, err error) {
		if b.network, err = s.readNetwork(ctx); err == nil {
			b.faults, err = db.Revision(ctx, s.DB, alarm.FaultTopic)
		}
		return b, err
	}, func(b basis) (*analysis, db.Time, error) {
		until := forever
		alarms, cut, err := s.Alarms.Active(ctx, s.alarmLimit())
		if err != nil {
			return nil, 0, err
		}
		for _, a := range alarms {
			if a.Flapping {
				until = min(until, a.FlappingUntil)
			}
		}
		return &analysis{scene: b.newScene(newFabric(b.g), alarms, true).explain(), cut: cut}, until, nil
	})
}

// past explains the alarms as they stood at a time.
func (q *inquiry) past(ctx context.Context, at db.Time) (*analysis, error) {
	current, more, err := q.Alarms.Raised(ctx, alarm.Scope{To: at, Limit: q.alarmLimit()})
	if err != nil {
		return nil, err
	}
	cleared, moreCleared, err := q.Alarms.Past(ctx, alarm.Scope{From: at, To: at, Limit: q.alarmLimit()})
	if err != nil {
		return nil, err
	}
	q.admit(i18n.M("Past alarms are placed on today's links."))
	return &analysis{scene: q.newScene(newFabric(q.g), append(current, cleared...), false).explain(), cut: more || moreCleared}, nil
}

// analyse explains the alarms as they stood at a time, which is zero for now, and admits what they may lack.
// The inquiry goes on in the analysis's network, which may be newer than its own.
func (q *inquiry) analyse(ctx context.Context, at db.Time) (a *analysis, err error) {
	if at == 0 {
		a, err = q.present(ctx)
	} else {
		a, err = q.past(ctx, at)
	}
	if err != nil {
		return nil, err
	}
	if q.network = a.network; a.cut {
		q.doubt(i18n.M("There are more than %d alarms, and the rest were not read.", q.alarmLimit()))
	}
	return a, q.admitFeeds(ctx)
}

// rank gives the chosen devices' findings in the viewer's order, and their alarms that are in none.
func (q *inquiry) rank(ctx context.Context, a *analysis, chosen *choice) (findings []*finding, noise []*symptom, err error) {
	if len(a.symptoms) == 0 {
		findings, noise = q.view(a.rank(nil), chosen)
		return findings, noise, nil
	}
	from, to := a.symptoms[0].RaisedAt, a.symptoms[len(a.symptoms)-1].RaisedAt
	withConfig, rankings := q.Scopes.Has(rbac.ConfigRead), &a.rankings
	if withConfig {
		rankings = &a.rankingsWithConfig
	}
	r, err := rankings.get(func() (int64, error) { return db.Revision(ctx, q.DB, state.Topic) }, func(int64) (*ranking, db.Time, error) {
		changes, err := q.changes(ctx, a.network, from.Add(-together), to.Add(2*together), withConfig)
		return a.rank(changes), forever, err
	})
	if err != nil {
		return nil, nil, err
	}
	if q.windows, err = q.Alarms.Windows(ctx, from); err != nil {
		return nil, nil, err
	}
	findings, noise = q.view(r, chosen)
	return findings, noise, nil
}
