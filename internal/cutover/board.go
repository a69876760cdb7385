package cutover

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/db"
)

// Decision is the verdict on a whole wave.
type Decision string

// The decisions. Only Accepted is a pass.
const (
	Accepted   Decision = "accepted"
	Rejected   Decision = "rejected"
	Unknown    Decision = "unknown" // nothing is known to be wrong, and something couldn't be checked
	InProgress Decision = "in_progress"
	NotChecked Decision = "not_checked"
)

// Title is the decision in words.
func (d Decision) Title() i18n.Msg {
	return map[Decision]i18n.Msg{Accepted: i18n.M("Accepted"), Rejected: i18n.M("Not accepted"), Unknown: i18n.M("Unknown, so not accepted"),
		InProgress: i18n.M("In progress"), NotChecked: i18n.M("Not checked yet")}[d]
}

// Board is where a wave stands.
type Board struct {
	Cutover *Cutover
	Wave    *Wave // nil if the cutover has none
	Run     *Run  // nil if the wave has none
}

// Outdated reports whether something has been captured or changed since the run, in a wave that is still open.
func (b Board) Outdated() bool {
	return b.Run != nil && b.Wave.Status != Done && b.Run.Revision != b.Cutover.Revision
}

// Board returns a wave's board with a run, or with its latest if runID is empty. ref is a wave's id, or a cutover's
// id or name for the wave that was started last.
func (s *Store) Board(ctx context.Context, ref, runID string) (b Board, err error) {
	if w, err := s.Wave(ctx, ref); err == nil {
		b.Wave, ref = w, w.CutoverID
	}
	if b.Cutover, err = s.Get(ctx, ref); err != nil {
		return b, err
	}
	if runID != "" {
		if b.Run, err = s.Run(ctx, runID); err != nil {
			return b, err
		}
		if b.Run.CutoverID != b.Cutover.ID || b.Wave != nil && b.Wave.ID != b.Run.WaveID {
			return b, noRun(runID)
		}
		b.Wave, err = s.Wave(ctx, b.Run.WaveID)
	} else {
		err = s.findLatest(ctx, &b)
	}
	return b, err
}

// BoardOf is Board for the last wave of a cutover that is at hand.
func (s *Store) BoardOf(ctx context.Context, c *Cutover) (Board, error) {
	b := Board{Cutover: c}
	err := s.findLatest(ctx, &b)
	return b, err
}

func (s *Store) findLatest(ctx context.Context, b *Board) error {
	if b.Wave == nil {
		waves, err := s.Waves(ctx, b.Cutover.ID)
		if err != nil || len(waves) == 0 {
			return err
		}
		b.Wave = slices.MaxFunc(waves, func(x, y *Wave) int { return cmp.Or(cmp.Compare(x.StartedAt, y.StartedAt), cmp.Compare(y.ID, x.ID)) })
	}
	runs, _, err := s.Runs(ctx, b.Wave.ID, 0, 1)
	if len(runs) > 0 {
		b.Run = runs[0]
	}
	return err
}

// Decision is the board's verdict.
func (b Board) Decision() Decision {
	switch {
	case b.Wave != nil && b.Wave.Status == Active && (b.Run == nil || b.Outdated()), b.Run != nil && b.Run.Purpose != Acceptance:
		return InProgress
	case b.Run == nil:
		return NotChecked
	case b.Outdated():
		return Unknown
	case len(b.Run.Summary.V.FailReasons()) == 0:
		return Accepted
	case b.Run.Summary.V.Sum().Red > 0:
		return Rejected
	}
	return Unknown
}

// maxGapLines is how many devices' gaps the reasons spell out.
const maxGapLines = 4

