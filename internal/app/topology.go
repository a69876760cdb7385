package app

import "context"

type topologyParts struct{}

func (a *App) openTopology(context.Context) error { return nil }

func (a *App) serveTopology(context.Context, *Serving) error { return nil }
