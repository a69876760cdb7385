package app

import (
	"context"

	"netx/internal/state"
)

type stateParts struct {
	State *state.Store
}

// StateOptions are flags of every command.
type StateOptions struct {
	CollectConcurrency int `default:"64" group:"Limits" help:"Devices to collect from at once."`
}

// StateSettings are flags of `netx serve`.
type StateSettings struct{}

func (a *App) openState(context.Context) error {
	settings := state.Settings{Concurrency: max(a.Config.CollectConcurrency, 1)}
	a.State = state.New(settings, a.DB, a.Inventory, a.Devices, a.Vault.Derive("secret fingerprints"), a.Log)
	return nil
}

func (a *App) serveState(context.Context, *Serving) error { return nil }
