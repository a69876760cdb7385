package cutover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
)

// Wave is one night's work.
type Wave struct {
	ID           string            `db:"id" json:"id"`
	CutoverID    string            `db:"cutover_id" json:"project_id"`
	Label        string            `db:"label" json:"batch_label"`
	Note         string            `db:"note" json:"note,omitempty"`
	Status       Status            `db:"status" json:"status"`
	Expect       db.JSON[Expect]   `db:"expect" json:"-"`
	Waivers      db.JSON[[]Waiver] `db:"waivers" json:"-"`
	Sampled      bool              `db:"sampled" json:"-"`                   // a server samples it while it is active
	AcceptStatus string            `db:"accept_status" json:"accept_status"` // none, passed or failed
	AcceptRunID  string            `db:"accept_run_id" json:"accept_run_id"`
	StartedAt    db.Time           `db:"started_at" json:"started_at"`
	EndedAt      db.Time           `db:"ended_at" json:"ended_at"`
	CreatedAt    db.Time           `db:"created_at" json:"created_at"`
	UpdatedAt    db.Time           `db:"updated_at" json:"updated_at"`
}

// Expect is what a wave should move, in the old devices' names.
type Expect struct {
	All   bool     `json:"all,omitempty"`   // every mapped port, or with no map the whole device
	Ports []string `json:"ports,omitempty"` // each a port, or DEVICE:PORT
	Items []Item   `json:"items,omitempty"`
}

// Item is one expected row. In a sheet that has items, ports choose nothing.
type Item struct {
	Sheet string `json:"sheet_id"` // or a metric
	Key   string `json:"key"`      // its key fields as printed, joined by |
}

// Waiver lets a wave be accepted without some data.
type Waiver struct {
	Device string `json:"device,omitempty"`    // all if empty
	Metric string `json:"metric_id,omitempty"` // a comma list; all if empty
	Reason string `json:"reason"`
	By     string `json:"by"`
	At     string `json:"at"`
}

func (w Waiver) metrics() []string { return strings.Fields(strings.ReplaceAll(w.Metric, ",", " ")) }

func (w Waiver) covers(device, metric string) bool {
	return (w.Device == "" || w.Device == device) && (w.Metric == "" || slices.Contains(w.metrics(), metric))
}

// onlyWave labels the wave of a cutover that was given none.
const onlyWave = "all"

const maxWaves = 200

func newWave(c *Cutover, label, note string, expect Expect) *Wave {
	return &Wave{ID: newID("w"), CutoverID: c.ID, Label: label, Note: note, Status: Pending, Expect: db.JSON[Expect]{V: expect}, AcceptStatus: "none", CreatedAt: db.Now()}
}

func (w *Wave) save(ctx context.Context, tx *db.Tx) error {
	w.UpdatedAt = db.Now()
	_, err := tx.Exec(ctx, `INSERT INTO cutover_waves (id, cutover_id, label, note, status, expect, waivers, sampled, accept_status, accept_run_id,
		started_at, ended_at, created_at, updated_at) VALUES (`+db.Marks(14)+`) ON CONFLICT (id) DO UPDATE SET note = excluded.note, status = excluded.status,
		expect = excluded.expect, waivers = excluded.waivers, sampled = excluded.sampled, accept_status = excluded.accept_status,
		accept_run_id = excluded.accept_run_id, started_at = excluded.started_at, ended_at = excluded.ended_at, updated_at = excluded.updated_at`,
		w.ID, w.CutoverID, w.Label, w.Note, w.Status, w.Expect, w.Waivers, w.Sampled, w.AcceptStatus, w.AcceptRunID, w.StartedAt, w.EndedAt, w.CreatedAt, w.UpdatedAt)
	return err
}

func setStatus(ctx context.Context, tx *db.Tx, id string, status Status) error {
	_, err := tx.Exec(ctx, `UPDATE cutovers SET status = ?, updated_at = ? WHERE id = ?`, status, db.Now(), id)
	return err
}

// Waves lists a cutover's waves, newest first.
func (s *Store) Waves(ctx context.Context, cutoverID string) (waves []*Wave, err error) {
	err = s.db.Select(ctx, &waves, `SELECT * FROM cutover_waves WHERE cutover_id = ? ORDER BY id DESC`, cutoverID)
	return waves, err
}

