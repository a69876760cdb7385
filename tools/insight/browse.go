package insight

import (
	"cmp"
	"context"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/rbac"
	"netx/tools"
)

// CollectionHealth is the result of getCollectionHealth. Its coverage is that of the facts, which every device has,
// and its oldest time that of any table that an ordinary collection takes.
type CollectionHealth struct {
	Coverage
	Failing []state.Freshness `json:"failing_tables"` // those that fail on more devices than the facts do
}

func (g State) getCollectionHealth() *tools.Tool {
	return tools.Define(tools.Spec{Name: "getCollectionHealth", Scope: rbac.DevicesRead, ReadOnly: true},
		func(ctx context.Context, call *tools.Call, _ struct{}) (out CollectionHealth, err error) {
			fleet, err := g.Inventory.Fleet(ctx)
			if err != nil || len(fleet.Devices) == 0 {
				return out, err
			}
			statuses, err := g.Store.Statuses(ctx, parse.Facts, state.Query{Devices: fleet.Devices})
			if err != nil {
				return out, err
			}
			var coverage state.Coverage
			failing := 0
			for _, s := range statuses {
				if coverage.Add(s); s.AttemptedAt != 0 && !s.OK() && !s.Unsupported() {
					failing++
				}
			}
			tables, err := g.Store.Freshness(ctx)
			for _, t := range tables {
				if t.Table == parse.Routes.Name {
					continue
				}
				if t.Failing > failing {
					out.Failing = append(out.Failing, t)
				}
				if t.Oldest != 0 {
					coverage.Oldest = min(cmp.Or(coverage.Oldest, t.Oldest), t.Oldest)
				}
			}
			out.Coverage = Cover(call, &coverage, 0)
			return out, err
		})
}

// OneDevice is the arguments of listDeviceTables.
type OneDevice struct {
	Device string `json:"device" required:"true"`
}

func (g State) one(ctx context.Context, in OneDevice) (state.Query, error) {
	fleet, err := g.Inventory.Fleet(ctx)
	if err != nil {
		return state.Query{}, err
	}
	d, err := fleet.Find(in.Device)
	return state.Query{Devices: []*inventory.Device{d}}, err
}

// TableStatus is what is known of one table of a device.
type TableStatus struct {
	Table       string  `json:"table"`
	Standing    string  `json:"status"`
	Rows        int     `json:"rows"`
	CollectedAt db.Time `json:"collected_at"`
	tools.Problem
}

func tableStatus(call *tools.Call, s state.Status) TableStatus {
	return TableStatus{s.Table.Name, s.Standing().String(), s.Count, s.CollectedAt, tools.Describe(s.Failure, call.Lang)}
}

func (g State) listDeviceTables() *tools.Tool {
	return tools.Define(tools.Spec{Name: "listDeviceTables", Scope: rbac.DevicesRead, ReadOnly: true},
		func(ctx context.Context, call *tools.Call, in OneDevice) (tables []TableStatus, err error) {
			q, err := g.one(ctx, in)
			if err != nil {
				return nil, err
			}
			for _, t := range parse.Tables {
				statuses, err := g.Store.Statuses(ctx, t, q)
				if err != nil {
					return nil, err
				}
				tables = append(tables, tableStatus(call, statuses[0]))
			}
			return tables, nil
		})
}

// ConfigChoice is the arguments of getConfigHistory.
type ConfigChoice struct {
	OneDevice
	Change int64 `json:"change"` // a ConfigChange's ID; without one, the present configuration
}

// ConfigChange is one change to a configuration, which was made between Since and At.
type ConfigChange struct {
	ID      int64   `json:"id"`
	Since   db.Time `json:"changed_after"`
	At      db.Time `json:"changed_before"`
	Added   int     `json:"added"`
	Removed int     `json:"removed"`
}

// ConfigHistory is the result of getConfigHistory.
type ConfigHistory struct {
	TableStatus                // of the present configuration
	Changes     []ConfigChange `json:"changes"` // newest first
	Text        string         `json:"text"`    // as the chosen change left it
	Diff        []string       `json:"diff"`
	NoDiff      tools.Problem  `json:"diff_unknown,omitzero"`
}

func (g State) getConfigHistory() *tools.Tool {
	return tools.Define(tools.Spec{Name: "getConfigHistory", Scope: rbac.ConfigRead, ReadOnly: true}, g.configHistory)
}

func (g State) configHistory(ctx context.Context, call *tools.Call, in ConfigChoice) (out ConfigHistory, err error) {
	q, err := g.one(ctx, in.OneDevice)
	if err != nil {
		return out, err
	}
	statuses, err := g.Store.Statuses(ctx, state.Config, q)
	if err != nil {
		return out, err
	}
	out.TableStatus = tableStatus(call, statuses[0])
	changes, err := g.Store.Changes(ctx, state.Period{Devices: q.Devices, Tables: []*parse.Table{state.Config}})
	if err != nil {
		return out, err
	}
	for _, c := range slices.Backward(changes) {
		out.Changes = append(out.Changes, ConfigChange{int64(c.At), c.Since, c.At, c.Added, c.Removed})
	}
	if q.At = db.Time(in.Change); q.At != 0 {
		i := slices.IndexFunc(changes, func(c state.Change) bool { return c.At == q.At })
		if i < 0 {
			return out, fault.NotFound("change_not_found", "The configuration's history has no such change.").Hint("It may be older than the history that is kept.")
		}
		diff, err := g.Store.Diff(ctx, state.Edit{Device: q.Devices[0], Since: changes[i].Since, At: q.At})
		if out.Diff = diff.Lines; fault.Is(err, state.NotCollected) { // the configuration before it has expired
			out.NoDiff = tools.Describe(fault.From(err), call.Lang)
		} else if err != nil {
			return out, err
		}
	}
	err = g.Store.Configs(ctx, q, func(c state.Configuration) error { out.Text = c.Text; return nil })
	return out, err
}
