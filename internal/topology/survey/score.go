package survey

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/layout"
)

// Scoring says how to score.
type Scoring struct {
	Profile  string // default or eye; anything else chooses
	WithMeta bool   // captions have two lines
	Lang     i18n.Lang
}

// top is how many of the worst a section lists.
const top = 5

// fall is 1 up to good and 0 from bad, and linear between.
func fall(x, good, bad float64) float64 { return max(0, min(1, (bad-x)/(bad-good))) }

// band is 1 from low to high, and falls to 0 at the outer two.
func band(x, low, high, lowest, highest float64) float64 {
	return min(fall(x, low, lowest), fall(x, high, highest))
}

func grade(score float64, warn, fail bool) Grade {
	g := Grade{Score: round(score)}
	if fail {
		g.Status = Fail
	} else if warn {
		g.Status = Warn
	}
	return g
}

// Score measures the drawing, and judges it.
func (d *Drawing) Score(ctx context.Context, how Scoring) (*Report, error) {
	r := d.measure(ctx, how)
	if err := d.excuse(ctx, r, how); err != nil {
		return nil, err
	}
	r.Rings.Status = min(r.Rings.Status, r.Crossing.Status) // only a crossing pierces a ring
	r.total(how)
	return r, ctx.Err()
}

func (d *Drawing) measure(ctx context.Context, how Scoring) *Report {
	r := new(Report)
	r.Size.Nodes, r.Size.Links = len(d.at), len(d.Links)
	crowd := d.crowding(ctx, how.WithMeta)
	r.Overlap.FootprintPairs, r.Overlap.LabelPairs = crowd.footprints, crowd.labels
	r.Overlap.Grade = grade(float64(1-min(1, crowd.footprints)), false, crowd.footprints > 0)
	s := &r.Spacing
	s.Min, s.P10, s.P50, s.Close = percentile(crowd.nearest, 0), percentile(crowd.nearest, .1), percentile(crowd.nearest, .5), crowd.close
	if s.Grade = (Grade{Score: 1}); len(d.at) > 1 {
		s.Grade = grade(band(s.P50, 140, 220, 40, 500), s.P50 < 90, s.P50 < layout.NodeHeight)
	}
	d.scoreCrossings(r)
	d.scoreSpace(r, crowd.area)
	d.scoreLinks(r)
	d.scoreChains(r)
	d.scoreRings(ctx, r)
	d.scoreClearance(ctx, r)
	return r
}

func (d *Drawing) scoreCrossings(r *Report) {
	c, n, links := &r.Crossing, len(d.at), len(d.Links)
	loose := d.Crossings - d.woven
	c.Crossings, c.Woven, c.PerLink, c.PerNode = d.Crossings, d.woven, share(loose, links), share(loose, n)
	good, bad := .16, .30
	switch {
	case n <= 50:
		good, bad = .05, .20
	case n <= 200:
		good, bad = .10, .25
	}
	b := &c.Budget
	if b.WarnPerLink, b.FailPerLink = good, bad; n > 500 {
		b.WarnPerLink, b.FailPerLink = .18, .35
	}
	b.Warn, b.Fail = max(2, int(math.Ceil(b.WarnPerLink*float64(links)))), max(3, int(math.Ceil(b.FailPerLink*float64(links))))
	c.Grade = grade(fall(c.PerLink, good, bad), loose >= b.Warn, loose >= b.Fail)
	c.TopNodes, c.TopEdges = d.crossedNodes(top), d.crossedLinks(top)
}

// nodeHits counts the crossings on each node's links.
func (d *Drawing) nodeHits() []int {
	hits := make([]int, len(d.at))
	for i, l := range d.Links {
		hits[l.A] += d.hits[i]
		hits[l.B] += d.hits[i]
	}
	return hits
}

// worst returns the places of the counts that are not zero, the highest first.
func worst(counts []int) []int {
	var places []int
	for i, n := range counts {
		if n > 0 {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return counts[b] - counts[a] })
	return places
}

// Worst returns the nodes that have crossings on their links, the most first.
func (d *Drawing) Worst() []int { return worst(d.nodeHits()) }

func (d *Drawing) crossedNodes(limit int) []CrossedNode {
	list, hits := []CrossedNode{}, d.nodeHits()
	for _, n := range clip.First(worst(hits), limit) {
		list = append(list, CrossedNode{d.spot(n), hits[n], d.degree(n)})
	}
	return list
}

func (d *Drawing) crossedLinks(limit int) []CrossedLink {
	list := []CrossedLink{}
	for _, i := range clip.First(worst(d.hits), limit) {
		a, b := d.at[d.Links[i].A], d.at[d.Links[i].B]
		list = append(list, CrossedLink{d.ends(d.Links[i]), d.hits[i], round((a.X + b.X) / 2), round((a.Y + b.Y) / 2)})
	}
	return list
}

func (d *Drawing) scoreSpace(r *Report, footprints float64) {
	box := layout.Bounds(d.at)
	size := box.Size()
	r.Size.Box, r.Size.BoxArea, r.Size.HullArea = [2]float64{round(size.X), round(size.Y)}, round(size.X*size.Y), round(d.hullArea())
	occupied := map[[2]int]bool{}
	for _, p := range d.at {
		occupied[[2]int{int((p.X - box.Min.X) / tileWidth), int((p.Y - box.Min.Y) / tileHeight)}] = true
	}
	// A single row has no area, so each side counts as at least a tile.
	width, height := max(size.X, tileWidth), max(size.Y, tileHeight)
	tiles, s := float64(len(d.at))*tileWidth*tileHeight, &r.Sparsity
	s.Space, s.Hull = round(tiles/(width*height)), round(tiles/max(r.Size.HullArea, tileWidth*tileHeight))
	s.Grid = share(len(occupied), (int(size.X/tileWidth)+1)*(int(size.Y/tileHeight)+1))
	s.EmptyGrid, s.FootprintFill, s.AspectRatio = round(1-s.Grid), round(footprints/(width*height)), round(width/height)
	s.Whitespace = round(.55*(1-min(s.Space/.08, 1)) + .45*s.EmptyGrid)
	s.Grade = grade(band(s.Space, .08, .45, .02, 1.2), s.Space < .08 || s.Grid < .12 || s.Whitespace > .65, s.Space < .04 || s.Grid < .04 || s.Whitespace > .85)
}

