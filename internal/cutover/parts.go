package cutover

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"netx/internal/packed"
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
		p.content = packed.Pack(text)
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

// A partReader reads the findings of one part.
type partReader struct {
	plan    *Plan
	rules   *rules
	verdict Verdict
	columns []string
	lines   []string
}

func unpackPart(content []byte) ([]byte, error) {
	text, err := packed.Unpack(content)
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
