package cutover

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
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
}

// Unsupported reports whether the device has no such table. Every router has interfaces and routes.
func (o Outcome) Unsupported() bool {
	return o.Failure != nil && o.Failure.Code == parse.Unsupported && o.Table != parse.Interfaces.Name && o.Table != parse.Routes.Name
}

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

// Capture asks for the state of a cutover's devices. Whoever makes one has checked that the caller may reach them.
type Capture struct {
	Actor audit.Actor
	Phase Phase
	// Logs, if there are any, stand in for logging in, and only their devices are captured.
	Logs []Log
	// Again allows a new baseline although the work has begun.
	Again bool
	// Patience, if set, is how long to wait. The capture then goes on, and the answer is ErrStillRunning.
	Patience time.Duration
}

// Log is a saved terminal session.
type Log struct {
	Device string
	Read   func() ([]byte, error)
}

// CaptureTool is the name under which the audit log has a capture's commands.
const CaptureTool = "captureCutover"

// Capture pins the devices' state. One before the work becomes the baseline. One after it is judged: as it stands
// while a wave is active, and otherwise for acceptance.
func (s *Store) Capture(ctx context.Context, ref string, r Capture) (batches []*Batch, err error) {
	work := func(ctx context.Context) (batches []*Batch, err error) {
		err = s.exclusively(ctx, ref, func(c *Cutover) (err error) {
			if err = s.prepare(ctx, c, r); err != nil {
				return err
			}
			metrics := c.Plan.V.Template.Metrics()
			tables := slices.DeleteFunc(slices.Clone(parse.Tables), func(t *parse.Table) bool {
				return t != parse.Interfaces && !slices.Contains(c.Plan.V.Template.tables(metrics), t)
			})
			if batches, err = s.capture(ctx, c, r, tables); err != nil || r.Phase == Before {
				return err
			}
			return s.rejudge(ctx, c.ID)
		})
		return batches, err
	}
	if r.Patience == 0 {
		return work(ctx)
	}
	done := make(chan struct{})
	var result struct {
		batches []*Batch
		err     error
	}
	s.running.Go(func() {
		defer close(done)
		if result.batches, result.err = work(context.WithoutCancel(ctx)); result.err != nil && fault.From(result.err).Code == fault.Internal {
			s.log.Error("capturing a cutover", "error", result.err)
		}
	})
	select {
	case <-done:
		return result.batches, result.err
	case <-time.After(r.Patience):
		return nil, ErrStillRunning
	}
}

// ErrStillRunning is the answer of a capture that outlasts its patience.
var ErrStillRunning = fault.Busy("capture_running", "The capture is still running.").Hint("The board shows its result when it ends. Don't start another.")

// Wait returns once the captures that outlasted their callers have ended. Stopping the state store ends them.
func (s *Store) Wait() { s.running.Wait() }

// prepare refuses a capture that comes at the wrong time, and gives a cutover with no waves its only one.
func (s *Store) prepare(ctx context.Context, c *Cutover, r Capture) error {
	waves, err := s.Waves(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case c.Status == Done:
		return fault.Conflict("cutover_done", "The cutover %q is closed.", c.Name).Hint("Add a wave to it, or create another cutover.")
	case r.Phase == Before && c.Status != Draft && !r.Again:
		return fault.Conflict("baseline_in_use", "The work has begun, so a new baseline would hide whatever it broke.").
			Hint("Did you mean to capture after? If you have rolled back and are starting over, add --again.")
	case r.Phase == Before:
		return nil
	case len(waves) > 0:
		_, err := open(waves)
		return err
	}
	since, err := s.baselineTime(ctx, c)
	if err != nil {
		return err
	}
	w := newWave(c, onlyWave, "", Expect{All: true})
	w.Status, w.StartedAt = Review, since
	return s.db.Tx(ctx, func(tx *db.Tx) error { return errors.Join(w.save(ctx, tx), setStatus(ctx, tx, c.ID, Active)) })
}

// baselineTime is when the earliest baseline was begun.
func (s *Store) baselineTime(ctx context.Context, c *Cutover) (at db.Time, err error) {
	err = s.db.Get(ctx, &at, `SELECT COALESCE(MIN(started_at), 0) FROM cutover_batches WHERE cutover_id = ? AND baseline`, c.ID)
	if err == nil && at == 0 {
		err = fault.Conflict("baseline_missing", "%q has no baseline to compare with.", c.Name).Hint("Capture before first, or import the logs that were saved before the work.")
	}
	return at, err
}

