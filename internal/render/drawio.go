package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
)

type drawIOFile struct {
	XMLName xml.Name `xml:"mxfile"`
	Diagram struct {
		Name  string       `xml:"name,attr"`
		Cells []drawIOCell `xml:"mxGraphModel>root>mxCell"`
	} `xml:"diagram"`
}

// drawIOCell's value is plain text, since no style here has html=1.
type drawIOCell struct {
	ID       string          `xml:"id,attr"`
	Parent   string          `xml:"parent,attr,omitempty"`
	Value    string          `xml:"value,attr,omitempty"`
	Style    string          `xml:"style,attr,omitempty"`
	Vertex   int             `xml:"vertex,attr,omitempty"`
	Edge     int             `xml:"edge,attr,omitempty"`
	Source   string          `xml:"source,attr,omitempty"`
	Target   string          `xml:"target,attr,omitempty"`
	Geometry *drawIOGeometry `xml:"mxGeometry"`
}

type drawIOGeometry struct {
	X        string  `xml:"x,attr,omitempty"`
	Y        string  `xml:"y,attr,omitempty"`
	Width    float64 `xml:"width,attr,omitempty"`
	Height   float64 `xml:"height,attr,omitempty"`
	Relative int     `xml:"relative,attr,omitempty"`
	As       string  `xml:"as,attr"`
}

// writeDrawIO writes links that are attached to their nodes, so that they follow when a node is dragged.
func writeDrawIO(w io.Writer, m Map) error {
	corner := shifted(m.bounds().Min, -border, -2*border)
	cells := []drawIOCell{{ID: "0"}, {ID: "1", Parent: "0"}, {
		ID: "title", Parent: "1", Vertex: 1, Value: joined(m.Title, m.Note), Style: "text;align=left;verticalAlign=top;fontSize=18",
		Geometry: &drawIOGeometry{X: "20", Y: "20", Width: minWidth, Height: 60, As: "geometry"},
	}}
	for i, l := range m.Links {
		stroke, dash := cable, ""
		if l.Missing > 0 {
			stroke, dash = broken, ";dashed=1"
		} else if l.Inferred {
			dash = ";dashed=1;dashPattern=1 2"
		}
		cells = append(cells, drawIOCell{
			ID: fmt.Sprint("l", i), Parent: "1", Edge: 1, Source: fmt.Sprint("n", l.A), Target: fmt.Sprint("n", l.B), Value: l.tally(),
			Style:    fmt.Sprintf("endArrow=none;labelBackgroundColor=%s;strokeColor=%s;strokeWidth=%d%s", paper, stroke, 1+min(l.Count, 3), dash),
			Geometry: &drawIOGeometry{Relative: 1, As: "geometry"},
		})
	}
	for i, n := range m.Nodes {
		look, stroke := n.Role.look(), "none"
		if a := n.alarm(); a != nil {
			stroke = a.fill.String()
		}
		cells = append(cells, drawIOCell{
			ID: fmt.Sprint("n", i), Parent: "1", Vertex: 1, Value: joined(n.Name, n.alarmText(m.Lang)),
			Style: fmt.Sprintf("%s;fillColor=%s;strokeColor=%s;strokeWidth=5;verticalLabelPosition=bottom;verticalAlign=top;labelBackgroundColor=%s",
				look.drawIO, look.fill, stroke, paper),
			Geometry: &drawIOGeometry{X: number(n.At.X - corner.X - look.radius), Y: number(n.At.Y - corner.Y - look.radius), Width: 2 * look.radius, Height: 2 * look.radius, As: "geometry"},
		})
	}
	var file drawIOFile
	file.Diagram.Name, file.Diagram.Cells = cmp.Or(m.Title, "netx"), cells
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	return encoder.Encode(file)
}
