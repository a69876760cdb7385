package app

import "context"

func (a *App) openInsight(context.Context) error { return nil }

func (a *App) serveInsight(context.Context, *Serving) error { return nil }
