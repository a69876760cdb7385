package state

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"netx/internal/packed"
	"netx/internal/parse"
)

// A device's table is stored as one compressed text, which costs far less than a database row for each of its rows.
// The first line names the columns, so old content stays readable when a table gains one. Each further line is a row:
//
//	key cells, keyEnd, other cells that can change, stableEnd, sample cells
//
// and each cell ends in cellEnd. So rows are matched and compared without being decoded.
const (
	cellEnd   = '\x1f'
	keyEnd    = '\x1d'
	stableEnd = '\x1e'
)

// sheet is a table's content as text.
type sheet string

// layouts holds each table's columns as the three parts of a line.
var layouts = func() map[*parse.Table][3][]*parse.Column {
	all := map[*parse.Table][3][]*parse.Column{}
	for _, t := range parse.Tables {
		var parts [3][]*parse.Column
		for _, c := range t.Columns {
			part := 1
			if c.Key {
				part = 0
			} else if c.Sample {
				part = 2
			}
			parts[part] = append(parts[part], c)
		}
		all[t] = parts
	}
	return all
}()

func writeLine(b *strings.Builder, layout [3][]*parse.Column, cell func(*parse.Column) string) {
	for part, end := range [3]byte{keyEnd, stableEnd, '\n'} {
		for _, c := range layout[part] {
			b.WriteString(plain(cell(c)))
			b.WriteByte(cellEnd)
		}
		b.WriteByte(end)
	}
}

// plain keeps a device's text from ending a cell or a line.
func plain(text string) string {
	for i := range len(text) {
		if text[i] < ' ' {
			return strings.Map(func(r rune) rune { return max(r, ' ') }, text)
		}
	}
	return text
}

func encode(t *parse.Table, rows []parse.Row) sheet {
	var b strings.Builder
	layout := layouts[t]
	writeLine(&b, layout, func(c *parse.Column) string { return c.Name })
	for i, row := range rows {
		if i == 100 { // growing by doubling would copy a large table twice over
			b.Grow(b.Len() / 90 * len(rows))
		}
		writeLine(&b, layout, func(c *parse.Column) string { return c.Text(row) })
	}
	return sheet(b.String())
}

// split returns the first line and the rest.
func (s sheet) split() (header, body string) {
	at := strings.IndexByte(string(s), '\n') + 1
	return string(s[:at]), string(s[at:])
}

func keyOf(line string) string    { return line[:strings.IndexByte(line, keyEnd)+1] }
func stableOf(line string) string { return line[:strings.IndexByte(line, stableEnd)+1] }

// digest is the same for sheets that differ only in their samples or in the order of their rows.
func (s sheet) digest() int64 {
	var sum uint64
	for line := range strings.Lines(string(s)) {
		sum += xxhash.Sum64String(stableOf(line))
	}
	return int64(sum) //nolint:gosec // any 64 bits will do
}

// samples is the sheet with only its keys and samples.
func (s sheet) samples() sheet {
	var b strings.Builder
	b.Grow(len(s))
	for line := range strings.Lines(string(s)) {
		b.WriteString(keyOf(line))
		b.WriteString(line[len(stableOf(line))-1:])
	}
	return sheet(b.String())
}

// holding is the sheet with only the rows that have one of these texts in them.
func (s sheet) holding(texts []string) sheet {
	header, body := s.split()
	var b strings.Builder
	b.WriteString(header)
	has := func(in string) bool {
		return slices.ContainsFunc(texts, func(t string) bool { return strings.Contains(in, t) })
	}
	if has(body) {
		for line := range strings.Lines(body) {
			if has(line) {
				b.WriteString(line)
			}
		}
	}
	return sheet(b.String())
}

func nextCell(line string) (cell, rest string) {
	for line[0] == keyEnd || line[0] == stableEnd {
		line = line[1:]
	}
	end := strings.IndexByte(line, cellEnd)
	return line[:end], line[end+1:]
}

// decode returns the rows, which share the sheet's memory.
func decode[R parse.Row](t *parse.Table, s sheet) []R {
	header, body := s.split()
	columns := make([]*parse.Column, strings.Count(header, string(cellEnd)))
	for i := range columns {
		var name string
		name, header = nextCell(header)
		columns[i] = t.Column(name)
	}
	rows := make([]R, 0, strings.Count(body, "\n"))
	for line := range strings.Lines(body) {
		row := t.New()
		for _, c := range columns {
			var cell string
			if cell, line = nextCell(line); c != nil && cell != "" {
				set(c, row, cell)
			}
		}
		rows = append(rows, row.(R))
	}
	return rows
}

func set(c *parse.Column, row parse.Row, cell string) {
	switch field := c.Field(row).(type) {
	case *string:
		*field = cell
	case *parse.Int:
		n, err := strconv.ParseInt(cell, 10, 64)
		*field = parse.Int{N: n, Known: err == nil}
	case *parse.Float:
		n, err := strconv.ParseFloat(cell, 64)
		*field = parse.Float{N: n, Known: err == nil}
	case *parse.List:
		*field = strings.Fields(cell)
	}
}

func pack[T ~string | ~[]byte](text T) []byte { return packed.Pack([]byte(text)) }

func unpack(content []byte) (string, error) {
	text, err := packed.Unpack(content)
	if err != nil {
		return "", fmt.Errorf("reading stored state: %w", err)
	}
	return asText(text), nil
}

// asText spares the copy of bytes that will never change again.
func asText(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) } //nolint:gosec // see above

// unpackSheet returns stored content with the table's present columns.
func unpackSheet(t *parse.Table, content []byte) (sheet, error) {
	text, err := unpack(content)
	if err != nil || strings.HasPrefix(text, headers()[t]) {
		return sheet(text), err
	}
	return encode(t, decode[parse.Row](t, sheet(text))), nil
}

var headers = sync.OnceValue(func() map[*parse.Table]string {
	all := map[*parse.Table]string{}
	for _, t := range parse.Tables {
		all[t] = string(encode(t, nil))
	}
	return all
})

// Output is what a device printed for one command, masked.
type Output struct {
	Command string
	Text    string
}

func packOutputs(outputs []Output) []byte {
	size := 0
	for _, o := range outputs {
		size += len(o.Command) + len(o.Text) + 2
	}
	text := make([]byte, 0, size)
	for _, o := range outputs {
		text = append(append(text, o.Command...), 0)
		text = append(append(text, strings.ReplaceAll(o.Text, "\x00", "")...), 0)
	}
	return pack(text)
}

func unpackOutputs(packed []byte) ([]Output, error) {
	text, err := unpack(packed)
	var outputs []Output
	for text != "" {
		var o Output
		o.Command, text, _ = strings.Cut(text, "\x00")
		o.Text, text, _ = strings.Cut(text, "\x00")
		outputs = append(outputs, o)
	}
	return outputs, err
}
