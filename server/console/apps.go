package console

import (
	"slices"

	"netx/i18n"
	"netx/internal/identity"
	"netx/internal/oauth"
	"netx/tools/admin"
)

type apps struct {
	URL      string
	Everyone bool
	Keys     []identity.Key
	Grants   []oauth.Grant
	Scopes   []scopeChoice
}

func (c *console) appPages() []*page {
	return []*page{
		{path: "/apps", title: i18n.M("Connected apps"), template: "apps", section: youSection, load: loadApps, actions: map[string]action{
			"create": func(r *request) (any, error) {
				in := r.fields("name", "scopes", "selector", "expires")
				in["user"] = r.call.Caller.User
				return run[admin.CreatedKey](r, "createKey", in)
			},
			"revoke-key": func(r *request) (any, error) {
				_, err := run[any](r, "revokeKey", admin.KeyName{Name: r.PostFormValue("key"), User: r.PostFormValue("user")})
				return i18n.M("The key is revoked."), err
			},
			"revoke-app": do("revokeApp", i18n.M("The app is disconnected."), "id"),
		}},
		{path: "/account", title: i18n.M("Account"), template: "account", section: youSection,
			load: func(r *request) (any, error) { return run[identity.User](r, "getAccount", nil) },
			actions: map[string]action{"password": func(r *request) (any, error) {
				_, err := run[any](r, "changePassword", r.fields("old", "password"))
				return redirect("/login?changed=1"), err
			}}},
	}
}

func loadApps(r *request) (any, error) {
	a := apps{URL: r.baseURL() + "/mcp", Everyone: r.FormValue("of") == "everyone", Scopes: choices(r.call.Caller.Scopes, r.call.Caller.Scopes)}
	whose := admin.Whose{User: r.call.Caller.User}
	if a.Everyone {
		whose.User = ""
	}
	keys, err := run[admin.List[identity.Key]](r, "listKeys", whose)
	if err != nil {
		return nil, err
	}
	grants, err := run[admin.List[oauth.Grant]](r, "listApps", whose)
	a.Keys, a.Grants = slices.DeleteFunc(keys.Items, func(k identity.Key) bool { return k.RevokedAt != 0 }), grants.Items
	return a, err
}
