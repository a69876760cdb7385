package state

import (
	"cmp"
	"context"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Standing is how far an answer can be relied on for one device. A higher one is worse.
type Standing uint8

// The standings.
const (
	Inapplicable Standing = iota + 1 // the device doesn't have the table
	Current                          // the last attempt succeeded
	Stale                            // it failed, and the rows are from an earlier one
	Unknown
)

func (s Standing) String() string {
	return [...]string{"", "unsupported", "current", "stale", "unknown"}[s]
}

// Standing sums a status up.
func (s Status) Standing() Standing {
	switch {
	case s.OK():
		return Current
	case s.Known():
		return Stale
	case s.Unsupported():
		return Inapplicable
	}
	return Unknown
}

// Coverage gathers what an answer rests on. A device counts once, by the worst of its tables.
type Coverage struct {
	Oldest, Newest db.Time // of the collections that gave rows
	worst          map[*inventory.Device]Status
	devices        []*inventory.Device
}

// Add counts a status.
func (c *Coverage) Add(s Status) {
	if c.worst == nil {
		c.worst = map[*inventory.Device]Status{}
	}
	old, seen := c.worst[s.Device]
	if !seen {
		c.devices = append(c.devices, s.Device)
	}
	if !seen || s.Standing() > old.Standing() {
		c.worst[s.Device] = s
	}
	if s.Known() {
		c.Oldest, c.Newest = min(cmp.Or(c.Oldest, s.CollectedAt), s.CollectedAt), max(c.Newest, s.CollectedAt)
	}
}

// Count is how many devices have a standing.
func (c *Coverage) Count(standing Standing) (n int) {
	for _, s := range c.worst {
		if s.Standing() == standing {
			n++
		}
	}
	return n
}

// Gap is the devices that fall short in the same way.
type Gap struct {
	Standing Standing
	Failure  *fault.Error // the first device's
	Statuses []Status
}

// Gaps groups the devices that are not current by standing and cause, the worst first.
func (c *Coverage) Gaps() []Gap {
	var gaps []Gap
	for _, d := range c.devices {
		s := c.worst[d]
		if s.OK() {
			continue
		}
		i := slices.IndexFunc(gaps, func(g Gap) bool { return g.Standing == s.Standing() && g.Failure.Code == s.Failure.Code })
		if i < 0 {
			i, gaps = len(gaps), append(gaps, Gap{Standing: s.Standing(), Failure: s.Failure})
		}
		gaps[i].Statuses = append(gaps[i].Statuses, s)
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Compare(b.Standing, a.Standing) })
	return gaps
}

// Freshness is how current one table is across the inventory.
type Freshness struct {
	Table     string  `db:"tbl"`
	Collected int     `db:"collected"` // devices that have rows of it
	Failing   int     `db:"failing"`   // devices whose last attempt failed
	Oldest    db.Time `db:"oldest"`    // the last success of the device that has waited longest; zero if there is none
}

// Freshness sums up each table that was ever attempted, leaving out the devices that it doesn't apply to.
func (s *Store) Freshness(ctx context.Context) (tables []Freshness, err error) {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	m, err := s.memo.Latest(ctx)
	if err != nil {
		return nil, err
	}
	m.summing.Lock()
	defer m.summing.Unlock()
	if m.fleet == fleet {
		return slices.Clone(m.freshness), nil
	}
	err = s.db.Select(ctx, &tables, `SELECT tbl, COUNT(NULLIF(collected_at, 0)) AS collected, COUNT(NULLIF(failing_since, 0)) AS failing,
		COALESCE(MIN(NULLIF(collected_at, 0)), 0) AS oldest FROM state_tables
		WHERE device_id IN (SELECT id FROM devices) AND failure NOT LIKE ? GROUP BY tbl ORDER BY tbl`, `%"`+parse.Unsupported+`"%`)
	if err == nil {
		m.fleet, m.freshness = fleet, slices.Clone(tables)
	}
	return tables, err
}
