package topology

import (
	"database/sql/driver"
	"regexp"
	"strconv"

	"netx/internal/layout"
	"netx/internal/linkfile"
)

// ID is a node's id. Ids are small, start at 1 and are never used again, so they can index a slice of Graph.Size.
type ID int32

const idPrefix = "fn_"

func (id ID) String() string { return idPrefix + strconv.Itoa(int(id)) }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// Value implements driver.Valuer.
func (id ID) Value() (driver.Value, error) { return int64(id), nil }

// Origin is who set a node's level or region.
type Origin string

// The origins. Each gives way to those after it.
const (
	ByNMS       Origin = "ume"
	ByFile      Origin = "file"
	ByInventory Origin = "inventory"
	ByRule      Origin = "rule"
	ByHand      Origin = "manual"
)

// Node is a device of the fabric. Those of a Graph are shared and must not be changed.
type Node struct {
	ID           ID     `db:"id"`
	Name         string `db:"name"`
	Hostname     string `db:"hostname"` // what it calls itself, in lower case, where that is not its name
	IP           string `db:"ip"`
	Vendor       string `db:"vendor"`
	Platform     string `db:"platform"`
	Area         string `db:"area"`      // its site, as an inventory names it
	DeviceID     string `db:"device_id"` // in the inventory; empty if netx can't log in to it
	NMSID        string `db:"nms_id"`    // in the management system
	Level        Level  `db:"level"`
	LevelSource  Origin `db:"level_source"`
	RegionID     string `db:"region_id"` // a folder
	RegionSource Origin `db:"region_source"`
	Gone         bool   `db:"gone"`

	key string // the name in lower case
}

func nameKey(name string) string { return linkfile.Key(name) }

// Site is the same for nodes that stand together: their area, else their region's id, else empty.
func (n *Node) Site() string {
	if n.Area != "" {
		return n.Area
	}
	return n.RegionID
}

// LinkStatus says which inventories know the node: managed, ume, both or orphaned.
func (n *Node) LinkStatus() string {
	switch {
	case n.DeviceID != "" && n.NMSID != "":
		return "both"
	case n.DeviceID != "":
		return "managed"
	case n.NMSID != "":
		return "ume"
	}
	return "orphaned"
}

// Role is external, core, aggregation, access or edge, or empty for a node with no level.
func (n *Node) Role() string { return n.Level.Role() }

var nameToken = regexp.MustCompile(`-(cn|an|en)\d*-`)

// Layer follows from the node's level, or else from a token in its name.
func (n *Node) Layer() Layer {
	if n.Level != NoLevel {
		return min(Layer(n.Level/10), Access)
	}
	if token := nameToken.FindStringSubmatch(n.key); token != nil {
		return map[string]Layer{"cn": Core, "an": Agg, "en": Access}[token[1]]
	}
	return Other
}

// Tier is where the node stands in a drawing: by its level, or else by a token in its name.
func (n *Node) Tier() layout.Tier {
	if n.Level != NoLevel {
		return layout.External + layout.Tier(n.Level)
	}
	return n.Layer().Tier()
}
