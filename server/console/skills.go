package console

import (
	"html/template"
	"path"

	"netx/i18n"
	"netx/internal/fault"
	"netx/tools"
)

func skillPages() []*page {
	return []*page{
		{path: "/skills", title: i18n.M("Skills"), template: "skills", section: youSection,
			load: func(r *request) (any, error) { return r.skills(), nil }},
		{path: "/skills/{name}/{file...}", template: "skill", title: i18n.M("Skills"), load: loadSkill},
	}
}

func (r *request) skills() []tools.Skill {
	return r.console.server.Pipeline.Catalog.View(r.call).Skills()
}

type skillFile struct {
	tools.Skill
	Path string
	HTML template.HTML
}

func loadSkill(r *request) (any, error) {
	for _, skill := range r.skills() {
		file, ok := skill.File(r.PathValue("file"))
		if !ok || skill.Name != r.PathValue("name") {
			continue
		}
		if path.Ext(file.Path) != ".md" {
			return download{path.Base(file.Path), "application/octet-stream", file.Data}, nil
		}
		r.title = i18n.Msg{Literal: skill.Name}
		text, err := markdown(file.Body(), skill.Unavailable...)
		return skillFile{skill, file.Path, text}, err
	}
	return nil, fault.NotFound("skill_not_found", "There is no such skill or file among those that you can use.").Hint("Load the page again.")
}
