package cutover

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"netx/internal/parse"
	"netx/internal/state"
)

// A scope says, for each row of an old device, whether it is due to move and where to.
type scope struct {
	plan    *Plan
	routers []*router // in the plan's order
	items   map[Item]*demand
	demands []*demand
}

// A demand is a port or a row that a wave expects.
type demand struct {
	name     string
	previous bool // of an earlier wave
	met      bool // the baseline has it
}

// A router is a member, with its part in the move.
type router struct {
	Member
	number   int
	ports    *speller
	baseline *Batch
	samples  []*Batch // newest first

	moves    map[string][]place // by port
	partners []*router          // where its services go
	receives map[string]bool    // its ports that are targets
	involved bool               // it is a source or a target
	due      map[string]*demand // by port
	whole    *demand            // with no map, all of it is due
	emptied  *demand            // all its routing neighbours are due, so what is on no port is too

	subnets map[subnet]string // the port on each
	down    map[string]bool   // the ports that were down before
}

type place struct {
	router *router
	port   string
}

type subnet struct {
	vrf    string
	prefix netip.Prefix
}

// A course is what should become of the rows on one port.
type course struct {
	port    string
	demand  *demand // nil if they aren't due
	targets []place
	// loose rows are on no port, or on a VLAN's. They may stay, or follow the ports that move.
	loose bool
	// stays holds if they may also remain on the old device.
	stays bool
}

var (
	vlanPort    = regexp.MustCompile(`^(vlan|bvi|bdi|irb|vbdif)`)
	virtualPort = regexp.MustCompile(`^(lo$|lo\d|inloop|system$|null|mg|meth|fxp|em\d)`)
)

