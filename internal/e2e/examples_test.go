package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"netx/internal/cli"
	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
	"netx/tools"
)

// TestDocsExamplesRun runs each page's sh blocks in order, in one shell, on a demo of the page's own. Nothing is sent
// anywhere else: a command that could name another machine is only parsed.
func TestDocsExamplesRun(t *testing.T) {
	t.Parallel()
	catalog := openCatalog(t).Catalog
	for name, page := range manual(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &reader{t: t, n: netxtest.New(t, ""), catalog: catalog, ports: map[string]string{}}
			var stderr bytes.Buffer
			shell, err := interp.New(interp.Dir(r.n.Dir), interp.Env(expand.ListEnviron()), interp.Params("-e", "-o", "pipefail"),
				interp.StdIO(nil, nil, &stderr), interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return r.run }))
			noErrors(t, err)
			for _, code := range page.Code {
				if !slices.Contains([]string{"sh", "bash", "shell"}, code.Language) {
					continue
				}
				script, err := syntax.NewParser().Parse(strings.NewReader(code.Text), name)
				noErrors(t, err)
				for _, statement := range script.Stmts {
					stderr.Reset()
					if err := shell.Run(t.Context(), statement); err != nil {
						t.Fatalf("%s:%d: %v\n%s", name, code.Line+int(statement.Pos().Line())-1, err, &stderr)
					}
				}
			}
		})
	}
}

// reader follows one page. The directory that the page works in has the demo's data as ./data, and its routers in devices.csv.
type reader struct {
	t       *testing.T
	n       *netxtest.Install
	catalog *tools.Catalog
	devices string            // the text of devices.csv, once the demo runs
	server  *netxtest.Server  // the last that the page itself started
	ports   map[string]string // from a port on the page to the one that its server listens on
}

func (r *reader) run(ctx context.Context, args []string) error {
	program, args := args[0], args[1:]
	switch program {
	case "netx":
		return r.netx(ctx, args)
	case "go":
		if len(args) > 1 && args[0] == "run" && args[1] == "./cmd/netx" {
			return r.netx(ctx, args[2:])
		}
		return checkGo(r.t, args)
	case "sudo":
		if args[0] != "netxctl" {
			return nil
		}
		_, err := cli.NewParser(&cli.Root{}).Parse(args[1:])
		return err
	case "golangci-lint":
		return nil
	case "logger", "snmptrap":
		if err := r.aimAtServer(args); err != nil {
			return err
		}
	case "cat", "mkdir":
	default:
		return fmt.Errorf("the test doesn't know whether %s is safe to run", program)
	}
	cmd := exec.Command(labtest.Program(r.t, program), args...)
	cmd.Dir, cmd.Env = r.n.Dir, []string{"MIBS=", "SNMP_PERSISTENT_DIR=" + r.n.Dir}
	return runInShell(ctx, cmd)
}

func runInShell(ctx context.Context, cmd *exec.Cmd) error {
	shell := interp.HandlerCtx(ctx)
	var stdout bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = shell.Stdin, &stdout, shell.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		fmt.Fprintf(shell.Stderr, "%.1000s", &stdout) // a tool's failure is printed there
		return interp.ExitStatus(exit.ExitCode())
	} else if err != nil {
		return err
	}
	_, err = stdout.WriteTo(shell.Stdout)
	return err
}

// aimAtServer turns the destination in a sender's arguments into the port that the page's own server listens on.
func (r *reader) aimAtServer(args []string) error {
	for i, arg := range args {
		if port, ok := strings.CutPrefix(arg, "127.0.0.1:"); ok && r.ports[port] != "" {
			args[i] = "127.0.0.1:" + r.ports[port]
			return nil
		} else if i >= 3 && slices.Equal(args[i-3:i], []string{"-n", "127.0.0.1", "-P"}) && r.ports[arg] != "" {
			args[i] = r.ports[arg]
			return nil
		}
	}
	return errors.New("it must send to 127.0.0.1, at a port of the page's `netx serve`")
}

