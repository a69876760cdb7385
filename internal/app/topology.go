package app

import (
	"context"
	"time"

	"netx/internal/topology"
)

type topologyParts struct {
	Topology *topology.Store
}

func (a *App) openTopology(context.Context) error {
	a.Topology = topology.New(a.DB, a.Inventory, a.Alarms)
	a.Topology.Follow(a.State)
	return nil
}

func (a *App) serveTopology(context.Context, *Serving) error {
	a.Schedule.Every("topology-retention", 24*time.Hour, func(ctx context.Context) error {
		_, err := a.Topology.Prune(ctx, topology.MissingRetention)
		return err
	})
	return nil
}
