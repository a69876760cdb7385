package cli

import (
	"fmt"
	"os"

	"netx/i18n"
	"netx/rbac"
	"netx/tools/admin"
)

type userCommands struct {
	Add      addUser      `cmd:"" help:"Add a user."`
	List     listUsers    `cmd:"" help:"List the users."`
	Grant    grantScopes  `cmd:"" help:"Give a user scopes."`
	Revoke   revokeScopes `cmd:"" help:"Take scopes from a user."`
	Password setPassword  `cmd:"" help:"Set a user's password, read from standard input. It ends their logins."`
	Role     setRole      `cmd:"" help:"Change a user's role."`
	Link     signInLink   `cmd:"" help:"Print a link that signs a user in to the console, once."`
	Disable  disableUser  `cmd:"" help:"Shut a user out, with all their keys."`
	Enable   enableUser   `cmd:"" help:"Let a disabled user back in."`
}

// UserName is the user that a command changes.
type UserName struct {
	Name string `arg:"" help:"The user's name."`
}

type addUser struct {
	UserName      `embed:""`
	Role          rbac.Role `default:"user" enum:"admin,user" help:"admin or user."`
	Scopes        []string  `help:"Scopes beyond the role's."`
	PasswordStdin bool      `help:"Read the password from standard input. Without one, the user can only own keys."`
}

func (c *addUser) Run(e *Env) error {
	in := admin.AddUser{Name: c.Name, Role: c.Role, Scopes: c.Scopes}
	if c.PasswordStdin {
		secrets, err := readSecrets("password")
		if err != nil {
			return err
		}
		in.Password = secrets[0]
	}
	return e.Do("addUser", in)
}

type listUsers struct{}

func (listUsers) Run(e *Env) error { return e.Do("listUsers", nil) }

type grantScopes struct {
	Name   string   `arg:"" help:"The user's name."`
	Scopes []string `arg:"" help:"Scopes, such as ne:exec."`
}

func (c *grantScopes) Run(e *Env) error { return e.Do("grantScopes", admin.UserScopes(*c)) }

type revokeScopes grantScopes

func (c *revokeScopes) Run(e *Env) error { return e.Do("revokeScopes", admin.UserScopes(*c)) }

type setPassword struct {
	UserName      `embed:""`
	PasswordStdin bool `hidden:""` // as `user add` spells it
}

func (c *setPassword) Run(e *Env) error {
	secrets, err := readSecrets("password")
	if err != nil {
		return err
	}
	return e.Do("setPassword", admin.SetPassword{Name: c.Name, Password: secrets[0]})
}

type setRole struct {
	Name string    `arg:"" help:"The user's name."`
	Role rbac.Role `arg:"" enum:"admin,user" help:"admin or user."`
}

func (c *setRole) Run(e *Env) error { return e.Do("setRole", admin.SetRole(*c)) }

type signInLink struct {
	Name string `arg:"" optional:"" help:"The user's name (the first admin)."`
}

func (c *signInLink) Run(e *Env) error {
	result, err := e.Call("createSignInLink", admin.Whose{User: c.Name})
	if err == nil {
		_, err = fmt.Fprintln(e.Out, result.Value.(admin.Link).URL)
	}
	return err
}

type disableUser UserName

func (c *disableUser) Run(e *Env) error {
	return e.Do("disableUser", admin.DisableUser{Name: c.Name, Disabled: true})
}

type enableUser UserName

func (c *enableUser) Run(e *Env) error { return e.Do("disableUser", admin.DisableUser{Name: c.Name}) }

type tokenCommands struct {
	Create createKey `cmd:"" help:"Create a key for --user, and print it, this once."`
	List   listKeys  `cmd:"" help:"List the keys."`
	Revoke revokeKey `cmd:"" help:"End a key for good."`
}

// subject takes --user as the user that a command is about. The command then acts as the first admin.
func (e *Env) subject() (name string) {
	name, e.Root.User = e.Root.User, ""
	return name
}

type createKey struct {
	Name     string   `required:"" help:"What the key is for, such as claude-laptop."`
	Scopes   []string `required:"" help:"Its scopes, such as ne:read,ne:exec."`
	Selector *string  `help:"The only devices that its ne:exec reaches."`
	Expires  string   `default:"never" help:"A period such as 90d, a date, or never."`
}

func (c *createKey) Run(e *Env) error {
	result, err := e.Call("createKey", admin.CreateKey{Name: c.Name, Scopes: c.Scopes, User: e.subject(), Selector: c.Selector, Expires: c.Expires})
	if err == nil {
		_, err = fmt.Fprintln(e.Out, result.Value.(admin.CreatedKey).Key)
	}
	return err
}

type listKeys struct{}

func (listKeys) Run(e *Env) error { return e.Do("listKeys", admin.Whose{User: e.subject()}) }

type revokeKey struct {
	Name string `arg:"" help:"The key's name."`
}

func (c *revokeKey) Run(e *Env) error {
	return e.Do("revokeKey", admin.KeyName{Name: c.Name, User: e.subject()})
}

type appCommands struct {
	List   listApps  `cmd:"" help:"List the connected apps."`
	Revoke revokeApp `cmd:"" help:"Disconnect an app."`
}

type listApps struct{}

func (listApps) Run(e *Env) error { return e.Do("listApps", admin.Whose{User: e.subject()}) }

type revokeApp struct {
	ID string `arg:"" help:"Its id in the list."`
}

func (c *revokeApp) Run(e *Env) error { return e.Do("revokeApp", admin.AppID(*c)) }

type auditCommand struct {
	Action  string `help:"Such as tools/call, or command for what was sent to routers."`
	Tool    string `help:"A tool's name."`
	Device  string `help:"A device's name, address or id."`
	Outcome string `help:"ok, or an error's code."`
	Failed  bool   `help:"Only refusals and failures."`
	Since   string `help:"A time, or a period such as 2h."`
	Before  int64  `placeholder:"ID" help:"Only rows older than this one."`
	Limit   int    `default:"100" help:"Rows to list, up to 100,000."`
}

func (c *auditCommand) Run(e *Env) error {
	result, err := e.Call("listAudit", admin.AuditQuery{User: e.subject(), Action: c.Action, Tool: c.Tool, Device: c.Device,
		Outcome: c.Outcome, Failed: c.Failed, Since: c.Since, Before: c.Before, Limit: c.Limit})
	if err != nil {
		return err
	}
	page := result.Value.(admin.AuditPage)
	if page.NextBefore != 0 && !e.JSON {
		defer fmt.Fprintln(os.Stderr, e.T(i18n.M("There are older rows: add --before %d.", page.NextBefore)))
	}
	if page.Note != "" && !e.JSON {
		defer e.Say(i18n.Msg{Literal: page.Note})
	}
	return e.Show(page, "id", "at", "user", "credential", "address", "action", "tool", "device", "outcome", "took_us", "arguments")
}
