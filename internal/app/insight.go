package app

import (
	"context"

	"netx/internal/insight"
	answers "netx/tools/insight"
)

func (a *App) openInsight(context.Context) error {
	g := answers.Answers{Service: &insight.Service{DB: a.DB, Inventory: a.Inventory, Alarms: a.Alarms, Topology: a.Topology, State: a.State, Audit: a.Audit, Cutovers: a.Cutovers}}
	a.AlarmTools.RootCauses = g.TopCauses
	a.Catalog.Add(g.Tools()...)
	return nil
}
