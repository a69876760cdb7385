package tabular

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"netx/i18n"
	"netx/internal/fault"
)

const (
	maxUnpacked = 1 << 30
	// A real workbook packs some twenty to one. Small ones may do what they like.
	maxPacking, anyPackingBelow = 200, 16 << 20
	// A lone cell far to the right costs as much as a full row.
	maxCells = 100_000_000
)

func damaged() error {
	return fault.Invalid("invalid_file", "The file is not an .xlsx workbook, or is damaged.").
		Hint("Open it in a spreadsheet, and save it again as .xlsx or CSV.")
}

// workbook is an open XLSX file.
type workbook struct {
	*excelize.File
	date1904 bool
	cells    int // read so far
}

func readWorkbook(data []byte, s *schema) (table *Table, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged()
	}
	if err := checkPacking(archive, len(data)); err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil { // excelize trusts the indexes in a file
			table, err = nil, damaged()
		}
	}()
	file, err := unpack(archive)
	if err != nil || len(file.GetSheetList()) == 0 {
		return nil, damaged()
	}
	defer file.Close()
	w := &workbook{File: file}
	if w.plainFormats() != nil {
		return nil, damaged()
	}
	return w.table(s)
}

// checkPacking can trust the declared sizes, since archive/zip fails a part that outgrows its own.
func checkPacking(archive *zip.Reader, packed int) error {
	limit := min(maxUnpacked, max(anyPackingBelow, maxPacking*uint64(packed)))
	left := limit
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return tooLarge(i18n.M("The workbook unpacks to more than %d MB.", limit>>20))
		}
		left -= part.UncompressedSize64
	}
	return nil
}

// unpack hands excelize the sheets already unpacked. By itself it would take three times their size in
// memory, or else write them, passwords and all, to temporary files.
func unpack(archive *zip.Reader) (*excelize.File, error) {
	var rest bytes.Buffer
	w := zip.NewWriter(&rest)
	sheets := map[string][]byte{}
	for _, part := range archive.File {
		var err error
		if path.Dir(part.Name) == "xl/worksheets" && path.Ext(part.Name) == ".xml" {
			if sheets[part.Name], err = fs.ReadFile(archive, part.Name); err == nil {
				_, err = w.Create(part.Name)
			}
		} else {
			err = w.Copy(part)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	file, err := excelize.OpenReader(&rest, excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return nil, err
	}
	for name, sheet := range sheets {
		file.Pkg.Store(name, sheet)
	}
	return file, nil
}

// table reads the one visible sheet that holds the table.
func (w *workbook) table(s *schema) (*Table, error) {
	var (
		closest header
		found   *Table
		foundOn string
	)
	for _, sheet := range w.WorkBook.Sheets.Sheet {
		if sheet.State != "" && sheet.State != "visible" {
			continue
		}
		rows := w.rows(sheet.Name, w.merges(sheet.ID))
		h := s.findHeader(rows)
		if !h.usable() {
			if h.beats(closest) {
				closest = h
			}
			continue
		}
		t, err := s.build(rows, h)
		switch {
		case err != nil:
			return nil, err
		case found == nil || len(found.Rows) == 0:
			found, foundOn = t, sheet.Name
		case len(t.Rows) > 0:
			return nil, fault.Invalid("invalid_file", "Sheets %q and %q both hold such a table.", foundOn, sheet.Name).
				Hint("Put all rows on one sheet, or hide the sheets that are not meant.")
		}
	}
	if found == nil {
		return nil, s.verify(closest)
	}
	return found, nil
}

func (w *workbook) rows(sheet string, merges map[int][]merge) records {
	return func(yield func(record, error) bool) {
		rows, err := w.Rows(sheet)
		if err != nil {
			return // a sheet that is a chart has no rows
		}
		defer rows.Close()
		var open []merge
		line := 1
		for ; rows.Next(); line++ {
			cells, err := rows.Columns()
			if err != nil {
				yield(record{line: line}, damaged())
				return
			}
			for i, cell := range cells {
				cells[i] = w.plain(cell)
			}
			open = slices.DeleteFunc(open, func(m merge) bool { return m.last < line })
			cells = fillMerged(cells, open)
			for _, m := range merges[line] {
				if m.at < len(cells) {
					m.value = cells[m.at]
					open = append(open, m)
				}
			}
			if w.cells += len(cells) + len(open); w.cells > maxCells {
				yield(record{line: line}, tooLarge(i18n.M("The workbook has more than %d cells.", maxCells)))
				return
			}
			// Empty cells at the end are formulas that show nothing, not separators too many.
			for len(cells) > 0 && trim(cells[len(cells)-1]) == "" {
				cells = cells[:len(cells)-1]
			}
			if !yield(record{line, cells}, nil) {
				return
			}
		}
		if rows.Error() != nil {
			yield(record{line: line}, damaged())
		}
	}
}

// merge is a cell that spans rows, such as one area for ten devices. The file holds its value only once.
type merge struct {
	at, last int
	value    string
}

func fillMerged(cells []string, open []merge) []string {
	if len(cells) == 0 {
		return nil
	}
	for _, m := range open {
		cells = append(cells, make([]string, max(0, m.at+1-len(cells)))...)
		cells[m.at] = m.value
	}
	return cells
}

var mergeRef = regexp.MustCompile(`mergeCell\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)`)

// merges lists a sheet's merged cells by their first row. GetMergeCells would build the whole sheet in memory.
func (w *workbook) merges(relation string) map[int][]merge {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	_ = xml.Unmarshal(w.part("xl/_rels/workbook.xml.rels"), &list) // without the list there is no sheet to read either
	var sheet []byte
	for _, r := range list.Relationship {
		if r.ID == relation {
			sheet = w.part(path.Join("xl", strings.TrimPrefix(r.Target, "/xl/")))
		}
	}
	merges := map[int][]merge{}
	for _, ref := range mergeRef.FindAllSubmatch(sheet[bytes.LastIndex(sheet, []byte("sheetData>"))+1:], -1) {
		column, first, err1 := excelize.CellNameToCoordinates(string(ref[1]))
		_, last, err2 := excelize.CellNameToCoordinates(string(ref[2]))
		if err1 == nil && err2 == nil && last > first {
			merges[first] = append(merges[first], merge{at: column - 1, last: last})
		}
	}
	return merges
}

func (w *workbook) part(name string) []byte {
	stored, _ := w.Pkg.Load(name)
	data, _ := stored.([]byte)
	return data
}
