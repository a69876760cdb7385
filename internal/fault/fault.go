// Package fault is the error that is fit to show a caller: a stable code, the cause, and what to do next.
//
//	fault.NotFound("job_not_found", "There is no job %q.", id).Hint("Run the commands again.")
//
// Any other error is internal: it is logged, and the caller learns only that it happened.
package fault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"netx/i18n"
)

// Error is a refusal or failure, in no language yet. It survives a round trip through JSON.
type Error struct {
	Status int      `json:"status"` // the nearest HTTP status
	Code   string   `json:"code"`
	Cause  i18n.Msg `json:"cause"`
	Next   i18n.Msg `json:"next"`
	// Extra is a struct whose JSON fields stand beside the code in the answer, such as candidates.
	Extra any `json:"-"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Cause.String() }

// With returns a copy of e whose answer also holds the JSON fields of extra.
func (e *Error) With(extra any) *Error {
	c := *e
	c.Extra = extra
	return &c
}

// Draft is a fault that lacks its hint. It is not an error, so none can be returned without one.
type Draft struct{ e Error }

// Hint completes the fault with what the caller should do next.
func (d Draft) Hint(format string, args ...any) *Error {
	d.e.Next = i18n.M(format, args...)
	return &d.e
}

func draft(status int, code, format string, args []any) Draft {
	return Draft{Error{Status: status, Code: code, Cause: i18n.M(format, args...)}}
}

// Invalid is input that can't be used as given.
func Invalid(code, format string, args ...any) Draft {
	return draft(http.StatusBadRequest, code, format, args)
}

// Unauthorized is a caller who didn't prove who they are.
func Unauthorized(code, format string, args ...any) Draft {
	return draft(http.StatusUnauthorized, code, format, args)
}

// Denied is a known caller who may not do this.
func Denied(code, format string, args ...any) Draft {
	return draft(http.StatusForbidden, code, format, args)
}

// NotFound is a name or id that matches nothing.
func NotFound(code, format string, args ...any) Draft {
	return draft(http.StatusNotFound, code, format, args)
}

// Conflict is a request that the stored state rules out.
func Conflict(code, format string, args ...any) Draft {
	return draft(http.StatusConflict, code, format, args)
}

// Busy is a limit of rate or concurrency; the same request may succeed later.
func Busy(code, format string, args ...any) Draft {
	return draft(http.StatusTooManyRequests, code, format, args)
}

// Failed is a router or another system that didn't do its part.
func Failed(code, format string, args ...any) Draft {
	return draft(http.StatusBadGateway, code, format, args)
}

// Recover is deferred, to turn a panic into an internal error that holds the stack.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// Internal is the code of an error that was not fit to show.
const Internal = "internal_error"

// From returns the fault in err's chain, or one that stands in for err and reveals nothing of it.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Status: http.StatusGatewayTimeout, Code: "timeout",
			Cause: i18n.M("The call ran out of time."), Next: i18n.M("Ask for less at once, or try again.")}
	case errors.Is(err, context.Canceled):
		return &Error{Status: http.StatusServiceUnavailable, Code: "cancelled",
			Cause: i18n.M("The call was cancelled."), Next: i18n.M("Call again if you still need the answer.")}
	}
	return &Error{Status: http.StatusInternalServerError, Code: Internal,
		Cause: i18n.M("netx met an internal error."),
		Next:  i18n.M("Try again. If it persists, the operator will find the cause in netx's log.")}
}

// Is reports whether err is a fault with this code.
func Is(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}
