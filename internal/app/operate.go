package app

import "context"

type operateParts struct{}

// OperateSettings are flags of `netx serve`.
type OperateSettings struct{}

func (a *App) openOperate(context.Context) error { return nil }

func (a *App) serveOperate(context.Context, *Serving) error { return nil }
