package bizmonitor

import (
	"context"
	"math"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/cutover/report"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
	"netx/tools"
)

// BoardInput chooses a board.
type BoardInput struct {
	Named
	Wave  string `json:"wave,omitempty"` // its label or id; the latest if empty
	RunID string `json:"run_id,omitempty"`
}

// ReportInput is the arguments of reportCutover.
type ReportInput struct {
	BoardInput
	Format string `json:"format,omitempty" enum:"html,xlsx"`
}

// Report is a wave's verdict, with its file if one was asked for.
type Report struct {
	Verdict     cutover.Decision `json:"verdict"`
	Accepted    bool             `json:"accepted"`
	Reasons     []string         `json:"reasons"`
	FailReasons []string         `json:"fail_reasons"`
	Cutover     string           `json:"cutover"`
	Wave        string           `json:"wave,omitempty"`
	RunID       string           `json:"run_id,omitempty"`
	AsOf        db.Time          `json:"as_of"`
	Red         int              `json:"red"`
	Worst       []Finding        `json:"worst"`
	File        []byte           `json:"-"`
}

// ShowInput is the arguments of showCutover.
type ShowInput struct {
	BoardInput
	DiffFilter
}

// Shown is a board with a page of its rows, for the console.
type Shown struct {
	cutover.Board `json:"-"`
	Waves         []*cutover.Wave `json:"-"`
	Diffs         []cutover.Diff  `json:"-"`
	Total         int             `json:"total"`
}

// DiffInput is the arguments of proveCutoverDiff.
type DiffInput struct {
	RunID string `json:"run_id" required:"true"`
	Sheet string `json:"sheet_id" required:"true"`
	Seq   int    `json:"seq" required:"true" min:"1"`
}

// Proven is a diff with its evidence.
type Proven struct {
	Diff     cutover.Diff     `json:"-"`
	Evidence cutover.Evidence `json:"-"`
}

// Preflight is a plan's check.
type Preflight struct {
	Ready    bool               `json:"ready"`
	Problems []string           `json:"problems"`
	Warnings []string           `json:"warnings"`
	Ports    []cutover.PortLoad `json:"ports"`
}

// ExportInput is the arguments of exportCutover.
type ExportInput struct {
	Named
	What string `json:"what" required:"true" enum:"template,port-map"`
}

func (g Group) reading() []*tools.Tool {
	spec := func(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.CutoversRead, ReadOnly: true} }
	return []*tools.Tool{
		tools.Define(spec("reportCutover"), g.report),
		tools.Define(spec("showCutover"), func(ctx context.Context, _ *tools.Call, in ShowInput) (out Shown, err error) {
			if out.Board, out.Waves, err = g.chosen(ctx, in.BoardInput); err == nil && out.Run != nil {
				out.Diffs, out.Total, err = g.Store.Diffs(ctx, out.Run, in.query(50))
			}
			return out, err
		}),
		tools.Define(spec("proveCutoverDiff"), func(ctx context.Context, _ *tools.Call, in DiffInput) (out Proven, err error) {
			run, err := g.Store.Run(ctx, in.RunID)
			if err != nil {
				return out, err
			}
			if out.Diff, err = g.Store.Diff(ctx, run, in.Sheet, in.Seq); err == nil {
				out.Evidence, err = g.Store.Prover(run, math.MaxInt).Prove(ctx, out.Diff)
			}
			return out, err
		}),
		tools.Define(spec("preflightCutover"), func(ctx context.Context, call *tools.Call, in Named) (tools.Reply, error) {
			p, err := g.Store.Preflight(ctx, in.Name)
			if err != nil {
				return tools.Reply{}, err
			}
			reply := tools.Reply{Data: Preflight{p.Problems == nil, say(call, p.Problems), say(call, p.Warnings), append([]cutover.PortLoad{}, p.Ports...)}}
			if p.Problems != nil {
				reply.Failure = fault.Conflict("preflight_failed", "As it stands, the cutover can't be accepted.").Hint("Mend the port map, or capture before again.")
			}
			return reply, nil
		}),
		tools.Define(spec("exportCutover"), func(ctx context.Context, _ *tools.Call, in ExportInput) (tools.Text, error) {
			c, err := g.Store.Get(ctx, in.Name)
			if err != nil {
				return "", err
			}
			if in.What == "port-map" {
				return tools.Text(c.Plan.V.PortMapCSV()), nil
			}
			text, err := c.Plan.V.Template.YAML()
			return tools.Text(text), err
		}),
	}
}

func (g Group) chosen(ctx context.Context, in BoardInput) (cutover.Board, []*cutover.Wave, error) {
	c, err := g.Store.Get(ctx, in.Name)
	if err != nil {
		return cutover.Board{}, nil, err
	}
	waves, err := g.Store.Waves(ctx, c.ID)
	if err != nil {
		return cutover.Board{}, nil, err
	}
	ref := c.ID
	if w := cutover.Named(waves, in.Wave); w != nil {
		ref = w.ID
	} else if in.Wave != "" {
		return cutover.Board{}, nil, cutover.NoWave(in.Wave)
	}
	b, err := g.Store.Board(ctx, ref, in.RunID)
	return b, waves, err
}

func (g Group) report(ctx context.Context, call *tools.Call, in ReportInput) (out Report, err error) {
	b, _, err := g.chosen(ctx, in.BoardInput)
	if err != nil {
		return out, err
	}
	out = Report{Verdict: b.Decision(), Accepted: b.Decision() == cutover.Accepted, Reasons: say(call, b.Reasons()), FailReasons: []string{}, Cutover: b.Cutover.Name}
	if b.Run != nil {
		sum := b.Run.Summary.V.Sum()
		out.FailReasons, out.Wave, out.RunID, out.AsOf, out.Red = b.Run.Summary.V.FailReasons(), b.Wave.Label, b.Run.ID, sum.At(), sum.Red
	}
	out.Worst, err = g.worst(ctx, call, b.Run, 40)
	if write := map[string]func(context.Context, *cutover.Store, cutover.Board, i18n.Lang) ([]byte, error){"html": report.HTML, "xlsx": report.XLSX}[in.Format]; write != nil && err == nil {
		out.File, err = write(ctx, g.Store, b, call.Lang)
	}
	return out, err
}
