package bizmonitor

import (
	"cmp"
	"context"
	"strconv"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/tools"
)

// maxLocated is the largest table in which a list looks for each row's line. Past it, the evidence gives a search.
const maxLocated = 5000

type proof struct {
	Device  NE `json:"device"`
	Collect struct {
		BatchID     string  `json:"batch_id"`
		Current     string  `json:"side_batch_id,omitempty"`
		CollectedAt db.Time `json:"collected_at"`
		Status      string  `json:"parse_status"`
	} `json:"collect"`
	Command struct {
		ID      string `json:"command_id"`
		Command string `json:"raw_command,omitempty"`
	} `json:"command"`
	Absent bool   `json:"absent,omitempty"`
	Line   int    `json:"line,omitempty"`
	Text   string `json:"raw_line,omitempty"`
	Q      string `json:"q,omitempty"`
}

func wireProof(p cutover.Proof) *proof {
	out := &proof{Device: NE{Name: p.Device.Name}, Absent: p.Absent, Line: p.Line, Text: p.Text}
	if p.Batch == nil {
		out.Collect.Status = "missing"
		return out
	}
	out.Collect.BatchID, out.Collect.CollectedAt, out.Collect.Status = p.Batch.ID, p.Batch.EndedAt, parseStatus(p.Outcome)
	if out.Command.ID, out.Command.Command = p.CommandID, p.Command; p.Line == 0 {
		out.Q = p.Find
	}
	return out
}

type portMap struct {
	Applied bool   `json:"applied"`
	Before  string `json:"display_before"`
	After   string `json:"display_after"`
}

type evidence struct {
	Old     *proof   `json:"old"`
	New     *proof   `json:"new"`
	OldNow  *proof   `json:"old_now,omitempty"`
	PortMap *portMap `json:"port_map,omitempty"`
}

// Judged is what a diff and a ticket both say of a row.
type Judged struct {
	Metric      string          `json:"metric_id"`
	Verdict     cutover.Verdict `json:"verdict"`
	Color       string          `json:"color"`
	Device      string          `json:"device"`
	What        string          `json:"what"`
	OldKey      string          `json:"old_key"`
	NewKey      string          `json:"new_key"`
	MatchOldKey string          `json:"match_old_key"`
	MatchNewKey string          `json:"match_new_key"`
	OldStatus   string          `json:"old_status"`
	NewStatus   string          `json:"new_status"`
	Evidence    evidence        `json:"evidence"`
}

// Detail is the rest of a diff.
type Detail struct {
	Sheet    string            `json:"sheet_id"`
	Seq      int               `json:"seq"`
	Rule     string            `json:"rule_hit"`
	Expected bool              `json:"in_expect"`
	Previous bool              `json:"previous_batch"`
	OldKind  cutover.Kind      `json:"old_kind"`
	NewKind  cutover.Kind      `json:"new_kind"`
	Old      map[string]string `json:"old"`
	New      map[string]string `json:"new"`
	Changes  []cutover.Change  `json:"integrity_changes"`
}

func wireDiff(ctx context.Context, call *tools.Call, prover *cutover.Prover, d cutover.Diff) (Judged, Detail, error) {
	e, err := prover.Prove(ctx, d)
	found := evidence{Old: wireProof(e.Before), New: wireProof(e.After)}
	if found.Old.Collect.Current = found.New.Collect.BatchID; e.Left != nil {
		found.OldNow = wireProof(*e.Left)
		found.Old.Collect.Current = found.OldNow.Collect.BatchID
	}
	if found.New.Collect.Current = found.New.Collect.BatchID; d.Port != "" && d.Before["interface"] != "" {
		found.PortMap = &portMap{true, d.Before["interface"], cmp.Or(d.After["interface"], d.Port)}
	}
	return Judged{d.Sheet.Metric(), d.Verdict, d.Verdict.Color(), d.Devices(), call.T(d.What()), d.OldKey, d.NewKey, d.MatchOldKey, d.MatchNewKey, d.OldStatus, d.NewStatus, found},
		Detail{d.Sheet.ID, d.Seq, d.Rule, d.Expected, d.Previous, d.OldKind, d.NewKind, d.Before, d.After, append([]cutover.Change{}, d.Changes...)}, err
}