func (d *Drawing) scoreLinks(r *Report) {
	var lengths []float64
	var skews []skew
	a := &r.Axis
	for _, l := range d.Links {
		dx, dy := math.Abs(d.at[l.A].X-d.at[l.B].X), math.Abs(d.at[l.A].Y-d.at[l.B].Y)
		lengths = append(lengths, math.Hypot(dx, dy))
		switch angle := math.Atan2(dy, dx) * 180 / math.Pi; {
		case angle <= 8 || dy <= 4:
			a.Horiz++
		case angle >= 82 || dx <= 4:
			a.Vert++
		default:
			skews = append(skews, skew{d.ends(l), math.Round(min(angle, 90-angle))})
		}
	}
	slices.SortStableFunc(skews, func(s, t skew) int { return cmp.Compare(t.Degrees, s.Degrees) })
	n, e := len(lengths), &r.Edges
	a.Diag, a.TopSkew = len(skews), clip.First(skews, 3)
	a.AxisFrac, a.HorizFrac, a.VertFrac, a.DiagFrac = share(a.Horiz+a.Vert, n), share(a.Horiz, n), share(a.Vert, n), share(a.Diag, n)
	e.P50, e.P90 = percentile(lengths, .5), percentile(lengths, .9)
	e.Stretch, e.Grade, a.Grade = round(e.P50/idealLink), Grade{Score: 1}, Grade{Score: 1}
	if n > 0 {
		level := a.HorizFrac + .75*a.VertFrac
		e.Grade, a.Grade = grade(band(e.Stretch, .7, 2.2, .2, 8), e.Stretch < .5, e.Stretch <= .15), Grade{Score: round(level)} // a slanted link is no fault
	}
}

func (d *Drawing) scoreChains(r *Report) {
	c := &r.Chains
	var straightness []float64
	sum, bends, hairpins := 0.0, 0, 0
	for _, chain := range d.chains() {
		length := 0.0
		for i := 1; i < len(chain); i++ {
			a, b := d.at[chain[i-1]], d.at[chain[i]]
			if length += distance(a, b); i+1 < len(chain) {
				next := d.at[chain[i+1]]
				bend := math.Abs(math.Atan2(turn(a, b, next), (b.X-a.X)*(next.X-b.X)+(b.Y-a.Y)*(next.Y-b.Y))) * 180 / math.Pi
				if bends++; bend > 40 {
					c.Kinks++
				}
				if bend > 110 {
					hairpins++
				}
			}
		}
		straight := distance(d.at[chain[0]], d.at[chain[len(chain)-1]]) / max(length, 1e-9)
		straightness, sum, c.Nodes = append(straightness, straight), sum+straight, c.Nodes+len(chain)
	}
	if c.Count, c.Grade = len(straightness), (Grade{Score: 1}); c.Count > 0 {
		c.P50, c.Mean, c.KinkFrac = percentile(straightness, .5), round(sum/float64(c.Count)), share(c.Kinks, bends)
		// The arc of an open ring is far from straight, so only a zigzag is a fault.
		c.Grade = grade(.75*c.Mean+.25*(1-c.KinkFrac), hairpins > max(2, bends/3), hairpins > max(4, bends/2))
	}
}

func (d *Drawing) scoreRings(ctx context.Context, r *Report) {
	g := &r.Rings
	g.Sampled = d.rings(ctx, func(links []int) {
		before := g.Crossings
		for _, l := range links {
			g.Crossings += d.hits[l]
		}
		if g.Count++; g.Crossings > before {
			g.Pierced++
		}
	})
	score := 1 - .7*share(g.Pierced, g.Count) - .3*min(1, share(g.Crossings, g.Count)/3)
	g.Grade = grade(score, score < .75 || g.Sampled, score < .45)
}

func (d *Drawing) scoreClearance(ctx context.Context, r *Report) {
	c, nearest := &r.Clearance, map[int]graze{}
	d.grazes(ctx, func(n int, l link, gap float64) {
		if old, ok := nearest[n]; !ok || round(gap) < old.Gap {
			nearest[n] = graze{d.Placed[n].ID, d.Placed[n].Name, d.ends(l), round(gap)}
		}
		c.Hits++
	})
	hit := slices.SortedFunc(maps.Values(nearest), func(a, b graze) int { return cmp.Or(cmp.Compare(a.Gap, b.Gap), int(a.ID-b.ID)) })
	if c.NodesHit, c.Threshold, c.Top, c.P50 = len(hit), clearance, clip.First(hit, 3), clearance; len(hit) > 0 {
		c.P50 = hit[len(hit)/2].Gap
	}
	score := .45*fall(share(c.NodesHit, len(d.at)), 0, .2) + .55*fall(share(c.Hits, len(d.Links)), .02, .2)
	many := c.Hits > 1+len(d.Links)/20
	c.Grade = grade(score, many && score < .85, many && score < .45)
}

// Score measures a mesh as it stands.
func (m *Mesh) Score(ctx context.Context, how Scoring) (*Report, error) {
	d, err := m.Draw(ctx)
	if err != nil {
		return nil, err
	}
	return d.Score(ctx, how)
}
