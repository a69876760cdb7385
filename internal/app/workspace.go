package app

import "context"

type workspaceParts struct{}

func (a *App) openWorkspace(context.Context) error { return nil }

func (a *App) serveWorkspace(context.Context, *Serving) error { return nil }
