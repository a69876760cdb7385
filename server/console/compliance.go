package console

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/tools/automation"
)

type compliancePage struct {
	checkWords
	automation.Coverage
	Profiles []profile
	Chosen   *profile
}

type profile struct {
	automation.Score
	Trend   trend
	Changes []*automation.Change
}

// Delta is how far the last change moved the score.
func (p profile) Delta() float64 { return p.LastChange.To - p.LastChange.From }

func loadCompliance(r *request) (any, error) {
	out, err := run[automation.Result[automation.Scores]](r, "list_compliance_scores", fields{"history": "true", "rules": "true", "limit": "1000"})
	page := compliancePage{checkWords: checkWords{r.call.Lang}, Coverage: out.Result.Coverage}
	for _, s := range out.Result.Scores {
		p := profile{Score: s, Trend: drawTrend(s.History)}
		for _, point := range s.History {
			if point.Change != nil && len(p.Changes) < 6 {
				p.Changes = append(p.Changes, point.Change)
			}
		}
		page.Profiles = append(page.Profiles, p)
	}
	if len(page.Profiles) > 0 {
		page.Chosen = &page.Profiles[max(slices.IndexFunc(page.Profiles, func(p profile) bool { return p.Profile == r.FormValue("profile") }), 0)]
	}
	return page, err
}

// trend is a score's history, drawn in a box 360 wide and 110 high.
type trend struct {
	Line      string
	Dots      []dot // where it moved
	Low, High float64
	From, To  db.Time
}

type dot struct {
	X, Y float64
	Fell bool
	automation.Point
}

func drawTrend(latestFirst []automation.Point) trend {
	const left, width, top, height = 28, 324, 8, 94
	t := trend{Low: 100, From: latestFirst[len(latestFirst)-1].ScoredAt, To: latestFirst[0].ScoredAt}
	for _, p := range latestFirst {
		t.Low, t.High = min(t.Low, math.Floor(p.Score/10)*10, 90), max(t.High, min(math.Floor(p.Score/10)*10+10, 100))
	}
	var line strings.Builder
	for i, p := range latestFirst {
		x := math.Round(left + width*(1-float64(t.To-p.ScoredAt)/float64(max(t.To-t.From, 1))))
		y := math.Round(top + height*(t.High-p.Score)/(t.High-t.Low))
		if fmt.Fprintf(&line, "%g,%g ", x, y); i == 0 || p.Change != nil && len(t.Dots) < 40 {
			t.Dots = append(t.Dots, dot{x, y, p.Change != nil && p.Change.To < p.Change.From, p})
		}
	}
	t.Line = line.String()
	return t
}
