package render

import (
	"strings"

	"netx/i18n"
)

// Icon is a role's shape, for a page that draws a map itself.
type Icon struct {
	Role   Role
	Label  i18n.Msg
	Radius float64
	Points string // of an SVG polygon around the origin; empty for a disc
}

// Icons lists the shapes of devices, with that of an unknown role last.
func Icons() (icons []Icon) {
	for _, look := range roleLooks {
		var points []string
		for _, p := range look.outline {
			points = append(points, number(p.X*look.radius)+","+number(p.Y*look.radius))
		}
		icons = append(icons, Icon{look.role, look.label, look.radius, strings.Join(points, " ")})
	}
	return icons
}
