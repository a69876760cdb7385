package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/tools"
)

// Show prints a value's JSON or, for a person, its fields and a table of its items. columns picks the
// table's columns by their JSON paths, or "PATH as HEADING"; without any it has all that some row fills.
func (e *Env) Show(value any, columns ...string) error {
	text, err := tools.Marshal(value)
	if err != nil {
		return err
	}
	if e.JSON {
		_, err := e.Out.Write(append(text, '\n'))
		return err
	}
	top := gjson.ParseBytes(text)
	if top.IsArray() {
		return e.showItems(top, columns)
	}
	if items := top.Get("items"); items.Exists() {
		if next := top.Get("next").Str; next != "" {
			defer fmt.Fprintln(os.Stderr, next)
		}
		return e.showItems(items, columns)
	}
	var rows [][]string
	for name, field := range top.ForEach {
		rows = append(rows, []string{name.Str, cell(field)})
	}
	return e.Table(rows)
}

func (e *Env) showItems(array gjson.Result, columns []string) error {
	items := array.Array()
	if len(items) == 0 {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("No rows.")))
		return nil
	}
	if columns == nil {
		for _, item := range items {
			for name, field := range item.ForEach {
				if path := gjson.Escape(name.Str); !slices.Contains(columns, path) && cell(field) != "" {
					columns = append(columns, path)
				}
			}
		}
	}
	rows := make([][]string, len(items)+1)
	for _, column := range columns {
		column, heading, _ := strings.Cut(column, " as ")
		rows[0] = append(rows[0], strings.ToUpper(cmp.Or(heading, column)))
		for i, item := range items {
			rows[i+1] = append(rows[i+1], cell(item.Get(column)))
		}
	}
	return e.Table(rows)
}

func cell(value gjson.Result) string {
	if !value.IsArray() {
		return value.String()
	}
	var parts []string
	for _, item := range value.ForEach {
		parts = append(parts, item.String())
	}
	return strings.Join(parts, ",")
}

// Table prints rows in columns that line up, Chinese text too.
func (e *Env) Table(rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			row[i] = strings.Join(strings.Fields(Printable(row[i])), " ")
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	out := bufio.NewWriter(e.Out)
	for _, row := range rows {
		var line strings.Builder
		for i, text := range row {
			line.WriteString(runewidth.FillRight(text, widths[i]+2))
		}
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
	return out.Flush()
}

// Printable keeps text from the network from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
