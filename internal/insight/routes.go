package insight

import (
	"cmp"
	"context"
	"net/netip"
	"strings"

	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

// routing is the routes of one device that cover one address.
type routing struct {
	state.Status
	best map[string][]*parse.Route // those of the longest prefix, by VRF
}

// routesTo reads the routes that cover an address. Of a full table it decodes only the few rows that might.
func (s *Service) routesTo(ctx context.Context, d *inventory.Device, to netip.Addr) (routing, error) {
	text := to.String()
	texts := []string{text[:strings.IndexByte(text, ':')+1]}
	if to.Is4() {
		texts[0] = strings.Join(strings.SplitAfter(text, ".")[:2], "")
	}
	for bits := range 16 {
		texts = append(texts, netip.PrefixFrom(to, bits).Masked().String())
	}
	readings, err := state.Read[*parse.Route](ctx, s.State, state.Query{Devices: []*inventory.Device{d}, Holding: texts})
	if err != nil {
		return routing{}, err
	}
	r, longest := routing{readings[0].Status, map[string][]*parse.Route{}}, map[string]int{}
	for _, route := range readings[0].Rows {
		p, ok := prefixOf(route.Prefix)
		if !ok || !p.Contains(to) || p.Bits() < longest[route.VRF] {
			continue
		}
		if p.Bits() > longest[route.VRF] {
			longest[route.VRF], r.best[route.VRF] = p.Bits(), nil
		}
		r.best[route.VRF] = append(r.best[route.VRF], route)
	}
	return r, nil
}

// exit is one way in which a device sends a packet on, once its routes are resolved.
type exit struct {
	port     string
	hop      netip.Addr // whom it hands the packet to
	vrf      string     // in which it knows that address
	attached bool       // hop is the address that was looked up, on a subnet of the device
	remote   bool       // hop is further on, so only the port says who is next
	via      netip.Addr // the BGP next hop, if that is further on
	tunnel   bool       // the packet travels to via inside MPLS

	local, discarded, unresolved, labelled bool // it goes no further, or can't be followed
}

const maxRecursion = 6

// resolve follows recursive routes until each names a port.
func (t *tracer) resolve(ctx context.Context, d *inventory.Device, routes []*parse.Route, to netip.Addr, depth int) (exits []exit, err error) {
	if routes == nil || depth > maxRecursion {
		return []exit{{unresolved: true, hop: to}}, nil
	}
	own := t.book.of(d.ID)
	for _, r := range routes {
		vrf, vpn := cmp.Or(r.NextHopVRF, r.VRF), r.Protocol == "bgp" && r.VRF != parse.DefaultVRF
		hop, _ := netip.ParseAddr(r.NextHop) // an attached route has none
		hop = hop.Unmap().WithZone("")
		facing := own.facing(hop, vrf)
		switch {
		case r.Interface == parse.Discard:
			exits = append(exits, exit{discarded: true})
		case r.Protocol == "local":
			exits = append(exits, exit{local: true, port: r.Interface})
		case !hop.IsValid() && (r.Interface != "" || vrf == r.VRF):
			exits = append(exits, exit{port: r.Interface, hop: to, vrf: vrf, attached: r.Protocol == "connected" || own.facing(to, vrf) != nil, remote: r.Protocol != "connected"})
		case facing != nil:
			exits = append(exits, exit{port: cmp.Or(r.Interface, facing.port), hop: hop, vrf: vrf})
		case vpn && r.NextHopVRF == "" && own.facing(hop, parse.DefaultVRF) != nil:
			exits = append(exits, exit{port: r.Interface, hop: hop, labelled: true})
		case hop.IsLinkLocalUnicast(), hop.IsValid() && r.Protocol != "bgp" && r.Interface != "":
			exits = append(exits, exit{port: r.Interface, hop: hop, vrf: vrf, remote: true})
		default:
			further, err := t.recurse(ctx, d, r, cmp.Or(hop, to), depth)
			if err != nil {
				return nil, err
			}
			exits = append(exits, further...)
		}
	}
	return exits, nil
}

// recurse resolves a route by the route to its next hop.
func (t *tracer) recurse(ctx context.Context, d *inventory.Device, r *parse.Route, hop netip.Addr, depth int) ([]exit, error) {
	table, err := t.routing(ctx, d, hop)
	if err != nil {
		return nil, err
	}
	vrf, vpn := cmp.Or(r.NextHopVRF, r.VRF), r.Protocol == "bgp" && r.VRF != parse.DefaultVRF
	// Not every platform says that a VPN route's next hop is in the global table.
	if same := table.best[vrf]; vpn && r.NextHopVRF == "" && (same == nil || same[0].Protocol == "bgp" || strings.HasSuffix(same[0].Prefix, "/0")) {
		vrf = parse.DefaultVRF
	}
	exits, err := t.resolve(ctx, d, table.best[vrf], hop, depth+1)
	for i := range exits {
		if e := &exits[i]; r.NextHop != "" {
			if r.Protocol == "bgp" && !e.attached {
				e.via, e.tunnel = hop, vpn && vrf == parse.DefaultVRF
			}
			e.attached = false
		}
	}
	return exits, err
}
