package redact

import (
	"slices"
	"strings"
)

// finder looks for many words at once, ignoring case. It is what lets most output pass at one table
// look-up a byte.
type finder struct {
	bucket [1 << 15]uint8 // by the hash of three bytes: an index into words, or 0
	words  [][]string
}

// newFinder takes words of three bytes or more.
func newFinder(words []string) *finder {
	f := &finder{words: make([][]string, 1)}
	for _, w := range words {
		b := &f.bucket[slot(uint64(w[0])|uint64(w[1])<<8|uint64(w[2])<<16|caseBits)]
		if *b == 0 {
			if len(f.words) < 256 {
				f.words = append(f.words, nil)
			}
			*b = uint8(len(f.words) - 1)
		}
		if !slices.Contains(f.words[*b], w) {
			f.words[*b] = append(f.words[*b], w)
		}
	}
	return f
}

const caseBits = 0x2020202020202020

// slot hashes the low three bytes of x; the multiplier's low byte is zero, which drops the fourth.
func slot(x uint64) uint32 { return uint32(x) * 0x9e377900 >> 17 }

// index is where the first word starts in s, or len(s).
func (f *finder) index(s string) int {
	for i := 0; i+3 <= len(s); {
		for ; i+8 <= len(s); i += 6 {
			b := s[i : i+8]
			x := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
				uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56 | caseBits
			t := &f.bucket
			if t[slot(x)]|t[slot(x>>8)]|t[slot(x>>16)]|t[slot(x>>24)]|t[slot(x>>32)]|t[slot(x>>40)] != 0 {
				break
			}
		}
		for end := min(i+6, len(s)-2); i < end; i++ {
			b := f.bucket[slot(uint64(s[i])|uint64(s[i+1])<<8|uint64(s[i+2])<<16|caseBits)]
			if b == 0 {
				continue
			}
			for _, w := range f.words[b] {
				if hasPrefixFold(s[i:], w) {
					return i
				}
			}
		}
	}
	return len(s)
}

func (f *finder) in(s string) bool { return f.index(s) < len(s) }

// hasPrefixFold takes a prefix in lower case.
func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// named reports whether name, without separators and case, is want or, if want starts with "*", ends in it.
func named(name, want string) bool {
	want, suffix := strings.CutPrefix(want, "*")
	j := len(want)
	for i := len(name) - 1; i >= 0; i-- {
		switch c := lower(name[i]); {
		case c == '-' || c == '_' || c == ' ':
		case j == 0:
			return suffix
		case c != want[j-1]:
			return false
		default:
			j--
		}
	}
	return j == 0
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isName(c byte) bool   { return isAlnum(c) || c == '-' || c == '_' }
func isSpace(c byte) bool  { return c <= ' ' }
func notSpace(c byte) bool { return c > ' ' }

// skip is the first position from i on whose byte is not of the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

// find is where sub next starts from i on, or len(s).
func find(s string, i int, sub string) int {
	if n := strings.Index(s[i:], sub); n >= 0 {
		return i + n
	}
	return len(s)
}

func isNumber(s string) bool { return s != "" && skip(s, 0, isDigit) == len(s) }

// closingQuote is the position of the quote that closes the one at i, or -1 if the line ends first.
func closingQuote(s string, i int) int {
	for j := i + 1; j < len(s) && s[j] != '\n'; j++ {
		switch s[j] {
		case s[i]:
			return j
		case '\\':
			if j+1 < len(s) && s[j+1] != '\n' {
				j++
			}
		}
	}
	return -1
}
