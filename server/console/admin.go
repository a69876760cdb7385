package console

import (
	"strconv"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/tabular"
	"netx/rbac"
	"netx/tools/admin"
)

func adminPages() []*page {
	return []*page{
		{path: "/admin/mcp-scopes", title: i18n.M("Users and scopes"), template: "users", section: adminSection, scope: rbac.UsersAdmin,
			load: loadUsers, actions: map[string]action{
				"add":      do("addUser", i18n.M("The user is added."), "name", "role", "password"),
				"role":     do("setRole", i18n.M("The role is changed."), "name", "role"),
				"disable":  do("disableUser", i18n.M("The user is shut out, with all their keys and apps."), "name"),
				"enable":   do("disableUser", i18n.M("The user is let back in."), "name", "disabled"),
				"password": do("setPassword", i18n.M("The password is set."), "name", "password"),
				"scopes":   saveScopes,
				"link": func(r *request) (any, error) {
					return run[admin.Link](r, "createSignInLink", admin.Whose{User: r.PostFormValue("name")})
				},
			}},
		{path: "/admin/mcp-audit", title: i18n.M("Audit log"), template: "audit", section: adminSection, scope: rbac.UsersAdmin, load: loadAudit},
	}
}

type userRow struct {
	identity.User
	Choices []scopeChoice
}

func loadUsers(r *request) (any, error) {
	users, err := run[admin.List[identity.User]](r, "listUsers", nil)
	rows := make([]userRow, len(users.Items))
	for i, u := range users.Items {
		if rows[i].User = u; u.Name == r.URL.Query().Get("user") {
			rows[i].Choices = choices(rbac.All, u.Scopes)
		}
	}
	return rows, err
}

// saveScopes applies only what the admin changed in the form, so a stale page undoes nobody's work.
func saveScopes(r *request) (any, error) {
	was, err := rbac.Parse(r.PostFormValue("was"))
	if err != nil {
		return nil, err
	}
	now, err := rbac.Parse(r.PostForm["scopes"]...)
	if err != nil {
		return nil, err
	}
	change := func(tool string, scopes rbac.Scopes) {
		if scopes != 0 && err == nil {
			_, err = run[any](r, tool, admin.UserScopes{Name: r.PostFormValue("name"), Scopes: scopes.Names()})
		}
	}
	change("grantScopes", now&^was)
	change("revokeScopes", was&^now)
	return i18n.M("The scopes are saved. They hold from the user's next call."), err
}

const maxAuditExport = 100_000

func loadAudit(r *request) (any, error) {
	filter := r.fields("user", "action", "tool", "device", "outcome", "failed", "since", "before")
	if r.FormValue("export") == "" {
		return run[admin.AuditPage](r, "listAudit", filter)
	}
	filter["limit"] = strconv.Itoa(maxAuditExport)
	found, err := run[admin.AuditPage](r, "listAudit", filter)
	if err != nil {
		return nil, err
	}
	if found.NextBefore != 0 {
		return nil, fault.Invalid("result_too_large", "More than %d rows match.", maxAuditExport).Hint("Narrow the filter, and export again.")
	}
	rows := [][]string{{"id", "at", "user", "credential", "client", "address", "action", "tool", "device", "outcome", "took_us", "arguments"}}
	for _, e := range found.Items {
		rows = append(rows, []string{strconv.FormatInt(e.ID, 10), e.At.String(), e.User, e.Credential, e.Client, e.Address, e.Action, e.Tool,
			e.Device, e.Outcome, strconv.FormatInt(e.TookUS, 10), e.Arguments})
	}
	return download{"netx-audit.csv", "text/csv; charset=utf-8", tabular.CSV(rows)}, nil
}
