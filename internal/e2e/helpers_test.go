package e2e

import (
	"errors"
	"log/slog"
	"net/http"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"netx/internal/app"
	"netx/internal/cli"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

var wantText = netxtest.WantText

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	netxtest.WantEqual(t, what, got, want)
}

type bearerTransport string

func (token bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

// officialClient connects the Go SDK's client, at the newest revision if version is empty.
func officialClient(t *testing.T, url, token, version string) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearerTransport(token)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).
		Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func officialCall(t *testing.T, session *mcp.ClientSession, tool string, arguments any) (text string, failed bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

// openInstall opens an installation in this process, as another replica would.
func openInstall(t *testing.T, n *netxtest.Install, databaseURL string) *app.App {
	t.Helper()
	var root cli.Root
	if _, err := cli.NewParser(&root).Parse([]string{"call", "--data-dir", n.DataDir, "--database-url=" + databaseURL}); err != nil {
		t.Fatal(err)
	}
	a, err := app.Open(t.Context(), root.Config, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close(t.Context()) })
	return a
}

// openCatalog opens netx with its default settings, on an empty database.
func openCatalog(t *testing.T) *app.App { return openInstall(t, netxtest.New(t, ""), "") }

func noErrors(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// runProgram runs a program other than netx, which must succeed.
func runProgram(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

// withOneRouter returns an installation whose one router, r1, is at version 7.3.1.
func withOneRouter(t *testing.T, databaseURL string) (*netxtest.Install, *sim.Running) {
	n := netxtest.New(t, databaseURL)
	return n, n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios", Outputs: map[string]string{"show version": "Version 7.3.1"}})["r1"]
}

// refusedWith runs a command that must fail, and checks what it says.
func refusedWith(t *testing.T, n *netxtest.Install, text string, args ...string) {
	t.Helper()
	stdout, stderr, status := n.Try("", args...)
	wantEqual(t, "the status of "+args[0], status, 1)
	wantText(t, stdout+stderr, text)
}
