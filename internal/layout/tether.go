package layout

// tethers keep a drawing true to hop distances while it is annealed. Each sweep ties every node to
// the point where its stress would be least if the others stood still, so a move prices stress in
// constant time.
type tethers struct {
	from []int32
	hops [][]int32 // by source, then by node
	skip int32     // a sampled source stands for many nodes, which says little about those next to it
}

const (
	everySourceUpTo = 80
	sampledSources  = 40
)

func newTethers(d *drawing, dice *dice) *tethers {
	t := &tethers{from: d.all()}
	if len(t.from) > everySourceUpTo {
		shuffle(dice, t.from)
		t.from, t.skip = t.from[:sampledSources], 2
	}
	for _, s := range t.from {
		hops := filled(len(d.at), int32(-1))
		d.reach(hops, s)
		t.hops = append(t.hops, hops)
	}
	return t
}

// tie sets the anchors. A rise in stress of 1 costs price crossings for each node.
func (t *tethers) tie(d *drawing, price float64) {
	var sum, squares float64
	home, away := make([]Point, len(d.at)), make([]Point, len(d.at))
	clear(d.stiff)
	for k, s := range t.from {
		for v, hops := range t.hops[k] {
			if hops > t.skip {
				span, per := d.at[v].minus(d.at[s]), 1/float64(hops)
				l := span.length() + 1e-9
				sum, squares = sum+l*per, squares+l*l*per*per
				home[v], away[v] = home[v].plus(d.at[s].times(per*per)), away[v].plus(span.times(per/l))
				d.stiff[v] += per * per
			}
		}
	}
	hop := squares / sum // the length that a hop has on the page
	for v, weight := range d.stiff {
		if weight > 0 {
			d.anchor[v] = home[v].plus(away[v].times(hop)).times(1 / weight)
			d.stiff[v] = 2 * price * weight / (hop * hop * float64(len(t.from)))
		}
	}
}
