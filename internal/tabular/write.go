package tabular

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"unicode/utf8"
)

// CSV writes rows whose cells a spreadsheet shows as text and never runs. A cell that would start a formula gets an
// apostrophe in front; numbers stay numbers.
func CSV(rows [][]string) []byte {
	var file bytes.Buffer
	var cells []string
	w := csv.NewWriter(&file)
	for _, row := range rows {
		cells = cells[:0]
		for _, cell := range row {
			cells = append(cells, defuse(cell))
		}
		_ = w.Write(cells) // memory takes every write
	}
	w.Flush()
	return file.Bytes()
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
