package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"netx/i18n"
	"netx/internal/app"
	"netx/internal/backup"
	"netx/internal/db"
	"netx/internal/doctor"
	"netx/internal/fault"
	"netx/internal/vault"
	"netx/server/stdio"
	"netx/tools/operate"
)

// beforeParse answers a shell that is asking for completions, and exits.
func beforeParse(parser *kong.Kong) {
	if os.Getenv("COMP_LINE") != "" {
		kongplete.Complete(parser)
	}
}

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

type backupCommand struct {
	File string `arg:"" help:"The new file."`
}

func (c *backupCommand) Run(e *Env) error {
	if err := e.Root.Installed(); err != nil {
		return err
	}
	if err := e.Do("backup", operate.Backup(*c)); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, e.T(i18n.M("The backup can't be restored without %s. Keep a copy of that file, apart from the backups.", e.Root.KeyPath())))
	return nil
}

type restoreCommand struct {
	File    string `arg:"" help:"The backup."`
	KeyFrom string `placeholder:"DIR" help:"The old data directory, or a copy of its master key, unless the key is in place already."`
}

func (c *restoreCommand) Run(e *Env) error {
	old := app.Config{DataDir: c.KeyFrom}
	key := cmp.Or(c.KeyFrom, e.Root.KeyPath())
	for _, path := range []string{old.KeyPath(), filepath.Join(c.KeyFrom, filepath.Base(old.KeyPath()))} {
		if c.KeyFrom != "" && exists(path) {
			key = path
			break
		}
	}
	if info, err := os.Stat(key); err == nil && info.IsDir() {
		key = old.KeyPath() // for the refusal to name
	}
	summary, err := backup.Restore(e.Ctx, c.File, key, backup.Place{DataDir: e.Root.DataDir, DatabaseURL: e.Root.DatabaseURL, KeyFile: e.Root.KeyPath()})
	if err != nil {
		return err
	}
	if c.KeyFrom != "" && exists(old.TokenPath()) { // so that assistants go on working
		if err := vault.CopySecretFile(old.TokenPath(), e.Root.TokenPath()); err != nil {
			return err
		}
	}
	if _, err := e.App(); err != nil { // which migrates an older backup
		return err
	}
	return e.Show(summary)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

type migrateCommand struct {
	To string `placeholder:"URL" help:"The PostgreSQL database (NETX_DATABASE_URL)."`
}

func (c *migrateCommand) Run(e *Env) error {
	to := cmp.Or(c.To, e.Root.DatabaseURL)
	if to == "" {
		return fault.Invalid("invalid_argument", "No PostgreSQL database is named.").Hint("Set NETX_DATABASE_URL, or give --to.")
	}
	e.Root.DatabaseURL = ""
	if err := e.Root.Installed(); err != nil {
		return err
	}
	if err := e.Do("migrateDatabase", operate.Migrate{To: to}); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, e.T(i18n.M("From now on, set NETX_DATABASE_URL for the server and for every command. Each replica needs a copy of %s.", filepath.Dir(e.Root.KeyPath()))))
	return nil
}

// BootstrapToken names the server's bootstrap token.
type BootstrapToken struct {
	TokenFile string `env:"NETX_AUTH_MCP_TOKEN_FILE" placeholder:"FILE" help:"The token's file (<data>/auth/mcp_token)."`
}

func (b BootstrapToken) path(e *Env) string { return cmp.Or(b.TokenFile, e.Root.TokenPath()) }

type doctorCommand struct {
	BootstrapToken `embed:""`
}

func (c *doctorCommand) Run(e *Env) error {
	found := doctor.Files(e.Root.DataDir, e.Root.KeyPath(), c.path(e), filepath.Join(e.Root.DataDir, db.File))
	var a *app.App
	err := e.Root.Installed()
	if err == nil {
		a, err = e.App()
	}
	if err == nil {
		found = append(found, a.Examine(e.Ctx)...)
	} else {
		found = append(found, doctor.Broken("database", err))
	}
	type row struct {
		Check  string        `json:"check"`
		Status doctor.Status `json:"status"`
		Detail string        `json:"detail"`
		Fix    string        `json:"fix,omitempty"`
	}
	var rows []row
	var table [][]string
	var verdict error
	for _, f := range found {
		r := row{f.Check, f.Status, e.T(f.Detail), ""}
		if table = append(table, []string{string(r.Status), r.Check, r.Detail}); f.Status != doctor.OK {
			r.Fix = e.T(f.Fix)
			table = append(table, []string{"", "", "→ " + r.Fix})
		}
		if rows = append(rows, r); f.Status == doctor.Failed {
			verdict = ErrSilent
		}
	}
	if e.JSON {
		return cmp.Or(e.Show(rows), verdict)
	}
	return cmp.Or(e.Table(table), verdict)
}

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
	return (&stdio.Bridge{URL: c.URL, Token: strings.TrimSpace(token), Lang: e.Root.Language()}).Run(e.Ctx, os.Stdin, e.Out)
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(e *Env) error {
	const bash = "complete -o default -C netx netx"
	_, err := fmt.Fprintln(e.Out, map[string]string{
		"bash": bash,
		"zsh":  "autoload -U +X bashcompinit && bashcompinit\n" + bash,
		"fish": "complete -c netx -a '(env COMP_LINE=(commandline -cp) netx)'",
	}[c.Shell])
	return err
}
