package layout

// dice is a splitmix64 generator: a value that costs nothing to seed, so that each move has its own.
type dice uint64

func newDice(seeds ...uint64) dice {
	var d dice
	for _, s := range seeds {
		d = dice(d.next() ^ s)
	}
	return d
}

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (d *dice) float() float64                 { return float64(d.next()>>11) / (1 << 53) }
func (d *dice) between(lo, hi float64) float64 { return lo + (hi-lo)*d.float() }
func (d *dice) below(n int) int                { return int(d.next() >> 32 * uint64(n) >> 32) }
func (d *dice) direction() Point               { return d.inDisc().unit() }

func (d *dice) inDisc() Point {
	for {
		z := d.next()
		if p := (Point{float64(int32(z)) / (1 << 31), float64(int32(z>>32)) / (1 << 31)}); p.dot(p) <= 1 {
			return p
		}
	}
}

func shuffle[T any](d *dice, s []T) {
	for i := len(s) - 1; i > 0; i-- {
		j := d.below(i + 1)
		s[i], s[j] = s[j], s[i]
	}
}
