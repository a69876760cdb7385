package tabular

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"netx/i18n"
	"netx/internal/fault"
)

// The limits of one file.
const (
	MaxBytes = 256 << 20
	MaxRows  = 2_000_000
)

// Read reads a table from an XLSX workbook or from delimited text. The encoding, such as "gbk",
// applies to text with no byte-order mark; "" means UTF-8. Every error is a fault.
func Read(data []byte, columns []Column, encoding string) (*Table, error) {
	switch {
	case len(data) > MaxBytes:
		return nil, tooLarge(i18n.M("The file is larger than %d MB.", MaxBytes>>20))
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, newSchema(columns))
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, fault.Invalid("invalid_file", "The file is an old .xls workbook, or is protected by a password.").
			Hint("Save it as .xlsx without a password, or as CSV.")
	}
	return readText(data, newSchema(columns), encoding)
}

func tooLarge(cause i18n.Msg) error {
	return fault.Invalid("file_too_large", "%s", cause).Hint("Split it into smaller files.")
}

// record is a row of the file. Its cells are valid until the next one is read.
type record struct {
	line  int
	cells []string
}

// records starts at the top of the file each time it is ranged over.
type records = iter.Seq2[record, error]

// builder gathers the rows below a header.
type builder struct {
	schema *schema
	header header
	table  *Table
	slab   []string // rows take their cells from here, to save an allocation each

	unnamed  []int   // columns with no header, in which no value has been seen yet
	overlong int     // the first line with a separator too many after a filled last column
	regular  bool    // some row has no separator too many
	shifts   *shifts // nil where no secret can shift
}

func (s *schema) build(rows records, h header) (*Table, error) {
	if err := s.verify(h); err != nil {
		return nil, err
	}
	b := builder{schema: s, header: h, table: &Table{fields: map[string]field{}}}
	for i, m := range h.matches {
		b.table.fields[m.column.Name] = field{index: i, header: trim(h.cells[m.at])}
		b.table.secret = b.table.secret || m.column.Verbatim
	}
	if s.delimited {
		b.shifts = newShifts(h)
	}
	for at, cell := range h.cells[:h.width] {
		if trim(cell) == "" {
			b.unnamed = append(b.unnamed, at)
		} else if s.column(cell) == nil {
			b.table.Ignored = append(b.table.Ignored, trim(cell))
		}
	}
	for r, err := range rows {
		switch {
		case r.line < h.line && h.fits(r):
			return nil, fault.Invalid("invalid_row", "Row %d looks like data, but stands above the header in row %d.", r.line, h.line).
				Hint("Move the header to the top, or delete the rows above it.")
		case r.line <= h.line: // a title may hold any quotes
			continue
		case err == nil:
			err = b.add(r)
		}
		if err != nil {
			return nil, err
		}
	}
	// A separator at the end of every row is a habit. At the end of some, it may be one inside a value,
	// and so it may where every row can hold the same password.
	if b.overlong > 0 && (b.regular || b.table.secret) {
		return nil, tooManyCells(b.overlong)
	}
	if err := b.shifts.verify(); err != nil {
		return nil, err
	}
	return b.table, nil
}

func tooManyCells(line int) error {
	return fault.Invalid("invalid_row", "Row %d has more cells than the header.", line).
		Hint("Give every column a header, and put a value that holds the separator in double quotes.")
}

// rounded is what a spreadsheet leaves of a long number.
var rounded = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

func (b *builder) add(r record) error {
	h := &b.header
	count, width := filled(r.cells)
	if count == 0 || count == 1 && h.width > 1 && isRemark(r.cells[0]) {
		return nil
	}
	if repeated, err := b.schema.repeats(h, r); repeated {
		return err
	}
	switch {
	case width > h.width:
		return tooManyCells(r.line)
	case len(r.cells) <= len(h.cells):
		b.regular = true
	case width == h.width && b.overlong == 0:
		b.overlong = r.line
	}
	if len(b.table.Rows) == MaxRows {
		return tooLarge(i18n.M("The file has more than %d rows.", MaxRows))
	}
	b.shifts.see(r, width)
	b.unnamed = slices.DeleteFunc(b.unnamed, func(at int) bool {
		used := at < width && trim(r.cells[at]) != ""
		if used {
			b.table.Ignored = append(b.table.Ignored, "#"+columnLetter(at))
		}
		return used
	})

	n := len(h.matches)
	if len(b.slab) < n {
		b.slab = make([]string, n*256)
	}
	row := Row{Line: r.line, table: b.table, cells: b.slab[:n]}
	b.slab = b.slab[n:]
	for i, m := range h.matches {
		if m.at >= len(r.cells) {
			break
		}
		cell := r.cells[m.at]
		row.cells[i] = trim(cell)
		if !m.column.Verbatim {
			continue
		}
		if rounded.MatchString(row.cells[i]) {
			return row.Fault(m.column.Name, i18n.M("A spreadsheet has rounded this long number, and digits are lost."),
				i18n.M("Format the column as text, and type the value again."))
		}
		if row.cells[i] != cell && !paddedBeside(r.cells, m.at) {
			row.cells[i] = cell
		}
	}
	b.table.Rows = append(b.table.Rows, row)
	return nil
}

// isRemark knows a comment, and the fence around a table that was copied from a chat.
func isRemark(cell string) bool { return strings.HasPrefix(cell, "#") || cell == "```" }

// paddedBeside reports whether most other cells of a row have spaces around them too. The spaces
// are then the file's layout, and no part of a secret.
func paddedBeside(cells []string, at int) bool {
	padded, bare := 0, 0
	for i, cell := range cells {
		switch trimmed := trim(cell); {
		case i == at || trimmed == "":
		case trimmed != cell:
			padded++
		default:
			bare++
		}
	}
	return padded > 0 && padded >= bare
}

// filled counts the cells that hold something, and gives the row's width up to the last of them.
func filled(cells []string) (count, width int) {
	for i, cell := range cells {
		if trim(cell) != "" {
			count, width = count+1, i+1
		}
	}
	return count, width
}

func trim(cell string) string { return strings.TrimFunc(cell, invisible) }

func invisible(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }
