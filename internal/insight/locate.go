package insight

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/topology"
)

// Sort is what kind of place an address was found in.
type Sort string

// The sorts of place, from the most exact.
const (
	OwnAddress Sort = "router"      // a router's own interface has it
	AccessPort Sort = "access_port" // a host on this port has it
	BehindPort Sort = "behind"      // it is somewhere beyond this uplink or gateway
	OnSubnet   Sort = "subnet"      // this interface's subnet holds it
)

var mostExactFirst = []Sort{OwnAddress, AccessPort, BehindPort, OnSubnet}

// Whereabouts is where an address is.
type Whereabouts struct {
	Conclusion string     `json:"conclusion"`
	Found      bool       `json:"found"`
	Count      int        `json:"location_count"`
	Locations  []Location `json:"locations"` // the most exact first
	Unknown    []string   `json:"unknown"`

	State state.Coverage `json:"-"`
}

// Location is one place.
type Location struct {
	Sort        Sort    `json:"kind"`
	Device      string  `json:"device"`
	Port        string  `json:"port"`
	Description string  `json:"description,omitempty"`
	VLAN        string  `json:"vlan,omitempty"`
	VRF         string  `json:"vrf,omitempty"`
	IP          string  `json:"ip,omitempty"`
	MAC         string  `json:"mac,omitempty"`
	Gateway     string  `json:"gateway,omitempty"`  // as device:port
	Neighbor    string  `json:"neighbor,omitempty"` // at the far end of the port's cable
	Sharing     int     `json:"macs_on_port,omitempty"`
	LastSeen    db.Time `json:"last_seen_at"`
	Gone        bool    `json:"gone,omitempty"` // a later collection no longer had it

	device *inventory.Device
}

// LocateQuery asks where an IP address, a prefix or a MAC address is.
type LocateQuery struct {
	Address, VRF  string // an empty VRF is any
	Offset, Limit int
}

// Locate finds an address in the collected tables.
func (s *Service) Locate(ctx context.Context, v Viewer, query LocateQuery) (out Whereabouts, err error) {
	q, err := s.inquire(ctx, v)
	if err != nil {
		return out, err
	}
	text, tables := strings.TrimSpace(query.Address), []*parse.Table{parse.Interfaces, parse.ARP, parse.MACs}
	var found []Location
	p, isIP := prefixOf(text)
	switch mac, isMAC := parse.MAC(text); {
	case isIP && p.IsSingleIP():
		text = p.Addr().String()
		found, err = q.locateIP(ctx, p.Addr())
	case isIP:
		text, tables = p.Masked().String(), tables[:1]
		for _, d := range q.fleet.Devices {
			found = append(found, q.places(OnSubnet, only(q.book.of(d.ID).addresses, func(a *address) bool { return a.Overlaps(p) }))...)
		}
	case isMAC:
		text = mac
		found, err = q.locateMAC(ctx, mac)
	default:
		return out, fault.Invalid("invalid_argument", "%q is not an IP address, a prefix or a MAC address.", brief(text)).Hint("Write one like 10.1.2.3, 10.1.2.0/24 or 0000.5e00.5301.")
	}
	if err != nil {
		return out, err
	}
	found = only(found, func(l Location) bool { return query.VRF == "" || l.VRF == "" || strings.EqualFold(l.VRF, query.VRF) })
	slices.SortStableFunc(found, func(a, b Location) int {
		return slices.Index(mostExactFirst, a.Sort) - slices.Index(mostExactFirst, b.Sort)
	})
	out.Count, out.Locations = len(found), page(found, query.Offset, query.Limit)
	for _, t := range tables {
		statuses, err := s.State.Statuses(ctx, t, state.Query{Devices: q.fleet.Devices})
		if err != nil {
			return out, err
		}
		for _, status := range statuses {
			out.State.Add(status)
		}
	}
	if err := q.addPorts(ctx, out.Locations); err != nil {
		return out, err
	}
	conclusion := i18n.M("%s is in none of the collected tables. A host that is quiet drops out of them.", text)
	if blind := out.State.Count(state.Unknown) + out.State.Count(state.Stale); blind > 0 {
		conclusion = i18n.M("%s was not found, but it may be on one of %d devices that have no current tables: see coverage.", text, blind)
	}
	if found != nil {
		out.Found, conclusion = found[0].Sort != OnSubnet || !p.IsSingleIP(), found[0].words(text)
		if rivals := only(found, func(l Location) bool { return l.Sort == found[0].Sort }); len(rivals) > 1 {
			conclusion = i18n.M("%s It is in %d such places: see locations.", conclusion, len(rivals))
		}
	}
	out.Conclusion, out.Unknown = q.say(conclusion), q.unknown
	return out, nil
}

