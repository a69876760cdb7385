package alarm

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
)

const (
	devicesTopic = "devices"
	neTopic      = "nes"
	linkedTopic  = "nes_devices" // the revision of the devices that the NEs were last tied to
)

// Directory is the NMS inventory of one moment, with every managed device in it. It never changes, and its NEs lack Raw.
type Directory struct {
	NEs      []*NE // by ID
	revision int64
	byID     map[string]*NE
	byDevice map[string]*NE
	byName   map[string][]*NE  // and by address
	names    map[string]string // of the managed devices, by id
}

func newDirectory(nes []NE, devices []*inventory.Device) *Directory {
	slices.SortFunc(nes, func(a, b NE) int { return strings.Compare(a.ID, b.ID) })
	d := &Directory{byID: map[string]*NE{}, byDevice: map[string]*NE{}, byName: map[string][]*NE{}, names: map[string]string{}}
	for _, device := range devices {
		d.names[device.ID] = device.Name
	}
	for i := range nes {
		ne := &nes[i]
		d.NEs, d.byID[strings.ToLower(ne.ID)] = append(d.NEs, ne), ne
		if ne.DeviceID != "" && d.byDevice[ne.DeviceID] == nil {
			d.byDevice[ne.DeviceID] = ne
		}
		for _, name := range []string{ne.HostName, ne.UserLabel, ne.Name, ne.IPAddress, ne.IPv6Address, d.names[ne.DeviceID]} {
			name = strings.ToLower(name)
			if same := d.byName[name]; name != "" && (same == nil || same[len(same)-1] != ne) {
				d.byName[name] = append(same, ne)
			}
		}
	}
	return d
}

// Directory returns the NMS inventory, as of now.
func (s *Store) Directory(ctx context.Context) (*Directory, error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	return s.directory(ctx, s.db)
}

// directory is not a db.Cached, since a node that is tied by an inventory a moment old would stay wrong.
func (s *Store) directory(ctx context.Context, r db.Reader) (*Directory, error) {
	n, err := db.Revision(ctx, r, neTopic)
	if d := s.dir.Load(); err != nil || d != nil && d.revision == n {
		return d, err
	}
	var nes []NE
	columns := slices.DeleteFunc(slices.Clone(neColumns), func(c string) bool { return c == "raw_json" })
	if err := r.Select(ctx, &nes, `SELECT `+strings.Join(columns, ", ")+` FROM nms_nes`); err != nil {
		return nil, err
	}
	devices, err := selectDevices(ctx, r)
	if err != nil {
		return nil, err
	}
	d := newDirectory(nes, devices)
	d.revision = n
	s.dir.Store(d)
	return d, nil
}

// OfDevice returns the NE of a managed device, or nil.
func (d *Directory) OfDevice(deviceID string) *NE { return d.byDevice[deviceID] }

// ByID returns the NE with an id, or nil.
func (d *Directory) ByID(id string) *NE { return d.byID[strings.ToLower(id)] }

func (d *Directory) lookup(ref string) []*NE {
	key := strings.ToLower(strings.TrimSpace(ref))
	if ne := cmp.Or(d.byID[key], d.byDevice[key]); ne != nil {
		return []*NE{ne}
	}
	return d.byName[key]
}

// Find returns the one NE with this id, host name, label, name or address.
func (d *Directory) Find(ref string) (*NE, error) {
	found := d.lookup(ref)
	if len(found) == 1 {
		return found[0], nil
	}
	draft := fault.NotFound("ume_ne_not_found", "%d network elements go by %q.", len(found), clean(ref, 80))
	if len(found) == 0 {
		draft, found = fault.NotFound("ume_ne_not_found", "No network element has the id, name or address %q.", clean(ref, 80)), d.Search(ref)
	}
	type candidate struct {
		ID      string `json:"ne_id"`
		Host    string `json:"host_name"`
		Address string `json:"ip_address"`
	}
	candidates := []candidate{}
	for _, ne := range found[:min(len(found), 10)] {
		candidates = append(candidates, candidate{ne.ID, ne.HostName, ne.IPAddress})
	}
	return nil, draft.Hint("Use the ne_id of a candidate, or search with queryNmsNeInventory.").With(struct {
		Candidates []candidate `json:"candidates"`
	}{candidates})
}

// Search returns the NEs whose id, names or address hold keyword, in any case.
func (d *Directory) Search(keyword string) (found []*NE) {
	if keyword = strings.ToLower(strings.TrimSpace(keyword)); keyword == "" {
		return d.NEs
	}
	for _, ne := range d.NEs {
		if strings.Contains(strings.ToLower(ne.ID), keyword) || strings.Contains(d.searchText(ne), keyword) {
			found = append(found, ne)
		}
	}
	return found
}

func (d *Directory) searchText(ne *NE) string {
	return strings.ToLower(strings.Join([]string{ne.HostName, ne.Name, ne.UserLabel, ne.IPAddress, d.names[ne.DeviceID]}, "\n"))
}

var placeholder = regexp.MustCompile(`(?i)^(|unknown|none|null|ME\{.*\}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

// Named returns the first of names that is a name to a person, and not blank, a UUID or a placeholder.
func Named(names ...string) string {
	for _, name := range names {
		if !placeholder.MatchString(name) {
			return name
		}
	}
	return ""
}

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
