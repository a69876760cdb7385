package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/selector"
	"netx/rbac"
)

// Fleet is the devices of one moment. It never changes.
type Fleet struct {
	Devices []*Device // by name
	byID    map[string]*Device
	byName  map[string]*Device
	byHost  map[string][]*Device
}

func loadFleet(ctx context.Context, r db.Reader) (*Fleet, error) {
	var devices []*Device
	if err := r.Select(ctx, &devices, `SELECT * FROM devices ORDER BY name_key`); err != nil {
		return nil, err
	}
	return newFleet(devices), nil
}

func newFleet(devices []*Device) *Fleet {
	n := len(devices)
	f := &Fleet{devices, make(map[string]*Device, n), make(map[string]*Device, n), make(map[string][]*Device, n)}
	for _, d := range devices {
		f.byID[d.ID], f.byName[d.NameKey] = d, d
		f.byHost[d.Host] = append(f.byHost[d.Host], d)
	}
	return f
}

// Within returns the part of the fleet that a key's limit reaches.
func (f *Fleet) Within(s selector.Selector) *Fleet {
	if len(s.Terms) == 0 {
		return f
	}
	return newFleet(slices.DeleteFunc(slices.Clone(f.Devices), func(d *Device) bool { return !d.Within(s) }))
}

func (f *Fleet) matching(s selector.Selector) []*Device {
	var chosen []*Device
	for _, d := range f.Devices {
		if s.Matches(d) {
			chosen = append(chosen, d)
		}
	}
	return chosen
}

// Candidate is a device that the caller may have meant.
type Candidate struct {
	ID   string `json:"ne_id"`
	Name string `json:"name"`
	Host string `json:"ip_address"`
}

type candidates struct {
	Candidates []Candidate `json:"candidates,omitempty"`
}

// Scope is what a caller must hold to be told the candidates, and the hint that names them.
func (candidates) Scope() rbac.Scopes { return rbac.DevicesRead }

func withCandidates(e *fault.Error, devices []*Device) error {
	var extra candidates
	for _, d := range devices[:min(len(devices), 10)] {
		extra.Candidates = append(extra.Candidates, Candidate{d.ID, d.Name, d.Host})
	}
	return e.With(extra)
}

func (f *Fleet) lookup(ref string) []*Device {
	key := strings.ToLower(strings.TrimSpace(ref))
	if d := cmp.Or(f.byID[key], f.byName[key]); d != nil {
		return []*Device{d}
	}
	return f.byHost[canonicalHost(key)]
}

// Find returns the device with this id, name or address. A miss suggests near names.
func (f *Fleet) Find(ref string) (*Device, error) {
	switch found := f.lookup(ref); len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, f.miss(ref)
	default:
		return nil, withCandidates(fault.Invalid("managed_ne_ambiguous", "%d devices have the address %s.", len(found), ref).
			Hint("Use one of their names: %s.", names(found)), found)
	}
}

func (f *Fleet) miss(ref string) error {
	ref = clip.Runes(ref, maxName)
	miss := fault.NotFound("managed_ne_not_found", "No device has the id, name or address %q.", ref)
	if len(f.Devices) == 0 {
		return miss.Hint("There are no devices yet. An admin adds them with `netx import devices FILE`.")
	}
	if near := Near(strings.ToLower(strings.TrimSpace(ref)), f.Devices, func(d *Device) string { return d.NameKey }); len(near) > 0 {
		return withCandidates(miss.Hint("Did you mean %s?", names(near)), near)
	}
	return miss.Hint("Search the devices with listManagedNe or `netx device list`.")
}

func names(devices []*Device) string {
	var list []string
	for _, d := range devices[:min(len(devices), 5)] {
		list = append(list, d.Name)
	}
	return strings.Join(list, ", ")
}

// Select returns the devices that a selector chooses, by name. So that a slip never shrinks or widens a job,
// it is an error if a term fits no device, a named device is ruled out by another key, or none is left.
func (f *Fleet) Select(text string) ([]*Device, error) {
	s, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	for _, t := range s.Terms {
		if err := f.checkTerm(s, t); err != nil {
			return nil, err
		}
	}
	return f.some(s)
}

// Reselect is Select for a selector that passed it earlier, and was stored. A term may since have lost its devices.
func (f *Fleet) Reselect(text string) ([]*Device, error) {
	s, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	return f.some(s)
}

