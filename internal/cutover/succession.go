package cutover

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"

	"netx/internal/parse"
)

// A succession is how the plan looks from the far end of the cables that move: which new router, on which port, a
// neighbour should see in place of which old one.
type succession struct {
	before, after marks
	heirs         map[place][]place // of what is due; a place with no port is a whole router
}

// marks gives the routers, or their ports, that a neighbour knows by a name, an address or a MAC address.
type marks map[string][]place

func (m marks) add(mark string, at place) {
	if mark != "" {
		m[mark] = appendNew(m[mark], at)
	}
}

// A port is known by its parent, whose MAC address its sub-interfaces share.
func (r *router) at(port string) place { return place{r, parse.ParentPort(port)} }

// portMark is the mark of a port that LLDP or CDP names.
func portMark(r *router, name string) string { return r.ID + " " + r.ports.key(name) }

func (s *Store) newSuccession(ctx context.Context, routers []*router) (*succession, error) {
	su := &succession{marks{}, marks{}, map[place][]place{}}
	for _, r := range routers {
		if !r.involved || r.baseline == nil {
			continue
		}
		if err := s.readMarks(ctx, r, r.baseline, su.before); err != nil {
			return nil, err
		}
		for i, b := range r.samples {
			if i > 0 && b.Phase == Sample {
				continue
			}
			if err := s.readMarks(ctx, r, b, su.after); err != nil {
				return nil, err
			}
		}
		if err := s.readMarks(ctx, r, r.baseline, su.after); err != nil { // a fast sample has no host name
			return nil, err
		}
		for port := range r.down {
			su.bequeath(r, port)
		}
	}
	return su, nil
}

// bequeath notes where a port of an old router is due to go, if it is.
func (su *succession) bequeath(r *router, port string) {
	c := r.chart(port)
	if c.demand == nil && !c.loose {
		return
	}
	for _, t := range c.targets {
		su.heirs[r.at(port)] = appendNew(su.heirs[r.at(port)], t.router.at(t.port))
		if c.demand != nil {
			su.heirs[r.at("")] = appendNew(su.heirs[r.at("")], t.router.at(""))
		}
	}
}

func (s *Store) readMarks(ctx context.Context, r *router, b *Batch, into marks) error {
	facts, err := rowsIn[*parse.Fact](ctx, s, r, b)
	if err != nil {
		return err
	}
	into.addHost(r.Name, r.at(""))
	for _, f := range facts {
		into.addHost(f.Hostname, r.at(""))
	}
	interfaces, err := rowsIn[*parse.Interface](ctx, s, r, b)
	for _, i := range interfaces {
		port := r.at(r.ports.key(i.Name))
		for _, mark := range []string{portMark(r, i.Name), i.MAC, linkLocal(i.MAC)} {
			into.add(mark, port)
		}
		for _, cidr := range i.Addresses {
			if address, _, _ := strings.Cut(cidr, "/"); isLinkLocal(address) {
				into.add(address, port)
			} else { // it may be the router's id
				into.add(address, r.at(""))
			}
		}
	}
	return err
}

// shortenings gives a host's name, and then each form of it with less of its domain.
func shortenings(name string) []string {
	forms := []string{parse.HeardName(name)}
	for name = forms[0]; name != parse.WithoutDomain(name); forms = append(forms, name) {
		name = name[:strings.LastIndexByte(name, '.')]
	}
	return forms
}

// addHost marks a router by its name, and with a dot after them, by that name's shorter forms.
func (m marks) addHost(name string, at place) {
	forms := shortenings(name)
	m.add(forms[0], at)
	for _, form := range forms[1:] {
		m.add(form+".", at)
	}
}

// hosts gives the routers that a heard name may mean. Either name may lack some of the domain, but pe2.par is not pe2.lon.
func (m marks) hosts(heard string) (places []place) {
	forms := shortenings(heard)
	for _, form := range append(forms, forms[0]+".") {
		places = append(places, m[form]...)
	}
	return places
}

func isLinkLocal(address string) bool { return strings.HasPrefix(address, "fe80:") }

// linkLocal is the IPv6 address that a port derives from its MAC address (RFC 4291, appendix A).
func linkLocal(mac string) string {
	m, err := net.ParseMAC(mac)
	if err != nil {
		return ""
	}
	return netip.AddrFrom16([16]byte{0xfe, 0x80, 8: m[0] ^ 2, m[1], m[2], 0xff, 0xfe, m[3], m[4], m[5]}).String()
}

// identityColumns are those in which a row may name its neighbour's hardware. Any other change is one of service.
var identityColumns = []string{"remote_name", "remote_port", "mac", "ip", "neighbor", "neighbor_id", "system_id"}

// identifies is false of a neighbour's address that belongs to the link, and so stays when its router is replaced.
func (r *rules) identifies(f *field, cells row) bool {
	return f.Name != "ip" && f.Name != "neighbor" || isLinkLocal(cells[f.at]) || r.table == parse.LDPNeighbors
}