func (r *reader) netx(ctx context.Context, args []string) error {
	command, err := cli.NewParser(&cli.Root{}).Parse(args)
	if err != nil {
		return err
	}
	var variables []string
	for name, v := range interp.HandlerCtx(ctx).Env.Each {
		if strings.HasPrefix(name, "NETX_") {
			variables = append(variables, name+"="+v.String())
		}
	}
	if r.leavesDemo(command, slices.Concat(args, variables)) {
		return nil
	}
	name := strings.Fields(command.Command())[0]
	if !slices.Contains([]string{"parse", "draw", "skills"}, name) {
		r.startDemo()
	}
	if name == "serve" {
		r.serve(args, variables)
		return nil
	} else if strings.HasPrefix(command.Command(), "import devices") {
		file := command.Selected().Positional[0].Target.String()
		if text, _ := os.ReadFile(filepath.Join(r.n.Dir, file)); string(text) != r.devices {
			return errors.New("it may import only the demo's routers, which are in devices.csv")
		}
	}
	cmd := r.n.Command(args...)
	cmd.Env = append(cmd.Env, variables...)
	return runInShell(ctx, cmd)
}

// elsewhere matches the arguments and variables that give netx an address.
var elsewhere = regexp.MustCompile(`://|^--(host|port|jump-host|ranges|database-url)(=|$)|^NETX_\w+_(HOST|PORT|RANGES|URL)=`)

// leavesDemo reports whether a command could reach, or make netx reach later, anything but the demo.
func (r *reader) leavesDemo(command *kong.Context, words []string) bool {
	node := command.Selected()
	if node.Name == "call" { // an operation may add a device
		if tool := r.catalog.Find(tools.KindTool, node.Positional[0].Target.String()); tool != nil && tool.Group == 0 && !tool.ReadOnly {
			return true
		}
	}
	return slices.Contains([]string{"stdio", "netbox", "migrate-db"}, node.Name) || slices.ContainsFunc(words, elsewhere.MatchString)
}

func (r *reader) startDemo() {
	if r.devices != "" {
		return
	}
	r.n.Serve("--demo")
	noErrors(r.t, os.Symlink("data-demo", r.n.DataDir))
	login := sim.DemoNetwork().Routers()[0]
	r.devices = "name,host,port,platform,username,password\n"
	for _, d := range r.n.JSON("device", "list").Get("items").Array() {
		r.devices += fmt.Sprintf("%s,%s,%s,%s,%s,%s\n", d.Get("name"), d.Get("ip_address"), d.Get("port"), d.Get("device_type"), login.Username, login.Password)
	}
	r.n.Write("devices.csv", r.devices)
}

// serve starts a server beside the demo's, in place of the page's last one, on free ports of the loopback address.
func (r *reader) serve(args, variables []string) {
	if args = slices.DeleteFunc(args, func(arg string) bool { return arg == "serve" || arg == "--demo" }); len(args) == 0 {
		return // the demo is running
	}
	if r.server != nil {
		r.server.Stop()
	}
	asked := map[string]string{}
	for i, arg := range args {
		if arg == "--listen" || arg == "--syslog" || arg == "--traps" {
			_, asked[arg[2:]], _ = net.SplitHostPort(args[i+1])
			args[i+1] = "127.0.0.1:0"
		}
	}
	n := *r.n
	n.Env = slices.Concat(n.Env, variables)
	r.server, r.ports = n.Serve(args...), map[string]string{}
	for _, found := range regexp.MustCompile(`feed=(\w+) address=\S+:(\d+)`).FindAllStringSubmatch(r.server.Output(), -1) {
		r.ports[asked[found[1]]] = found[2]
	}
}

// checkGo checks that the packages of a go command exist, and that its -bench, or else its -run, matches something there.
func checkGo(t *testing.T, args []string) error {
	var source []byte
	for _, arg := range args {
		if dir := filepath.Join(netxtest.Root(t), strings.TrimSuffix(arg, "...")); strings.HasPrefix(arg, "./") {
			if _, err := os.Stat(dir); err != nil {
				return err
			}
			files, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
			for _, file := range files {
				text, err := os.ReadFile(file)
				noErrors(t, err)
				source = append(source, text...)
			}
		}
	}
	at, kinds := slices.Index(args, "-bench"), "Benchmark"
	if at < 0 {
		at, kinds = slices.Index(args, "-run"), "Test|Fuzz"
	}
	if at < 0 {
		return nil
	}
	top, _, _ := strings.Cut(args[at+1], "/")
	pattern, err := regexp.Compile(top)
	if err == nil && !slices.ContainsFunc(regexp.MustCompile(`(?m)^func ((?:`+kinds+`)\w*)`).FindAllSubmatch(source, -1), func(m [][]byte) bool { return pattern.Match(m[1]) }) {
		err = fmt.Errorf("%s %s matches nothing", args[at], args[at+1])
	}
	return err
}
