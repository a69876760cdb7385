package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"netx/i18n"
	"netx/internal/checks"
	"netx/tools/automation"
)

// CheckCommands are commands.
type CheckCommands struct {
	Check struct {
		Run     checkRun     `cmd:"" default:"withargs" help:"Run checks on what has been collected. This is the default."`
		List    checkList    `cmd:"" help:"List the scripts, and fail if one of yours is broken."`
		Show    checkShow    `cmd:"" help:"Print a script, to read or to copy and change."`
		Runs    checkRuns    `cmd:"" help:"List your runs."`
		Approve checkApprove `cmd:"" help:"Approve the stored configurations, which drift is then measured from."`
	} `cmd:"" help:"Audit the network with checks and compliance rules."`
}

type checkRun struct {
	Selector       string   `arg:"" default:"*" help:"Names, globs and key=value terms (all)."`
	Only           []string `placeholder:"NAME" help:"Only these checks, categories or profiles."`
	JUnit          bool     `name:"junit" help:"Print JUnit XML."`
	FailOn         string   `default:"info" enum:"info,low,medium,high,critical,never" help:"Exit with 1 at a finding of this severity or above."`
	AllowUnchecked bool     `help:"Don't exit with 1 for data that is missing or stale, or for a broken check."`
}

func (c *checkRun) Run(e *Env) error {
	result, err := e.Call(automation.RunTool, automation.RunInput{Selector: c.Selector, Checks: c.Only})
	if err != nil {
		return err
	}
	out := result.Value.(automation.Ran)
	switch {
	case c.JUnit:
		err = writeJUnit(e, out)
	case e.JSON:
		err = e.Show(out)
	case out.Total > 0:
		err = e.Show(out.Findings.Findings, "severity", "device", "title", "status", "evidence")
	}
	if err != nil {
		return err
	}
	say := func(m i18n.Msg) { fmt.Fprintln(os.Stderr, Printable(e.T(m))) }
	r := out.Run
	say(i18n.M("Checks: %d. Devices: %d. New findings: %d. Continuing: %d. Resolved: %d. Unchecked: %d.", r.Checks, r.Devices, r.New, r.Continuing, r.Resolved, r.Unchecked))
	if out.DataAt != 0 {
		say(i18n.M("The oldest data is from %s.", out.DataAt))
	}
	for _, g := range out.Reasons {
		say(i18n.M("%d unchecked on %d devices, such as %s: %s", g.Count, g.DeviceCount, g.Devices[0], g.Hint))
	}
	for _, s := range out.Scores {
		say(i18n.M("The %s score is %v.", s.Profile, s.Score))
	}
	blind := tellProblems(out.Problems) || slices.ContainsFunc(out.Reasons, func(g automation.Gap) bool { return g.Mendable })
	found := c.FailOn != "never" && out.Total > 0 && checks.Rank(out.Findings.Findings[0].Severity) >= checks.Rank(c.FailOn)
	if found || blind && !c.AllowUnchecked {
		return ErrSilent
	}
	return nil
}

func tellProblems(problems []checks.Problem) bool {
	for _, p := range problems {
		fmt.Fprintln(os.Stderr, Printable("netx: "+p.File+": "+p.Problem))
	}
	return len(problems) > 0
}

type checkList struct {
	Search   string `arg:"" optional:"" help:"Text in the slug, the label or the description."`
	Category string `help:"Only this category."`
	Vendor   string `help:"Only those for this vendor or platform."`
}

func (c *checkList) Run(e *Env) error {
	in, scripts := automation.ScriptsInput{Search: c.Search, Category: c.Category, Vendor: c.Vendor, Limit: 200}, []automation.Listed{}
	for {
		result, err := e.Call("list_scripts", in)
		if err != nil {
			return err
		}
		page := result.Value.(automation.Scripts)
		if scripts = append(scripts, page.Scripts...); page.HasMore {
			in.Cursor = *page.NextCursor
			continue
		}
		if err = e.Show(scripts, "slug", "category", "label"); tellProblems(page.Problems) && err == nil {
			err = ErrSilent
		}
		return err
	}
}

type checkShow struct {
	Slug string `arg:"" help:"The script's slug."`
}

func (c *checkShow) Run(e *Env) error {
	result, err := e.Call("get_script", automation.ScriptInput{Slug: c.Slug})
	if err == nil {
		_, err = io.WriteString(e.Out, Printable(result.Value.(automation.Script).Script.Code))
	}
	return err
}

type checkRuns struct{}

func (checkRuns) Run(e *Env) error { return e.Do(automation.RunsOperation, struct{}{}) }

type checkApprove struct {
	Selector string `arg:"" help:"Names, globs and key=value terms; * for all."`
}

func (c *checkApprove) Run(e *Env) error {
	return e.Do(automation.ApproveOperation, automation.ApproveInput{Selector: c.Selector})
}
