package render

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"netx/internal/layout"
)

// canvas is what SVG and PNG have in common. Text stands on its baseline.
type canvas interface {
	open(g group)
	close()
	line(a, b point, p pen)
	polygon(corners []point, fill colour)
	pill(centre point, width, height float64, fill colour) // with round ends; a disc if both are equal
	text(at point, s string, t typeface)
}

// group is a node, a link or the heading, for a format that can name its parts.
type group struct{ class, id, a, b, tooltip string }

type pen struct {
	colour           colour
	width, dash, gap float64
}

type typeface struct {
	colour  colour
	size    float64
	centred bool
	halo    bool // keeps it readable over links
}

const (
	captionSize = 12.0
	tallySize   = 10.0
)

// scene is a map fitted to a page. Positions, icons and text each have their own scale, so that an
// overview keeps its icons visible and its text readable.
type scene struct {
	Map
	canvas
	size   point
	origin point   // where the map's (0, 0) is on the page
	zoom   float64 // of positions
	icons  float64
	letter float64
	head   heading
	named  []bool // by node: there is room for its name
}

// The room around the outermost nodes at full size, and the narrowest page.
const (
	border   = layout.NodeWidth * 0.7
	minWidth = 640.0
)

// newScene fits m, at most at the given zoom, on a page with no side longer than maxSide.
func newScene(m Map, zoom, maxSide float64, notes ...string) *scene {
	s := &scene{Map: m, zoom: zoom}
	box := m.bounds()
	span := box.Size()
	// The heading takes room from the map, and says how many names that costs, so the two are settled in turn.
	for range 4 {
		s.icons, s.letter = max(s.zoom, min(0.75*math.Sqrt(s.zoom), 1), 0.13), max(s.zoom, 0.88)
		pad := 2 * min(border*s.letter, maxSide/6)
		s.size.X = math.Ceil(min(max(span.X*s.zoom+pad, minWidth*s.letter), maxSide))
		s.head = newHeading(m, s.size.X, max(s.letter, s.size.X/1800), slices.Concat(notes, s.pickNames()))
		top := min(s.head.height, maxSide/2)
		fit := min(zoom, (maxSide-pad)/max(span.X, 1), (maxSide-top-pad*0.7)/max(span.Y, 1))
		settled := fit >= s.zoom
		s.zoom = min(s.zoom, fit)
		s.size.Y = math.Ceil(min(top+span.Y*s.zoom+pad*0.7, maxSide))
		s.origin = xy((s.size.X-span.X*s.zoom)/2-box.Min.X*s.zoom, top+pad*0.3-box.Min.Y*s.zoom)
		if settled {
			break
		}
	}
	return s
}

func (s *scene) place(p point) point { return xy(s.origin.X+p.X*s.zoom, s.origin.Y+p.Y*s.zoom) }

// byImportance lists the nodes: those with the worst alarms, then by role and links.
func (s *scene) byImportance() []int {
	order, key := make([]int, len(s.Nodes)), make([]int, len(s.Nodes))
	for i := range s.Nodes {
		n := &s.Nodes[i]
		order[i], key[i] = i, (n.alarmRank()*10+n.Role.rank())<<20
	}
	for _, l := range s.Links {
		key[l.A]--
		key[l.B]--
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key[a], key[b]) })
	return order
}

func (s *scene) draw(c canvas) {
	s.canvas = c
	for _, troubled := range []bool{false, true} { // trouble goes on top
		for i := range s.Links {
			if l := &s.Links[i]; troubled == (l.Missing > 0) {
				s.link(l)
			}
		}
	}
	var late []int // names that may reach over other nodes
	for _, i := range slices.Backward(s.byImportance()) {
		n := &s.Nodes[i]
		class := "node " + string(n.Role.look().role)
		if a := n.alarm(); a != nil {
			class += " alarm " + a.severity
		}
		s.open(group{class: class, id: n.ID, tooltip: joined(n.Name, n.alarmText(s.Lang))})
		s.icon(s.place(n.At), n, s.icons)
		if s.named[i] && s.letter > s.zoom {
			late = append(late, i)
		} else if s.named[i] {
			s.name(n)
		}
		s.close()
	}
	for _, i := range late {
		s.name(&s.Nodes[i])
	}
	if len(late) > 0 {
		s.troubleAgain()
	}
	s.drawHeading()
}

