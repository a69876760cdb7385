package insight

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/parse"
)

// source is a device or, for a host's address, its gateway.
func (q *inquiry) source(ref, vrf string) (position, error) {
	if strings.EqualFold(vrf, parse.DefaultVRF) {
		vrf = parse.DefaultVRF
	}
	if a, err := netip.ParseAddr(ref); err == nil {
		gateways := only(q.book.owners[a], func(o *address) bool { return vrf == "" || o.vrf == vrf })
		if gateways == nil && q.g.Lookup(ref) == nil {
			gateways = q.gateways(a, vrf)
		}
		if slices.ContainsFunc(gateways, func(o *address) bool { return o.vrf != gateways[0].vrf }) {
			return position{}, fault.Invalid("address_ambiguous", "%s is in more than one VRF.", a).
				Hint("Give vrf: %s.", some(distinct(each(gateways, func(o *address) string { return o.vrf }))))
		}
		if len(gateways) > 0 && q.g.OfDevice(gateways[0].deviceID) != nil {
			n := q.g.OfDevice(gateways[0].deviceID)
			if len(gateways) > 1 {
				q.admit(i18n.M("%d devices are on the subnet of %s. The trace starts at %s.", len(gateways), a, n.Name))
			}
			return position{node: n, vrf: gateways[0].vrf}, nil
		}
	}
	n, err := q.g.Find(ref)
	return position{node: n, vrf: cmp.Or(vrf, parse.DefaultVRF)}, err
}

// gateways are the routers' addresses on the subnets that hold an address. An empty vrf is any.
func (q *inquiry) gateways(a netip.Addr, vrf string) (found []*address) {
	for _, d := range q.fleet.Devices {
		found = append(found, only(q.book.of(d.ID).addresses, func(o *address) bool { return o.Contains(a) && (vrf == "" || o.vrf == vrf) })...)
	}
	return found
}

// destination is an address, the first of a prefix, or a device's loopback.
func (q *inquiry) destination(ref, vrf string) (netip.Addr, error) {
	if p, ok := prefixOf(ref); ok {
		return p.Addr(), nil
	}
	n, err := q.g.Find(ref)
	if err != nil {
		return netip.Addr{}, err
	}
	own := only(q.book.of(n.DeviceID).addresses, func(a *address) bool { return a.vrf == vrf && !a.down })
	if own == nil {
		return netip.Addr{}, fault.NotFound("address_unknown", "netx knows no address of %s in the VRF %s.", n.Name, brief(vrf)).Hint("Give an address, or collect the device first.")
	}
	return own[max(slices.IndexFunc(own, func(a *address) bool { return a.IsSingleIP() }), 0)].Addr(), nil
}
