package tabular

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

// CSVWriter writes CSV whose cells a spreadsheet shows as text and never runs.
type CSVWriter struct {
	csv   *csv.Writer
	cells []string
}

// NewCSVWriter returns a writer to w. Call Flush after the last row.
func NewCSVWriter(w io.Writer) *CSVWriter { return &CSVWriter{csv: csv.NewWriter(w)} }

// Write adds a row. A cell that would start a formula gets an apostrophe in front; numbers stay numbers.
func (w *CSVWriter) Write(cells []string) error {
	w.cells = w.cells[:0]
	for _, cell := range cells {
		w.cells = append(w.cells, defuse(cell))
	}
	return w.csv.Write(w.cells)
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *CSVWriter) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

var (
	number = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	// Where the list separator is a semicolon, a spreadsheet starts a cell after one, whatever our quotes say.
	innerFormula = regexp.MustCompile(`([;\t\r\n])([\s"]*[=+@-])`)
)

func defuse(cell string) string {
	if strings.ContainsAny(cell, ";\t\r\n") {
		cell = innerFormula.ReplaceAllString(cell, "$1'$2")
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(cell, invisible))
	if strings.ContainsRune("=+-@＝＋－＠", first) && cell != "-" && !number.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
