package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/cliguard"
	"netx/internal/db"
	"netx/internal/device"
	"netx/internal/inventory"
	"netx/rbac"
	"netx/tools"
)

// ManagedNE is a device on the wire.
type ManagedNE struct {
	ID              string           `json:"id"`
	Name            string           `json:"name"`
	Vendor          string           `json:"vendor"`
	DeviceType      string           `json:"device_type"`
	IPAddress       string           `json:"ip_address"`
	Port            int              `json:"port"`
	Protocol        string           `json:"protocol"`
	Username        string           `json:"username"`
	ConnectStatus   inventory.Status `json:"connect_status"`
	ConnectMessage  string           `json:"connect_message"`
	ConnectTestedAt db.Time          `json:"connect_tested_at"`
	Area            string           `json:"area,omitempty"`
	Role            string           `json:"role,omitempty"`
	Tags            []string         `json:"tags"`
	Remark          string           `json:"remark"`
	HopEnabled      bool             `json:"hop_enabled"`
	HopHost         string           `json:"hop_host,omitempty"`
	HopPort         int              `json:"hop_port,omitempty"`
	HopProtocol     string           `json:"hop_protocol,omitempty"`
	HopUsername     string           `json:"hop_username,omitempty"`
	CreatedAt       db.Time          `json:"created_at"`
	UpdatedAt       db.Time          `json:"updated_at"`
}

func managedNE(d *inventory.Device, contact inventory.Contact) ManagedNE {
	ne := ManagedNE{
		ID: d.ID, Name: d.Name, Vendor: d.Platform().Vendor, DeviceType: d.PlatformID, IPAddress: d.Host, Port: d.Port,
		Protocol: d.Protocol, Username: d.Username, ConnectStatus: contact.Status(), ConnectTestedAt: contact.At,
		Area: d.Area, Role: d.Role, Tags: append([]string{}, d.Tags.V...), Remark: d.Remark, CreatedAt: d.CreatedAt, UpdatedAt: d.UpdatedAt,
	}
	if failure := contact.Failure.V; failure != nil {
		ne.ConnectMessage = failure.Code
	}
	if d.JumpHost != "" {
		ne.HopEnabled, ne.HopHost, ne.HopPort, ne.HopProtocol, ne.HopUsername = true, d.JumpHost, d.JumpPort, inventory.SSH, d.JumpUsername
	}
	return ne
}

// ListInput is the arguments of listManagedNe.
type ListInput struct {
	Keyword       string           `json:"keyword,omitempty" doc:"Part of a name, address, platform, area, role, tag or remark, in any case."`
	Vendor        string           `json:"vendor,omitempty" doc:"Part of a vendor's or platform's name, such as cisco or huawei."`
	ConnectStatus inventory.Status `json:"connect_status,omitempty" enum:"unknown,testing,pass,fail" doc:"How the last login went; unknown is never tried."`
	Selector      string           `json:"selector,omitempty" doc:"Names, globs and key=value terms, such as core-*,area=north. Names and globs are alternatives; each key (area, role, tag, vendor, platform, host) narrows; !term leaves out; * is all."`
	Page          int              `json:"page" default:"1" min:"1" doc:"The page, from 1."`
	PageSize      int              `json:"page_size" default:"15" min:"1" max:"100" doc:"Items on a page."`
}

func (g Group) listManagedNe() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "listManagedNe", Group: tools.Ops, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("Search the routers that netx can log in to, with platform, address, area, role and how the last login went. Reaches no router: connect_status is as of connect_tested_at, not a live health check."),
	}, func(ctx context.Context, call *tools.Call, in ListInput) (tools.Page[ManagedNE], error) {
		all, err := g.Inventory.Search(ctx, inventory.Query{Selector: in.Selector, Keyword: in.Keyword, Vendor: in.Vendor, Status: in.ConnectStatus})
		if err != nil {
			return tools.Page[ManagedNE]{}, err
		}
		devices := tools.Cut(all, in.Page, in.PageSize)
		contacts, err := g.Inventory.Contacts(ctx, devices)
		items := make([]ManagedNE, len(devices))
		for i, d := range devices {
			items[i] = managedNE(d, contacts[d.ID])
		}
		return tools.NewPage(call, items, len(all), in.Page, in.PageSize), err
	})
}

type getInput struct {
	NeID string `json:"ne_id" required:"true" doc:"The device's name, address or id."`
}

// ManagedNEDetail is the answer of getManagedNe.
type ManagedNEDetail struct {
	ManagedNE
	ConnectDetail string     `json:"connect_detail"`
	Capability    capability `json:"capability"`
}

