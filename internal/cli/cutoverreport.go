package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/tools/bizmonitor"
)

// ReportFlags say where a report goes.
type ReportFlags struct {
	Output string `short:"o" placeholder:"FILE" help:"Also write the report for the change record, as .html or .xlsx."`
}

func (f ReportFlags) format() (string, error) {
	format := map[string]string{".html": "html", ".htm": "html", ".xlsx": "xlsx"}[strings.ToLower(filepath.Ext(f.Output))]
	if format == "" && f.Output != "" {
		return "", fault.Invalid("invalid_argument", "The argument %s can't be %q.", "--output", f.Output).Hint("Write it as %s.", "FILE.html, FILE.xlsx")
	}
	return format, nil
}

// report shows a board, and reports whether it is accepted.
func (f ReportFlags) report(e *Env, board bizmonitor.BoardInput) (accepted bool, err error) {
	in := bizmonitor.ReportInput{BoardInput: board}
	if in.Format, err = f.format(); err != nil {
		return false, err
	}
	result, err := e.Call("reportCutover", in)
	if err != nil {
		return false, err
	}
	r := result.Value.(bizmonitor.Report)
	if f.Output != "" {
		if err := os.WriteFile(f.Output, r.File, 0o644); err != nil { //nolint:gosec // it is for sharing, and holds no secret
			return false, err
		}
	}
	if e.JSON {
		return r.Accepted, e.Show(r)
	}
	fmt.Fprintf(e.Out, "%s: %s\n", Printable(r.Cutover), e.T(r.Verdict.Title()))
	for _, reason := range r.Reasons {
		fmt.Fprintln(e.Out, "  "+Printable(reason))
	}
	if r.AsOf != 0 {
		fmt.Fprintln(e.Out, "  "+e.T(i18n.M("As of %s.", r.AsOf)))
	}
	if len(r.Worst) > 0 {
		fmt.Fprintln(e.Out)
		err = e.Show(r.Worst, "verdict", "sheet_id", "device", "key", "what")
	}
	if r.Red > len(r.Worst) {
		fmt.Fprintln(e.Out, e.T(i18n.M("These are %d of %d red rows. --output lists more, with their raw lines.", len(r.Worst), r.Red)))
	}
	return r.Accepted, err
}

// verdict is report, and fails unless the board is accepted.
func (f ReportFlags) verdict(e *Env, board bizmonitor.BoardInput) error {
	accepted, err := f.report(e, board)
	if err == nil && !accepted {
		return ErrSilent
	}
	return err
}

type cutoverReport struct {
	CutoverName
	Wave string `placeholder:"LABEL" help:"An earlier wave (the latest)."`
	ReportFlags
}

func (c *cutoverReport) Run(e *Env) error {
	return c.verdict(e, bizmonitor.BoardInput{Named: c.named(), Wave: c.Wave})
}

// showBoard shows the verdict after a command whose exit status doesn't follow it.
func showBoard(e *Env, name bizmonitor.Named) error {
	accepted, err := ReportFlags{}.report(e, bizmonitor.BoardInput{Named: name})
	if err == nil && !accepted {
		fmt.Fprintln(os.Stderr, e.T(i18n.M("This command's exit status is no verdict. `netx cutover report` exits 0 only when the work is accepted.")))
	}
	return err
}

// changeAndReport runs an operation, and shows the board that it leads to.
func changeAndReport(e *Env, operation string, name bizmonitor.Named, in any) error {
	if _, err := e.Call(operation, in); err != nil {
		return err
	}
	return showBoard(e, name)
}
