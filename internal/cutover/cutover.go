// Package cutover says whether planned work on routers left their services intact.
//
// A cutover has devices, a port map and a template. Captures pin the devices' state before and after the work; a run
// judges one wave from them; an acceptance is the run that decides. Missing data is never a loss and never a pass: it
// is a Gap, which fails an acceptance unless a person waives it.
package cutover

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

// Store holds the cutovers.
type Store struct {
	db        *db.DB
	inventory *inventory.Store
	state     *state.Store
	log       *slog.Logger
	running   sync.WaitGroup
}

// New returns the store.
func New(d *db.DB, inv *inventory.Store, st *state.Store, log *slog.Logger) *Store {
	return &Store{db: d, inventory: inv, state: st, log: log}
}

// Status is where a cutover, a wave, a batch or a ticket stands.
type Status string

// A cutover goes from Draft to Active to Done, and a wave from Pending to Active to Review or Done.
const (
	Draft   Status = "draft"
	Pending Status = "pending"
	Active  Status = "active"
	Review  Status = "review"
	Done    Status = "done"
)

// Title is the status of a wave or a batch in words. A batch's is never one that could be taken for a verdict.
func (s Status) Title() i18n.Msg {
	return map[Status]i18n.Msg{Pending: i18n.M("not started"), Active: i18n.M("under way"), Review: i18n.M("under review"), Done: i18n.M("closed"),
		Running: i18n.M("being read"), Success: i18n.M("read in full"), Partial: i18n.M("partly read"), Failed: i18n.M("not read")}[s]
}

// Cutover is one piece of planned work.
type Cutover struct {
	ID       string            `db:"id"`
	Name     string            `db:"name"`
	NameKey  string            `db:"name_key"`
	Note     string            `db:"note"`
	Status   Status            `db:"status"`
	Plan     db.JSON[*Plan]    `db:"plan"`
	Sampling db.JSON[Sampling] `db:"sampling"`
	// Revision counts the changes that could alter a verdict. A run of an earlier one is out of date.
	Revision  int64   `db:"revision"`
	CreatedBy string  `db:"created_by"`
	CreatedAt db.Time `db:"created_at"`
	UpdatedAt db.Time `db:"updated_at"`
}

// Settings is what can be set on a cutover. What is nil stays as it is.
type Settings struct {
	Note     *string
	PortMap  []byte // CSV or XLSX
	Encoding string
	Template []byte // YAML
	Sampling func(*Sampling)
}

// Limits of a cutover.
const (
	maxMembers = 500
	maxName    = 100
	maxNote    = 2000
)

func tooMany(what string, limit int) error {
	return fault.Invalid("too_large", "The limit for %s is %d.", what, limit).Hint("Shorten it, or split the work into several cutovers.")
}

func checkName(name string) error {
	if name == "" || len([]rune(name)) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid("invalid_argument", "A name is one line of 1 to %d characters.", maxName).Hint("The number of the change makes a good one.")
	}
	return nil
}

func checkNote(note string) error {
	if len([]rune(note)) > maxNote {
		return tooMany("note", maxNote)
	}
	return nil
}

// Create makes a cutover from some old devices to some new ones, which may be the same.
func (s *Store) Create(ctx context.Context, name, by string, before, after []*inventory.Device, settings Settings) (*Cutover, error) {
	name = strings.TrimSpace(name)
	if err := checkName(name); err != nil {
		return nil, err
	}
	plan, now := &Plan{Template: DefaultTemplate()}, db.Now()
	for _, d := range slices.Concat(before, after) {
		if !slices.ContainsFunc(plan.Members, func(m Member) bool { return m.ID == d.ID }) {
			is := func(o *inventory.Device) bool { return o.ID == d.ID }
			plan.Members = append(plan.Members, Member{d.ID, d.Name, d.Host, d.PlatformID, slices.ContainsFunc(before, is), slices.ContainsFunc(after, is)})
		}
		if len(plan.Members) > maxMembers {
			return nil, tooMany("devices", maxMembers)
		}
	}
	c := &Cutover{ID: newID("c"), Name: name, NameKey: strings.ToLower(name), Status: Draft, CreatedBy: by, CreatedAt: now, UpdatedAt: now}
	c.Plan.V, c.Sampling.V.Every = plan, minInterval
	if err := c.apply(settings); err != nil {
		return nil, err
	}
	added, err := s.db.Exec(ctx, `INSERT INTO cutovers (id, name, name_key, note, status, plan, sampling, revision, created_by, created_at, updated_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?) ON CONFLICT (name_key) DO NOTHING`, c.ID, c.Name, c.NameKey, c.Note, c.Status, c.Plan, c.Sampling, by, now, now)
	if err == nil && added == 0 {
		err = fault.Conflict("name_taken", "There is already a cutover named %q.", name).Hint("Choose another name, or delete that cutover.")
	}
	return c, err
}

