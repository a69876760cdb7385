// Package netxtest runs netx as its users do: as a process, with flags, files and HTTP.
package netxtest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/cli"
	"netx/internal/sim"
)

const childVariable = "NETXTEST_CHILD"

// Main is a test package's TestMain. The test binary doubles as netx, so that netx is built once, and with
// the race detector when the tests are. NETX_TEST_BINARY names another build to use.
func Main(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// Install is one installation: a working directory with its data directory.
type Install struct {
	Dir     string
	DataDir string
	Env     []string // for every command

	t testing.TB
}

// New returns an empty installation, on SQLite if databaseURL is empty.
func New(t testing.TB, databaseURL string) *Install {
	dir := t.TempDir()
	return &Install{Dir: dir, DataDir: filepath.Join(dir, "data"), Env: []string{"NETX_DATABASE_URL=" + databaseURL}, t: t}
}

// Command prepares a netx command.
func (n *Install) Command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		n.t.Fatal(err)
	}
	cmd := exec.Command(cmp.Or(os.Getenv("NETX_TEST_BINARY"), self), args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "NETX_") })
	cmd.Dir, cmd.Env = n.Dir, slices.Concat(inherited, []string{childVariable + "=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0"}, n.Env)
	return cmd
}

// Try runs a command that may fail.
func (n *Install) Try(stdin string, args ...string) (stdout, stderr string, status int) {
	n.t.Helper()
	var out, errs bytes.Buffer
	cmd := n.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil || strings.Contains(errs.String(), "DATA RACE") {
		n.t.Fatalf("netx %s: %v\n%s", strings.Join(args, " "), err, errs.String())
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// Pipe runs a command that must succeed, with stdin, and returns its output.
func (n *Install) Pipe(stdin string, args ...string) string {
	n.t.Helper()
	stdout, stderr, status := n.Try(stdin, args...)
	if status != 0 {
		n.t.Fatalf("netx %s: exit %d\n%s%s", strings.Join(args, " "), status, stdout, stderr)
	}
	return stdout
}

// Run is Pipe with no input.
func (n *Install) Run(args ...string) string {
	n.t.Helper()
	return n.Pipe("", args...)
}

// JSON is Run, parsed.
func (n *Install) JSON(args ...string) gjson.Result {
	n.t.Helper()
	return gjson.Parse(n.Run(args...))
}

// Write saves a file in the working directory and returns its path.
func (n *Install) Write(name, content string) string {
	n.t.Helper()
	path := filepath.Join(n.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		n.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		n.t.Fatal(err)
	}
	return path
}

// Key creates an API key with a comma list of scopes. flags may add --user or --selector.
func (n *Install) Key(scopes string, flags ...string) string {
	n.t.Helper()
	return strings.TrimSpace(n.Run(append([]string{"token", "create", "--name", rand.Text(), "--scopes", scopes}, flags...)...))
}

// Routers starts simulated routers and imports them as devices.csv.
func (n *Install) Routers(routers ...sim.Router) map[string]*sim.Running {
	n.t.Helper()
	running := map[string]*sim.Running{}
	var file strings.Builder
	file.WriteString("name,host,port,platform,username,password,enable_password,area,role\n")
	for _, r := range routers {
		r.Username, r.Password = cmp.Or(r.Username, "netx"), cmp.Or(r.Password, "sim-Pass-7731")
		s, err := sim.Start(r)
		if err != nil {
			n.t.Fatal(err)
		}
		n.t.Cleanup(s.Close)
		running[r.Name] = s
		fmt.Fprintf(&file, "%s,%s,%d,%s,%s,%s,%s,%s,%s\n", r.Name, s.Host, s.Port, r.Platform, r.Username, r.Password, r.EnablePassword, r.Area, r.Role)
	}
	n.Run("import", "devices", n.Write("devices.csv", file.String()))
	return running
}

// Eventually waits for a condition, long enough for a busy machine.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(min(10*time.Millisecond+time.Since(start)/10, time.Second)) {
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
