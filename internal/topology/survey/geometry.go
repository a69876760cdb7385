package survey

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unicode/utf8"

	"netx/internal/layout"
	"netx/internal/topology"
)

type (
	point = layout.Point
	link  = layout.Link
)

// The geometry that the scores assume, in pixels.
const (
	icon                  = 25.0
	tileWidth, tileHeight = 200.0, 170.0
	idealLink             = 185.6
	minDistance           = 150.0
	clearance             = 40.0
)

// Drawing is a mesh with its positions of one moment.
type Drawing struct {
	*Mesh
	at  []point
	byX []int // the nodes from left to right

	Crossings int
	woven     int      // those of them that rows force
	hits      []int    // the other crossings on each link
	pairs     [][2]int // some of the links that cross
}

// keptPairs is more than any answer lists.
const keptPairs = 100

// Draw finds the crossings of a mesh as it stands.
func (m *Mesh) Draw(ctx context.Context) (*Drawing, error) {
	return m.drawAt(ctx, topology.Points(m.Placed))
}

// drawAt sweeps from left to right.
func (m *Mesh) drawAt(ctx context.Context, at []point) (*Drawing, error) {
	d := &Drawing{Mesh: m, at: at, byX: m.Where(func(int) bool { return true }), hits: make([]int, len(m.Links))}
	slices.SortFunc(d.byX, func(a, b int) int { return cmp.Or(cmp.Compare(d.at[a].X, d.at[b].X), a-b) })
	type segment struct {
		a, b      point
		low, high float64
		link      int
	}
	segments := make([]segment, len(m.Links))
	for i, l := range m.Links {
		a, b := d.at[l.A], d.at[l.B]
		if a.X > b.X {
			a, b = b, a
		}
		segments[i] = segment{a, b, min(a.Y, b.Y), max(a.Y, b.Y), i}
	}
	slices.SortFunc(segments, func(s, t segment) int { return cmp.Or(cmp.Compare(s.a.X, t.a.X), s.link-t.link) })
	for i := range segments {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s := &segments[i]
		for j := i + 1; j < len(segments) && segments[j].a.X <= s.b.X; j++ {
			if t := &segments[j]; t.low <= s.high && t.high >= s.low && cross(s.a, s.b, t.a, t.b) {
				if d.Crossings++; d.weave(m.Links[s.link], m.Links[t.link]) {
					d.woven++
					continue
				}
				d.hits[s.link]++
				d.hits[t.link]++
				if len(d.pairs) < keptPairs {
					d.pairs = append(d.pairs, [2]int{s.link, t.link})
				}
			}
		}
	}
	return d, nil
}

// weave reports whether two links run between two rows, and each end has a link to both ends in the other row.
// In any order of the rows, two of those four links cross.
func (d *Drawing) weave(s, t link) bool {
	for _, l := range []*link{&s, &t} {
		if d.at[l.A].Y > d.at[l.B].Y {
			l.A, l.B = l.B, l.A
		}
	}
	slack := (d.at[s.B].Y - d.at[s.A].Y) / 8
	return math.Abs(d.at[s.A].Y-d.at[t.A].Y) < slack && math.Abs(d.at[s.B].Y-d.at[t.B].Y) < slack && d.linked(s.A, t.B) && d.linked(t.A, s.B)
}

func turn(a, b, c point) float64 {
	return float64((b.X-a.X)*(c.Y-a.Y)) - float64((b.Y-a.Y)*(c.X-a.X)) // not fused, so that a shared end gives exactly 0
}

// cross reports whether two segments cross properly, which those with an end in common never do.
func cross(a, b, c, d point) bool {
	return turn(a, b, c)*turn(a, b, d) < 0 && turn(c, d, a)*turn(c, d, b) < 0
}

