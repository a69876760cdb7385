package console

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/fault"
	"netx/rbac"
	"netx/tools"
	"netx/tools/bizmonitor"
)

func cutoverPages() []*page {
	title := i18n.M("Cutovers")
	return []*page{
		{path: "/cutovers", title: title, template: "cutovers", section: networkSection, scope: rbac.CutoversRead,
			load: func(r *request) (any, error) {
				return run[bizmonitor.Monitors](r, "listBizMonitors", bizmonitor.MonitorsInput{Kind: "projects", Q: r.FormValue("q"), Paging: cutoverPaging(r)})
			},
			actions: map[string]action{"create": createCutover}},
		{path: "/cutovers/{id}", title: title, template: "cutover", load: loadCutoverBoard, actions: map[string]action{
			"capture": captureCutover,
			"finish":  onCutover("finishCutoverWave", i18n.Msg{}, "capture", "done"),
			"waive":   onCutover("waiveCutover", i18n.M("The waiver is recorded."), "device", "metric", "reason"),
			"resolve": onCutover("resolveCutoverTickets", i18n.M("Resolved."), "ticket", "note"),
		}},
		{path: "/cutovers/{id}/plan", title: title, template: "cutover-plan", load: loadCutoverPlan, actions: map[string]action{
			"capture": captureCutover,
			"logs":    importCutoverLogs,
			"wave":    onCutover("addCutoverWave", i18n.M("The wave is planned."), "label", "note", "ports"),
			"start": func(r *request) (any, error) {
				_, err := onCutover("startCutoverWave", i18n.Msg{}, "label", "no_sampling")(r)
				return cutoverAddress(r.PathValue("id"), ""), err
			},
			"set": func(r *request) (any, error) {
				settings, err := cutoverSettings(r)
				if err == nil {
					_, err = run[any](r, "updateCutover", bizmonitor.UpdateInput{Named: cutoverNamed(r), Settings: settings})
				}
				return i18n.M("The cutover is changed."), err
			},
			"delete": func(r *request) (any, error) {
				_, err := run[any](r, "deleteCutover", cutoverNamed(r))
				return redirect("/cutovers"), err
			},
		}},
		{path: "/cutovers/{id}/rows/{run}/{sheet}/{seq}", title: title, template: "cutover-row", load: loadCutoverRow},
		{path: "/cutovers/{id}/raw/{batch}/{command}", title: title, template: "cutover-raw", load: func(r *request) (any, error) {
			raw, err := run[bizmonitor.Raw](r, "getBizCollectCommandRaw", bizmonitor.RawInput{BatchID: r.PathValue("batch"), CommandID: r.PathValue("command"),
				Q: r.FormValue("q"), Offset: cutoverPaging(r).Offset, Limit: 1000})
			if err == nil {
				r.title = i18n.Msg{Literal: raw.Device.Name + ": " + raw.Command}
			}
			return struct {
				bizmonitor.Raw
				Cutover string
			}{raw, r.PathValue("id")}, err
		}},
	}
}

const cutoverPageSize = 50

func cutoverPaging(r *request) bizmonitor.Paging {
	offset, _ := strconv.Atoi(r.URL.Query().Get("offset")) // the first page, then
	return bizmonitor.Paging{Limit: cutoverPageSize, Offset: max(0, offset)}
}

func cutoverNamed(r *request) bizmonitor.Named { return bizmonitor.Named{Name: r.PathValue("id")} }

func cutoverAddress(id, below string) redirect {
	return redirect("/cutovers/" + url.PathEscape(id) + below)
}

// onCutover is do, for the cutover that the page is about.
func onCutover(tool string, notice i18n.Msg, names ...string) action {
	return func(r *request) (any, error) {
		in := r.fields(names...)
		in["name"] = r.PathValue("id")
		_, err := run[any](r, tool, in)
		return notice, err
	}
}

func captureCutover(r *request) (any, error) {
	notice, err := onCutover(cutover.CaptureTool, i18n.M("The devices are captured."), "phase", "again")(r)
	if errors.Is(err, cutover.ErrStillRunning) {
		return cutover.ErrStillRunning.Cause, nil
	} else if r.PostFormValue("phase") == string(cutover.After) { // a green notice above the verdict would read as a pass
		notice = i18n.Msg{}
	}
	return notice, err
}

func cutoverSettings(r *request) (s bizmonitor.Settings, err error) {
	s.Note = new(r.PostFormValue("note"))
	if every, err := strconv.Atoi(r.PostFormValue("every")); err == nil {
		s.Every = &every
	}
	for name, into := range map[string]*[]byte{"port_map": &s.PortMap, "template": &s.Template} {
		if r.MultipartForm == nil || len(r.MultipartForm.File[name]) == 0 {
			continue
		}
		file, err := r.upload(name)
		if *into = file.Content; err != nil {
			return s, err
		} else if len(file.Content) == 0 {
			return s, fault.Invalid("file_empty", "%s is empty.", file.Path).Hint("Choose one, and send the form again.")
		}
	}
	return s, nil
}

func createCutover(r *request) (any, error) {
	settings, err := cutoverSettings(r)
	if err != nil {
		return nil, err
	}
	p, err := run[bizmonitor.Project](r, "createCutover", bizmonitor.CreateInput{Named: bizmonitor.Named{Name: r.PostFormValue("name")},
		Before: r.PostFormValue("before"), After: r.PostFormValue("after"), Settings: settings})
	return cutoverAddress(p.ID, "/plan"), err
}

