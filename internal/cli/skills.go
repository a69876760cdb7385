package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"netx/i18n"
	"netx/internal/app"
	"netx/skills"
	"netx/tools"
)

type skillCommands struct {
	Check checkSkills `cmd:"" help:"Report bad front matter, dead links, and unknown tools or arguments."`
}

type checkSkills struct{}

func (checkSkills) Run(e *Env) error {
	// The catalog is the same on any database, and checking skills shouldn't need or create the real one.
	scratch, err := os.MkdirTemp("", "netx-skills-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	config := e.Root.Config
	config.DataDir, config.DatabaseURL, config.KeyFile = scratch, "", ""
	config.MustExist = false
	a, err := app.Open(e.Ctx, config, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	problems := skills.Check(config.SkillsRoot, tools.SkillDirs, a.Catalog.Arguments())
	for _, p := range problems {
		fmt.Fprintf(e.Out, "%s:%d: %s\n", Printable(p.File), p.Line, Printable(e.T(p.Text)))
		err = ErrSilent
	}
	if err == nil {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("%d skills, no problems.", len(a.Skills.Current().Skills))))
	}
	return errors.Join(err, a.Close(e.Ctx))
}
