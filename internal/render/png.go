package render

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"github.com/fogleman/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"netx/i18n"
)

// FontAdvice is what to tell a user whose map has Undrawable characters.
var FontAdvice = i18n.M("Some characters have no font here. Install Noto Sans CJK (fonts-noto-cjk), set NETX_FONT to a font file, or use SVG.")

func writePNG(w io.Writer, m Map, maxSide int) error {
	if m.Lang == i18n.Chinese && fontFor('图') == nil {
		m.Lang = i18n.English
	}
	var notes []string
	if Undrawable(m) != "" {
		notes = append(notes, FontAdvice.In(m.Lang))
	}
	zoom := 1.0
	if span := m.bounds().Size(); maxSide == 0 && max(span.X, span.Y) > 4000 {
		zoom = max(0.6, 4000/max(span.X, span.Y)) // names still fit, on a third of the pixels
	} else if max(span.X, span.Y) < 1000 {
		zoom = 1.5
	}
	s := newScene(m, zoom, float64(min(max(cmp.Or(maxSide, MaxSide), MinSide), MaxSide)), notes...)
	img := image.NewRGBA(image.Rect(0, 0, int(s.size.X), int(s.size.Y)))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	c := &pngCanvas{img: img, gc: gg.NewContextForRGBA(img), glyphs: map[glyphKey]*glyph{}}
	c.gc.SetLineCapButt()
	s.draw(c)
	encoder := png.Encoder{}
	if s.size.X*s.size.Y > 4e6 {
		encoder.CompressionLevel = png.BestSpeed
	}
	return encoder.Encode(w, img)
}

type pngCanvas struct {
	img    *image.RGBA
	gc     *gg.Context
	glyphs map[glyphKey]*glyph
}

type glyphKey struct {
	r    rune
	size float64
}

// glyph is a character's masks, placed for a pen at the origin.
type glyph struct {
	mask, halo *image.Alpha
	advance    float64
}

func (c colour) rgba() color.RGBA { return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 255} }

func (*pngCanvas) open(group) {}
func (*pngCanvas) close()     {}

func (c *pngCanvas) line(a, b point, p pen) {
	if c.gc.SetDash(); p.dash > 0 {
		c.gc.SetDash(p.dash, p.gap)
	}
	c.gc.SetColor(p.colour.rgba())
	c.gc.SetLineWidth(p.width)
	c.gc.DrawLine(a.X, a.Y, b.X, b.Y)
	c.gc.Stroke()
}

func (c *pngCanvas) polygon(corners []point, fill colour) {
	for _, p := range corners {
		c.gc.LineTo(p.X, p.Y)
	}
	c.gc.ClosePath()
	c.gc.SetColor(fill.rgba())
	c.gc.Fill()
}

var circle = polygon(32, -90)

func (c *pngCanvas) pill(at point, width, height float64, fill colour) {
	r, reach := height/2, (width-height)/2
	corners := make([]point, 0, len(circle)+2)
	for i := range len(circle) + 2 {
		side := i / (len(circle)/2 + 1) // the right half, then the left
		p := circle[(i-side)%len(circle)]
		corners = append(corners, shifted(at, p.X*r+reach*float64(1-2*side), p.Y*r))
	}
	c.polygon(corners, fill)
}

func (c *pngCanvas) text(at point, s string, t typeface) {
	var glyphs []*glyph
	for _, r := range s {
		g := c.glyph(glyphKey{r, t.size})
		if glyphs = append(glyphs, g); t.centred {
			at.X -= g.advance / 2
		}
	}
	paint := func(fill colour, mask func(*glyph) *image.Alpha) {
		x, source := math.Round(at.X), image.NewUniform(fill.rgba())
		for _, g := range glyphs {
			m := mask(g)
			draw.DrawMask(c.img, m.Rect.Add(image.Pt(int(math.Round(x)), int(math.Round(at.Y)))), source, image.Point{}, m, m.Rect.Min, draw.Over)
			x += g.advance
		}
	}
	if t.halo {
		paint(paper, func(g *glyph) *image.Alpha { return g.halo })
	}
	paint(t.colour, func(g *glyph) *image.Alpha { return g.mask })
}

func (c *pngCanvas) glyph(key glyphKey) *glyph {
	if g := c.glyphs[key]; g != nil {
		return g
	}
	r, f := key.r, fontFor(key.r)
	if f == nil {
		r, f = '□', latinFont()
	}
	g := &glyph{mask: &image.Alpha{}, halo: &image.Alpha{}}
	c.glyphs[key] = g
	face, err := opentype.NewFace(f, &opentype.FaceOptions{Size: key.size, DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		return g
	}
	box, mask, from, advance, ok := face.Glyph(fixed.Point26_6{}, r)
	if !ok {
		return g
	}
	g.mask, g.halo, g.advance = image.NewAlpha(box), image.NewAlpha(box.Inset(-2)), float64(advance)/64
	draw.Draw(g.mask, box, mask, from, draw.Src)
	for i := range 25 {
		draw.Draw(g.halo, box.Add(image.Pt(i%5-2, i/5-2)), g.mask, box.Min, draw.Over)
	}
	return g
}
