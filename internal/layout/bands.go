package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// bands puts each tier in rows, with the nodes of none last, ordered by the mean place of each node's neighbours and then by swaps.
func (r *run) bands(d *drawing) {
	o := r.Rows
	perRow := max(cmp.Or(o.MaxPerRow, 24), 1)
	pitch := max(min(cmp.Or(o.Pitch, 180), 1e4)/r.Spacing, d.box.X+8)
	gap := max(min(cmp.Or(o.Gap, 320), 1e4)/r.Spacing, d.box.Y+8)
	if !o.PreserveX { // a free layout is a good first order
		for v := range d.placed {
			d.placed[v] = d.fixed[v]
		}
	}
	r.place(d)
	byBand := map[Tier][]int32{}
	for v, tier := range d.tier {
		if tier = cmp.Or(tier, math.MaxInt); !d.fixed[v] {
			byBand[tier] = append(byBand[tier], int32(v))
		}
	}
	levels := slices.Sorted(maps.Keys(byBand))
	key, widest := make([]float64, len(d.at)), 0
	for _, band := range byBand {
		widest = max(widest, min(len(band), perRow))
	}
	for round := range 12 {
		y := min(max(cmp.Or(o.Top, 120), -1e8), 1e8) / r.Spacing
		for _, level := range levels {
			band := byBand[level]
			for _, v := range band {
				if key[v] = d.at[v].X; round > 0 && !o.PreserveX {
					for _, a := range d.adj[v] {
						key[v] += d.at[a.to].X
					}
					key[v] /= float64(len(d.adj[v]) + 1)
				}
			}
			slices.SortStableFunc(band, func(u, v int32) int { return cmp.Compare(key[u], key[v]) })
			rows := (len(band) + perRow - 1) / perRow
			columns, rowGap := (len(band)+rows-1)/rows, max(gap/2, d.box.Y+8)
			right := filled(rows, math.Inf(-1))
			for i, v := range band {
				x := pitch * (1 + float64(widest)*(float64(i/rows)+0.5)/float64(columns) + float64(i%rows%2)/2)
				if o.PreserveX {
					x = max(key[v], right[i%rows]+d.box.X+8)
				}
				d.at[v], right[i%rows] = Point{x, y + float64(i%rows)*rowGap}, x
			}
			y += float64(rows-1)*rowGap + gap
		}
	}
	d.length, d.bend = 0.02, 0
	d.index()
	p := d.newProbe()
	for again := !o.PreserveX; again && p.work < 1<<27 && !r.stopped(); {
		again = false
		for _, level := range levels {
			band := byBand[level]
			for i := 0; i < len(band) && p.work < 1<<27; i++ {
				for j := i + 1; j < min(i+8, len(band)); j++ {
					pair, to := []int32{band[i], band[j]}, []Point{d.at[band[j]], d.at[band[i]]}
					if bound := p.current(pair) - 0.01; p.cost(pair, to, bound) < bound {
						d.move(pair, to)
						band[i], band[j], again = band[j], band[i], true
					}
				}
			}
		}
	}
	for _, level := range levels { // slide off the locked nodes, along the row
		for _, v := range byBand[level] {
			q := d.at[v]
			for !d.free(v, q, Point{1, 1}) {
				q.X += pitch / 4
			}
			d.move([]int32{v}, []Point{q})
		}
	}
}
