package tabular

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// dateMark starts the serial number of a date cell. XML can't hold it, so no text cell does.
const dateMark = "\uffff"

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	zeroPadded     = regexp.MustCompile(`^00+$`)
)

// plainFormats rewrites the number formats in memory, since excelize's row reader tells neither a cell's
// type nor its style. Numbers then come out with all their digits, and dates with dateMark.
func (w *workbook) plainFormats() error {
	if properties := w.WorkBook.WorkbookPr; properties != nil {
		w.date1904 = properties.Date1904
	}
	if w.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]string{}
	if w.Styles.NumFmts != nil {
		for _, f := range w.Styles.NumFmts.NumFmt {
			custom[f.NumFmtID] = f.FormatCode
		}
	}
	count := len(w.Styles.CellXfs.Xf)
	marked, err := w.NewStyle(&excelize.Style{CustomNumFmt: new(`"` + dateMark + `"0.000000000`)})
	if err != nil {
		return err
	}
	styles := w.Styles.CellXfs.Xf
	for i := range styles[:count] {
		id := 0
		if styles[i].NumFmtID != nil {
			id = *styles[i].NumFmtID
		}
		switch code, isCustom := custom[id]; {
		case zeroPadded.MatchString(code): // the user sees 007, and means it
		case !isCustom && builtInDate(id), strings.ContainsAny(formatLiterals.ReplaceAllString(code, ""), "ymdhsYMDHS"):
			styles[i].NumFmtID = styles[marked].NumFmtID
		default:
			styles[i].NumFmtID = new(-1) // no format at all: even General rounds long numbers
		}
	}
	return nil
}

// builtInDate knows the date and time formats that a file need not spell out, the East Asian ones included.
func builtInDate(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58
}

// plain turns a marked date into ISO 8601 with no zone, since a workbook has none.
func (w *workbook) plain(cell string) string {
	before, serial, isDate := strings.Cut(cell, dateMark)
	if !isDate {
		return cell
	}
	days, err := strconv.ParseFloat(before+serial, 64)
	if err != nil {
		return before + serial
	}
	whole, fraction := math.Modf(days)
	day, err := excelize.ExcelDateToTime(whole, w.date1904)
	if err != nil {
		return strconv.FormatFloat(days, 'f', -1, 64)
	}
	clock := time.Duration(fraction * float64(24*time.Hour)).Round(time.Millisecond)
	switch {
	case whole == 0:
		return time.Time{}.Add(clock).Format("15:04:05.999")
	case clock == 0:
		return day.Format(time.DateOnly)
	}
	return day.Add(clock).Format("2006-01-02T15:04:05.999")
}
