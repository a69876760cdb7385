package checks

import (
	"context"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/redact"
	"netx/internal/state"
)

// baseline is an approved configuration. It is a copy, so it outlasts the history that state keeps.
type baseline struct {
	Text    string
	Secrets []redact.Secret
}

// Approve makes the stored configurations of devices those that drift is measured from. It skips a device whose last
// collection failed, since nobody has seen what it runs.
func (s *Store) Approve(ctx context.Context, user string, devices []*inventory.Device) (skipped []string, err error) {
	for part := range slices.Chunk(devices, batchSize) {
		var rows [][]any
		err := s.state.Configs(ctx, state.Query{Devices: part}, func(c state.Configuration) error {
			if !c.OK() {
				skipped = append(skipped, c.Device.Name)
				return nil
			}
			content, err := pack(baseline{c.Text, c.Secrets})
			rows = append(rows, []any{c.Device.ID, c.ChangedAt, user, content})
			return err
		})
		if err != nil {
			return nil, err
		}
		err = s.db.Tx(ctx, func(tx *db.Tx) error {
			return tx.Insert(ctx, "check_baselines (device_id, changed_at, approved_by, content)",
				"ON CONFLICT (device_id) DO UPDATE SET changed_at = excluded.changed_at, approved_by = excluded.approved_by, content = excluded.content",
				len(rows), func(args []any, i int) []any { return append(args, rows[i]...) })
		})
		if err != nil {
			return nil, err
		}
	}
	_, err = s.db.Exec(ctx, `DELETE FROM check_baselines WHERE device_id NOT IN (SELECT id FROM devices)`)
	return skipped, err
}

// readBaselines gives each device the version of its configuration that was approved.
func (n *network) readBaselines() map[string]db.Time {
	var rows []struct {
		DeviceID  string  `db:"device_id"`
		ChangedAt db.Time `db:"changed_at"`
	}
	if err := n.store.db.Select(n.ctx, &rows, `SELECT device_id, changed_at FROM check_baselines`); err != nil {
		n.fail(err)
	}
	versions := make(map[string]db.Time, len(rows))
	for _, r := range rows {
		versions[r.DeviceID] = r.ChangedAt
	}
	return versions
}

// drift is how a configuration differs from the approved one.
type drift struct {
	opaque
	state.Diff
	approvedBy string
}

var driftType = types.NewObjectType("netx.drift")

func (d *drift) Type() ref.Type { return driftType }
func (d *drift) Value() any     { return d }

func (n *network) drift(c state.Configuration) ref.Val {
	version, approved := n.baselines()[c.Device.ID]
	if !approved {
		return types.WrapErr(NoBaseline)
	} else if version == c.ChangedAt {
		return &drift{}
	}
	var row struct {
		By      string `db:"approved_by"`
		Content []byte `db:"content"`
	}
	var b baseline
	err := n.store.db.Get(n.ctx, &row, `SELECT approved_by, content FROM check_baselines WHERE device_id = ?`, c.Device.ID)
	if err == nil {
		err = unpack(row.Content, &b)
	}
	if err != nil {
		n.fail(err)
	}
	return &drift{Diff: state.Compare(state.Configuration{Text: b.Text, Secrets: b.Secrets}, c), approvedBy: row.By}
}

func driftFields() map[string]field {
	return map[string]field{
		"added":       fieldOf(types.IntType, func(d *drift) (ref.Val, error) { return types.Int(d.Added), nil }),
		"removed":     fieldOf(types.IntType, func(d *drift) (ref.Val, error) { return types.Int(d.Removed), nil }),
		"approved_by": fieldOf(types.StringType, func(d *drift) (ref.Val, error) { return types.String(d.approvedBy), nil }),
		"lines": fieldOf(textsType, func(d *drift) (ref.Val, error) {
			return textList(slices.DeleteFunc(slices.Clone(d.Lines), func(l string) bool { return strings.IndexAny(l, "+-") != 0 })), nil
		}),
	}
}
