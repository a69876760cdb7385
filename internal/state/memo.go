package state

import (
	"sync"

	"netx/internal/inventory"
	"netx/internal/parse"
)

// memo is what has been read of the whole fleet's statuses since the store last changed. Most answers about the
// network need them all, to say what they cover.
type memo struct {
	mu    sync.Mutex
	heads map[headKey]*head // nil for a table that is known to have no row

	summing   sync.Mutex
	fleet     *inventory.Fleet // that freshness is of
	freshness []Freshness
}

type headKey struct {
	table    *parse.Table
	deviceID string
}

type headReader = func([]*inventory.Device) (map[string]*head, error)

// remembering returns a reader that asks read only about the devices that nobody has asked about.
func (m *memo) remembering(t *parse.Table, read headReader) headReader {
	return func(devices []*inventory.Device) (map[string]*head, error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		heads := make(map[string]*head, len(devices))
		var unread []*inventory.Device
		for _, d := range devices {
			h, known := m.heads[headKey{t, d.ID}]
			if heads[d.ID] = h; !known {
				unread = append(unread, d)
			}
		}
		if unread == nil {
			return heads, nil
		}
		found, err := read(unread)
		if err != nil {
			return nil, err
		}
		for _, d := range unread {
			heads[d.ID], m.heads[headKey{t, d.ID}] = found[d.ID], found[d.ID]
		}
		return heads, nil
	}
}
