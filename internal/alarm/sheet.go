package alarm

import (
	"slices"
	"time"

	"netx/internal/fault"
	"netx/internal/tabular"
)

// File is a CSV or XLSX file.
type File struct {
	Content  []byte
	Encoding string
	Zone     *time.Location // of times that name none
	DayFirst *bool          // whether 01/02/2026 is in February; nil if the file must show it
	Replace  bool           // what earlier files brought and this one lacks is cleared or removed
}

// sheet is a table whose values may stand under any of several headers.
type sheet struct {
	*tabular.Table
	headers map[string][]string // those that the file has, leftmost first, by our name
}

func readSheet(f File, headers [][]string) (sheet, error) {
	var columns []tabular.Column
	for _, name := range slices.Concat(headers...) {
		columns = append(columns, tabular.Column{Name: name})
	}
	table, err := tabular.Read(f.Content, columns, f.Encoding)
	if err != nil {
		return sheet{}, err
	}
	s := sheet{table, map[string][]string{}}
	for _, names := range headers {
		s.headers[names[0]] = table.InOrder(names...)
	}
	return s, nil
}

// header is the column that holds a value.
func (s sheet) header(name string) string {
	if have := s.headers[name]; len(have) > 0 {
		return have[0]
	}
	return name
}

func (s sheet) has(name string) bool { return len(s.headers[name]) > 0 }

var errNoRows = fault.Invalid("no_rows", "The file has a header and no rows.").Hint("Check that the export is complete.")
