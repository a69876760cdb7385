package cli

import (
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/inventory"
	"netx/tools"
	"netx/tools/admin"
	"netx/tools/ops"
)

type importDevices struct {
	FileArgument `embed:""`
}

func (c *importDevices) Run(e *Env) error {
	file, err := c.Read()
	if err != nil {
		return err
	}
	return e.changeDevices("importDevices", file)
}

// changeDevices is Do for an operation that writes devices.
func (e *Env) changeDevices(name string, in any) error {
	result, err := e.Call(name, in)
	if err != nil {
		return err
	}
	done, ok := result.Value.(inventory.Imported)
	if !ok {
		done.Changes = result.Value.(inventory.Changes)
	}
	defer e.tell(&done.Changes)()
	return e.Show(done)
}

// tell returns a function that says what a write did beyond its counts. For a table, it takes that out of c.
func (e *Env) tell(c *inventory.Changes) func() {
	var lines []i18n.Msg
	notes := c.Notes
	if !e.JSON {
		for _, t := range c.Changed {
			lines = append(lines, i18n.M("Changed %s on: %s.", t.Setting, t.Names()))
		}
		c.Changed, c.Notes = nil, nil
	}
	for _, note := range notes {
		lines = append(lines, i18n.Msg{Literal: note})
	}
	return func() {
		for _, line := range lines {
			e.Say(line)
		}
	}
}

type deviceCommands struct {
	Add    addDevice     `cmd:"" help:"Add one device."`
	List   listDevices   `cmd:"" help:"List devices."`
	Set    setDevices    `cmd:"" help:"Change the devices that a selector chooses, as when a password is rotated."`
	Test   testDevices   `cmd:"" help:"Log in to devices and run nothing."`
	Trust  trustDevice   `cmd:"" help:"Accept a device's changed host key."`
	Remove removeDevices `cmd:"" help:"Remove devices."`
}

// DeviceFlags are a device's settings.
type DeviceFlags struct {
	Host       *string `help:"Its address or DNS name."`
	LoginFlags `embed:""`
}

func (f DeviceFlags) settings() (admin.DeviceSettings, error) {
	s, err := f.LoginFlags.settings()
	s.Host = f.Host
	return s, err
}

// LoginFlags are the settings that devices can share. Passwords come on standard input, since other users can see a command line.
type LoginFlags struct {
	Port                *int    `help:"22, or 23 for Telnet, unless given."`
	Platform            *string `help:"Such as cisco_xr or huawei_vrp."`
	Protocol            *string `help:"ssh or telnet."`
	Username            *string `help:"The account to log in with."`
	PasswordStdin       bool    `help:"Read the password from standard input."`
	EnablePasswordStdin bool    `help:"Read the enable password from the next line."`
	KeyFile             *string `placeholder:"FILE" help:"A private key to log in with. netx stores a copy."`
	JumpHost            *string `placeholder:"[USER@]HOST[:PORT]" help:"An SSH host to go through."`
	JumpUsername        *string `help:"The account on the jump host, unless it is the device's."`
	JumpPasswordStdin   bool    `help:"Read the jump host's password from the next line."`
	JumpKeyFile         *string `placeholder:"FILE" help:"A private key for the jump host."`
	Encoding            *string `help:"The encoding of its output, such as gbk."`
	LegacySSH           *bool   `negatable:"" help:"Also offer SHA-1 key exchanges and CBC ciphers."`
	Area                *string `help:"Its site or region."`
	Role                *string `help:"Such as core or access."`
	Tags                *string `help:"A comma list."`
	Remark              *string `help:"Free text."`
}

