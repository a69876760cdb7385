package state

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Change is the difference between two successive collections of a table. It happened between Since and At.
type Change struct {
	Device    *inventory.Device
	Table     *parse.Table
	Since, At db.Time
	// Counts of rows or, for Config, of lines.
	Added, Removed, Changed int
}

// Period chooses changes.
type Period struct {
	Devices  []*inventory.Device
	Tables   []*parse.Table // all, and Config, when empty
	From, To db.Time        // inclusive, and compared with Change.At; a zero To is now
}

// Changes lists what changed, oldest first. A table's first collection is no change.
func (s *Store) Changes(ctx context.Context, p Period) ([]Change, error) {
	if len(p.Devices) == 0 {
		return nil, nil
	}
	var w db.Where
	w.Add("at BETWEEN ? AND ? AND added + removed + changed > 0", p.From, cmp.Or(p.To, db.Now()))
	if len(p.Devices) <= 128 { // for more, the index of times is quicker
		among(&w, p.Devices)
	}
	var names []string
	for _, t := range p.Tables {
		names = append(names, t.Name)
	}
	db.In(&w, "tbl", names)
	var versions []version
	err := s.db.Select(ctx, &versions, `SELECT tbl, device_id, at, prior_at, added, removed, changed FROM state_versions`+w.SQL(), w.Args...)
	devices := make(map[string]*inventory.Device, len(p.Devices))
	for _, d := range p.Devices {
		devices[d.ID] = d
	}
	var changes []Change
	for _, v := range versions {
		if d, t := devices[v.DeviceID], TableNamed(v.Table); d != nil && t != nil {
			changes = append(changes, Change{d, t, v.PriorAt, v.At, v.Added, v.Removed, v.Changed})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Device.NameKey, b.Device.NameKey), strings.Compare(a.Table.Name, b.Table.Name))
	})
	return changes, err
}

// RowChange is one row of a change. Before is nil for a row that was added, and After for one that was removed.
type RowChange struct {
	Before, After parse.Row
}

// Columns is those that differ in a row that changed, apart from samples.
func (r RowChange) Columns() []*parse.Column {
	if r.Before == nil || r.After == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(parse.TableOf(r.Before).Columns), func(c *parse.Column) bool {
		return c.Sample || c.Text(r.Before) == c.Text(r.After)
	})
}

// Rows returns a change's rows. A change of Config has none: Compare the Configs at its Since and At.
func (s *Store) Rows(ctx context.Context, c Change) ([]RowChange, error) {
	return s.rowsHolding(ctx, c, nil)
}

func (s *Store) rowsHolding(ctx context.Context, c Change, texts []string) ([]RowChange, error) {
	if c.Table == Config {
		return nil, nil
	}
	var v version
	err := s.db.Get(ctx, &v, `SELECT old_content, new_content FROM state_versions WHERE device_id = ? AND tbl = ? AND at = ?`, c.Device.ID, c.Table.Name, c.At)
	if err != nil {
		return nil, err
	}
	var changes []RowChange
	places := map[string]int{}
	for side, packed := range [][]byte{v.Old, v.New} {
		content, err := unpackSheet(c.Table, packed)
		if err != nil {
			return nil, err
		}
		if texts != nil {
			content = content.holding(texts)
		}
		for _, row := range decode[parse.Row](c.Table, content) {
			key := c.Table.Key(row)
			if side == 0 {
				places[key], changes = len(changes), append(changes, RowChange{Before: row})
			} else if i, had := places[key]; had {
				changes[i].After = row
			} else {
				changes = append(changes, RowChange{After: row})
			}
		}
	}
	return changes, nil
}

// Sighting is a row that holds a value.
type Sighting[R parse.Row] struct {
	Device   *inventory.Device
	Row      R
	LastSeen db.Time
	Gone     bool // a later collection no longer had it
}

// Find returns the rows in which a column has a value, as in Find[*parse.ARPEntry](ctx, store, devices, "mac", "0000.5e00.5301").
// The value may be in any usual spelling, and an address also fits one that has a prefix length. If no device has such
// a row now, Find returns those of the last change that took one away.
func Find[R parse.Row](ctx context.Context, s *Store, devices []*inventory.Device, column, value string) ([]Sighting[R], error) {
	var none R
	t := parse.TableOf(none)
	c := t.Column(column)
	if address, ok := parse.IP(value); ok {
		value = address
	} else {
		value = c.Normal(value)
	}
	holds := func(row parse.Row) bool {
		return row != nil && (c.Text(row) == value || slices.ContainsFunc(strings.Fields(c.Text(row)), func(word string) bool {
			return word == value || strings.HasPrefix(word, value+"/")
		}))
	}
	var found []Sighting[R]
	err := s.Each(ctx, t, Query{Devices: devices, Holding: []string{value}}, func(r Reading[parse.Row]) error {
		for _, row := range r.Rows {
			if holds(row) {
				found = append(found, Sighting[R]{r.Device, row.(R), r.CollectedAt, false})
			}
		}
		return nil
	})
	if err != nil || len(found) > 0 {
		return found, err
	}
	changes, err := s.Changes(ctx, Period{Devices: devices, Tables: []*parse.Table{t}})
	for _, change := range slices.Backward(changes) {
		if len(found) > 0 && change.At < found[0].LastSeen { // other devices lose a row within the same round
			break
		}
		if change.Removed+change.Changed == 0 {
			continue
		}
		rows, err := s.rowsHolding(ctx, change, []string{value})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if holds(row.Before) && !holds(row.After) {
				found = append(found, Sighting[R]{change.Device, row.Before.(R), change.Since, true})
			}
		}
	}
	return found, err
}