// newScope works out what a wave expects, with what the earlier ones did.
func (s *Store) newScope(ctx context.Context, c *Cutover, w *Wave, earlier []*Wave) (*scope, error) {
	baselines, err := s.Baselines(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	sc, byName := &scope{plan: c.Plan.V, items: map[Item]*demand{}}, map[string]*router{}
	for i, m := range sc.plan.Members {
		r := &router{Member: m, number: i, ports: sc.plan.speller(m), baseline: baselines[m.ID],
			moves: map[string][]place{}, receives: map[string]bool{}, due: map[string]*demand{}}
		sc.routers, byName[m.Name] = append(sc.routers, r), r
	}
	pair := func(from, to *router) {
		if from.involved, to.involved = true, true; !slices.Contains(from.partners, to) {
			from.partners = append(from.partners, to)
		}
	}
	for _, m := range sc.plan.Moves {
		from, to := byName[m.OldDevice], byName[m.NewDevice]
		port, target := from.ports.key(m.OldPort), to.ports.key(m.NewPort)
		from.moves[port], to.receives[target] = append(from.moves[port], place{to, target}), true
		pair(from, to)
	}
	if len(sc.plan.Moves) == 0 && !sc.plan.Maintenance() {
		pair(byName[sc.plan.only(true)[0].Name], byName[sc.plan.only(false)[0].Name])
	}
	// What a wave names is its own. One that expects all takes what the earlier ones left.
	if !w.Expect.V.All {
		sc.expect(w.Expect.V, false)
	}
	for _, e := range earlier {
		sc.expect(e.Expect.V, !e.Expect.V.All || !w.Expect.V.All)
	}
	if w.Expect.V.All {
		sc.expect(w.Expect.V, false)
	}
	for _, r := range sc.routers {
		if r.involved && r.baseline != nil {
			if err := s.survey(ctx, r); err != nil {
				return nil, err
			}
		}
	}
	return sc, nil
}

func (sc *scope) demand(name string, previous bool) *demand {
	d := &demand{name: name, previous: previous}
	sc.demands = append(sc.demands, d)
	return d
}

func (sc *scope) expect(e Expect, previous bool) {
	ports := slices.Clone(e.Ports)
	for _, m := range sc.plan.Moves {
		if e.All {
			ports = append(ports, m.OldDevice+":"+m.OldPort)
		}
	}
	sources := slices.DeleteFunc(slices.Clone(sc.routers), func(r *router) bool { return r.partners == nil })
	if e.All && len(sc.plan.Moves) == 0 && len(sources) == 1 && sources[0].whole == nil {
		sources[0].whole = sc.demand(sources[0].Name, previous)
	}
	for _, name := range ports {
		r, port := sourceOf(sources, name)
		if r == nil {
			sc.demand(name, previous)
		} else if key := r.ports.key(port); r.due[key] == nil {
			r.due[key] = sc.demand(name, previous)
		}
	}
	for _, item := range e.Items {
		if sc.items[item] == nil {
			sc.items[item] = sc.demand(item.Sheet+":"+item.Key, previous)
		}
	}
}

// sourceOf finds the old device that an expected port is on. It is nil if the name doesn't say and there are several.
func sourceOf(sources []*router, name string) (*router, string) {
	for _, r := range sources {
		if n := len(r.Name); len(name) > n && name[n] == ':' && strings.EqualFold(name[:n], r.Name) {
			return r, name[n+1:]
		}
	}
	if len(sources) == 1 {
		return sources[0], name
	}
	return nil, name
}

// rowsIn reads a table of one batch. There are no rows if it failed.
func rowsIn[R parse.Row](ctx context.Context, s *Store, r *router, b *Batch) ([]R, error) {
	readings, err := state.Read[R](ctx, s.state, r.in(b))
	if err != nil {
		return nil, err
	}
	return readings[0].Rows, nil
}

// survey learns from a router's baseline which addresses are on which port, and whether the router is being emptied.
func (s *Store) survey(ctx context.Context, r *router) error {
	interfaces, err := rowsIn[*parse.Interface](ctx, s, r, r.baseline)
	if err != nil {
		return err
	}
	r.subnets, r.down = map[subnet]string{}, map[string]bool{}
	for _, i := range interfaces {
		port := r.ports.key(i.Name)
		r.down[port] = i.Oper == parse.Down || i.Admin == parse.Down
		for _, address := range i.Addresses {
			if prefix, err := netip.ParsePrefix(address); err == nil && !prefix.Addr().IsLinkLocalUnicast() {
				r.subnets[subnet{i.VRF, prefix.Masked()}] = port
			}
		}
	}
	ospf, err := rowsIn[*parse.OSPFNeighbor](ctx, s, r, r.baseline)
	if err != nil {
		return err
	}
	isis, err := rowsIn[*parse.ISISNeighbor](ctx, s, r, r.baseline)
	if err != nil {
		return err
	}
	bgp, err := rowsIn[*parse.BGPNeighbor](ctx, s, r, r.baseline)
	var routed []string
	for _, n := range ospf {
		routed = append(routed, r.ports.key(n.Interface))
	}
	for _, n := range isis {
		routed = append(routed, r.ports.key(n.Interface))
	}
	for _, n := range bgp {
		if port := r.portAt(n.VRF, n.Neighbor); port != "" && n.State == parse.Established {
			routed = append(routed, port)
		}
	}
	for _, port := range routed {
		d, _, due := nearest(r.due, port)
		if !due {
			r.emptied = nil
			break
		}
		if r.emptied == nil || r.emptied.previous {
			r.emptied = d
		}
	}
	return err
}

// portAt is the port whose subnet holds an address, if one does.
func (r *router) portAt(vrf, address string) string {
	a, err := netip.ParseAddr(address)
	for length := a.BitLen(); err == nil && length > 0; length-- {
		prefix, _ := a.Prefix(length) // the length fits the address
		if port, ok := r.subnets[subnet{vrf, prefix}]; ok {
			return port
		}
	}
	return ""
}

// A charter finds the course of one router's rows in one sheet.
type charter struct {
	*router
	rules   *rules
	courses map[[2]string]*course
}

func (c *charter) course(cells row) *course {
	r := c.rules
	var on [2]string // a port, or a VRF and an address
	switch {
	case r.port >= 0 && cells[r.port] != "":
		on[0] = cells[r.port]
	case r.address >= 0 && r.vrf >= 0:
		on = [2]string{cells[r.vrf], cells[r.address] + " "}
	case r.address >= 0:
		on = [2]string{parse.DefaultVRF, cells[r.address] + " "}
	}
	found := c.courses[on]
	if found == nil {
		if on[1] == "" {
			found = c.chart(c.ports.key(on[0]))
		} else {
			found = c.chart(c.portAt(on[0], strings.TrimSpace(on[1])))
		}
		c.courses[on] = found
	}
	return found
}

func (r *router) chart(port string) *course {
	if port == parse.Discard {
		port = ""
	}
	c := &course{port: port, demand: r.whole}
	if d, _, ok := nearest(r.due, port); ok {
		c.demand = d
	}
	targets, suffix, mapped := nearest(r.moves, port)
	for _, t := range targets {
		c.targets = append(c.targets, place{t.router, t.port + suffix})
	}
	if !mapped {
		for _, partner := range r.partners {
			c.targets = append(c.targets, place{partner, port})
		}
		c.loose = port == "" || vlanPort.MatchString(port)
	}
	_, _, reused := nearest(r.receives, port)
	c.stays = port == "" || reused || virtualPort.MatchString(port) || vlanPort.MatchString(port)
	switch {
	case c.demand == nil && port == "":
		c.demand = r.emptied
	case c.demand == r.whole && virtualPort.MatchString(port): // each router has its own
		c.demand = nil
	}
	return c
}

// demandsIn returns the function that says what expects a row of a sheet, if anything does.
func (sc *scope) demandsIn(r *rules) func(*course, row) *demand {
	itemised, tonight := false, false
	for item, d := range sc.items {
		if item.Sheet == r.ID || item.Sheet == r.Metric() {
			itemised, tonight = true, tonight || !d.previous
		}
	}
	return func(c *course, cells row) *demand {
		if c.demand != nil {
			c.demand.met = true
		}
		if itemised {
			key := printed(r.key, cells, "|")
			if d := cmp.Or(sc.items[Item{r.ID, key}], sc.items[Item{r.Metric(), key}]); d != nil {
				d.met = true
				return d
			}
		}
		if tonight && c.demand != nil && !c.demand.previous {
			return nil
		}
		return c.demand
	}
}

// unmet names what is expected and wasn't found in any sheet.
func (sc *scope) unmet() (names []string) {
	for _, d := range sc.demands {
		if !d.met {
			names = append(names, d.name)
		}
	}
	return names
}
