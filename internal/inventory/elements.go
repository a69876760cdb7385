package inventory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
)

// elementsTopic is bumped by every change to the NMS's inventory.
const elementsTopic = "nes"

// Element is a device as a network management system (NMS) lists it.
type Element struct {
	ID, Name, Address, Vendor, Type string
	DeviceID                        string // of the device that it is, by name or address
}

// derivedID is the id of the device that a profile makes of it. Its history so outlasts a spell out of the inventory.
func (e Element) derivedID() string {
	sum := sha256.Sum256([]byte(e.ID))
	return hex.EncodeToString(sum[:8])
}

// Follow keeps the profiles' devices in step with an NMS's inventory. Call it while netx is wired.
func (s *Store) Follow(elements func(context.Context) ([]Element, error)) {
	s.elements = elements
	s.followed = db.NewCached(s.db, elementsTopic, func(ctx context.Context) (struct{}, error) { return struct{}{}, s.follow(ctx) })
}

func (s *Store) listElements(ctx context.Context) ([]Element, error) {
	if s.elements == nil {
		return nil, nil
	}
	return s.elements(ctx)
}

// follow writes only if something differs, since a write to the devices makes the NMS's inventory change in turn.
func (s *Store) follow(ctx context.Context) error {
	profiles, err := s.profiles(ctx, s.db)
	if err != nil || len(profiles) == 0 {
		return err
	}
	elements, err := s.elements(ctx)
	if err != nil {
		return err
	}
	fleet, err := s.fleet.Get(ctx)
	if err != nil {
		return err
	}
	if plan := planDerived(fleet, profiles, elements, ""); plan.put != nil || plan.gone != nil {
		_, err = s.changeProfiles(ctx, "", func(*db.Tx, []*profile) error { return nil })
	}
	return err
}

// A derivation is what it takes for the profiles' devices to agree with the elements.
type derivation struct {
	put       []derived
	gone      []*Device
	unchanged int
}

type derived struct {
	*Device
	secrets secrets
}

// planDerived rewrites every device of the profile named changed.
func planDerived(fleet *Fleet, profiles []*profile, elements []Element, changed string) (plan derivation) {
	own := func(d *Device) bool { return d != nil && d.Profile == "" }
	namesakes := map[string]int{}
	for _, e := range elements {
		namesakes[strings.ToLower(e.Name)]++
	}
	kept, hosts, names := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, e := range elements {
		address, err := netip.ParseAddr(e.Address) // never a name, which could be made to resolve anywhere
		address = address.Unmap()
		id, host := e.derivedID(), address.String()
		if err != nil || hosts[host] || own(fleet.byID[e.DeviceID]) || own(fleet.byID[id]) || slices.ContainsFunc(fleet.byHost[host], own) || profiles == nil {
			continue
		}
		p := slices.MaxFunc(profiles, func(a, b *profile) int { return a.fit(e, address) - b.fit(e, address) })
		if p.fit(e, address) == 0 {
			continue
		}
		name := e.Name
		if key := strings.ToLower(name); name != "" && (namesakes[key] > 1 || own(fleet.byName[key])) {
			name += "-" + host
		}
		if checkTexts(&Device{Name: name}) != nil || names[strings.ToLower(name)] || own(fleet.byName[strings.ToLower(name)]) {
			name = "ne-" + id
		}
		if key := strings.ToLower(name); names[key] || own(fleet.byName[key]) {
			continue
		}
		kept[id], hosts[host], names[strings.ToLower(name)] = true, true, true
		if old := fleet.byID[id]; old != nil && old.Name == name && old.Host == host && old.Profile == p.Name && p.Name != changed {
			plan.unchanged++
			continue
		}
		d, sec, _ := p.device(name, host) // the name, the host and the profile are all checked
		d.ID = id
		plan.put = append(plan.put, derived{d, sec})
	}
	for _, d := range fleet.Devices {
		if !own(d) && !kept[d.ID] {
			plan.gone = append(plan.gone, d)
		}
	}
	return plan
}

func (w *writer) derive(ctx context.Context, plan derivation) (err error) {
	run := func(query, id string) {
		if err == nil {
			_, err = w.tx.Exec(ctx, query, id)
		}
	}
	for _, d := range plan.gone {
		run(`DELETE FROM devices WHERE id = ?`, d.ID)
	}
	w.Removed, w.Unchanged = len(plan.gone), plan.unchanged
	for _, d := range plan.put {
		if old := w.fleet.byID[d.ID]; old == nil {
			d.CreatedAt = db.Now()
			w.Added++
		} else {
			d.CreatedAt = old.CreatedAt
			w.Updated++
			run(`UPDATE devices SET name_key = ' ' || id WHERE id = ?`, d.ID) // another may be about to take its name
			run(`DELETE FROM contacts WHERE device_id = ?`, d.ID)
		}
		err = cmp.Or(err, w.put(d.Device, d.secrets))
	}
	return err
}

// of returns the device that an element is, or nil.
func (f *Fleet) of(e Element) *Device { return cmp.Or(f.byID[e.derivedID()], f.byID[e.DeviceID]) }

// Resolve is Fleet.Find that also takes an element's id, name or address.
func (s *Store) Resolve(ctx context.Context, fleet *Fleet, ref string) (*Device, error) {
	d, miss := fleet.Find(ref)
	if !fault.Is(miss, "managed_ne_not_found") {
		return d, miss
	}
	elements, err := s.listElements(ctx)
	if err != nil {
		return nil, err
	}
	ref = strings.TrimSpace(ref)
	named := slices.DeleteFunc(elements, func(e Element) bool {
		return ref == "" || !strings.EqualFold(e.ID, ref) && !strings.EqualFold(e.Name, ref) && e.Address != ref
	})
	if len(named) != 1 {
		return nil, miss
	}
	if d := fleet.of(named[0]); d != nil {
		return d, nil
	}
	return nil, fault.Conflict("cli_profile_not_ready", "The NMS lists %q at %q, but netx has no login for it.", cmp.Or(named[0].Name, named[0].ID), named[0].Address).
		Hint("An admin adds the device, or a login profile whose ranges hold its address, with `netx profile set`.")
}

// Listing is a device with a login of its own, or else an element and, if a profile reaches that, its device.
type Listing struct {
	Device  *Device
	Element *Element
}

// Managed reports whether it is a device with a login of its own.
func (l Listing) Managed() bool { return l.Element == nil }

// Listings returns the devices with their own logins, and then the other elements, that hold a keyword.
func (s *Store) Listings(ctx context.Context, keyword string) ([]Listing, error) {
	devices, err := s.Search(ctx, Query{Keyword: keyword})
	if err != nil {
		return nil, err
	}
	var listings []Listing
	for _, d := range devices {
		if d.Profile == "" {
			listings = append(listings, Listing{Device: d})
		}
	}
	fleet, err := s.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	elements, err := s.listElements(ctx)
	keyword = strings.ToLower(strings.TrimSpace(keyword))
	for _, e := range elements {
		text := strings.ToLower(strings.Join([]string{e.ID, e.Name, e.Address, e.Vendor, e.Type}, "\n"))
		if d := fleet.of(e); (d == nil || d.Profile != "") && strings.Contains(text, keyword) {
			listings = append(listings, Listing{d, &e})
		}
	}
	return listings, err
}
