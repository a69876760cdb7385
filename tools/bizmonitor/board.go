package bizmonitor

import (
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/tools"
)

// Finding is a diff in a line.
type Finding struct {
	Verdict cutover.Verdict `json:"verdict"`
	Sheet   string          `json:"sheet_id"`
	Device  string          `json:"device"`
	Key     string          `json:"key"`
	What    string          `json:"what"`
	Planned bool            `json:"in_expect"`
}

// worst returns some of a run's red rows, and as many from each sheet as from any other.
func (g Group) worst(ctx context.Context, call *tools.Call, run *cutover.Run, most int) ([]Finding, error) {
	findings := []Finding{}
	if run == nil {
		return findings, nil
	}
	cards := slices.DeleteFunc(slices.Clone(run.Summary.V.Cards), func(c *cutover.Card) bool { return c.Red == 0 })
	for i, c := range cards {
		diffs, _, err := g.Store.Diffs(ctx, run, cutover.DiffQuery{Sheet: c.Sheet, Color: cutover.Red, Limit: (most - len(findings)) / (len(cards) - i)})
		if err != nil {
			return nil, err
		}
		for _, d := range diffs {
			findings = append(findings, Finding{d.Verdict, d.Sheet.ID, d.Devices(), d.Key(), call.T(d.What()), d.Expected})
		}
	}
	return findings, nil
}

type card struct {
	Metric      string                  `json:"metric_id"`
	Sheet       string                  `json:"sheet_id"`
	Title       string                  `json:"title"`
	OK          int                     `json:"progress_ok"`
	Total       int                     `json:"progress_total"`
	Red         int                     `json:"anomaly"`
	RedExpected int                     `json:"anomaly_in_expect,omitempty"`
	Steady      int                     `json:"steady_outside"`
	Unknown     int                     `json:"unknown,omitempty"`
	Awaiting    int                     `json:"awaiting_peer,omitempty"`
	Counts      map[cutover.Verdict]int `json:"verdict_counts,omitempty"`
	Missing     bool                    `json:"current_missing,omitempty"`
	Duplicates  []string                `json:"duplicate_in_expect,omitempty"`
}

type gap struct {
	Device  string   `json:"ne_name"`
	Sample  string   `json:"sample"` // baseline or current
	Metrics []string `json:"metric_ids,omitempty"`
	Error   string   `json:"error"`
	Waived  bool     `json:"waived,omitempty"`
	BatchID string   `json:"batch_id,omitempty"`
}

type summary struct {
	Progress struct {
		OK    int `json:"ok"`
		Total int `json:"total"`
	} `json:"progress"`
	Red                int                     `json:"anomaly"`
	RedOutside         int                     `json:"anomaly_outside_expect"`
	Steady             int                     `json:"steady_outside"`
	Unknown            int                     `json:"unknown"`
	Counts             map[cutover.Verdict]int `json:"verdict_counts"`
	Acceptance         bool                    `json:"acceptance"`
	WindowActive       bool                    `json:"window_active"`
	Covered            bool                    `json:"coverage_complete"`
	Uncovered          []string                `json:"uncovered_scope"`
	Duplicates         int                     `json:"duplicate_keys"`
	Repeats            int                     `json:"duplicate_warnings"`
	NewBaselineMissing bool                    `json:"new_baseline_missing"`
	Missing            []string                `json:"missing_metrics"`
	CurrentMissing     []string                `json:"current_missing_metrics"`
	Skipped            []string                `json:"collect_skipped_metrics"`
	Gaps               []gap                   `json:"sample_issues"`
	GapsOmitted        int                     `json:"sample_issues_omitted,omitempty"`
	Cards              []card                  `json:"sheet_cards"`
	Empty              []string                `json:"empty_sheets"`
}

// maxListed is how many ports or gaps a board lists.
const maxListed = 12

func head[T any](all []T) []T { return clip.First(all, maxListed) }

func summarise(run *cutover.Run) summary {
	s := run.Summary.V
	sum := s.Sum()
	out := summary{Red: sum.Red, RedOutside: sum.Red - sum.RedExpected, Steady: sum.Steady, Unknown: sum.Unknown, Counts: sum.Counts,
		Acceptance: run.Purpose == cutover.Acceptance, WindowActive: run.Purpose != cutover.Acceptance, Covered: s.Covered(), Uncovered: head(s.Uncovered),
		Duplicates: len(sum.Duplicates), Repeats: sum.Repeats, NewBaselineMissing: s.NewBaselineMissing(), Missing: s.Missing(true), CurrentMissing: s.Missing(false),
		Skipped: append([]string{}, s.NotSampled...), Cards: []card{}, Empty: []string{}}
	out.Progress.OK, out.Progress.Total = sum.OK, sum.Total
	for _, c := range s.Cards {
		missing := s.Blind(c)
		if !c.Empty() {
			out.Cards = append(out.Cards, card{c.Metric, c.Sheet, c.Title, c.OK, c.Total, c.Red, c.RedExpected, c.Steady, c.Unknown, c.Counts[cutover.AwaitingPeer], c.Counts, missing, c.Duplicates})
		} else if !missing {
			out.Empty = append(out.Empty, c.Sheet)
		}
	}
	var gaps []gap
	for _, g := range s.Gaps {
		if g.Unsupported {
			continue
		}
		source := s.Sources[slices.IndexFunc(run.Plan.V.Members, func(m cutover.Member) bool { return m.Name == g.Device })]
		own := gap{g.Device, "current", g.Metrics, g.Failure.Code, g.Waived, source.Latest}
		if g.Baseline {
			own.Sample, own.BatchID = "baseline", source.Baseline
		}
		gaps = append(gaps, own)
	}
	out.Gaps = fit(Paging{}, gaps, 1000)
	out.GapsOmitted = len(gaps) - len(out.Gaps)
	return out
}

