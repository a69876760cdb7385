package topology

import (
	"database/sql/driver"
	"math"
	"regexp"
	"strconv"
	"strings"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/layout"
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

func nameKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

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

// Level is a rank in tenths, from 0 for what lies outside the network to 999.
type Level int16

// NoLevel is the level of a node that has not been classified.
const NoLevel Level = -1

var roles = []string{"external", "core", "aggregation", "access", "edge"}

// Role names the level's whole part.
func (l Level) Role() string {
	if l == NoLevel {
		return ""
	}
	return roles[min(int(l/10), len(roles)-1)]
}

// MarshalJSON implements json.Marshaler.
func (l Level) MarshalJSON() ([]byte, error) {
	if l == NoLevel {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(l)/10, 'f', -1, 64), nil
}

// Value implements driver.Valuer.
func (l Level) Value() (driver.Value, error) { return int64(l), nil }

// ParseLevel reads a number from 0 to 99.9.
func ParseLevel(text string) (Level, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if tenths := math.Round(n * 10); err == nil && n >= 0 && tenths <= 999 {
		return Level(tenths), nil
	}
	return NoLevel, fault.Invalid("level_invalid", "%q is not a level.", clip.Brief(text)).
		Hint("Give a number from 0 to 99.9: 0 is external, 1 core, 2 aggregation, 3 access, and 4 and up edge.")
}

var roleLevels = map[string]Level{
	"external": 0, "core": 10, "aggregation": 20, "agg": 20, "aggregate": 20, "access": 30, "edge": 40, "cpe": 40, "unknown": NoLevel,
}

// ParseRole returns the first level of a role.
func ParseRole(text string) (Level, error) {
	if level, ok := roleLevels[nameKey(text)]; ok {
		return level, nil
	}
	return NoLevel, fault.Invalid("role_invalid", "%q is not a role.", clip.Brief(text)).Hint("Choose from: %s.", strings.Join(roles, ", ")+", unknown")
}

// inventoryLevel reads the free text of an inventory's role column.
func inventoryLevel(role string) Level {
	switch role = nameKey(role); role {
	case "backbone", "spine", "核心":
		return 10
	case "distribution", "汇聚":
		return 20
	case "leaf", "tor", "接入":
		return 30
	}
	level, _ := ParseRole(role) // any other word gives no level
	return level
}

// Layer is a band of a drawing, from the top down.
type Layer int8

// The layers.
const (
	External Layer = iota
	Core
	Agg
	Access
	Other
)

func (l Layer) String() string { return [...]string{"external", "core", "agg", "access", "other"}[l] }

// Tier is the first tier of the layer.
func (l Layer) Tier() layout.Tier {
	return [...]layout.Tier{layout.External, layout.Core, layout.Aggregation, layout.Access, layout.NoTier}[l]
}

// MarshalText implements encoding.TextMarshaler.
func (l Layer) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// ParseLayers reads the names of layers, or of roles.
func ParseLayers(names []string) ([]Layer, error) {
	layers := []Layer{}
	for _, name := range names {
		level, ok := roleLevels[nameKey(name)]
		if nameKey(name) == Other.String() {
			level, ok = NoLevel, true
		}
		if !ok {
			return nil, fault.Invalid("invalid_argument", "%q is not a layer.", clip.Brief(name)).Hint("Choose from: %s.", "external, core, agg, access, other")
		}
		layers = append(layers, (&Node{Level: level}).Layer())
	}
	return layers, nil
}

// RoleOf is the role that a map shows for a device outside the fabric: by the word that a file gives for
// it, or else by a token in its name. It is empty if neither tells.
func RoleOf(name, word string) string {
	n := Node{Level: inventoryLevel(word), key: nameKey(name)}
	if layer := n.Layer(); n.Level == NoLevel && layer != Other {
		return roles[layer]
	}
	return n.Role()
}

// TierOf is the tier of a role that RoleOf gave.
func TierOf(role string) layout.Tier { return (&Node{Level: inventoryLevel(role)}).Tier() }
