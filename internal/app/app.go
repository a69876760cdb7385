// Package app wires netx together, and starts and stops its parts in order.
//
// Each feature has a file here with its settings, an open function that every command runs,
// and a serve function that only `netx serve` runs.
package app

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/checks"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/device"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/jobs"
	"netx/internal/oauth"
	"netx/internal/schedule"
	"netx/internal/state"
	"netx/internal/topology"
	"netx/internal/usersql"
	"netx/internal/vault"
	"netx/internal/workspace"
	"netx/skills"
	"netx/tools"
	"netx/tools/admin"
	"netx/tools/meta"
	"netx/tools/ops"
)

// App is netx, open on one database.
type App struct {
	Config    Config
	Created   bool // whether opening began a new installation
	Log       *slog.Logger
	DB        *db.DB
	Vault     *vault.Vault
	Identity  *identity.Service
	OAuth     *oauth.Store
	Audit     *audit.Log
	Inventory *inventory.Store
	Jobs      *jobs.Store
	Devices   *device.Service
	Skills    *skills.Library
	Catalog   *tools.Catalog
	Pipeline  *tools.Pipeline

	// Schedule takes background work from any open or serve function, and runs it only in a server.
	Schedule   *schedule.Scheduler
	claims     *schedule.Claims
	Alarms     *alarm.Store
	AlarmTools *ops.Alarms
	SQL        *usersql.Engine // a feature publishes its tables in its open function
	State      *state.Store
	Topology   *topology.Store
	Cutovers   *cutover.Store
	Checks     *checks.Store
	// Workspace exists from openWorkspace on. Each kind of link target has a line there, as alarms do.
	Workspace *workspace.Store

	closers []func(context.Context) error
}

// Open opens the database and builds the catalog. It starts nothing.
func Open(ctx context.Context, config Config, log *slog.Logger) (*App, error) {
	a := &App{Config: config, Log: log}
	for _, open := range []func(context.Context) error{
		a.openCore, a.openOperate, a.openAlarms, a.openState, a.openTopology,
		a.openCutover, a.openChecks, a.openInsight, a.openOps, a.openOperateTools, a.openWorkspace,
	} {
		if err := open(ctx); err != nil {
			return nil, errors.Join(err, a.Close(ctx))
		}
	}
	return a, nil
}

func (a *App) openCore(ctx context.Context) (err error) {
	c := a.Config
	if c.MustExist {
		if err := c.Installed(); err != nil {
			return err
		}
	}
	if err := vault.CheckFile(c.KeyPath()); err != nil { // before anything is created
		return err
	}
	if a.DB, err = db.Open(ctx, c.DataDir, c.DatabaseURL); err != nil {
		return err
	}
	a.onClose(func(context.Context) error { return a.DB.Close() })
	check, err := vault.KeyCheck(ctx, a.DB)
	if err != nil {
		return err
	}
	if a.Created = check == ""; a.Created && c.MustExist { // as a failed restore leaves it
		return c.notInstalled(i18n.M("its database is empty"))
	}
	if a.Vault, err = vault.Open(ctx, a.DB, c.KeyPath()); err != nil {
		return err
	}
	if a.Identity, err = identity.Open(ctx, a.DB, a.Vault, a.Log); err != nil {
		return err
	}
	a.OAuth, a.Audit = oauth.New(a.DB, a.Vault, a.Identity), audit.New(a.DB, a.Log)
	a.Inventory, a.Jobs = inventory.New(a.DB, a.Vault), jobs.New(a.DB, a.Log)
	a.Devices = device.New(device.Limits(c.Exec), a.Inventory, a.Audit, a.Jobs, a.Log)
	a.onClose(func(ctx context.Context) error {
		a.Devices.Close(ctx)
		a.Audit.Flush()
		return nil
	})
	a.Skills = skills.Open(c.SkillsRoot, tools.SkillDirs, a.Log)
	a.Catalog = tools.NewCatalog(a.Skills)
	a.Pipeline = &tools.Pipeline{Catalog: a.Catalog, Audit: a.Audit, Log: a.Log}
	a.Catalog.Add(meta.GetSkill(a.Catalog))
	a.Catalog.Add(admin.Group{Identity: a.Identity, OAuth: a.OAuth, Audit: a.Audit, Inventory: a.Inventory, Devices: a.Devices, Catalog: a.Catalog}.Tools()...)
	return nil
}

// onClose adds a step to Close. Steps run last to first.
func (a *App) onClose(step func(context.Context) error) { a.closers = append(a.closers, step) }

// Close lets work under way finish until ctx ends, and closes everything.
func (a *App) Close(ctx context.Context) (err error) {
	for _, step := range slices.Backward(a.closers) {
		err = errors.Join(err, step(ctx))
	}
	return err
}

// version is set by a release build.
var version string

// Version is this build's version.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	} else if version == "" {
		return "(devel)"
	}
	return version
}

func (a *App) openOps(context.Context) error {
	a.Catalog.Add(ops.Group{Inventory: a.Inventory, Devices: a.Devices}.Tools()...)
	return nil
}
