package cutover

import (
	"cmp"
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
			compared := c.Plan.V.Template.tables(c.Plan.V.Template.Metrics())
			tables := slices.DeleteFunc(slices.Clone(parse.Tables), func(t *parse.Table) bool { return t != parse.Interfaces && !slices.Contains(compared, t) })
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
	r, byDevice := state.Request{Actor: actor, Tool: CaptureTool, Tables: withWitnesses(tables, batches[0].Phase), Snapshot: batches[0].Snapshot}, map[string]*Batch{}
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
		err = errors.Join(err, s.record(context.WithoutCancel(ctx), byDevice[c.Device.ID], tables, c))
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
				c, err = s.state.Ingest(ctx, state.Saved{Device: d, Log: log, Tables: withWitnesses(tables, batches[i].Phase), Snapshot: batches[i].Snapshot})
			}
			if failure, ok := errors.AsType[*fault.Error](err); ok {
				batches[i].fail(tables, failure)
				return nil
			} else if err != nil {
				return err
			}
			return s.record(ctx, batches[i], tables, c)
		})
	}
	return group.Wait()
}

// witnesses are what a full capture takes beside the tables that it compares. They are no part of its batches: the
// host name is how neighbours know the device, and the configuration shows that the account isn't limited.
var witnesses = []*parse.Table{parse.Facts, state.Config}

func withWitnesses(tables []*parse.Table, phase Phase) []*parse.Table {
	if phase == Sample {
		return tables
	}
	all := slices.Clone(tables)
	for _, t := range witnesses {
		all = appendNew(all, t)
	}
	return all
}

// record fills a batch with what came of its tables.
func (s *Store) record(ctx context.Context, b *Batch, tables []*parse.Table, c state.Collected) error {
	config := c.Tables[len(c.Tables)-1]
	if b.Phase == Sample { // it goes by the last full capture or collection
		stored, err := s.state.Statuses(ctx, state.Config, state.Query{Devices: []*inventory.Device{c.Device}})
		if err != nil {
			return err
		}
		config = stored[0]
	}
	outcomes, read := make([]Outcome, len(tables)), false
	for i, t := range c.Tables[:len(tables)] {
		doubt, err := s.state.Doubt(ctx, t, config, b.Snapshot)
		if err != nil {
			return err
		}
		outcomes[i] = Outcome{t.Table.Name, state.Commands(c.Device.Platform(), t.Table), t.Count, cmp.Or(doubt, t.Failure), doubt != nil && t.OK()}
		read = read || t.OK()
	}
	b.Outcomes.V, b.StartedAt, b.EndedAt = outcomes, max(b.StartedAt, c.Began), db.Now()
	switch {
	case !read:
		b.Status = Failed
	case len(b.Failures()) > 0:
		b.Status = Partial
	default:
		b.Status = Success
	}
	return nil
}
