package alarm

import (
	"cmp"
	"context"

	"netx/internal/inventory"
)

// Elements lists the NEs that an NMS knows, for inventory.Store.Follow.
func (s *Store) Elements(ctx context.Context) ([]inventory.Element, error) {
	dir, err := s.Directory(ctx)
	if err != nil {
		return nil, err
	}
	var elements []inventory.Element
	for _, ne := range dir.NEs {
		if ne.SourceType != FromDevices {
			elements = append(elements, inventory.Element{ID: ne.ID, Name: Named(ne.HostName, ne.UserLabel, ne.Name),
				Address: cmp.Or(ne.IPAddress, ne.IPv6Address), Vendor: ne.Vendor, Type: ne.Type, DeviceID: ne.DeviceID})
		}
	}
	return elements, nil
}
