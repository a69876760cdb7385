package admin

import (
	"context"

	"netx/internal/inventory"
	"netx/rbac"
	"netx/tools"
)

// ProfileName is the arguments of removeProfile.
type ProfileName struct {
	Profile string `json:"profile" required:"true"`
}

// SetProfile is the arguments of setProfile.
type SetProfile struct {
	ProfileName
	Ranges []string `json:"ranges,omitempty" max:"1000" list:"true"`
	Vendor *string  `json:"vendor,omitempty"`
	DeviceSettings
}

func (g Group) profileTools() []*tools.Tool {
	spec := func(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.DevicesAdmin} }
	return []*tools.Tool{
		tools.Define(spec("setProfile"), func(ctx context.Context, _ *tools.Call, in SetProfile) (inventory.Changes, error) {
			return g.Inventory.PutProfile(ctx, in.Profile, in.Ranges, in.Vendor, inventory.Settings(in.DeviceSettings))
		}),
		tools.Define(spec("removeProfile"), func(ctx context.Context, _ *tools.Call, in ProfileName) (inventory.Changes, error) {
			return g.Inventory.RemoveProfile(ctx, in.Profile)
		}),
		tools.Define(spec("listProfiles"), func(ctx context.Context, _ *tools.Call, _ none) (List[inventory.Profile], error) {
			return list(g.Inventory.Profiles(ctx))
		}),
	}
}
