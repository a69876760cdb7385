package automation

import (
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/checks"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
	"netx/tools"
)

// Score is a profile's score on the wire.
type Score struct {
	Profile  string  `json:"profile"`
	Score    float64 `json:"score"`
	ScoredAt db.Time `json:"scored_at"`
	checks.Tally
	LastChange *Change `json:"last_change,omitempty"`
	History    []Point `json:"history,omitempty"`
	Rules      []Rule  `json:"rules,omitempty"`
}

// Change is a run that moved a score, and why.
type Change struct {
	At      db.Time       `json:"at"`
	RunID   string        `json:"run_id"`
	From    float64       `json:"from"`
	To      float64       `json:"to"`
	MovedBy []checks.Move `json:"moved_by"`
	More    int           `json:"more,omitempty"` // smaller moves that are left out
}

// Point is a score of the past.
type Point struct {
	Score    float64 `json:"score"`
	ScoredAt db.Time `json:"scored_at"`
	Change   *Change `json:"-"`
}

// Rule is how a rule stands.
type Rule struct {
	Rule    string `json:"rule"`
	Control string `json:"control"`
	Weight  int    `json:"weight"`
	checks.Tally
	Label string `json:"-"`
}

func percent(tenths int) float64 { return float64(tenths) / 10 }

func changeOf(s checks.Score, moves int) *Change {
	if len(s.Moves.V) == 0 {
		return nil
	}
	moves = min(moves, len(s.Moves.V))
	return &Change{s.At, s.RunID, percent(s.Previous), percent(s.Tenths), s.Moves.V[:moves], len(s.Moves.V) - moves}
}

func scoreOf(s checks.Score, moves int) Score {
	return Score{Profile: s.Profile, Score: percent(s.Tenths), ScoredAt: s.At, Tally: s.Tally, LastChange: changeOf(s, moves)}
}

// Scores is the answer of list_compliance_scores.
type Scores struct {
	Scores []Score `json:"scores"`
	Coverage
}

type scoresInput struct {
	ProfileID string `json:"profile_id" doc:"CIS, NIST, PCI, or one of the operator's own."`
	Limit     int    `json:"limit" default:"50" min:"1" max:"1000" doc:"Profiles to give, and past scores of each."`
	History   bool   `json:"history" doc:"Add the past scores, the latest first."`
	Rules     bool   `json:"rules" doc:"Add each rule's control, weight and counts. Name one profile to keep the answer small."`
}

func (g Group) listScores() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "list_compliance_scores", Group: tools.Automation, Scope: rbac.ComplianceRead, ReadOnly: true, Bare: true,
		Description: i18n.M("Give your latest compliance score in each profile, from 0 to 100, and the rules and devices that last moved it. What is unchecked counts against a score. A score is no certification."),
	}, func(ctx context.Context, call *tools.Call, in scoresInput) (out Result[Scores], err error) {
		report, err := g.Store.Report(ctx, call.Caller.UserID, "")
		if err != nil {
			return out, err
		}
		profiles, filter, moves := g.Store.Library.Catalog().Profiles(), checks.Filter{Rules: true}, 5
		if name := strings.ToUpper(strings.TrimSpace(in.ProfileID)); name != "" {
			if !slices.Contains(profiles, name) {
				return out, fault.NotFound("profile_not_found", "There is no compliance profile %q.", clip.Brief(name)).Hint("Choose from: %s.", strings.Join(profiles, ", "))
			}
			profiles, filter.Check, moves = []string{name}, name, 15
		}
		out.Result = Scores{Scores: []Score{}, Coverage: cover(call, report, filter)}
		for _, profile := range clip.First(profiles, in.Limit) {
			score, err := g.score(ctx, call, profile, in, moves)
			if err != nil {
				return out, err
			} else if score == nil {
				if out.Result.Hint == "" {
					out.Result.Hint = call.T(i18n.M("A profile has a score once all of its rules have been run. Use runChecks or `netx check`."))
				}
				continue
			}
			if in.Rules {
				for _, r := range report.Rules(profile) {
					score.Rules = append(score.Rules, Rule{r.Slug, r.Controls[profile], r.Weight, r.Tally, r.In(call.Lang).Label})
				}
			}
			out.Result.Scores = append(out.Result.Scores, *score)
		}
		return out, nil
	})
}

// score is nil if the caller has none in the profile.
func (g Group) score(ctx context.Context, call *tools.Call, profile string, in scoresInput, moves int) (*Score, error) {
	if !in.History {
		in.Limit = 1
	}
	history, err := g.Store.History(ctx, call.Caller.UserID, profile, false, in.Limit)
	if err != nil || len(history) == 0 {
		return nil, err
	}
	score := scoreOf(history[0], moves)
	if in.History {
		for _, s := range history {
			score.History = append(score.History, Point{percent(s.Tenths), s.At, changeOf(s, moves)})
		}
	}
	moved, err := g.Store.History(ctx, call.Caller.UserID, profile, true, 1)
	if len(moved) > 0 {
		score.LastChange = changeOf(moved[0], moves)
	}
	return &score, err
}
