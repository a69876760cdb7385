package state

import (
	"context"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/parse"
)

// An attempt is one try at one table of one device, ready to be stored.
type attempt struct {
	Status
	digest                    int64
	content, samples, outputs []byte
	pinOnly                   bool // it is no news of the device, and belongs only in a snapshot
	unasked                   bool // the platform has no command for it, which is news only if the device has had another platform
	changed                   bool // set by write
}

// head is a row of state_tables or state_snapshots.
type head struct {
	Table        string                `db:"tbl"`
	DeviceID     string                `db:"device_id"`
	AttemptedAt  db.Time               `db:"attempted_at"`
	Failure      db.JSON[*fault.Error] `db:"failure"`
	FailingSince db.Time               `db:"failing_since"`
	CollectedAt  db.Time               `db:"collected_at"`
	ChangedAt    db.Time               `db:"changed_at"`
	Count        int                   `db:"row_count"`
	Digest       int64                 `db:"digest"`
	Content      []byte                `db:"content"`
	Outputs      []byte                `db:"outputs"`
}

const headColumns = "tbl, device_id, attempted_at, failure, failing_since, collected_at, changed_at, row_count, digest"

// version is a row of state_versions.
type version struct {
	Table             string                `db:"tbl"`
	DeviceID          string                `db:"device_id"`
	At                db.Time               `db:"at"`
	PriorAt           db.Time               `db:"prior_at"` // the success before; zero for the first
	PriorFailure      db.JSON[*fault.Error] `db:"prior_failure"`
	PriorFailingSince db.Time               `db:"prior_failing_since"`
	Added             int                   `db:"added"`
	Removed           int                   `db:"removed"`
	Changed           int                   `db:"changed"`
	// The rows that differ, as they were and as they became. For a configuration, New is all its secrets.
	Old     []byte `db:"old_content"`
	New     []byte `db:"new_content"`
	Outputs []byte `db:"outputs"`
}

const versionColumns = "tbl, device_id, at, prior_at, prior_failure, prior_failing_since, added, removed, changed"

// write stores the attempts of some devices in one transaction, and pins them if snapshot is not empty.
func (s *Store) write(ctx context.Context, devices [][]*attempt, snapshot string) error {
	return s.db.Change(ctx, Topic, func(tx *db.Tx) error {
		heads, err := readHeads(ctx, tx, devices)
		if err != nil {
			return err
		}
		var all, failed, succeeded, sampled []*attempt
		var versions []version
		for _, attempts := range devices {
			for _, a := range attempts {
				all = append(all, a)
				old := heads[[2]string{a.Device.ID, a.Table.Name}]
				switch {
				case a.pinOnly || a.AttemptedAt <= old.AttemptedAt: // a later collection got here first
					continue
				case a.unasked && old.AttemptedAt == 0:
					continue
				case !a.OK():
					failed = append(failed, a)
					continue
				}
				succeeded, a.ChangedAt = append(succeeded, a), old.ChangedAt
				if a.samples != nil {
					sampled = append(sampled, a)
				}
				if old.CollectedAt == 0 || old.Digest != a.digest || old.FailingSince != 0 {
					v, err := newVersion(ctx, tx, old, a)
					if err != nil {
						return err
					}
					versions, a.ChangedAt, a.changed = append(versions, v), a.CollectedAt, old.CollectedAt == 0 || v.Added+v.Removed+v.Changed > 0
				}
			}
		}
		if snapshot != "" {
			if err := pin(ctx, tx, snapshot, all); err != nil {
				return err
			}
		}
		if err := writeHeads(ctx, tx, failed, succeeded); err != nil {
			return err
		}
		err = tx.Insert(ctx, "state_versions ("+versionColumns+", old_content, new_content, outputs)", "", len(versions), func(args []any, i int) []any {
			v := &versions[i]
			return append(args, v.Table, v.DeviceID, v.At, v.PriorAt, v.PriorFailure, v.PriorFailingSince, v.Added, v.Removed, v.Changed, v.Old, v.New, v.Outputs)
		})
		if err != nil {
			return err
		}
		return tx.Insert(ctx, "state_samples (tbl, device_id, at, content)", "", len(sampled), func(args []any, i int) []any {
			a := sampled[i]
			return append(args, a.Table.Name, a.Device.ID, a.CollectedAt, a.samples)
		})
	})
}

func readHeads(ctx context.Context, tx *db.Tx, devices [][]*attempt) (map[[2]string]head, error) {
	ids := make([]string, len(devices))
	for i, attempts := range devices {
		ids[i] = attempts[0].Device.ID
	}
	rows, err := db.SelectIn[head](ctx, tx, `SELECT `+headColumns+` FROM state_tables WHERE device_id`, ids)
	heads := make(map[[2]string]head, len(rows))
	for _, h := range rows {
		heads[[2]string{h.DeviceID, h.Table}] = h
	}
	return heads, err
}

