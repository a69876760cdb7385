package state

import (
	"context"

	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Doubted is the code of Doubt's fault.
const Doubted = "account_may_be_limited"

// Doubt says why a command that a device rejected can't be taken for a feature that it lacks, or else gives nil.
// Routers answer a command that an account may not use as they do one that they don't have, so a rejection is believed
// only of an account that can read the configuration. A table that is OK is in doubt if one of its commands was rejected.
// snapshot is where the table is pinned, or empty for the present.
func (s *Store) Doubt(ctx context.Context, table, config Status, snapshot string) (doubt *fault.Error, err error) {
	if config.OK() {
		return nil, nil
	}
	p := table.Device.Platform()
	switch commands := Commands(p, table.Table); {
	case table.Unsupported() && len(commands) > 0:
		return doubted(commands[0]), nil
	case !table.OK() || len(commands) < 2:
		return nil, nil
	}
	err = s.Outputs(ctx, table.Table, Query{Devices: []*inventory.Device{table.Device}, Snapshot: snapshot}, func(e Evidence) error {
		for _, o := range e.Outputs {
			if doubt != nil || len(o.Text) > longestRefusal {
				continue
			}
			if _, _, err := p.Parsers.Parse(o.Command, o.Text); fault.Is(err, parse.Unsupported) {
				doubt = doubted(o.Command)
			}
		}
		return nil
	})
	return doubt, err
}

func doubted(command string) *fault.Error {
	return fault.Failed(Doubted, "The device rejected %q. Without its configuration, netx can't tell a missing feature from a limited account.", command).
		Hint("Use an account that can read the configuration. A saved log must show it too.")
}
