package state

import (
	"context"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Edit is the changes to one device's configuration in a period. They were made between Since and At.
type Edit struct {
	Device    *inventory.Device
	Since, At db.Time
	Changes   int
}

// Edits is what happened to configurations in a period.
type Edits struct {
	Changed   []Edit              // in the order of the devices
	Unchanged int                 // devices, known for the whole period
	Late      []*inventory.Device // those whose history starts within the period
	Coverage  Coverage
}

// Edits finds whose configuration changed after from, and by to, which may be zero for now.
func (s *Store) Edits(ctx context.Context, devices []*inventory.Device, from, to db.Time) (*Edits, error) {
	changes, err := s.Changes(ctx, Period{Devices: devices, Tables: []*parse.Table{Config}, From: from + 1, To: to})
	if err != nil {
		return nil, err
	}
	first, err := s.Statuses(ctx, Config, Query{Devices: devices, At: from})
	if err != nil {
		return nil, err
	}
	last, err := s.Statuses(ctx, Config, Query{Devices: devices, At: to})
	if err != nil {
		return nil, err
	}
	byDevice := map[*inventory.Device][]Change{}
	for _, c := range changes {
		byDevice[c.Device] = append(byDevice[c.Device], c)
	}
	e := &Edits{}
	for i, status := range last {
		if status.OK() && status.CollectedAt <= from {
			status.Failure = fault.NotFound("not_collected_since", "The configuration was last collected before the period began, so a change in it would not show.").
				Hint("Collect it with refreshNetworkState or `netx collect`.")
		}
		e.Coverage.Add(status)
		own := byDevice[status.Device]
		if status.Known() && !first[i].Known() {
			e.Late = append(e.Late, status.Device)
			if own, err = s.withBaseline(ctx, own); err != nil {
				return nil, err
			}
		}
		if len(own) > 0 {
			e.Changed = append(e.Changed, Edit{status.Device, own[0].Since, own[len(own)-1].At, len(own)})
		} else if status.OK() && first[i].Known() {
			e.Unchanged++
		}
	}
	return e, nil
}

// withBaseline drops the first change if the configuration before it has expired.
func (s *Store) withBaseline(ctx context.Context, changes []Change) ([]Change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	before, err := s.Statuses(ctx, Config, Query{Devices: []*inventory.Device{changes[0].Device}, At: changes[0].Since})
	if err == nil && !before[0].Known() {
		changes = slices.Delete(changes, 0, 1)
	}
	return changes, err
}

// Diff compares the configurations on either side of an edit. It is empty if the changes undid each other.
func (s *Store) Diff(ctx context.Context, e Edit) (Diff, error) {
	var sides [2]Configuration
	for i, at := range []db.Time{e.Since, e.At} {
		err := s.Configs(ctx, Query{Devices: []*inventory.Device{e.Device}, At: at}, func(c Configuration) error {
			if sides[i] = c; !c.Known() {
				return c.Failure
			}
			return nil
		})
		if err != nil {
			return Diff{}, err
		}
	}
	return Compare(sides[0], sides[1]), nil
}
