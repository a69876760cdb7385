package app

import (
	"context"

	"netx/internal/alarm"
	"netx/internal/usersql"
)

type alarmParts struct {
	Alarms *alarm.Store
	SQL    *usersql.Engine // a feature publishes its tables in its open function
}

// AlarmSettings are flags of `netx serve`.
type AlarmSettings struct{}

func (a *App) openAlarms(context.Context) error {
	a.Alarms, a.SQL = alarm.New(a.DB), usersql.New(a.DB)
	a.SQL.Publish(a.Alarms.Tables()...)
	return nil
}

func (a *App) serveAlarms(context.Context, *Serving) error { return nil }