// Wave finds a wave by its id.
func (s *Store) Wave(ctx context.Context, id string) (*Wave, error) {
	var w Wave
	err := s.db.Get(ctx, &w, `SELECT * FROM cutover_waves WHERE id = ?`, id)
	if errors.Is(err, db.ErrNoRows) {
		return nil, NoWave(id)
	}
	return &w, err
}

// NoWave is the fault for a wave that does not exist.
func NoWave(ref string) error {
	return fault.NotFound("batch_not_found", "There is no wave %q.", ref).Hint("listBizMonitorBatches, or `netx cutover wave list`, lists a cutover's waves.")
}

// Named finds a wave by its id or label. It is nil if there is none.
func Named(waves []*Wave, ref string) *Wave {
	if i := slices.IndexFunc(waves, func(w *Wave) bool { return w.ID == ref || strings.EqualFold(w.Label, ref) }); i >= 0 {
		return waves[i]
	}
	return nil
}

// open finds the wave that is active or under review. There is at most one.
func open(waves []*Wave) (*Wave, error) {
	if i := slices.IndexFunc(waves, func(w *Wave) bool { return w.Status == Active || w.Status == Review }); i >= 0 {
		return waves[i], nil
	}
	return nil, fault.Conflict("no_open_wave", "No wave is active or under review.").Hint("Start a wave or, in a cutover that has none, capture after.")
}

// onOpenWave runs fn on the wave that is active or under review.
func (s *Store) onOpenWave(ctx context.Context, ref string, fn func(*Cutover, *Wave) error) error {
	return s.exclusively(ctx, ref, func(c *Cutover) error {
		waves, err := s.Waves(ctx, c.ID)
		if err != nil {
			return err
		}
		w, err := open(waves)
		if err != nil {
			return err
		}
		return fn(c, w)
	})
}

// AddWave plans a wave, or changes the plan of one that hasn't started. What it expects must be in the baseline.
func (s *Store) AddWave(ctx context.Context, ref, label, note string, expect Expect) (w *Wave, err error) {
	label = strings.TrimSpace(label)
	expect.All = len(expect.Ports)+len(expect.Items) == 0
	if err := cmp.Or(checkName(label), checkNote(note)); err != nil {
		return nil, err
	}
	if len(expect.Ports)+len(expect.Items) > maxMoves {
		return nil, tooMany("expect_set", maxMoves)
	}
	err = s.exclusively(ctx, ref, func(c *Cutover) error {
		waves, err := s.Waves(ctx, c.ID)
		switch w = Named(waves, label); {
		case err != nil:
			return err
		case w != nil && w.Status != Pending:
			return fault.Conflict("name_taken", "The wave %q has already started.", label).Hint("Give the new wave another label.")
		case w != nil:
			w.Note, w.Expect.V = note, expect
		case len(waves) >= maxWaves:
			return tooMany("waves", maxWaves)
		default:
			w = newWave(c, label, note, expect)
		}
		if err := s.checkWave(ctx, c, w); err != nil {
			return err
		}
		return s.db.Tx(ctx, func(tx *db.Tx) error {
			if c.Status == Done {
				c.Status = Active
			}
			return errors.Join(w.save(ctx, tx), setStatus(ctx, tx, c.ID, c.Status))
		})
	})
	return w, err
}

