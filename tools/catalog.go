package tools

import (
	"net/url"
	"slices"
	"strings"

	"netx/i18n"
	"netx/rbac"
	"netx/skills"
)

// Catalog is every tool and skill.
type Catalog struct {
	Tools  []*Tool // of every kind, in the order of Add
	byName map[entryName]*Tool
	skills *skills.Library
}

type entryName struct {
	kind Kind
	name string
}

// NewCatalog returns a catalog with no tools yet.
func NewCatalog(library *skills.Library) *Catalog {
	return &Catalog{byName: map[entryName]*Tool{}, skills: library}
}

// Add adds tools, before the catalog is first used.
func (c *Catalog) Add(tools ...*Tool) {
	for _, t := range tools {
		name := entryName{t.Kind, t.Name}
		if c.byName[name] != nil {
			panic("two tools are named " + t.Name)
		}
		c.Tools, c.byName[name] = append(c.Tools, t), t
	}
}

// Find returns an entry, or nil.
func (c *Catalog) Find(kind Kind, name string) *Tool { return c.byName[entryName{kind, name}] }

// Arguments names the arguments of each tool that MCP offers, for checking skills.
func (c *Catalog) Arguments() skills.ToolArgs {
	all := skills.ToolArgs{}
	for _, t := range c.Tools {
		if t.Group != 0 && t.Kind != KindResource {
			all[t.Name] = t.input.fieldNames()
		}
	}
	return all
}

// View is the catalog as one kind of caller sees it. Equal views see the same, so a view can key a cache.
type View struct {
	Scopes  rbac.Scopes
	Groups  Groups
	Lang    i18n.Lang
	catalog *Catalog
	skills  *skills.Set
}

// View returns what a call's caller sees now.
func (c *Catalog) View(call *Call) View {
	return View{call.Caller.Scopes, call.Groups, call.Lang, c, c.skills.Current()}
}

// Sees reports whether a tool is listed.
func (v View) Sees(t *Tool) bool {
	if t.Group == Meta {
		return v.Groups&Meta != 0 && slices.ContainsFunc(v.skills.Skills, v.seesSkill)
	}
	return v.Groups&t.Group != 0 && v.Scopes.Has(t.Scope)
}

// List lists the entries of one kind.
func (v View) List(kind Kind) []*Tool {
	return slices.DeleteFunc(slices.Clone(v.catalog.Tools), func(t *Tool) bool { return t.Kind != kind || !v.Sees(t) })
}

func groupOf(s *skills.Skill) Groups { return 1 << slices.Index(SkillDirs, s.Dir) }

func (v View) seesSkill(s *skills.Skill) bool {
	return slices.ContainsFunc(v.catalog.Tools, func(t *Tool) bool { return t.Group == groupOf(s) && v.Sees(t) })
}

// Skill is a skill as one view has it.
type Skill struct {
	*skills.Skill
	Group Groups
	// Unavailable is the tools of its group, and any others that it names, that this view lacks.
	Unavailable []string
	note        string
}

// Skills lists the skills of the groups that have a listed tool.
func (v View) Skills() []Skill {
	var visible []Skill
	for _, s := range v.skills.Skills {
		if v.seesSkill(s) {
			visible = append(visible, v.annotate(s))
		}
	}
	return visible
}

func (v View) annotate(s *skills.Skill) Skill {
	skill := Skill{Skill: s, Group: groupOf(s), Unavailable: []string{}}
	var note strings.Builder
	for _, t := range v.catalog.Tools {
		if _, named := slices.BinarySearch(s.Mentions, t.Name); t.Group&AllGroups == 0 || t.Kind != KindTool || t.Group != skill.Group && !named || v.Sees(t) {
			continue
		}
		why := i18n.M("needs the scope %s", t.Scope&^v.Scopes)
		if v.Scopes.Has(t.Scope) {
			why = i18n.M("is in the group %s, which this connection doesn't select", t.Group)
		}
		skill.Unavailable = append(skill.Unavailable, t.Name)
		note.WriteString("- `" + t.Name + "` " + why.In(v.Lang) + "\n")
	}
	if note.Len() > 0 {
		heading := i18n.M("You can't use these tools here. Skip the steps that need them, and tell the user what you couldn't check.")
		skill.note = "\n\n---\n\n" + heading.In(v.Lang) + "\n\n" + note.String()
	}
	return skill
}

// Text is a text file of the skill as it was written. SKILL.md is followed by the tools that the view lacks.
func (s Skill) Text(f *skills.File) string {
	if f.Path == skills.Entry {
		return string(f.Data) + s.note
	}
	return string(f.Data)
}

// URI is a file's address as a resource.
func (s Skill) URI(f *skills.File) string {
	return (&url.URL{Scheme: "netx", Host: "skills", Path: "/" + s.Dir + "/" + s.Name + "/" + f.Path}).String()
}
