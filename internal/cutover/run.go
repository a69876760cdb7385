package cutover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/state"
)

// Purpose is why a wave was judged.
type Purpose string

// The purposes.
const (
	Auto       Purpose = "auto" // a fast sample came in
	Manual     Purpose = "manual"
	Acceptance Purpose = "acceptance"
)

// Run is one judging of a wave.
type Run struct {
	ID        string            `db:"id"`
	CutoverID string            `db:"cutover_id"`
	WaveID    string            `db:"wave_id"`
	Purpose   Purpose           `db:"purpose"`
	Revision  int64             `db:"revision"`
	Plan      db.JSON[*Plan]    `db:"plan"` // as it was then
	Summary   db.JSON[*Summary] `db:"summary"`
	CreatedAt db.Time           `db:"created_at"`
}

// Run finds a run.
func (s *Store) Run(ctx context.Context, id string) (*Run, error) {
	var r Run
	err := s.db.Get(ctx, &r, `SELECT * FROM cutover_runs WHERE id = ?`, id)
	if errors.Is(err, db.ErrNoRows) {
		return nil, noRun(id)
	}
	return &r, err
}

func noRun(id string) error {
	return fault.NotFound("run_not_found", "There is no run %q here.", id).Hint("The board gives the latest run's id. Only the last %d automatic runs of a wave are kept.", keptSamples)
}

// Runs returns a page of a wave's runs, newest first, and how many there are.
func (s *Store) Runs(ctx context.Context, waveID string, offset, limit int) ([]*Run, int, error) {
	var w db.Where
	w.Add("wave_id = ?", waveID)
	return page[*Run](ctx, s.db, "cutover_runs", w, offset, limit)
}

// An evaluation is a run in the making.
type evaluation struct {
	*Store
	*scope
	succession *succession
	wave       *Wave
	summary    *Summary
	newest     db.Time // the end of the latest sample
	used       []*Batch
}

// maxSkew is how much older than the newest sample another may be, and still describe the same network.
const maxSkew = time.Hour

// evaluate judges a wave and stores the run. An acceptance also stores the wave, and keeps the tickets.
func (s *Store) evaluate(ctx context.Context, c *Cutover, w *Wave, purpose Purpose) error {
	waves, err := s.Waves(ctx, c.ID)
	if err != nil {
		return err
	}
	pending := slices.ContainsFunc(waves, func(o *Wave) bool { return o.Status == Pending })
	sc, err := s.newScope(ctx, c, w, slices.DeleteFunc(waves, func(o *Wave) bool { return o.Status != Done || o.ID == w.ID }))
	if err != nil {
		return err
	}
	sheets, err := sc.plan.Template.compile()
	if err != nil {
		return err
	}
	e := &evaluation{Store: s, scope: sc, wave: w, summary: &Summary{Waivers: w.Waivers.V, Maintenance: sc.plan.Maintenance()}}
	if err := e.findSamples(ctx, c); err != nil {
		return err
	}
	if e.succession, err = s.newSuccession(ctx, sc.routers); err != nil {
		return err
	}
	var parts []*part
	for _, r := range sheets {
		if purpose == Auto && !slices.Contains(c.Sampling.V.Effective(sc.plan.Template), r.Metric()) {
			e.summary.NotSampled = appendNew(e.summary.NotSampled, r.Metric())
			continue
		}
		own, err := e.judgeSheet(ctx, r, purpose == Acceptance)
		if err != nil {
			return err
		}
		parts = append(parts, own...)
	}
	if len(e.summary.NotSampled) == 0 && !slices.ContainsFunc(e.summary.Gaps, func(g Gap) bool { return g.Baseline && g.Old && !g.Waived }) {
		e.summary.Uncovered = sc.unmet()
	}
	run := &Run{ID: newID("r"), CutoverID: c.ID, WaveID: w.ID, Purpose: purpose, Revision: c.Revision, Plan: c.Plan, Summary: db.JSON[*Summary]{V: e.summary}, CreatedAt: db.Now()}
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		if err := e.save(ctx, tx, run, parts); err != nil || purpose != Acceptance {
			return err
		}
		if w.AcceptStatus, w.AcceptRunID, w.EndedAt = "passed", run.ID, cmp.Or(e.newest, run.CreatedAt); len(e.summary.FailReasons()) > 0 {
			w.AcceptStatus = "failed"
		}
		status := Active
		if w.Status == Done && !pending {
			status = Done
		}
		return errors.Join(w.save(ctx, tx), setStatus(ctx, tx, c.ID, status), keepTickets(ctx, tx, run, sheets, parts))
	})
}