func (f *Fleet) some(s selector.Selector) ([]*Device, error) {
	chosen := f.matching(s)
	if len(chosen) == 0 {
		return nil, fault.NotFound("selector_matches_nothing", "No device fits every term of the selector.").
			Hint("Names and globs are alternatives, and each key narrows them. Drop a term.")
	}
	return chosen, nil
}

func (f *Fleet) checkTerm(s selector.Selector, t selector.Term) error {
	if t.Key != selector.Name || t.IsGlob() {
		if slices.ContainsFunc(f.Devices, func(d *Device) bool { return t.Matches(d) }) {
			return nil
		}
		return f.missTerm(t)
	}
	named := f.lookup(t.Pattern)
	if len(named) == 0 {
		return f.miss(t.Pattern)
	}
	if !t.Exclude && !slices.ContainsFunc(named, func(d *Device) bool { return s.Matches(d) }) {
		return fault.Invalid("invalid_selector", "The selector names %s, but its other terms rule that device out.", t.Text).
			Hint("Names and globs are alternatives, and each key narrows them. Drop a term.")
	}
	return nil
}

func (f *Fleet) missTerm(t selector.Term) error {
	miss := fault.NotFound("selector_matches_nothing", "No device fits the term %q.", clip.Runes(t.Text, maxName))
	var values []string
	if !t.IsGlob() {
		for _, d := range f.Devices {
			values = append(values, d.Values(t.Key)...)
		}
	}
	slices.Sort(values)
	if near := Near(t.Pattern, slices.Compact(values), strings.ToLower); len(near) > 0 {
		return withCandidates(miss.Hint("Did you mean %s?", strings.Join(near, ", ")), nil)
	}
	if t.Exclude {
		return miss.Hint("It would leave nothing out. Correct it, or drop it.")
	}
	return miss.Hint("Search the devices with listManagedNe or `netx device list`.")
}

// Query is a search of the devices. Empty fields match everything.
type Query struct {
	Selector string
	Keyword  string // in the id, name, address, platform, area, role, tags or remark, in any case
	Vendor   string // in the vendor's or the platform's name
	Status   Status
}

// Search returns the devices that fit a query, by name.
func (s *Store) Search(ctx context.Context, q Query) ([]*Device, error) {
	f, err := s.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	devices := f.Devices
	if q.Selector != "" {
		if devices, err = f.Select(q.Selector); err != nil {
			return nil, err
		}
	}
	keyword, vendor := strings.ToLower(strings.TrimSpace(q.Keyword)), strings.ToLower(strings.TrimSpace(q.Vendor))
	if keyword == "" && vendor == "" && q.Status == "" {
		return devices, nil
	}
	var contacts map[string]Contact
	if q.Status != "" {
		if contacts, err = s.Contacts(ctx, devices); err != nil {
			return nil, err
		}
	}
	holds := func(part string, texts ...string) bool {
		return part == "" || slices.ContainsFunc(texts, func(t string) bool { return strings.Contains(strings.ToLower(t), part) })
	}
	var found []*Device
	for _, d := range devices {
		if (d.ID == keyword || holds(keyword, d.NameKey, d.Host, d.PlatformID, d.Area, d.Role, d.Remark) || holds(keyword, d.Tags.V...)) &&
			(vendor == "" || holds(vendor, d.Platform().Vendor, d.PlatformID)) && (q.Status == "" || contacts[d.ID].Status() == q.Status) {
			found = append(found, d)
		}
	}
	return found, nil
}

// Current reads every device, past the cache, for a transaction that must agree with the inventory.
func Current(ctx context.Context, r db.Reader) ([]*Device, error) {
	f, err := loadFleet(ctx, r)
	if err != nil {
		return nil, err
	}
	return f.Devices, nil
}

// Near suggests which of some things a name in lower case may have meant: those whose names hold key, or begin it as
// a domain name's host, or are a slip away.
func Near[T any](key string, things []T, nameKey func(T) string) []T {
	const most = 5
	slips := 1 + min(len(key)/4, 2)
	byDistance := make([][]T, slips+1)
	for _, thing := range things {
		name, distance := nameKey(thing), 0
		if !strings.Contains(name, key) && !strings.HasPrefix(key, name+".") {
			if gap := len(key) - len(name); gap > slips || -gap > slips {
				continue
			}
			distance = levenshtein.ComputeDistance(key, name)
		}
		if distance <= slips && len(byDistance[distance]) < most {
			byDistance[distance] = append(byDistance[distance], thing)
		}
	}
	near := slices.Concat(byDistance...)
	return near[:min(len(near), most)]
}
