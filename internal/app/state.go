package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/parse/textfsm"
	"netx/internal/sim"
	"netx/internal/state"
	"netx/internal/when"
	"netx/tools/insight"
)

// StateOptions are flags of every command.
type StateOptions struct {
	CollectConcurrency int `default:"64" group:"Limits" help:"Devices to collect from at once."`
}

// StateSettings are flags of `netx serve`.
type StateSettings struct {
	CollectEvery    Span `placeholder:"PERIOD" group:"Collection" help:"Collect each device this often, such as 15m. Off unless given."`
	CollectOnChange bool `default:"true" negatable:"" group:"Collection" help:"Collect a device that logs a change of its configuration."`
	StateRetention  Span `placeholder:"PERIOD" group:"Collection" help:"How long to keep changes of state (30d)."`
	ConfigRetention Span `placeholder:"PERIOD" group:"Collection" help:"How long to keep old configurations (365d)."`
	SampleRetention Span `placeholder:"PERIOD" group:"Collection" help:"How long to keep old counters and optic levels (2d)."`
}

// Span is a length of time, such as 15m or 30d. It is zero if it wasn't given.
type Span struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) error {
	period, ok := when.Period(string(text))
	if off := len(text) == 0 || string(text) == "0" || string(text) == "off"; !off && (!ok || period < time.Second) {
		return fmt.Errorf("%q is not a period of a second or more, such as 15m or 30d", text)
	}
	s.Duration = period
	return nil
}

func (a *App) openState(context.Context) error {
	settings := state.Settings{Concurrency: max(a.Config.CollectConcurrency, 1)}
	a.State = state.New(settings, a.DB, a.Inventory, a.Devices, a.Vault.Derive("secret fingerprints"), a.Log)
	a.State.Correct(a.Alarms)
	a.SQL.Publish(a.State.Tables()...)
	a.Inventory.Follow(a.Alarms.Elements)
	a.Devices.Templates = textfsm.Dir(a.Config.TextFSMDir)
	a.onClose(func(ctx context.Context) error { a.State.Close(ctx); return nil })
	a.Catalog.Add(insight.State{Inventory: a.Inventory, Store: a.State}.Tools()...)
	return nil
}

func (a *App) serveState(ctx context.Context, s *Serving) error {
	c, usual := s.Config.StateSettings, state.DefaultRetention
	keep := state.Retention{Changes: cmp.Or(c.StateRetention.Duration, usual.Changes), Configs: cmp.Or(c.ConfigRetention.Duration, usual.Configs),
		Samples: cmp.Or(c.SampleRetention.Duration, usual.Samples)}
	if err := a.State.SetRetention(ctx, keep); err != nil {
		return err
	}
	a.Schedule.Every("state-retention", min(time.Hour, keep.Changes, keep.Samples), func(ctx context.Context) error {
		return errors.Join(a.State.Prune(ctx, db.Now()), a.Audit.PruneTool(ctx, state.ScheduledTool, db.Now().Add(-keep.Changes)))
	})
	timetable := state.Timetable{Every: c.CollectEvery.Duration, OnChange: c.CollectOnChange}
	if s.Demo != nil {
		timetable.Every = cmp.Or(timetable.Every, 15*time.Minute)
		if err := a.collectDemo(ctx, s.Demo); err != nil {
			return err
		}
	}
	a.State.Keep(timetable, a.Schedule, a.Alarms)
	if timetable.Every == 0 {
		return nil
	}
	return a.Alarms.SetSilence(ctx, state.Feed, 2*timetable.Every+time.Minute)
}

// collectDemo fills every table before the features that build on them are served.
func (a *App) collectDemo(ctx context.Context, demo *Demo) error {
	fleet, err := a.Inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	r := state.Request{Actor: audit.Actor{User: "netx", Credential: "demo"}, Tool: state.ScheduledTool, Tables: state.All()}
	for _, d := range fleet.Devices {
		if demo.Routers[d.Name] != nil {
			r.Devices = append(r.Devices, d)
		}
	}
	if demo.First {
		if err := errors.Join(a.ingestDemoPast(ctx, r.Devices), a.ingestDemoOutage(ctx)); err != nil {
			return err
		}
	}
	_, err = a.State.Collect(ctx, r)
	return err
}

// ingestDemoPast gives the IOS routers an older configuration, without its first description, to compare with.
func (a *App) ingestDemoPast(ctx context.Context, devices []*inventory.Device) error {
	if err := a.checkDemoPast(ctx, devices); err != nil {
		return err
	}
	network := sim.HardenedDemo(sim.HardeningSteps)
	for _, d := range devices {
		if d.PlatformID != "cisco_ios" && d.PlatformID != "cisco_xe" {
			continue
		}
		command := d.Platform().Parsers.ConfigCommand
		config, _ := network.Output(d.Name, command)
		before, rest, _ := strings.Cut(config, "\n description ")
		_, after, _ := strings.Cut(rest, "\n")
		log := fmt.Sprintf("%[1]s#%[2]s\n%[3]s\n%[4]s\n%[1]s#", d.Name, command, before, after)
		_, err := a.State.Ingest(ctx, state.Saved{Device: d, Log: []byte(log), At: db.Now().Add(-25 * time.Hour), Tables: []*parse.Table{state.Config}})
		if err != nil {
			return err
		}
	}
	return nil
}
