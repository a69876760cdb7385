package app

import "context"

type checkParts struct{}

// CheckOptions are flags of every command.
type CheckOptions struct{}

// CheckSettings are flags of `netx serve`.
type CheckSettings struct{}

func (a *App) openChecks(context.Context) error { return nil }

func (a *App) serveChecks(context.Context, *Serving) error { return nil }