type capability struct {
	Vendor             string `json:"vendor"`
	DeviceType         string `json:"device_type"`
	MaxCommandsPerCall int    `json:"max_commands_per_call"`
	MaxCommandLen      int    `json:"max_command_len"`
	ReadTimeoutSec     struct {
		Default int `json:"default"`
		Max     int `json:"max"`
	} `json:"read_timeout_sec"`
	BatchMaxTargets int      `json:"batch_max_targets"`
	Hints           []string `json:"hints"`
}

func (g Group) getManagedNe() *tools.Tool {
	timeout := g.execManagedNe().Schema(i18n.English).Properties["read_timeout_sec"]
	base := capability{MaxCommandsPerCall: g.Devices.Limits.MaxCommands, MaxCommandLen: cliguard.MaxLength, BatchMaxTargets: device.MaxNamed}
	base.ReadTimeoutSec.Default, base.ReadTimeoutSec.Max = int(gjson.ParseBytes(timeout.Default).Int()), int(*timeout.Maximum)
	return tools.Define(tools.Spec{
		Name: "getManagedNe", Group: tools.Ops, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("Get one router: its platform, the command verb and pipe filters that it takes, and why its last login failed, if it did. Reaches no router."),
	}, func(ctx context.Context, call *tools.Call, in getInput) (ManagedNEDetail, error) {
		d, contact, err := g.Inventory.Get(ctx, in.NeID)
		if err != nil {
			return ManagedNEDetail{}, err
		}
		out := ManagedNEDetail{ManagedNE: managedNE(d, contact), Capability: base}
		if failure := contact.Failure.V; failure != nil {
			out.ConnectDetail = call.T(failure.Cause) + " " + call.T(failure.Next)
		}
		out.Capability.Vendor, out.Capability.DeviceType = out.Vendor, out.DeviceType
		for _, hint := range cliguard.Hints(d.Platform()) {
			out.Capability.Hints = append(out.Capability.Hints, call.T(hint))
		}
		return out, nil
	})
}

type targetsInput struct {
	Source   string `json:"source" default:"all" enum:"managed,nms,all" doc:"managed is devices with a login of their own; nms is those known only from a network management system."`
	Keyword  string `json:"keyword" doc:"Part of a name, address, platform, area, role, tag or remark, in any case."`
	Page     int    `json:"page" default:"1" min:"1" doc:"The page, from 1."`
	PageSize int    `json:"page_size" default:"30" min:"1" max:"500" doc:"Items on a page."`
}

type cliTarget struct {
	Source          string           `json:"source"`
	ID              string           `json:"id"`
	NmsNeID         *string          `json:"nms_ne_id"`
	Name            string           `json:"name"`
	IPAddress       string           `json:"ip_address"`
	Vendor          string           `json:"vendor"`
	DeviceType      string           `json:"device_type"`
	NeType          string           `json:"ne_type"`
	ConnectStatus   inventory.Status `json:"connect_status"`
	CliProfileReady bool             `json:"cli_profile_ready"`
}

func (g Group) listCliTargets() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "listCliTargets", Group: tools.Ops, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("List, in short rows, the devices that execManagedNe can target, with each one's platform. Use listManagedNe for areas, roles and tags."),
	}, func(ctx context.Context, call *tools.Call, in targetsInput) (tools.Page[cliTarget], error) {
		all, err := g.Inventory.Listings(ctx, in.Keyword)
		if err != nil {
			return tools.Page[cliTarget]{}, err
		}
		all = slices.DeleteFunc(all, func(l inventory.Listing) bool { return in.Source != "all" && (in.Source == "managed") != l.Managed() })
		listings := tools.Cut(all, in.Page, in.PageSize)
		var devices []*inventory.Device
		for _, l := range listings {
			if l.Device != nil {
				devices = append(devices, l.Device)
			}
		}
		contacts, err := g.Inventory.Contacts(ctx, devices)
		items := make([]cliTarget, len(listings))
		for i, l := range listings {
			items[i] = cliTargetOf(l, contacts)
		}
		return tools.NewPage(call, items, len(all), in.Page, in.PageSize), err
	})
}

func cliTargetOf(l inventory.Listing, contacts map[string]inventory.Contact) cliTarget {
	t := cliTarget{Source: "managed", ConnectStatus: inventory.Unknown}
	if e := l.Element; e != nil {
		t = cliTarget{Source: "nms", ID: e.ID, NmsNeID: &e.ID, Name: e.Name, IPAddress: e.Address, Vendor: e.Vendor, NeType: e.Type, ConnectStatus: inventory.Unknown}
	}
	if d := l.Device; d != nil {
		t.ID, t.Name, t.IPAddress, t.Vendor, t.DeviceType = cmp.Or(t.ID, d.ID), d.Name, d.Host, d.Platform().Vendor, d.PlatformID
		t.ConnectStatus, t.CliProfileReady = contacts[d.ID].Status(), true
	}
	return t
}