// Reasons explains the decision, the gravest first.
func (b Board) Reasons() (reasons []i18n.Msg) {
	say := func(holds bool, m i18n.Msg) {
		if holds {
			reasons = append(reasons, m)
		}
	}
	if b.Run == nil {
		return []i18n.Msg{i18n.M("Nothing has been compared yet. Capture before the work, and again after it.")}
	}
	s, sampling := b.Run.Summary.V, b.Cutover.Sampling.V
	sum := s.Sum()
	say(b.Outdated(), i18n.M("This result is out of date: a capture is running or was interrupted, or something was changed since."))
	say(b.Wave.Status == Active && db.Now().Sub(b.Run.CreatedAt) > 3*time.Duration(max(sampling.Every, minInterval))*time.Second,
		i18n.M("Nothing has been sampled since %s.", b.Run.CreatedAt))
	where := func(verdicts ...Verdict) (n int, sheets string) {
		var names []string
		for _, c := range s.Cards {
			own := 0
			for _, v := range verdicts {
				own += c.Counts[v]
			}
			if n += own; own > 0 {
				names = append(names, strconv.Itoa(own)+" "+c.Sheet)
			}
		}
		return n, strings.Join(names, ", ")
	}
	n, sheets := where(Lost)
	say(n > 0, i18n.M("Lost: %s.", sheets))
	n, sheets = where(Anomaly)
	say(n > 0, i18n.M("Down or changed: %s.", sheets))
	n, sheets = where(Unfinished, UnfinishedPrevious, Migrating)
	say(n > 0, i18n.M("Still on the old device: %s.", sheets))
	say(!s.Maintenance && sum.Red > sum.RedExpected, i18n.M("Red rows outside the plan: %d.", sum.Red-sum.RedExpected))
	var more, unsupported, lacking []string
	lines := 0
	for _, g := range s.Gaps {
		switch what := b.brief(g.Metrics); {
		case g.Unsupported:
			lacking = appendNew(lacking, g.Device)
			for _, m := range g.Metrics {
				unsupported = appendNew(unsupported, m)
			}
		case g.Waived:
		case lines == maxGapLines:
			more = appendNew(more, g.Device)
		case g.Baseline:
			lines, reasons = lines+1, append(reasons, i18n.M("Unknown on %s, for want of a baseline (%s): %s", g.Device, what, g.Failure.Cause))
		default:
			lines, reasons = lines+1, append(reasons, i18n.M("Unknown on %s (%s): %s", g.Device, what, g.Failure.Cause))
		}
	}
	say(more != nil, i18n.M("Data is also missing from %s.", few(more)))
	say(sum.Unknown > 0, i18n.M("Rows that couldn't be checked, and aren't counted as lost: %d.", sum.Unknown))
	say(sum.Counts[AwaitingPeer] > 0, i18n.M("Rows that wait for a later sample of the new device: %d.", sum.Counts[AwaitingPeer]))
	say(s.Uncovered != nil, i18n.M("Expected, but not in the old baseline: %s.", few(s.Uncovered)))
	say(sum.Duplicates != nil, i18n.M("Services that can't be told apart: %s.", few(sum.Duplicates)))
	say(slices.Contains(s.FailReasons(), "empty_expect"), i18n.M("No working service was expected to move."))
	say(!b.Wave.Expect.V.All, i18n.M("This is the wave %q, not the whole cutover.", b.Wave.Label))
	say(sum.Total > 0, i18n.M("Moved intact: %d of %d expected.", sum.OK, sum.Total))
	say(sum.Counts[MigratedPrevious] > 0, i18n.M("Still intact from earlier waves: %d.", sum.Counts[MigratedPrevious]))
	say(true, i18n.M("Unchanged: %d.", sum.Steady))
	n, sheets = where(UnexpectedNew)
	say(n > 0, i18n.M("New, which fails nothing: %s.", sheets))
	for _, w := range s.Waivers {
		what := i18n.Msg{Literal: w.Device}
		if w.Metric != "" {
			what = i18n.M("%s on %s", b.brief(w.metrics()), cmp.Or(w.Device, "*"))
		}
		say(true, i18n.M("%s waived missing data (%s): %s", w.By, what, w.Reason))
	}
	say(s.NotSampled != nil, i18n.M("Left out of fast samples: %s.", few(s.NotSampled)))
	say(unsupported != nil, i18n.M("Not compared where a device lacks the feature or netx has no parser (%s): %s.", few(lacking), few(unsupported)))
	var off []string
	for _, sheet := range b.Run.Plan.V.Template.Sheets {
		if sheet.Off {
			off = append(off, sheet.ID)
		}
	}
	say(off != nil, i18n.M("Turned off in the template: %s.", few(off)))
	return reasons
}

// brief names some metrics, or counts them if they are most.
func (b Board) brief(metrics []string) i18n.Msg {
	if of := len(b.Run.Plan.V.Template.Metrics()); len(metrics) > of/2 && len(metrics) > 3 {
		return i18n.M("%d of %d metrics", len(metrics), of)
	}
	return i18n.Msg{Literal: strings.Join(metrics, ", ")}
}
