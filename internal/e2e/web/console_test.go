package web

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
)

func TestAnAdminsFirstDay(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve()
	netxtest.WantText(t, s.Output(), "netx user link", "!link=")
	b, link := newBrowser(t, s), strings.TrimSpace(n.Run("user", "link"))

	b.open("/admin/mcp-scopes")
	b.shot("login")
	netxtest.WantEqual(t, "there is no default password", b.logIn("admin", "admin"), 403)
	b.open(link)
	b.open(link) // as a chat program's preview does
	b.press("link")
	b.open("/account")
	b.shot("account")
	netxtest.WantEqual(t, "the menu has alarms before findings", b.eval(`document.querySelector('nav a[href="/findings"]').compareDocumentPosition(document.querySelector('nav a[href="/alarms"]')) === Node.DOCUMENT_POSITION_PRECEDING`), "true")
	b.fill("[name=password]", password)
	b.press("password")
	b.open(link)
	b.press("link")
	b.want("#problem", "has been used")

	b.open("/admin/mcp-scopes")
	netxtest.Eventually(t, "the name has the focus", func() bool { return b.eval(`document.activeElement.name`) == "username" })
	b.navigate(chromedp.KeyEvent("admin\t" + password + "\r")) // by keyboard alone
	b.fill("#add [name=name]", "no spaces")
	b.press("add")
	b.want("#problem", "can't be a user's name")
	netxtest.WantEqual(t, "what was typed is kept", b.eval(`document.querySelector('#add [name=name]').value`), "no spaces")
	b.fill("#add [name=name]", "mei", "#add [name=password]", password)
	b.press("add")
	b.follow(`a[href="?user=mei"]`)
	b.click(`[value="ne:exec"]`)
	b.click(`[value="alarms:read"]`)
	b.press("scopes")
	b.want("#users", "ne:exec", "!alarms:read")
	b.shot("users")
	b.follow(`a[href="?user=admin"]`)
	b.press("disable")
	b.want("#problem", "last admin")

	b.press("sign-out")
	b.logIn("mei", password)
	b.want("nav", "Skills", "!Audit log")
	netxtest.WantEqual(t, "the audit log", b.open("/admin/mcp-audit"), 403)
	b.open("/apps?of=everyone")
	b.fill("[name=name]", "=1+"+hostile)
	b.press("create")
	key := b.eval(`document.querySelector('#new-key pre').innerText`)
	b.want("#new-key", "claude mcp add", "[mcp_servers.netx]", `"Bearer `+key+`"`)
	b.shot("apps")
	s.Client("/mcp", key).Call("listManagedNe", nil)
	b.navigate(chromedp.Reload())
	b.want("main", hostile, "!"+key, "!already")
	b.press("revoke-key")
	netxtest.WantEqual(t, "the revoked key", s.Client("/mcp", key).RPC("ping", nil).Status, 401)

	b.open("/skills")
	b.shot("skills")
	b.follow(`a[href="/skills/netx-ops/"]`)
	b.want(".lacking", "queryNmsAlarms", "!execManagedNe")
	b.follow(`[name=lang]`)
	b.follow(`[name=theme][value=dark]`)
	b.want("nav", "技能", "退出")
	netxtest.WantEqual(t, "the dark page", b.eval(`getComputedStyle(document.body).backgroundColor`), "rgb(12, 17, 26)")
	b.shot("skill")
	b.follow(`[name=lang]`)

	b.press("sign-out")
	b.logIn("admin", password)
	for range 110 {
		s.Client("/mcp", s.Token).Call("listManagedNe", nil)
	}
	netxtest.Eventually(t, "the log has a second page", func() bool {
		b.open("/admin/mcp-audit?tool=listManagedNe")
		return b.text("[rel=next]") != ""
	})
	b.follow("[rel=next]")
	b.want("#audit", hostile, "!createKey")
	b.open("/admin/mcp-audit")
	b.fill("[name=user]", "mei")
	b.follow(".filters button")
	b.want("#audit", "createKey", "insufficient_scope", "!bootstrap")
	b.shot("audit")
	netxtest.WantText(t, b.export(), "id,at,user", "createKey", "!bootstrap", "!"+key, "!"+password)
}

