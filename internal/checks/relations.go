package checks

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"netx/internal/parse"
)

// A relation gives each row of a sheet, by its place, the groups of rows that it has something in common with.
// It leaves out a sheet that has no such row.
type relation map[*sheet][][][]*record

// An interface has several addresses, so these two stand in `same` for columns.
const (
	sameSubnet  = "subnet"
	sameAddress = "address"
)

// maxPartners keeps the work linear where a whole fleet shares a value.
const maxPartners = 16

func checkSame(t *parse.Table, columns []string) error {
	switch {
	case len(columns) == 0, t == parse.Interfaces && len(columns) == 1 && (columns[0] == sameSubnet || columns[0] == sameAddress):
		return nil
	case t == nil || bulky(t):
		return errors.New("same needs each to be a table other than routes, arp and macs")
	}
	for _, name := range columns {
		if t.Column(name) == nil {
			return fmt.Errorf("same names %q, which is no column of %s", name, t.Name)
		}
	}
	return nil
}

// relation returns what builds a relation once for the whole run.
func (n *network) relation(t *parse.Table, columns ...string) func() relation {
	key := t.Name + " " + strings.Join(columns, " ")
	build, ok := n.relations.Load(key)
	if !ok {
		build, _ = n.relations.LoadOrStore(key, sync.OnceValue(func() relation { return n.relate(t, columns) }))
	}
	return build.(func() relation)
}

func (n *network) relate(t *parse.Table, columns []string) relation {
	var groups [][]*record
	switch {
	case t == parse.Interfaces && columns[0] == sameSubnet:
		groups = n.subnets()
	case t == parse.Interfaces && columns[0] == sameAddress:
		for _, r := range n.everywhere(t) {
			for _, address := range r.row.(*parse.Interface).Addresses {
				if owners := n.owners()[hostOf(address)]; len(owners) > 1 && owners[0] == r {
					groups = append(groups, groupBy(owners, vrfOf)...)
				}
			}
		}
	default:
		groups = groupBy(n.everywhere(t), func(r *record) (key string) {
			for _, name := range columns {
				value := t.Column(name).Text(r.row)
				if value == "" {
					return ""
				}
				key += value + "\n"
			}
			return key
		})
	}
	related := relation{}
	for _, group := range groups {
		if group[0].sheet == group[len(group)-1].sheet {
			continue
		}
		partners := slices.CompactFunc(slices.Clone(group), func(a, b *record) bool { return a.sheet == b.sheet })
		for _, r := range group {
			rows := related[r.sheet]
			if rows == nil {
				rows = make([][][]*record, len(r.sheet.rows))
				related[r.sheet] = rows
			}
			rows[r.place] = append(rows[r.place], partners[:min(len(partners), maxPartners+1)])
		}
	}
	return related
}

// groupBy keeps the order, and leaves out what has the zero key.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	var none K
	places := make(map[K]int, len(items)/2)
	for _, item := range items {
		key := keyOf(item)
		if at, ok := places[key]; ok {
			groups[at] = append(groups[at], item)
		} else if key != none {
			places[key], groups = len(groups), append(groups, []T{item})
		}
	}
	return groups
}

func vrfOf(r *record) string {
	if vrf := r.row.(*parse.Interface).VRF; vrf != "" {
		return vrf
	}
	return "default"
}

func hostOf(cidr string) string {
	host, _, _ := strings.Cut(cidr, "/")
	return host
}

// prefixesOf gives the addresses of an enabled interface that mean something beyond the device.
func prefixesOf(r *record, visit func(text string, p netip.Prefix)) {
	if port := r.row.(*parse.Interface); port.Admin != parse.Down {
		for _, text := range port.Addresses {
			if p, err := netip.ParsePrefix(text); err == nil && p.Addr().IsGlobalUnicast() {
				visit(text, p)
			}
		}
	}
}

// findOwners gives each address the interfaces that have it.
func (n *network) findOwners() map[string][]*record {
	rows := n.everywhere(parse.Interfaces)
	owners := make(map[string][]*record, len(rows))
	for _, r := range rows {
		prefixesOf(r, func(text string, _ netip.Prefix) { owners[hostOf(text)] = append(owners[hostOf(text)], r) })
	}
	return owners
}

