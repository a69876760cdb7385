package state

import (
	"context"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// EarlierSamples gives, by device id, a table's keys and samples at the collection before the last. It leaves out a
// device that has none kept. It costs one query, where reading with Query.Previous costs several for each device.
func (s *Store) EarlierSamples(ctx context.Context, t *parse.Table, devices []*inventory.Device) (map[string][]parse.Row, error) {
	var w db.Where
	w.Add("tbl = ?", t.Name)
	among(&w, devices)
	var heads []head
	err := s.db.Select(ctx, &heads, `SELECT device_id, (SELECT content FROM state_samples s
		WHERE s.device_id = h.device_id AND s.tbl = h.tbl AND s.at < h.collected_at ORDER BY s.at DESC LIMIT 1) AS content
		FROM state_tables h`+w.SQL(), w.Args...)
	rows := make(map[string][]parse.Row, len(heads))
	for _, h := range heads {
		if len(h.Content) > 0 && err == nil {
			var text string
			if text, err = unpack(h.Content); err == nil {
				rows[h.DeviceID] = decode[parse.Row](t, sheet(text))
			}
		}
	}
	return rows, err
}
