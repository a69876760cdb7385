package device

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"netx/internal/audit"
	"netx/internal/cliguard"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/platform"
	"netx/internal/redact"
	"netx/internal/terminal"
)

// Survey is netx's own commands for many devices. They pass the guard as a caller's do, take one audit row for each
// device, and give way to callers' commands.
type Survey struct {
	Actor       audit.Actor
	Tool        string
	Devices     []*inventory.Device
	Questions   func(*platform.Platform) []Question
	Concurrency int
}

// Question is one command of a survey.
type Question struct {
	Command   string
	Timeout   time.Duration
	MaxOutput int
	SecretKey []byte // see terminal.Read
}

// Answer is what came of a question. The text is masked, and may be partial if Failure is set.
type Answer struct {
	Text    string
	Secrets []redact.Secret
	Failure *fault.Error
}

// Answers is one device's part of a survey.
type Answers struct {
	Device    *inventory.Device
	Began, At db.Time           // of the visit, and of its end
	Failure   *fault.Error      // set if there was no login, and so no answer
	ByCommand map[string]Answer // has every question, unless Failure is set
}

// maxUnfinished is how many commands a router may leave unfinished before it is left alone.
const maxUnfinished = 2

// Survey asks each device its questions, and calls done for each, concurrently. If it is interrupted it returns why,
// and done is not called for the devices that it didn't finish.
func (s *Service) Survey(ctx context.Context, survey Survey, done func(Answers)) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.running.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(errStopped) })()

	reads, err := survey.guard()
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var contacts []inventory.Contact
	var visits errgroup.Group
	visits.SetLimit(survey.Concurrency)
	var asked []*inventory.Device
	for _, d := range survey.Devices {
		if now := db.Now(); reads[d.Platform()] == nil {
			done(Answers{Device: d, Began: now, At: now})
		} else {
			asked = append(asked, d)
		}
	}
	for devices := range slices.Chunk(asked, survey.Concurrency) {
		entries := make([]audit.Entry, len(devices))
		for i, d := range devices {
			entries[i] = audit.Entry{Actor: survey.Actor, Tool: survey.Tool, Device: d.Name, Arguments: joined(reads[d.Platform()])}
		}
		if err := s.auditCommands(ctx, entries); err != nil {
			cancel(err)
			break
		}
		for i, d := range devices {
			visits.Go(func() error {
				answers := s.visit(ctx, d, reads[d.Platform()], entries[i].ID)
				if ctx.Err() != nil {
					return nil //nolint:nilerr // Survey reports the interruption once
				}
				mu.Lock()
				contacts = append(contacts, inventory.Contact{DeviceID: d.ID, At: answers.At, Failure: db.JSON[*fault.Error]{V: answers.Failure}})
				mu.Unlock()
				done(answers)
				return nil
			})
		}
	}
	_ = visits.Wait() // none fails
	s.recordContacts(contacts)
	if failure := interruption(ctx); failure != nil {
		return failure
	}
	return nil
}

func (survey Survey) guard() (map[*platform.Platform][]terminal.Read, error) {
	reads := map[*platform.Platform][]terminal.Read{}
	for _, d := range survey.Devices {
		p := d.Platform()
		if _, checked := reads[p]; checked {
			continue
		}
		reads[p] = nil
		for _, q := range survey.Questions(p) {
			command, err := cliguard.Check(p, q.Command)
			if err != nil {
				return nil, err
			}
			reads[p] = append(reads[p], terminal.Read{Command: command, Timeout: q.Timeout, MaxOutput: q.MaxOutput, SecretKey: q.SecretKey})
		}
	}
	return reads, nil
}

func joined(reads []terminal.Read) string {
	texts := make([]string, len(reads))
	for i, r := range reads {
		texts[i] = r.Command.Text()
	}
	return strings.Join(texts, "; ")
}

// visit asks one device its questions, and settles its audit row.
func (s *Service) visit(ctx context.Context, d *inventory.Device, reads []terminal.Read, auditID int64) Answers {
	began, outcome := time.Now(), audit.OK
	answers := Answers{Device: d, Began: db.At(began), ByCommand: make(map[string]Answer, len(reads))}
	_, err := s.converse(ctx, d, func(t terminal.Target) ([]terminal.Output, error) {
		visit := s.pool.Visit(t)
		defer visit.End()
		unfinished := 0
		for _, r := range reads {
			out, secrets, err := visit.Run(ctx, r)
			if err != nil {
				return nil, err
			}
			answer := Answer{Text: out.Text, Secrets: secrets}
			if out.Err == nil {
				answer.Text = r.Command.Filter(out.Text)
			} else {
				answer.Failure = s.explain(ctx, d, out.Err)
			}
			answers.ByCommand[r.Command.Text()] = answer
			if out.Err != nil && !fault.Is(out.Err, "command_rejected") {
				outcome = answer.Failure.Code
				if unfinished++; unfinished == maxUnfinished {
					return nil, out.Err
				}
			}
		}
		return nil, nil
	})
	if err != nil {
		failure := s.explain(ctx, d, err)
		if outcome = failure.Code; len(answers.ByCommand) == 0 {
			answers.Failure, outcome = failure, audit.NotSent+":"+failure.Code
		}
		for _, r := range reads[len(answers.ByCommand):] {
			answers.ByCommand[r.Command.Text()] = Answer{Failure: failure}
		}
	}
	answers.At = db.Now()
	s.audit.Settle(auditID, outcome, time.Since(began))
	return answers
}

// auditCommands writes commands to the audit log, durably.
func (s *Service) auditCommands(ctx context.Context, entries []audit.Entry) error {
	if err := s.audit.Commands(ctx, entries); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.log.Error("the audit log can't be written", "error", err)
		return fault.Failed("audit_unavailable", "The audit log can't be written, so no command was sent.").
			Hint("The operator should check netx's database and disk; its log has the cause.")
	}
	return nil
}
