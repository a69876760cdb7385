package app

import (
	"context"
	"time"

	"netx/i18n"
	"netx/internal/topology"
	"netx/internal/topology/arrange"
	maps "netx/tools/topology"
)

func (a *App) openTopology(context.Context) error {
	a.Topology = topology.New(a.DB, a.Inventory, a.Alarms)
	a.Topology.Follow(a.State)
	layouts := arrange.NewJobs(a.DB, a.Jobs)
	a.onClose(layouts.Close)
	a.Catalog.Add(maps.Group{Store: a.Topology, Inventory: a.Inventory, Jobs: layouts}.Tools()...)
	return nil
}

func (a *App) serveTopology(ctx context.Context, s *Serving) error {
	a.Schedule.Every("topology-retention", 24*time.Hour, func(ctx context.Context) error {
		_, err := a.Topology.Prune(ctx, topology.MissingRetention)
		return err
	})
	if s.Demo == nil || !s.Demo.First {
		s.Go(func(ctx context.Context) error { // so that the first caller doesn't wait for a large fabric
			if _, err := a.Topology.Graph(ctx); err != nil && ctx.Err() == nil {
				a.Log.Warn("loading the fabric", "error", err)
			}
			return nil
		})
		return nil
	}
	g, err := a.Topology.Graph(ctx)
	if err != nil {
		return err
	}
	lang := a.Config.Language()
	_, _, err = arrange.Draw(ctx, a.Topology, topology.NewFolder{Name: i18n.M("Demo network").In(lang), Lang: lang}, g.Nodes, true)
	return err
}
