package cli

import (
	"cmp"
	"fmt"
	"os"

	"netx/i18n"
	"netx/internal/fault"
	"netx/tools/operate"
)

type importNetbox struct {
	URL      string   `arg:"" help:"NetBox's address, such as https://netbox.example.net."`
	Filter   string   `placeholder:"QUERY" help:"Which devices, as in NetBox's own addresses: site=ams1&role=core (all active ones)."`
	Platform []string `placeholder:"SLUG=PLATFORM" help:"netx's platform for a NetBox platform that it doesn't know by name."`

	Username            *string `help:"The account to log in to new devices with. Devices that netx has keep their logins."`
	Port                *int    `help:"Their SSH port (22)."`
	PasswordStdin       bool    `help:"Read their password from standard input."`
	EnablePasswordStdin bool    `help:"Read the enable password from the next line."`
	KeyFile             *string `placeholder:"FILE" help:"A private key to log in with. netx stores a copy."`
	JumpHost            *string `placeholder:"[USER@]HOST[:PORT]" help:"An SSH host to go through."`
}

func (c *importNetbox) Run(e *Env) error {
	token := os.Getenv("NETX_NETBOX_TOKEN") // not a flag, since other users can see a command line
	if token == "" {
		return fault.Invalid("token_missing", "There is no NetBox token.").Hint("Set NETX_NETBOX_TOKEN to a token that may view devices and interfaces.")
	}
	login, err := LoginFlags{Username: c.Username, Port: c.Port, PasswordStdin: c.PasswordStdin, EnablePasswordStdin: c.EnablePasswordStdin,
		KeyFile: c.KeyFile, JumpHost: c.JumpHost}.settings()
	if err != nil {
		return err
	}
	result, err := e.Call("importNetbox", operate.ImportNetbox{URL: c.URL, Token: token, Filter: c.Filter, Platforms: c.Platform, Login: login})
	imported, ok := result.Value.(operate.NetboxImported)
	if !ok {
		return err
	}
	defer e.tell(&imported.Changes)()
	if e.JSON {
		return cmp.Or(e.Show(imported), err)
	}
	for _, s := range imported.Skipped {
		fmt.Fprintln(os.Stderr, Printable(e.T(i18n.M("Skipped %q. %s", s.Name, s.Reason))))
	}
	return cmp.Or(e.Show(struct {
		operate.NetboxImported
		Skipped int `json:"skipped"`
	}{imported, len(imported.Skipped)}), err)
}
