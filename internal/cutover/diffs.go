package cutover

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
)

// Diff is a judged row.
type Diff struct {
	Sheet   *Sheet
	Seq     int // its place in its sheet, from 1
	Verdict Verdict
	Rule    string
	// From is the device whose baseline had the row, and To the one that should have it now. They differ if it moved.
	From, To                  Member
	Expected, Previous, Moved bool
	OldKind, NewKind          Kind
	// Before is the row in the baseline, After the row now, and Left what remains on the old device of one that moved.
	// Each is nil where there is none.
	Before, Left, After             map[string]string
	OldKey, NewKey                  string // as printed
	MatchOldKey, MatchNewKey        string
	WasStatus, OldStatus, NewStatus string
	Changes                         []Change
	Port                            string // of the target, in normal form
}

// Change is a field that isn't as it was.
type Change struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Key names the row.
func (d Diff) Key() string { return cmp.Or(d.OldKey, d.NewKey) }

// DiffQuery chooses a page of a run's rows. Empty fields match everything.
type DiffQuery struct {
	Metric, Sheet, Color string
	Verdict              Verdict
	Text                 string // in any case, in a key, a device's name, a status, the verdict or the sheet's id
	Offset, Limit        int
}

func (q DiffQuery) check(t Template) error {
	switch {
	case q.Sheet != "" && !slices.ContainsFunc(t.Sheets, func(s Sheet) bool { return s.ID == q.Sheet || s.Metric() == q.Sheet }):
		return t.checkMetrics([]string{q.Sheet})
	case q.Verdict != "" && !slices.Contains(Verdicts, q.Verdict):
		return fault.Invalid("invalid_argument", "No stored row has the verdict %q.", q.Verdict).Hint("Choose from: %s.", strings.Trim(fmt.Sprint(Verdicts), "[]"))
	}
	return t.checkMetrics(strings.Fields(q.Metric))
}

// Diffs returns a page of a run's rows, by sheet and worst first, and how many match. Without a text to look for, it
// reads only the parts that the page is in.
func (s *Store) Diffs(ctx context.Context, run *Run, q DiffQuery) (diffs []Diff, total int, err error) {
	plan := run.Plan.V
	sheets, err := plan.Template.compile()
	if err = cmp.Or(err, q.check(plan.Template)); err != nil {
		return nil, 0, err
	}
	q.Text = strings.ToLower(strings.TrimSpace(q.Text))
	exact := slices.ContainsFunc(sheets, func(r *rules) bool { return r.ID == q.Sheet })
	for _, r := range sheets {
		if q.Metric != "" && q.Metric != r.Metric() || q.Sheet != "" && q.Sheet != r.ID && (exact || q.Sheet != r.Metric()) {
			continue
		}
		counts, seq := run.Summary.V.card(r.ID).Counts, 1
		for _, verdict := range Verdicts {
			first, count := seq, counts[verdict]
			if seq += count; q.Verdict != "" && q.Verdict != verdict || q.Color != "" && q.Color != verdict.Color() {
				continue
			}
			searching := !strings.Contains(r.ID, q.Text) && !strings.Contains(string(verdict), q.Text)
			for from := 0; from < count; from += partSize {
				size := min(partSize, count-from)
				if !searching && (total+size <= q.Offset || len(diffs) == q.Limit) {
					total += size
					continue
				}
				text, err := s.readPart(ctx, run.ID, r.ID, verdict, from/partSize)
				if err != nil {
					return nil, 0, err
				}
				if searching && !mayHold(plan, text, q.Text) {
					continue
				}
				reader := newPartReader(plan, r, verdict, text)
				for i := range size {
					if searching && !reader.holds(i, q.Text) {
						continue
					}
					if total++; total > q.Offset && len(diffs) < q.Limit {
						diffs = append(diffs, reader.diff(i, first+from+i))
					}
				}
			}
		}
	}
	return diffs, total, nil
}

func (s *Store) readPart(ctx context.Context, runID, sheet string, verdict Verdict, number int) ([]byte, error) {
	var content []byte
	if err := s.db.Get(ctx, &content, `SELECT content FROM cutover_diffs WHERE run_id = ? AND sheet = ? AND verdict = ? AND part = ?`, runID, sheet, verdict, number); err != nil {
		return nil, err
	}
	return unpackPart(content)
}

// mayHold rules out, cheaply, most of the findings that a search can't match.
func mayHold(plan *Plan, findings []byte, text string) bool {
	if strings.Contains(gone, text) || slices.ContainsFunc(plan.Members, func(m Member) bool { return strings.Contains(strings.ToLower(m.Name), text) }) {
		return true
	}
	findings = bytes.ToLower(findings)
	return !slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r == '|' || r == '/' }), func(word string) bool {
		return !bytes.Contains(findings, []byte(word))
	})
}

func (p partReader) holds(i int, text string) bool {
	if !mayHold(p.plan, []byte(p.lines[i]), text) {
		return false
	}
	d := p.diff(i, 0)
	return strings.Contains(strings.ToLower(strings.Join([]string{d.OldKey, d.NewKey, d.From.Name, d.To.Name, d.OldStatus, d.NewStatus}, "\n")), text)
}

// Diff returns one row of a run.
func (s *Store) Diff(ctx context.Context, run *Run, sheet string, seq int) (Diff, error) {
	diffs, _, err := s.Diffs(ctx, run, DiffQuery{Sheet: sheet, Offset: seq - 1, Limit: 1})
	if err == nil && (len(diffs) == 0 || diffs[0].Sheet.ID != sheet) {
		err = fault.NotFound("diff_not_found", "The run has no row %d in %s.", seq, sheet).Hint("Choose a row from the run's list.")
	}
	if err != nil {
		return Diff{}, err
	}
	return diffs[0], nil
}

// gone is shown for a side that no longer has the row.
const gone = "gone"

// Devices names the device that the row is on, or the two that it moves between.
func (d Diff) Devices() string {
	if d.From.ID == d.To.ID {
		return d.From.Name
	}
	return d.From.Name + " → " + d.To.Name
}

// What says what happened to the row.
func (d Diff) What() i18n.Msg {
	var changes []string
	for _, c := range d.Changes {
		changes = append(changes, c.Field+" "+cmp.Or(c.Before, "—")+" → "+cmp.Or(c.After, "—"))
	}
	switch {
	case changes != nil:
		return i18n.Msg{Literal: strings.Join(changes, "; ")}
	case d.Before == nil:
		return i18n.M("was not in the baseline")
	case d.Verdict == Unfinished, d.Verdict == UnfinishedPrevious, d.Verdict == Migrating:
		return i18n.M("still on %s", d.From.Name)
	case d.After == nil && d.Moved:
		return i18n.M("absent from %s", d.To.Name)
	case d.After == nil:
		return i18n.M("no longer there")
	case d.WasStatus != d.NewStatus:
		return i18n.Msg{Literal: d.WasStatus + " → " + d.NewStatus}
	}
	return i18n.Msg{Literal: d.NewKey}
}
