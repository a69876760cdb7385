package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/checks"
	"netx/internal/db"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/selector"
	"netx/internal/sim"
	"netx/internal/state"
	"netx/internal/workspace"
	"netx/tools"
	"netx/tools/automation"
)

// CheckOptions are flags of every command.
type CheckOptions struct {
	ChecksDir    string `default:"./checks" placeholder:"DIR" help:"Checks on disk. They replace built-in ones of the same slug."`
	ChecksMaxAge Span   `default:"7d" placeholder:"PERIOD" group:"Limits" help:"Checks take older data for unknown (7d); 0 for never."`
}

// CheckSettings are flags of `netx serve`.
type CheckSettings struct {
	CheckEvery   Span     `placeholder:"PERIOD" group:"Checks" help:"Run all checks this often, such as 1h. Off unless given."`
	CheckUsers   []string `placeholder:"NAME" group:"Checks" help:"The users who receive those runs (the first admin)."`
	CheckDevices string   `default:"*" placeholder:"SELECTOR" group:"Checks" help:"The devices of those runs (all)."`
}

func (a *App) openChecks(context.Context) error {
	a.Checks = checks.NewStore(a.DB, a.Inventory, a.State, a.Config.ChecksDir, a.Config.ChecksMaxAge.Duration)
	a.Catalog.Add(automation.Group{Store: a.Checks, Inventory: a.Inventory}.Tools()...)
	return nil
}

const scheduleOrigin = "schedule"

// provenSelector is the setting that holds --check-devices once every term of it has fitted a device.
const provenSelector = "check_devices"

func (a *App) serveChecks(ctx context.Context, s *Serving) error {
	c := s.Config.CheckSettings
	if c.CheckEvery.Duration == 0 && len(c.CheckUsers) > 0 {
		return errors.New("--check-users needs --check-every")
	} else if len(c.CheckUsers) == 0 {
		c.CheckUsers = []string{""}
	}
	if _, err := selector.Parse(c.CheckDevices); err != nil {
		return err
	}
	for _, name := range c.CheckUsers {
		if _, err := a.Identity.User(ctx, name); err != nil {
			return err
		}
	}
	a.Schedule.Every("checks", c.CheckEvery.Duration, func(ctx context.Context) error { return a.runScheduledChecks(ctx, c) })
	if s.Demo != nil && s.Demo.First {
		return a.runScheduledChecks(ctx, c)
	}
	return nil
}

// runScheduledChecks gives one run to each of the users who could ask for it at this moment.
func (a *App) runScheduledChecks(ctx context.Context, c CheckSettings) error {
	start, r := time.Now(), checks.Request{Selector: c.CheckDevices, Origin: scheduleOrigin}
	var callers []identity.Caller
	var errs []error
	for _, name := range c.CheckUsers {
		caller, err := a.Identity.Local(ctx, name)
		if lacking := automation.RunScopes &^ caller.Scopes; err == nil && lacking != 0 {
			err = tools.Lacking(caller.User, lacking)
		}
		if errs = append(errs, err); err == nil {
			caller.Credential = scheduleOrigin
			callers, r.Users = append(callers, caller), append(r.Users, caller.UserID)
		}
	}
	if callers == nil {
		return errors.Join(errs...)
	}
	proven, err := a.DB.Setting(ctx, provenSelector)
	if err != nil {
		return err
	}
	r.Proven = proven == r.Selector
	results, err := a.Checks.Run(ctx, r)
	if err == nil && !r.Proven {
		err = a.DB.SetSetting(ctx, provenSelector, r.Selector)
	}
	for i, result := range results {
		a.Pipeline.Record(&tools.Call{Caller: callers[i]}, audit.Entry{Action: scheduleOrigin, Tool: automation.RunTool, Arguments: result.ID, Outcome: audit.OK}, start)
	}
	if len(results) > 0 {
		for _, p := range results[0].Problems {
			a.Log.Warn("check problem", "file", p.File, "problem", p.Problem)
		}
	}
	return errors.Join(append(errs, err)...)
}

func (a *App) resolveFinding(ctx context.Context, id string) (workspace.Target, error) {
	caller, _ := identity.FromContext(ctx)
	report, err := a.Checks.Report(ctx, caller.UserID, "")
	if err != nil {
		return workspace.Target{}, err
	}
	found, err := report.Finding(id)
	if err != nil {
		return workspace.Target{}, err
	}
	f := automation.Describe(found, caller.Scopes, i18n.English)
	return workspace.Target{ID: f.ID, Label: fmt.Sprintf("%s, %s, %s: %s", f.Device, f.Severity, f.Status, f.Title)}, nil
}

// checkDemoPast gives the demo a fortnight in which its routers were hardened step by step, and then approved.
// The lapse that they have today is the only reason for the score's fall.
func (a *App) checkDemoPast(ctx context.Context, devices []*inventory.Device) error {
	admin, err := a.Identity.Local(ctx, "")
	if err != nil {
		return err
	}
	for day, steps := range []int{0, 1, 1, 2, 2, 3, 3} {
		at, network := db.Now().Add(time.Duration(2*day-14)*24*time.Hour), sim.HardenedDemo(steps)
		for _, d := range devices {
			command := d.Platform().Parsers.ConfigCommand
			if config, ok := network.Output(d.Name, command); ok {
				log := []byte(sim.Router{Name: d.Name, Platform: d.PlatformID, Username: "demo", Outputs: map[string]string{command: config}}.Log())
				if _, err := a.State.Ingest(ctx, state.Saved{Device: d, Log: log, At: at, Tables: []*parse.Table{state.Config}}); err != nil {
					return err
				}
			}
		}
		if _, err := a.Checks.Run(ctx, checks.Request{Users: []int64{admin.UserID}, Checks: []string{"compliance"}, Origin: scheduleOrigin, At: at}); err != nil {
			return err
		}
	}
	_, err = a.Checks.Approve(ctx, admin.User, devices)
	return err
}
