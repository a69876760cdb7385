// Package report writes a wave's verdict as one file for the change record.
package report

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/db"
)

// A document is what both formats say.
type document struct {
	Title, Verdict string
	Decision       cutover.Decision
	Lang           string
	Reasons        []string
	Facts          [][]string
	Tables         []table
}

type table struct {
	Title  string
	Head   []string
	Rows   [][]any
	Tones  []string // by row, where rows have a colour
	Note   string
	Folded bool
}

// Limits of a report.
const (
	pageRows      = 2000   // of each colour, in HTML
	workbookRows  = 100000 // and in XLSX
	provenRows    = 500    // have their raw lines
	provenIfLarge = 20     // of those may be in tables over largeTable, where each takes a search of the whole output
	largeTable    = 20000
)

func gather(ctx context.Context, store *cutover.Store, b cutover.Board, lang i18n.Lang, most int) (*document, error) {
	say := func(messages ...i18n.Msg) (texts []string) {
		for _, m := range messages {
			texts = append(texts, m.In(lang))
		}
		return texts
	}
	c := b.Cutover
	d := &document{Title: c.Name, Verdict: b.Decision().Title().In(lang), Decision: b.Decision(), Lang: lang.String(), Reasons: say(b.Reasons()...)}
	fact := func(name i18n.Msg, value string) {
		if value != "" {
			d.Facts = append(d.Facts, []string{name.In(lang), value})
		}
	}
	fact(i18n.M("Note"), c.Note)
	fact(i18n.M("Devices before"), cutover.Names(c.Plan.V.Side(true)))
	fact(i18n.M("Devices after"), cutover.Names(c.Plan.V.Side(false)))
	fact(i18n.M("Written"), db.Now().String())
	if b.Run == nil {
		return d, nil
	}
	plan, summary := b.Run.Plan.V, b.Run.Summary.V
	fact(i18n.M("Wave"), b.Wave.Label)
	if at := summary.Sum().At(); at != 0 {
		fact(i18n.M("Oldest data"), at.String())
	}
	fact(i18n.M("Judged"), b.Run.CreatedAt.String()+" ("+b.Run.ID+")")
	fact(i18n.M("Template"), plan.Template.Name)

	sheets := table{Title: i18n.M("Sheets").In(lang), Head: say(i18n.M("Sheet"), i18n.M("Expected"), i18n.M("Moved"), i18n.M("Red"), i18n.M("Appeared"), i18n.M("Unchanged"), i18n.M("Not checked"))}
	for _, card := range summary.Cards {
		var unknown any = card.Unknown
		if summary.Blind(card) && card.Unknown == 0 {
			unknown = "?"
		}
		if !card.Empty() || summary.Blind(card) {
			sheets.Rows = append(sheets.Rows, []any{card.Sheet, card.Total, card.OK, card.Red, card.Counts[cutover.UnexpectedNew], card.Steady, unknown})
		}
	}
	gaps := table{Title: i18n.M("Missing data").In(lang), Head: say(i18n.M("Device"), i18n.M("Capture"), i18n.M("Metrics"), i18n.M("Cause"))}
	for _, g := range summary.Gaps {
		phase, cause := i18n.M("After"), g.Failure.Cause
		if g.Baseline {
			phase = i18n.M("Before")
		} else if g.Unsupported {
			phase, cause = i18n.M("Both"), i18n.M("This fails nothing. %s", cause)
		}
		if g.Waived {
			cause = i18n.M("Waived: %s", cause)
		}
		gaps.Rows = append(gaps.Rows, []any{g.Device, phase.In(lang), strings.Join(g.Metrics, ", "), cause.In(lang)})
	}
	captures := table{Title: i18n.M("Captures").In(lang), Head: say(i18n.M("Device"), i18n.M("Platform"), i18n.M("Before"), i18n.M("After"))}
	for i, m := range plan.Members {
		row := []any{m.Name, m.Platform}
		for _, id := range []string{summary.Sources[i].Baseline, summary.Sources[i].Latest} {
			text := "—"
			if id != "" {
				batch, err := store.Batch(ctx, id)
				if err != nil {
					return nil, err
				}
				if text = batch.EndedAt.String() + " " + batch.Status.Title().In(lang); batch.Saved {
					text = i18n.M("%s, imported from a log", text).In(lang)
				}
			}
			row = append(row, text)
		}
		captures.Rows = append(captures.Rows, row)
	}
	moves := table{Title: i18n.M("Port map").In(lang), Folded: true, Head: []string{"before_device", "before_if", "after_device", "after_if"}}
	for _, m := range plan.Moves {
		moves.Rows = append(moves.Rows, []any{m.OldDevice, m.OldPort, m.NewDevice, m.NewPort})
	}
	wrong, err := rows(ctx, store, b.Run, lang, most, i18n.M("Findings"), cutover.Red, cutover.Yellow, cutover.Gray)
	if err != nil {
		return nil, err
	}
	moved, err := rows(ctx, store, b.Run, lang, most, i18n.M("Moved"), cutover.Green)
	moved.Folded = true
	d.Tables = slices.DeleteFunc([]table{wrong, gaps, sheets, captures, moved, moves}, func(t table) bool { return len(t.Rows) == 0 })
	return d, err
}

