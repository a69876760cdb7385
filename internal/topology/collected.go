package topology

import (
	"context"
	"slices"

	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

// Follow keeps the fabric up to date with each collection. Call it while netx is wired.
func (s *Store) Follow(collector *state.Store) {
	collector.OnCollected(func(ctx context.Context, collected []state.Collected) error {
		collected = slices.DeleteFunc(slices.Clone(collected), func(c state.Collected) bool { return !c.Got(parse.Neighbors) && !c.Got(parse.Interfaces) })
		const devicesAtOnce = 2000 // bounds memory, and how long others wait to write
		for batch := range slices.Chunk(collected, devicesAtOnce) {
			readings, err := readCollected(ctx, collector, batch)
			if err == nil {
				err = s.Discover(ctx, readings)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func readCollected(ctx context.Context, collector *state.Store, collected []state.Collected) ([]Reading, error) {
	q := state.Query{Devices: make([]*inventory.Device, len(collected))}
	for i, c := range collected {
		q.Devices[i] = c.Device
	}
	facts, err := state.Read[*parse.Fact](ctx, collector, q)
	if err != nil {
		return nil, err
	}
	neighbors, err := state.Read[*parse.Neighbor](ctx, collector, q)
	if err != nil {
		return nil, err
	}
	interfaces, err := state.Read[*parse.Interface](ctx, collector, q)
	if err != nil {
		return nil, err
	}
	readings := make([]Reading, len(collected))
	for i, c := range collected {
		r := Reading{DeviceID: c.Device.ID, At: c.At}
		if len(facts[i].Rows) > 0 {
			r.Hostname = facts[i].Rows[0].Hostname
		}
		if c.Got(parse.Neighbors) {
			r.Neighbors = append([]*parse.Neighbor{}, neighbors[i].Rows...)
		}
		if c.Got(parse.Interfaces) {
			r.Interfaces = append([]*parse.Interface{}, interfaces[i].Rows...)
		}
		readings[i] = r
	}
	return readings, nil
}
