package app

import "context"

type cutoverParts struct{}

func (a *App) openCutover(context.Context) error { return nil }

func (a *App) serveCutover(context.Context, *Serving) error { return nil }
