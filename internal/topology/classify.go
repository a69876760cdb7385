package topology

import (
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"netx/internal/clip"
	"netx/internal/fault"
)

const maxPattern = 512

// Pattern is a regular expression over a field of the nodes: name, ip or name_ip. It is unanchored and ignores case.
type Pattern struct {
	re    *regexp.Regexp
	field string
}

// ParsePattern compiles a pattern.
func ParsePattern(text, field string) (Pattern, error) {
	if strings.TrimSpace(text) == "" {
		return Pattern{}, fault.Invalid("pattern_required", "The pattern is empty.").Hint("Give a regular expression of at most %d characters, in RE2 syntax, such as ^core-.", maxPattern)
	}
	re, err := regexp.Compile("(?i)" + text)
	if err != nil || utf8.RuneCountInString(text) > maxPattern {
		return Pattern{}, fault.Invalid("pattern_invalid", "%q can't be used as a pattern.", clip.Brief(text)).
			Hint("Give a regular expression of at most %d characters, in RE2 syntax, such as ^core-.", maxPattern)
	}
	return Pattern{re, field}, nil
}

func (p Pattern) subject(n *Node) string {
	switch p.field {
	case "ip":
		return n.IP
	case "name_ip":
		return n.Name + " " + n.IP
	}
	return n.Name
}

// Of returns the nodes that match.
func (p Pattern) Of(nodes []*Node) []*Node {
	var matched []*Node
	for _, n := range nodes {
		if p.re.MatchString(p.subject(n)) {
			matched = append(matched, n)
		}
	}
	return matched
}

// Tags are a level and a region to set by hand. What is nil stays as it is; NoLevel and an empty region clear.
type Tags struct {
	Level    *Level
	RegionID *string
}

// Tag sets tags on nodes, and returns the nodes as they then are, and how many changed.
func (s *Store) Tag(ctx context.Context, nodes []*Node, tags Tags, dryRun bool) (tagged []*Node, updated int, err error) {
	if tags.Level == nil && tags.RegionID == nil {
		return nil, 0, fault.Invalid("level_or_region_required", "There is nothing to set.").Hint("Give level, role, region_folder_id or clear_region.")
	}
	err = s.change(ctx, func(w *writer) error {
		for _, n := range nodes {
			if n = w.node(n.ID); n == nil {
				continue
			}
			next := *n
			if tags.Level != nil {
				next.Level, next.LevelSource = *tags.Level, ByHand
			}
			if tags.RegionID != nil {
				next.RegionID, next.RegionSource = *tags.RegionID, ByHand
			}
			if _, changed := w.setNode(next); changed {
				updated++
			}
			tagged = append(tagged, &next)
		}
		if dryRun {
			return errUnchanged
		}
		return nil
	})
	return tagged, updated, err
}
