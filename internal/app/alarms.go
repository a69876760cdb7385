package app

import (
	"context"

	"netx/internal/alarm"
)

type alarmParts struct {
	Alarms *alarm.Store
}

// AlarmSettings are flags of `netx serve`.
type AlarmSettings struct{}

func (a *App) openAlarms(context.Context) error {
	a.Alarms = alarm.New(a.DB)
	return nil
}

func (a *App) serveAlarms(context.Context, *Serving) error { return nil }
