// Package meta declares the tool that hands out skills, for clients that read neither resources nor prompts.
package meta

import (
	"context"
	"strings"
	"unicode/utf8"

	"netx/i18n"
	"netx/internal/fault"
	"netx/tools"
)

type skillInput struct {
	Name   string `json:"name" required:"true" doc:"The skill's name, such as netx-ops."`
	File   string `json:"file" doc:"A file that the skill links to. The default is SKILL.md."`
	Offset int    `json:"offset" min:"0" doc:"The byte to go on from, when a long file said that it was partial."`
}

// maxText is below the most that any client takes whole. A skill is of little use cut, so the usual budget doesn't apply.
const maxText = 64 << 10

// GetSkill declares getNetxSkill.
func GetSkill(catalog *tools.Catalog) *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "getNetxSkill", Group: tools.Meta, ReadOnly: true,
		Description: i18n.M("Read a netx runbook (skill) as Markdown. Call it before a group's other tools: it says which to use, in what order, and how to read their answers. A wrong name lists the skills."),
	}, func(_ context.Context, call *tools.Call, in skillInput) (tools.Text, error) {
		var names []string
		for _, skill := range catalog.View(call).Skills() {
			if strings.EqualFold(skill.Name, strings.TrimSpace(in.Name)) {
				return read(call, skill, in)
			}
			names = append(names, skill.Name)
		}
		miss := fault.NotFound("skill_not_found", "This connection has no skill of that name.")
		if names == nil {
			return "", miss.Hint("A skill shows only with a tool of its group. Check the token's scopes and the URL's ?groups=.")
		}
		return "", miss.Hint("Choose from: %s.", strings.Join(names, ", "))
	})
}

func read(call *tools.Call, skill tools.Skill, in skillInput) (tools.Text, error) {
	file, ok := skill.File(in.File)
	if !ok {
		var paths []string
		for _, f := range skill.Files[:min(len(skill.Files), 50)] {
			paths = append(paths, f.Path)
		}
		return "", fault.NotFound("skill_file_not_found", "The skill %s has no such file.", skill.Name).Hint("Choose from: %s.", strings.Join(paths, ", "))
	}
	if file.Binary {
		return "", fault.Invalid("skill_file_binary", "%s is not text.", file.Path).
			Hint("Read it as the resource %s.", skill.URI(file))
	}
	text := skill.Text(file)
	boundary := func(at int) int {
		for at = min(at, len(text)); at < len(text) && !utf8.RuneStart(text[at]); {
			at--
		}
		return at
	}
	start := boundary(in.Offset)
	end := boundary(start + maxText)
	if end == len(text) {
		return tools.Text(text[start:]), nil
	}
	return tools.Text(text[start:end] + "\n\n---\n\n" + call.T(i18n.M("Partial: the file has %d bytes. Call again with offset=%d.", len(text), end))), nil
}
