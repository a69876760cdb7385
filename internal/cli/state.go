package cli

import (
	"fmt"
	"os"
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/platform/vendors"
	"netx/internal/state"
	"netx/tools/insight"
)

// StateCommands are commands.
type StateCommands struct {
	Collect collectCommand  `cmd:"" help:"Collect state and configuration now."`
	Profile profileCommands `cmd:"" help:"Manage the shared logins that reach an NMS's devices."`
}

type collectCommand struct {
	Selector string   `arg:"" default:"*" help:"Names, globs and key=value terms (all)."`
	Tables   []string `placeholder:"TABLE" help:"Only these tables, or config. The default is all but routes."`
	Routes   bool     `help:"Collect full route tables too."`
	Commands bool     `help:"List the commands that a collection runs on each platform, and collect nothing."`
}

func (c *collectCommand) Run(e *Env) error {
	if c.Commands {
		return listCollectionCommands(e)
	}
	if c.Routes && c.Tables == nil {
		for _, t := range state.Usual() {
			c.Tables = append(c.Tables, t.Name)
		}
	}
	if c.Routes {
		c.Tables = append(c.Tables, "routes")
	}
	done, failed, said := 0, 0, time.Now()
	e.Ctx = insight.WithProgress(e.Ctx, func(c state.Collected, total int) {
		if done++; insight.FailuresOf(c, i18n.English) != nil {
			failed++
		}
		if done == total || time.Since(said) >= time.Second {
			said = time.Now()
			fmt.Fprintln(os.Stderr, e.T(i18n.M("%d of %d devices done, %d with failures", done, total, failed)))
		}
	})
	result, err := e.Call(insight.RefreshTool, insight.RefreshInput{Chosen: insight.Chosen{Selector: c.Selector}, Tables: c.Tables})
	if out, ok := result.Value.(insight.Refreshed); ok {
		if err := showCollection(e, out); err != nil {
			return err
		}
	}
	return err
}

func showCollection(e *Env, out insight.Refreshed) error {
	if e.JSON {
		return e.Show(out)
	}
	fmt.Fprintln(e.Out, e.T(i18n.M("Collected: %d. In part: %d. Failed: %d.", out.Collected, out.Partial, out.Failed)))
	if out.Unsupported > 0 {
		fmt.Fprintln(e.Out, e.T(i18n.M("Devices that have none of these tables: %d.", out.Unsupported)))
	}
	if len(out.Failures) == 0 {
		return nil
	}
	err := e.Show(out.Failures, "device", "tables", "error", "detail")
	var explained []string
	for _, f := range out.Failures {
		if !slices.Contains(explained, f.Error) {
			explained = append(explained, f.Error)
			fmt.Fprintf(os.Stderr, "%s: %s\n", f.Error, Printable(f.Hint))
		}
	}
	return err
}

func listCollectionCommands(e *Env) error {
	type row struct {
		Platform string `json:"platform"`
		Table    string `json:"table"`
		Command  string `json:"command"`
	}
	var rows []row
	for _, p := range vendors.All {
		for _, t := range state.All() {
			for _, command := range state.Commands(p, t) {
				rows = append(rows, row{p.ID, t.Name, command})
			}
		}
	}
	return e.Show(rows)
}
