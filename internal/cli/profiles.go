package cli

import "netx/tools/admin"

type profileCommands struct {
	Set    setProfile    `cmd:"" help:"Add a login profile, or change one. The NMS's devices in its ranges become netx's."`
	List   listProfiles  `cmd:"" help:"List login profiles."`
	Remove removeProfile `cmd:"" help:"Remove a login profile, and the devices that only it reaches."`
}

type setProfile struct {
	Profile    string   `arg:"" help:"The profile's name."`
	Ranges     []string `placeholder:"CIDR" help:"The only networks that the login may be sent to."`
	Vendor     *string  `help:"Only devices whose vendor or type, in the NMS, holds this text."`
	LoginFlags `embed:""`
}

func (c *setProfile) Run(e *Env) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	return e.Do("setProfile", admin.SetProfile{ProfileName: admin.ProfileName{Profile: c.Profile}, Ranges: c.Ranges, Vendor: c.Vendor, DeviceSettings: settings})
}

type listProfiles struct{}

func (listProfiles) Run(e *Env) error { return e.Do("listProfiles", struct{}{}) }

type removeProfile struct {
	Profile string `arg:"" help:"The profile's name."`
}

func (c *removeProfile) Run(e *Env) error { return e.Do("removeProfile", admin.ProfileName(*c)) }
