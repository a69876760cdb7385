package inventory

import (
	"context"

	"netx/internal/db"
)

// Current reads every device, past the cache, for a transaction that must agree with the inventory.
func Current(ctx context.Context, r db.Reader) ([]*Device, error) {
	f, err := loadFleet(ctx, r)
	if err != nil {
		return nil, err
	}
	return f.Devices, nil
}

// Near suggests which of some things a name in lower case may have meant, as a miss among the devices does.
func Near[T any](key string, things []T, nameKey func(T) string) []T {
	stand, f := make([]Device, len(things)), Fleet{Devices: make([]*Device, len(things))}
	for i, thing := range things {
		stand[i], f.Devices[i] = Device{NameKey: nameKey(thing), Port: i}, &stand[i]
	}
	var near []T
	for _, d := range f.near(key) {
		near = append(near, things[d.Port])
	}
	return near
}
