package insight

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"netx/internal/db"
)

// ranking is a scene's findings that matter, best first, and the alarms that are in none of them, oldest first.
// It never changes.
type ranking struct {
	findings []scored
	noise    []*symptom
}

type scored struct {
	*finding
	score float64
}

func (sc *scene) rank(changes []change) *ranking {
	findings := sc.blame(changes)
	var latest, lastSlight db.Time
	for _, f := range findings {
		if latest = max(latest, f.at); f.slight() && !f.local() {
			lastSlight = max(lastSlight, f.at)
		}
	}
	r, matters := &ranking{}, make([]bool, len(sc.symptoms))
	for _, f := range only(findings, (*finding).matters) {
		at := f.at
		if !f.slight() && !f.local() { // being older never puts it behind a slight one
			at = max(at, lastSlight)
		}
		r.findings = append(r.findings, scored{f, f.weigh(latest.Sub(at))})
		for _, s := range f.symptoms {
			matters[s.index] = true
		}
	}
	slices.SortFunc(r.findings, bestFirst)
	r.noise = only(sc.symptoms, func(s *symptom) bool { return !matters[s.index] })
	return r
}

func bestFirst(a, b scored) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(b.severity, a.severity), strings.Compare(a.spots[0].Name, b.spots[0].Name), a.index-b.index)
}

var kindWeights = map[CauseKind]float64{SitePower: 6, DeviceDown: 5, CardFailure: 5, ConfigChange: 4.5, LinkDown: 4, PortFlapping: 4, Unreachable: 2}

// knownOf is what a finding loses for being acknowledged or expected.
const knownOf = 3

// weigh scores a finding. A point is worth twice the alarms.
func (f *finding) weigh(age time.Duration) float64 {
	doublings := func(n float64) float64 { return math.Log2(1 + n) }
	score := doublings(float64(len(f.symptoms))) + doublings(float64(len(f.cutOff)))/2 - 1.5*doublings(float64(age)/float64(30*time.Minute))
	if f.slight() {
		score -= 2
	}
	if !f.local() {
		score += kindWeights[f.kind]
	}
	if f.confidence == Low && !f.local() {
		score--
	}
	if f.acknowledged() {
		score -= knownOf
	}
	return score
}

// expected reports whether the viewer's maintenance windows cover all of a finding's alarms.
func (q *inquiry) expected(f *finding) bool {
	return q.windows.Any() && f.all(func(s *symptom) bool { return q.windows.Covering(s.DeviceID, s.RaisedAt, s.ClearedAt) != nil })
}

// view is what a ranking holds on the chosen devices, with the findings that this viewer expects moved down.
func (q *inquiry) view(r *ranking, chosen *choice) (findings []*finding, noise []*symptom) {
	own, moved := make([]scored, 0, len(r.findings)), false
	for _, f := range r.findings {
		if !f.touches(chosen) {
			continue
		}
		if q.expected(f.finding) && !f.acknowledged() {
			f.score, moved = f.score-knownOf, true
		}
		own = append(own, f)
	}
	if moved {
		slices.SortFunc(own, bestFirst)
	}
	return each(own, func(f scored) *finding { return f.finding }), only(r.noise, func(s *symptom) bool { return chosen.all || chosen.names[s.spot.Name] })
}
