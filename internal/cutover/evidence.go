package cutover

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"netx/internal/fault"
	"netx/internal/parse"
	"netx/internal/state"
)

// Command is one command of a batch, with what the device printed.
type Command struct {
	ID      string // the table's name, a dot, and the command's place among the table's, from 1
	Command string
	Outcome Outcome // of the whole table
	Text    string  // masked
}

// Proof is where a row is, or isn't, in a device's raw output.
type Proof struct {
	Device    Member
	Batch     *Batch // nil if there is none
	Outcome   Outcome
	CommandID string // the table's name alone if the line wasn't looked for
	Command   string
	Absent    bool   // the batch read the table, and has no such row
	Find      string // a word to search the output for
	Line      int    // from 1; zero if unknown
	Text      string // of that line

	output string
}

// RawLine is a numbered line of output.
type RawLine struct {
	Number int
	Text   string
	Hit    bool
}

// Around returns the row's line with some on each side or, where the row is absent, the start of the output.
func (p Proof) Around(each int) (lines []RawLine) {
	from, number := max(1, p.Line-each), 0
	for line := range strings.Lines(p.output) {
		if number++; number > from+2*each {
			break
		} else if number >= from {
			lines = append(lines, RawLine{number, strings.TrimRight(line, "\n"), number == p.Line})
		}
	}
	return lines
}

// Evidence is the raw output behind a diff.
type Evidence struct {
	Before, After Proof
	Left          *Proof // the old device now, if the row was to move to another
}

// Prover finds the evidence for a run's diffs. It keeps the outputs that it reads, so make one for each answer.
type Prover struct {
	store   *Store
	run     *Run
	maxRows int
	batches map[string]*Batch
	outputs map[string]state.Evidence
}

// Prover returns a prover that looks for a row's line only in tables of at most maxRows.
func (s *Store) Prover(run *Run, maxRows int) *Prover {
	return &Prover{s, run, maxRows, map[string]*Batch{}, map[string]state.Evidence{}}
}

// Prove finds a diff's row on both sides.
func (p *Prover) Prove(ctx context.Context, d Diff) (e Evidence, err error) {
	source := func(m Member) Source { return p.run.Summary.V.Sources[slices.Index(p.run.Plan.V.Members, m)] }
	if e.Before, err = p.prove(ctx, d, d.From, source(d.From).Baseline, d.Before); err != nil {
		return e, err
	}
	if e.After, err = p.prove(ctx, d, d.To, source(d.To).Current(d.Sheet.Table), d.After); err != nil || d.From == d.To {
		return e, err
	}
	left, err := p.prove(ctx, d, d.From, source(d.From).Current(d.Sheet.Table), d.Left)
	e.Left = &left
	return e, err
}

func (p *Prover) prove(ctx context.Context, d Diff, m Member, batchID string, values map[string]string) (proof Proof, err error) {
	proof = Proof{Device: m, CommandID: d.Sheet.Table}
	if batchID == "" {
		return proof, nil
	}
	if p.batches[batchID] == nil {
		if p.batches[batchID], err = p.store.Batch(ctx, batchID); err != nil {
			return proof, err
		}
	}
	like := values
	for _, other := range []map[string]string{d.Before, d.After} {
		if like == nil {
			like = other
		}
	}
	proof.Batch, proof.Find = p.batches[batchID], searchWord(like)
	outcome, tried := proof.Batch.Outcome(d.Sheet.Table)
	proof.Outcome, proof.Absent = outcome, values == nil && tried && outcome.gaveRows()
	if outcome.Rows > p.maxRows || len(outcome.Commands) == 0 {
		return proof, nil
	}
	table, key := parse.TableNamed(d.Sheet.Table), batchID+d.Sheet.Table
	e, read := p.outputs[key]
	if !read {
		if e, err = p.store.outputs(ctx, m, proof.Batch, table); err != nil {
			return proof, err
		}
		p.outputs[key] = e
	}
	if len(e.Outputs) == 0 {
		return proof, nil
	}
	i := likeliest(e.Outputs, proof.Find)
	if values != nil {
		if line, found := e.Locate(state.RowOf(table, values)); found {
			i, proof.Line, proof.Text = slices.IndexFunc(e.Outputs, func(o state.Output) bool { return o.Command == line.Command }), line.Number, line.Text
		}
	}
	proof.CommandID, proof.Command, proof.output = commandID(table.Name, i), e.Outputs[i].Command, e.Outputs[i].Text
	return proof, nil
}

// searchWord is a part of a row that every vendor spells alike.
func searchWord(values map[string]string) string {
	prefix, _, _ := strings.Cut(values["prefix"], "/")
	port := values["interface"]
	return cmp.Or(prefix, values["ip"], values["neighbor"], values["neighbor_id"], values["system_id"], values["remote_name"],
		port[len(strings.TrimRight(port, "0123456789/.:")):], port)
}

// likeliest is the first output that holds a word, or else the longest.
func likeliest(outputs []state.Output, word string) (best int) {
	for i, o := range outputs {
		if word != "" && strings.Contains(o.Text, word) {
			return i
		}
		if len(o.Text) > len(outputs[best].Text) {
			best = i
		}
	}
	return best
}

func commandID(table string, i int) string { return table + "." + strconv.Itoa(i+1) }

func (s *Store) outputs(ctx context.Context, m Member, b *Batch, t *parse.Table) (e state.Evidence, err error) {
	err = s.state.Outputs(ctx, t, m.in(b), func(found state.Evidence) error {
		e = found
		return nil
	})
	return e, err
}

// Commands lists a batch's commands, without their output.
func (b *Batch) Commands() (commands []Command) {
	for _, o := range b.Outcomes.V {
		for i, command := range o.Commands {
			commands = append(commands, Command{ID: commandID(o.Table, i), Command: command, Outcome: o})
		}
	}
	return commands
}

// Command returns a command with its output. Given a table's name, it picks the command that holds word.
func (s *Store) Command(ctx context.Context, m Member, b *Batch, id, word string) (Command, error) {
	commands := b.Commands()
	first := slices.IndexFunc(commands, func(c Command) bool { return c.ID == id || c.Outcome.Table == id })
	if first < 0 {
		return Command{}, fault.NotFound("command_not_found", "The batch has no command %q.", id).Hint("getBizCollectBatch lists its commands.")
	}
	c := commands[first]
	e, err := s.outputs(ctx, m, b, parse.TableNamed(c.Outcome.Table))
	if err != nil || len(e.Outputs) == 0 {
		return c, err
	}
	if c.ID != id {
		c = commands[first+likeliest(e.Outputs, word)]
	}
	c.Text = e.Outputs[slices.Index(c.Outcome.Commands, c.Command)].Text
	return c, nil
}
