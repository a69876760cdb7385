package state

import (
	"context"

	"netx/internal/db"
	"netx/internal/parse"
)

// Freshness is how current one table is across the inventory.
type Freshness struct {
	Table     string  `db:"tbl"`
	Collected int     `db:"collected"` // devices that have rows of it
	Failing   int     `db:"failing"`   // devices whose last attempt failed
	Oldest    db.Time `db:"oldest"`    // the last success of the device that has waited longest; zero if there is none
}

// Freshness sums up each table that was ever attempted, leaving out the devices that it doesn't apply to.
func (s *Store) Freshness(ctx context.Context) (tables []Freshness, err error) {
	err = s.db.Select(ctx, &tables, `SELECT tbl, COUNT(NULLIF(collected_at, 0)) AS collected, COUNT(NULLIF(failing_since, 0)) AS failing,
		COALESCE(MIN(NULLIF(collected_at, 0)), 0) AS oldest FROM state_tables
		WHERE device_id IN (SELECT id FROM devices) AND failure NOT LIKE ? GROUP BY tbl ORDER BY tbl`, `%"`+parse.Unsupported+`"%`)
	return tables, err
}
