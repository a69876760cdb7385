package cutover

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"netx/internal/fault"
	"netx/internal/state"
)

// A finding is a judged row as it is stored: a line of tab-separated parts, the last three being lines of state.
type finding struct {
	verdict                   Verdict
	rule                      string
	from, to                  int // members
	expected, previous, moved bool
	oldKind, newKind          Kind
	changes                   []string
	port                      string // the target's
	was, left, now            string // the baseline's row; what remains of it on the old device; and the row as it is
}

// partSize is how many findings are stored together.
const partSize = 1024

type part struct {
	sheet   string
	verdict Verdict
	number  int
	content []byte
}

// Neither constructor fails with valid options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<17))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
)

// A sheetWriter gathers a sheet's findings into parts, and compresses them beside the judging.
type sheetWriter struct {
	rules   *rules
	streams map[Verdict]*stream
	parts   []*part
	packing errgroup.Group
	spare   sync.Pool
}

type stream struct {
	text  []byte
	count int
}

func (w *sheetWriter) write(f *finding) {
	s := w.streams[f.verdict]
	if s == nil {
		s = &stream{}
		w.streams[f.verdict] = s
	}
	b := s.text
	if len(b) == 0 { // a part names its columns, so that it stays readable when a table gains one
		b = append(append(b, strings.Join(w.rules.columns, "\t")...), '\n')
	}
	flags := byte('0')
	for i, set := range [...]bool{f.expected, f.previous, f.moved} {
		if set {
			flags += 1 << i
		}
	}
	b = append(strconv.AppendInt(append(b, flags, '\t'), int64(f.from), 10), '\t')
	b = strconv.AppendInt(b, int64(f.to), 10)
	for _, text := range [...]string{f.rule, string(f.oldKind), string(f.newKind), strings.Join(f.changes, " "), f.port, f.was, f.left, f.now} {
		b = append(append(b, '\t'), text...)
	}
	b = append(b, '\n')
	s.text = b
	if s.count++; s.count%partSize == 0 {
		w.flush(f.verdict, s)
	}
}

func (w *sheetWriter) flush(verdict Verdict, s *stream) {
	p, text := &part{sheet: w.rules.ID, verdict: verdict, number: (s.count - 1) / partSize}, s.text
	w.parts, s.text = append(w.parts, p), nil
	if spare, ok := w.spare.Get().(*[]byte); ok {
		s.text = (*spare)[:0]
	}
	w.packing.Go(func() error {
		p.content = encoder().EncodeAll(text, make([]byte, 0, len(text)/8))
		w.spare.Put(&text)
		return nil
	})
}

func (w *sheetWriter) close() []*part {
	for verdict, s := range w.streams {
		if len(s.text) > 0 {
			w.flush(verdict, s)
		}
	}
	_ = w.packing.Wait() // none fails
	return w.parts
}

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

// A partReader reads the findings of one part.
type partReader struct {
	plan    *Plan
	rules   *rules
	verdict Verdict
	columns []string
	lines   []string
}

func unpackPart(content []byte) ([]byte, error) {
	text, err := decoder().DecodeAll(content, nil)
	if err != nil {
		return nil, fmt.Errorf("reading stored verdicts: %w", err)
	}
	return text, nil
}

func newPartReader(plan *Plan, r *rules, verdict Verdict, text []byte) partReader {
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	return partReader{plan, r, verdict, strings.Split(lines[0], "\t"), lines[1:]}
}

// row reads a stored line into the table's present columns.
func (p partReader) row(line string) (cells row, values map[string]string) {
	if line == "" {
		return nil, nil
	}
	cells, values = make(row, len(p.rules.columns)), map[string]string{}
	for i, cell := range state.Cells(nil, line) {
		if at := slices.Index(p.rules.columns, p.columns[i]); at >= 0 && cell != "" {
			cells[at], values[p.columns[i]] = cell, cell
		}
	}
	return cells, values
}

func (p partReader) diff(i, seq int) Diff {
	r, parts := p.rules, strings.Split(p.lines[i], "\t")
	from, _ := strconv.Atoi(parts[1]) // write put numbers there
	to, _ := strconv.Atoi(parts[2])
	flags := parts[0][0] - '0'
	d := Diff{Sheet: r.Sheet, Seq: seq, Verdict: p.verdict, Rule: parts[3], From: p.plan.Members[from], To: p.plan.Members[to],
		Expected: flags&1 != 0, Previous: flags&2 != 0, Moved: flags&4 != 0, OldKind: Kind(parts[4]), NewKind: Kind(parts[5]), Port: parts[7]}
	var was, left, now row
	was, d.Before = p.row(parts[8])
	left, d.Left = p.row(parts[9])
	now, d.After = p.row(parts[10])
	d.WasStatus, d.OldStatus, d.NewStatus = "—", "—", r.statusOf(now)
	if was != nil {
		ports := p.plan.speller(d.From)
		d.OldKey, d.MatchOldKey = printed(r.key, was, "|"), string(r.appendKey(nil, was, ports, ""))
		d.MatchNewKey, d.WasStatus = string(r.appendKey(nil, was, ports, d.Port)), r.statusOf(was)
		if d.OldStatus = d.WasStatus; d.Moved && d.OldKind != "" {
			d.OldStatus = r.statusOf(left)
		}
	}
	if now != nil {
		d.NewKey, d.MatchNewKey = printed(r.key, now, "|"), string(r.appendKey(nil, now, p.plan.speller(d.To), ""))
	}
	for name := range strings.FieldsSeq(parts[6]) {
		d.Changes = append(d.Changes, Change{name, d.Before[name], d.After[name]})
	}
	return d
}

func (r *rules) statusOf(cells row) string {
	if cells == nil {
		return gone
	}
	return cmp.Or(printed(r.status, cells, "/"), "—")
}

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