// troubleAgain draws missing links and alarms over the names, so that no name hides one.
func (s *scene) troubleAgain() {
	for i := range s.Links {
		if l := &s.Links[i]; l.Missing > 0 {
			s.link(l)
		}
	}
	for _, i := range slices.Backward(s.byImportance()) {
		if n := &s.Nodes[i]; n.Alarms > 0 {
			s.icon(s.place(n.At), n, s.icons)
		}
	}
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n")
}

func (s *scene) link(l *Link) {
	class, a, b := "link", &s.Nodes[l.A], &s.Nodes[l.B]
	if l.Missing > 0 {
		class += " missing"
	}
	if l.Inferred {
		class += " inferred"
	}
	s.open(group{class, l.ID, a.ID, b.ID, joined(a.Name+" – "+b.Name, l.Detail)})
	s.bundle(s.place(a.At), s.place(b.At), l, s.icons)
	s.close()
}

// bundle draws up to three strands side by side, and their tally.
func (s *scene) bundle(a, b point, l *Link, k float64) {
	length := max(math.Hypot(b.X-a.X, b.Y-a.Y), 1e-6)
	strands := min(l.Count, 3)
	gone := strands
	if l.Missing < l.Count {
		gone = min(l.Missing, max(1, strands*l.Missing/l.Count))
	}
	for i := range strands {
		p := pen{colour: cable, width: max(1.6*k, 0.7)}
		if i < gone {
			p = pen{broken, max(2.2*k, 1.6), max(8*k, 5), max(5*k, 3)}
		} else if l.Inferred {
			p.dash, p.gap = max(2*k, 1.5), max(4*k, 2)
		}
		side := (float64(i) - float64(strands-1)/2) * max(4.5*k, 1.5) / length
		dx, dy := (a.Y-b.Y)*side, (b.X-a.X)*side
		s.line(shifted(a, dx, dy), shifted(b, dx, dy), p)
	}
	size := max(tallySize*k, 9)
	if tally := l.tally(); tally != "" && (k >= 1 || length > 5*size && (k > 0.4 || l.Missing > 0)) {
		mid, t := xy((a.X+b.X)/2, (a.Y+b.Y)/2), typeface{colour: muted, size: size, centred: true}
		if l.Missing > 0 {
			t.colour = broken
		}
		s.pill(mid, textWidth(tally, size)+0.7*size, 1.4*size, paper)
		s.text(shifted(mid, 0, 0.36*size), tally, t)
	}
}

// icon draws a node's shape, in a ring with a count if it has alarms.
func (s *scene) icon(at point, n *Node, k float64) {
	look, alarm := n.Role.look(), n.alarm()
	r := look.radius * k
	if alarm != nil {
		ring := r + max(5*k, 3.5)
		s.pill(at, 2*ring, 2*ring, alarm.fill)
		s.pill(at, 2*r+3*k, 2*r+3*k, paper)
	}
	if look.outline == nil {
		s.pill(at, 2*r, 2*r, look.fill)
	} else {
		corners := make([]point, len(look.outline))
		for i, p := range look.outline {
			corners[i] = shifted(at, p.X*r, p.Y*r)
		}
		s.polygon(corners, look.fill)
	}
	if k > 0.45 && n.Role != Edge { // two arrows, one each way
		for _, d := range []float64{0.85 * k, -0.85 * k} {
			s.polygon([]point{shifted(at, -7*d, -2*d), shifted(at, 8*d, -2*d), shifted(at, 2*d, -8*d), shifted(at, 2*d, -4.5*d), shifted(at, -7*d, -4.5*d)}, paper)
		}
	}
	if alarm != nil && k > 0.35 {
		count, size := strconv.Itoa(n.Alarms), max(11*k, 9)
		if n.Alarms > 999 {
			count = "999+"
		}
		width := max(textWidth(count, size)+0.7*size, 1.5*size)
		badge := shifted(at, 0.8*r+width/2, -r)
		s.pill(badge, width, 1.5*size, alarm.fill)
		s.text(shifted(badge, 0, 0.36*size), count, typeface{colour: alarm.text, size: size, centred: true})
	}
}
