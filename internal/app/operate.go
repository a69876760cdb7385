package app

import (
	"context"
	"errors"
	"net/http"
	"time"

	"netx/internal/db"
	"netx/internal/doctor"
	"netx/internal/schedule"
	"netx/internal/throttle"
	"netx/rbac"
	"netx/skills"
	"netx/tools"
	"netx/tools/operate"
)

// OperateSettings are flags of `netx serve`.
type OperateSettings struct {
	RateLimit          int   `default:"200" group:"Limits" help:"Calls a second for each caller, a tenth of which may reach routers; 0 for no limit."`
	ConcurrencyLimit   int   `default:"64" group:"Limits" help:"Calls under way at once for each caller; 0 for no limit."`
	AuditRetentionDays int   `default:"365" group:"Limits" help:"Days to keep the audit log, and revoked keys."`
	AuditMaxRows       int64 `default:"10000000" group:"Limits" help:"Audit rows to keep. Router commands are kept beyond this, until they are too old."`
}

func (a *App) openOperate(context.Context) error {
	a.Schedule, a.claims = schedule.New(a.DB, a.Log), schedule.NewClaims(a.DB)
	if a.DB.Postgres() {
		a.Devices.ShareSessions(a.claims.Claim)
	}
	return nil
}

// openOperateTools comes after the features, whose stores the tools use.
func (a *App) openOperateTools(context.Context) error {
	a.Catalog.Add(operate.Group{DB: a.DB, Schedule: a.Schedule, Inventory: a.Inventory, Topology: a.Topology, KeyFile: a.Config.KeyPath()}.Tools()...)
	return nil
}

func (a *App) serveOperate(_ context.Context, s *Serving) error {
	c := s.Config.OperateSettings
	if c.RateLimit < 0 || c.ConcurrencyLimit < 0 || c.AuditRetentionDays < 1 || c.AuditRetentionDays > 36500 || c.AuditMaxRows < 1 {
		return errors.New("--rate-limit and --concurrency-limit can't be negative, --audit-retention-days must be 1 to 36500, and --audit-max-rows positive")
	}
	limit := throttle.New(throttle.Limits{PerSecond: c.RateLimit, AtOnce: c.ConcurrencyLimit})
	a.Pipeline.Admit = func(call *tools.Call, tool *tools.Tool) (func(), error) {
		return limit.Admit(call.Caller.Owner, tool.OpenWorld)
	}
	m := a.newMetrics()
	a.Pipeline.Observe = m.Observe
	s.HTTP.Handle("GET /metrics", s.HTTP.Guard(rbac.DevicesRead, func(w http.ResponseWriter, r *http.Request, _ *tools.Call) { m.ServeHTTP(w, r) }))
	a.Schedule.Every("core-retention", 10*time.Minute, func(ctx context.Context) error {
		before := db.At(time.Now().AddDate(0, 0, -c.AuditRetentionDays))
		return errors.Join(a.Audit.Prune(ctx, before, c.AuditMaxRows), a.Identity.PruneKeys(ctx, before), a.Jobs.Sweep(ctx), a.claims.Sweep(ctx))
	})
	s.Go(func(ctx context.Context) error { a.Schedule.Run(ctx); return nil })
	return nil
}

// Examine makes the checks of `netx doctor` that need the database.
func (a *App) Examine(ctx context.Context) []doctor.Finding {
	found := []doctor.Finding{doctor.Database(ctx, a.DB)}
	found = append(found, doctor.Server(ctx, a.Schedule)...)
	found = append(found, doctor.Devices(ctx, a.Inventory)...)
	found = append(found, doctor.Feeds(ctx, a.Alarms)...)
	return append(found, doctor.Collection(ctx, a.State, a.Inventory), doctor.Skills(skills.Check(a.Config.SkillsRoot, tools.SkillDirs, a.Catalog.Arguments())))
}