// replacing is the clause that makes an insert overwrite these columns of the row with the same key.
func replacing(key, columns string) string {
	var sets []string
	for c := range strings.SplitSeq(columns, ", ") {
		sets = append(sets, c+" = excluded."+c)
	}
	return "ON CONFLICT (" + key + ") DO UPDATE SET " + strings.Join(sets, ", ")
}

func writeHeads(ctx context.Context, tx *db.Tx, failed, succeeded []*attempt) error {
	const key = "device_id, tbl"
	keepRows := replacing(key, "attempted_at, failure") + ", failing_since = COALESCE(NULLIF(state_tables.failing_since, 0), excluded.failing_since)"
	err := tx.Insert(ctx, "state_tables ("+headColumns+")", keepRows, len(failed), func(args []any, i int) []any {
		a := failed[i]
		return append(args, a.Table.Name, a.Device.ID, a.AttemptedAt, db.JSON[*fault.Error]{V: a.Failure}, a.AttemptedAt, 0, 0, 0, 0)
	})
	if err != nil {
		return err
	}
	const columns = headColumns + ", content, outputs"
	return tx.Insert(ctx, "state_tables ("+columns+")", replacing(key, strings.TrimPrefix(columns, "tbl, device_id, ")), len(succeeded), func(args []any, i int) []any {
		a := succeeded[i]
		return append(args, a.Table.Name, a.Device.ID, a.AttemptedAt, "null", 0, a.CollectedAt, a.ChangedAt, a.Count, a.digest, a.content, a.outputs)
	})
}

func pin(ctx context.Context, tx *db.Tx, snapshot string, attempts []*attempt) error {
	const columns = "attempted_at, failure, collected_at, row_count, content, outputs"
	return tx.Insert(ctx, "state_snapshots (snapshot, device_id, tbl, "+columns+")", replacing("snapshot, device_id, tbl", columns), len(attempts), func(args []any, i int) []any {
		a := attempts[i]
		return append(args, snapshot, a.Device.ID, a.Table.Name, a.AttemptedAt, db.JSON[*fault.Error]{V: a.Failure}, a.CollectedAt, a.Count, a.content, a.outputs)
	})
}

// Unpin deletes a snapshot. Nothing else does.
func (s *Store) Unpin(ctx context.Context, snapshot string) error {
	_, err := s.db.Exec(ctx, `DELETE FROM state_snapshots WHERE snapshot = ?`, snapshot)
	return err
}

func newVersion(ctx context.Context, tx *db.Tx, old head, a *attempt) (version, error) {
	v := version{Table: a.Table.Name, DeviceID: a.Device.ID, At: a.CollectedAt, PriorAt: old.CollectedAt,
		PriorFailure: old.Failure, PriorFailingSince: old.FailingSince, Outputs: a.outputs}
	if a.Table == Config {
		v.New = a.content
	}
	if old.CollectedAt == 0 || old.Digest == a.digest {
		return v, nil
	}
	if err := tx.Get(ctx, &old, `SELECT content, outputs FROM state_tables WHERE device_id = ? AND tbl = ?`, v.DeviceID, v.Table); err != nil {
		return v, err
	}
	if a.Table == Config {
		return v, v.compareConfigs(old, a)
	}
	return v, v.compareRows(a.Table, old.Content, a.content)
}

func (v *version) compareRows(t *parse.Table, packedOld, packedNew []byte) error {
	before, err := unpackSheet(t, packedOld)
	if err != nil {
		return err
	}
	after, err := unpackSheet(t, packedNew)
	if err != nil {
		return err
	}
	header, oldBody := before.split()
	_, newBody := after.split()
	unmatched := make(map[string]string, strings.Count(oldBody, "\n"))
	for line := range strings.Lines(oldBody) {
		unmatched[keyOf(line)] = line
	}
	went, came := []byte(header), []byte(header)
	for line := range strings.Lines(newBody) {
		key := keyOf(line)
		switch old, had := unmatched[key]; {
		case !had:
			v.Added++
			came = append(came, line...)
		case stableOf(old) != stableOf(line):
			v.Changed++
			went, came = append(went, old...), append(came, line...)
		}
		delete(unmatched, key)
	}
	for line := range strings.Lines(oldBody) {
		if _, gone := unmatched[keyOf(line)]; gone {
			v.Removed++
			went = append(went, line...)
		}
	}
	v.Old, v.New = pack(went), pack(came)
	return nil
}
