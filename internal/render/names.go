package render

import (
	"math"

	"netx/i18n"
)

// nameTop is how far below its centre a node's caption starts.
func (s *scene) nameTop(n *Node) float64 {
	top := min(n.Role.look().radius, 15) * s.icons
	if n.Alarms > 0 {
		top = (n.Role.look().radius + 4) * s.icons
	}
	return top + 1
}

func (s *scene) name(n *Node) {
	t := typeface{colour: ink, size: captionSize * s.letter, centred: true, halo: true}
	for i, line := range caption(n.Name) {
		s.text(shifted(s.place(n.At), 0, s.nameTop(n)+t.size*(1+1.12*float64(i))), line, t)
	}
}

// pickNames finds the names that there is room for, and returns a note if it leaves any out. At full
// size there is room for all. In an overview a name covers neither a name nor a node of more importance.
func (s *scene) pickNames() (notes []string) {
	const square = 4 // pixels
	s.named = make([]bool, len(s.Nodes))
	taken := map[[2]int32]bool{}
	each := func(lo, hi point, visit func(cell [2]int32) bool) bool {
		for y := math.Floor(lo.Y / square); y*square < hi.Y; y++ {
			for x := math.Floor(lo.X / square); x*square < hi.X; x++ {
				if !visit([2]int32{int32(x), int32(y)}) {
					return false
				}
			}
		}
		return true
	}
	free := func(cell [2]int32) bool { return !taken[cell] }
	take := func(cell [2]int32) bool { taken[cell] = true; return true }
	// Where nodes are closer than names are long, a name could be taken for a neighbour's, so few are drawn.
	air, shown := 0.0, 0
	if s.zoom < 0.2 {
		air = 14
	}
	for _, i := range s.byImportance() {
		n := &s.Nodes[i]
		if s.named[i] = s.letter <= s.zoom; !s.named[i] {
			lines := caption(n.Name)
			size, half, at := captionSize*s.letter, 0.0, xy(n.At.X*s.zoom, n.At.Y*s.zoom)
			for _, line := range lines {
				half = max(half, textWidth(line, size)/2+3)
			}
			lo := shifted(at, -half, s.nameTop(n)+2)
			hi := shifted(lo, 2*half, size*1.12*float64(len(lines))-2)
			if s.named[i] = each(shifted(lo, -air, -air), shifted(hi, air, air), free); s.named[i] {
				each(lo, hi, take)
			}
			if r := n.Role.look().radius * s.icons * 0.4; air == 0 || n.Alarms > 0 {
				each(shifted(at, -r, -r), shifted(at, r, 0), take)
			}
		}
		if s.named[i] {
			shown++
		}
	}
	if shown < len(s.Nodes) {
		notes = append(notes, i18n.M("At this size, %d of %d names fit. The SVG has them all.", shown, len(s.Nodes)).In(s.Lang))
	}
	return notes
}
