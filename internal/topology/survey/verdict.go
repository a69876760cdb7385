package survey

import (
	"context"
	"math"

	"netx/i18n"
	"netx/internal/layout"
)

// excuse clears a drawing of what its network is to blame for. Where a section is over its limits, it has the
// optimiser draw the network quickly: to be as good as that is ok, and only to be far worse is to fail.
// So a new layout mends whatever fails.
func (d *Drawing) excuse(ctx context.Context, r *Report, how Scoring) error {
	if max(r.Crossing.Status, r.Clearance.Status, r.Sparsity.Status) == OK {
		return nil
	}
	g := d.view.Layout()
	for i := range g.Nodes {
		g.Nodes[i].Fixed = false
	}
	hurried, cancel := layout.Within(ctx, 1.0/3)
	defer cancel()
	quick, err := layout.Arrange(hurried, g, layout.Options{Effort: 0.15})
	if err != nil || quick.Cut { // with too many links or too little time to compare, nothing is sure to be better
		for _, g := range []*Grade{&r.Crossing.Grade, &r.Clearance.Grade, &r.Sparsity.Grade} {
			g.Status = min(g.Status, Warn)
		}
		return ctx.Err()
	}
	model, err := d.drawAt(ctx, quick.At)
	if err != nil {
		return err
	}
	m := model.measure(ctx, how)
	compare := func(g *Grade, faults, unavoidable, slack float64) {
		if faults <= 1.3*unavoidable+slack {
			g.Status = OK
		} else if faults <= 2*unavoidable+1.5*slack {
			g.Status = min(g.Status, Warn)
		}
	}
	compare(&r.Crossing.Grade, float64(d.Crossings-d.woven), float64(model.Crossings-model.woven), 2+float64(len(d.Links))/20)
	compare(&r.Clearance.Grade, float64(r.Clearance.Hits), float64(m.Clearance.Hits), 1)
	compare(&r.Sparsity.Grade, r.Size.BoxArea, m.Size.BoxArea, m.Size.BoxArea/2)
	if r.Clearance.Hits > 2+r.Size.Links/5 { // nobody can follow such links, whatever the reason
		r.Clearance.Status = max(r.Clearance.Status, Warn)
	}
	return nil
}

func (r *Report) advice() i18n.Msg {
	switch r.Verdict.Overall {
	case Fail:
		return i18n.M("Lay the view out anew with layoutTopologyView. If it still fails, unlock the devices that are in the way.")
	case Warn:
		return i18n.M("The drawing is usable. If it comes from a new layout, no action will do much better; fewer devices on the view would.")
	}
	return i18n.M("The drawing is finished. A higher total is not worth more actions.")
}

func (r *Report) total(how Scoring) {
	profile, s := how.Profile, &r.Sparsity
	if profile != "default" && profile != "eye" {
		if profile = "default"; r.Size.Nodes >= 80 && s.Space < .10 && r.Axis.AxisFrac < .55 {
			profile = "eye"
		}
	}
	eye := profile == "eye"
	if eye {
		s.Score = round(band(.55*s.Space+.45*s.Hull, .08, .45, .02, 1.2))
	}
	r.Score.Parts, r.Score.Weights, r.Verdict.Issues = map[string]float64{}, map[string]float64{}, []string{}
	total := 0.0
	for _, p := range []struct {
		name, section string
		Grade
		weight, eyeWeight float64
	}{
		{"overlap", "overlap", r.Overlap.Grade, .24, .24}, {"crossing", "crossing", r.Crossing.Grade, .17, .16},
		{"nn", "spacing", r.Spacing.Grade, .04, .04}, {"utilization", "sparsity", s.Grade, .13, .14},
		{"hull", "", Grade{Score: round(band(s.Hull, .08, .55, .03, 1.5))}, .03, .05}, {"grid", "", Grade{Score: round(band(s.Grid, .20, .75, .02, 1))}, .05, .05},
		{"stretch", "edges", r.Edges.Grade, .02, .02}, {"chain", "chains", r.Chains.Grade, .10, .10}, {"rings", "rings", r.Rings.Grade, .06, .05},
		{"edge_clearance", "edge_clearance", r.Clearance.Grade, .10, .12}, {"edge_axis", "edge_axis", r.Axis.Grade, .06, .03},
	} {
		if eye {
			p.weight = p.eyeWeight
		}
		r.Score.Parts[p.name], r.Score.Weights[p.name], total = p.Score, p.weight, total+100*p.Score*p.weight
		if r.Verdict.Overall = max(r.Verdict.Overall, p.Status); p.Status > OK {
			r.Verdict.Issues = append(r.Verdict.Issues, p.section+":"+p.Status.String())
		}
	}
	if r.Overlap.FootprintPairs > 0 {
		total *= .15
	}
	total = math.Round(total*10) / 10
	r.Score.Total, r.Verdict.Total = total, total
	r.Verdict.Headline = i18n.M("%v of 100: %d overlaps, %d crossings, and %d devices on a link that is not theirs.",
		total, r.Overlap.FootprintPairs, r.Crossing.Crossings, r.Clearance.NodesHit).In(how.Lang)
	r.Verdict.Advice = r.advice().In(how.Lang)
	r.Summary = Summary{total, r.Verdict.Overall, r.Verdict.Headline, profile, r.Crossing.Crossings, r.Crossing.PerLink, r.Overlap.FootprintPairs,
		r.Spacing.P50, s.Space, s.Grid, s.Whitespace, r.Edges.Stretch, r.Chains.Score, r.Rings.Score, r.Rings.Pierced,
		r.Clearance.Score, r.Clearance.Hits, r.Axis.Score, r.Axis.AxisFrac, r.Axis.HorizFrac, r.Axis.Diag}
}
