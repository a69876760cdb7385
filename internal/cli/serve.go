package cli

import (
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"

	"netx/i18n"
	"netx/internal/app"
)

type serveCommand struct {
	app.ServeConfig `embed:""`
}

func (c *serveCommand) Run(e *Env) error {
	a, err := e.App()
	if err != nil {
		return err
	}
	return a.Serve(e.Ctx, c.ServeConfig, func(s *app.Serving) {
		debug.FreeOSMemory() // what starting up used
		fmt.Fprintln(e.Out, strings.Join(greeting(e, s), "\n"))
	})
}

func greeting(e *Env, s *app.Serving) []string {
	name, url := "netx", s.URL+"/mcp"
	lines := []string{e.T(i18n.M("netx is serving MCP at %s", url))}
	url += "?groups=ops,topology,bizMonitor,insight,automation"
	if s.Demo != nil {
		name = "netx-demo"
		lines = append(lines, e.T(i18n.M("The network is simulated: %d routers on this machine, with one link down. Add --demo to any netx command to work on it.", len(s.Demo.Routers))))
	}
	file, err := filepath.Abs(s.TokenFile)
	if err != nil {
		file = s.TokenFile
	}
	token := "$(cat '" + strings.ReplaceAll(file, "'", `'\''`) + "')"
	lines = append(lines, e.T(i18n.M("The token is in %s", file)))
	lines = append(lines, s.Notices...)
	return append(lines, "", "Claude Code:",
		fmt.Sprintf(`  claude mcp add --transport http %s '%s' --header "Authorization: Bearer %s"`, name, url, token),
		"", e.T(i18n.M("Cursor, in ~/.cursor/mcp.json, after export NETX_API_TOKEN=%s:", token)),
		fmt.Sprintf(`  {"mcpServers": {%q: {"url": %q, "headers": {"Authorization": "Bearer ${env:NETX_API_TOKEN}"}}}}`, name, url))
}
