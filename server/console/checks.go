package console

import (
	"cmp"
	"net/url"

	"netx/i18n"
	"netx/internal/checks"
	"netx/rbac"
	"netx/tools/automation"
)

func checkPages() []*page {
	running := map[string]action{"run": runChecks, "approve": approveConfig}
	return []*page{
		{path: "/findings", title: i18n.M("Findings"), template: "findings", section: auditSection, scope: rbac.FindingsRead, load: loadFindings, actions: running},
		{path: "/compliance", title: i18n.M("Compliance"), template: "compliance", section: auditSection, scope: rbac.ComplianceRead, load: loadCompliance},
		{path: "/checks", title: i18n.M("Checks"), template: "checks", section: auditSection, scope: rbac.ScriptsRead, load: loadChecks},
		{path: "/checks/{slug}", title: i18n.M("Checks"), template: "check", load: loadCheck, actions: running},
	}
}

func runChecks(r *request) (any, error) {
	arguments := r.fields("checks")
	arguments["limit"] = "1"
	out, err := run[automation.Ran](r, automation.RunTool, arguments)
	if arguments["checks"] != "" {
		return redirect("/findings?" + url.Values{"run_id": {out.Run.ID}}.Encode()), err
	}
	return i18n.M("The checks have run. New findings: %d. Resolved: %d. Broken checks: %d.", out.Run.New, out.Run.Resolved, len(out.Problems)), err
}

func approveConfig(r *request) (any, error) {
	_, err := run[automation.Approved](r, automation.ApproveOperation, r.fields("selector"))
	return i18n.M("The configuration is approved. The next run resolves the finding."), err
}

// severity is how a severity is shown.
type severity struct {
	Name, Tone string
	Label      i18n.Msg
}

// checkWords is what the pages on checks share.
type checkWords struct{ lang i18n.Lang }

// Severities lists them, the worst first.
func (checkWords) Severities() []severity {
	return []severity{{"critical", "critical", i18n.M("critical")}, {"high", "major", i18n.M("high")}, {"medium", "minor", i18n.M("medium")},
		{"low", "info", i18n.M("low")}, {"info", "", i18n.M("info")}}
}

// Severity finds one by its name.
func (w checkWords) Severity(name string) severity {
	all := w.Severities()
	return all[min(len(all)-1-checks.Rank(name), len(all)-1)]
}

// Word translates a finding's status or a rule's verdict.
func (w checkWords) Word(word string) string {
	return cmp.Or(map[string]i18n.Msg{checks.New: i18n.M("new"), checks.Continuing: i18n.M("continuing"), checks.Resolved: i18n.M("resolved"),
		"passed": i18n.M("passed"), "failed": i18n.M("failed"), "unchecked": i18n.M("unchecked"), "not_applicable": i18n.M("not applicable")}[word].In(w.lang), word)
}

// Advice is a check's, in the page's language.
func (w checkWords) Advice(c *checks.Check) string { return c.In(w.lang).Advice }

type findingsPage struct {
	checkWords
	automation.Findings
	Runs []automation.Run
}

func loadFindings(r *request) (any, error) {
	arguments := r.fields("severity", "category", "check", "device", "status", "run_id", "offset")
	arguments["detail"], arguments["limit"] = "true", "50"
	found, err := run[automation.Result[automation.Findings]](r, "query_findings", arguments)
	if err != nil {
		return nil, err
	}
	runs, err := run[[]automation.Run](r, automation.RunsOperation, fields{"limit": "8"})
	return findingsPage{checkWords{r.call.Lang}, found.Result, runs}, err
}

type checksPage struct {
	checkWords
	automation.Scripts
	Categories []string
}

// Cursor leads to the next page, if there is one.
func (p checksPage) Cursor() string { return *cmp.Or(p.NextCursor, new("")) }

func loadChecks(r *request) (any, error) {
	arguments := r.fields("search", "category", "vendor", "cursor")
	arguments["sort"], arguments["limit"] = "category", "200"
	scripts, err := run[automation.Scripts](r, "list_scripts", arguments)
	if err != nil {
		return nil, err
	}
	categories, err := run[[]string](r, automation.CategoriesOperation, fields{})
	return checksPage{checkWords{r.call.Lang}, scripts, categories}, err
}

func loadCheck(r *request) (any, error) {
	script, err := run[automation.Script](r, "get_script", fields{"slug": r.PathValue("slug")})
	if err == nil {
		r.title = i18n.Msg{Literal: script.Script.Title}
	}
	return struct {
		checkWords
		Answer automation.Script
	}{checkWords{r.call.Lang}, script}, err
}
