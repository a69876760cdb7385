package render

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// A caption is at most two lines of so many columns, a Chinese character taking two.
const captionColumns = 18

// columns measures alike in every locale.
var columns = &runewidth.Condition{}

// textWidth is a generous guess, since the reader of an SVG chooses its font.
func textWidth(s string, size float64) float64 { return float64(columns.StringWidth(s)) * size * 0.57 }

// wrap breaks s into lines, after a separator where one is near the end of the line.
func wrap(s string, width int) (lines []string) {
	for columns.StringWidth(s) > width {
		line := columns.Truncate(s, width, "")
		if line == "" {
			break
		}
		if i := strings.LastIndexAny(line, " -_./"); i >= len(line)/2 {
			line = line[:i+1]
		}
		lines, s = append(lines, strings.TrimSpace(line)), s[len(line):]
	}
	if s != "" {
		lines = append(lines, s)
	}
	return lines
}

// caption is a node's name in one or two lines. A longer one loses its middle, since names differ at their ends.
func caption(name string) []string {
	lines := wrap(name, captionColumns)
	if len(lines) <= 2 {
		return lines
	}
	head := columns.Truncate(name, captionColumns, "")
	rest := name[len(head):]
	if over := columns.StringWidth(rest) - captionColumns; over > 0 {
		rest = columns.TruncateLeft(rest, over+1, "…")
	}
	return []string{head, rest}
}
