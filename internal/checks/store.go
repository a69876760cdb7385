// Package checks audits the collected state and configurations with small scripts in YAML and CEL, and keeps each
// user's runs, findings and compliance scores.
//
// A check on a device has passed, has failed, doesn't apply, or is unchecked for a named reason. Unchecked is never
// taken for passed: it resolves no finding and raises no score. Nothing here reaches a router, and nothing is read or
// compiled until it is first used.
package checks

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/state"
)

// What is kept for each user.
const (
	keepRuns     = 100
	keepScores   = 10_000 // of each profile
	keepResolved = 30 * 24 * time.Hour
)

// Store runs checks and keeps what came of them.
type Store struct {
	Library Library
	MaxAge  time.Duration // past which data is stale; zero for never

	db        *db.DB
	inventory *inventory.Store
	state     *state.Store
	turn      chan struct{} // one run at a time bounds the memory, and keeps runs in order
	last      atomic.Pointer[cachedStanding]
}

type cachedStanding struct {
	runID string
	*standing
}

// NewStore returns the store. dir holds the user's own checks.
func NewStore(d *db.DB, inv *inventory.Store, st *state.Store, dir string, maxAge time.Duration) *Store {
	return &Store{Library: Library{Dir: dir}, MaxAge: maxAge, db: d, inventory: inv, state: st, turn: make(chan struct{}, 1)}
}

// Request is a run.
type Request struct {
	Users    []int64  // each gets a run of their own
	Selector string   // all devices when empty
	Proven   bool     // the selector has passed before, so a term that has lost its devices is no slip
	Checks   []string // slugs, categories and profiles; all when empty
	Origin   string   // the credential that asked, or "schedule"
	At       db.Time  // now when zero
}

// Run is one run of one user.
type Run struct {
	ID      string           `db:"id"`
	UserID  int64            `db:"user_id"`
	At      db.Time          `db:"at"`
	Summary db.JSON[Summary] `db:"summary"`
}

// Summary is what a run was asked, and what came of it.
type Summary struct {
	Origin     string `json:"origin"`
	Selector   string `json:"selector"`
	Devices    int    `json:"devices"`
	Checks     int    `json:"checks"`
	Passed     int    `json:"passed"`
	New        int    `json:"new"`
	Continuing int    `json:"continuing"`
	Resolved   int    `json:"resolved"`
	Unchecked  int    `json:"unchecked"`
}

// Result is a run that has just been made.
type Result struct {
	*Report
	Scores   []Score
	Problems []Problem // of the user's files, and of checks that met an error
}

// Run makes the checks once, and returns a result for each user.
func (s *Store) Run(ctx context.Context, r Request) ([]Result, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	r.Selector = cmp.Or(r.Selector, "*")
	choose := fleet.Select
	if r.Proven {
		choose = fleet.Reselect
	}
	devices, err := choose(r.Selector)
	if err != nil {
		return nil, err
	}
	e := &evaluation{at: cmp.Or(r.At, db.Now()), catalog: s.Library.Catalog(), fleet: fleet.Devices}
	if e.checks, err = e.catalog.choose(r.Checks); err != nil {
		return nil, err
	}
	if err := s.evaluate(ctx, e, devices); err != nil {
		return nil, err
	}
	problems := slices.Clone(e.catalog.Problems)
	for _, c := range e.checks {
		if problem := c.problem.Load(); problem != nil {
			problems = append(problems, Problem{c.Source, c.Slug + ": " + *problem})
		}
	}
	results := make([]Result, len(r.Users))
	for i, user := range r.Users {
		run := Run{ID: "run_" + strings.ToLower(rand.Text()[:12]), UserID: user, At: e.at}
		run.Summary.V = Summary{Origin: r.Origin, Selector: clip.Bytes(r.Selector, 200), Devices: len(devices), Checks: len(e.checks)}
		results[i] = Result{Report: &Report{Run: run, ofRun: true}, Problems: problems}
		if err := s.db.Change(ctx, "checks "+strconv.FormatInt(user, 10), func(tx *db.Tx) error { return s.save(ctx, tx, e, &results[i]) }); err != nil {
			return nil, err
		}
		s.last.Store(&cachedStanding{run.ID, results[i].standing})
	}
	return results, nil
}

// choose returns the checks that names stand for. A name that stands for none is an error.
func (c *Catalog) choose(names []string) (chosen []*runningCheck, err error) {
	used := make([]bool, len(names))
	for _, check := range c.runnable() {
		wanted := len(names) == 0
		for i, name := range names {
			name = strings.TrimSpace(name)
			if _, rule := check.Controls[strings.ToUpper(name)]; rule || strings.EqualFold(name, check.Slug) || strings.EqualFold(name, check.Category) {
				wanted, used[i] = true, true
			}
		}
		if wanted {
			chosen = append(chosen, &runningCheck{Check: check})
		}
	}
	i := slices.Index(used, false)
	if i < 0 {
		return chosen, nil
	}
	if listed, err := c.Find(names[i]); err == nil {
		return nil, fault.Invalid("script_not_runnable", "%s is a %s script, which netx lists and never runs.", listed.Slug, listed.Framework).Hint("Run it with its own tools.")
	}
	if len(c.Problems) > 0 {
		return nil, fault.NotFound("script_not_found", "No check, category or profile is called %q.", clip.Brief(names[i])).
			Hint("It may be in %s, which is broken: %s", c.Problems[0].File, c.Problems[0].Problem)
	}
	return nil, fault.NotFound("script_not_found", "No check, category or profile is called %q.", clip.Brief(names[i])).
		Hint("Give a slug from list_scripts or `netx check list`, or one of: %s.", strings.Join(append(c.Categories(), c.Profiles()...), ", "))
}