func rows(ctx context.Context, store *cutover.Store, run *cutover.Run, lang i18n.Lang, most int, title i18n.Msg, colors ...string) (table, error) {
	t, all := table{Title: title.In(lang)}, 0
	head := []i18n.Msg{i18n.M("Verdict"), i18n.M("Sheet"), i18n.M("Device"), i18n.M("Key"), i18n.M("What happened")}
	if colors[0] == cutover.Red {
		head = append(head, i18n.M("Raw lines"))
	}
	for _, m := range head {
		t.Head = append(t.Head, m.In(lang))
	}
	thorough, quick := store.Prover(run, math.MaxInt), store.Prover(run, largeTable)
	for _, color := range colors {
		diffs, total, err := store.Diffs(ctx, run, cutover.DiffQuery{Color: color, Limit: most})
		if all += total; err != nil {
			return t, err
		}
		for i, d := range diffs {
			row := []any{d.Verdict.Title().In(lang), d.Sheet.ID, d.Devices(), d.Key(), d.What().In(lang)}
			if color == cutover.Red && i < provenRows {
				prover := quick
				if d.Seq <= provenIfLarge {
					prover = thorough
				}
				e, err := prover.Prove(ctx, d)
				if err != nil {
					return t, err
				}
				row = append(row, quote(e.Before, i18n.M("Before"), lang)+"\n"+quote(e.After, i18n.M("After"), lang))
			}
			t.Rows, t.Tones = append(t.Rows, row), append(t.Tones, color)
		}
	}
	if all > len(t.Rows) {
		t.Note = i18n.M("These are the first %d of %d. The console and getBizMonitorDiffs have them all.", len(t.Rows), all).In(lang)
	}
	return t, nil
}

func quote(p cutover.Proof, when i18n.Msg, lang i18n.Lang) string {
	text := when.In(lang) + ": " + p.Device.Name + " " + cmp.Or(p.Command, p.CommandID)
	switch {
	case p.Absent:
		return text + "\n  " + i18n.M("No such row.").In(lang)
	case p.Line > 0:
		return text + "\n  " + strconv.Itoa(p.Line) + ": " + strings.TrimSpace(p.Text)
	}
	return text
}

//go:embed report.html
var page string

// HTML is a page that needs no other file, and runs no script.
func HTML(ctx context.Context, store *cutover.Store, b cutover.Board, lang i18n.Lang) ([]byte, error) {
	d, err := gather(ctx, store, b, lang, pageRows)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = template.Must(template.New("").Parse(page)).Execute(&out, d)
	return out.Bytes(), err
}

// XLSX is a workbook with the verdict on its first sheet. Text in it is never a formula.
func XLSX(ctx context.Context, store *cutover.Store, b cutover.Board, lang i18n.Lang) ([]byte, error) {
	d, err := gather(ctx, store, b, lang, workbookRows)
	if err != nil {
		return nil, err
	}
	first := table{Title: i18n.M("Verdict").In(lang), Head: []string{d.Title, d.Verdict}}
	for _, reason := range d.Reasons {
		first.Rows = append(first.Rows, []any{"", reason})
	}
	for _, f := range d.Facts {
		first.Rows = append(first.Rows, []any{f[0], f[1]})
	}
	book := excelize.NewFile()
	defer book.Close()
	if err := book.SetSheetName("Sheet1", first.Title); err != nil {
		return nil, err
	}
	for _, t := range append([]table{first}, d.Tables...) {
		if err := addSheet(book, t); err != nil {
			return nil, err
		}
	}
	out, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func addSheet(book *excelize.File, t table) error {
	_, errSheet := book.NewSheet(t.Title)
	bold, errStyle := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	w, err := book.NewStreamWriter(t.Title)
	if err = cmp.Or(errSheet, errStyle, err); err != nil {
		return err
	}
	var head []any
	for i, name := range t.Head {
		width := len(name)
		for _, row := range t.Rows[:min(200, len(t.Rows))] {
			if i < len(row) {
				width = max(width, len(fmt.Sprint(row[i])))
			}
		}
		head, err = append(head, excelize.Cell{StyleID: bold, Value: name}), cmp.Or(err, w.SetColWidth(i+1, i+1, float64(min(width+3, 110))))
	}
	for i, row := range slices.Concat([][]any{head}, t.Rows, [][]any{{t.Note}}) {
		err = cmp.Or(err, w.SetRow("A"+strconv.Itoa(i+1), row))
	}
	return cmp.Or(err, w.Flush())
}