// DiffFilter chooses some of a run's rows.
type DiffFilter struct {
	MetricID string `json:"metric_id,omitempty" doc:"Such as interface_brief, arp, bgp_peer or ip_route."`
	SheetID  string `json:"sheet_id,omitempty" doc:"A sheet of the board, such as bgp_peer.ipv4."`
	Verdict  string `json:"verdict,omitempty" doc:"Such as lost, anomaly, unfinished, unexpected_new or migrated."`
	Color    string `json:"color,omitempty" enum:"red,yellow,gray,green" doc:"Start with red."`
	Q        string `json:"q,omitempty" doc:"Part of a key, device, status, verdict or metric, in any case."`
	Paging
}

func (f DiffFilter) query(usual int) cutover.DiffQuery {
	return cutover.DiffQuery{Metric: f.MetricID, Sheet: f.SheetID, Verdict: cutover.Verdict(f.Verdict), Color: f.Color, Text: f.Q, Offset: f.Offset, Limit: f.most(usual)}
}

type diffsInput struct {
	RunID string `json:"run_id" required:"true" doc:"From the board."`
	DiffFilter
}

type diffItem struct {
	ID string `json:"id"`
	Judged
	Detail
}

func (g Group) getDiffs() *tools.Tool {
	return tools.Define(reader("getBizMonitorDiffs",
		i18n.M("Page a run's judged rows, by sheet and worst first. Each has the row before (old) and after (new), and evidence: its raw line on each side, or the command that it is absent from. Rows that stayed as they were aren't listed."),
	), func(ctx context.Context, call *tools.Call, in diffsInput) (out Listing[diffItem], err error) {
		if err := need("run_id", in.RunID); err != nil {
			return out, err
		}
		run, err := g.Store.Run(ctx, in.RunID)
		if err != nil {
			return out, err
		}
		diffs, total, err := g.Store.Diffs(ctx, run, in.query(10))
		if err != nil {
			return out, err
		}
		items, prover := make([]diffItem, len(diffs)), g.Store.Prover(run, maxLocated)
		for i, d := range diffs {
			items[i].ID = d.Sheet.ID + "#" + strconv.Itoa(d.Seq)
			if items[i].Judged, items[i].Detail, err = wireDiff(ctx, call, prover, d); err != nil {
				return out, err
			}
		}
		return listing(call, in.Paging, items, total), nil
	})
}

// RedsInput is the arguments of listBizMonitorReds.
type RedsInput struct {
	ProjectID string         `json:"project_id" required:"true" doc:"The cutover's id or name."`
	Status    cutover.Status `json:"status,omitempty" enum:"open,carried,resolved" doc:"carried is still open from an earlier wave. The default is all."`
	Paging
}

// Red is a ticket on the wire.
type Red struct {
	*cutover.Ticket
	Judged
	Detail Detail `json:"detail"`
}

// Reds is a page of them.
type Reds struct {
	Open int `json:"open_count"`
	Listing[Red]
}

func (g Group) listReds() *tools.Tool {
	return tools.Define(reader("listBizMonitorReds",
		i18n.M("List a cutover's red tickets: the red rows of its acceptances, followed from wave to wave until a person resolves them. resolvable means that a later acceptance saw the row well. No tickets doesn't mean accepted: read the board."),
	), func(ctx context.Context, call *tools.Call, in RedsInput) (out Reds, err error) {
		if err := need("project_id", in.ProjectID); err != nil {
			return out, err
		}
		c, err := g.Store.Get(ctx, in.ProjectID)
		if err != nil {
			return out, err
		}
		tickets, total, open, err := g.Store.Tickets(ctx, c.ID, in.Status, in.Offset, in.most(10))
		if err != nil {
			return out, err
		}
		items, runs, provers := make([]Red, len(tickets)), map[string]*cutover.Run{}, map[string]*cutover.Prover{}
		for i, t := range tickets {
			if runs[t.RunID] == nil {
				if runs[t.RunID], err = g.Store.Run(ctx, t.RunID); err != nil {
					return out, err
				}
				provers[t.RunID] = g.Store.Prover(runs[t.RunID], maxLocated)
			}
			d, err := g.Store.Diff(ctx, runs[t.RunID], t.Sheet, t.Seq)
			if err == nil {
				items[i].Ticket = t
				items[i].Judged, items[i].Detail, err = wireDiff(ctx, call, provers[t.RunID], d)
			}
			if err != nil {
				return out, err
			}
		}
		return Reds{open, listing(call, in.Paging, items, total)}, nil
	})
}
