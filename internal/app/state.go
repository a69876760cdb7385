package app

import "context"

type stateParts struct{}

// StateOptions are flags of every command.
type StateOptions struct{}

// StateSettings are flags of `netx serve`.
type StateSettings struct{}

func (a *App) openState(context.Context) error { return nil }

func (a *App) serveState(context.Context, *Serving) error { return nil }
