package feed

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"netx/internal/alarm"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/schedule"
	"netx/internal/state"
)

// sender is a managed device, or else an element that only the NMS lists.
type sender struct {
	device *inventory.Device
	neID   string
}

func (s sender) known() bool { return s != sender{} }

func (s sender) id() string {
	if s.device != nil {
		return s.device.ID
	}
	return s.neID
}

func (s sender) sign(r *alarm.Report) {
	if r.NEID = s.neID; s.device != nil {
		r.DeviceID = s.device.ID
	}
}

// book maps addresses and lower-case names to senders. What two of equal claim share maps to neither.
type book struct {
	byAddress map[netip.Addr]sender
	byName    map[string]sender

	fleet   *inventory.Fleet
	nes     *alarm.Directory
	learned *learned
}

func parseAddress(text string) (netip.Addr, bool) {
	text, _, _ = strings.Cut(text, "/")
	addr, err := netip.ParseAddr(text)
	return plain(addr), err == nil
}

func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

// named finds the sender that a relay or a monitor calls by a name or an address.
func (b *book) named(name string) sender {
	if addr, ok := parseAddress(name); ok {
		return b.byAddress[addr]
	}
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	if s, ok := b.byName[name]; ok {
		return s
	}
	short, _, _ := strings.Cut(name, ".")
	return b.byName[short]
}

// learned is the addresses that take long to find, by device id.
type learned struct{ resolved, ports map[string][]netip.Addr }

// Senders knows whose address is whose.
type Senders struct {
	inventory *inventory.Store
	alarms    *alarm.Store
	state     *state.Store
	log       *slog.Logger

	building sync.Mutex
	book     atomic.Pointer[book]
	learned  atomic.Pointer[learned]
	stale    atomic.Bool
}

// NewSenders returns senders that follow the inventories and the collected interfaces.
func NewSenders(devices *inventory.Store, alarms *alarm.Store, collected *state.Store, log *slog.Logger) *Senders {
	s := &Senders{inventory: devices, alarms: alarms, state: collected, log: log}
	s.book.Store(&book{})
	s.learned.Store(&learned{})
	collected.OnCollected(func(_ context.Context, all []state.Collected) error {
		if slices.ContainsFunc(all, func(c state.Collected) bool { return slices.Contains(c.Changed, parse.Interfaces) }) {
			s.stale.Store(true)
		}
		return nil
	})
	return s
}

// current returns the book as of now, or the last one while the database is away.
func (s *Senders) current(ctx context.Context) *book {
	s.building.Lock()
	defer s.building.Unlock()
	old := s.book.Load()
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return old
	}
	nes, err := s.alarms.Directory(ctx)
	if err != nil || old.fleet == fleet && old.nes == nes && old.learned == s.learned.Load() {
		return old
	}
	if old.fleet != nil && old.fleet != fleet {
		s.stale.Store(true)
	}
	b := newBook(fleet, nes, s.learned.Load())
	s.book.Store(b)
	return b
}

func newBook(fleet *inventory.Fleet, nes *alarm.Directory, l *learned) *book {
	b := &book{map[netip.Addr]sender{}, map[string]sender{}, fleet, nes, l}
	const login, listed, port = 0, 1, 2 // the strongest claim first
	addresses, names := map[netip.Addr]int{}, map[string]int{}
	add := func(rank int, who sender, texts ...string) {
		for _, text := range texts {
			if addr, ok := parseAddress(text); ok {
				claim(b.byAddress, addresses, addr, rank, who)
			} else if text != "" {
				claim(b.byName, names, strings.ToLower(text), rank, who)
			}
		}
	}
	managed := map[string]sender{}
	for _, d := range fleet.Devices {
		who := sender{device: d}
		managed[d.ID] = who
		add(login, who, d.Name, d.Host)
		if short, _, ok := strings.Cut(d.NameKey, "."); ok {
			add(port, who, short)
		}
		for _, addr := range l.resolved[d.ID] {
			claim(b.byAddress, addresses, addr, login, who)
		}
		for _, addr := range l.ports[d.ID] {
			claim(b.byAddress, addresses, addr, port, who)
		}
	}
	for _, ne := range nes.NEs {
		who, ok := managed[ne.DeviceID]
		if !ok {
			who = sender{neID: ne.ID}
		}
		add(listed, who, ne.IPAddress, ne.IPv6Address, ne.Loopback, ne.HostName, ne.UserLabel, ne.Name)
	}
	return b
}

func claim[K comparable](owners map[K]sender, ranks map[K]int, key K, rank int, who sender) {
	if held, ok := ranks[key]; !ok || rank < held {
		owners[key], ranks[key] = who, rank
	} else if rank == held && owners[key] != who {
		owners[key] = sender{}
	}
}

const (
	relearnEvery   = 5 * time.Minute
	resolveTimeout = 10 * time.Second
)

// Learn resolves the devices' host names and reads their ports' addresses, since routers mostly send from a loopback.
func (s *Senders) Learn(ctx context.Context) error {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	l := &learned{s.resolve(ctx, fleet.Devices), map[string][]netip.Addr{}}
	err = s.state.Each(ctx, parse.Interfaces, state.Query{Devices: fleet.Devices}, func(r state.Reading[parse.Row]) error {
		for _, row := range r.Rows {
			for _, text := range row.(*parse.Interface).Addresses {
				if addr, ok := parseAddress(text); ok && addr.IsGlobalUnicast() {
					l.ports[r.Device.ID] = append(l.ports[r.Device.ID], addr)
				}
			}
		}
		return nil
	})
	if err == nil {
		s.learned.Store(l)
		s.current(ctx)
	}
	return err
}

// resolve keeps the last answer for a name that gets none now: DNS may be behind the link that has just failed.
func (s *Senders) resolve(ctx context.Context, devices []*inventory.Device) map[string][]netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	found := make([][]netip.Addr, len(devices))
	var lookups errgroup.Group
	lookups.SetLimit(64)
	for i, d := range devices {
		if _, ok := parseAddress(d.Host); !ok {
			lookups.Go(func() error {
				if found[i], _ = net.DefaultResolver.LookupNetIP(ctx, "ip", d.Host); len(found[i]) == 0 {
					found[i] = s.learned.Load().resolved[d.ID]
				}
				return nil
			})
		}
	}
	_ = lookups.Wait() // none fails
	resolved := map[string][]netip.Addr{}
	for i, addresses := range found {
		for _, addr := range addresses {
			resolved[devices[i].ID] = append(resolved[devices[i].ID], plain(addr))
		}
	}
	return resolved
}

// Follow keeps the senders up to date until ctx ends.
func (s *Senders) Follow(ctx context.Context) error {
	for last := time.Now(); schedule.Sleep(ctx, time.Second); {
		if s.current(ctx); !s.stale.Swap(false) && time.Since(last) < relearnEvery {
			continue
		}
		last = time.Now()
		if err := s.Learn(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("reading the devices' addresses", "error", err)
		}
		schedule.Sleep(ctx, min(10*time.Since(last), time.Minute)) // a large fleet takes a tenth of a core at most
	}
	return nil
}
