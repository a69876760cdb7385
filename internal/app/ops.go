package app

import (
	"context"

	"netx/tools/ops"
)

func (a *App) openOps(context.Context) error {
	a.Catalog.Add(ops.Group{Inventory: a.Inventory, Devices: a.Devices}.Tools()...)
	return nil
}
