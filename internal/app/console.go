package app

import "context"

func (a *App) serveConsole(context.Context, *Serving) error { return nil }