// owned starts every query of runs and scores.
func owned(userID int64) db.Where {
	var w db.Where
	w.Add("user_id = ?", userID)
	return w
}

func (s *Store) save(ctx context.Context, tx *db.Tx, e *evaluation, r *Result) error {
	_, before, err := s.read(ctx, tx, r.UserID, "")
	if err != nil {
		return err
	}
	r.standing = before.after(e)
	r.count(&r.Summary.V)
	content, err := pack(r.standing)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO check_runs (id, user_id, at, summary, content) VALUES (?, ?, ?, ?, ?)`, r.ID, r.UserID, r.At, r.Summary, content); err != nil {
		return err
	}
	for _, profile := range r.standing.profiles() {
		w := owned(r.UserID)
		w.Add("profile = ?", profile)
		var scored bool
		if err := tx.Get(ctx, &scored, `SELECT EXISTS (SELECT 1 FROM check_scores`+w.SQL()+`)`, w.Args...); err != nil {
			return err
		}
		score, ok := r.standing.score(profile, before, scored)
		if !ok {
			continue
		}
		score.At, score.RunID = r.At, r.ID
		r.Scores = append(r.Scores, score)
		_, err := tx.Exec(ctx, `INSERT INTO check_scores (user_id, `+scoreColumns+`) VALUES (`+db.Marks(10)+`)`,
			r.UserID, profile, score.Tenths, score.At, score.RunID, score.Passed, score.Failed, score.Unchecked, score.Previous, score.Moves)
		if err != nil {
			return err
		}
		if err := keepLast(ctx, tx, "check_scores", w, keepScores); err != nil {
			return err
		}
	}
	return keepLast(ctx, tx, "check_runs", owned(r.UserID), keepRuns)
}

func keepLast(ctx context.Context, tx *db.Tx, table string, w db.Where, n int) error {
	_, err := tx.Exec(ctx, `DELETE FROM `+table+w.SQL()+` AND seq <= (SELECT seq FROM `+table+w.SQL()+` ORDER BY seq DESC LIMIT 1 OFFSET ?)`,
		slices.Concat(w.Args, w.Args, []any{n})...)
	return err
}

const runColumns = "id, user_id, at, summary"

// read returns a user's run, the last if id is empty, and its standing. If there is none, both are empty.
func (s *Store) read(ctx context.Context, from db.Reader, userID int64, id string) (run Run, st *standing, err error) {
	w := owned(userID)
	w.Equal("id", id)
	if err := from.Get(ctx, &run, `SELECT `+runColumns+` FROM check_runs`+w.SQL()+` ORDER BY seq DESC LIMIT 1`, w.Args...); errors.Is(err, db.ErrNoRows) {
		return Run{}, &standing{}, nil
	} else if err != nil {
		return run, nil, err
	}
	if last := s.last.Load(); last != nil && last.runID == run.ID {
		return run, last.standing, nil
	}
	var content []byte
	if err := from.Get(ctx, &content, `SELECT content FROM check_runs WHERE id = ?`, run.ID); err != nil {
		return run, nil, err
	}
	st = &standing{}
	if err := unpack(content, st); err != nil {
		return run, nil, err
	}
	s.last.Store(&cachedStanding{run.ID, st})
	return run, st, nil
}

// Runs returns a user's runs, the latest first.
func (s *Store) Runs(ctx context.Context, userID int64, limit int) (runs []Run, err error) {
	w := owned(userID)
	err = s.db.Select(ctx, &runs, `SELECT `+runColumns+` FROM check_runs`+w.SQL()+` ORDER BY seq DESC LIMIT ?`, append(w.Args, limit)...)
	return runs, err
}

// Report returns what one of a user's runs found or, if runID is empty, how things stand after all of them.
func (s *Store) Report(ctx context.Context, userID int64, runID string) (*Report, error) {
	run, st, err := s.read(ctx, s.db, userID, runID)
	if err != nil {
		return nil, err
	}
	r := &Report{Run: run, standing: st, ofRun: runID != ""}
	if r.ofRun && run.ID == "" {
		return nil, fault.NotFound("run_not_found", "You have no run %q.", clip.Brief(runID)).Hint("Your last %d runs are kept. Leave run_id out for all that is open.", keepRuns)
	} else if r.ofRun {
		return r, nil
	}
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	for i, place := range placesIn(fleet.Devices, func(d *inventory.Device) string { return d.ID }, st.Devices, idOf) {
		if place < 0 {
			r.newcomers = append(r.newcomers, fleet.Devices[i].Name)
		}
	}
	if r.awaited = st.Checks; run.ID == "" {
		for _, c := range s.Library.Catalog().runnable() {
			r.awaited = append(r.awaited, c.Heading)
		}
	}
	return r, nil
}
