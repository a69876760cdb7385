package terminal

import (
	"context"
	"errors"
	"time"

	"netx/internal/fault"
)

// commandFault explains why a command's read ended early.
func (s *session) commandFault(ctx context.Context, err error, limit time.Duration) error {
	name := s.target.Name
	switch {
	case ctx.Err() != nil:
		return fault.From(ctx.Err())
	case errors.Is(err, context.DeadlineExceeded):
		return fault.Failed("read_timeout", "%s did not finish the command within %s, so the output is incomplete.", name, limit).
			Hint("Allow more time, or ask for less.")
	case errors.Is(err, errTooLarge):
		return fault.Failed("output_too_large", "%s printed more than %d bytes, so the output is incomplete.", name, s.maxOutput).
			Hint("Narrow the command, for example to one prefix or interface.")
	case errors.Is(err, errCrowded):
		return fault.Busy("output_too_large", "Routers are printing more than %d MB at once, so the output of %s is incomplete.", s.pool.options.MaxReading>>20, name).
			Hint("Ask fewer routers at once, or narrow the command.")
	case errors.Is(err, errQuestion):
		return asked(s.target, s.screen.tail())
	}
	return fault.Failed("session_closed", "The session with %s closed before the command finished, so the output is incomplete.", name).
		Hint("Run the command again.")
}

// loginFault explains why a session that was opened never became usable.
func (s *session) loginFault(ctx context.Context, err error) error {
	t, last := s.target, ""
	for _, line := range s.screen.lastLines(0) {
		last = line
		break
	}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f
	}
	switch {
	case ctx.Err() != nil:
		return fault.From(ctx.Err())
	case errors.Is(err, errQuestion), errors.Is(err, errAsked):
		return asked(t, last)
	case errors.Is(err, errForeign):
		return fault.Failed("platform_mismatch", "%s shows the prompt %q, which is not where %s takes read-only commands.", t.Name, quote(t, last), t.Platform.ID).
			Hint("Correct the platform with `netx device set %s --platform`, or use an account that starts neither in a shell nor in configuration mode.", t.Name)
	case errors.Is(err, errClosed):
		return fault.Failed("session_closed", "%s closed the session during login. Its last line was %q.", t.Name, quote(t, last)).
			Hint("Check that the device has a free line, and that the account may open a terminal.")
	}
	return fault.Failed("prompt_not_found", "%s showed no %s prompt in time. Its last line was %q.", t.Name, t.Platform.ID, quote(t, last)).
		Hint("Check the device's platform, and log in by hand to see what it waits for.")
}

func asked(t Target, line string) error {
	return fault.Failed("unexpected_question", "%s asked %q, and netx answers no questions.", t.Name, quote(t, line)).
		Hint("Log in by hand to deal with the question.")
}

func rejected(t Target, line string) error {
	return fault.Failed("command_rejected", "%s refused the command: %q", t.Name, shorten(line)).
		Hint("Check the syntax for %s and the account's rights. End a command with \" ?\" to list what may follow.", t.Platform.ID)
}

func notSent() error {
	return fault.Failed("not_sent", "The command was not sent, because an earlier one did not finish.").Hint("Run the command again.")
}

func enableFailed(t Target) error {
	return fault.Failed("enable_failed", "%s refused the enable password.", t.Name).
		Hint("Correct the enable password, or remove it to stay in user mode.")
}

func poolClosed() error {
	return fault.Failed("session_closed", "netx is shutting down.").Hint("Run the command again.")
}

func (h hop) refused() error {
	return fault.Failed("auth_failed", "%s refused the login of user %q.", h.name(), h.login().Username).
		Hint("Correct the user name, password or key, then run `netx device test %s`.", h.target.Name)
}

func (h hop) suspended() error {
	return fault.Busy("auth_suspended", "The login of user %q was refused %d times in a row, so netx did not try it on %s, lest the account be locked.",
		h.login().Username, refusalLimit, h.name()).
		Hint("Correct the password, or prove it with `netx device test %s`. Otherwise netx tries again in a few minutes.", h.target.Name)
}

// unreachable explains a failure to connect. limited is the context that holds the time limit.
func (h hop) unreachable(ctx, limited context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return fault.From(ctx.Err())
	case limited.Err() != nil || errors.Is(err, context.DeadlineExceeded):
		return fault.Failed("connect_timeout", "%s did not answer in time at %s.", h.name(), h.address()).
			Hint("Check that it is up, and that the path and its access list let netx in.")
	}
	return fault.Failed("connect_failed", "netx could not connect to %s at %s: %q", h.name(), h.address(), quote(h.target, err.Error())).
		Hint("Check the address, port and protocol, and that it has a free line.")
}
