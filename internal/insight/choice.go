package insight

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/internal/alarm"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/selector"
	"netx/internal/topology"
	"netx/rbac"
)

// choice is the devices that a selector chooses, among those of the fabric and those that only alarms have named.
type choice struct {
	all     bool
	names   map[string]bool
	origins []string // their alarm.Origin.Node
	devices []*inventory.Device
	unheard int // how many no alarm or event has named
}

func (c *choice) has(name string) bool { return c.all || c.names[name] }

// doubtUnheard keeps a lack of alarms on devices that have never reported from reading as their health.
func (q *inquiry) doubtUnheard(c *choice) {
	if c.unheard > 0 {
		q.doubt(alarm.Unheard(c.unheard, len(c.names)))
	}
}

// candidate lets a selector see a node, whether or not netx manages it.
type candidate struct {
	*topology.Node
	device *inventory.Device
}

// Values implements selector.Subject.
func (c candidate) Values(key selector.Key) []string {
	if c.device != nil {
		return c.device.Values(key)
	}
	return each(map[selector.Key][]string{selector.Name: {c.Name, c.IP, c.NMSID}, selector.Host: {c.IP}, selector.Platform: {c.Platform},
		selector.Vendor: {c.Vendor}, selector.Area: {c.Area}, selector.Role: {c.Role()}}[key], strings.ToLower)
}

func (q *inquiry) choose(ctx context.Context, text string) (*choice, error) {
	if cmp.Or(strings.TrimSpace(text), "*") == "*" {
		return &choice{all: true, devices: q.fleet.Devices}, nil
	}
	s, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	candidates := each(q.g.Nodes, func(n *topology.Node) candidate { return candidate{n, q.device(n)} })
	origins := map[*topology.Node][]string{}
	if q.Scopes.Has(rbac.AlarmsRead) {
		named, err := q.Alarms.Origins(ctx)
		if err != nil {
			return nil, err
		}
		for _, o := range named {
			n := q.nodeOf(&o)
			if origins[n] = append(origins[n], o.Node); n.ID == 0 {
				candidates = append(candidates, candidate{Node: n})
			}
		}
	}
	for _, t := range s.Terms {
		plain := t.Key == selector.Name && !t.IsGlob()
		if plain && q.g.Lookup(t.Pattern) != nil || slices.ContainsFunc(candidates, func(c candidate) bool { return t.Matches(c) }) {
			continue
		}
		if plain {
			_, err := q.g.Find(t.Pattern)
			return nil, err
		}
		return nil, fault.NotFound("selector_matches_nothing", "No device fits the term %q.", brief(t.Text)).Hint("Search the devices with listManagedNe or `netx device list`.")
	}
	chosen := &choice{names: map[string]bool{}}
	for _, c := range candidates {
		if !s.Matches(c) {
			continue
		}
		if origins[c.Node] == nil {
			chosen.unheard++
		}
		if chosen.names[c.Name], chosen.origins = true, append(chosen.origins, origins[c.Node]...); c.device != nil {
			chosen.devices = append(chosen.devices, c.device)
		}
	}
	if len(chosen.names) == 0 {
		return nil, fault.NotFound("selector_matches_nothing", "No device fits every term of the selector.").
			Hint("Names and globs are alternatives, and each key narrows them. Drop a term.")
	}
	return chosen, nil
}
