package parse

import (
	"cmp"
	"slices"
	"strings"

	"netx/internal/fault"
)

// join completes rows from another table, where their own command leaves something out.
func (s *Set) join(t *Table, rows []Row, output func(string) (string, error)) error {
	i := slices.IndexFunc(s.readers, func(r *reader) bool { return r.table == t && r.joins != nil })
	if i < 0 {
		return nil
	}
	other, err := s.Table(s.readers[i].joins, output)
	switch {
	case err != nil && !fault.Is(err, Unsupported):
		return err
	case t == Optics:
		nameOptics(As[*Optic](rows), As[*Interface](other.Rows))
	default:
		placeInVRFs(t, rows, As[*VRF](other.Rows))
	}
	return nil
}

func placeInVRFs(t *Table, rows []Row, vrfs []*VRF) {
	vrfOf := map[string]string{}
	for _, vrf := range vrfs {
		for _, port := range vrf.Interfaces {
			vrfOf[port] = vrf.Name
		}
	}
	port, vrf := t.Column("interface"), t.Column("vrf")
	for _, row := range rows {
		if name, ok := vrfOf[port.Text(row)]; ok {
			*vrf.Field(row).(*string) = name
		}
	}
}

// nameOptics puts the port's name in place of its controller's, such as Optics0/0/0/1. One that is broken out into
// several ports keeps its own.
func nameOptics(optics []*Optic, interfaces []*Interface) {
	ports := map[string]string{}
	for _, i := range interfaces {
		if kind, number := splitPort(i.Name); strings.Contains(kind, "Gig") {
			ports[number] = i.Name
		}
	}
	for _, o := range optics {
		_, number := splitPort(o.Interface)
		o.Interface = cmp.Or(ports[number], o.Interface)
	}
}

// relate turns each port channel's members into their bundle.
func relate(interfaces []*Interface, byName map[string]Row) {
	for _, i := range interfaces {
		i.VRF = cmp.Or(i.VRF, DefaultVRF)
		for _, name := range i.Members {
			if member, ok := byName[name].(*Interface); ok {
				member.Bundle = i.Name
			}
		}
		i.Members = nil
	}
}
