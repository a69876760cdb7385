package topology

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"netx/internal/parse"
)

// address is an interface's place in a subnet.
type address struct {
	Node    ID     `db:"node_id"`
	Port    string `db:"port"`
	Address string `db:"address"`
	Subnet  string `db:"subnet"`
	Down    bool   `db:"down"`
}

// uncabled matches the keys of interfaces whose subnet says nothing of a cable between two devices.
var uncabled = regexp.MustCompile(`^(lo|inloop|null|system|tu|ti|tt|gre|gr-|st|vx|nve|mgmt|mg|mge|meth|fxp|em|me|vme|bme|docker|jsrv)-?[\d/.]*(rs?p\d.*)?$`)

func (r *reading) addresses() []address {
	var list []address
	for _, i := range r.Interfaces {
		if uncabled.MatchString(parse.PortKey(i.Name)) {
			continue
		}
		for _, text := range i.Addresses {
			if p, err := netip.ParsePrefix(text); err == nil && !p.IsSingleIP() && p.Addr().IsGlobalUnicast() {
				list = append(list, address{r.id, i.Name, p.Addr().String(), p.Masked().String(), isDown(i)})
			}
		}
	}
	slices.SortFunc(list, func(a, b address) int {
		return cmp.Or(strings.Compare(a.Port, b.Port), strings.Compare(a.Address, b.Address))
	})
	return slices.CompactFunc(list, func(a, b address) bool { return a.Port == b.Port && a.Address == b.Address })
}

// infer stores the addresses that were read, and reconsiders the inferred edges of every node whose subnets changed.
func (w *writer) infer(ctx context.Context, fresh []*reading) error {
	subnets, touched := map[string]bool{}, map[ID]bool{}
	for _, r := range fresh {
		if r.Interfaces == nil {
			continue
		}
		var old []address
		if err := w.tx.Select(ctx, &old, `SELECT * FROM fabric_addresses WHERE node_id = ? ORDER BY port, address`, r.id); err != nil {
			return err
		}
		now := r.addresses()
		if slices.Equal(old, now) {
			continue
		}
		touched[r.id] = true
		for _, a := range slices.Concat(old, now) {
			subnets[a.Subnet] = true
		}
		if err := w.exec(ctx, []any{r.id}, `DELETE FROM fabric_addresses WHERE node_id = ?`); err != nil {
			return err
		}
		err := w.tx.Insert(ctx, `fabric_addresses (node_id, port, address, subnet, down)`, "", len(now), func(args []any, i int) []any {
			return append(args, r.id, now[i].Port, now[i].Address, now[i].Subnet, now[i].Down)
		})
		if err != nil {
			return err
		}
	}
	return w.reconsider(ctx, touched, subnets)
}

// reconsider infers anew the edges of some nodes, and of those in some subnets.
func (w *writer) reconsider(ctx context.Context, touched map[ID]bool, subnets map[string]bool) error {
	members := map[string][]address{}
	inSubnet := func(subnet string) ([]address, error) {
		list, ok := members[subnet]
		if !ok {
			if err := w.tx.Select(ctx, &list, `SELECT * FROM fabric_addresses WHERE subnet = ? ORDER BY node_id LIMIT 3`, subnet); err != nil {
				return nil, err
			}
			members[subnet] = list
		}
		return list, nil
	}
	for subnet := range subnets {
		list, err := inSubnet(subnet)
		if err != nil {
			return err
		}
		for _, a := range list {
			touched[a.Node] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(touched)) {
		if err := w.inferAt(ctx, id, inSubnet); err != nil {
			return err
		}
	}
	return nil
}

// inferAt makes an edge for each subnet that a node shares with just one other, unless either port is known to lead elsewhere.
func (w *writer) inferAt(ctx context.Context, id ID, inSubnet func(string) ([]address, error)) error {
	var own []address
	if err := w.tx.Select(ctx, &own, `SELECT * FROM fabric_addresses WHERE node_id = ? ORDER BY port, address`, id); err != nil {
		return err
	}
	var claims []claim
	crowded := map[string]bool{}
	for _, a := range own {
		list, err := inSubnet(a.Subnet)
		if err != nil {
			return err
		}
		near := w.ports.get(parse.ParentPort(a.Port))
		if len(list) != 2 || list[0].Node == list[1].Node || list[0].Address == list[1].Address {
			crowded[near.Key] = crowded[near.Key] || len(list) > 1
			continue
		}
		b := list[0]
		if b.Node == id {
			b = list[1]
		}
		c := claim{peer: b.Node, near: near, far: w.ports.get(parse.ParentPort(b.Port)), missing: a.Down || b.Down}
		if a.Address == w.node(id).IP && b.Address == w.node(b.Node).IP && netip.MustParsePrefix(a.Subnet).Bits() < 30 {
			continue // a management network, of which we know two members
		}
		if at := slices.IndexFunc(claims, func(o claim) bool { return o.peer == c.peer && o.near.is(c.near) }); at >= 0 {
			claims[at].missing = claims[at].missing && c.missing
		} else if !w.cabled(id, c.near, c.peer) && !w.cabled(c.peer, c.far, id) {
			claims = append(claims, c)
		}
	}
	edges := w.match(id, claims, func(*Edge, *claim) bool { return false })
	kept := map[int32]bool{}
	for i, c := range claims {
		if edges[i] == nil {
			edges[i] = w.addEdge(id, c.peer)
		}
		kept[edges[i].ID] = true
		w.edit(edges[i], func(e *Edge) {
			e.Evidence, e.Missing, *e.port(id), *e.port(c.peer) = FromSubnet, c.missing, c.near, c.far
		})
	}
	for _, e := range w.edgesAt(id) {
		if e.Inferred() && !kept[e.ID] {
			w.edit(e, func(e *Edge) {
				if e.Missing = true; crowded[e.Port(id).Key] { // it never was a link
					e.Evidence = 0
				}
			})
		}
	}
	return nil
}

// cabled reports whether better evidence than a subnet has a cable on a port, or any between the two nodes.
func (w *writer) cabled(id ID, port *Port, peer ID) bool {
	return slices.ContainsFunc(w.edgesAt(id), func(e *Edge) bool {
		return !e.Inferred() && (e.Other(id) == peer || !e.Missing && e.Port(id).is(port))
	})
}

// dropGuesses removes the inferred edges of a node that better evidence has overtaken.
func (w *writer) dropGuesses(id ID) {
	for _, e := range w.edgesAt(id) {
		if e.Inferred() && w.cabled(id, e.Port(id), e.Other(id)) {
			w.edit(e, func(e *Edge) { e.Evidence = 0 })
		}
	}
}
