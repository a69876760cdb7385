package console

import (
	"errors"
	"net/url"
	"strings"

	"netx/i18n"
	"netx/internal/oauth"
	"netx/rbac"
	"netx/server/authserver"
)

// scopeChoice is a scope as a form offers it.
type scopeChoice struct {
	Name string
	Help i18n.Msg
	Held bool
}

func choices(offered, held rbac.Scopes) (list []scopeChoice) {
	for scope := range offered.Each {
		list = append(list, scopeChoice{scope.String(), scope.Help(), held.Has(scope)})
	}
	return list
}

type consent struct {
	*authserver.Request
	OnThisComputer bool
	Plain, Exec    []scopeChoice
}

func (c *console) consentPages() []*page {
	decide := func(answer func(*request, *authserver.Request) (string, error)) action {
		return func(r *request) (any, error) {
			q, err := c.Auth.Parse(r.Request)
			if err != nil {
				return nil, err
			}
			to, err := answer(r, q)
			r.call.Client = q.Client.Name
			if r.PostFormValue("action") == "deny" {
				c.server.Record(r.call, r.Method+" "+r.URL.Path, "access_denied")
			} else {
				r.record(err)
			}
			if err != nil {
				return nil, err
			}
			return r.leaveFor(to)
		}
	}
	return []*page{{path: authserver.AuthorizePath, title: i18n.M("Connect an app"), template: "consent", bare: true,
		load: func(r *request) (any, error) {
			q, err := c.Auth.Parse(r.Request)
			if err != nil {
				r.record(err)
				if bounce, ok := errors.AsType[authserver.Bounce](err); ok {
					return r.leaveFor(string(bounce))
				}
				return nil, err
			}
			held := r.call.Caller.Scopes
			return consent{q, oauth.Loopback(q.Redirect), choices(q.Scopes&^rbac.Exec, held), choices(q.Scopes&rbac.Exec, held)}, nil
		},
		actions: map[string]action{
			"approve": decide(func(r *request, q *authserver.Request) (string, error) {
				scopes, err := rbac.Parse(r.PostForm["scopes"]...)
				if err != nil {
					return "", err
				}
				return c.Auth.Approve(r.Request, q, r.call.Caller, scopes)
			}),
			"deny": decide(func(_ *request, q *authserver.Request) (string, error) { return c.Auth.Deny(q) }),
		}}}
}

// leaveFor sends the browser to an app. Browsers send a cookie to every port of its host, so if the app listens on
// netx's own host the session ends first: the app must get the scopes that were approved, and not the user's sign-in.
func (r *request) leaveFor(app string) (any, error) {
	to, err := url.Parse(app)
	if err != nil {
		return nil, err
	}
	own, err := url.Parse(r.baseURL())
	if err == nil && strings.EqualFold(to.Hostname(), own.Hostname()) {
		err = r.signOut()
	}
	return redirect(app), err
}