func TestSessionsStayWhereTheyBelong(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		n.Pipe(password, "user", "add", "mei", "--password-stdin")
		n.Key("ne:read")
		s := n.Serve("--public-url", "https://netx.example")
		v := newVisitor(t, s)
		for next, want := range map[string]string{"/skills?x=1": "/skills?x=1", "//evil.example": "/", `/\evil.example`: "/", "https://evil.example": "/", "/\t/evil.example": "/"} {
			response := v.send("/login?next="+url.QueryEscape(next), url.Values{"action": {"password"}, "username": {"mei"}, "password": {password}})
			netxtest.WantEqual(t, next, response.Header.Get("Location"), want)
			netxtest.WantText(t, response.Header.Get("Set-Cookie"), "__Host-", "Secure", "HttpOnly", "SameSite=Lax")
			cookie, _, _ := strings.Cut(response.Header.Get("Set-Cookie"), ";")
			v.header.Set("Cookie", cookie)
		}
		page := v.send("/apps?of=everyone", nil)
		netxtest.WantText(t, page.Body, "https://netx.example/mcp", "There are no keys")
		netxtest.WantText(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "!unsafe")
		adminsKey := n.JSON("token", "list").Get("items.0.name").Str
		for user, status := range map[string]int{"admin": 403, "": 404} {
			netxtest.WantEqual(t, "revoking another's key", v.send("/apps", url.Values{"action": {"revoke-key"}, "key": {adminsKey}, "user": {user}}).Status, status)
		}
		netxtest.WantEqual(t, "a new password without the old", v.send("/account", url.Values{"action": {"password"}, "password": {"something else"}}).Status, 403)
		v.send("/session", url.Values{"action": {"sign-out"}})
		netxtest.WantEqual(t, "a kept cookie after signing out", v.send("/apps", nil).Status, 303)
	})
}

func TestSignInThroughTheCompanysProvider(t *testing.T) {
	t.Parallel()
	public, private, _ := ed25519.GenerateKey(nil)
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: public, KeyID: "k", Algorithm: oidc.EdDSA}}, Algorithms: []string{oidc.EdDSA}}
	var person atomic.Value
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/auth":
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?state="+r.FormValue("state")+"&code="+r.FormValue("nonce"), http.StatusFound)
		case "/token":
			claims := map[string]any{"iss": "http://" + r.Host, "aud": "netx", "nonce": r.FormValue("code"), "exp": time.Now().Unix() + 600}
			_ = json.Unmarshal([]byte(person.Load().(string)), &claims)
			text, _ := json.Marshal(claims)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token":"x","id_token":%q}`, oidctest.SignIDToken(private, "k", oidc.EdDSA, string(text)))
		default:
			keys.ServeHTTP(w, r)
		}
	}))
	defer provider.Close()
	keys.SetIssuer(provider.URL)
	n := netxtest.New(t, "")
	b := newBrowser(t, n.Serve("--oidc-issuer", provider.URL, "--oidc-client-id", "netx", "--oidc-client-secret", "s", "--oidc-admin-groups", "noc-leads", "--oidc-user-groups", "noc"))
	for _, c := range [][]string{
		{`{"sub":"4","email":"o'brien@example.com","groups":["noc"]}`, "o_brien@example.com", "ne:read"},
		{`{"sub":"1","preferred_username":"Mei","groups":["noc","noc-leads"]}`, "mei", "admin:users", "!Set your password"},
		{`{"sub":"1","preferred_username":"renamed","groups":"noc"}`, "mei", "ne:read", "!admin:users"},
		{`{"sub":"2","preferred_username":"admin","groups":["noc"]}`, "user_exists"},
		{`{"sub":"3","email":"li@example.com","groups":["sales"]}`, "not_a_user"},
		{`{"sub":"1","groups":["noc"],"aud":"another"}`, "provider_failed"},
		{`{"sub":"1","groups":["noc"],"nonce":"another"}`, "provider_failed"},
		{`{"sub":"1","groups":[]}`, "not_a_user"},
	} {
		person.Store(c[0])
		b.open("/login?next=/account")
		b.follow("#provider")
		b.want("main", c[1:]...)
	}
	b.open("/account")
	netxtest.WantText(t, b.location(), "/login") // leaving the groups ended her session
	b.open("/login/provider/done?state=x&code=y")
	b.want("main", "sign_in_expired")
}

func TestHealthReallyChecks(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	health := n.Serve().Client("/api/public/mcp-health", "")
	netxtest.WantEqual(t, "healthy", health.Send("GET", "").Body, `{"ok":true,"checks":{"auth":"ok","database":"ok","definition":"ok","transport":"ok"}}`+"\n")
	d := dbtest.Open(t, n.DataDir, "")
	for _, c := range [][2]string{
		{`UPDATE users SET disabled = TRUE; INSERT OR REPLACE INTO revisions VALUES ('identity', 1000)`, `"auth":"failed","database":"ok"`},
		{`DROP TABLE settings`, `"auth":"failed","database":"failed"`},
	} {
		if _, err := d.Pool().Exec(c[0]); err != nil {
			t.Fatal(err)
		}
		netxtest.Eventually(t, c[1], func() bool {
			response := health.Send("GET", "")
			return response.Status == 503 && response.Body == `{"ok":false,"checks":{`+c[1]+`,"definition":"ok","transport":"ok"}}`+"\n"
		})
	}
}
