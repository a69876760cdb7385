package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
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
	if os.Getenv("GOGC") == "" {
		keepHeadroom()
	}
	return a.Serve(e.Ctx, c.ServeConfig, func(s *app.Serving) {
		debug.FreeOSMemory() // what starting up used
		fmt.Fprintln(e.Out, strings.Join(greeting(e, s), "\n"))
	})
}

func greeting(e *Env, s *app.Serving) []string {
	name, url := "netx", s.URL+"/mcp"
	lines := []string{e.T(i18n.M("netx is serving MCP at %s", url))}
	if s.Demo != nil {
		name, url = "netx-demo", url+"?groups=ops,topology,bizMonitor,insight"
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

// headroom is how much garbage a small heap may gather between collections. With Go's default, a
// server whose live heap is a few megabytes spends a quarter of its time collecting.
const headroom = 32 << 20

// keepHeadroom sets the collector's pace after each collection, so that a large heap keeps the default.
func keepHeadroom() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/max(live[0].Value.Uint64(), 1), 100), 400)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { keepHeadroom() }, struct{}{})
}
