package insight

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/topology"
)

// address is one that a router's interface has.
type address struct {
	netip.Prefix // with its host bits
	deviceID     string
	port, vrf    string
	down         bool
}

// interfaces is what is kept of one device's table.
type interfaces struct {
	changedAt db.Time
	addresses []*address
	members   map[string][]string // the port keys of each bundle, by its key
}

// addressBook says who has which address. It never changes.
type addressBook struct {
	devices map[string]*interfaces
	owners  map[netip.Addr][]*address
}

// addressCache keeps the book, and reads again only the devices whose interfaces have changed.
type addressCache struct {
	mu   sync.Mutex
	book *addressBook
}

func (c *addressCache) get(ctx context.Context, store *state.Store, fleet *inventory.Fleet) (*addressBook, error) {
	statuses, err := store.Statuses(ctx, parse.Interfaces, state.Query{Devices: fleet.Devices})
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	old, book := cmp.Or(c.book, noAddresses), &addressBook{devices: map[string]*interfaces{}, owners: map[netip.Addr][]*address{}}
	var changed []*inventory.Device
	for _, s := range statuses {
		if kept := old.devices[s.Device.ID]; kept != nil && kept.changedAt == s.ChangedAt {
			book.devices[s.Device.ID] = kept
		} else if s.Known() {
			changed = append(changed, s.Device)
		}
	}
	if changed == nil && len(book.devices) == len(old.devices) {
		return old, nil
	}
	err = store.Each(ctx, parse.Interfaces, state.Query{Devices: changed}, func(r state.Reading[parse.Row]) error {
		book.devices[r.Device.ID] = interfacesOf(r)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, d := range fleet.Devices {
		for _, a := range book.of(d.ID).addresses {
			book.owners[a.Addr()] = append(book.owners[a.Addr()], a)
		}
	}
	c.book = book
	return book, nil
}

// interfacesOf clones its texts, which would otherwise keep the whole table in memory.
func interfacesOf(r state.Reading[parse.Row]) *interfaces {
	kept := &interfaces{changedAt: r.ChangedAt, members: map[string][]string{}}
	for _, i := range parse.As[*parse.Interface](r.Rows) {
		if i.Bundle != "" {
			bundle := strings.Clone(physical(i.Bundle))
			kept.members[bundle] = append(kept.members[bundle], strings.Clone(physical(i.Name)))
		}
		for _, text := range i.Addresses {
			if p, ok := prefixOf(text); ok && !p.Addr().IsLinkLocalUnicast() && !p.Addr().IsLoopback() {
				kept.addresses = append(kept.addresses, &address{p, r.Device.ID, strings.Clone(i.Name), strings.Clone(cmp.Or(i.VRF, parse.DefaultVRF)), i.Oper == parse.Down || i.Admin == parse.Down})
			}
		}
	}
	return kept
}

var noAddresses, noInterfaces = &addressBook{}, &interfaces{}

func (b *addressBook) of(deviceID string) *interfaces {
	return cmp.Or(b.devices[deviceID], noInterfaces)
}

// facing is the device's address on the narrowest subnet that holds another address, or nil. An empty vrf is any.
func (i *interfaces) facing(other netip.Addr, vrf string) (best *address) {
	for _, a := range i.addresses {
		if a.Contains(other) && (vrf == "" || a.vrf == vrf) && (best == nil || a.Bits() > best.Bits()) {
			best = a
		}
	}
	return best
}

// prefixOf reads a prefix, or an address as the prefix of just itself.
func prefixOf(text string) (netip.Prefix, bool) {
	if a, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(a.Unmap(), a.Unmap().BitLen()), true
	}
	p, err := netip.ParsePrefix(text)
	return p, err == nil
}

// physical is the key of the port that an interface is on.
func physical(name string) string { return parse.PortKey(parse.ParentPort(name)) }

// cables returns the edges on a node's port, on the port of its sub-interface, or on the members of its bundle.
func (w network) cables(n *topology.Node, port string) (edges []*topology.Edge) {
	if n == nil || port == "" {
		return nil
	}
	exact := parse.PortKey(port)
	key := exact
	if parent := parse.ParentPort(port); parent != port {
		key = parse.PortKey(parent)
	}
	members := w.book.of(n.DeviceID).members[key]
	for e := range w.g.EdgesAt(n.ID) {
		if own := e.Port(n.ID).Key; own == exact {
			return []*topology.Edge{e}
		} else if strings.TrimSuffix(own, ".0") == key || slices.Contains(members, own) {
			edges = append(edges, e)
		}
	}
	return edges
}

// ownerOf is the only device that has an address, or nil.
func (w network) ownerOf(a netip.Addr) *topology.Node {
	owners := w.book.owners[a]
	if len(owners) == 0 {
		return w.g.Lookup(a.String())
	}
	if slices.ContainsFunc(owners, func(o *address) bool { return o.deviceID != owners[0].deviceID }) {
		return nil
	}
	return w.g.OfDevice(owners[0].deviceID)
}
