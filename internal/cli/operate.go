package cli

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"netx/internal/fault"
	"netx/server/stdio"
)

// OperateCommands are commands.
type OperateCommands struct {
	Doctor     doctorCommand     `cmd:"" help:"Find the usual set-up faults, and say how to mend them."`
	Backup     backupCommand     `cmd:"" help:"Save the database to a file, even while serving. The file holds no key."`
	Restore    restoreCommand    `cmd:"" help:"Load a backup into a new data directory or an empty PostgreSQL database."`
	MigrateDB  migrateCommand    `cmd:"" name:"migrate-db" help:"Move the SQLite database to an empty PostgreSQL database."`
	Stdio      stdioCommand      `cmd:"" help:"Bridge a client that speaks MCP only over stdio to a running server."`
	Completion completionCommand `cmd:"" help:"Print a shell's completion script."`
}

// OperateImports are commands of `netx import`.
type OperateImports struct {
	Netbox importNetbox `cmd:"" help:"Add or update devices and their cables from NetBox. The API token is in NETX_NETBOX_TOKEN."`
}

// BootstrapToken names the server's bootstrap token.
type BootstrapToken struct {
	TokenFile string `env:"NETX_AUTH_MCP_TOKEN_FILE" placeholder:"FILE" help:"The token's file (<data>/auth/mcp_token)."`
}

func (b BootstrapToken) path(e *Env) string { return cmp.Or(b.TokenFile, e.Root.TokenPath()) }

type stdioCommand struct {
	URL            string `default:"http://127.0.0.1:8890/mcp" help:"The server's MCP URL, with any ?groups=."`
	BootstrapToken `embed:""`
}

func (c *stdioCommand) Run(e *Env) error {
	token := os.Getenv("NETX_API_TOKEN")
	if token == "" {
		text, err := os.ReadFile(c.path(e))
		if err != nil {
			return fault.Invalid("token_missing", "There is no token to call the server with: %s.", err.Error()).Hint("Set NETX_API_TOKEN, or give --token-file.")
		}
		token = strings.TrimPrefix(string(text), "\uFEFF")
	}
	server, err := url.Parse(c.URL)
	if err != nil || server.Scheme != "http" && server.Scheme != "https" || server.Host == "" {
		return fault.Invalid("invalid_argument", "--url is not an http or https URL.").Hint("Give one such as https://netx.example.net/mcp.")
	}
	if server.Path == "" || server.Path == "/" {
		server.Path = "/mcp"
	}
	return (&stdio.Bridge{URL: server.String(), Token: strings.TrimSpace(token), Lang: e.Root.Language()}).Run(e.Ctx, os.Stdin, e.Out)
}
