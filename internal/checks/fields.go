package checks

import (
	"net/netip"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"netx/internal/parse"
)

var (
	deviceType = types.NewObjectType("netx.device")
	textsType  = types.NewListType(types.StringType)
)

func deviceFields() map[string]field {
	text := func(get func(*router) string) field {
		return fieldOf(types.StringType, func(r *router) (ref.Val, error) { return types.String(get(r)), nil })
	}
	return map[string]field{
		"name":     text(func(r *router) string { return r.Name }),
		"host":     text(func(r *router) string { return r.Host }),
		"platform": text(func(r *router) string { return r.PlatformID }),
		"area":     text(func(r *router) string { return r.Area }),
		"role":     text(func(r *router) string { return r.Role }),
		"tags":     fieldOf(textsType, func(r *router) (ref.Val, error) { return textList(r.Tags.V), nil }),
		"neighbors": fieldOf(textsType, func(r *router) (ref.Val, error) {
			var names []string
			for _, peer := range r.neighbors() {
				names = append(names, peer.Name)
			}
			return textList(names), r.sheet(parse.Interfaces).gap
		}),
		"area_exits": fieldOf(textsType, func(r *router) (ref.Val, error) {
			return textList(r.net.exits()[r.Area]), r.sheet(parse.Interfaces).gap
		}),
	}
}

// rowFields are a table's columns, and the rows that each of its rows leads to.
func rowFields(t *parse.Table) map[string]field {
	fields := map[string]field{
		"device": fieldOf(deviceType, func(r *record) (ref.Val, error) { return r.sheet.router, nil }),
		"before": fieldOf(rowTypes[t], func(r *record) (ref.Val, error) {
			earlier := r.sheet.before()
			return earlier.first(earlier.lookUp(byKey, t.Key(r.row)))
		}),
	}
	for _, c := range t.Columns {
		fields[c.Name] = columnField(c)
	}
	onPort := func(t *parse.Table) field {
		return fieldOf(rowTypes[t], func(r *record) (ref.Val, error) {
			s := r.sheet.router.sheet(t)
			return s.one(r.knownPort.get(func() *record { return firstOf(s.on(r.port())) }))
		})
	}
	if t.Column("interface") != nil && t != parse.Interfaces {
		fields["port"] = onPort(parse.Interfaces)
	}
	switch t {
	case parse.Interfaces:
		fields["ospf"] = onPort(parse.OSPFInterfaces)
		fields["members"] = fieldOf(types.NewListType(rowTypes[t]), func(r *record) (ref.Val, error) {
			return r.sheet.all(r.sheet.lookUp(byBundle, r.port()))
		})
		fields["subnets"] = fieldOf(textsType, func(r *record) (ref.Val, error) {
			var subnets []string
			prefixesOf(r, func(_ string, p netip.Prefix) { subnets = append(subnets, p.Masked().String()) })
			return textList(subnets), r.sheet.gap
		})
	case parse.OSPFInterfaces:
		fields["neighbors"] = fieldOf(types.NewListType(rowTypes[parse.OSPFNeighbors]), func(r *record) (ref.Val, error) {
			s := r.sheet.router.sheet(parse.OSPFNeighbors)
			return s.all(s.on(r.port()))
		})
	case parse.Neighbors:
		fields["far_port"] = fieldOf(rowTypes[parse.Interfaces], farPort)
		fallthrough
	case parse.BGPNeighbors, parse.LDPNeighbors, parse.BFDSessions, parse.Pseudowires:
		fields["far"] = fieldOf(rowTypes[t], farRow)
		fields["peer"] = fieldOf(deviceType, func(r *record) (ref.Val, error) {
			if peer := r.peer(); peer != nil {
				return peer, nil
			}
			return nil, errAbsent
		})
	}
	return fields
}

func columnField(c *parse.Column) field {
	kind := [...]*types.Type{parse.TextType: types.StringType, parse.IntType: types.IntType, parse.FloatType: types.DoubleType, parse.ListType: textsType}[c.Type]
	return fieldOf(kind, func(r *record) (ref.Val, error) {
		if r.sheet.gap != nil {
			return nil, r.sheet.gap
		}
		switch f := c.Field(r.row).(type) {
		case *string:
			if *f != "" {
				return types.String(*f), nil
			}
		case *parse.Int:
			if f.Known {
				return types.Int(f.N), nil
			}
		case *parse.Float:
			if f.Known {
				return types.Double(f.N), nil
			}
		case *parse.List:
			return textList(*f), nil
		}
		return nil, errAbsent
	})
}

func farPort(r *record) (ref.Val, error) {
	peer := r.peer()
	if peer == nil {
		return nil, errAbsent
	}
	ports := peer.sheet(parse.Interfaces)
	return ports.first(ports.on(r.row.(*parse.Neighbor).RemotePort))
}

// farRow is the neighbour's row for the same link or session.
func farRow(r *record) (ref.Val, error) {
	peer := r.peer()
	if peer == nil {
		return nil, errAbsent
	}
	s := peer.sheet(r.sheet.table)
	if heard, ok := r.row.(*parse.Neighbor); ok {
		if rows := s.on(heard.RemotePort); rows != nil || peer.sheet(parse.Interfaces).on(heard.RemotePort) != nil {
			return s.first(from(rows, func(far *record) bool { return far.peer() == r.sheet.router }))
		} // else the port is announced by a number or a MAC address, and any row that names this device will do
	}
	return s.first(from(s.lookUp(byPeer, r.sheet.router.ID), func(far *record) bool {
		switch near := r.row.(type) {
		case *parse.BGPNeighbor:
			return far.row.(*parse.BGPNeighbor).Family == near.Family
		case *parse.Pseudowire:
			return far.row.(*parse.Pseudowire).VCID == near.VCID
		}
		return true
	}))
}

// from returns the rows from the first that fits.
func from(rows []*record, fits func(*record) bool) []*record {
	if i := slices.IndexFunc(rows, fits); i >= 0 {
		return rows[i:]
	}
	return nil
}
