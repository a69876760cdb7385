package app

import (
	"context"

	"netx/internal/schedule"
)

type operateParts struct {
	// Schedule takes background work from any open or serve function, and runs it only in a server.
	Schedule *schedule.Scheduler
}

// OperateSettings are flags of `netx serve`.
type OperateSettings struct{}

func (a *App) openOperate(context.Context) error {
	a.Schedule = schedule.New(a.DB, a.Log)
	return nil
}

func (a *App) serveOperate(_ context.Context, s *Serving) error {
	s.Go(func(ctx context.Context) error { a.Schedule.Run(ctx); return nil })
	return nil
}