func distance(a, b point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// within returns the nodes whose x is between two values.
func (d *Drawing) within(left, right float64) []int {
	find := func(x float64) int {
		i, _ := slices.BinarySearchFunc(d.byX, x, func(n int, x float64) int { return cmp.Compare(d.at[n].X, x) })
		return i
	}
	return d.byX[find(left):find(math.Nextafter(right, math.Inf(1)))]
}

// crowding is how close nodes stand.
type crowding struct {
	footprints, labels, close int       // pairs
	nearest                   []float64 // each node's distance to another
	area                      float64   // of all footprints
}

func (d *Drawing) crowding(ctx context.Context, withMeta bool) crowding {
	caption := 10.0
	if withMeta {
		caption = 18
	}
	var c crowding
	widths, widest := make([]float64, len(d.at)), 0.0
	for i, p := range d.Placed {
		widths[i] = max(40, 4.8*float64(utf8.RuneCountInString(p.Caption())))
		widest, c.area = max(widest, widths[i]), c.area+widths[i]*(icon+1+caption)
	}
	for place := 0; place < len(d.byX) && len(d.byX) > 1 && ctx.Err() == nil; place++ {
		i, nearest := d.byX[place], math.Inf(1)
		for _, step := range [2]int{-1, 1} {
			for k := place + step; k >= 0 && k < len(d.byX); k += step {
				j := d.byX[k]
				dx, dy := math.Abs(d.at[i].X-d.at[j].X), math.Abs(d.at[i].Y-d.at[j].Y)
				if dx >= nearest && (step < 0 || dx >= max(minDistance, widest)) {
					break
				}
				if dy >= nearest && dy >= minDistance {
					continue
				}
				apart := math.Sqrt(dx*dx + dy*dy)
				if nearest = min(nearest, apart); step < 0 {
					continue
				}
				if apart < minDistance {
					c.close++
				}
				if dx < (widths[i]+widths[j])/2 && dy < icon+1+caption {
					if c.footprints++; dy < caption {
						c.labels++
					}
				}
			}
		}
		c.nearest = append(c.nearest, nearest)
	}
	return c
}

// grazes calls hit for each node that is too near the middle nine tenths of a link that is not its own.
func (d *Drawing) grazes(ctx context.Context, hit func(node int, l link, gap float64)) {
	for _, l := range d.Links {
		a, b := d.at[l.A], d.at[l.B]
		length := distance(a, b)
		if ctx.Err() != nil || length == 0 {
			continue
		}
		for _, n := range d.within(min(a.X, b.X)-clearance, max(a.X, b.X)+clearance) {
			p := d.at[n]
			if gap := math.Abs(turn(a, b, p)) / length; gap < clearance && n != l.A && n != l.B {
				if along := ((p.X-a.X)*(b.X-a.X) + (p.Y-a.Y)*(b.Y-a.Y)) / (length * length); along >= .05 && along <= .95 {
					hit(n, l, gap)
				}
			}
		}
	}
}

// hullArea is the area of the nodes' convex hull.
func (d *Drawing) hullArea() float64 {
	points := slices.SortedFunc(slices.Values(d.at), func(a, b point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
	area := 0.0
	for range 2 {
		var side []point
		for _, p := range points {
			for len(side) >= 2 && turn(side[len(side)-2], side[len(side)-1], p) <= 0 {
				side = side[:len(side)-1]
			}
			side = append(side, p)
		}
		for i := 2; i < len(side); i++ {
			area += turn(side[0], side[i-1], side[i]) / 2
		}
		slices.Reverse(points)
	}
	return area
}

// rings calls visit with the links of each chordless cycle of 3 to 8 nodes. A dense mesh has too many of
// those, so the search from any one node has a budget; the result says whether that ever ran out.
func (m *Mesh) rings(ctx context.Context, visit func(links []int)) (sampled bool) {
	const longest, budget = 8, 200_000
	degrees := m.ringDegrees()
	starts := m.Where(func(i int) bool { return degrees[i] > 0 })
	slices.SortStableFunc(starts, func(a, b int) int { return degrees[b] - degrees[a] })
	touching := make([]int, len(m.Placed)) // how many of the path's nodes, but for its first, each node is next to
	home := make([]int, len(m.Placed))     // one more than the link to the start, for its neighbours
	var links []int
	var steps int
	var extend func(at int)
	extend = func(at int) {
		steps += m.degree(at)
		for _, next := range m.Peers[at] {
			touching[next]++
		}
		for i, next := range m.Peers[at] {
			if degrees[next] == 0 || touching[next] > 1 || steps > budget || m.linkAt[at][i] == links[len(links)-1] {
				continue
			}
			if links = append(links, m.linkAt[at][i]); home[next] > links[0]+1 { // each way round only once
				visit(append(links, home[next]-1))
			} else if home[next] == 0 && len(links) < longest-1 {
				extend(next)
			}
			links = links[:len(links)-1]
		}
		for _, next := range m.Peers[at] {
			touching[next]--
		}
	}
	for _, start := range starts {
		degrees[start], steps = 0, 0
		for i, next := range m.Peers[start] {
			home[next] = m.linkAt[start][i] + 1
		}
		for i, next := range m.Peers[start] {
			if links = append(links[:0], m.linkAt[start][i]); degrees[next] > 0 && ctx.Err() == nil {
				extend(next)
			}
		}
		for _, next := range m.Peers[start] {
			home[next] = 0
		}
		sampled = sampled || steps > budget
	}
	return sampled
}
