package layout

import (
	"math"
	"slices"
)

func (p Point) plus(q Point) Point    { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) minus(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) times(k float64) Point { return Point{p.X * k, p.Y * k} }
func (p Point) dot(q Point) float64   { return p.X*q.X + p.Y*q.Y }
func (p Point) cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }
func (p Point) length() float64       { return math.Sqrt(p.X*p.X + p.Y*p.Y) }
func (p Point) to(q Point) float64    { return p.minus(q).length() }
func (p Point) normal() Point         { return Point{-p.Y, p.X} }

// towards is the point a share t of the way to q.
func (p Point) towards(q Point, t float64) Point { return p.plus(q.minus(p).times(t)) }

// turned multiplies p by q as complex numbers: a rotation, if q has length 1.
func (p Point) turned(q Point) Point { return Point{p.X*q.X - p.Y*q.Y, p.X*q.Y + p.Y*q.X} }

func (p Point) unit() Point {
	if l := p.length(); l > 1e-9 {
		return p.times(1 / l)
	}
	return Point{1, 0}
}

func heading(angle float64) Point {
	sin, cos := math.Sincos(angle)
	return Point{cos, sin}
}

// Box is an upright rectangle.
type Box struct{ Min, Max Point }

// Bounds is the smallest box around the points.
func Bounds(at []Point) Box {
	if len(at) == 0 {
		return Box{}
	}
	b := Box{at[0], at[0]}
	for _, p := range at {
		b = Box{Point{min(b.Min.X, p.X), min(b.Min.Y, p.Y)}, Point{max(b.Max.X, p.X), max(b.Max.Y, p.Y)}}
	}
	return b
}

// Size is the box's width and height.
func (b Box) Size() Point { return b.Max.minus(b.Min) }

func (b Box) centre() Point { return b.Min.towards(b.Max, 0.5) }

// meet reports whether the segments ab and cd cross, touch or lie on each other.
func meet(a, b, c, d Point) bool {
	ab := b.minus(a)
	s, t := ab.cross(c.minus(a)), ab.cross(d.minus(a))
	if s*t > 0 {
		return false
	}
	cd := d.minus(c)
	if cd.cross(a.minus(c))*cd.cross(b.minus(c)) > 0 {
		return false
	}
	return s != 0 || t != 0 ||
		max(a.X, b.X) >= min(c.X, d.X) && max(c.X, d.X) >= min(a.X, b.X) && max(a.Y, b.Y) >= min(c.Y, d.Y) && max(c.Y, d.Y) >= min(a.Y, b.Y)
}

// pierce is how deep the segment ab enters the box of half-size h around c: 0 if not at all, 1 at its centre.
func pierce(a, b, c, h Point) float64 {
	d := b.minus(a)
	dx, dy := math.Abs(d.X), math.Abs(d.Y)
	off, reach := math.Abs(d.cross(c.minus(a))), dx*h.Y+dy*h.X
	if off >= reach || math.Abs(a.X+b.X-2*c.X) >= dx+2*h.X || math.Abs(a.Y+b.Y-2*c.Y) >= dy+2*h.Y {
		return 0
	}
	return 1 - off/reach
}

// sink is how deep two boxes whose half-sizes add up to h lie in each other, from 0 to 1.
func sink(a, b, h Point) float64 {
	dx, dy := math.Abs(a.X-b.X), math.Abs(a.Y-b.Y)
	if dx >= h.X || dy >= h.Y {
		return 0
	}
	return 1 - max(dx/h.X, dy/h.Y)
}

// Quantile sorts values and interpolates between them. It is 0 for none.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	i, rest := math.Modf(q * float64(len(values)-1))
	return values[int(i)]*(1-rest) + values[min(int(i)+1, len(values)-1)]*rest
}