func (e *evaluation) save(ctx context.Context, tx *db.Tx, run *Run, parts []*part) error {
	_, err := tx.Exec(ctx, `INSERT INTO cutover_runs (id, cutover_id, wave_id, purpose, revision, plan, summary, created_at) VALUES (`+db.Marks(8)+`)`,
		run.ID, run.CutoverID, run.WaveID, run.Purpose, run.Revision, run.Plan, run.Summary, run.CreatedAt)
	if err != nil {
		return err
	}
	if run.Purpose != Auto {
		for _, b := range e.used {
			if _, err := tx.Exec(ctx, `UPDATE cutover_batches SET kept = TRUE WHERE id = ?`, b.ID); err != nil {
				return err
			}
		}
	}
	return tx.Insert(ctx, "cutover_diffs (run_id, sheet, verdict, part, content)", "", len(parts), func(args []any, i int) []any {
		return append(args, run.ID, parts[i].sheet, parts[i].verdict, parts[i].number, parts[i].content)
	})
}

// findSamples finds each router's latest batches since its baseline and the start of the wave.
func (e *evaluation) findSamples(ctx context.Context, c *Cutover) error {
	for _, r := range e.routers {
		source := Source{}
		if r.baseline != nil {
			source.Baseline = r.baseline.ID
		}
		for phase, limit := range map[Phase]int{After: 1, Sample: c.Sampling.V.rounds()} {
			batches, _, err := e.Batches(ctx, BatchQuery{CutoverID: c.ID, DeviceID: r.ID, Phases: []Phase{phase}, Limit: limit})
			if err != nil {
				return err
			}
			r.samples = append(r.samples, slices.DeleteFunc(batches, func(b *Batch) bool { return b.ID <= source.Baseline || b.StartedAt < e.wave.StartedAt })...)
		}
		slices.SortFunc(r.samples, func(a, b *Batch) int { return cmp.Compare(b.ID, a.ID) })
		if len(r.samples) > 0 {
			source.Latest, e.newest = r.samples[0].ID, max(e.newest, r.samples[0].EndedAt)
		}
		e.summary.Sources = append(e.summary.Sources, source)
	}
	return nil
}

func (e *evaluation) judgeSheet(ctx context.Context, r *rules, acceptance bool) ([]*part, error) {
	card := &Card{Sheet: r.ID, Metric: r.Metric(), Title: cmp.Or(r.Title, r.ID), Counts: map[Verdict]int{}}
	j := &judge{rules: r, scope: e.scope, succession: e.succession, acceptance: acceptance, views: map[*router]*view{}, card: card, out: &sheetWriter{rules: r, streams: map[Verdict]*stream{}}}
	j.out.packing.SetLimit(8)
	involved := slices.DeleteFunc(slices.Clone(e.routers), func(m *router) bool { return !m.involved })
	views, err := e.load(ctx, r, card, involved)
	if err != nil {
		return nil, err
	}
	for _, v := range views {
		j.views[v.router] = v
	}
	for _, v := range views {
		if v.partners != nil {
			j.moves(v)
		}
	}
	for _, v := range views {
		j.rest(v)
	}
	for _, m := range e.routers { // one at a time, since there may be hundreds
		if m.involved {
			continue
		}
		if views, err = e.load(ctx, r, card, []*router{m}); err != nil {
			return nil, err
		}
		j.rest(views[0])
	}
	e.summary.Cards = append(e.summary.Cards, card)
	return j.out.close(), ctx.Err()
}

