// Package netbox reads devices, and the cables between them, from NetBox's REST API. It only ever reads.
// Every device that it leaves out is reported, with the reason.
package netbox

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/linkfile"
	"netx/internal/platform/vendors"
	"netx/internal/selector"
)

// Source is a NetBox, and what to take from it.
type Source struct {
	URL, Token string
	Filter     string   // a query for /api/dcim/devices/; status is active unless it says otherwise
	Platforms  []string // SLUG=PLATFORM, for the NetBox platforms whose names netx doesn't know
}

// Device is a device that netx can log in to.
type Device struct {
	Name, Host, Platform, Area, Role string
	Tags                             []string
}

// Skipped is a device that was left out.
type Skipped struct {
	Name   string
	Reason i18n.Msg
}

// Network is what was read.
type Network struct {
	Devices []Device
	Links   []linkfile.Link // complete paths between two devices' interfaces, through any patch panels and circuits
	Skipped []Skipped
}

// The parts of NetBox's objects that are used. A null reads as the zero value.
type (
	ref struct {
		ID         int
		Name, Slug string
	}
	device struct {
		ID                   int
		Name, Display        string
		Platform, Site, Role ref
		OldRole              ref `json:"device_role"` // before NetBox 3.6
		Chassis              ref `json:"virtual_chassis"`
		Tags                 []ref
		Type                 struct{ Manufacturer ref } `json:"device_type"`
		PrimaryIP            struct{ Address string }   `json:"primary_ip"`
	}
	port struct {
		ID      int
		Name    string
		Device  ref
		FarType string `json:"connected_endpoints_type"`
		Far     []port `json:"connected_endpoints"`
	}
)

// Read fetches a network.
func Read(ctx context.Context, s Source) (Network, error) {
	c, err := newClient(s.URL, s.Token)
	if err != nil {
		return Network{}, err
	}
	query, err := url.ParseQuery(strings.TrimPrefix(s.Filter, "?"))
	if err != nil {
		return Network{}, fault.Invalid("invalid_argument", "The filter is not a query.").Hint("Write --filter as in NetBox's own addresses, such as site=ams1&role=core.")
	}
	platforms := map[string]string{}
	for _, pair := range s.Platforms {
		slug, id, _ := strings.Cut(pair, "=")
		if platforms[slug] = id; vendors.ByID(id) == nil {
			return Network{}, fault.Invalid("invalid_argument", "%q is not SLUG=PLATFORM.", pair).Hint("Choose from: %s.", strings.Join(vendors.IDs(), ", "))
		}
	}
	if !query.Has("status") {
		query.Set("status", "active")
	}
	query.Set("exclude", "config_context") // slow to render, and it may hold secrets
	devices, err := list[device](ctx, c, "dcim/devices/", query)
	if err != nil {
		return Network{}, err
	}
	ports, err := list[port](ctx, c, "dcim/interfaces/", url.Values{"connected": {"true"},
		"fields": {"id,name,device,connected_endpoints,connected_endpoints_type"}})
	if err != nil {
		return Network{}, err
	}
	var n Network
	n.addLinks(ports, n.addDevices(devices, platforms))
	return n, nil
}

// addDevices returns the name, in netx, of each NetBox device whose ports count.
func (n *Network) addDevices(devices []device, platforms map[string]string) map[int]string {
	uses, names, chassis := map[string]int{}, map[int]string{}, map[int]string{}
	for _, d := range devices {
		if d.PrimaryIP.Address != "" {
			uses[strings.ToLower(d.Name)]++
		}
	}
	for _, d := range devices {
		platform := cmp.Or(vendors.ByID(platforms[d.Platform.Slug]), vendors.ByID(d.Platform.Slug), vendors.ByID(d.Platform.Name),
			vendors.ByID(d.Type.Manufacturer.Slug+d.Platform.Slug))
		var reason i18n.Msg
		switch {
		case d.PrimaryIP.Address == "":
			reason = i18n.M("It has no primary IP address.")
		case d.Name == "" || uses[strings.ToLower(d.Name)] > 1:
			reason = i18n.M("It has no name, or shares its name with another device.")
		case !selector.CanName(d.Name):
			reason = i18n.M("No selector could name this device.")
		case d.Platform.Slug == "":
			reason = i18n.M("It has no platform.")
		case platform == nil:
			reason = i18n.M("Its platform is unknown. If netx supports it, add --platform %s=PLATFORM.", d.Platform.Slug)
		}
		if !reason.IsZero() {
			n.Skipped = append(n.Skipped, Skipped{cmp.Or(d.Name, d.Display), reason})
			continue
		}
		host, _, _ := strings.Cut(d.PrimaryIP.Address, "/")
		out := Device{Name: d.Name, Host: host, Platform: platform.ID, Area: d.Site.Slug, Role: cmp.Or(d.Role.Slug, d.OldRole.Slug)}
		for _, tag := range d.Tags {
			out.Tags = append(out.Tags, tag.Slug)
		}
		n.Devices, names[d.ID], chassis[d.Chassis.ID] = append(n.Devices, out), d.Name, d.Name
	}
	for _, d := range devices { // a stack is managed through one of its members
		if names[d.ID] == "" && d.Chassis.ID != 0 {
			names[d.ID] = chassis[d.Chassis.ID]
		}
	}
	return names
}

func (n *Network) addLinks(ports []port, names map[int]string) {
	seen := map[[2]int]bool{} // each is listed from both ends
	for _, near := range ports {
		for _, far := range near.Far {
			a, b, pair := names[near.Device.ID], names[far.Device.ID], [2]int{min(near.ID, far.ID), max(near.ID, far.ID)}
			if near.FarType == "dcim.interface" && a != "" && b != "" && a != b && !seen[pair] {
				n.Links, seen[pair] = append(n.Links, linkfile.Link{ADevice: a, APort: near.Name, BDevice: b, BPort: far.Name}), true
			}
		}
	}
}
