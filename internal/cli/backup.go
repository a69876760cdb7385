package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"netx/i18n"
	"netx/internal/app"
	"netx/internal/backup"
	"netx/internal/fault"
	"netx/internal/vault"
	"netx/tools/operate"
)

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
