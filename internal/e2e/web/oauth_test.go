package web

import (
	"encoding/base64"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
)

// visitor is a person's browser as the wire sees it: it keeps cookies, and stops at a redirect.
type visitor struct {
	t      *testing.T
	base   string
	client *http.Client
	header http.Header
}

func newVisitor(t *testing.T, s *netxtest.Server) *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{t, s.URL, &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, http.Header{}}
}

// send gets a path, or posts to it if there is a form.
func (v *visitor) send(path string, form url.Values) netxtest.Response {
	v.t.Helper()
	request, err := http.NewRequest(map[bool]string{true: "GET", false: "POST"}[form == nil], v.base+path, strings.NewReader(form.Encode()))
	if err != nil {
		v.t.Fatal(err)
	}
	request.Header = v.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return netxtest.Response{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

func (v *visitor) logIn(name string) *visitor {
	v.t.Helper()
	netxtest.WantEqual(v.t, "signing in", v.send("/login", url.Values{"action": {"password"}, "username": {name}, "password": {password}}).Status, 303)
	return v
}

// app is a registered OAuth client.
type app struct {
	*visitor
	id, redirect, verifier string
}

func register(s *netxtest.Server, redirect string) netxtest.Response {
	return s.Client("/oauth/register", "").Send("POST", `{"client_name":"app","redirect_uris":[`+quoted(redirect)+`]}`)
}

func newApp(t *testing.T, s *netxtest.Server, redirect string) *app {
	t.Helper()
	response := register(s, redirect)
	if response.Status != 201 {
		t.Fatalf("registering %s: %s", redirect, response.Body)
	}
	return &app{newVisitor(t, s), response.Get("client_id").Str, redirect, oauth2.GenerateVerifier()}
}

func changed(form url.Values, pairs []string) url.Values {
	form = maps.Clone(form)
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

// ask is the path of an authorization request, with pairs of a field and another value.
func (a *app) ask(pairs ...string) string {
	return "/oauth/authorize?" + changed(url.Values{"response_type": {"code"}, "client_id": {a.id}, "redirect_uri": {a.redirect}, "state": {"xyz"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(a.verifier)}, "code_challenge_method": {"S256"}, "resource": {a.base + "/mcp"}}, pairs).Encode()
}

var approve = url.Values{"action": {"approve"}, "scopes": {"ne:read", "mcp:read", "admin:users"}}

func answer(response netxtest.Response) url.Values {
	to, _ := url.Parse(response.Header.Get("Location"))
	return to.Query()
}

func (a *app) code(user *visitor, pairs ...string) string {
	a.t.Helper()
	response := user.send(a.ask(pairs...), approve)
	if answer(response).Get("code") == "" {
		a.t.Fatalf("no code: %v", response)
	}
	return answer(response).Get("code")
}

func (a *app) exchange(code string, pairs ...string) netxtest.Response {
	return a.send("/oauth/token", changed(url.Values{"grant_type": {"authorization_code"}, "code": {code}, "client_id": {a.id},
		"redirect_uri": {a.redirect}, "code_verifier": {a.verifier}}, pairs))
}

func (a *app) refresh(tokens netxtest.Response) netxtest.Response {
	return a.send("/oauth/token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.Get("refresh_token").Str}, "client_id": {a.id}})
}

func TestOAuthRefuses(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		n.Pipe(password, "user", "add", "mei", "--password-stdin")
		s := n.Serve()
		mei, a, other := newVisitor(t, s).logIn("mei"), newApp(t, s, "http://localhost:4000/callback"), newApp(t, s, "https://app.example/callback")
		status := func(path, token string) int { return s.Client(path, token).RPC("ping", nil).Status }
		works := func(tokens netxtest.Response) bool { return status("/mcp", tokens.Get("access_token").Str) == 200 }
		connect := func(t *testing.T) netxtest.Response {
			tokens := a.exchange(a.code(mei))
			if !works(tokens) {
				t.Fatalf("the token doesn't work: %s", tokens.Body)
			}
			return tokens
		}
		refused := func(t *testing.T, response netxtest.Response, code string) {
			t.Helper()
			netxtest.WantEqual(t, response.Body, response.Get("error").Str, code)
			netxtest.WantEqual(t, "status", response.Status, 400)
		}
		dies := func(t *testing.T, tokens netxtest.Response) {
			t.Helper()
			netxtest.Eventually(t, "the access token stops", func() bool { return !works(tokens) })
			refused(t, a.refresh(tokens), "invalid_grant")
		}
		t.Run("scopes beyond the path's", func(t *testing.T) {
			netxtest.WantEqual(t, "scope", connect(t).Get("scope").Str, "ne:read mcp:read")
		})
		t.Run("the user's session, to an app on netx's own host", func(t *testing.T) {
			local := newApp(t, s, "http://127.0.0.1:4000/callback")
			for _, form := range []url.Values{approve, {"action": {"deny"}}} {
				user, address := newVisitor(t, s).logIn("mei"), &url.URL{Scheme: "http", Host: s.Address(), Path: "/"}
				session := user.client.Jar.Cookies(address)
				netxtest.WantText(t, user.send(local.ask(), form).Header.Get("Location"), local.redirect)
				netxtest.WantEqual(t, "cookies left", len(user.client.Jar.Cookies(address)), 0)
				user.client.Jar.SetCookies(address, session)
				netxtest.Eventually(t, "the session has ended", func() bool { return user.send("/apps", nil).Status == 303 })
			}
		})
		t.Run("a replayed code", func(t *testing.T) {
			code := a.code(mei)
			tokens := a.exchange(code)
			refused(t, a.exchange(code), "invalid_grant")
			dies(t, tokens)
		})
		t.Run("a reused refresh token", func(t *testing.T) {
			first := connect(t)
			second := a.refresh(first)
			netxtest.WantEqual(t, "the next token works", works(second), true)
			refused(t, other.refresh(second), "invalid_grant")
			refused(t, a.exchange(second.Get("refresh_token").Str), "invalid_grant")
			refused(t, a.refresh(first), "invalid_grant")
			dies(t, second)
		})
		t.Run("a code out of place", func(t *testing.T) {
			code := a.code(mei)
			refused(t, a.exchange(code, "code_verifier", other.verifier), "invalid_grant")
			refused(t, a.exchange(code, "code_verifier", ""), "invalid_request")
			refused(t, a.exchange(code, "client_id", other.id), "invalid_grant")
			refused(t, a.exchange(code, "redirect_uri", "http://localhost:4001/callback"), "invalid_grant")
			refused(t, a.exchange(code, "resource", s.URL+"/mcp/workspace"), "invalid_target")
			refused(t, a.exchange(code, "grant_type", "refresh_token", "refresh_token", code), "invalid_grant")
			refused(t, a.exchange(code, "grant_type", "client_credentials"), "unsupported_grant_type")
			refused(t, a.exchange(code+"x"), "invalid_grant")
			netxtest.WantEqual(t, "none of that spent it", works(a.exchange(code, "resource", s.URL+"/mcp/?groups=ops")), true)
		})
		t.Run("a bad request", func(t *testing.T) {
			for code, pairs := range map[string][][]string{
				"invalid_request":           {{"code_challenge_method", "plain"}, {"code_challenge_method", ""}, {"code_challenge", ""}},
				"unsupported_response_type": {{"response_type", "token"}},
				"invalid_target":            {{"resource", "https://elsewhere.example/mcp"}, {"resource", s.URL + "/metrics"}},
			} {
				for _, pair := range pairs {
					got := answer(mei.send(a.ask(pair...), approve))
					netxtest.WantEqual(t, "answer", got.Get("error")+got.Get("code")+got.Get("state")+got.Get("iss"), code+"xyz"+s.URL)
					netxtest.WantEqual(t, "nobody is sent to a stranger's site", mei.send(other.ask(pair...), nil).Status, 400)
				}
			}
			netxtest.WantEqual(t, "denied", answer(mei.send(a.ask(), url.Values{"action": {"deny"}})).Get("error"), "access_denied")
		})
		t.Run("another redirect", func(t *testing.T) {
			for client, uris := range map[*app][]string{
				a:     {"", "http://localhost:4000/other", "http://localhost.evil.example/callback", "http://u@localhost/callback", other.redirect},
				other: {"https://app.example:444/callback", "https://app.example/callback?x", "https://app.example/callback/"},
			} {
				for _, uri := range uris {
					netxtest.WantEqual(t, uri, mei.send(client.ask("redirect_uri", uri), approve).Status, 400)
				}
			}
			for _, uri := range []string{"javascript:alert(1)", "JavaScript://x/%0aalert(1)", "http://app.example/", "https://app.example/#x", "/callback", "data:,x"} {
				refused(t, register(s, uri), "invalid_redirect_uri")
			}
			a.code(mei, "redirect_uri", "http://localhost:51234/callback")
			cursor := newApp(t, s, "cursor://anysphere.cursor-mcp/oauth/callback")
			netxtest.WantText(t, mei.send(cursor.ask(), approve).Header.Get("Location"), cursor.redirect+"?code=")
		})
		t.Run("another audience or issuer", func(t *testing.T) {
			token := connect(t).Get("access_token").Str
			netxtest.WantEqual(t, "/mcp/server", status("/mcp/server", token), 401)
			netxtest.WantEqual(t, "/mcp/workspace", status("/mcp/workspace", token), 401)
			netxtest.WantEqual(t, "/metrics", s.Client("/metrics", token).Send("GET", "").Status, 401)
			also := func(path string) url.Values {
				return answer(mei.send(a.ask()+"&resource="+url.QueryEscape(s.URL+path), approve))
			}
			netxtest.WantEqual(t, "one path named twice", works(a.exchange(also("/mcp?groups=ops").Get("code"))), true)
			netxtest.WantEqual(t, "a code for two paths", also("/mcp/workspace").Get("code"), "")
			netxtest.WantEqual(t, "its own path", status("/mcp/workspace", a.exchange(a.code(mei, "resource", s.URL+"/mcp/workspace")).Get("access_token").Str), 200)
			renamed := s.Client("/mcp", token)
			renamed.Header.Set("Host", "localhost")
			netxtest.WantEqual(t, "another issuer", renamed.RPC("ping", nil).Status, 401)
		})
		t.Run("a token that isn't signed", func(t *testing.T) {
			tokens := connect(t)
			part, second := strings.Split(tokens.Get("access_token").Str, "."), strings.Split(connect(t).Get("access_token").Str, ".")
			none := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`))
			base, _ := url.Parse(s.URL)
			for _, token := range []string{none + "." + part[1] + ".", part[0] + "." + part[1] + "." + second[2],
				tokens.Get("refresh_token").Str, mei.client.Jar.Cookies(base)[0].Value} {
				netxtest.WantEqual(t, token, status("/mcp", token), 401)
			}
			cookieAlone := mei.send("/mcp", url.Values{})
			netxtest.WantText(t, cookieAlone.Header.Get("WWW-Authenticate"), `resource_metadata="`+s.URL+`/.well-known/oauth-protected-resource/mcp"`)
		})
		t.Run("a cross-site post", func(t *testing.T) {
			defer clear(mei.header)
			for _, header := range []http.Header{{"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://127.0.0.1:1"}}, {"Origin": {"https://evil.example"}}} {
				mei.header = header
				netxtest.WantEqual(t, "approving", mei.send(a.ask(), approve).Status, 403)
				netxtest.WantEqual(t, "making a key", mei.send("/apps", url.Values{"action": {"create"}, "name": {"x"}, "scopes": {"ne:read"}}).Status, 403)
			}
			mei.header = http.Header{}
		})
		t.Run("a revoked grant", func(t *testing.T) {
			for _, kind := range []string{"access_token", "refresh_token"} {
				tokens := connect(t)
				netxtest.WantEqual(t, kind, a.send("/oauth/revoke", url.Values{"token": {tokens.Get(kind).Str}}).Status, 200)
				dies(t, tokens)
			}
			tokens := connect(t)
			id := n.JSON("app", "list").Get("items.@reverse.0.id").Str
			n.Pipe(password, "user", "add", "li", "--password-stdin")
			netxtest.WantEqual(t, "another user's", newVisitor(t, s).logIn("li").send("/apps", url.Values{"action": {"revoke-app"}, "id": {id}}).Status, 404)
			n.Run("app", "revoke", id)
			dies(t, tokens)
		})
		t.Run("an expired token", func(t *testing.T) {
			tokens := connect(t)
			s.Stop()
			s = n.Serve("--listen", s.Address(), "--oauth-token-lifetime", "2s")
			netxtest.WantEqual(t, "a token outlives a restart", works(tokens), true)
			tokens = a.refresh(tokens)
			netxtest.Eventually(t, "it expires", func() bool { return !works(tokens) })
			netxtest.WantEqual(t, "and can be renewed", a.refresh(tokens).Status, 200)
			s.Stop()
			s = n.Serve("--listen", s.Address())
		})
		t.Run("a disabled user", func(t *testing.T) {
			tokens := connect(t)
			n.Run("user", "disable", "mei")
			dies(t, tokens)
			netxtest.WantText(t, mei.send("/apps", nil).Header.Get("Location"), "/login")
		})
	})
}

func TestStrangersCantUseRegistrationAgainstNetx(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Pipe(password, "user", "add", "mei", "--password-stdin")
	s := n.Serve()
	var dialled atomic.Int64
	private := httptest.NewUnstartedServer(http.NotFoundHandler())
	private.Config.ConnState = func(net.Conn, http.ConnState) { dialled.Add(1) }
	private.StartTLS()
	defer private.Close()
	a, mei := newApp(t, s, "http://127.0.0.1/callback"), newVisitor(t, s).logIn("mei")
	offered := func() bool {
		return a.send("/.well-known/oauth-authorization-server", nil).Get("client_id_metadata_document_supported").Bool()
	}
	a.send(a.ask("client_id", private.URL+"/client.json"), nil)
	netxtest.WantEqual(t, "descriptions are offered, whatever a stranger asks", offered(), true)
	for _, id := range []string{private.URL, strings.Replace(private.URL, "127.0.0.1", "localhost", 1)} {
		netxtest.WantText(t, mei.send(a.ask("client_id", id+"/client.json"), nil).Body, "private address")
	}
	netxtest.WantEqual(t, "connections to the private address", dialled.Load(), 0)
	netxtest.WantEqual(t, "descriptions are offered after a fetch has failed", offered(), false)

	refusals := 0
	for range 60 {
		if register(s, a.redirect).Status == http.StatusTooManyRequests {
			refusals++
		}
	}
	if refusals == 0 || refusals > 31 {
		t.Errorf("%d of 60 registrations were refused", refusals)
	}
}
