package alarm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/tabular"
)

// clock reads the times of one file.
type clock struct {
	columns  []string
	zone     *time.Location
	dayFirst *bool // nil if neither the user nor any date says
	now      time.Time
}

var (
	timeHint = i18n.M("Write it like 2026-03-01 10:00:00.")
	yearLast = regexp.MustCompile(`^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b`)
	// Spellings that mean the same, so that few layouts serve.
	timeSpelling = strings.NewReplacer("年", "-", "月", "-", "日", " ", "时", ":", "分", ":", "秒", "", "：", ":", "/", "-", ",", " ", "UTC", "Z", "GMT", "Z", "Z+", "+", "Z-", "-")
	dottedDate   = regexp.MustCompile(`^(\d{4})\.(\d\d?)\.(\d\d?)`)
	timeLayouts  = func() (layouts []string) {
		for _, date := range []string{"2006-1-2 ", "2006-1-2T", "2-Jan-2006 ", "2-Jan-06 ", "2 Jan 2006 ", "Jan 2 2006 ", "2 January 2006 ", "January 2 2006 ", "20060102 ", "20060102T"} {
			for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "150405"} {
				for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07"} {
					layouts = append(layouts, date+clock+zone)
				}
			}
			layouts = append(layouts, date[:len(date)-1])
		}
		return append(layouts, "20060102150405")
	}()
)

func newClock(sh sheet, f File, names ...string) *clock {
	c := &clock{zone: cmp.Or(f.Zone, time.Local), dayFirst: f.DayFirst, now: time.Now()}
	for _, name := range names {
		c.columns = append(c.columns, sh.header(name))
	}
	for _, row := range sh.Rows {
		for _, column := range c.columns {
			if m := yearLast.FindStringSubmatch(row.Get(column)); m != nil && c.dayFirst == nil {
				first, _ := strconv.Atoi(m[1])
				if second, _ := strconv.Atoi(m[3]); first > 12 || second > 12 || m[2] == "." {
					c.dayFirst = new(second <= 12)
				}
			}
		}
	}
	return c
}

// read returns the time in a cell, or zero if it is empty.
func (c *clock) read(row tabular.Row, column string) (db.Time, error) {
	cell := row.Get(column)
	switch strings.ToLower(cell) {
	case "", "-", "--", "n/a", "na", "null", "none":
		return 0, nil
	}
	text := cell
	if m := yearLast.FindStringSubmatch(text); m != nil {
		day, month, year := m[1], m[3], "20"[:4-len(m[4])]+m[4]
		if c.dayFirst == nil && strings.TrimLeft(day, "0") != strings.TrimLeft(month, "0") {
			return 0, row.Fault(column, i18n.M("%q could have the day or the month first.", cell), i18n.M("Add --date-order dmy or --date-order mdy."))
		} else if c.dayFirst != nil && !*c.dayFirst {
			day, month = month, day
		}
		text = year + "-" + month + "-" + day + text[len(m[0]):]
	}
	t, ok := c.parse(text)
	switch {
	case !ok || t.Year() < 1971:
		return 0, row.Fault(column, i18n.M("%q is not a time.", clean(cell, 60)), timeHint)
	case t.After(c.now):
		return 0, row.Fault(column, i18n.M("%q is in the future, in the time zone %s.", cell, c.zone), i18n.M("Name the file's time zone, as in --timezone Asia/Shanghai."))
	}
	return db.At(t), nil
}

func (c *clock) parse(text string) (time.Time, bool) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, true
	} else if t, err := time.ParseInLocation(time.DateTime, text, c.zone); err == nil {
		return t, true
	}
	switch n, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); {
	case 2e4 < n && n < 1e5: // a spreadsheet's date that lost its format
		t, err := excelize.ExcelDateToTime(n, false)
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, c.zone), err == nil
	case 1e9 < n && n < 1e10:
		return time.UnixMilli(int64(n * 1000)), true
	case 1e12 < n && n < 1e13:
		return time.UnixMilli(int64(n)), true
	}
	text = timeSpelling.Replace(timeSpelling.Replace(strings.ToUpper(dottedDate.ReplaceAllString(text, "$1-$2-$3"))))
	text = strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ":")
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, text, c.zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
