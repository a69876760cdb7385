package layout

import "slices"

// eye puts the paths between two portals in rows above and below them, the shortest innermost, and
// then places whatever else there is.
func (r *run) eye(d *drawing, a, b int32) {
	var rows [][]int32
	used := slices.Clone(d.fixed)
	used[a], used[b] = true, true
	for len(rows) < 2000 && !r.stopped() {
		path := d.detour(a, b, used)
		if path == nil {
			break
		}
		for _, v := range path {
			used[v] = true
		}
		rows = append(rows, path)
	}
	longest, rowGap := 1, 0.9*LinkLength
	for _, row := range rows {
		longest = max(longest, len(row))
	}
	// Every row has the same width, so the links that fan out to them can't cross.
	half := LinkLength * float64(longest-1) / 2
	reach := half + max(LinkLength, rowGap*float64(len(rows))/2)
	left, right := Point{-reach, 0}, Point{reach, 0}
	switch {
	case d.fixed[a] && d.fixed[b]:
		left, right = d.at[a], d.at[b]
	case d.fixed[a]:
		left, right = d.at[a], d.at[a].plus(right.times(2))
	case d.fixed[b]:
		left, right = d.at[b].plus(left.times(2)), d.at[b]
	}
	d.at[a], d.at[b], d.placed[a], d.placed[b] = left, right, true, true
	along := right.minus(left).unit()
	for i, row := range rows {
		for k, v := range row {
			q := Point{0, rowGap * float64(i/2+1) * float64(2*(i%2)-1)}
			if len(row) > 1 {
				q.X = half * (2*float64(k)/float64(len(row)-1) - 1)
			}
			d.at[v], d.placed[v] = left.towards(right, 0.5).plus(q.turned(along)), true
		}
	}
	r.separate(d)
	r.place(d)
}

// detour is the inside of a shortest path from a to b over at least one node, none of them used.
func (n *network) detour(a, b int32, used []bool) []int32 {
	from := map[int32]int32{}
	for queue := []int32{a}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for _, x := range n.adj[v] {
			if x.to == b && v != a {
				var path []int32
				for ; v != a; v = from[v] {
					path = append(path, v)
				}
				slices.Reverse(path)
				return path
			}
			if _, seen := from[x.to]; !seen && !used[x.to] {
				from[x.to], queue = v, append(queue, x.to)
			}
		}
	}
	return nil
}
