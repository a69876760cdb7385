package checks

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"netx/internal/db"
)

// Tally counts rules on devices.
type Tally struct {
	Passed    int `db:"passed" json:"passed"`
	Failed    int `db:"failed" json:"failed"`
	Unchecked int `db:"unchecked" json:"unchecked"`
}

func (t *Tally) add(o Outcome, n int) {
	switch {
	case o == Passed:
		t.Passed += n
	case o == Failed:
		t.Failed += n
	case o.Unchecked():
		t.Unchecked += n
	}
}

func (t Tally) all() int { return t.Passed + t.Failed + t.Unchecked }

// Score is how far the whole inventory met a profile: the weight of what passed, out of all that applies. What is
// unchecked counts among the latter, so that losing sight of a device can't raise it.
type Score struct {
	Profile string  `db:"profile"`
	Tenths  int     `db:"tenths"` // of a per cent, rounded down
	At      db.Time `db:"at"`
	RunID   string  `db:"run_id"`
	Tally
	Previous int             `db:"previous"` // the Tenths before, where there are Moves
	Moves    db.JSON[[]Move] `db:"moves"`    // the largest first
}

// Move is a rule whose verdict changed in the same way on some devices.
type Move struct {
	Rule    string   `json:"rule"`
	Control string   `json:"control"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Points  float64  `json:"points"`
	Count   int      `json:"count"`
	Devices []string `json:"devices"` // the first few
}

const (
	maxMoves     = 50
	namedDevices = 5
)

func (s *standing) profiles() []string {
	found := map[string]string{}
	for _, h := range s.Checks {
		maps.Copy(found, h.Controls)
	}
	return slices.Sorted(maps.Keys(found))
}

func (s *standing) rules(profile string) (rules []int) {
	for c, h := range s.Checks {
		if _, ok := h.Controls[profile]; ok {
			rules = append(rules, c)
		}
	}
	return rules
}

// tally counts a profile, plainly and by weight, and says how many of its rules this run made and how many none has.
func (s *standing) tally(profile string) (plain, weighted Tally, made, never int) {
	for _, c := range s.rules(profile) {
		var seen byte
		weight := s.Checks[c].weightIn(profile)
		for d := range s.Devices {
			seen |= s.Outcomes[d*len(s.Checks)+c]
			plain.add(s.outcome(d, c), 1)
			weighted.add(s.outcome(d, c), weight)
		}
		if seen == 0 {
			never++
		} else if seen&fresh != 0 {
			made++
		}
	}
	return plain, weighted, made, never
}

// score returns a profile's score after a run, if the run has anything to say of it. scored is whether it had one before.
func (s *standing) score(profile string, before *standing, scored bool) (Score, bool) {
	plain, weighted, made, never := s.tally(profile)
	if weighted.all() == 0 || never > 0 && !scored {
		return Score{}, false
	}
	score := Score{Profile: profile, Tenths: 1000 * weighted.Passed / weighted.all(), Tally: plain}
	if _, old, _, _ := before.tally(profile); scored && old.all() > 0 {
		score.Previous = 1000 * old.Passed / old.all()
		score.Moves.V = s.moves(profile, before, float64(old.Passed)/float64(old.all()), weighted.all())
	}
	return score, made > 0 || len(score.Moves.V) > 0
}

// moves shares the change of a score out among its causes. Each rule on a device pulls the old score towards 1 or 0 by
// its weight; the changes of those pulls add up to the change of the score.
func (s *standing) moves(profile string, before *standing, oldScore float64, weight int) []Move {
	type cause struct{ rule, from, to string }
	type side struct {
		outcome Outcome
		pull    float64
	}
	look := func(s *standing, device, check int) side {
		if device < 0 || check < 0 || s.outcome(device, check) == Inapplicable {
			return side{Inapplicable, 0}
		}
		o, pull := s.outcome(device, check), -oldScore
		if o == Passed {
			pull++
		} else if o.Unchecked() {
			o = NotRun
		}
		return side{o, pull * float64(s.Checks[check].weightIn(profile))}
	}
	found := map[cause]*Move{}
	devices := unite(s.Devices, before.Devices, idOf)
	for _, rule := range unite(s.Checks, before.Checks, func(h Heading) string {
		if _, ok := h.Controls[profile]; !ok {
			return ""
		}
		return h.Slug
	}) {
		for _, d := range devices {
			now, was := look(s, d.now, rule.now), look(before, d.was, rule.was)
			if now == was {
				continue
			}
			key := cause{rule.item.Slug, was.outcome.verdict(), now.outcome.verdict()}
			if found[key] == nil {
				found[key] = &Move{Rule: key.rule, Control: rule.item.Controls[profile], From: key.from, To: key.to}
			}
			m := found[key]
			m.Points += 100 * (now.pull - was.pull) / float64(weight)
			if m.Count++; m.Count <= namedDevices {
				m.Devices = append(m.Devices, d.item.Name)
			}
		}
	}
	var moves []Move
	for _, m := range found {
		m.Points = math.Round(m.Points*1000) / 1000
		moves = append(moves, *m)
	}
	slices.SortFunc(moves, func(a, b Move) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Points), math.Abs(a.Points)), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return moves[:min(len(moves), maxMoves)]
}

// united is an item with its places in two lists, either of which may be -1.
type united[T any] struct {
	item     *T
	now, was int
}

// unite pairs two lists by a key, and leaves out what has none.
func unite[T any](now, was []T, key func(T) string) (all []united[T]) {
	for i, place := range placesIn(now, key, was, key) {
		if key(now[i]) != "" {
			all = append(all, united[T]{&now[i], i, place})
		}
	}
	for i, place := range placesIn(was, key, now, key) {
		if key(was[i]) != "" && place < 0 {
			all = append(all, united[T]{&was[i], -1, i})
		}
	}
	return all
}

const scoreColumns = "profile, tenths, at, run_id, passed, failed, unchecked, previous, moves"

// History returns a user's scores in a profile, the latest first. With moved, it has only those that something moved.
func (s *Store) History(ctx context.Context, userID int64, profile string, moved bool, limit int) (scores []Score, err error) {
	w := owned(userID)
	if w.Add("profile = ?", profile); moved {
		w.Add("moves <> 'null'")
	}
	err = s.db.Select(ctx, &scores, `SELECT `+scoreColumns+` FROM check_scores`+w.SQL()+` ORDER BY seq DESC LIMIT ?`, append(w.Args, limit)...)
	return scores, err
}

// Rule is how one rule of a profile stands.
type Rule struct {
	*Heading
	Weight int // in the profile
	Tally
}

// Rules returns those of a profile, the one that costs most first.
func (r *Report) Rules(profile string) (rules []Rule) {
	for _, c := range r.standing.rules(profile) {
		rule := Rule{Heading: &r.standing.Checks[c], Weight: r.standing.Checks[c].weightIn(profile)}
		for d := range r.standing.Devices {
			rule.add(r.standing.outcome(d, c), 1)
		}
		rules = append(rules, rule)
	}
	slices.SortStableFunc(rules, func(a, b Rule) int {
		return cmp.Or(b.Failed*b.Weight-a.Failed*a.Weight, b.Unchecked*b.Weight-a.Unchecked*a.Weight)
	})
	return rules
}
