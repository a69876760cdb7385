package topology

import (
	"database/sql/driver"
	"math"
	"strconv"
	"strings"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/layout"
)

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
