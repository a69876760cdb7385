package ops

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"netx/i18n"
	"netx/internal/device"
	"netx/internal/fault"
	"netx/internal/jobs"
	"netx/tools"
)

// pager cuts a job's results to the size of one answer, and says how to get what it leaves out.
type pager struct {
	call   *tools.Call
	job    *device.Job
	budget int

	start      int // the first row of a batch
	failedOnly bool
	target     *int // one device, whose output is read from offset
	offset     int
}

const (
	// envelopeRoom is kept for what stands around the rows: the job, the summary, the hints.
	envelopeRoom = 1300
	// cutRoom is kept in each row for the fields that say it was cut.
	cutRoom = 72
	// glimpse is the least output for which a row is worth its place on a page.
	glimpse = 1200
)

func (p pager) answer(ctx context.Context) (tools.Reply, error) {
	if p.job.Kind == device.KindSingle && p.target == nil {
		p.target = new(0)
	}
	if p.target != nil {
		return p.one(ctx)
	}
	if p.offset > 0 {
		return tools.Reply{}, fault.Invalid("invalid_argument", "offset is within one device's output, and this job has several devices.").
			Hint("Add that row's target_index.")
	}
	return p.batch(ctx)
}

func (p pager) one(ctx context.Context) (tools.Reply, error) {
	if *p.target >= p.job.Parts {
		return tools.Reply{}, fault.Invalid("invalid_argument", "The job has no target_index %d.", *p.target).Hint("The last is %d.", p.job.Parts-1)
	}
	at := slices.IndexFunc(p.job.Finished, func(part jobs.Part) bool { return part.Index == *p.target })
	if at < 0 {
		return tools.Reply{}, nil // the job's status says why
	}
	r, err := p.job.Result(p.job.Finished[at])
	if err != nil {
		return tools.Reply{}, err
	}
	if p.offset > r.Size {
		return tools.Reply{}, fault.Invalid("invalid_argument", "The output has only %d bytes.", r.Size).Hint("Use the next_offset of the last answer.")
	}
	row := wireResult(p.call, r, p.job.Kind == device.KindSingle)
	if err := p.fill(ctx, &row, r, max(p.budget-envelopeRoom-overhead(row), glimpse/2)); err != nil {
		return tools.Reply{}, err
	}
	if row.Truncated {
		row.more = more{p.job.ID, p.call.T(i18n.M("Partial: the output has %d bytes. For the rest, call getNeExecJob with this job_id, target_index=%d and offset=%d; or run the command again with a pipe filter.",
			r.Size, r.Index, *row.NextOffset))}
	}
	return tools.Reply{Data: row, Failure: r.Failure}, nil
}

func (p pager) batch(ctx context.Context) (tools.Reply, error) {
	b := batchResult{Summary: summary{Total: p.job.Parts}, Results: []DeviceResult{}}
	var results []device.Result
	room, promised := p.budget-envelopeRoom, 0
	for _, part := range p.job.Finished {
		if !b.Summary.count(part.OK, part.Size) || part.Index < p.start || p.failedOnly && part.OK || b.NextStart != nil {
			continue
		}
		r, err := p.job.Result(part)
		if err != nil {
			return tools.Reply{}, err
		}
		row := wireResult(p.call, r, false)
		size, least := overhead(row), min(escaped(r.Size), glimpse)
		if len(results) > 0 && room-size < promised+least {
			b.NextStart = &r.Index
			continue
		}
		room, promised = room-size, promised+least
		b.Concurrency, b.Results, results = r.Concurrency, append(b.Results, row), append(results, r)
	}
	// Short outputs go first and whole, and the long ones share what is left.
	order := slices.Clone(results)
	slices.SortStableFunc(order, func(a, b device.Result) int { return a.Size - b.Size })
	for n, r := range order {
		at, _ := slices.BinarySearchFunc(results, r.Index, func(r device.Result, index int) int { return r.Index - index })
		if err := p.fill(ctx, &b.Results[at], r, max(room/(len(order)-n), glimpse/2)); err != nil {
			return tools.Reply{}, err
		}
		room -= b.Results[at].taken
	}
	if left := p.job.Parts - len(p.job.Finished); p.job.Running() {
		b.Summary.Pending = left
	} else {
		b.Summary.Failed += left // the job ended without them
	}
	p.sayWhatIsLeft(&b)
	return b.reply(), nil
}

func (p pager) sayWhatIsLeft(b *batchResult) {
	var notes []string
	if b.Summary.Pending > 0 {
		notes = append(notes, p.call.T(i18n.M("Partial: %d devices haven't answered yet and have no row.", b.Summary.Pending)))
	}
	if b.NextStart != nil {
		notes = append(notes, p.call.T(i18n.M("Partial: more rows follow. Call getNeExecJob with this job_id and start=%d.", *b.NextStart)))
	}
	if slices.ContainsFunc(b.Results, func(r DeviceResult) bool { return r.Truncated }) {
		notes = append(notes, p.call.T(i18n.M("Partial: for the rest of a truncated row, call getNeExecJob with this job_id, its target_index, and its next_offset as offset.")))
	}
	if notes != nil {
		b.more = more{p.job.ID, strings.Join(notes, " ")}
	}
}

// fill gives a row as much of its output as takes room bytes of JSON, ending at a line's end if it can.
func (p pager) fill(ctx context.Context, row *DeviceResult, r device.Result, room int) error {
	text, err := p.job.Output(ctx, r, p.offset, room+utf8.UTFMax)
	if err != nil {
		return err
	}
	if end := fitting(text, room); end < len(text) || p.offset+len(text) < r.Size {
		if line := strings.LastIndexByte(text[:end], '\n') + 1; line > end/2 {
			end = line
		}
		text = text[:end]
		row.Truncated, row.OutputBytes, row.NextOffset = true, r.Size, new(p.offset+end)
	}
	row.show(r, text)
	row.taken = encodedSize(text)
	return nil
}

func overhead(row DeviceResult) int {
	text, _ := tools.Marshal(row) // plain fields always encode
	return len(text) + len(`,"output":"",`) + cutRoom
}

// escaped is a fair guess at the size in JSON of an output of n bytes.
func escaped(n int) int { return n + n/8 }

func runeSize(r rune) int {
	switch {
	case r == '\n', r == '\t', r == '"', r == '\\':
		return 2
	case r < ' ', r == '\u2028', r == '\u2029', r == utf8.RuneError:
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}

func encodedSize(text string) int {
	size := 0
	for _, r := range text {
		size += runeSize(r)
	}
	return size
}

// fitting returns the length of the longest start of text that takes at most room bytes of JSON.
func fitting(text string, room int) int {
	for i, r := range text {
		if room -= runeSize(r); room < 0 {
			return i
		}
	}
	return len(text)
}