func (f LoginFlags) settings() (admin.DeviceSettings, error) {
	s := admin.DeviceSettings{Port: f.Port, Platform: f.Platform, Protocol: f.Protocol, Username: f.Username,
		JumpHost: f.JumpHost, JumpUsername: f.JumpUsername, Encoding: f.Encoding,
		LegacySSH: f.LegacySSH, Area: f.Area, Role: f.Role, Tags: f.Tags, Remark: f.Remark}
	for field, path := range map[**string]*string{&s.PrivateKey: f.KeyFile, &s.JumpPrivateKey: f.JumpKeyFile} {
		if *field = path; path != nil && *path != "" {
			key, err := admin.ReadKey(".", *path)
			if err != nil {
				return s, err
			}
			*field = new(string(key))
		}
	}
	var names []string
	var fields []**string
	ask := func(wanted bool, name string, field **string) {
		if wanted {
			names, fields = append(names, name), append(fields, field)
		}
	}
	ask(f.PasswordStdin, "password", &s.Password)
	ask(f.EnablePasswordStdin, "enable password", &s.EnablePassword)
	ask(f.JumpPasswordStdin, "jump password", &s.JumpPassword)
	if names == nil {
		return s, nil
	}
	secrets, err := readSecrets(names...)
	for i := range secrets {
		*fields[i] = &secrets[i]
	}
	return s, err
}

type addDevice struct {
	Name        string `arg:"" help:"The device's name."`
	DeviceFlags `embed:""`
}

func (c *addDevice) Run(e *Env) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	settings.Name = &c.Name
	return e.changeDevices("addDevice", settings)
}

// Selected is the devices that a command works on.
type Selected struct {
	Selector string `arg:"" help:"Names, globs and key=value terms, such as 'core-*,area=north'."`
}

type setDevices struct {
	Selected    `embed:""`
	Name        *string `help:"A new name."`
	DeviceFlags `embed:""`
}

func (c *setDevices) Run(e *Env) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	settings.Name = c.Name
	return e.changeDevices("setDevices", admin.SetDevices{Selection: admin.Selection(c.Selected), DeviceSettings: settings})
}

type listDevices struct {
	Selector string           `arg:"" optional:"" help:"Names, globs and key=value terms."`
	Keyword  string           `help:"Part of a name, address, platform, area, role, tag or remark."`
	Status   inventory.Status `help:"How the last login went: pass, fail or unknown."`
}

func (c *listDevices) Run(e *Env) error {
	if statuses := []string{"pass", "fail", "unknown"}; c.Status != "" && !slices.Contains(statuses, strings.ToLower(string(c.Status))) {
		return tools.NotAmong("--status", string(c.Status), statuses...)
	}
	in := ops.ListInput{Selector: c.Selector, Keyword: c.Keyword, ConnectStatus: c.Status, PageSize: 100}
	all := admin.List[ops.ManagedNE]{Items: []ops.ManagedNE{}}
	for more := true; more; {
		in.Page++
		result, err := e.Call("listManagedNe", in)
		if err != nil {
			return err
		}
		page := result.Value.(tools.Page[ops.ManagedNE])
		all.Items, more = append(all.Items, page.Items...), page.Page*page.PageSize < page.Total
	}
	return e.Show(all, "name", "ip_address as host", "port", "device_type as platform", "area", "role", "tags", "connect_status as status", "connect_message as failure")
}

type testDevices struct {
	Selector string `arg:"" default:"*" help:"Names, globs and key=value terms (all)."`
}

func (c *testDevices) Run(e *Env) error { return e.Do("testDevices", admin.Selection(*c)) }

type trustDevice struct {
	Device      string `arg:"" help:"The device's name."`
	Fingerprint string `arg:"" help:"The new key's fingerprint, as the refusal gave it."`
}

func (c *trustDevice) Run(e *Env) error { return e.Do("trustDevice", admin.TrustDevice(*c)) }

type removeDevices struct {
	Selected `embed:""`
	Yes      bool `help:"Allow removing more than one."`
}

func (c *removeDevices) Run(e *Env) error {
	return e.changeDevices("removeDevices", admin.RemoveDevices{Selection: admin.Selection(c.Selected), Many: c.Yes})
}
