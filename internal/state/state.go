// Package state collects what routers look like, in package parse's tables, and remembers what they looked like.
//
// Every read gives one Status for every device asked about, so unknown is never empty: a table that was not collected
// says so, and one whose last attempt failed keeps its old rows, with their age. The store holds each table as it is
// now and the changes that led there. Counters, ages and levels are samples, which are no change and expire sooner.
//
//	Collect, Ingest   fill the store, from routers or from saved output; either can also pin a snapshot
//	Read, Each        rows, now, at a past time or in a snapshot
//	Configs, Outputs  masked configurations, and the raw output behind the rows
//	Changes           what changed in a period
//	Find              the rows that hold an address or a MAC, now or when last seen
//	Refresh, Keep     collect for a caller, and by the clock
//	OnCollected       tells a subscriber who was just collected
package state

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"netx/internal/db"
	"netx/internal/device"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/platform"
)

// Config stands for the configuration wherever tables are chosen or reported. It has no rows: read it with Configs.
var Config = &parse.Table{Name: "config"}

// Usual is what an ordinary collection takes: everything but routes.
func Usual() []*parse.Table { return append(parse.Scheduled(), Config) }

// All is every table, and the configuration.
func All() []*parse.Table { return append(slices.Clone(parse.Tables), Config) }

// TableNamed finds one of All. It is nil if there is none.
func TableNamed(name string) *parse.Table {
	if name == Config.Name {
		return Config
	}
	return parse.TableNamed(name)
}

// Commands is what is run on a platform for a table. There are none if the platform can't give it.
func Commands(p *platform.Platform, t *parse.Table) []string {
	switch {
	case t != Config:
		return p.Parsers.Commands(t)
	case p.Parsers.ConfigCommand == "":
		return nil
	}
	return []string{p.Parsers.ConfigCommand}
}

// Settings are the operator's choices.
type Settings struct {
	Concurrency int // devices at once
}

// Store holds the network's state, and collects it.
type Store struct {
	Settings  Settings
	db        *db.DB
	inventory *inventory.Store
	devices   *device.Service
	secretKey []byte
	log       *slog.Logger
	memo      *db.Cached[*memo]

	subscribers []func(context.Context, []Collected) error

	mu        sync.Mutex
	refreshes map[string]int // how many are under way, by owner
	running   sync.WaitGroup
}

// New returns the store. secretKey keys the fingerprints of the secrets in configurations.
func New(settings Settings, d *db.DB, inv *inventory.Store, devices *device.Service, secretKey []byte, log *slog.Logger) *Store {
	return &Store{Settings: settings, db: d, inventory: inv, devices: devices, secretKey: secretKey, log: log, refreshes: map[string]int{},
		memo: db.NewCached(d, Topic, func(context.Context) (*memo, error) { return &memo{heads: map[headKey]*head{}}, nil })}
}

// Topic is bumped by every write to the store, for db.Cached.
const Topic = "state"

// Status is what is known of one table of one device.
type Status struct {
	Device      *inventory.Device
	Table       *parse.Table
	AttemptedAt db.Time      // the last attempt; zero if there was none
	Failure     *fault.Error // why that attempt failed, or why there was none; nil only if it succeeded
	CollectedAt db.Time      // the last success, which the rows are from; zero if there are no rows to be had
	ChangedAt   db.Time      // since when the rows are known to have been as they are; zero in a snapshot
	Count       int          // of rows, or of a configuration's lines
}

// NotCollected is the code of a Status.Failure where nothing was attempted.
const NotCollected = "not_collected"

// Known reports whether there are rows to be had, however old. If so, no rows means that the device had none.
func (s Status) Known() bool { return s.CollectedAt != 0 }

// OK reports whether the rows are from the last attempt.
func (s Status) OK() bool { return s.Failure == nil }

// Unsupported reports whether the table doesn't apply: the platform has no command for it, or the device lacks the feature.
func (s Status) Unsupported() bool { return s.Failure != nil && s.Failure.Code == parse.Unsupported }

// unknown is the status of a table that the store has nothing on.
func unknown(d *inventory.Device, t *parse.Table) Status {
	if len(Commands(d.Platform(), t)) == 0 {
		return Status{Device: d, Table: t, Failure: unsupported(d, t)}
	}
	return Status{Device: d, Table: t, Failure: notCollected}
}

var notCollected = fault.NotFound(NotCollected, "This table had not been collected from the device, or is older than the history that is kept.").
	Hint("Collect it with refreshNetworkState or `netx collect`. Routes are collected only when asked for.")

func unsupported(d *inventory.Device, t *parse.Table) *fault.Error {
	return fault.Invalid(parse.Unsupported, "netx has no command for the table %s on %s.", t.Name, d.PlatformID).
		Hint("Run a command of your own with execManagedNe.")
}
