package render

import (
	"fmt"
	"math"
	"slices"

	"netx/i18n"
	"netx/internal/layout"
)

type point = layout.Point

func xy(x, y float64) point { return point{X: x, Y: y} }

func shifted(p point, dx, dy float64) point { return xy(p.X+dx, p.Y+dy) }

// colour is 0xRRGGBB.
type colour uint32

// Warm colours are kept for trouble.
const (
	paper  colour = 0xffffff
	ink    colour = 0x111827
	muted  colour = 0x566173
	cable  colour = 0x7c8aa0
	broken colour = 0xd61f1f
)

func (c colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// roleLook tells a role by shape as well as by colour.
type roleLook struct {
	role    Role
	label   i18n.Msg
	fill    colour
	radius  float64
	outline []point // of radius 1; none is a disc
	drawIO  string
}

// roleLooks are in order of importance, with the unknown role last.
var roleLooks = []roleLook{
	{Core, i18n.M("Core device"), 0x1e3a8a, 20, polygon(4, 45), "rounded=1"},
	{External, i18n.M("External device"), 0x7e22ce, 17, polygon(4, 0), "rhombus"},
	{Aggregation, i18n.M("Aggregation device"), 0x0f766e, 16, polygon(6, 0), "shape=hexagon;perimeter=hexagonPerimeter2"},
	{Access, i18n.M("Access device"), 0x2f86d6, 12, nil, "ellipse"},
	{Edge, i18n.M("Edge device"), 0x5b9a1b, 13, polygon(3, -90), "triangle;direction=north"},
	{"unknown", i18n.M("Other device"), 0x64748b, 12, polygon(8, 22.5), "ellipse"},
}

func (r Role) rank() int {
	if i := slices.IndexFunc(roleLooks, func(l roleLook) bool { return l.role == r }); i >= 0 {
		return i
	}
	return len(roleLooks) - 1
}

func (r Role) look() *roleLook { return &roleLooks[r.rank()] }

func polygon(corners int, firstDegrees float64) []point {
	out := make([]point, corners)
	for i := range out {
		sin, cos := math.Sincos((firstDegrees + 360*float64(i)/float64(corners)) * math.Pi / 180)
		out[i] = xy(cos, sin)
	}
	return out
}

type alarmLook struct {
	severity   string
	label      i18n.Msg
	fill, text colour
}

// alarmLooks are the worst first, with any other severity last.
var alarmLooks = []alarmLook{
	{"critical", i18n.M("Alarms, worst critical"), broken, paper},
	{"major", i18n.M("Alarms, worst major"), 0xfb8a2e, ink},
	{"minor", i18n.M("Alarms, worst minor"), 0xfacc15, ink},
	{"warning", i18n.M("Alarms, worst warning"), 0x7dd3fc, ink},
	{"other", i18n.M("Alarms of unknown severity"), 0xe879f9, ink},
}

// alarmRank is past the last look for a node with no alarm.
func (n *Node) alarmRank() int {
	if n.Alarms <= 0 {
		return len(alarmLooks)
	}
	if i := slices.IndexFunc(alarmLooks, func(l alarmLook) bool { return l.severity == n.Severity }); i >= 0 {
		return i
	}
	return len(alarmLooks) - 1
}

// alarm is nil for a node with no alarm.
func (n *Node) alarm() *alarmLook {
	if n.Alarms <= 0 {
		return nil
	}
	return &alarmLooks[n.alarmRank()]
}

func (n *Node) alarmText(lang i18n.Lang) string {
	if n.Alarms <= 0 {
		return ""
	}
	return fmt.Sprintf("%s: %d", n.alarm().label.In(lang), n.Alarms)
}

// tally is what stands on a bundle: "×4", or "3/4" if only three are left.
func (l *Link) tally() string {
	switch {
	case l.Count == 1:
		return ""
	case l.Missing > 0:
		return fmt.Sprintf("%d/%d", l.Count-l.Missing, l.Count)
	}
	return fmt.Sprintf("×%d", l.Count)
}
