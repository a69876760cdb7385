package cutover

import (
	"context"
	"errors"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/parse"
)

// Phase is what a capture is for.
type Phase string

// The phases. Before and After take every table; a Sample takes those that are quick to read.
const (
	Before Phase = "before"
	After  Phase = "after"
	Sample Phase = "sample"
)

// The statuses of a batch.
const (
	Running Status = "running"
	Success Status = "success"
	Partial Status = "partial"
	Failed  Status = "failed"
)

// Batch is one device's part of a capture.
type Batch struct {
	ID        string             `db:"id"`
	CutoverID string             `db:"cutover_id"`
	DeviceID  string             `db:"device_id"`
	Snapshot  string             `db:"snapshot"` // the same for the whole capture
	Phase     Phase              `db:"phase"`
	Status    Status             `db:"status"`
	Saved     bool               `db:"saved"` // it is from a log, so its times are those of the import
	Baseline  bool               `db:"baseline"`
	Kept      bool               `db:"kept"` // a run that retention keeps has read it
	Outcomes  db.JSON[[]Outcome] `db:"outcomes"`
	StartedAt db.Time            `db:"started_at"`
	EndedAt   db.Time            `db:"ended_at"`
}

// Outcome is what came of one table in a batch.
type Outcome struct {
	Table    string       `json:"table"`
	Commands []string     `json:"commands,omitempty"`
	Rows     int          `json:"rows,omitempty"`
	Failure  *fault.Error `json:"failure,omitempty"`
	// Partly is set if the failure is only a doubt about one command, and the others gave their rows.
	Partly bool `json:"partly,omitempty"`
}

// Unsupported reports whether the device has no such table. Every router has interfaces and routes.
func (o Outcome) Unsupported() bool {
	return o.Failure != nil && o.Failure.Code == parse.Unsupported && o.Table != parse.Interfaces.Name && o.Table != parse.Routes.Name
}

func (o Outcome) gaveRows() bool { return o.Failure == nil || o.Partly }

// Outcome finds a table's outcome, and reports whether the batch tried it.
func (b *Batch) Outcome(table string) (Outcome, bool) {
	if i := slices.IndexFunc(b.Outcomes.V, func(o Outcome) bool { return o.Table == table }); i >= 0 {
		return b.Outcomes.V[i], true
	}
	return Outcome{}, false
}

// Failures is the tables that the device has and that weren't read.
func (b *Batch) Failures() []Outcome {
	return slices.DeleteFunc(slices.Clone(b.Outcomes.V), func(o Outcome) bool { return o.Failure == nil || o.Unsupported() })
}

// Totals counts the batch's commands and rows.
func (b *Batch) Totals() (commands, rows int) {
	for _, o := range b.Outcomes.V {
		commands, rows = commands+len(o.Commands), rows+o.Rows
	}
	return commands, rows
}

func (b *Batch) fail(tables []*parse.Table, failure *fault.Error) {
	b.Outcomes.V = nil
	for _, t := range tables {
		b.Outcomes.V = append(b.Outcomes.V, Outcome{Table: t.Name, Failure: failure})
	}
}

func saveBatches(ctx context.Context, tx *db.Tx, batches []*Batch) error {
	return tx.Insert(ctx, "cutover_batches (id, cutover_id, device_id, snapshot, phase, status, saved, baseline, kept, outcomes, started_at, ended_at)",
		`ON CONFLICT (id) DO UPDATE SET status = excluded.status, baseline = excluded.baseline, kept = excluded.kept, outcomes = excluded.outcomes,
		started_at = excluded.started_at, ended_at = excluded.ended_at`, len(batches), func(args []any, i int) []any {
			b := batches[i]
			return append(args, b.ID, b.CutoverID, b.DeviceID, b.Snapshot, b.Phase, b.Status, b.Saved, b.Baseline, b.Kept, b.Outcomes, b.StartedAt, b.EndedAt)
		})
}

func dropBaseline(ctx context.Context, tx *db.Tx, successor *Batch) error {
	_, err := tx.Exec(ctx, `UPDATE cutover_batches SET baseline = FALSE WHERE cutover_id = ? AND device_id = ? AND baseline`, successor.CutoverID, successor.DeviceID)
	return err
}

// SetBaseline makes a full batch its device's baseline.
func (s *Store) SetBaseline(ctx context.Context, batchID string) error {
	b, err := s.Batch(ctx, batchID)
	if err != nil {
		return err
	}
	if b.Phase == Sample || b.Status != Success && b.Status != Partial {
		return fault.Conflict("batch_unusable", "Only a full capture that gave some rows can be a baseline.").Hint("`netx cutover captures` lists them.")
	}
	return s.exclusively(ctx, b.CutoverID, func(c *Cutover) error {
		b.Baseline = true
		err := s.db.Tx(ctx, func(tx *db.Tx) error {
			return errors.Join(dropBaseline(ctx, tx, b), saveBatches(ctx, tx, []*Batch{b}), revise(ctx, tx, c.ID))
		})
		if err != nil {
			return err
		}
		return s.rejudge(ctx, c.ID)
	})
}

// Batch finds a batch.
func (s *Store) Batch(ctx context.Context, id string) (*Batch, error) {
	var b Batch
	err := s.db.Get(ctx, &b, `SELECT * FROM cutover_batches WHERE id = ?`, id)
	if errors.Is(err, db.ErrNoRows) {
		return nil, fault.NotFound("batch_not_found", "There is no collect batch %q.", id).Hint("Take its id from a diff's evidence, or from listBizMonitorBatches with kind=collect.")
	}
	return &b, err
}

// BatchQuery chooses some of a cutover's batches. Empty fields match everything.
type BatchQuery struct {
	CutoverID, DeviceID string
	Phases              []Phase
	Status              Status
	Baseline            bool
	Offset, Limit       int
}

// Batches returns a page of batches, newest first, and how many there are.
func (s *Store) Batches(ctx context.Context, q BatchQuery) (batches []*Batch, total int, err error) {
	var w db.Where
	w.Add("cutover_id = ?", q.CutoverID)
	w.Equal("device_id", q.DeviceID)
	w.Equal("status", string(q.Status))
	if q.Baseline {
		w.Add("baseline")
	}
	db.In(&w, "phase", q.Phases)
	return page[*Batch](ctx, s.db, "cutover_batches", w, q.Offset, q.Limit)
}

// page reads some rows of a table, newest first, and counts all that match.
func page[T any](ctx context.Context, d *db.DB, table string, w db.Where, offset, limit int) (rows []T, total int, err error) {
	if err = d.Get(ctx, &total, `SELECT COUNT(*) FROM `+table+w.SQL(), w.Args...); err == nil {
		err = d.Select(ctx, &rows, `SELECT * FROM `+table+w.SQL()+` ORDER BY id DESC LIMIT ? OFFSET ?`, append(w.Args, limit, offset)...)
	}
	return rows, total, err
}

// Baselines returns the baseline of each device that has one, by the device's id.
func (s *Store) Baselines(ctx context.Context, cutoverID string) (map[string]*Batch, error) {
	batches, _, err := s.Batches(ctx, BatchQuery{CutoverID: cutoverID, Baseline: true, Limit: maxMembers})
	byDevice := map[string]*Batch{}
	for _, b := range batches {
		byDevice[b.DeviceID] = b
	}
	return byDevice, err
}
