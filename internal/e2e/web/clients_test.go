package web

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/tidwall/gjson"

	"netx/internal/netxtest"
)

const password = "correct horse"

// callback is an app's page on the user's machine.
func callback(t *testing.T) string {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, err := r.Cookie("netx_session"); err == nil && r.URL.Path == "/callback" {
			t.Errorf("the app was sent the console's session, %s", c)
		}
		fmt.Fprint(w, "connected")
	}))
	t.Cleanup(app.Close)
	return app.URL + "/callback"
}

func (b *browser) logIn(name, password string) int {
	b.t.Helper()
	b.fill("[name=username]", name, "[name=password]", password)
	return b.press("password")
}

func TestOfficialClientsConnectFromABareURL(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Pipe(password, "user", "add", "mei", "--password-stdin")
	s := n.Serve("--oauth-token-lifetime", "9s") // Go's client renews a token that has under ten seconds left
	b, redirect := newBrowser(t, s), callback(t)

	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: hostile, RedirectURIs: []string{redirect}}},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			b.open(args.URL)
			b.logIn("mei", password)
			b.want("main", hostile, "mei", redirect, "Read alarms", "once an admin grants it", "!admin:users")
			netxtest.WantEqual(t, "ne:exec starts ticked", b.eval(`document.querySelector('#exec input').checked`), "false")
			b.shot("consent")
			b.click("#exec input")
			b.press("approve")
			answer, err := url.Parse(b.location())
			return &auth.AuthorizationResult{Code: answer.Query().Get("code"), State: answer.Query().Get("state"), Iss: answer.Query().Get("iss")}, err
		}})
	if err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp?groups=ops,insight", OAuthHandler: handler}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	call := func(tool string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
		if err != nil {
			t.Fatal(err)
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	netxtest.WantText(t, call("listManagedNe"), `"ok":true`)
	netxtest.WantText(t, call("execManagedNe"), "insufficient_scope:ne:exec")
	n.Run("user", "grant", "mei", "ne:exec")
	netxtest.Eventually(t, "the grant holds with no new sign-in", func() bool { return !strings.Contains(call("execManagedNe"), "insufficient_scope") })
	n.Run("user", "revoke", "mei", "ne:read")
	netxtest.Eventually(t, "the revocation too", func() bool { return strings.Contains(call("listManagedNe"), "insufficient_scope:ne:read") })
	netxtest.Eventually(t, "the client has refreshed", func() bool {
		return n.JSON("audit", "--action", "POST /oauth/token", "--outcome", "ok").Get("items.#").Int() > 2
	})

	node := netxtest.Node(t, "oauth.js", s.URL+"/mcp/workspace", redirect, "list_projects")
	node.Stderr = os.Stderr
	input, _ := node.StdinPipe()
	output, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(output)
	address, _ := lines.ReadString('\n')
	b.open(strings.TrimSpace(address))
	b.logIn("mei", password)
	b.want("main", "TypeScript client", "/mcp/workspace", "mcp:write", "!ne:exec")
	b.press("approve")
	fmt.Fprintln(input, b.location())
	input.Close()
	report, _ := io.ReadAll(lines)
	if err := node.Wait(); err != nil || gjson.GetBytes(report, "after.isError").Bool() {
		t.Fatalf("%v: %s", err, report)
	}
	netxtest.WantText(t, string(report), `"rotated":true`, `\"ok\":true`)

	b.open("/apps")
	b.logIn("mei", password)
	b.want("#grants", hostile, "TypeScript client")
	b.shot("apps-connected")
	b.press("revoke-app")
	b.want("#grants", "!onerror", "TypeScript client")
}

func TestAuthorizationServerConformance(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve()
	_, port, _ := net.SplitHostPort(netxtest.UnusedAddress(t))
	b := signedIn(t, n, s)
	suite := netxtest.Node(t, "node_modules/.bin/conformance", "authorization", "--url", s.URL,
		"--client-id", newApp(t, s, "http://127.0.0.1/callback").id, "--resource", s.URL+"/mcp", "--port", port)
	output, _ := suite.StdoutPipe()
	suite.Stderr = suite.Stdout
	if err := suite.Start(); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	for lines, asked := bufio.NewScanner(output), false; lines.Scan(); {
		said.WriteString(lines.Text() + "\n")
		if address := regexp.MustCompile(`http\S+/oauth/authorize\?\S+`).FindString(lines.Text()); address != "" && !asked {
			asked = true
			b.open(address)
			b.press("approve")
		}
	}
	if err := suite.Wait(); err != nil {
		t.Fatalf("%v: %s", err, &said)
	}
	netxtest.WantText(t, said.String(), "Total: 3 passed, 0 failed", "!WARNING", "!SKIPPED")
}
