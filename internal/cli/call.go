package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"netx/tools"
)

type callCommand struct {
	Tool      string `arg:"" optional:"" help:"The tool's name. Without one, the tools are listed."`
	Arguments string `arg:"" optional:"" help:"A JSON object, or - to read one from standard input."`
	Image     string `placeholder:"FILE" help:"Where to save the picture, if the answer has one."`
}

func (c *callCommand) Run(e *Env) error {
	a, call, err := e.Caller()
	if err != nil {
		return err
	}
	if c.Tool == "" {
		return listTools(e, a.Catalog.View(call))
	}
	arguments := []byte(c.Arguments)
	if c.Arguments == "-" {
		if arguments, err = io.ReadAll(io.LimitReader(os.Stdin, maxFile)); err != nil {
			return err
		}
	}
	result := a.Pipeline.Run(e.Ctx, call, c.Tool, arguments)
	text := result.Text
	if !e.JSON {
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(text), "", "  ") == nil {
			text = indented.String()
		}
		text = Printable(text)
	}
	if _, err := fmt.Fprintln(e.Out, text); err != nil {
		return err
	}
	if result.Failure != nil {
		return ErrSilent
	}
	if c.Image != "" && result.Image != nil {
		return os.WriteFile(c.Image, result.Image, 0o666)
	}
	return nil
}

func listTools(e *Env, view tools.View) error {
	type row struct {
		Name      string   `json:"name"`
		Group     string   `json:"group"`
		Scope     string   `json:"scope"`
		Arguments []string `json:"arguments"`
		Summary   string   `json:"summary"`
	}
	rows := []row{}
	for _, t := range view.List(tools.KindTool) {
		summary, _, _ := strings.Cut(strings.ReplaceAll(e.T(t.Description), "。", ". "), ". ")
		rows = append(rows, row{t.Name, t.Group.String(), t.Scope.String(), t.Schema(view.Lang).PropertyOrder, summary})
	}
	return e.Show(rows, "name", "group", "scope", "summary")
}
