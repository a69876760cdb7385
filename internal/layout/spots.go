package layout

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Spot is a better place for a node.
type Spot struct {
	At             Point
	DeltaCrossings int     // never above 0
	Gain           float64 // in crossings, with overlaps and links through nodes priced in
}

// Spots ranks, for each of the given nodes, up to limit places where it would run into less, each on
// the assumption that all others stay. With maxJump above 0, none is further away than that.
func Spots(g Graph, nodes []int, limit int, maxJump float64) ([][]Spot, error) {
	net, err := g.network()
	if err != nil {
		return nil, err
	}
	d := standing(net, g.points(), Point{NodeWidth, NodeHeight})
	d.length = 0.1
	d.index()
	p, all := d.newProbe(), make([][]Spot, len(nodes))
	for k, node := range nodes {
		v := int32(node)
		now := p.current([]int32{v})
		before := p.last
		p.dice = newDice(uint64(node))
		var spots []Spot
		for i := 0; i < 600 && before.trouble > 0 && !g.Nodes[v].Fixed; i++ {
			q := p.elsewhere(v)
			if i%3 == 0 {
				q = p.nearby(v)
			}
			if q = (Point{math.Round(q.X), math.Round(q.Y)}); maxJump > 0 && q.to(d.at[v]) > maxJump {
				continue
			}
			c := p.cost([]int32{v}, []Point{q}, now)
			if t := p.last; c < now && t.trouble < before.trouble-0.25 && t.crossings <= before.crossings && t.overlaps <= before.overlaps {
				spots = append(spots, Spot{q, t.crossings - before.crossings, now - c})
			}
		}
		slices.SortStableFunc(spots, func(a, b Spot) int { return cmp.Compare(b.Gain, a.Gain) })
		for _, s := range spots {
			if len(all[k]) < limit && !slices.ContainsFunc(all[k], func(o Spot) bool { return o.At.to(s.At) < NodeHeight }) {
				all[k] = append(all[k], s)
			}
		}
	}
	return all, nil
}

// Park finds the shift that puts a block of nodes, unchanged in shape, at least pad outside the box
// of all the others, where its links to them are shortest and cross least.
func Park(ctx context.Context, g Graph, block []int, pad float64) (Point, error) {
	net, err := g.network()
	if err != nil {
		return Point{}, err
	}
	d := standing(net, g.points(), Point{NodeWidth, NodeHeight})
	var inside, outside []Point
	for _, v := range block {
		d.placed[v], inside = false, append(inside, d.at[v])
	}
	var ties [][2]int32 // from the block
	for v, p := range d.at {
		if d.placed[v] {
			outside = append(outside, p)
		}
		for _, a := range d.adj[v] {
			if !d.placed[v] && d.placed[a.to] && len(ties) < 200 {
				ties = append(ties, [2]int32{int32(v), a.to})
			}
		}
	}
	if len(inside) == 0 || len(outside) == 0 {
		return Point{}, nil
	}
	d.index()
	home, own := Bounds(outside), Bounds(inside)
	apart := home.Size().plus(own.Size()).times(0.5).plus(Point{max(pad, NodeWidth+8), max(pad, NodeHeight+8)})
	var best Point
	p, bound := d.newProbe(), math.Inf(1)
	for i := range 64 {
		along, side := float64(i/4)/8-1, float64(1-2*(i%2))
		q := Point{apart.X * side, apart.Y * along}
		if i%4 >= 2 {
			q = Point{apart.X * along, apart.Y * side}
		}
		shift := home.centre().plus(q).minus(own.centre())
		whole := Bounds([]Point{home.Min, home.Max, own.Min.plus(shift), own.Max.plus(shift)}).Size()
		t := tally{trouble: (max(whole.X, 1.6*whole.Y) + q.length()/10) / (10 * LinkLength)}
		p.nodes = append(p.nodes[:0], none) // alone, so that only what stands is looked at
		for _, tie := range ties {
			s := segment{d.at[tie[0]].plus(shift), d.at[tie[1]], tie[0], tie[1]}
			p.drawn = append(p.drawn[:0], drawnLink{segment: s})
			t.trouble += s.a.to(s.b) / (10 * LinkLength)
			p.linkConflicts(&t, 0, bound)
		}
		if t.trouble < bound {
			best, bound = shift, t.trouble
		}
	}
	return best, ctx.Err()
}
