package tabular

import (
	"slices"

	"netx/internal/fault"
)

// shifts looks, in delimited text, for a secret that holds the separator and has no quotes. Where rows leave their
// last cells out, such a row still fits under the header, and only its neighbours give it away.
type shifts struct {
	first, last int // the places of the secret columns
	rows        []shape
}

// shape is a row that holds a secret.
type shape struct {
	line, cells int
	followed    bool   // something stands after its first secret
	next        string // the cell after the last secret column
}

func newShifts(h header) *shifts {
	var at []int
	for _, m := range h.matches {
		if m.column.Verbatim {
			at = append(at, m.at)
		}
	}
	if at == nil {
		return nil
	}
	return &shifts{first: slices.Min(at), last: slices.Max(at)}
}

func (s *shifts) see(r record, width int) {
	if s == nil || width <= s.first {
		return
	}
	row := shape{line: r.line, cells: len(r.cells), followed: width > s.first+1}
	if s.last+1 < width {
		row.next = trim(r.cells[s.last+1])
	}
	s.rows = append(s.rows, row)
}

// verify refuses a row that is longer than most, unless what follows its secrets does so in a shorter row too.
func (s *shifts) verify() error {
	if s == nil || s.rows == nil {
		return nil
	}
	byLength := slices.Clone(s.rows)
	slices.SortStableFunc(byLength, func(a, b shape) int { return a.cells - b.cells })
	usual, inPlace := byLength[(len(byLength)-1)/2], map[string]bool{}
	for _, r := range s.rows {
		if r.cells <= usual.cells && r.next != "" {
			inPlace[r.next] = true
		}
	}
	for _, r := range s.rows {
		if r.cells > usual.cells && r.followed && !inPlace[r.next] {
			return fault.Invalid("invalid_row", "Row %d has more cells than row %d, so a separator inside a password may have shifted its values.", r.line, usual.line).
				Hint("Put a value that holds the separator in double quotes, and end short rows with separators, so that every row has as many cells as the header.")
		}
	}
	return nil
}
