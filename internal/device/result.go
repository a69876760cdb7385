package device

import (
	"context"
	"errors"
	"strings"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/jobs"
	"netx/internal/terminal"
)

// Result is what came of one device's commands. A job keeps it as JSON, with the output apart.
type Result struct {
	Index       int          `json:"index"`
	Ref         string       `json:"ref"`              // as the caller named the device
	Device      *Summary     `json:"device,omitempty"` // nil if the name was refused
	Commands    []string     `json:"commands,omitempty"`
	Outcomes    []string     `json:"outcomes,omitempty"` // for each command: ok, not_sent, or a fault's code
	ReadTimeout int          `json:"read_timeout"`       // seconds
	Concurrency int          `json:"concurrency"`
	Parsed      bool         `json:"parsed,omitempty"`  // the output's rows start with RowMark
	Matched     bool         `json:"matched,omitempty"` // the output has only what matched, and is empty if nothing did
	Failure     *fault.Error `json:"failure,omitempty"` // the first thing that went wrong
	Size        int          `json:"-"`                 // of the whole output
	Output      string       `json:"-"`                 // masked and filtered; each command is headed by ">>> command"
}

// Summary is a device as it was when it ran.
type Summary struct {
	ID       string           `json:"id"`
	Name     string           `json:"name"`
	Vendor   string           `json:"vendor"`
	Platform string           `json:"platform"`
	Host     string           `json:"host"`
	Port     int              `json:"port"`
	Protocol string           `json:"protocol"`
	Status   inventory.Status `json:"status"`
	Jump     bool             `json:"jump"`
}

// execute runs one step. It always gives a result, and settles the step's audit rows.
func (s *Service) execute(ctx context.Context, plan *Plan, index int) Result {
	st, request := plan.steps[index], plan.request
	r := Result{Index: index, Ref: st.ref, Failure: st.refusal, ReadTimeout: int(request.ReadTimeout.Seconds()), Concurrency: request.Concurrency,
		Parsed: request.Parse, Matched: plan.keep != nil}
	d := st.device
	if d == nil {
		return r
	}
	r.Device = &Summary{d.ID, d.Name, d.Platform().Vendor, d.PlatformID, d.Host, d.Port, d.Protocol, inventory.Pass, d.JumpHost != ""}
	outputs, err := s.converse(ctx, d, func(t terminal.Target) ([]terminal.Output, error) {
		return s.pool.Run(ctx, t, st.commands, request.ReadTimeout)
	})
	if err != nil {
		r.Failure, r.Device.Status = s.explain(ctx, d, err), inventory.Fail
		if ctx.Err() != nil { // that says nothing about the router
			r.Device.Status = inventory.Unknown
		}
		outputs = make([]terminal.Output, len(st.commands))
	}
	var transcript strings.Builder
	for i, out := range outputs {
		command, outcome := st.audit[i].Arguments, audit.OK
		fail := func(err error) {
			failure := s.explain(ctx, d, err)
			if outcome = failure.Code; r.Failure == nil {
				r.Failure = failure
			}
		}
		if out.Err != nil {
			fail(out.Err)
		}
		recorded := outcome
		if !out.Sent {
			outcome, recorded = audit.NotSent, audit.NotSent+":"+r.Failure.Code
		}
		s.audit.Settle(st.audit[i].ID, recorded, out.Took)
		// An error must stay readable, and a count of half an output would be wrong, so only whole outputs are shaped.
		text := out.Text
		if out.Sent && out.Err == nil {
			if text, err = s.shape(plan, st.commands[i], text); err != nil {
				fail(err)
			}
		}
		r.Commands, r.Outcomes = append(r.Commands, command), append(r.Outcomes, outcome)
		if !out.Sent || text == "" && plan.keep != nil {
			continue
		}
		transcript.WriteString(Heading + command + "\n")
		transcript.WriteString(text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			transcript.WriteByte('\n')
		}
	}
	r.Output, r.Size = transcript.String(), transcript.Len()
	return r
}

// converse calls talk with a device's login. A panic fails that device, not the server.
func (s *Service) converse(ctx context.Context, d *inventory.Device, talk func(terminal.Target) ([]terminal.Output, error)) (outputs []terminal.Output, err error) {
	defer fault.Recover(&err)
	target, err := s.inventory.Target(d)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return talk(target)
}

var errTimeLimit = errors.New("the run's time is up")

// explain turns an error of one device into a fault.
func (s *Service) explain(ctx context.Context, d *inventory.Device, err error) *fault.Error {
	if failure := interruption(ctx); failure != nil && !fault.Is(err, "command_rejected") {
		return failure
	}
	failure := fault.From(err)
	if failure.Code == fault.Internal {
		s.log.Error("reaching a device", "device", d.Name, "error", err)
	}
	return failure
}

// interruption says why a run was cut short, or is nil if it wasn't.
func interruption(ctx context.Context) *fault.Error {
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return nil
	case errors.Is(cause, errTimeLimit):
		return &fault.Error{Status: fault.From(context.DeadlineExceeded).Status, Code: "job_timeout",
			Cause: i18n.M("The run reached its limit of %d seconds.", int(TimeLimit.Seconds())), Next: i18n.M("Ask for less at once, or try again.")}
	case errors.Is(cause, errStopped):
		return jobs.Interrupted()
	default:
		return fault.From(cause)
	}
}
