//go:build endurance

package e2e

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

var allTargets = flag.Bool("all-targets", false, "have GoReleaser build for every system, not only this one")

// TestShipped builds the last commit as users get it, and runs it once its source is gone.
func TestShipped(t *testing.T) {
	for name, build := range map[string]func(t *testing.T, source, out string) string{"clone": buildClone, "package": buildPackage} {
		t.Run(name, func(t *testing.T) {
			source := t.TempDir()
			runProgram(t, source, "git", "clone", "--quiet", "file://"+netxtest.Root(t), ".")
			t.Setenv("NETX_TEST_BINARY", build(t, source, t.TempDir()))
			noErrors(t, os.RemoveAll(source))
			n := netxtest.New(t, "")
			server := n.Serve("--demo")
			client := server.Client("/mcp", server.Token)
			wantText(t, client.Call("execManagedNe", `{"ne_id":"`+sim.Demo()[0].Name+`","commands":["show version"]}`).Raw, "Cisco")
			skill, _ := client.Try("getNetxSkill", `{"name":"netx-ops"}`)
			wantText(t, skill, "execManagedNe")
			wantText(t, n.Run("device", "list", "--demo", "--lang=zh"), sim.Demo()[0].Name)
			t.Run("console", func(t *testing.T) {
				page := server.Client("/", "")
				page.Header.Set("Accept", "text/html")
				wantText(t, page.Send(http.MethodGet, "").Body, "<html", "password")
			})
		})
	}
}

func buildClone(t *testing.T, source, out string) string {
	runProgram(t, source, "go", "build", "-o", out, "./cmd/netx")
	return filepath.Join(out, "netx")
}

func buildPackage(t *testing.T, source, out string) string {
	path := filepath.Join(source, "packaging", "goreleaser.yaml")
	if config, err := os.ReadFile(path); !*allTargets {
		noErrors(t, err, os.WriteFile(path, regexp.MustCompile(`targets: .*`).ReplaceAll(config, []byte("targets: [linux_"+runtime.GOARCH+"]")), 0o600))
	}
	runProgram(t, source, "goreleaser", "release", "--config", path, "--snapshot")
	debs, _ := filepath.Glob(filepath.Join(source, "dist", "*_"+runtime.GOARCH+".deb"))
	if len(debs) != 1 {
		t.Fatalf("the packages are %v", debs)
	}
	runProgram(t, out, "dpkg-deb", "--extract", debs[0], ".")
	wantText(t, runProgram(t, out, "go", "version", "-m", "usr/bin/netx"), "CGO_ENABLED=0")
	wantText(t, runProgram(t, out, "systemd-analyze", "security", "--offline=true", "--threshold=20", "usr/lib/systemd/system/netx.service"), "OK")
	runProgram(t, out, "ls", "etc/netx/netx.env", "usr/sbin/netxctl", "usr/share/doc/netx/docs/operations.md")
	return filepath.Join(out, "usr", "bin", "netx")
}
