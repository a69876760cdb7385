package app

import (
	"cmp"
	"context"

	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/state"
	"netx/server/metrics"
)

func (a *App) newMetrics() *metrics.Registry {
	var names []string
	for _, tool := range a.Catalog.Tools {
		names = append(names, tool.Name)
	}
	m := metrics.New(names, a.Log)
	m.Gauge("netx_build_info", "Always 1.", func(_ context.Context, set metrics.Set) error { set(1, Version()); return nil }, "version")
	m.Gauge("netx_router_sessions", "Devices that this replica has, or awaits, a session with.", func(_ context.Context, set metrics.Set) error {
		set(float64(a.Devices.Sessions()))
		return nil
	})
	m.Gauge("netx_database_bytes", "The size of the database.", func(ctx context.Context, set metrics.Set) error {
		n, err := a.DB.Size(ctx)
		set(float64(n))
		return err
	})
	m.Gauge("netx_jobs_running", "Callers' jobs under way, on all replicas.", func(ctx context.Context, set metrics.Set) error {
		n, err := a.Jobs.Running(ctx)
		set(float64(n))
		return err
	})
	m.Gauge("netx_queue_items", "Background work, on all replicas.", func(ctx context.Context, set metrics.Set) error {
		depths, err := a.Schedule.Depths(ctx)
		for name, d := range depths {
			set(float64(d.Waiting), name, "waiting")
			set(float64(d.Running), name, "running")
		}
		return err
	}, "queue", "state")
	m.Gauge("netx_periodic_age_seconds", "Time since periodic work last began, and how that run ended.", func(ctx context.Context, set metrics.Set) error {
		runs, err := a.Schedule.LastRuns(ctx)
		for name, run := range runs {
			set(db.Now().Sub(run.StartedAt).Seconds(), name, cmp.Or(run.Failure, audit.OK))
		}
		return err
	}, "work", "outcome")
	m.Gauge("netx_mcp_sessions", "MCP sessions that are alive, on all replicas.", func(ctx context.Context, set metrics.Set) error {
		n, err := a.Identity.Sessions(ctx)
		set(float64(n))
		return err
	})
	a.gaugeFeeds(m)
	a.gaugeCollection(m)
	return m
}

func (a *App) gaugeFeeds(m *metrics.Registry) {
	gauge := func(name, help string, read func(alarm.Feed, metrics.Set), labels ...string) {
		m.Gauge(name, help, func(ctx context.Context, set metrics.Set) error {
			feeds, err := a.Alarms.Feeds(ctx)
			for _, f := range feeds {
				read(f, set)
			}
			return err
		}, labels...)
	}
	gauge("netx_feed_state", "1 for the state that each alarm feed is in.", func(f alarm.Feed, set metrics.Set) {
		set(1, f.Name, string(f.State))
	}, "feed", "state")
	gauge("netx_feed_messages", "Messages since each alarm feed was first seen, on all replicas.", func(f alarm.Feed, set metrics.Set) {
		set(float64(f.Received), f.Name, "received")
		set(float64(f.Ignored), f.Name, "ignored")
		set(float64(f.Dropped), f.Name, "dropped")
		set(float64(f.Unknown), f.Name, "unknown_sender")
	}, "feed", "fate")
}

func (a *App) gaugeCollection(m *metrics.Registry) {
	gauge := func(name, help string, read func(state.Freshness, metrics.Set)) {
		m.Gauge(name, help, func(ctx context.Context, set metrics.Set) error {
			tables, err := a.State.Freshness(ctx)
			for _, t := range tables {
				read(t, set)
			}
			return err
		}, "table")
	}
	gauge("netx_collection_age_seconds", "The age of each table on the device where it is oldest.", func(t state.Freshness, set metrics.Set) {
		if t.Collected > 0 {
			set(db.Now().Sub(t.Oldest).Seconds(), t.Table)
		}
	})
	gauge("netx_collection_failing_devices", "Devices on which the last collection of each table failed.", func(t state.Freshness, set metrics.Set) {
		set(float64(t.Failing), t.Table)
	})
}
