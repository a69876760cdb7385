package web

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

func keysOf(object gjson.Result) string { return object.Get("@keys").Raw }

func TestAutomationThroughOAuth(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Routers(sim.Demo()[8])
	n.Run("collect")
	const scopes = "scripts:read,findings:read,compliance:read"
	for _, name := range []string{"mei", "raj"} {
		n.Pipe(password, "user", "add", name, "--scopes", scopes, "--password-stdin")
	}
	n.Run("check", "--user", "mei", "--fail-on", "never")
	s := n.Serve()
	a := newApp(t, s, "http://127.0.0.1:4000/callback")
	connect := func(user, scopes string) *netxtest.Client {
		approval := newVisitor(t, s).logIn(user).send(a.ask("resource", s.URL+"/mcp/server"), url.Values{"action": {"approve"}, "scopes": strings.Split(scopes, ",")})
		return s.Client("/mcp/server", a.exchange(answer(approval).Get("code")).Get("access_token").Str)
	}
	mei, want := connect("mei", scopes), netxtest.WantEqual[string]
	want(t, "tools", strings.Join(slices.Sorted(slices.Values(mei.Tools())), " "), "get_script list_compliance_scores list_scripts query_findings")

	page := mei.Call("list_scripts", `{"category":"routing","vendor":"junip","search":"OSPF","limit":2,"sort":"label","order":"desc"}`)
	want(t, "a page", keysOf(page), `["total","count","limit","offset","has_more","next_offset","next_cursor","scripts"]`)
	want(t, "a script in it", keysOf(page.Get("scripts.0")), `["slug","label","vendors","category"]`)
	mei.Fail("invalid_cursor", "list_scripts", map[string]string{"cursor": page.Get("next_cursor").Str})
	all := mei.Call("list_scripts", `{"limit":200}`)
	netxtest.WantText(t, all.Raw, `"has_more":false,"next_offset":null,"next_cursor":null`)
	second := mei.Call("list_scripts", map[string]string{"cursor": mei.Call("list_scripts", nil).Get("next_cursor").Str})
	want(t, "the second page", second.Get("scripts.0.slug").Str, all.Get("scripts.25.slug").Str)
	script := mei.Call("get_script", `{"slug":"bgp-neighbor-audit"}`).Get("script")
	want(t, "a script", keysOf(script), `["slug","title","framework","code","parameters"]`)
	netxtest.WantText(t, script.Get("code").Str, "row.state != 'established'")

	found := mei.Call("query_findings", `{"severity":"critical","category":"compliance"}`).Get("result")
	want(t, "a finding", keysOf(found.Get("findings.0")), `["id","severity","title","device"]`)
	want(t, "critical findings", found.Get("[total,findings.#.device]").Raw, `[2,["acc-1","acc-1"]]`)
	netxtest.WantText(t, mei.Call("query_findings", `{"severity":"critical","detail":true}`).Raw, "config:read", "!snmp-server")
	scores := mei.Call("list_compliance_scores", nil).Get("result")
	want(t, "profiles", scores.Get("scores.#.profile").Raw, `["CIS","NIST","PCI"]`)
	netxtest.WantText(t, scores.Raw, `"scored_at":"2`, `"last_run_at":"2`, `"unchecked":`)

	raj := connect("raj", "findings:read")
	netxtest.WantText(t, raj.Call("query_findings", nil).Raw, `"total":0`, `"last_run_at":null`)
	text, _ := raj.Try("list_compliance_scores", nil)
	netxtest.WantText(t, text, "Access denied", "insufficient_scope:compliance:read")
}

func TestTheDemoShowsWhyItsScoreFell(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Write("checks/odd.yaml", "slug: odd\nlabel: '"+hostile+"'\nadvice: '"+hostile+"'\nseverity: high\nfails: device.name == 'dc-1'\nevidence: '"+hostile+"'\n---\nslug: broken\n")
	s := n.Serve("--demo")
	change := s.Client("/mcp?groups=automation", s.Token).Call("list_compliance_scores", nil).Get("result.scores.0.last_change")
	netxtest.WantEqual(t, "why", change.Get("moved_by.#.[rule,devices.0]").Raw, `[["default-secret","acc-1"],["snmp-write-community","acc-1"],["http-server","acc-1"]]`)

	b := signedIn(t, n, s, "--demo")
	b.open("/compliance")
	b.want("#moves", "default-secret", "passed → failed", "acc-1")
	b.shot("compliance")
	b.follow(`#rules a[href="/findings?check=snmp-write-community"]`)
	b.want("#findings", "acc-1", "snmp-server community [REDACTED] RW", "!public")
	b.open("/findings")
	b.want("#findings", hostile)
	b.shot("findings")
	b.open("/findings?category=drift")
	b.want("#findings", "+ip http server")
	b.press("approve")
	b.press("run")
	b.want("#notice", "Resolved: 1")
	b.open("/checks?search=o")
	b.want("main", hostile, "odd.yaml is not loaded", "needs a label")
	b.open("/checks")
	b.shot("checks")
	b.follow(`a[href="/checks/optic-rx-low"]`)
	b.want("main", "margin_db", "row.rx_dbm")
	b.shot("check")
	b.press("run")
	b.want("main", "No findings among what was checked.", "could not be made")
	b.follow(`button[name=lang]`)
	b.follow(`button[name=theme][value=dark]`)
	for _, page := range []string{"compliance", "findings"} {
		b.open("/" + page)
		b.want("main", "SNMP 团体名具有写权限")
		b.shot(page + "-zh")
	}
}
