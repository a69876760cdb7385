package tabular

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"netx/internal/fault"
)

// headerWindow is how many rows that aren't empty are searched for the header.
const headerWindow = 100

// schema is the caller's columns, ready to be matched.
type schema struct {
	columns   []Column
	byKey     map[string]*Column
	delimited bool // the file is text, and no workbook
}

func newSchema(columns []Column) *schema {
	s := &schema{columns: columns, byKey: map[string]*Column{}}
	for i, c := range columns {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			s.byKey[string(appendKey(nil, name))] = &columns[i]
		}
	}
	return s
}

// appendKey also drops the "*" that marks a required column and the "#" that comments a header out.
func appendKey(key []byte, header string) []byte {
	for _, r := range strings.TrimPrefix(header, "#") {
		if r != '_' && r != '-' && r != '*' && !invisible(r) {
			key = utf8.AppendRune(key, unicode.ToLower(r))
		}
	}
	return key
}

func (s *schema) column(header string) *Column {
	var buf [64]byte
	key := appendKey(buf[:0], header)
	if len(key) == 0 {
		return nil
	}
	return s.byKey[string(key)]
}

// header is a row, read as if it were the header.
type header struct {
	record
	count, width int // as filled gives them
	matches      []match
	missing      []string // required columns
	convincing   bool     // no title or note would match this well
}

type match struct {
	column *Column
	at     int
}

func (s *schema) asHeader(r record) header {
	h := header{record: record{r.line, slices.Clone(r.cells)}}
	h.count, h.width = filled(r.cells)
	for at, cell := range r.cells {
		if c := s.column(cell); c != nil {
			h.matches = append(h.matches, match{c, at})
		}
	}
	for _, c := range s.columns {
		if c.Required && !slices.ContainsFunc(h.matches, func(m match) bool { return m.column.Name == c.Name }) {
			h.missing = append(h.missing, c.Name)
		}
	}
	h.convincing = len(h.missing) == 0 && len(h.matches) >= min(2, len(s.columns))
	return h
}

func (h header) usable() bool { return len(h.matches) > 0 && len(h.missing) == 0 }

func (h header) beats(other header) bool {
	if h.usable() != other.usable() {
		return h.usable()
	}
	return len(h.matches) > len(other.matches)
}

// findHeader returns the first convincing row, or else the one that comes closest.
func (s *schema) findHeader(rows records) header {
	var best header
	seen := 0
	for r, err := range rows {
		if count, _ := filled(r.cells); count == 0 && err == nil {
			continue
		}
		if h := s.asHeader(r); err == nil && h.beats(best) {
			best = h
		}
		if seen++; best.convincing || seen == headerWindow {
			break
		}
	}
	return best
}

// verify names only the caller's own columns: what was taken for a header may be a row of secrets.
func (s *schema) verify(h header) error {
	if len(h.matches) == 0 {
		var names []string
		for _, c := range s.columns {
			names = append(names, c.Name)
		}
		return fault.Invalid("missing_column", "The file has no header row.").
			Hint("Start it with a row that names the columns, from: %s.", strings.Join(names, ", "))
	}
	if len(h.missing) > 0 {
		return fault.Invalid("missing_column", "The header lacks required columns: %s.", strings.Join(h.missing, ", ")).
			Hint("Add them, or correct their spelling in the header.")
	}
	first := map[*Column]int{}
	for _, m := range h.matches {
		if at, ok := first[m.column]; ok {
			return fault.Invalid("duplicate_column", "Columns %s and %s of row %d both mean %q.", columnLetter(at), columnLetter(m.at), h.line, m.column.Name).
				Hint("Delete or rename one of them.")
		}
		first[m.column] = m.at
	}
	return nil
}

// fits reports whether a row is as full as data is. Sorting a sheet together with its header leaves such rows above it.
func (h header) fits(r record) bool {
	count, width := filled(r.cells)
	if count < min(3, max(2, h.count)) || width > h.width {
		return false
	}
	return 2*count > h.count && !slices.ContainsFunc(h.matches, func(m match) bool {
		return m.column.Required && (m.at >= width || trim(r.cells[m.at]) == "")
	})
}

// repeats reports whether a row is a header again, as where files were joined, and fails if its columns differ.
func (s *schema) repeats(h *header, r record) (bool, error) {
	count, named := 0, 0
	for _, cell := range r.cells {
		if cell != "" {
			count++
			if s.column(cell) != nil {
				named++
			}
		}
	}
	if named < len(h.matches) && 2*named <= count {
		return false, nil
	}
	again := s.asHeader(r)
	if slices.Equal(again.matches, h.matches) {
		return true, nil
	}
	if !again.convincing || 2*named <= count {
		return false, nil
	}
	return true, fault.Invalid("invalid_row", "Row %d is a second header, whose columns differ from those of row %d.", r.line, h.line).
		Hint("Put each table in a file of its own.")
}

// columnLetter names a column as a spreadsheet does: 0 is A, 26 is AA.
func columnLetter(at int) string {
	letter := string(rune('A' + at%26))
	if at < 26 {
		return letter
	}
	return columnLetter(at/26-1) + letter
}
