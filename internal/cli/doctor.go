package cli

import (
	"cmp"
	"path/filepath"

	"netx/internal/app"
	"netx/internal/db"
	"netx/internal/doctor"
)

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
