package tabular

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/property"
)

var columns = []Column{
	{Name: "name", Required: true, Aliases: []string{"设备名"}},
	{Name: "host", Required: true, Aliases: []string{"ip_address"}},
	{Name: "password", Verbatim: true},
	{Name: "area"},
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func dump(t *Table) string {
	var rows []string
	for _, r := range t.Rows {
		rows = append(rows, fmt.Sprintf("%d:%s/%s/%s/%s", r.Line, r.Get("name"), r.Get("host"), r.Get("password"), r.Get("area")))
	}
	return strings.Join(append(rows, t.Ignored...), "|")
}

func wantTable(t *testing.T, data []byte, encoding, want string) {
	t.Helper()
	table, err := Read(data, columns, encoding)
	if err != nil {
		t.Fatal(err)
	}
	if got := dump(table); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantFault(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	got := err.Error() + " " + fault.From(err).Next.String()
	if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
		t.Errorf("got %q, want %q and no password", got, want)
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, c := range map[string]struct{ text, encoding, want string }{
		"semicolons":        {"name;host;password\nr1;h;a,b\n", "", "2:r1/h/a,b/"},
		"tabs":              {"name\thost\tpassword\tarea\nr1\th\t\tn", "", "2:r1/h//n"},
		"bars":              {"name | host | password | area\nr1   | h    | pw       | n", "", "2:r1/h/pw/n"},
		"sep line":          {"\ufeffsep=^\r\nname^host\r\nr1^h\r\n", "", "3:r1/h//"},
		"CR":                {"name,host\rr1,h\r\rr2,h", "", "2:r1/h//|4:r2/h//"},
		"doubled CR":        {"name,host,password\r\r\nr1,h,pw\r\r\n", "", "2:r1/h/pw/"},
		"BOM beats name":    {must(utf16.String("name\thost\r\n核心\th\r\n")), "gbk", "2:核心/h//"},
		"GBK":               {must(simplifiedchinese.GBK.NewEncoder().String("设备名,host\n核心,h")), "GBK", "2:核心/h//"},
		"titles":            {"19\" racks, north\nname\n\n,Name *, IP-Address,Notes,\n,r1,h,x,\n,,,,\n# spare\n", "", "5:r1/h//|Notes"},
		"joined files":      {"name,host\nr1,h\n\ufeffNAME,Host\nr2,h", "", "2:r1/h//|4:r2/h//"},
		"spaced password":   {"name,host,password\nr1,h, pw \n", "", "2:r1/h/ pw /"},
		"padded cells":      {"name,host,password\n r1 , h , pw \n", "", "2:r1/h/pw/"},
		"padded and quoted": {"name, host, password\nr1, h, \" a,b\"\n", "", "2:r1/h/ a,b/"},
		"line in a cell":    {"name,host,area\nr1,h,\"a\nb\"\nr2,h", "", "2:r1/h//a\nb|4:r2/h//"},
		"fenced":            {"```csv\nname,host\nr1,h\n```\n", "", "3:r1/h//"},
		"closing commas":    {"name,host\nr1,h,\nr2,h,\n", "", "2:r1/h//|3:r2/h//"},
		"one short row":     {"name,host,password,area\nr1,h,p,n\nr2,h,p\nr3,h,p,s", "", "2:r1/h/p/n|3:r2/h/p/|4:r3/h/p/s"},
		"one full row":      {"name,host,password,area,note\nr1,h,p,n\nr2,h,p,n,x", "", "2:r1/h/p/n|3:r2/h/p/n|note"},
		"unnamed column":    {",name,host\n0,r1,h\n", "", "2:r1/h//|#A"},
		"values like names": {"name,host,password,area\nr1,host,password,n\n", "", "2:r1/host/password/n"},
	} {
		t.Run(name, func(t *testing.T) { wantTable(t, []byte(c.text), c.encoding, c.want) })
	}
}

func TestRefusalsNameThePlaceAndNoSecret(t *testing.T) {
	const head = "name,host,password\n"
	for name, c := range map[string]struct{ text, want string }{
		"empty":            {"", "no header row"},
		"no header":        {"r1,h,s3cret\n", "no header row"},
		"half a header":    {"name,h,s3cret\n", "required columns: host."},
		"duplicate":        {"name,host,IP address\n", `Columns B and C of row 1 both mean "host"`},
		"bare comma":       {head + "r1,h,s3cret,x\n", "Row 2 has more cells"},
		"some rows shift":  {"name,host,area\nr1,h,\nr,2,h,\n", "Row 3 has more cells"},
		"all rows shift":   {"name,host,password,area\nr1,h,p,s3cret,\nr2,h,p,s3cret,\n", "Row 2 has more cells"},
		"longer than most": {"name,host,password,area,note\nr1,h,p,n\nr2,h,p,s3cret,n\nr3,h,p,s\n", "Row 3 has more cells than row 4"},
		"unclosed quote":   {head + "r1,h,\"s3cret\nr2,h,x\n", "Row 2 has a quote"},
		"not UTF-8":        {head + "r1,h,x\n\xba\xcb,h,s3cret", "Line 3 is not valid utf-8 text. Pass the file's encoding with --encoding"},
		"bad after BOM":    {"\ufeff" + head + "\xba\xcb,h,s3cret", "Line 2 is not valid"},
		"UTF-16, no BOM":   {"n\x00a\x00", "Line 1 is not valid"},
		"sorted header":    {"a1,h,s3cret\n" + head + "r1,h,x\n", "Row 1 looks like data"},
		"second table":     {head + "r1,h,x\nhost,name,password\n", "Row 3 is a second header"},
		"rounded password": {head + "r1,h,1.23457E+11\n", `Row 2, column "password": A spreadsheet has rounded`},
		"endless row":      {head + strings.Repeat(",", 2<<20), "Row 2 is longer"},
		"xls":              {"\xd0\xcf\x11\xe0....", "old .xls"},
		"broken zip":       {"PK\x03\x04....", "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read([]byte(c.text), columns, "")
			wantFault(t, err, c.want)
		})
	}
	_, err := Read([]byte(head), columns, "klingon")
	wantFault(t, err, `no text encoding "klingon"`)
}

func TestCells(t *testing.T) {
	row := func(cell string) Row {
		return must(Read([]byte("name;host;Area\nr;h;"+cell), columns, "")).Rows[0]
	}
	for cell, want := range map[string]int{"22": 22, "  22  ": 22, "22.0": 22, "22,00": 22, "": 0, "-1": -1} {
		if got, err := row(cell).Int("area"); got != want || err != nil {
			t.Errorf("Int(%q) = %d, %v", cell, got, err)
		}
	}
	for _, cell := range []string{"22.5", "22.000", "1e3", "99999999999999999999"} {
		_, err := row(cell).Int("area")
		wantFault(t, err, `invalid_row: Row 2, column "Area": "`+cell)
	}
	for cell, want := range map[string]bool{"Yes": true, "是": true, "1": true, "FALSE": false, "否": false, "": false} {
		if got, err := row(cell).Bool("area"); got != want || err != nil {
			t.Errorf("Bool(%q) = %v, %v", cell, got, err)
		}
	}
	_, err := must(Read([]byte("name,host,password,area\nr,h,a,s3cret"), columns, "")).Rows[0].Bool("area")
	wantFault(t, err, "The value is neither")
	wantFault(t, row("").Fault("port", i18n.Msg{Literal: "Why."}, i18n.Msg{Literal: "How."}), `column "port": Why. How.`)
}

func book(edit func(f *excelize.File), rows ...[]any) []byte {
	f := excelize.NewFile()
	must(f.NewSheet("Devices"))
	must(0, f.SetCellValue("Sheet1", "A1", "Read me"))
	for i, row := range rows {
		must(0, f.SetSheetRow("Devices", fmt.Sprint("B", i+3), &row))
	}
	edit(f)
	return must(f.WriteToBuffer()).Bytes()
}

var head = []any{"Name", "Host", "Password", "Area"}

func TestWorkbookCellsComeOutAsMeant(t *testing.T) {
	at := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	for _, c := range []struct {
		value any
		style excelize.Style
		want  string
	}{
		{123456789012345, excelize.Style{}, "123456789012345"},
		{123456789012, excelize.Style{Font: &excelize.Font{Bold: true}}, "123456789012"},
		{123456789012, excelize.Style{NumFmt: 11}, "123456789012"},
		{8022, excelize.Style{CustomNumFmt: new(`[Red]#,##0" ms"`)}, "8022"},
		{7, excelize.Style{CustomNumFmt: new("000")}, "007"},
		{"1e5", excelize.Style{NumFmt: 49}, "1e5"},
		{"007", excelize.Style{NumFmt: 14}, "007"},
		{at, excelize.Style{NumFmt: 14}, "2026-03-04T05:06:07"},
		{at, excelize.Style{CustomNumFmt: new(`yyyy"年"m"月"`)}, "2026-03-04T05:06:07"},
		{46085, excelize.Style{NumFmt: 31}, "2026-03-04"},
		{0.5, excelize.Style{NumFmt: 20}, "12:00:00"},
	} {
		wantTable(t, book(func(f *excelize.File) {
			must(0, f.SetCellStyle("Devices", "D4", "D4", must(f.NewStyle(&c.style))))
		}, head, []any{"r1", "h", c.value}), "", "4:r1/h/"+c.want+"/")
	}
}

func TestWorkbookLayout(t *testing.T) {
	rows := [][]any{head, {"r1", "h", "p", "north"}, {"r2", "h"}, {}, {"r3", "h"}}
	wantTable(t, book(func(f *excelize.File) { must(0, f.MergeCell("Devices", "E4", "E5")) }, rows...),
		"", "4:r1/h/p/north|5:r2/h//north|7:r3/h//")

	twice := func(f *excelize.File) { must(0, f.CopySheet(1, must(f.NewSheet("Old")))) }
	_, err := Read(book(twice, rows...), columns, "")
	wantFault(t, err, `Sheets "Devices" and "Old"`)
	wantTable(t, book(func(f *excelize.File) { twice(f); must(0, f.SetSheetVisible("Old", false)) }, rows[:2]...), "", "4:r1/h/p/north")
}

func TestLimits(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	must(w.CreateRaw(&zip.FileHeader{Name: "xl/sharedStrings.xml", Method: zip.Deflate, UncompressedSize64: 1 << 29}))
	must(0, w.Close())
	_, err := Read(bomb.Bytes(), columns, "")
	wantFault(t, err, "unpacks to more than 16 MB")

	_, err = Read(make([]byte, MaxBytes+1), columns, "")
	wantFault(t, err, "larger than 256 MB")

	_, err = Read([]byte("name,host\n"+strings.Repeat("r\n", MaxRows+1)), columns[:2], "")
	wantFault(t, err, "more than 2000000 rows")
}

func TestAnyPasswordSurvives(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		passwords := rapid.SliceOfN(rapid.StringMatching(`[a-c ,;|\t"'#=\n密]{0,8}`), 1, 5).Draw(t, "passwords")
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		rows := [][]string{{"password", "name", "host"}}
		for _, p := range passwords {
			rows = append(rows, []string{p, "r", "h"})
		}
		must(0, w.WriteAll(rows))
		var got []string
		for _, r := range must(Read(file.Bytes(), columns, "")).Rows {
			got = append(got, r.Get("password"))
		}
		if !slices.Equal(got, passwords) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestWrittenCellsAreNoFormulas(t *testing.T) {
	out := string(CSV([][]string{{"=1+1", " @SUM(A1)", "-2+3", "+cmd", "a;=1", "-1.5", "-", "a-b", "x,y"}}))
	if want := `'=1+1,' @SUM(A1),'-2+3,'+cmd,a;'=1,-1.5,-,a-b,"x,y"` + "\n"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("sep=;\ntitle\nname;host;password;;area\nr1; h ;\"a\"\"b\";x\n"))
	f.Add([]byte("name, host\nr1, h,\nhost,name"))
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := Read(data, columns, "")
		if err != nil {
			if fault.From(err).Code == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		last := 1
		for _, r := range table.Rows {
			if r.Line <= last || !table.Has("host") || r.Get("name") != strings.TrimSpace(r.Get("name")) {
				t.Fatalf("bad table %q", dump(table))
			}
			last = r.Line
		}
	})
}

func FuzzSheet(f *testing.F) {
	const part = "xl/worksheets/sheet2.xml"
	data := book(func(f *excelize.File) { must(0, f.MergeCell("Devices", "E4", "E5")) }, head, []any{"r1", 1.5, true, time.Unix(1e9, 0)}, []any{"r2"})
	seed := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	f.Add(must(fs.ReadFile(seed, part)))
	f.Fuzz(func(t *testing.T, sheet []byte) {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		for _, p := range seed.File {
			if p.Name != part {
				must(0, w.Copy(p))
			}
		}
		must(must(w.CreateHeader(&zip.FileHeader{Name: part})).Write(sheet))
		must(0, w.Close())
		if _, err := Read(file.Bytes(), columns, ""); err != nil && fault.From(err).Code == fault.Internal {
			t.Fatal(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		data := []byte("name,host,password,area\n" + strings.Repeat("core-router-1,10.20.30.40,s3cret-word,north\n", rows))
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(Read(data, columns, ""))
			}
		})
	}
}
