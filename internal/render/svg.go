package render

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

type svgCanvas struct{ w *bufio.Writer }

func writeSVG(w io.Writer, m Map) error {
	s, c := newScene(m, 1, math.Inf(1)), svgCanvas{bufio.NewWriter(w)}
	fmt.Fprintf(c.w, `<svg xmlns="http://www.w3.org/2000/svg" class="map" width="%[1]s" height="%[2]s" viewBox="0 0 %[1]s %[2]s" lang="%s" `+
		`font-family="Helvetica,Arial,'Noto Sans CJK SC','PingFang SC','Microsoft YaHei',sans-serif" stroke-linejoin="round">`+
		`<title>%s</title><rect class="paper" width="%[1]s" height="%[2]s" fill="%[5]s"/>`+"\n",
		number(s.size.X), number(s.size.Y), m.Lang, escaped(cmp.Or(m.Title, "netx")), paper)
	s.draw(c)
	fmt.Fprintln(c.w, "</svg>")
	return c.w.Flush()
}

func number(v float64) string { return strconv.FormatFloat(math.Round(v*10)/10, 'f', -1, 64) }

func escaped(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s))
	return b.String()
}

func (c svgCanvas) open(g group) {
	fmt.Fprintf(c.w, `<g class="%s"`, g.class)
	for _, attr := range [][2]string{{"id", g.id}, {"a", g.a}, {"b", g.b}} {
		if attr[1] != "" {
			fmt.Fprintf(c.w, ` data-%s="%s"`, attr[0], escaped(attr[1]))
		}
	}
	if fmt.Fprint(c.w, ">"); g.tooltip != "" {
		fmt.Fprintf(c.w, "<title>%s</title>", escaped(g.tooltip))
	}
}

func (c svgCanvas) close() { fmt.Fprintln(c.w, "</g>") }

func (c svgCanvas) line(a, b point, p pen) {
	fmt.Fprintf(c.w, `<path d="M%s %sL%s %s" stroke="%s" stroke-width="%s"`, number(a.X), number(a.Y), number(b.X), number(b.Y), p.colour, number(p.width))
	if p.dash > 0 {
		fmt.Fprintf(c.w, ` stroke-dasharray="%s %s"`, number(p.dash), number(p.gap))
	}
	fmt.Fprint(c.w, "/>")
}

func (c svgCanvas) polygon(corners []point, fill colour) {
	pairs := make([]string, len(corners))
	for i, p := range corners {
		pairs[i] = number(p.X) + "," + number(p.Y)
	}
	fmt.Fprintf(c.w, `<polygon points="%s" fill="%s"/>`, strings.Join(pairs, " "), fill)
}

func (c svgCanvas) pill(at point, width, height float64, fill colour) {
	fmt.Fprintf(c.w, `<rect x="%s" y="%s" width="%s" height="%s" rx="%s" fill="%s"/>`,
		number(at.X-width/2), number(at.Y-height/2), number(width), number(height), number(height/2), fill)
}

func (c svgCanvas) text(at point, s string, t typeface) {
	fmt.Fprintf(c.w, `<text x="%s" y="%s" font-size="%s" fill="%s"`, number(at.X), number(at.Y), number(t.size), t.colour)
	if t.centred {
		fmt.Fprint(c.w, ` text-anchor="middle"`)
	}
	if t.halo {
		fmt.Fprintf(c.w, ` stroke="%s" stroke-width="3" paint-order="stroke"`, paper)
	}
	fmt.Fprintf(c.w, ">%s</text>", escaped(s))
}