func importCutoverLogs(r *request) (any, error) {
	file, err := r.upload("log")
	if err != nil {
		return nil, err
	}
	_, err = run[any](r, "importCutoverLogs", bizmonitor.LogsInput{
		CaptureInput: bizmonitor.CaptureInput{Named: cutoverNamed(r), Phase: cutover.Phase(r.PostFormValue("phase"))},
		Logs:         []bizmonitor.LogFile{{Device: r.PostFormValue("device"), Path: path.Base(file.Path), Content: file.Content}}})
	return i18n.M("The log is imported."), err
}

type cutoverBoard struct {
	bizmonitor.Shown
	Sum     *cutover.Card
	Tickets bizmonitor.Reds
	Offset  int
}

// Blocking is the gaps that a waiver could cover.
func (b cutoverBoard) Blocking() []cutover.Gap {
	return slices.DeleteFunc(slices.Clone(b.Run.Summary.V.Gaps), func(g cutover.Gap) bool { return !g.Blocks() })
}

// Appeared counts the rows that are new.
func (cutoverBoard) Appeared(c *cutover.Card) int { return c.Counts[cutover.UnexpectedNew] }

func showCutover(r *request, filter bizmonitor.DiffFilter) (bizmonitor.Shown, error) {
	shown, err := run[bizmonitor.Shown](r, "showCutover", bizmonitor.ShowInput{DiffFilter: filter,
		BoardInput: bizmonitor.BoardInput{Named: cutoverNamed(r), Wave: r.URL.Query().Get("wave")}})
	if err == nil {
		r.title = i18n.Msg{Literal: shown.Cutover.Name}
	}
	return shown, err
}

func loadCutoverBoard(r *request) (any, error) {
	query := r.URL.Query()
	if format := query.Get("export"); format != "" {
		report, err := run[bizmonitor.Report](r, "reportCutover", bizmonitor.ReportInput{Format: format, BoardInput: bizmonitor.BoardInput{Named: cutoverNamed(r), Wave: query.Get("wave")}})
		return download{report.Cutover + "." + format, "application/octet-stream", report.File}, err
	}
	filter := bizmonitor.DiffFilter{SheetID: query.Get("sheet"), Q: query.Get("q"), Color: cmp.Or(query.Get("color"), cutover.Red), Paging: cutoverPaging(r)}
	if filter.Color == "all" {
		filter.Color = ""
	}
	shown, err := showCutover(r, filter)
	b := cutoverBoard{Shown: shown, Offset: filter.Offset}
	if err != nil || shown.Run == nil {
		return b, err
	}
	b.Sum = shown.Run.Summary.V.Sum()
	if len(shown.Waves) > 1 || shown.Decision() != cutover.Rejected { // else the tickets are the red rows over again
		b.Tickets, err = run[bizmonitor.Reds](r, "listBizMonitorReds", bizmonitor.RedsInput{ProjectID: shown.Cutover.ID, Paging: bizmonitor.Paging{Limit: 20}})
	}
	return b, err
}

type cutoverPlan struct {
	bizmonitor.Shown
	Captures  []bizmonitor.CollectBatch
	Preflight *bizmonitor.Preflight
}

func loadCutoverPlan(r *request) (any, error) {
	shown, err := showCutover(r, bizmonitor.DiffFilter{Color: cutover.Gray})
	if err != nil {
		return nil, err
	}
	if what := r.URL.Query().Get("export"); what != "" {
		text, err := run[tools.Text](r, "exportCutover", bizmonitor.ExportInput{Named: cutoverNamed(r), What: what})
		return download{shown.Cutover.Name + strings.NewReplacer("template", ".yaml", "port-map", ".csv").Replace(what), "text/plain; charset=utf-8", []byte(text)}, err
	}
	plan := cutoverPlan{Shown: shown}
	if check, err := run[bizmonitor.Preflight](r, "preflightCutover", cutoverNamed(r)); err == nil || fault.Is(err, "preflight_failed") {
		plan.Preflight = &check
	} else if !fault.Is(err, "baseline_missing") {
		return nil, err
	}
	batches, err := run[bizmonitor.Batches](r, "listBizMonitorBatches", bizmonitor.BatchesInput{Kind: "collect", ProjectID: shown.Cutover.ID, Paging: cutoverPaging(r)})
	plan.Captures = batches.Captures
	return plan, err
}

type cutoverSide struct {
	Title i18n.Msg
	cutover.Proof
}

func loadCutoverRow(r *request) (any, error) {
	proven, err := run[bizmonitor.Proven](r, "proveCutoverDiff", fields{"run_id": r.PathValue("run"), "sheet_id": r.PathValue("sheet"), "seq": r.PathValue("seq")})
	if err != nil {
		return nil, err
	}
	r.title = i18n.Msg{Literal: proven.Diff.Key()}
	sides := []cutoverSide{{i18n.M("Before"), proven.Evidence.Before}, {i18n.M("After"), proven.Evidence.After}}
	if left := proven.Evidence.Left; left != nil {
		sides = append(sides, cutoverSide{i18n.M("The old device now"), *left})
	}
	return struct {
		cutover.Diff
		Cutover string
		Sides   []cutoverSide
	}{proven.Diff, r.PathValue("id"), sides}, nil
}