// named gives what one cell of a row names.
func (m marks) named(r *rules, cells row, f *field) (places []place) {
	switch value := cells[f.at]; f.Name {
	case "remote_name", "system_id":
		return m.hosts(value)
	case "remote_port": // some platforms announce its MAC address, or a number and its name as the description
		mac, _ := parse.MAC(value)
		for _, host := range m.hosts(cells[slices.Index(r.columns, "remote_name")]) {
			description := cells[slices.Index(r.columns, "remote_port_description")]
			for _, mark := range []string{portMark(host.router, value), mac, portMark(host.router, description)} {
				if m[mark] != nil {
					places = append(places, m[mark]...)
					break
				}
			}
		}
		return places
	}
	if !r.identifies(f, cells) {
		return nil
	}
	return m[cells[f.at]]
}

// leaving reports whether a row of a baseline names a port or a router that is due to be replaced.
func (su *succession) leaving(r *rules, was row) bool {
	return slices.ContainsFunc(r.identity, func(f *field) bool {
		return slices.ContainsFunc(su.before.named(r, was, f), func(at place) bool { return su.heirs[at] != nil })
	})
}

// follow returns a row of a baseline as it should now be if the neighbour in another row is the planned heir of its own.
// It is nil if that neighbour is the same, or any other.
func (su *succession) follow(r *rules, was, now row) (as row) {
	for _, f := range r.identity {
		same := f.normal(was) == f.normal(now)
		if (!same || f.Name == "remote_port") && !su.passes(r, was, now, f) { // on another router, a port of the same name is another
			return nil
		}
		if !same {
			if as == nil {
				as = slices.Clone(was)
			}
			as[f.at] = now[f.at]
		}
	}
	return as
}

// passes reports whether a cell of the present names an heir of what it named in the baseline.
func (su *succession) passes(r *rules, was, now row, f *field) bool {
	seen := su.after.named(r, now, f)
	return slices.ContainsFunc(su.before.named(r, was, f), func(old place) bool {
		return slices.ContainsFunc(su.heirs[old], func(heir place) bool { return slices.Contains(seen, heir) })
	})
}

// anonymous is a row's key without its neighbour's identity. port is as in appendKey.
func (r *rules) anonymous(cells row, ports *speller, port string) string {
	cells = slices.Clone(cells)
	for _, f := range r.identity {
		if r.identifies(f, cells) {
			cells[f.at] = ""
		}
	}
	return string(r.appendKey(nil, cells, ports, port))
}

// rivals returns the present rows that could stand where a row of some baseline stood: those that differ from it only
// in their neighbour, and either name a router of the move or are LLDP's or CDP's.
func (j *judge) rivals(v *view, anonymous string) []int32 {
	if v.rivals == nil {
		v.rivals = map[string][]int32{}
		var room row
		for i := range v.now.size() {
			cells := v.now.row(i, &room)
			if j.table == parse.Neighbors || slices.ContainsFunc(j.identity, func(f *field) bool { return j.succession.after.named(j.rules, cells, f) != nil }) {
				key := j.anonymous(cells, v.ports, "")
				v.rivals[key] = append(v.rivals[key], i)
			}
		}
	}
	return v.rivals[anonymous]
}

// successor looks on a router for a row of some baseline with its planned new neighbour, healthy and otherwise as it
// was. It returns the row as it should be, or nil, and where it is.
func (j *judge) successor(on *view, port string, was row) (as row, at int32) {
	var room row
	for _, i := range j.rivals(on, j.anonymous(was, on.ports, port)) {
		now := on.now.row(i, &room)
		if as := j.succession.follow(j.rules, was, now); as != nil && j.healthy(now) && j.differing(as, now, false) == nil {
			return as, i
		}
	}
	return nil, none
}

// succeed judges a row that should have stayed and didn't, if the plan explains that, and reports whether it does.
func (j *judge) succeed(v *view, i int32, was row) bool {
	if !j.healthy(was) || !j.succession.leaving(j.rules, was) {
		return false
	}
	as, at := j.successor(v, "", was)
	if as == nil {
		// The new router needn't speak CDP, but no stranger may be in its place.
		silent := j.Passive && !slices.ContainsFunc(j.rivals(v, j.anonymous(was, v.ports, "")), func(i int32) bool { return v.base.find(v.now.key(i)) == none })
		if silent {
			j.card.Steady++
		}
		return silent
	}
	v.now.settle(at)
	f := finding{verdict: Migrated, rule: "neighbor_replaced", from: v.number, to: v.number, expected: true, oldKind: Changed, newKind: Changed,
		was: v.base.line(i), now: v.now.line(at)}
	for _, column := range j.identity {
		if was[column.at] != as[column.at] {
			f.changes = append(f.changes, column.Name)
		}
	}
	j.record(f)
	return true
}
