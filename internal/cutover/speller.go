package cutover

import (
	"slices"
	"strings"

	"netx/internal/parse"
)

// A speller gives every spelling of one device's port the same key. It is not safe for concurrent use.
type speller struct {
	rules []PortRule
	keys  map[string]string
}

func (p *Plan) speller(m Member) *speller {
	rules := slices.DeleteFunc(slices.Clone(p.Template.PortRules), func(r PortRule) bool {
		return r.Side == "before" && !m.Old || r.Side == "after" && !m.New || !strings.Contains(m.Platform, strings.ToLower(r.Vendor))
	})
	slices.SortStableFunc(rules, func(a, b PortRule) int { return len(b.From) - len(a.From) })
	return &speller{rules, map[string]string{}}
}

// fork gives a speller for another goroutine.
func (s *speller) fork() *speller { return &speller{s.rules, map[string]string{}} }

func (s *speller) key(name string) string {
	key, known := s.keys[name]
	if known {
		return key
	}
	key = strings.ReplaceAll(name, " ", "")
	for _, r := range s.rules {
		if n := len(r.From); len(key) > n && strings.EqualFold(key[:n], r.From) && strings.ContainsRune("0123456789-/", rune(key[n])) {
			key = r.To + key[n:]
			break
		}
	}
	key = strings.TrimSuffix(parse.PortKey(key), ".0") // unit 0 of Junos is what others call the port itself
	s.keys[name] = key
	return key
}

// nearest finds a port in a map, or else its longest parent there, and returns what follows the parent.
func nearest[T any](ports map[string]T, key string) (found T, suffix string, ok bool) {
	for end := len(key); end > 0; end = strings.LastIndexByte(key[:end], '.') {
		if found, ok = ports[key[:end]]; ok {
			return found, key[end:], true
		}
	}
	return found, "", false
}
