// Package cli is the command line. A command turns its flags into a catalog operation and shows the answer.
//
// Results go to standard output, as a table on a terminal and as JSON elsewhere. Everything else goes to
// standard error. The exit status is 0, 1 for a failure, or 2 for a command that can't be understood.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"netx/internal/app"
	"netx/internal/fault"
)

// Root is the whole command line.
type Root struct {
	app.Config `embed:""`
	User       string           `placeholder:"NAME" help:"The user to act as or for (the first admin)."`
	JSON       *bool            `negatable:"table" help:"Print JSON, or a table. The default is a table on a terminal."`
	LogLevel   slog.Level       `default:"info" help:"debug, info, warn or error."`
	Version    kong.VersionFlag `env:"-" help:"Print the version."`

	Serve  serveCommand `cmd:"" help:"Serve MCP and the console."`
	Import struct {
		Devices         importDevices `cmd:"" help:"Add or update devices from a CSV or XLSX file."`
		AlarmImports    `embed:""`
		TopologyImports `embed:""`
		OperateImports  `embed:""`
	} `cmd:"" help:"Import a file: all its rows or none."`
	Device deviceCommands `cmd:"" help:"Manage the devices that netx logs in to."`
	Call   callCommand    `cmd:"" help:"Run any tool, or list them."`

	AlarmCommands    `embed:""`
	StateCommands    `embed:""`
	ParseCommands    `embed:""`
	InsightCommands  `embed:""`
	TopologyCommands `embed:""`
	DrawCommands     `embed:""`
	CutoverCommands  `embed:""`
	CheckCommands    `embed:""`

	Users  userCommands  `cmd:"" name:"user" help:"Manage users and their scopes."`
	Token  tokenCommands `cmd:"" help:"Manage API keys."`
	Apps   appCommands   `cmd:"" name:"app" help:"Manage the apps that users have connected through OAuth."`
	Audit  auditCommand  `cmd:"" help:"List the audit log, newest first."`
	Skills skillCommands `cmd:"" help:"Work with skills."`

	OperateCommands `embed:""`
}

// NewParser returns the parser that fills root.
func NewParser(root *Root) *kong.Kong {
	return kong.Must(root, kong.Name("netx"), kong.Description("Investigate a live IP network without changing it."),
		kong.Vars{"version": app.Version()}, kong.PostBuild(nameVariables),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}))
}

// nameVariables gives each flag a variable: NETX_ and its name for a setting, and the command's name too for a flag
// of one command, so that NETX_DEVICE_LIST_KEYWORD narrows nothing else.
func nameVariables(k *kong.Kong) error {
	return kong.Visit(k.Model, func(v kong.Visitable, next kong.Next) error {
		var node *kong.Node
		switch v := v.(type) {
		case *kong.Application:
			node = v.Node
		case *kong.Node:
			node = v
		default:
			return next(nil)
		}
		prefix := ""
		for n := node; n.Parent != nil && n.Name != "serve"; n = n.Parent {
			prefix = n.Name + "-" + prefix
		}
		for _, flag := range node.Flags {
			if len(flag.Envs) == 1 && flag.Envs[0] == "-" {
				flag.Envs = nil
			} else if len(flag.Envs) == 0 && flag.Name != "help" {
				flag.Envs = []string{"NETX_" + strings.ToUpper(strings.ReplaceAll(prefix+flag.Name, "-", "_"))}
			}
			flag.Tag.Envs = flag.Envs
		}
		return next(nil)
	})
}

// ErrSilent fails a command that has said why already.
var ErrSilent = errors.New("failed")

// firstCommands may begin a new installation. Any other would only find it empty, which in the wrong directory reads as a quiet network.
var firstCommands = []string{"serve", "import", "device add", "profile set", "user add", "token create", "call"}

// asFlags takes `netx help [COMMAND]` and `netx version` for the flags of those names.
func asFlags(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help" || args[0] == "version":
		return append(slices.Clone(args[1:]), "--"+args[0])
	}
	return args
}

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	if os.Getenv("GOGC") == "" {
		keepHeadroom()
	}
	var root Root
	parser := NewParser(&root)
	answerCompletion(parser)
	command, err := parser.Parse(asFlags(args))
	if err == nil {
		err = root.Settle()
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "netx: %s\nAdd --help to see what a command takes.\n", err)
		return 2
	}
	root.MustExist = !slices.ContainsFunc(firstCommands, func(name string) bool { return strings.HasPrefix(command.Command()+" ", name+" ") })
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	env := newEnv(ctx, &root)
	err = errors.Join(command.Run(env), env.close())
	if err == nil {
		return 0
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok { // a fault that err holds still comes first
		err = errors.Join(err, fault.Invalid("file_unusable", "%s can't be used: %s.", file.Path, file.Err.Error()).Hint("Check the path, and that this account may use it."))
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		fmt.Fprintf(os.Stderr, "netx: %s (%s)\n%s\n", Printable(env.T(failure.Cause)), failure.Code, Printable(env.T(failure.Next)))
	} else if !errors.Is(err, ErrSilent) {
		fmt.Fprintf(os.Stderr, "netx: %s\n", Printable(err.Error()))
	}
	return 1
}
