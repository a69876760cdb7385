package state

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/device"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/platform"
)

// Request is a collection. Whoever makes one has checked that the caller may reach its devices.
type Request struct {
	Actor    audit.Actor // for the audit log, as is Tool
	Tool     string
	Devices  []*inventory.Device // each once
	Tables   []*parse.Table      // Usual when empty
	Snapshot string              // if set, the outcomes are also pinned under this name, in place of earlier ones, until Unpin
	Progress func(Collected)     // if set, called for each device once it is stored, one call at a time

	concurrency int // the store's when zero
}

// Collected is what came of collecting one device.
type Collected struct {
	Device  *inventory.Device
	Began   db.Time
	At      db.Time        // when it ended
	Failure *fault.Error   // set if there was no login
	Tables  []Status       // of this attempt alone, for each table that was asked for
	Changed []*parse.Table // those that changed, or were collected for the first time
	Saved   bool           // it came from saved output, and says nothing of whether the device can be reached
}

// Failed is the tables that apply to the device and could not be collected.
func (c Collected) Failed() []Status {
	return slices.DeleteFunc(slices.Clone(c.Tables), func(s Status) bool { return s.OK() || s.Unsupported() })
}

// Any reports whether some table was collected.
func (c Collected) Any() bool { return slices.ContainsFunc(c.Tables, Status.OK) }

// Got reports whether a table was collected.
func (c Collected) Got(t *parse.Table) bool {
	return slices.ContainsFunc(c.Tables, func(s Status) bool { return s.Table == t && s.OK() })
}

// OnCollected subscribes to the collections of this process. fn runs once for each, after all of it is stored and
// before Collect returns; its error is logged. Subscribe while the program is wired.
func (s *Store) OnCollected(fn func(context.Context, []Collected) error) {
	s.subscribers = append(s.subscribers, fn)
}

func (s *Store) publish(ctx context.Context, collected []Collected) {
	for _, fn := range s.subscribers {
		if err := fn(ctx, collected); err != nil {
			s.log.Error("acting on a collection", "error", err)
		}
	}
}

// Limits of one command.
const (
	commandTimeout  = 2 * time.Minute
	routesTimeout   = 15 * time.Minute
	routesMaxOutput = 512 << 20
)

// writeBatch is how many devices may share a transaction, and writeWait how long the first waits for the others.
const (
	writeBatch = 64
	writeWait  = 250 * time.Millisecond
)

// finished is a device's part of a collection, ready to be stored.
type finished struct {
	device.Answers
	attempts []*attempt
}

func gather(first finished, queue <-chan finished) []finished {
	batch, due := []finished{first}, time.After(writeWait)
	for len(batch) < writeBatch {
		select {
		case next, ok := <-queue:
			if !ok {
				return batch
			}
			batch = append(batch, next)
		case <-due:
			return batch
		}
	}
	return batch
}

// Collect logs in to the devices and stores what they show. A device's failure is in its outcome and is no error.
// The outcomes are in the order of the devices' names; after an error they cover only the devices that were finished.
func (s *Store) Collect(ctx context.Context, r Request) ([]Collected, error) {
	if len(r.Tables) == 0 {
		r.Tables = Usual()
	}
	concurrency := cmp.Or(r.concurrency, s.Settings.Concurrency)
	if slices.Contains(r.Tables, parse.Routes) { // each device may bring a million rows
		concurrency = min(concurrency, 8)
	}
	surveying, stop := context.WithCancel(ctx)
	defer stop()
	queue := make(chan finished, writeBatch)
	var surveyErr error
	go func() {
		defer close(queue)
		surveyErr = s.devices.Survey(surveying, device.Survey{Actor: r.Actor, Tool: r.Tool, Devices: r.Devices, Concurrency: concurrency,
			Questions: func(p *platform.Platform) []device.Question { return s.questions(p, r.Tables) },
		}, func(answers device.Answers) {
			attempts := s.understand(answers, r.Tables)
			answers.ByCommand = nil
			queue <- finished{answers, attempts}
		})
	}()

	keep := context.WithoutCancel(ctx) // what was read is stored even if the caller has gone
	var collected []Collected
	var writeErr error
	for first := range queue {
		batch := gather(first, queue)
		attempts := make([][]*attempt, len(batch))
		for i, f := range batch {
			attempts[i] = f.attempts
		}
		if err := s.write(keep, attempts, r.Snapshot); err != nil {
			writeErr = err
			stop()
			continue
		}
		for _, f := range batch {
			c := outcome(f.Answers, f.attempts)
			if collected = append(collected, c); r.Progress != nil {
				r.Progress(c)
			}
		}
	}
	slices.SortFunc(collected, func(a, b Collected) int { return strings.Compare(a.Device.NameKey, b.Device.NameKey) })
	if len(collected) > 0 {
		s.publish(keep, collected)
	}
	if writeErr != nil {
		return collected, writeErr
	}
	return collected, surveyErr
}