type acceptSummary struct {
	Passed      bool             `json:"passed"`
	FailReasons []string         `json:"fail_reasons"`
	OK          int              `json:"progress_ok"`
	Total       int              `json:"progress_total"`
	Red         int              `json:"anomaly"`
	Waivers     []cutover.Waiver `json:"waivers"`
	RunID       string           `json:"run_id"`
	FinishedAt  db.Time          `json:"finished_at"`
}

type waveDetail struct {
	*cutover.Wave
	Expect  cutover.Expect `json:"expect_set"`
	Omitted int            `json:"expect_omitted,omitempty"`
	Accept  *acceptSummary `json:"accept_summary"`
}

type runDetail struct {
	runItem
	ProjectID string  `json:"project_id"`
	Status    string  `json:"status"`
	Summary   summary `json:"summary"`
}

type sampling struct {
	Metric   string `json:"metric_id"`
	Interval int    `json:"interval_sec"`
	Manual   bool   `json:"manual_only,omitempty"`
}

type boardInput struct {
	BatchID string `json:"batch_id" required:"true" doc:"A wave's id, or a cutover's name or id for its latest wave."`
	RunID   string `json:"run_id" doc:"An earlier run of the wave. The default is the latest."`
}

type board struct {
	Verdict  cutover.Decision `json:"verdict"`
	Reasons  []string         `json:"reasons"`
	AsOf     db.Time          `json:"as_of"` // the oldest sample's time
	Worst    []Finding        `json:"worst"`
	Next     string           `json:"next,omitempty"`
	Project  Project          `json:"project"`
	Wave     *waveDetail      `json:"batch"`
	Run      *runDetail       `json:"run"`
	Sampling []sampling       `json:"sampling"`
}

func (g Group) getBoard() *tools.Tool {
	return tools.Define(reader("getBizMonitorBoard",
		i18n.M("Did the cutover work? Gives a wave's verdict and its reasons first, then the worst rows and the counts by sheet. Only the verdict accepted is a pass: unknown means that something couldn't be checked. as_of is the age of the data."),
	), func(ctx context.Context, call *tools.Call, in boardInput) (out board, err error) {
		if err := need("batch_id", in.BatchID); err != nil {
			return out, err
		}
		b, err := g.board(ctx, in.BatchID, in.RunID)
		if err != nil {
			return out, err
		}
		out = board{Verdict: b.Decision(), Reasons: say(call, b.Reasons()), Project: project(b), Sampling: []sampling{}}
		if out.Worst, err = g.worst(ctx, call, b.Run, 8); err != nil || b.Wave == nil {
			return out, err
		}
		if out.Wave, err = g.waveDetail(ctx, b); err != nil {
			return out, err
		}
		if b.Run != nil {
			out.AsOf, out.Run = b.Run.Summary.V.Sum().At(), &runDetail{describeRun(b.Run), b.Cutover.ID, "success", summarise(b.Run)}
			if red := out.Run.Red; red > 0 {
				out.Next = call.T(i18n.M("For all %d red rows with their raw lines, call getBizMonitorDiffs with run_id=%s and color=red.", red, b.Run.ID))
			}
		}
		if s, t := b.Cutover.Sampling.V, b.Cutover.Plan.V.Template; in.RunID == "" && s.On(b.Wave, db.Now()) {
			for _, metric := range t.Metrics() {
				if slices.Contains(s.Effective(t), metric) {
					out.Sampling = append(out.Sampling, sampling{Metric: metric, Interval: s.Interval(metric)})
				} else {
					out.Sampling = append(out.Sampling, sampling{Metric: metric, Manual: true})
				}
			}
		}
		return out, nil
	})
}

func (g Group) waveDetail(ctx context.Context, b cutover.Board) (*waveDetail, error) {
	expect := b.Wave.Expect.V
	w := &waveDetail{Wave: b.Wave, Expect: cutover.Expect{All: expect.All, Ports: head(expect.Ports), Items: head(expect.Items)}}
	if w.Omitted = len(expect.Ports) + len(expect.Items) - len(w.Expect.Ports) - len(w.Expect.Items); b.Wave.AcceptRunID == "" {
		return w, nil
	}
	run, err := g.Store.Run(ctx, b.Wave.AcceptRunID)
	if err != nil {
		return nil, err
	}
	s := run.Summary.V
	sum, reasons := s.Sum(), s.FailReasons()
	if b.Run = run; b.Outdated() {
		reasons = append(reasons, "out_of_date")
	}
	w.Accept = &acceptSummary{len(reasons) == 0, reasons, sum.OK, sum.Total, sum.Red, append([]cutover.Waiver{}, s.Waivers...), run.ID, run.CreatedAt}
	return w, nil
}