// StartWave activates a wave: the first that is pending, if label is empty. It closes the one under review, and carries
// the open tickets over.
func (s *Store) StartWave(ctx context.Context, ref, label string, sampled bool) (w *Wave, err error) {
	err = s.exclusively(ctx, ref, func(c *Cutover) error {
		waves, err := s.Waves(ctx, c.ID)
		if err != nil {
			return err
		}
		if w = Named(waves, label); label == "" && len(waves) == 0 {
			w = newWave(c, onlyWave, "", Expect{All: true})
		}
		for _, other := range waves {
			if label == "" && other.Status == Pending {
				w = other
			}
		}
		last, _ := open(waves)
		switch {
		case w == nil:
			return NoWave(label)
		case last != nil && last.Status == Active:
			return fault.Conflict("wave_active", "The wave %q is still active.", last.Label).Hint("Finish it first.")
		case w.Status == Done:
			return fault.Conflict("wave_done", "The wave %q is closed.", w.Label).Hint("Give the new wave another label.")
		}
		if err := s.checkWave(ctx, c, w); err != nil {
			return err
		}
		return s.db.Tx(ctx, func(tx *db.Tx) error {
			if last != nil && last != w {
				last.Status = Done
				if err := last.save(ctx, tx); err != nil {
					return err
				}
			}
			w.Status, w.Sampled, w.StartedAt, w.EndedAt, w.AcceptStatus, w.AcceptRunID = Active, sampled, db.Now(), 0, "none", ""
			_, err := tx.Exec(ctx, `UPDATE cutover_tickets SET status = ?, carried_to = ? WHERE cutover_id = ? AND status <> ? AND wave_id <> ?`, Carried, w.ID, c.ID, Resolved, w.ID)
			return errors.Join(err, w.save(ctx, tx), setStatus(ctx, tx, c.ID, Active), revise(ctx, tx, c.ID))
		})
	})
	return w, err
}

// Finish judges the open wave for acceptance, from the captures at hand. With done it also closes the wave, and the
// cutover too unless a wave is pending.
func (s *Store) Finish(ctx context.Context, ref string, done bool) error {
	return s.onOpenWave(ctx, ref, func(c *Cutover, w *Wave) error {
		if w.Status = Review; done {
			w.Status = Done
		}
		return s.evaluate(ctx, c, w, Acceptance)
	})
}

// Evaluate judges the open wave again, from the captures at hand.
func (s *Store) Evaluate(ctx context.Context, ref string) error {
	return s.onOpenWave(ctx, ref, func(c *Cutover, w *Wave) error { return s.evaluate(ctx, c, w, w.purpose()) })
}

func (w *Wave) purpose() Purpose {
	if w.Status == Active {
		return Manual
	}
	return Acceptance
}

// rejudge evaluates the open wave, if there is one, unless its last run is up to date. The caller holds the lock.
func (s *Store) rejudge(ctx context.Context, id string) error {
	b, err := s.Board(ctx, id, "")
	if err != nil || b.Wave == nil || b.Wave.Status == Done || b.Wave.Status == Pending || b.Run != nil && b.Run.Revision == b.Cutover.Revision {
		return err
	}
	return s.evaluate(ctx, b.Cutover, b.Wave, b.Wave.purpose())
}

const maxWaivers = 100

// Waive records that the open wave may be accepted without a device's data, a metric's, or one metric of one device.
func (s *Store) Waive(ctx context.Context, ref string, waiver Waiver) error {
	waiver.Metric = strings.Join(waiver.metrics(), ",")
	if strings.TrimSpace(waiver.Reason) == "" || waiver.Device+waiver.Metric == "" {
		return fault.Invalid("invalid_argument", "A waiver needs a reason, and a device or a metric.").Hint("It covers data that is missing, never a red row.")
	}
	return s.onOpenWave(ctx, ref, func(c *Cutover, w *Wave) error {
		if waiver.Device != "" {
			m, err := c.Plan.V.Member(waiver.Device)
			if err != nil {
				return err
			}
			waiver.Device = m.Name
		}
		if err := cmp.Or(checkNote(waiver.Reason), c.Plan.V.Template.checkMetrics(waiver.metrics())); err != nil {
			return err
		}
		if len(w.Waivers.V) >= maxWaivers {
			return tooMany("waivers", maxWaivers)
		}
		waiver.At = db.Now().String()
		w.Waivers.V = append(w.Waivers.V, waiver)
		if err := s.db.Tx(ctx, func(tx *db.Tx) error { return errors.Join(w.save(ctx, tx), revise(ctx, tx, c.ID)) }); err != nil {
			return err
		}
		return s.rejudge(ctx, c.ID)
	})
}

func (t Template) checkMetrics(metrics []string) error {
	for _, metric := range metrics {
		if !slices.Contains(t.Metrics(), metric) {
			return fault.Invalid("metric_not_found", "The cutover's template has no metric %q.", metric).Hint("Choose from: %s.", strings.Join(t.Metrics(), ", "))
		}
	}
	return nil
}
