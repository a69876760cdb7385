package state

import (
	"context"
	"errors"
	"slices"
	"time"

	"netx/internal/db"
)

// maxLastingEvidence is the packed size past which a change's raw output is kept only as long as samples are. A large
// MAC table changes at every collection, and its output would be a copy each time.
const maxLastingEvidence = 16 << 10

// Retention is how long history is kept.
type Retention struct {
	Changes, Configs, Samples time.Duration
}

// DefaultRetention holds until a server sets another.
var DefaultRetention = Retention{Changes: 30 * day, Configs: 365 * day, Samples: 2 * day}

const day = 24 * time.Hour

// SetRetention stores the retention, so that a command never prunes what the server was told to keep.
func (s *Store) SetRetention(ctx context.Context, r Retention) error {
	_, err := s.db.Exec(ctx, `INSERT INTO state_retention (id, changes, configs, samples) VALUES (1, ?, ?, ?) `+replacing("id", "changes, configs, samples"),
		int64(r.Changes), int64(r.Configs), int64(r.Samples))
	return err
}

// Retention returns the stored retention.
func (s *Store) Retention(ctx context.Context) (r Retention, err error) {
	err = s.db.Get(ctx, &r, `SELECT changes, configs, samples FROM state_retention`)
	if errors.Is(err, db.ErrNoRows) {
		return DefaultRetention, nil
	}
	return r, err
}

// Prune deletes what has outlived its retention, and the history of devices that were removed. It leaves each table's
// present rows, the version that held when the retention begins, and snapshots.
func (s *Store) Prune(ctx context.Context, now db.Time) error {
	keep, err := s.Retention(ctx)
	if err != nil {
		return err
	}
	var stored []string
	if err := s.db.Select(ctx, &stored, `SELECT DISTINCT device_id FROM state_tables`); err != nil {
		return err
	}
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, d := range fleet.Devices {
		present[d.ID] = true
	}
	for ids := range slices.Chunk(stored, writeBatch) { // so that no transaction holds up a collection for long
		err := s.db.Change(ctx, Topic, func(tx *db.Tx) error {
			for _, id := range ids {
				if err := pruneDevice(ctx, tx, id, present[id], now, keep); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func pruneDevice(ctx context.Context, tx *db.Tx, id string, present bool, now db.Time, keep Retention) (err error) {
	run := func(query string, args ...any) {
		if err == nil {
			_, err = tx.Exec(ctx, query, append([]any{id}, args...)...)
		}
	}
	samples := now.Add(-keep.Samples)
	run(`DELETE FROM state_samples WHERE device_id = ? AND at < ?`, samples)
	const superseded = ` AND EXISTS (SELECT 1 FROM state_versions n
		WHERE n.device_id = state_versions.device_id AND n.tbl = state_versions.tbl AND n.at > state_versions.at AND n.at <= ?)`
	changes, configs := now.Add(-keep.Changes), now.Add(-keep.Configs)
	run(`DELETE FROM state_versions WHERE device_id = ? AND tbl <> 'config' AND at < ?`+superseded, changes, changes)
	run(`DELETE FROM state_versions WHERE device_id = ? AND tbl = 'config' AND at < ?`+superseded, configs, configs)
	run(`UPDATE state_versions SET outputs = NULL WHERE device_id = ? AND tbl <> 'config' AND at < ? AND LENGTH(outputs) > ?`, samples, maxLastingEvidence)
	if present {
		return err
	}
	// A device may be missing only for a while, as when its login profile is being replaced.
	var last db.Time
	if err == nil {
		err = tx.Get(ctx, &last, `SELECT COALESCE(MAX(attempted_at), 0) FROM state_tables WHERE device_id = ?`, id)
	}
	if last < changes {
		for _, table := range []string{"state_samples", "state_versions", "state_tables"} {
			run(`DELETE FROM ` + table + ` WHERE device_id = ?`)
		}
	}
	return err
}
