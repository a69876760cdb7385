package console

import (
	"net/url"
	"time"

	"netx/i18n"
	"netx/internal/identity"
)

const sessionCookie = "session"

func (c *console) signInPages() []*page {
	users := c.server.Identity
	return []*page{
		{path: "/login", title: i18n.M("Sign in"), template: "login", public: true, bare: true,
			load: func(*request) (any, error) { return struct{ Provider bool }{c.Provider.Issuer != ""}, nil },
			actions: map[string]action{
				"password": func(r *request) (any, error) {
					caller, err := users.CheckPassword(r.Context(), r.PostFormValue("username"), r.PostFormValue("password"), r.call.Remote)
					return r.signIn(caller, err, r.FormValue("next"))
				},
				// A link is spent by its page's button, since chat and mail programs open links to preview them.
				"link": func(r *request) (any, error) {
					caller, err := users.UseLink(r.Context(), r.FormValue("link"))
					return r.signIn(caller, err, r.FormValue("next"))
				},
			}},
		{path: "/session", title: i18n.M("Sign in"), template: "login", public: true,
			load: func(*request) (any, error) { return redirect("/"), nil },
			actions: map[string]action{
				"sign-out": func(r *request) (any, error) {
					return redirect("/login?" + url.Values{"next": {r.PostFormValue("next")}}.Encode()), r.signOut()
				},
				"prefer": func(r *request) (any, error) {
					for name, value := range r.fields("lang", "theme") {
						r.setCookie(name, value, 365*24*time.Hour)
					}
					return local(r.PostFormValue("next")), nil
				},
			}},
	}
}

// signIn audits an attempt to sign in and, unless it was refused, begins a session and goes on to next.
func (r *request) signIn(caller identity.Caller, refusal error, next string) (any, error) {
	attempt := *r
	attempt.call = r.console.server.Stranger(r.Request)
	attempt.call.Caller = caller
	if attempt.record(refusal); refusal != nil {
		return nil, refusal
	}
	secret, err := r.console.server.Identity.SignIn(r.Context(), caller)
	if err == nil {
		r.setCookie(sessionCookie, secret, identity.SignInLifetime)
	}
	return local(next), err
}

func (r *request) signOut() error {
	r.setCookie(sessionCookie, "", 0)
	return r.console.server.Identity.SignOut(r.Context(), r.cookie(sessionCookie))
}
