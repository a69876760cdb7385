package render

import (
	"os"
	"sync"

	"github.com/flopp/go-findfont"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/sfnt"
)

// FontVariable names a font file for the characters that the built-in font lacks.
const FontVariable = "NETX_FONT"

// latinFont is built in, and covers Latin, Greek and Cyrillic.
var latinFont = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(gomedium.TTF)
	if err != nil {
		panic(err)
	}
	return f
})

// wideFont is the machine's Chinese font, or nil. Its file stays open, and is read glyph by glyph.
var wideFont = sync.OnceValue(func() *sfnt.Font {
	names := []string{"NotoSansCJK-Regular.ttc", "NotoSansCJKsc-Regular.otf", "wqy-microhei.ttc", "wqy-zenhei.ttc", "msyh.ttc", "simsun.ttc", "Hiragino Sans GB.ttc", "Arial Unicode.ttf"}
	if chosen := os.Getenv(FontVariable); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := findfont.Find(name); err == nil {
			if f := openFont(path); f != nil {
				return f
			}
		}
	}
	return nil
})

// openFont takes a collection's font for simplified Chinese, or else its first.
func openFont(path string) (best *sfnt.Font) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	if all, err := sfnt.ParseCollectionReaderAt(file); err == nil {
		for i := range all.NumFonts() {
			f, err := all.Font(i)
			if err != nil {
				continue
			}
			if family, _ := f.Name(nil, sfnt.NameIDFamily); family == "Noto Sans CJK SC" {
				return f
			} else if best == nil {
				best = f
			}
		}
	}
	if best == nil {
		_ = file.Close()
	}
	return best
}

// fontFor is nil if no font has r.
func fontFor(r rune) *sfnt.Font {
	for _, load := range []func() *sfnt.Font{latinFont, wideFont} {
		if f := load(); f != nil {
			if i, _ := f.GlyphIndex(nil, r); i != 0 {
				return f
			}
		}
	}
	return nil
}

// Undrawable lists up to eight of the characters in m's texts that a PNG has no font for.
func Undrawable(m Map) string {
	var lacking []rune
	seen := map[rune]bool{}
	check := func(text string) {
		for _, r := range oneLine(text) {
			if r > '~' && !seen[r] && len(lacking) < 8 {
				if seen[r] = true; fontFor(r) == nil {
					lacking = append(lacking, r)
				}
			}
		}
	}
	check(m.Title + m.Note)
	for _, n := range m.Nodes {
		check(n.Name)
	}
	return string(lacking)
}