func (l *Location) words(address string) i18n.Msg {
	port := endName(l.Device, l.Port)
	switch {
	case l.Gone:
		return i18n.M("%s is gone. It was last seen at %s, at %s.", address, port, l.LastSeen)
	case l.Sort == OwnAddress:
		return i18n.M("%s belongs to the router's interface %s.", address, port)
	case l.Sort == AccessPort:
		return i18n.M("%s is on the access port %s, last seen at %s.", address, port, l.LastSeen)
	case l.Sort == BehindPort:
		return i18n.M("%s is somewhere behind %s, last seen at %s. No collected switch has it on an access port.", address, port, l.LastSeen)
	case l.IP != "" && !strings.Contains(address, "/"):
		return i18n.M("No host is known to have %s. Its subnet is on %s.", address, port)
	}
	return i18n.M("%s is on %s.", address, port)
}

func (q *inquiry) places(sort Sort, addresses []*address) (found []Location) {
	for _, a := range addresses {
		if d := q.device(q.g.OfDevice(a.deviceID)); d != nil {
			found = append(found, Location{Sort: sort, Device: d.Name, Port: a.port, VRF: a.vrf, IP: a.String(), device: d})
		}
	}
	return found
}

// maxMACs is the most MAC addresses that are followed for one IP address.
const maxMACs = 20

func (q *inquiry) locateIP(ctx context.Context, ip netip.Addr) ([]Location, error) {
	found := q.places(OwnAddress, q.book.owners[ip])
	entries, err := state.Find[*parse.ARPEntry](ctx, q.State, q.fleet.Devices, "ip", ip.String())
	if err != nil {
		return nil, err
	}
	byMAC := map[string][]state.Sighting[*parse.ARPEntry]{}
	var macs []string
	for _, e := range entries {
		routers := slices.ContainsFunc(q.book.owners[ip], func(o *address) bool {
			near := q.book.of(e.Device.ID).facing(ip, e.Row.VRF)
			return o.vrf == e.Row.VRF || near != nil && o.Contains(near.Addr())
		})
		if mac := e.Row.MAC; mac != "" && e.Row.Type != parse.Incomplete && !routers {
			if byMAC[mac] == nil {
				macs = append(macs, mac)
			}
			byMAC[mac] = append(byMAC[mac], e)
		}
	}
	for _, mac := range clip.First(macs, maxMACs) {
		hosts, err := q.locateHost(ctx, mac, byMAC[mac])
		if err != nil {
			return nil, err
		}
		found = append(found, hosts...)
	}
	if found == nil {
		found = q.places(OnSubnet, q.gateways(ip, ""))
	}
	return found, nil
}

func (q *inquiry) locateMAC(ctx context.Context, mac string) (found []Location, err error) {
	err = q.State.Each(ctx, parse.Interfaces, state.Query{Devices: q.fleet.Devices, Holding: []string{mac}}, func(r state.Reading[parse.Row]) error {
		for _, i := range parse.As[*parse.Interface](r.Rows) {
			if i.MAC == mac {
				found = append(found, Location{Sort: OwnAddress, Device: r.Device.Name, Port: i.Name, VRF: i.VRF, MAC: mac, device: r.Device})
			}
		}
		return nil
	})
	if err != nil || found != nil {
		return found, err
	}
	entries, err := state.Find[*parse.ARPEntry](ctx, q.State, q.fleet.Devices, "mac", mac)
	if err != nil {
		return nil, err
	}
	return q.locateHost(ctx, mac, entries)
}

// uplink reports whether a port leads to another router or switch, and names whatever is known to be on it.
// A phone or a server that speaks LLDP is in the fabric too, but has no other links.
func (q *inquiry) uplink(d *inventory.Device, port string) (is bool, neighbor string) {
	n := q.g.OfDevice(d.ID)
	for _, e := range q.cables(n, port) {
		far := q.g.Node(e.Other(n.ID))
		neighbor = far.Name
		is = is || far.DeviceID != "" || far.NMSID != "" || far.Level != topology.NoLevel
	}
	return is, neighbor
}