// capture stores its batches before it begins, so that no older sample can stand in for one that is cut short.
func (s *Store) capture(ctx context.Context, c *Cutover, r Capture, tables []*parse.Table) ([]*Batch, error) {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	members := c.Plan.V.Members
	if len(r.Logs) > 0 {
		if members, err = c.Plan.V.logged(r.Logs); err != nil {
			return nil, err
		}
	}
	snapshot, batches := newID("s"), make([]*Batch, len(members))
	for i, m := range members {
		batches[i] = &Batch{ID: newID("b"), CutoverID: c.ID, DeviceID: m.ID, Snapshot: snapshot, Phase: r.Phase, Status: Running, Saved: len(r.Logs) > 0, StartedAt: db.Now()}
		batches[i].fail(tables, unfinished)
	}
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE cutover_batches SET status = ? WHERE cutover_id = ? AND status = ?`, Failed, c.ID, Running); err != nil {
			return err
		}
		if r.Phase != Sample {
			if err := revise(ctx, tx, c.ID); err != nil {
				return err
			}
		}
		return saveBatches(ctx, tx, batches)
	})
	if err != nil {
		return nil, err
	}
	if len(r.Logs) > 0 {
		err = s.ingest(ctx, fleet, r.Logs, members, batches, tables)
	} else {
		err = s.collect(ctx, fleet, r.Actor, members, batches, tables)
	}
	keep := context.WithoutCancel(ctx)
	return batches, errors.Join(err, s.db.Tx(keep, func(tx *db.Tx) error {
		for _, b := range batches {
			if b.Status == Running {
				b.Status, b.EndedAt = Failed, db.Now()
			}
			if b.Baseline = r.Phase == Before && b.Status != Failed; b.Baseline {
				if err := dropBaseline(keep, tx, b); err != nil {
					return err
				}
			}
		}
		return saveBatches(keep, tx, batches)
	}))
}

var unfinished = fault.Failed("capture_unfinished", "The capture has not ended, or was interrupted.").Hint("Wait for it, or capture again.")

func (p *Plan) logged(logs []Log) (members []Member, err error) {
	for _, l := range logs {
		m, err := p.Member(l.Device)
		if err != nil {
			return nil, err
		}
		if slices.Contains(members, m) {
			return nil, fault.Invalid("invalid_argument", "There are two logs for %s.", m.Name).Hint("Join them into one file.")
		}
		members = append(members, m)
	}
	return members, nil
}

// current is the member's device in the inventory.
func (m Member) current(fleet *inventory.Fleet) (*inventory.Device, error) {
	d, err := fleet.Find(m.ID)
	if err != nil {
		return nil, fault.NotFound("device_not_found", "%s is no longer among the devices.", m.Name).Hint("Import a saved log for it, or waive it.")
	}
	return d, nil
}

// Devices is those of the members that the inventory still has.
func (p *Plan) Devices(fleet *inventory.Fleet) (devices []*inventory.Device) {
	for _, m := range p.Members {
		if d, err := m.current(fleet); err == nil {
			devices = append(devices, d)
		}
	}
	return devices
}

func (s *Store) collect(ctx context.Context, fleet *inventory.Fleet, actor audit.Actor, members []Member, batches []*Batch, tables []*parse.Table) error {
	r, byDevice := state.Request{Actor: actor, Tool: CaptureTool, Tables: tables, Snapshot: batches[0].Snapshot}, map[string]*Batch{}
	for i, m := range members {
		if d, err := m.current(fleet); err != nil {
			batches[i].fail(tables, fault.From(err))
		} else {
			r.Devices, byDevice[m.ID] = append(r.Devices, d), batches[i]
		}
	}
	if len(r.Devices) == 0 {
		return nil
	}
	collected, err := s.state.Collect(ctx, r)
	for _, c := range collected {
		byDevice[c.Device.ID].record(c)
	}
	return err
}

func (s *Store) ingest(ctx context.Context, fleet *inventory.Fleet, logs []Log, members []Member, batches []*Batch, tables []*parse.Table) error {
	var group errgroup.Group
	group.SetLimit(2) // each may hold a million routes
	for i, m := range members {
		group.Go(func() error {
			d, err := m.current(fleet)
			if err != nil {
				d = m.device()
			}
			var c state.Collected
			log, err := logs[i].Read()
			if err == nil {
				c, err = s.state.Ingest(ctx, state.Saved{Device: d, Log: log, Tables: tables, Snapshot: batches[i].Snapshot})
			}
			if err == nil {
				batches[i].record(c)
			} else if failure, ok := errors.AsType[*fault.Error](err); ok {
				batches[i].fail(tables, failure)
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (b *Batch) fail(tables []*parse.Table, failure *fault.Error) {
	b.Outcomes.V = nil
	for _, t := range tables {
		b.Outcomes.V = append(b.Outcomes.V, Outcome{Table: t.Name, Failure: failure})
	}
}

func (b *Batch) record(c state.Collected) {
	b.Outcomes.V, b.StartedAt, b.EndedAt = nil, max(b.StartedAt, c.Began), db.Now()
	for _, t := range c.Tables {
		b.Outcomes.V = append(b.Outcomes.V, Outcome{t.Table.Name, state.Commands(c.Device.Platform(), t.Table), t.Count, t.Failure})
	}
	switch {
	case !c.Any():
		b.Status = Failed
	case len(b.Failures()) > 0:
		b.Status = Partial
	default:
		b.Status = Success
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
	if q.Phases != nil {
		w.Add("phase IN (?, ?)", q.Phases[0], q.Phases[len(q.Phases)-1])
	}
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
