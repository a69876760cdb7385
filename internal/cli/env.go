package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"netx/i18n"
	"netx/internal/app"
	"netx/internal/fault"
	"netx/tools"
	"netx/tools/admin"
)

// Env is what a command's Run method works with.
type Env struct {
	Ctx  context.Context // ends at an interrupt
	Root *Root
	Log  *slog.Logger
	Out  io.Writer
	JSON bool // whether results are for a program

	app *app.App
}

func newEnv(ctx context.Context, root *Root) *Env {
	e := &Env{Ctx: ctx, Root: root, Out: os.Stdout, JSON: !term.IsTerminal(int(os.Stdout.Fd())),
		Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: root.LogLevel}))}
	if root.JSON != nil {
		e.JSON = *root.JSON
	}
	return e
}

// T puts a message in the user's language.
func (e *Env) T(m i18n.Msg) string { return m.In(e.Root.Language()) }

// Say tells the user something, on standard error.
func (e *Env) Say(m i18n.Msg) { fmt.Fprintln(os.Stderr, Printable(e.T(m))) }

// App opens the data directory, the first time that a command needs it.
func (e *Env) App() (a *app.App, err error) {
	if e.app == nil {
		if e.app, err = app.Open(e.Ctx, e.Root.Config, e.Log); err == nil && e.app.Created {
			e.Say(i18n.M("Created a new netx installation in %s.", e.Root.Place()))
		}
	}
	return e.app, err
}

// close waits for the jobs that the command began. After an interrupt it waits only a little.
func (e *Env) close() error {
	if e.app == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(e.Ctx, func() { time.AfterFunc(app.Grace, cancel) })()
	return e.app.Close(ctx)
}

// Caller is the call of whoever runs the command.
func (e *Env) Caller() (*app.App, *tools.Call, error) {
	a, err := e.App()
	if err != nil {
		return nil, nil, err
	}
	caller, err := a.Identity.Local(e.Ctx, e.Root.User)
	return a, &tools.Call{Caller: caller, Client: "netx/" + app.Version(), Lang: e.Root.Language(),
		Groups: tools.AllGroups | tools.Meta, Operations: true, Local: true}, err
}

// Call runs a tool or an operation with the arguments in a struct. A failed result may still hold data.
func (e *Env) Call(name string, in any) (tools.Result, error) {
	a, call, err := e.Caller()
	if err != nil {
		return tools.Result{}, err
	}
	result := a.Pipeline.Do(e.Ctx, call, name, in)
	if result.Failure != nil {
		return result, result.Failure
	}
	return result, nil
}

// Do is Call, followed by Show of whatever data came of it.
func (e *Env) Do(name string, in any, columns ...string) error {
	result, err := e.Call(name, in)
	if result.Value != nil {
		if err := e.Show(result.Value, columns...); err != nil {
			return err
		}
	}
	return err
}

// FileArgument is a table to import.
type FileArgument struct {
	File     string `arg:"" help:"A CSV or XLSX file, or - for standard input."`
	Encoding string `help:"The CSV file's encoding, such as gbk, if it isn't Unicode."`
}

// maxFile is above the limit of every reader, which then says what is too large.
const maxFile = 1 << 30

// Read reads the file.
func (f FileArgument) Read() (admin.File, error) {
	source := os.Stdin
	if f.File != "-" {
		var err error
		if source, err = os.Open(f.File); err != nil {
			return admin.File{}, err
		}
		defer source.Close()
	}
	content, err := io.ReadAll(io.LimitReader(source, maxFile))
	if err == nil && len(content) == 0 {
		err = fault.Invalid("file_empty", "%s is empty.", f.File).Hint("It needs a header and at least one row.")
	}
	return admin.File{Path: f.File, Content: content, Encoding: f.Encoding}, err
}

// readSecrets reads one secret for each name: a line each from a pipe, or typed unseen at a terminal.
func readSecrets(names ...string) ([]string, error) {
	var lines []string
	if fd := int(os.Stdin.Fd()); term.IsTerminal(fd) {
		for _, name := range names {
			_, _ = io.WriteString(os.Stderr, name+": ")
			line, err := term.ReadPassword(fd)
			_, _ = io.WriteString(os.Stderr, "\n")
			if err != nil {
				return nil, err
			}
			lines = append(lines, string(line))
		}
	} else {
		text, err := io.ReadAll(io.LimitReader(os.Stdin, 64<<10))
		if err != nil {
			return nil, err
		}
		lines = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	}
	if len(lines) != len(names) || lines[0] == "" {
		return nil, fault.Invalid("invalid_argument", "Standard input must have one line for each of: %s.", strings.Join(names, ", ")).
			Hint("Pipe them in, in that order, or type them at a terminal.")
	}
	return lines, nil
}
