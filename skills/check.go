package skills

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"netx/i18n"
)

// Check reports what keeps a skill from loading, and the dead links, unknown tools and unknown
// arguments of each skill that would be published, built in or on disk.
func Check(root string, groupDirs []string, tools ToolArgs) []Problem {
	scans := []*scan{scanBuiltIn(groupDirs), scanDisk(root, groupDirs, nil, nil)}
	c := checker{set: overlay(scans...), pages: map[*File]Page{}}
	catalog := newCatalog(tools)
	var problems []Problem
	for _, s := range scans {
		for dir, skill := range s.skills {
			if published, _ := c.set.ByName(skill.Name); published != skill {
				continue
			}
			for i := range skill.Files {
				file := &skill.Files[i]
				if !file.isMarkdown() {
					continue
				}
				report := func(line int, text i18n.Msg) { s.report(path.Join(dir, file.Path), line, text) }
				for _, link := range c.page(file).Links {
					if text := c.checkLink(skill, file, link.Text); !text.IsZero() {
						report(link.Line, text)
					}
				}
				for _, code := range c.page(file).Code {
					catalog.check(code, report)
				}
			}
		}
		problems = append(problems, s.problems...)
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return problems
}

type checker struct {
	set   *Set
	pages map[*File]Page
}

func (c checker) page(f *File) Page {
	p, ok := c.pages[f]
	if !ok {
		p = ParsePage(f.Data)
		c.pages[f] = p
	}
	return p
}

// checkLink follows a link as a reader of the published files would. Links to the web are left alone.
func (c checker) checkLink(skill *Skill, from *File, link string) i18n.Msg {
	dead := i18n.M("The link %q leads to no published file.", link)
	target, err := url.Parse(link)
	if err != nil {
		if strings.Contains(link, "://") {
			return i18n.Msg{}
		}
		return dead
	}
	home := path.Join("/", skill.Dir, skill.Name)
	var candidates []string
	switch {
	case target.Scheme == "netx" && target.Host == "skills":
		candidates = []string{target.Path}
	case target.Scheme != "" || target.Host != "":
		return i18n.Msg{}
	case target.Path == "":
		candidates = []string{path.Join(home, from.Path)}
	case !path.IsAbs(target.Path):
		// Markdown counts from the file; the Agent Skills specification, from the skill's folder.
		candidates = []string{path.Join(home, path.Dir(from.Path), target.Path), path.Join(home, target.Path)}
	}
	for _, candidate := range candidates {
		file, ok := c.resolve(candidate)
		if !ok {
			continue
		}
		if file != nil && file.isMarkdown() && target.Fragment != "" && !c.page(file).Anchors[strings.ToLower(target.Fragment)] {
			return i18n.M("The link %q leads to no heading of %s.", link, file.Path)
		}
		return i18n.Msg{}
	}
	return dead
}

// resolve finds /<group dir>/<skill>/<path>. A folder exists too, but has no File.
func (c checker) resolve(name string) (*File, bool) {
	group, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	skillName, rest, _ := strings.Cut(rest, "/")
	skill, ok := c.set.ByName(skillName)
	if !ok || skill.Dir != group {
		return nil, false
	}
	if file, ok := skill.File(rest); ok {
		return file, true
	}
	return nil, slices.ContainsFunc(skill.Files, func(f File) bool { return strings.HasPrefix(f.Path, rest+"/") })
}