func (c *Cutover) apply(settings Settings) (err error) {
	p := c.Plan.V
	if settings.Note != nil {
		c.Note = *settings.Note
	}
	if settings.PortMap != nil {
		if p.Moves, err = p.readPortMap(settings.PortMap, settings.Encoding); err != nil {
			return err
		}
	}
	if settings.Template != nil {
		if p.Template, err = ReadTemplate(settings.Template); err != nil {
			return err
		}
	}
	if old, fresh := p.only(true), p.only(false); len(p.Moves) == 0 && (len(old) != len(fresh) || len(old) > 1) {
		return fault.Invalid("port_map_required", "With these devices before (%s) and these after (%s), netx can't tell what moves where.", Names(p.Side(true)), Names(p.Side(false))).
			Hint("Give a port map, or the same devices on both sides to check a maintenance.")
	}
	if settings.Sampling != nil {
		settings.Sampling(&c.Sampling.V)
	}
	return cmp.Or(checkNote(c.Note), p.checkSupport(), c.Sampling.V.check(p.Template))
}

// checkSupport refuses a sheet that none of the devices can give, unless it is built in.
func (p *Plan) checkSupport() error {
	builtIn := DefaultTemplate().Metrics()
	for _, sheet := range p.Template.Sheets {
		gives := func(m Member) bool { return m.device().Platform().Parsers.Gives(parse.TableNamed(sheet.Table)) }
		if !sheet.Off && !slices.Contains(builtIn, sheet.Metric()) && !slices.ContainsFunc(p.Members, gives) {
			return fault.Invalid(parse.Unsupported, "The sheet %s needs the table %s, which netx can't read from %s.", sheet.ID, sheet.Table, Names(p.Members)).
				Hint("Take the sheet out of the template.")
		}
	}
	return nil
}

// Update changes a cutover's settings. A wave under review is then judged again.
func (s *Store) Update(ctx context.Context, ref string, settings Settings) error {
	return s.exclusively(ctx, ref, func(c *Cutover) error {
		if err := c.apply(settings); err != nil {
			return err
		}
		if _, err := s.db.Exec(ctx, `UPDATE cutovers SET note = ?, plan = ?, sampling = ?, updated_at = ?, revision = revision + ? WHERE id = ?`,
			c.Note, c.Plan, c.Sampling, db.Now(), min(1, len(settings.PortMap)+len(settings.Template)), c.ID); err != nil {
			return err
		}
		return s.rejudge(ctx, c.ID)
	})
}

// Get finds a cutover by its id or name.
func (s *Store) Get(ctx context.Context, ref string) (*Cutover, error) {
	var c Cutover
	err := s.db.Get(ctx, &c, `SELECT * FROM cutovers WHERE id = ? OR name_key = ? ORDER BY id LIMIT 1`, ref, strings.ToLower(strings.TrimSpace(ref)))
	if errors.Is(err, db.ErrNoRows) {
		return nil, fault.NotFound("project_not_found", "There is no cutover %q.", ref).Hint("listBizMonitors, or `netx cutover list`, lists them.")
	}
	return &c, err
}

// List returns every cutover, newest first.
func (s *Store) List(ctx context.Context) (all []*Cutover, err error) {
	err = s.db.Select(ctx, &all, `SELECT * FROM cutovers ORDER BY id DESC`)
	return all, err
}

// Delete removes a cutover with all its captures and verdicts.
func (s *Store) Delete(ctx context.Context, ref string) error {
	return s.exclusively(ctx, ref, func(c *Cutover) error {
		return s.db.Tx(ctx, func(tx *db.Tx) error {
			var snapshots []string
			if err := tx.Select(ctx, &snapshots, `SELECT DISTINCT snapshot FROM cutover_batches WHERE cutover_id = ?`, c.ID); err != nil {
				return err
			}
			if err := state.UnpinIn(ctx, tx, snapshots); err != nil {
				return err
			}
			_, err := tx.Exec(ctx, `DELETE FROM cutovers WHERE id = ?`, c.ID)
			return err
		})
	})
}

// exclusively runs fn on a cutover once no other process is working on it.
func (s *Store) exclusively(ctx context.Context, ref string, fn func(*Cutover) error) error {
	c, err := s.Get(ctx, ref)
	if err != nil {
		return err
	}
	lock, err := s.db.Lock(ctx, "cutover "+c.ID)
	if err != nil {
		return err
	}
	defer lock.Release()
	if c, err = s.Get(ctx, c.ID); err != nil {
		return err
	}
	return fn(c)
}

// revise puts the cutover's runs out of date.
func revise(ctx context.Context, tx *db.Tx, id string) error {
	_, err := tx.Exec(ctx, `UPDATE cutovers SET revision = revision + 1, updated_at = ? WHERE id = ?`, db.Now(), id)
	return err
}

var lastID struct {
	sync.Mutex
	micros int64
}

// newID is short, and sorts after the ids made before it.
func newID(kind string) string {
	lastID.Lock()
	defer lastID.Unlock()
	lastID.micros = max(lastID.micros+1, time.Now().UnixMicro())
	return kind + strconv.FormatInt(lastID.micros+1<<52, 36) + strings.ToLower(rand.Text()[:2]) // the offset keeps the width fixed
}
