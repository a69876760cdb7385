package operate

import (
	"context"
	"strings"

	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/linkfile"
	"netx/internal/netbox"
	"netx/tools"
	"netx/tools/admin"
)

// ImportNetbox is the arguments of importNetbox.
type ImportNetbox struct {
	URL       string               `json:"url" required:"true" secret:"true"` // it may have been given with a password
	Token     string               `json:"token" required:"true" secret:"true"`
	Filter    string               `json:"filter,omitempty"`
	Platforms []string             `json:"platforms,omitempty"`
	Login     admin.DeviceSettings `json:"login" secret:"true"`
}

// NetboxImported is what an import did.
type NetboxImported struct {
	inventory.Changes
	Links      int       `json:"links"`
	LinksAdded int       `json:"links_added"`
	Skipped    []Skipped `json:"skipped"`
}

// Skipped is a device that was left out.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func (g Group) importNetbox(ctx context.Context, call *tools.Call, in ImportNetbox) (tools.Reply, error) {
	if err := localOnly(call); err != nil {
		return tools.Reply{}, err
	}
	network, err := netbox.Read(ctx, netbox.Source{URL: in.URL, Token: in.Token, Filter: in.Filter, Platforms: in.Platforms})
	if err != nil {
		return tools.Reply{}, err
	}
	out := NetboxImported{Links: len(network.Links), Skipped: []Skipped{}}
	for _, s := range network.Skipped {
		out.Skipped = append(out.Skipped, Skipped{s.Name, call.T(s.Reason)})
	}
	if len(network.Devices) == 0 {
		return tools.Reply{Data: out, Failure: fault.Invalid("no_rows", "NetBox lists no device that netx can use.").
			Hint("Check --filter, and why devices were skipped.")}, nil
	}
	devices := make([]inventory.Settings, len(network.Devices))
	for i, d := range network.Devices {
		devices[i] = inventory.Settings{Name: &d.Name, Host: &d.Host, Platform: &d.Platform, Area: &d.Area, Role: &d.Role, Tags: new(strings.Join(d.Tags, ","))}
	}
	if out.Changes, err = g.Inventory.Merge(ctx, devices, inventory.Settings(in.Login)); err != nil {
		return tools.Reply{}, err
	}
	out.Changes = out.In(call.Lang)
	links, err := g.Topology.Import(ctx, linkfile.FromLinks(network.Links), false)
	out.LinksAdded = links.LinksAdded
	return tools.Reply{Data: out}, err
}
