package state

import (
	"context"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/device"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/terminal"
)

// Saved is output that somebody saved from a device.
type Saved struct {
	Device *inventory.Device
	Log    []byte // a terminal session as it was logged, prompts and secrets included
	// At is when the device printed it. It becomes the device's present state unless a later attempt is stored.
	// If At is zero it is only pinned.
	At       db.Time
	Tables   []*parse.Table // All when empty; one whose commands the log lacks fails as NotCollected
	Snapshot string         // as in Request
}

// Ingest is Collect from saved output, with no login.
func (s *Store) Ingest(ctx context.Context, saved Saved) (Collected, error) {
	d, tables := saved.Device, saved.Tables
	if len(tables) == 0 {
		tables = All()
	}
	target := terminal.Target{Name: d.Name, Platform: d.Platform()}
	if d.Sealed != nil { // else it has left the inventory
		var err error
		if target, err = s.inventory.Target(d); err != nil {
			return Collected{}, err
		}
	}
	log := saved.Log
	saved.Log = nil // so that it can be freed once it is read
	exchanges, err := terminal.Replay(target, log, s.secretKey)
	if err != nil {
		return Collected{}, err
	}
	answers := device.Answers{Device: d, At: saved.At, ByCommand: map[string]device.Answer{}}
	if saved.At == 0 {
		answers.At = db.Now()
	}
	for _, q := range s.questions(d.Platform(), tables) {
		answers.ByCommand[q.Command] = answerIn(exchanges, q.Command)
	}
	attempts := s.understand(answers, tables)
	for _, a := range attempts { // a log's gaps and flaws are not the device's
		a.pinOnly = saved.At == 0 || !a.OK()
	}
	if err := s.write(ctx, [][]*attempt{attempts}, saved.Snapshot); err != nil {
		return Collected{}, err
	}
	c := outcome(answers, attempts)
	if c.Saved = true; saved.At != 0 {
		s.publish(ctx, []Collected{c})
	}
	return c, nil
}

// answerIn returns the last output of a command, however it was abbreviated.
func answerIn(exchanges []terminal.Exchange, command string) device.Answer {
	words := func(command string) []string {
		command = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(command), "|", " | ")), " ")
		return strings.Fields(strings.TrimSuffix(command, " | no-more"))
	}
	abbreviates := func(typed, word string) bool {
		return typed == word || strings.HasPrefix(word, typed) && typed != "ip" && word != "all"
	}
	for _, e := range slices.Backward(exchanges) {
		switch {
		case !slices.EqualFunc(words(e.Command), words(command), abbreviates):
		case e.Finished:
			return device.Answer{Text: e.Text, Secrets: e.Secrets}
		default:
			return device.Answer{Text: e.Text, Failure: fault.Invalid(parse.CutShort, "The log ends before the prompt that follows %q, so the output may be incomplete.", command).
				Hint("Save the whole session as text, prompts included, and check the device's platform.")}
		}
	}
	return device.Answer{Failure: fault.NotFound(NotCollected, "The log doesn't have the command %q.", command).
		Hint("`netx collect --commands` lists what to run on each platform.")}
}

// Put stores rows that are parsed already as all of a device's usual tables at a time. It tells no subscriber.
func (s *Store) Put(ctx context.Context, d *inventory.Device, at db.Time, rows map[*parse.Table][]parse.Row) error {
	var attempts []*attempt
	for _, t := range parse.Scheduled() {
		a := &attempt{Status: Status{Device: d, Table: t, AttemptedAt: at, CollectedAt: at}}
		a.setRows(rows[t], nil)
		attempts = append(attempts, a)
	}
	return s.write(ctx, [][]*attempt{attempts}, "")
}
