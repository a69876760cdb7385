package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"netx/internal/netxtest"
	"netx/rbac"
)

func inspect(t *testing.T, endpoint, token string, args ...string) string {
	t.Helper()
	cmd := netxtest.Node(t, append([]string{"node_modules/.bin/mcp-inspector", "--cli", endpoint, "--transport", "http",
		"--header", "Authorization: Bearer " + token}, args...)...)
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the Inspector, %s: %v\n%.3000s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	netxtest.Node(t)
	n := netxtest.New(t, "")
	s, key := n.Serve(), n.Key(rbac.All.String())
	for _, era := range []string{"legacy", "modern"} {
		inspect(t, s.URL+"/mcp?groups=all", key, "--method", "tools/list", "--strict", "--protocol-era", era)
	}
	inspect(t, s.URL+"/mcp?groups=all", key, "--method", "skills/list", "--verify", "--protocol-era", "modern")

	// The suite can't send a token.
	target, _ := url.Parse(s.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = bearerTransport(key)
	front := httptest.NewServer(proxy)
	defer front.Close()
	always := " tools-list resources-list prompts-list dns-rebinding-protection"
	for version, scenarios := range map[string]string{
		"2025-11-25": "server-initialize ping logging-set-level" + always,
		"2026-07-28": "caching http-header-validation sep-2164-resource-not-found server-sse-multiple-streams server-stateless " +
			"sep-2640-skills-enumeration sep-2640-skills-manifest" + always,
	} {
		for scenario := range strings.FieldsSeq(scenarios) {
			out, err := netxtest.Node(t, "node_modules/.bin/conformance", "server", "--url", front.URL+"/mcp", "--scenario", scenario,
				"--spec-version", version, "--expected-failures", "baseline.yml", "--force").CombinedOutput()
			if err != nil || !strings.Contains(string(out), "SUCCESS") {
				t.Errorf("%s on %s: %v\n%s", scenario, version, err, regexp.MustCompile(`.*SUCCESS.*\n`).ReplaceAll(out, nil))
			}
		}
	}
}
