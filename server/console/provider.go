package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/rbac"
)

// ProviderSettings let people sign in through their company's OpenID Connect provider.
type ProviderSettings struct {
	Issuer       string   `placeholder:"URL" help:"The OpenID Connect provider to offer at sign-in."`
	ClientID     string   `placeholder:"ID" help:"netx's client id there. Its redirect URI is <public URL>/login/provider/done."`
	ClientSecret string   `placeholder:"SECRET" help:"That client's secret."`
	Scopes       []string `default:"profile,email" help:"What to ask the provider for, beside openid."`
	GroupsClaim  string   `default:"groups" help:"The ID token's claim that lists a person's groups."`
	AdminGroups  []string `placeholder:"GROUP" help:"Members of these groups are admins."`
	UserGroups   []string `placeholder:"GROUP" help:"Members of these groups are users; * for anyone whom the provider knows."`
}

func (p ProviderSettings) check() error {
	if p.Issuer != "" && (p.ClientID == "" || len(p.AdminGroups)+len(p.UserGroups) == 0) {
		return fault.Invalid("invalid_argument", "--oidc-issuer needs a client id, and the groups that may sign in.").
			Hint("Add --oidc-client-id, and --oidc-admin-groups or --oidc-user-groups.")
	}
	return nil
}

func (p ProviderSettings) role(groups []gjson.Result) rbac.Role {
	in := func(names []string) bool {
		return slices.ContainsFunc(groups, func(g gjson.Result) bool { return slices.Contains(names, g.String()) })
	}
	switch {
	case in(p.AdminGroups):
		return rbac.Admin
	case in(p.UserGroups), slices.Contains(p.UserGroups, "*"):
		return rbac.User
	}
	return ""
}

const attemptCookie = "attempt"

func (c *console) providerPages() []*page {
	if c.Provider.Issuer == "" {
		return nil
	}
	title := i18n.M("Sign in")
	return []*page{
		{path: "/login/provider", title: title, template: "login", public: true, bare: true, load: c.leaveForProvider},
		{path: "/login/provider/done", title: title, template: "login", public: true, bare: true, load: func(r *request) (any, error) {
			attempt, _ := url.ParseQuery(r.cookie(attemptCookie)) // a damaged one has no state that matches
			r.setCookie(attemptCookie, "", 0)
			caller, err := c.returnFromProvider(r, attempt)
			return r.signIn(caller, err, attempt.Get("next"))
		}},
	}
}

// discover asks the provider for its endpoints at each sign-in, so that its being down never stops netx.
func (c *console) discover(r *request) (context.Context, *oidc.Provider, *oauth2.Config, error) {
	p, ctx := c.Provider, oidc.ClientContext(r.Context(), &http.Client{Timeout: 10 * time.Second})
	provider, err := oidc.NewProvider(ctx, p.Issuer)
	if err != nil {
		return nil, nil, nil, c.providerFailed(err)
	}
	return ctx, provider, &oauth2.Config{ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: r.baseURL() + "/login/provider/done", Scopes: append([]string{oidc.ScopeOpenID}, p.Scopes...)}, nil
}

func (c *console) providerFailed(err error) error {
	c.server.Log.Warn("a sign-in through the provider failed", "error", err)
	return fault.Failed("provider_failed", "The company's provider didn't sign you in.").Hint("Try again. netx's log has the reason.")
}

func (c *console) leaveForProvider(r *request) (any, error) {
	_, _, config, err := c.discover(r)
	if err != nil {
		return nil, err
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	r.setCookie(attemptCookie, url.Values{"state": {state}, "verifier": {verifier}, "next": {r.FormValue("next")}}.Encode(), 15*time.Minute)
	return redirect(config.AuthCodeURL(state, oidc.Nonce(state), oauth2.S256ChallengeOption(verifier))), nil
}

func (c *console) returnFromProvider(r *request, attempt url.Values) (none identity.Caller, _ error) {
	state := attempt.Get("state")
	if state == "" || state != r.FormValue("state") {
		return none, fault.Invalid("sign_in_expired", "This sign-in didn't begin in this browser, or took too long.").Hint("Load the page again.")
	}
	ctx, provider, config, err := c.discover(r)
	if err != nil {
		return none, err
	}
	if refusal := r.FormValue("error"); refusal != "" {
		return none, c.providerFailed(&oauth2.RetrieveError{ErrorCode: refusal, ErrorDescription: r.FormValue("error_description")})
	}
	tokens, err := config.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		return none, c.providerFailed(err)
	}
	raw, _ := tokens.Extra("id_token").(string) // a missing one fails as a bad one
	id, err := provider.Verifier(&oidc.Config{ClientID: config.ClientID}).Verify(ctx, raw)
	if err == nil && (id.Nonce != state || id.Subject == "") {
		err = &oauth2.RetrieveError{ErrorCode: "wrong nonce, or no subject"}
	}
	var text json.RawMessage
	if err == nil {
		err = id.Claims(&text)
	}
	if err != nil {
		return none, c.providerFailed(err)
	}
	claims := gjson.ParseBytes(text).Map()
	name := cmp.Or(claims["preferred_username"].Str, claims["email"].Str, id.Subject)
	return c.server.Identity.Vouched(ctx, id.Issuer+" "+id.Subject, name, c.Provider.role(claims[c.Provider.GroupsClaim].Array()))
}