// locateHost finds the access ports that have a MAC address or, failing those, the ports that lead towards it.
func (q *inquiry) locateHost(ctx context.Context, mac string, entries []state.Sighting[*parse.ARPEntry]) ([]Location, error) {
	learnt, err := state.Find[*parse.MACEntry](ctx, q.State, q.fleet.Devices, "mac", mac)
	if err != nil {
		return nil, err
	}
	var found []Location
	add := func(l Location, entry *state.Sighting[*parse.ARPEntry], switched bool) {
		isUplink, neighbor := q.uplink(l.device, l.Port)
		l.Sort, l.Device, l.MAC, l.Neighbor = AccessPort, l.device.Name, mac, neighbor
		if isUplink || !switched && (logicalPort.MatchString(physical(l.Port)) || parse.ParentPort(l.Port) != l.Port && !strings.HasSuffix(l.Port, ".0")) || virtualPort.MatchString(l.Port) {
			l.Sort = BehindPort
		}
		if entry != nil {
			l.IP, l.VRF, l.Gateway, l.VLAN = entry.Row.IP, entry.Row.VRF, endName(entry.Device.Name, entry.Row.Interface), cmp.Or(l.VLAN, entry.Row.VLAN.String())
		}
		found = append(found, l)
	}
	for _, m := range learnt {
		var entry *state.Sighting[*parse.ARPEntry]
		for i, e := range entries {
			if entry == nil || e.Row.VLAN.String() == m.Row.VLAN || physical(e.Row.Interface) == "vlan"+m.Row.VLAN {
				entry = &entries[i]
			}
		}
		add(Location{device: m.Device, Port: m.Row.Interface, VLAN: m.Row.VLAN, LastSeen: m.LastSeen, Gone: m.Gone}, entry, true)
	}
	if !slices.ContainsFunc(found, func(l Location) bool { return l.Sort == AccessPort }) {
		for i, e := range entries {
			if !e.Gone || learnt == nil {
				add(Location{device: e.Device, Port: e.Row.Interface, LastSeen: e.LastSeen, Gone: e.Gone}, &entries[i], false)
			}
		}
	}
	if access := only(found, func(l Location) bool { return l.Sort == AccessPort }); access != nil {
		return q.leastShared(ctx, access)
	}
	// The uplink that leads out of what netx collects is the nearest to the host.
	slices.SortStableFunc(found, func(a, b Location) int { return q.distance(a) - q.distance(b) })
	return found, nil
}

// virtualPort matches where a switch learns the addresses of hosts that are on other switches.
var virtualPort = regexp.MustCompile(`(?i)^(vx|nve|vtep|tu|pw|sdp|cpu|router|switch|sup)|peer-?link`)

func (q *inquiry) distance(l Location) int {
	switch n := q.g.Named(l.Neighbor); {
	case n == nil:
		return 2
	case n.DeviceID != "":
		return 1
	}
	return 0
}

// leastShared keeps, in each VLAN, the ports with the fewest MAC addresses: a trunk that LLDP doesn't show has more.
func (q *inquiry) leastShared(ctx context.Context, ports []Location) ([]Location, error) {
	fewest := map[string]int{}
	for i := range ports {
		l := &ports[i]
		readings, err := state.Read[*parse.MACEntry](ctx, q.State, state.Query{Devices: []*inventory.Device{l.device}, Holding: []string{l.Port}})
		if err != nil {
			return nil, err
		}
		l.Sharing = len(only(readings[0].Rows, func(m *parse.MACEntry) bool { return m.Interface == l.Port }))
		if least, seen := fewest[l.VLAN]; !seen || l.Sharing < least {
			fewest[l.VLAN] = l.Sharing
		}
	}
	const crowd = 5
	ports = only(ports, func(l Location) bool { return l.Sharing == fewest[l.VLAN] })
	for _, l := range ports {
		if l.Sharing >= crowd {
			q.admit(i18n.M("%s has %d MAC addresses, so a switch or a hypervisor that netx doesn't know may be on it.", endName(l.Device, l.Port), l.Sharing))
		}
	}
	return ports, nil
}

// addPorts fills in what the interface tables say of each place.
func (q *inquiry) addPorts(ctx context.Context, locations []Location) error {
	for i := range locations {
		l := &locations[i]
		var port parse.Interface
		at, err := rowOn(ctx, q.State, state.Query{Devices: []*inventory.Device{l.device}, Holding: []string{l.Port}}, l.Port, 0, &port)
		if err != nil {
			return err
		}
		l.Description, l.LastSeen = brief(port.Description), cmp.Or(l.LastSeen, at)
	}
	return nil
}