// subnets groups the interfaces that share a wire. A subnet in which an address repeats is in use in several places:
// its VRFs tell them apart, or nothing does.
func (n *network) subnets() (groups [][]*record) {
	type member struct {
		*record
		prefix netip.Prefix
	}
	var members []member
	for _, r := range n.everywhere(parse.Interfaces) {
		prefixesOf(r, func(_ string, p netip.Prefix) {
			if !p.IsSingleIP() {
				members = append(members, member{r, p})
			}
		})
	}
	add := func(group []member) bool {
		rows, addresses := make([]*record, len(group)), make([]netip.Addr, len(group))
		for i, m := range group {
			rows[i], addresses[i] = m.record, m.prefix.Addr()
		}
		if slices.SortFunc(addresses, netip.Addr.Compare); len(slices.Compact(addresses)) < len(group) {
			return false
		}
		groups = append(groups, rows)
		return true
	}
	for _, group := range groupBy(members, func(m member) netip.Prefix { return m.prefix.Masked() }) {
		if len(group) > 1 && !add(group) {
			for _, inVRF := range groupBy(group, func(m member) string { return vrfOf(m.record) }) {
				add(inVRF)
			}
		}
	}
	return groups
}

// findNames gives the device that goes by each name. A name that two devices share gives nil.
func (n *network) findNames() map[string]*router {
	names := map[string]*router{}
	claim := func(name string, r *router) {
		if other, taken := names[name]; !taken && name != "" {
			names[name] = r
		} else if other != nil && other != r && other.NameKey != name {
			names[name] = nil
		}
	}
	for _, b := range n.batches {
		for _, r := range b.routers {
			names[r.NameKey] = r
		}
	}
	for _, fact := range n.everywhere(parse.Facts) {
		r := fact.sheet.router
		for _, name := range []string{strings.ToLower(fact.row.(*parse.Fact).Hostname), r.NameKey} {
			claim(name, r)
			claim(parse.WithoutDomain(name), r)
		}
	}
	return names
}

// peer is the device of the inventory that a row names as its neighbour, or nil.
func (r *record) peer() *router { return r.knownPeer.get(r.findPeer) }

func (r *record) findPeer() *router {
	n := r.sheet.router.net
	if heard, ok := r.row.(*parse.Neighbor); ok {
		name := parse.HeardName(heard.RemoteName)
		if peer, ok := n.names()[name]; ok {
			return peer
		}
		return n.names()[parse.WithoutDomain(name)]
	}
	owners := n.owners()[r.sheet.table.Column("neighbor").Text(r.row)]
	if len(owners) == 0 || owners[0].sheet != owners[len(owners)-1].sheet {
		return nil
	}
	return owners[0].sheet.router
}

// neighbors returns the other devices that a device hears, or that it alone shares a working subnet with.
func (r *router) neighbors() []*router { return r.knownNeighbors.get(r.findNeighbors) }

func (r *router) findNeighbors() (peers []*router) {
	seen := map[*router]bool{r: true, nil: true}
	add := func(peer *router) {
		if !seen[peer] {
			seen[peer], peers = true, append(peers, peer)
		}
	}
	for _, heard := range r.sheet(parse.Neighbors).rows {
		add(heard.peer())
	}
	ports := r.sheet(parse.Interfaces)
	for place, subnets := range r.net.relation(parse.Interfaces, sameSubnet)()[ports] {
		for _, group := range subnets {
			if len(group) == 2 && ports.rows[place].row.(*parse.Interface).Oper == parse.Up {
				add(group[0].sheet.router)
				add(group[1].sheet.router)
			}
		}
	}
	return peers
}

// findExits names, for each area, its end of each adjacency that leaves it.
func (n *network) findExits() map[string][]string {
	exits := map[string][]string{}
	for _, b := range n.batches {
		for _, r := range b.routers {
			for _, peer := range r.neighbors() {
				if r.Area != "" && peer.Area != r.Area {
					exits[r.Area] = append(exits[r.Area], r.Name)
				}
			}
		}
	}
	return exits
}
