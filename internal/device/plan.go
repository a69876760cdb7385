package device

import (
	"context"
	"time"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/cliguard"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/platform"
	"netx/internal/redact"
)

// Request is one call's commands.
type Request struct {
	Caller identity.Caller
	Actor  audit.Actor
	Tool   string

	Named    []Named // or
	Selector string
	Commands []string // for the devices that have none of their own
	Single   bool     // one device was asked for, so a miss fails the call and not a row

	Parse bool   // give rows in place of text
	Match string // keep only the lines or rows that fit this expression or, after a leading !, that don't

	ReadTimeout time.Duration // for each command
	Concurrency int           // for named devices
}

// Named is one device that a caller named.
type Named struct {
	Ref      string
	Commands []string
}

// Plan is a request whose devices are found and whose commands have passed the guard.
type Plan struct {
	request Request
	steps   []step
	keep    func(line string) bool // nil to keep all
}

// Size is the number of results that a run will give.
func (p *Plan) Size() int { return len(p.steps) }

type step struct {
	ref      string
	device   *inventory.Device // nil if refused
	refusal  *fault.Error
	commands []cliguard.Command
	audit    []audit.Entry // one for each command
}

// Plan checks a request. It reaches no router.
func (s *Service) Plan(ctx context.Context, r Request) (*Plan, error) {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	plan := &Plan{request: r}
	if r.Selector != "" {
		plan.request.Concurrency = s.Limits.Concurrency
		err = s.planSelected(plan, fleet)
	} else {
		err = s.planNamed(ctx, plan, fleet)
	}
	if err != nil {
		return nil, err
	}
	return plan, plan.checkShape()
}

func (s *Service) planNamed(ctx context.Context, plan *Plan, fleet *inventory.Fleet) (err error) {
	r := plan.request
	if len(r.Named) > MaxNamed {
		return fault.Invalid("too_many_targets", "%d devices are named, and the limit is %d.", len(r.Named), MaxNamed).
			Hint("Use selector, which takes up to %d.", MaxSelected)
	}
	for _, named := range r.Named {
		texts := named.Commands
		if len(texts) == 0 {
			texts = r.Commands
		}
		if err := s.checkCount(texts); err != nil {
			return err
		}
		st := step{ref: named.Ref}
		if st.device, err = s.find(ctx, fleet, r.Caller, named.Ref); err != nil {
			if r.Single {
				return err
			}
			st.refusal = fault.From(err)
		} else if st.commands, err = guard(st.device, texts, !r.Single); err != nil {
			return err
		}
		plan.steps = append(plan.steps, st)
	}
	return nil
}

// Reachable selects among the caller's devices only, so that * means all that it may reach.
func Reachable(fleet *inventory.Fleet, caller identity.Caller, selectorText string) ([]*inventory.Device, error) {
	devices, err := fleet.Within(caller.ExecLimit).Select(selectorText)
	return devices, withLimit(err, caller)
}

func (s *Service) planSelected(plan *Plan, fleet *inventory.Fleet) error {
	r := plan.request
	if err := s.checkCount(r.Commands); err != nil {
		return err
	}
	devices, err := Reachable(fleet, r.Caller, r.Selector)
	if err != nil {
		return err
	}
	if len(devices) > MaxSelected {
		return fault.Invalid("too_many_targets", "The selector chooses %d devices, and the limit is %d.", len(devices), MaxSelected).
			Hint("Narrow it, such as by area=, and call once for each part.")
	}
	checked := map[*platform.Platform][]cliguard.Command{}
	for _, d := range devices {
		p := d.Platform()
		if checked[p] == nil {
			if checked[p], err = guard(d, r.Commands, true); err != nil {
				if len(checked) > 1 || p != devices[len(devices)-1].Platform() {
					e := *fault.From(err)
					e.Next = i18n.M("%s The selector spans platforms: add vendor= or platform=, and call once for each.", e.Next)
					return &e
				}
				return err
			}
		}
		plan.steps = append(plan.steps, step{ref: d.Name, device: d, commands: checked[p]})
	}
	return nil
}

func (s *Service) checkCount(commands []string) error {
	if len(commands) == 0 {
		return fault.Invalid("commands_required", "There is no command to run.").Hint(`Give commands, such as ["show version"].`)
	}
	if len(commands) > s.Limits.MaxCommands {
		return fault.Invalid("too_many_commands", "There are %d commands for one device, and the limit is %d.", len(commands), s.Limits.MaxCommands).
			Hint("Split them over several calls; the session stays open between them.")
	}
	return nil
}

// find returns a device that the caller may reach. It suggests no device beyond those.
func (s *Service) find(ctx context.Context, fleet *inventory.Fleet, caller identity.Caller, ref string) (*inventory.Device, error) {
	d, err := s.inventory.Resolve(ctx, fleet, ref)
	switch {
	case err != nil && len(caller.ExecLimit.Terms) > 0:
		d, err = fleet.Within(caller.ExecLimit).Find(ref)
		return d, withLimit(err, caller)
	case err == nil && !d.Within(caller.ExecLimit):
		return nil, notPermitted(caller, ref)
	}
	return d, err
}

func withLimit(err error, caller identity.Caller) error {
	if err == nil || len(caller.ExecLimit.Terms) == 0 {
		return err
	}
	e := *fault.From(err)
	e.Cause = i18n.M("%s This key reaches only %s.", e.Cause, caller.ExecLimit)
	return &e
}

func guard(d *inventory.Device, texts []string, nameDevice bool) ([]cliguard.Command, error) {
	commands := make([]cliguard.Command, len(texts))
	for i, text := range texts {
		var err error
		if commands[i], err = cliguard.Check(d.Platform(), text); err == nil {
			continue
		}
		if nameDevice || len(texts) > 1 {
			e := *fault.From(err)
			e.Cause = i18n.M("Command %d for %s (%s) is refused, so nothing was sent to any device: %s", i+1, d.Name, d.PlatformID, e.Cause)
			err = &e
		}
		return nil, err
	}
	return commands, nil
}

// record writes the plan's commands to the audit log, durably.
func (s *Service) record(ctx context.Context, plan *Plan) error {
	var entries []audit.Entry
	masked := map[string]string{}
	for _, st := range plan.steps {
		for _, c := range st.commands {
			text := c.Text()
			if masked[text] == "" {
				masked[text] = redact.Mask(nil, text)
			}
			entries = append(entries, audit.Entry{Actor: plan.request.Actor, Tool: plan.request.Tool, Device: st.device.Name, Arguments: masked[text]})
		}
	}
	if err := s.auditCommands(ctx, entries); err != nil {
		return err
	}
	for i := range plan.steps {
		st := &plan.steps[i]
		st.audit, entries = entries[:len(st.commands)], entries[len(st.commands):]
	}
	return nil
}
