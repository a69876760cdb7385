package insight

import (
	"cmp"
	"strings"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/state"
	"netx/tools"
)

// Coverage is state.Coverage on the wire: how old an answer's data is, and whom it leaves out.
type Coverage struct {
	Devices     int     `json:"devices"`
	Current     int     `json:"current"`
	Stale       int     `json:"stale,omitempty"`
	Unknown     int     `json:"unknown,omitempty"`
	Unsupported int     `json:"unsupported,omitempty"`
	Oldest      db.Time `json:"oldest_collected_at"`
	Newest      db.Time `json:"newest_collected_at"`
	MaxAge      *int    `json:"max_age_s,omitempty"`
	Warning     string  `json:"warning,omitempty"`
	Gaps        []gap   `json:"gaps,omitempty"`
}

type gap struct {
	Status string `json:"status"`
	Table  string `json:"table"` // of the first device, as is the detail
	tools.Problem
	Names
}

// Names is some devices, of which only the first few are named.
type Names struct {
	Count   int      `json:"count"`
	Devices []string `json:"devices,omitempty"`
}

const namedBytes = 250

func namesOf(devices []*inventory.Device) Names {
	n, left := Names{Count: len(devices)}, namedBytes
	for _, d := range devices {
		if left -= len(d.Name) + len(`"",`); left < 0 && n.Devices != nil {
			break
		}
		n.Devices = append(n.Devices, d.Name)
	}
	return n
}

const (
	explainedGaps = 3
	namedGaps     = 6
	oldAfter      = 3600 // seconds
)

// Cover describes coverage as of a time, which is zero for now.
func Cover(call *tools.Call, c *state.Coverage, at db.Time) Coverage {
	out := Coverage{Current: c.Count(state.Current), Stale: c.Count(state.Stale), Unknown: c.Count(state.Unknown),
		Unsupported: c.Count(state.Inapplicable), Oldest: c.Oldest, Newest: c.Newest}
	out.Devices = out.Current + out.Stale + out.Unknown + out.Unsupported
	if c.Oldest != 0 {
		out.MaxAge = new(age(c.Oldest, at))
	}
	if out.Stale+out.Unknown > 0 || out.Current == 0 {
		out.Warning = call.T(i18n.M("Only %d of %d devices have current data. Don't take the others to be fine.", out.Current, out.Devices))
	}
	if out.MaxAge != nil && *out.MaxAge >= oldAfter { // collection is off by default, so the last one may be weeks ago
		out.Warning = strings.TrimSpace(out.Warning + " " + call.T(i18n.M("Some of this data is %d h old, and says nothing of what happened since it was collected.", *out.MaxAge/3600)))
	}
	for i, g := range c.Gaps() {
		devices := make([]*inventory.Device, len(g.Statuses))
		for i, s := range g.Statuses {
			devices[i] = s.Device
		}
		wire := gap{g.Standing.String(), g.Statuses[0].Table.Name, tools.Describe(g.Failure, call.Lang), namesOf(devices)}
		if i >= explainedGaps {
			wire.Detail, wire.Hint = "", ""
		}
		if i >= namedGaps {
			wire.Devices = nil
		}
		out.Gaps = append(out.Gaps, wire)
	}
	return out
}

func age(collected, at db.Time) int {
	return max(int(cmp.Or(at, db.Now()).Sub(collected).Seconds()), 0)
}

// staleness marks an item whose device failed its last collection.
type staleness struct {
	Stale       bool    `json:"stale,omitempty"`
	CollectedAt db.Time `json:"collected_at,omitzero"`
	Age         *int    `json:"data_age_s,omitempty"`
}

func stalenessOf(s state.Status, at db.Time) staleness {
	if s.OK() {
		return staleness{}
	}
	return staleness{true, s.CollectedAt, new(age(s.CollectedAt, at))}
}
