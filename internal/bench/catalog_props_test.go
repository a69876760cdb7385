//go:build linux

package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/oauth2"

	"netx/internal/db/dbtest"
)

// netbox stands in for a NetBox that has as many devices as the estate, cabled in pairs, and returns its URL.
func (t *trial) netbox() string {
	const port = `"id":%d,"name":"Ethernet1","device":{"id":%[1]d,"name":"nb-%[1]d"}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		var results []string
		for i := offset + 2; i < min(offset+1000, t.size)+2; i++ {
			if strings.HasSuffix(r.URL.Path, "/devices/") {
				results = append(results, fmt.Sprintf(`{"id":%d,"name":"nb-%[1]d","platform":{"slug":"ios"},"primary_ip":{"address":"2001:db8::%[1]x/64"}}`, i))
			} else {
				results = append(results, fmt.Sprintf(`{%s,"connected_endpoints_type":"dcim.interface","connected_endpoints":[{%s}]}`, fmt.Sprintf(port, i), fmt.Sprintf(port, i^1)))
			}
		}
		fmt.Fprintf(w, `{"count":%d,"results":[%s]}`, t.size, strings.Join(results, ","))
	}))
	t.b.Cleanup(server.Close)
	t.Env = append(t.Env, "NETX_NETBOX_TOKEN=bench")
	return server.URL
}

// connectApp has the signed-in user connect an OAuth client, and returns the grant's id.
func (t *trial) connectApp() string {
	const redirect = "bench://done"
	post := func(path string, form url.Values) *http.Response {
		browser := *t.browser
		browser.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		response, err := browser.PostForm(t.server.URL+path, form)
		must(t.b, err)
		must(t.b, response.Body.Close())
		return response
	}
	id := t.server.Client("/oauth/register", "").Send(http.MethodPost, `{"client_name":"app","redirect_uris":["`+redirect+`"]}`).Get("client_id").Str
	verifier := oauth2.GenerateVerifier()
	ask := url.Values{"response_type": {"code"}, "client_id": {id}, "redirect_uri": {redirect},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"}}
	answer, err := post("/oauth/authorize?"+ask.Encode(), url.Values{"action": {"approve"}, "scopes": {"ne:read"}}).Location() //nolint:bodyclose // post does
	must(t.b, err)
	post("/oauth/token", url.Values{"grant_type": {"authorization_code"}, "code": {answer.Query().Get("code")}, //nolint:bodyclose // post does
		"client_id": {id}, "redirect_uri": {redirect}, "code_verifier": {verifier}})
	return t.JSON("app", "list").Get("items.0.id").Str
}

// offeredKey notes that every router has offered its key anew, and returns that of t.ios.
func (t *trial) offeredKey() (fingerprint string) {
	t.Run("device", "test", t.ios)
	device := t.mcp.Call("getManagedNe", `{"ne_id":"`+t.ios+`"}`).Get("data")
	d := dbtest.Open(t.b, t.DataDir, t.databaseURL)
	defer d.Close()
	_, err := d.Exec(t.b.Context(), `UPDATE host_keys SET offered_key_type = key_type, offered_fingerprint = fingerprint`)
	must(t.b, err)
	must(t.b, d.Get(t.b.Context(), &fingerprint, `SELECT fingerprint FROM host_keys WHERE route = ?`, device.Get("ip_address").Str+":"+device.Get("port").Raw))
	return strings.ReplaceAll(fingerprint, "+", plus)
}
