// Package render draws a map whose nodes have positions, as SVG, PNG or a draw.io file.
//
// Names stay text in every format. An SVG has no style element, style attribute or script, so a page
// with a strict content security policy can inline it. A PNG takes its Chinese from a font on the
// machine, and says so on the picture if there is none.
package render

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/layout"
)

// Role chooses a node's icon and colour. Any other value is drawn as a device of unknown role.
type Role string

// The roles.
const (
	External    Role = "external"
	Core        Role = "core"
	Aggregation Role = "aggregation"
	Access      Role = "access"
	Edge        Role = "edge"
)

// Node is a device on the map.
type Node struct {
	ID       string // in an SVG, the data-id of a <g class="node">
	Name     string
	Role     Role
	At       layout.Point
	Alarms   int    // how many are current
	Severity string // the worst of them: critical, major, minor or warning
}

// Link is all the links between two nodes. Several Links between the same two are added up.
type Link struct {
	ID       string // in an SVG, the data-id of a <g class="link">, whose data-a and data-b name its ends
	A, B     int    // indexes of Nodes
	Count    int    // parallel links, the missing ones included; 0 means 1
	Missing  int    // how many of them have vanished
	Inferred bool   // none of them was seen by LLDP or CDP
	Detail   string // an optional tooltip, such as the ports
}

// Map is what is drawn.
type Map struct {
	Title string
	Note  string // an optional line below the title, such as the age of the data or what it leaves out
	Lang  i18n.Lang
	Nodes []Node
	Links []Link
}

// Format is a kind of file, named by its usual extension.
type Format string

// The formats.
const (
	SVG    Format = "svg"
	PNG    Format = "png"
	DrawIO Format = "drawio"
)

// Options steer Write.
type Options struct {
	Format Format
	// MaxSide is a PNG's longest side in pixels, at most MaxSide; 0 is as large as its names need.
	// Where names would be too small to read, only those of the most important nodes are drawn.
	MaxSide int
}

// The bounds of Options.MaxSide.
const (
	MinSide = 320
	MaxSide = 8192
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	return map[Format]string{SVG: "image/svg+xml", PNG: "image/png", DrawIO: "application/vnd.jgraph.mxfile"}[f]
}

// Write draws m.
func Write(w io.Writer, m Map, o Options) error {
	m, err := m.checked()
	if err != nil {
		return err
	}
	switch o.Format {
	case SVG:
		return writeSVG(w, m)
	case PNG:
		return writePNG(w, m, o.MaxSide)
	case DrawIO:
		return writeDrawIO(w, m)
	}
	return fault.Invalid("unknown_format", "%q is not a picture format.", o.Format).Hint("Use svg, png or drawio.")
}

// checked returns a copy of m with one Link for each pair of nodes, and with every text on one line.
func (m Map) checked() (Map, error) {
	g := layout.Graph{Nodes: make([]layout.Node, len(m.Nodes)), Links: make([]layout.Link, len(m.Links))}
	for i, n := range m.Nodes {
		g.Nodes[i].At = n.At
	}
	for i, l := range m.Links {
		g.Links[i] = layout.Link{A: l.A, B: l.B}
	}
	if err := g.Check(); err != nil {
		return m, err
	}
	m.Title, m.Note, m.Nodes = oneLine(m.Title), oneLine(m.Note), slices.Clone(m.Nodes)
	for i := range m.Nodes {
		n := &m.Nodes[i]
		n.Name, n.Severity = oneLine(n.Name), strings.ToLower(n.Severity)
	}
	var links []Link
	index := map[[2]int]int{}
	for _, l := range m.Links {
		l.Count, l.Missing, l.Detail = max(l.Count, l.Missing, 1), max(l.Missing, 0), oneLine(l.Detail)
		pair := [2]int{min(l.A, l.B), max(l.A, l.B)}
		if i, known := index[pair]; known {
			sum := &links[i]
			sum.Count, sum.Missing, sum.ID = sum.Count+l.Count, sum.Missing+l.Missing, cmp.Or(sum.ID, l.ID)
			sum.Inferred = sum.Inferred && l.Inferred
			if l.Detail != "" && len(sum.Detail) < longestText {
				sum.Detail = strings.TrimPrefix(sum.Detail+", "+l.Detail, ", ")
			}
		} else if l.A != l.B {
			index[pair], links = len(links), append(links, l)
		}
	}
	m.Links = links
	return m, nil
}

// longestText is in characters.
const longestText = 512

// oneLine drops what would break a line or reorder the text around it.
func oneLine(s string) string {
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	return clip.Runes(s, longestText)
}

func (m Map) bounds() layout.Box {
	at := make([]point, len(m.Nodes))
	for i, n := range m.Nodes {
		at[i] = n.At
	}
	return layout.Bounds(at)
}
