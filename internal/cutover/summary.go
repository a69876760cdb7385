package cutover

import (
	"cmp"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
)

// Summary is what a run found.
type Summary struct {
	Maintenance bool
	Cards       []*Card
	Gaps        []Gap
	Uncovered   []string // expected, and in no sheet of the baseline
	NotSampled  []string // metrics that an automatic run leaves out
	Waivers     []Waiver
	Sources     []Source // by member
}

// Card is what a run found in one sheet.
type Card struct {
	Sheet, Metric, Title string
	Counts               map[Verdict]int
	OK, Total            int // of the rows that this wave expects
	Red, RedExpected     int
	Steady               int
	Unknown              int      // rows of the baseline that couldn't be judged
	Duplicates           []string // some of the expected keys that fit several rows
	Repeats              int      // rows that share a key, expected or not
	CollectedAt          int64    // of the oldest sample, as a db.Time
}

// At is when the card's oldest sample was taken.
func (c *Card) At() db.Time { return db.Time(c.CollectedAt) }

// Empty reports whether no device had a row.
func (c *Card) Empty() bool { return len(c.Counts)+c.Steady+c.Unknown == 0 }

func (c *Card) duplicate(name string) {
	if len(c.Duplicates) < 10 {
		c.Duplicates = appendNew(c.Duplicates, name)
	}
}

// Gap is data that one device didn't give, for one cause.
type Gap struct {
	Device      string
	Metrics     []string
	Failure     *fault.Error
	Old         bool // the device is on the old side
	Baseline    bool // it is the baseline that is missing, not the present
	Waived      bool
	Unsupported bool // the device has no such table, before or after, which fails nothing
}

// Blocks reports whether the gap fails an acceptance.
func (g Gap) Blocks() bool { return !g.Waived && !g.Unsupported }

// Source is the batches that a run read for one member.
type Source struct {
	Baseline, Latest string
	Earlier          map[string]string `json:",omitempty"` // by table, where the latest batch didn't try it
}

// Current is the batch that gave a table's present rows.
func (s Source) Current(table string) string { return cmp.Or(s.Earlier[table], s.Latest) }

func (s *Summary) note(gap Gap, metric string) {
	i := slices.IndexFunc(s.Gaps, func(g Gap) bool {
		return g.Device == gap.Device && g.Baseline == gap.Baseline && g.Waived == gap.Waived && g.Unsupported == gap.Unsupported && g.Failure.Code == gap.Failure.Code
	})
	if i < 0 {
		i, s.Gaps = len(s.Gaps), append(s.Gaps, gap)
	}
	s.Gaps[i].Metrics = appendNew(s.Gaps[i].Metrics, metric)
}

func (s *Summary) card(sheet string) *Card {
	if i := slices.IndexFunc(s.Cards, func(c *Card) bool { return c.Sheet == sheet }); i >= 0 {
		return s.Cards[i]
	}
	return &Card{}
}

// Sum adds the cards up.
func (s *Summary) Sum() *Card {
	sum := &Card{Counts: map[Verdict]int{}}
	for _, c := range s.Cards {
		for verdict, n := range c.Counts {
			sum.Counts[verdict] += n
		}
		sum.OK, sum.Total, sum.Red, sum.RedExpected = sum.OK+c.OK, sum.Total+c.Total, sum.Red+c.Red, sum.RedExpected+c.RedExpected
		sum.Steady, sum.Unknown, sum.Repeats = sum.Steady+c.Steady, sum.Unknown+c.Unknown, sum.Repeats+c.Repeats
		sum.Duplicates = append(sum.Duplicates, c.Duplicates...)
		if c.CollectedAt != 0 {
			sum.CollectedAt = min(cmp.Or(sum.CollectedAt, c.CollectedAt), c.CollectedAt)
		}
	}
	return sum
}

// Missing lists the metrics of the gaps that fail an acceptance: those of the baseline, or those of the present.
func (s *Summary) Missing(baseline bool) []string {
	metrics := []string{}
	for _, g := range s.Gaps {
		if g.Blocks() && g.Baseline == baseline {
			for _, m := range g.Metrics {
				metrics = appendNew(metrics, m)
			}
		}
	}
	return metrics
}

// Blind reports whether some of a card's data is missing and not waived, so that its counts say too little.
func (s *Summary) Blind(c *Card) bool {
	return slices.ContainsFunc(s.Gaps, func(g Gap) bool { return g.Blocks() && slices.Contains(g.Metrics, c.Metric) })
}

// NewBaselineMissing reports whether a device that is only on the new side lacks some of its baseline.
func (s *Summary) NewBaselineMissing() bool {
	return slices.ContainsFunc(s.Gaps, func(g Gap) bool { return g.Blocks() && g.Baseline && !g.Old })
}

// Covered reports whether everything that should have been judged was, or was waived. Judging nothing covers nothing.
func (s *Summary) Covered() bool {
	sum := s.Sum()
	judged := sum.OK + sum.Counts[Migrating] + sum.Counts[AwaitingPeer]
	return !slices.ContainsFunc(s.Gaps, Gap.Blocks) && len(s.Uncovered)+len(s.NotSampled)+len(sum.Duplicates)+sum.Counts[AwaitingPeer] == 0 &&
		judged+sum.RedExpected >= sum.Total && len(sum.Counts)+sum.Steady > 0
}

// FailReasons is why an acceptance fails. There are none if it passes.
func (s *Summary) FailReasons() []string {
	sum, reasons := s.Sum(), []string{}
	for _, r := range []struct {
		name  string
		holds bool
	}{
		{"anomaly", sum.Red > 0},
		{"incomplete", sum.OK < sum.Total},
		{"empty_expect", !s.Maintenance && sum.Total == 0 && len(s.Missing(true)) == 0},
		{"new_baseline_missing", s.NewBaselineMissing()},
		{"current_missing", len(s.Missing(false)) > 0},
		{"coverage_incomplete", !s.Covered()},
		{"duplicate_keys", len(sum.Duplicates) > 0},
	} {
		if r.holds {
			reasons = append(reasons, r.name)
		}
	}
	return reasons
}
