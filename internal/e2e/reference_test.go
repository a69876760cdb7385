package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"netx/i18n"
	"netx/internal/cli"
	"netx/internal/netxtest"
	"netx/rbac"
	"netx/tools"
)

// TestReferenceIsCurrent writes docs/reference again when NETX_TEST_UPDATE is set.
func TestReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	catalog, model := openCatalog(t).Catalog, cli.NewParser(&cli.Root{}).Model
	for name, text := range map[string]string{
		"tools": toolReference(catalog), "scopes": scopeReference(catalog), "settings": settingReference(model), "commands": commandReference(model),
	} {
		path := filepath.Join(netxtest.Root(t), "docs", "reference", name+".md")
		text = "<!-- Generated: NETX_TEST_UPDATE=1 go test ./internal/e2e -run Reference -->\n" + text
		if os.Getenv("NETX_TEST_UPDATE") != "" {
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if stored, _ := os.ReadFile(path); string(stored) != text {
			t.Errorf("%s is stale; its first line says how to write it again", path)
		}
	}
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;").Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func tableHead(cells ...string) string {
	return "\n" + tableRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func ticked(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func toolReference(catalog *tools.Catalog) string {
	var page strings.Builder
	page.WriteString("# Tools, resources and prompts\n")
	for group := tools.Ops; group <= tools.Meta; group <<= 1 {
		fmt.Fprintf(&page, "\n## %s\n", group)
		for _, tool := range catalog.Tools {
			if tool.Group != group {
				continue
			}
			kind := map[tools.Kind]string{tools.KindResource: "Resource " + ticked(tool.URI), tools.KindPrompt: "Prompt"}[tool.Kind]
			if kind == "" {
				kind = map[bool]string{true: "Reads", false: "Writes"}[tool.ReadOnly]
			}
			if tool.Scope != 0 {
				kind += "; needs " + ticked(tool.Scope.String())
			}
			fmt.Fprintf(&page, "\n### %s\n\n%s. %s\n", tool.Name, kind, tool.Description)
			schema := tool.Schema(i18n.English)
			for i, name := range slices.Sorted(maps.Keys(schema.Properties)) {
				if i == 0 {
					page.WriteString(tableHead("Argument", "Type", "Default", ""))
				}
				p, fallback := schema.Properties[name], ticked(string(schema.Properties[name].Default))
				if slices.Contains(schema.Required, name) {
					fallback = "required"
				}
				kind := p.Type
				if p.Enum != nil {
					kind = strings.Trim(fmt.Sprint(p.Enum), "[]")
				} else if p.Maximum != nil {
					kind += fmt.Sprintf(", up to %.0f", *p.Maximum)
				}
				page.WriteString(tableRow(ticked(name), kind, fallback, p.Description))
			}
		}
	}
	return page.String()
}

func scopeReference(catalog *tools.Catalog) string {
	page := "# Scopes\n" + tableHead("Scope", "Grants", "Tools that need it")
	for scope := range rbac.All.Each {
		var names []string
		for _, tool := range catalog.Tools {
			if tool.Group != 0 && tool.Kind == tools.KindTool && tool.Scope.Has(scope) {
				names = append(names, ticked(tool.Name))
			}
		}
		page += tableRow(ticked(scope.String()), scope.Help().String(), strings.Join(names, " "))
	}
	return page
}

func flagTable(flags []*kong.Flag, variables bool) (table string) {
	for _, flag := range flags {
		if flag.Hidden || flag.Name == "help" {
			continue
		}
		name := ticked("--" + flag.Name)
		if variables {
			name += " " + ticked(strings.Join(flag.Envs, " "))
		}
		table += tableRow(name, ticked(flag.Default), flag.Help)
	}
	if table != "" {
		table = tableHead("Flag", "Default", "") + table
	}
	return table
}

func settingReference(model *kong.Application) string {
	serve := model.Children[slices.IndexFunc(model.Children, func(n *kong.Node) bool { return n.Name == "serve" })]
	return "# Settings\n\nA flag wins over its variable.\n\n## Every command\n" + flagTable(model.Flags, true) + "\n## netx serve\n" + flagTable(serve.Flags, true)
}

func commandReference(model *kong.Application) string {
	page := "# Commands\n\nResults go to standard output, as a table on a terminal and as JSON otherwise. Commands work whether or not a\n" +
		"server is running. [Settings](settings.md) has the flags of `netx serve`, and those of every command.\n"
	for _, command := range model.Leaves(true) {
		if command.Name != "serve" {
			page += fmt.Sprintf("\n## netx %s\n\n`netx %s`\n\n%s\n%s", command.Path(), command.Summary(), command.Help, flagTable(command.Flags, false))
		}
	}
	return page
}