func (s *Store) questions(p *platform.Platform, tables []*parse.Table) []device.Question {
	var questions []device.Question
	for _, t := range tables {
		for _, command := range Commands(p, t) {
			q := device.Question{Command: command, Timeout: commandTimeout}
			switch t {
			case Config:
				q.SecretKey = s.secretKey
			case parse.Routes:
				q.Timeout, q.MaxOutput = routesTimeout, routesMaxOutput
			}
			if i := slices.IndexFunc(questions, func(q device.Question) bool { return q.Command == command }); i < 0 {
				questions = append(questions, q)
			} else if t == Config {
				questions[i] = q
			}
		}
	}
	return questions
}

func outcome(answers device.Answers, attempts []*attempt) Collected {
	c := Collected{Device: answers.Device, Began: answers.Began, At: answers.At, Failure: answers.Failure}
	for _, a := range attempts {
		if c.Tables = append(c.Tables, a.Status); a.changed {
			c.Changed = append(c.Changed, a.Table)
		}
	}
	return c
}

// understand parses one device's answers.
func (s *Store) understand(answers device.Answers, tables []*parse.Table) []*attempt {
	attempts := make([]*attempt, len(tables))
	for i, t := range tables {
		a := &attempt{Status: Status{Device: answers.Device, Table: t, AttemptedAt: answers.At, Failure: answers.Failure}}
		attempts[i] = a
		commands := Commands(a.Device.Platform(), t)
		if len(commands) == 0 {
			a.Failure, a.unasked = unsupported(a.Device, t), true
		}
		if a.Failure != nil {
			continue
		}
		outputs := make([]Output, len(commands))
		for i, command := range commands {
			outputs[i] = Output{command, answers.ByCommand[command].Text}
		}
		err := a.parse(answers.ByCommand, outputs)
		if err == nil {
			a.CollectedAt = answers.At
			continue
		}
		if a.Failure, a.outputs = fault.From(err), packOutputs(outputs); a.Failure.Code == fault.Internal {
			s.log.Error("parsing a device's output", "device", a.Device.Name, "table", t.Name, "error", err)
		}
	}
	return attempts
}

// longestRefusal is the most that a device says when it doesn't know a command.
const longestRefusal = 600

// parse fills the attempt's content. A panic fails the table, not the server.
func (a *attempt) parse(answers map[string]device.Answer, outputs []Output) (err error) {
	defer fault.Recover(&err)
	output := func(command string) (string, error) {
		answer := answers[command]
		// The parser tells a refusal that means "there are none" from one that means "not here" or "not allowed".
		if answer.Failure != nil && (answer.Failure.Code != "command_rejected" || len(answer.Text) > longestRefusal) {
			return "", answer.Failure
		}
		return answer.Text, nil
	}
	if a.Table == Config {
		if _, err := output(outputs[0].Command); err != nil {
			return err
		}
		return a.setConfig(outputs[0], answers[outputs[0].Command].Secrets)
	}
	if a.Table == parse.Routes {
		return a.setRoutes(output, outputs)
	}
	result, err := a.Device.Platform().Parsers.Table(a.Table, output)
	if err == nil {
		a.setRows(result.Rows, outputs)
	}
	return err
}

func (a *attempt) setRows(rows []parse.Row, outputs []Output) {
	a.Count = len(rows)
	content := encode(a.Table, rows)
	a.digest, a.content, a.outputs = content.digest(), pack(content), packOutputs(outputs)
	if a.Count > 0 && len(layouts[a.Table][2]) > 0 {
		a.samples = pack(content.samples())
	}
}
