package app

import "context"

type alarmParts struct{}

// AlarmSettings are flags of `netx serve`.
type AlarmSettings struct{}

func (a *App) openAlarms(context.Context) error { return nil }

func (a *App) serveAlarms(context.Context, *Serving) error { return nil }