var (
	noBaseline = fault.NotFound("baseline_missing", "The device has no baseline for this table.").Hint("Import a log that was saved before the work, or waive it.")
	noSample   = fault.NotFound("collect_pair_missing", "The table has not been captured since the wave began.").Hint("Capture after.")
	oldSample  = fault.Conflict("sample_stale", "The table was captured over an hour before the others.").Hint("Capture after.")
)

// load reads some routers' rows of a sheet, and notes what is missing.
func (e *evaluation) load(ctx context.Context, r *rules, card *Card, routers []*router) ([]*view, error) {
	var group errgroup.Group
	group.SetLimit(2)
	var views []*view
	for _, m := range routers {
		v := &view{charter: charter{m, r, map[[2]string]*course{}}, base: &index{}, now: &index{}, claims: map[int32]string{}}
		v.waived = slices.ContainsFunc(e.wave.Waivers.V, func(w Waiver) bool { return w.covers(m.Name, r.Metric()) })
		views = append(views, v)
		before, now := e.outcomes(v)
		// Once a doubt about one command is waived, what the others showed is judged.
		readable := func(o Outcome) bool { return o.Failure == nil || o.Partly && v.waived }
		switch {
		case before.Unsupported() && now.Unsupported():
			// It has no rows to lose. If some should arrive, they are unknown, and the wave is incomplete.
			e.summary.note(Gap{Device: m.Name, Unsupported: true, Failure: now.Failure}, r.Metric())
			continue
		case before.Unsupported():
			v.base.known = true
		case before.Failure != nil:
			e.summary.note(Gap{Device: m.Name, Old: m.Old, Baseline: true, Waived: v.waived, Failure: before.Failure}, r.Metric())
		}
		if readable(before) {
			group.Go(func() (err error) { v.base, err = e.index(ctx, r, m, m.baseline); return err })
		}
		if now.Failure != nil {
			e.summary.note(Gap{Device: m.Name, Old: m.Old, Waived: v.waived, Failure: now.Failure}, r.Metric())
		}
		if !readable(now) {
			continue
		}
		card.CollectedAt = min(cmp.Or(card.CollectedAt, int64(v.sample.EndedAt)), int64(v.sample.EndedAt))
		group.Go(func() (err error) { v.now, err = e.index(ctx, r, m, v.sample); return err })
	}
	err := group.Wait()
	for _, v := range views {
		card.Repeats += v.base.repeats + v.now.repeats
	}
	return views, err
}

// outcomes says how a view's table fared in the baseline and in the latest batch that tried it, which it sets.
func (e *evaluation) outcomes(v *view) (before, now Outcome) {
	table := v.rules.Table
	before, now = Outcome{Failure: noBaseline}, Outcome{Failure: noSample}
	if v.baseline != nil {
		if o, tried := v.baseline.Outcome(table); tried {
			before = o
		}
	}
	for _, b := range v.samples {
		o, tried := b.Outcome(table)
		if !tried {
			continue
		}
		if now, v.sample, e.used = o, b, appendNew(e.used, b); o.gaveRows() && e.newest.Sub(b.EndedAt) > maxSkew {
			now = Outcome{Failure: oldSample}
		}
		if source := &e.summary.Sources[v.number]; b.ID != source.Latest {
			if source.Earlier == nil {
				source.Earlier = map[string]string{}
			}
			source.Earlier[table] = b.ID
		}
		break
	}
	return before, now
}

// index reads a table that a batch says it has.
func (s *Store) index(ctx context.Context, r *rules, m *router, b *Batch) (x *index, err error) {
	x = &index{}
	err = s.state.Lines(ctx, r.table, m.in(b), func(status state.Status, lines string) error {
		if !status.Known() {
			return errors.New("the snapshot of batch " + b.ID + " has lost its table " + r.Table)
		}
		x = newIndex(r, lines, m.ports.fork())
		return nil
	})
	return x, err
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
