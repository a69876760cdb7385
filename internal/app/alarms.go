package app

import (
	"context"
	"errors"
	"time"

	"netx/internal/alarm"
	"netx/internal/usersql"
	"netx/tools/ops"
)

// AlarmSettings are flags of `netx serve`.
type AlarmSettings struct {
	AlarmHistoryDays int   `default:"90" group:"Limits" help:"Days to keep cleared alarms."`
	AlarmEventDays   int   `default:"14" group:"Limits" help:"Days to keep events, the messages that raise no alarm."`
	AlarmMaxRows     int64 `default:"2000000" group:"Limits" help:"Cleared alarms to keep, and as many events. Current alarms are never dropped."`
}

func (a *App) openAlarms(context.Context) error {
	a.Alarms, a.SQL = alarm.New(a.DB), usersql.New(a.DB)
	a.SQL.Publish(a.Alarms.Tables()...)
	a.AlarmTools = &ops.Alarms{Store: a.Alarms, SQL: a.SQL, Inventory: a.Inventory}
	a.Catalog.Add(a.AlarmTools.Tools()...)
	return nil
}

func (a *App) serveAlarms(ctx context.Context, s *Serving) error {
	c := s.Config.AlarmSettings
	if min(c.AlarmHistoryDays, c.AlarmEventDays) < 1 || max(c.AlarmHistoryDays, c.AlarmEventDays) > 36500 || c.AlarmMaxRows < 1 {
		return errors.New("--alarm-history-days and --alarm-event-days must be 1 to 36500, and --alarm-max-rows positive")
	}
	const day = 24 * time.Hour
	keep := alarm.Retention{History: time.Duration(c.AlarmHistoryDays) * day, Events: time.Duration(c.AlarmEventDays) * day, MaxRows: c.AlarmMaxRows}
	a.Schedule.Every("alarm-retention", 10*time.Minute, func(ctx context.Context) error { return a.Alarms.Prune(ctx, keep) })
	if s.Demo == nil {
		return nil
	}
	return a.demoAlarms(ctx, s.Demo.First)
}
