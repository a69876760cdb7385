package render

import (
	"slices"

	"netx/i18n"
)

// heading is the title, the notes and a key to what the map holds.
type heading struct {
	scale, height float64
	lines         []headLine
	keys          []key
}

type headLine struct {
	at   point
	text string
	face typeface
}

// key explains a kind of node, or of link.
type key struct {
	at    point
	label i18n.Msg
	node  *Node
	link  *Link
}

const keyWidth = 44.0

func (m Map) keys() (keys []key) {
	var roles, alarms []int
	for i := range m.Nodes {
		roles, alarms = append(roles, m.Nodes[i].Role.rank()), append(alarms, m.Nodes[i].alarmRank())
	}
	for i, look := range roleLooks {
		if slices.Contains(roles, i) {
			keys = append(keys, key{label: look.label, node: &Node{Role: look.role}})
		}
	}
	for i, look := range alarmLooks {
		if slices.Contains(alarms, i) {
			keys = append(keys, key{label: look.label, node: &Node{Alarms: 1, Severity: look.severity}})
		}
	}
	add := func(label i18n.Msg, sample Link, is func(l Link) bool) {
		if slices.ContainsFunc(m.Links, is) {
			keys = append(keys, key{label: label, link: &sample})
		}
	}
	add(i18n.M("Parallel links"), Link{Count: 2}, func(l Link) bool { return l.Count > 1 })
	add(i18n.M("Missing link"), Link{Count: 1, Missing: 1}, func(l Link) bool { return l.Missing > 0 })
	add(i18n.M("Links up / all links"), Link{Count: 2, Missing: 1}, func(l Link) bool { return l.Missing > 0 && l.Count > 1 })
	add(i18n.M("Inferred link"), Link{Count: 1, Inferred: true}, func(l Link) bool { return l.Inferred && l.Missing < l.Count })
	return keys
}

func newHeading(m Map, width, scale float64, notes []string) heading {
	h := heading{scale: scale, keys: m.keys()}
	left, y := 16*scale, 8*scale
	write := func(text string, t typeface) {
		for _, line := range wrap(text, max(8, int((width-2*left)/textWidth("x", t.size)))) {
			y += 1.4 * t.size
			h.lines = append(h.lines, headLine{xy(left, y), line, t})
		}
	}
	write(m.Title, typeface{colour: ink, size: 20 * scale})
	if len(m.Nodes) == 0 {
		notes = append(notes, i18n.M("Nothing is on this map.").In(m.Lang))
	}
	for _, note := range append([]string{m.Note}, notes...) {
		write(note, typeface{colour: muted, size: 13 * scale})
	}
	x := width
	for i, k := range h.keys {
		need := (keyWidth+16)*scale + textWidth(k.label.In(m.Lang), captionSize*scale)
		if x+need > width {
			x, y = left, y+28*scale
		}
		h.keys[i].at, x = xy(x, y-4*scale), x+need
	}
	h.height = y + 14*scale
	return h
}

func (s *scene) drawHeading() {
	k := s.head.scale
	s.open(group{class: "heading"})
	for _, l := range s.head.lines {
		s.text(l.at, l.text, l.face)
	}
	for _, key := range s.head.keys {
		if key.node != nil {
			s.icon(shifted(key.at, (keyWidth-22)*k, 0), key.node, 0.6*k)
		} else {
			s.bundle(key.at, shifted(key.at, (keyWidth-4)*k, 0), key.link, max(0.9*k, 1))
		}
		s.text(shifted(key.at, (keyWidth+2)*k, 4*k), key.label.In(s.Lang), typeface{colour: muted, size: captionSize * k})
	}
	s.close()
}
