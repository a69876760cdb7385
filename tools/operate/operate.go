// Package operate declares the operations that look after a whole installation. MCP doesn't offer them.
package operate

import (
	"context"

	"netx/internal/backup"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/schedule"
	"netx/internal/topology"
	"netx/rbac"
	"netx/tools"
)

// Group is what the operations work with.
type Group struct {
	DB        *db.DB
	Schedule  *schedule.Scheduler
	Inventory *inventory.Store
	Topology  *topology.Store
	KeyFile   string
}

// Tools declares the operations. A copy of the database holds what every scope guards.
func (g Group) Tools() []*tools.Tool {
	return []*tools.Tool{
		tools.Define(tools.Spec{Name: "backup", Scope: rbac.All}, g.backup),
		tools.Define(tools.Spec{Name: "migrateDatabase", Scope: rbac.All}, g.migrate),
		tools.Define(tools.Spec{Name: "importNetbox", Scope: rbac.DevicesAdmin | rbac.MapsWrite}, g.importNetbox),
	}
}

// localOnly keeps a remote caller from naming the server's files, or hosts for it to reach.
func localOnly(call *tools.Call) error {
	if call.Local {
		return nil
	}
	return fault.Denied("command_line_only", "This can be done only from the command line.").Hint("Run netx on the server.")
}

// Backup is the arguments of backup.
type Backup struct {
	File string `json:"file" required:"true"`
}

// BackedUp is a backup that was written.
type BackedUp struct {
	Backup
	backup.Summary
	KeyFile string `json:"key_file"`
}

func (g Group) backup(ctx context.Context, call *tools.Call, in Backup) (BackedUp, error) {
	if err := localOnly(call); err != nil {
		return BackedUp{}, err
	}
	summary, err := backup.Write(ctx, g.DB, in.File)
	return BackedUp{in, summary, g.KeyFile}, err
}

// Migrate is the arguments of migrateDatabase.
type Migrate struct {
	To string `json:"to" required:"true" secret:"true"`
}

func (g Group) migrate(ctx context.Context, call *tools.Call, in Migrate) (backup.Summary, error) {
	if err := localOnly(call); err != nil {
		return backup.Summary{}, err
	}
	if serving, err := g.Schedule.Serving(ctx); err != nil {
		return backup.Summary{}, err
	} else if serving {
		return backup.Summary{}, fault.Conflict("server_running", "A server is running on this data directory, and what it writes from now on would be left behind.").
			Hint("Stop it, and run this again.")
	}
	summary, err := backup.Copy(ctx, g.DB, backup.Place{DatabaseURL: in.To, KeyFile: g.KeyFile})
	if err != nil {
		return summary, err
	}
	return summary, g.DB.MarkMoved()
}
