package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"netx/internal/fault"
	"netx/internal/parse/textfsm"
	"netx/internal/platform/vendors"
	"netx/internal/redact"
)

// ParseCommands read saved output. They need no data directory.
type ParseCommands struct {
	Parse parseCommand `cmd:"" help:"Turn a command's saved output into a JSON array of rows."`
}

type parseCommand struct {
	Platform string `required:"" placeholder:"P" help:"The platform that printed it, such as cisco_ios."`
	Command  string `required:"" placeholder:"C" help:"The command that printed it. Words may be abbreviated."`
	File     string `arg:"" optional:"" default:"-" help:"The output. Without a file, standard input."`
	Encoding string `default:"utf-8" help:"The file's encoding, such as gbk."`
}

func (c *parseCommand) Run(e *Env) error {
	p := vendors.ByID(c.Platform)
	if p == nil {
		return fault.Invalid("invalid_argument", "netx doesn't know the platform %q.", c.Platform).
			Hint("Use one of these platforms: %s.", strings.Join(vendors.IDs(), ", "))
	}
	output, err := c.read()
	if err != nil {
		return err
	}
	output = redact.Mask(p, output)
	each := func(emit func(any)) error {
		return p.Parsers.Any(textfsm.Dir(e.Root.TextFSMDir), p.ID, c.Command, output, emit)
	}
	if table := e.Root.JSON != nil && !e.JSON; table {
		rows := []any{}
		if err := each(func(row any) { rows = append(rows, row) }); err != nil {
			return err
		}
		return e.Show(rows)
	}
	// Reading twice keeps a failed parse from printing any row, without holding a million of them.
	if err := each(func(any) {}); err != nil {
		return err
	}
	return printRows(e.Out, each)
}

// printRows writes a JSON array with a row on each line.
func printRows(to io.Writer, each func(emit func(any)) error) error {
	out := bufio.NewWriterSize(to, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var failed error
	separator := "["
	err := each(func(row any) {
		if failed == nil {
			_, _ = out.WriteString(separator) // the writer keeps its error for Flush
			failed, separator = encoder.Encode(row), ","
		}
	})
	_, _ = out.WriteString(strings.TrimPrefix(separator, ",") + "]\n")
	return errors.Join(err, failed, out.Flush())
}

func (c *parseCommand) read() (string, error) {
	encoding, err := htmlindex.Get(c.Encoding)
	if err != nil {
		return "", fault.Invalid("invalid_encoding", "There is no text encoding %q.", c.Encoding).
			Hint("Use a name such as utf-8, gbk, big5, utf-16le or windows-1252.")
	}
	source := os.Stdin
	if c.File != "-" {
		if source, err = os.Open(c.File); err != nil {
			return "", err
		}
		defer source.Close()
	}
	var text strings.Builder
	if info, err := source.Stat(); err == nil {
		text.Grow(int(min(info.Size(), maxFile)))
	}
	size, err := io.Copy(&text, io.LimitReader(transform.NewReader(source, unicode.BOMOverride(encoding.NewDecoder())), maxFile))
	switch bad := strings.IndexRune(text.String(), utf8.RuneError); {
	case err != nil:
	case size == maxFile:
		err = fault.Invalid("file_too_large", "The output is 1 GB or more.").Hint("Save one VRF or address family at a time.")
	case size == 0: // some routers print nothing for no rows, but so does a capture that failed
		err = fault.Invalid("file_empty", "The output is empty.").Hint("If the router printed nothing, save its prompt and the command too.")
	case bad >= 0:
		err = fault.Invalid("invalid_encoding", "Line %d is not valid %s text.", 1+strings.Count(text.String()[:bad], "\n"), c.Encoding).
			Hint("Pass the file's encoding with --encoding (such as gbk), or save it as UTF-8.")
	}
	return text.String(), err
}
