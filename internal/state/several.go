package state

import (
	"context"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Several reads the present rows of some tables on a few hundred devices at most, and gives fn each with its places in
// the two lists. A device's tables are stored side by side, so one query for all costs less than one for each.
func (s *Store) Several(ctx context.Context, tables []*parse.Table, devices []*inventory.Device, fn func(table, device int, r Reading[parse.Row])) error {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name
	}
	var w db.Where
	among(&w, devices)
	db.In(&w, "tbl", names)
	rows := make([]head, 0, len(tables)*len(devices))
	err := s.db.Select(ctx, &rows, `SELECT tbl, device_id, attempted_at, failure, collected_at, changed_at, row_count, content FROM state_tables`+w.SQL(), w.Args...)
	if err != nil {
		return err
	}
	heads := make(map[[2]string]*head, len(rows))
	for i := range rows {
		heads[[2]string{rows[i].DeviceID, rows[i].Table}] = &rows[i]
	}
	for device, d := range devices {
		for table, t := range tables {
			var content sheet
			m, err := s.moment(ctx, d, t, Query{}, heads[[2]string{d.ID, t.Name}], nil)
			if err == nil && m.Known() {
				content, err = unpackSheet(t, m.head.Content)
			}
			if err != nil {
				return err
			}
			fn(table, device, Reading[parse.Row]{m.Status, decode[parse.Row](t, content)})
		}
	}
	return nil
}
