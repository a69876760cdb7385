package automation

import (
	"context"

	"netx/i18n"
	"netx/internal/checks"
	"netx/rbac"
	"netx/tools"
)

// ScriptsInput is the arguments of list_scripts.
type ScriptsInput struct {
	Category   string `json:"category,omitempty" doc:"Such as routing, wan, switching, hardware, drift or compliance."`
	Vendor     string `json:"vendor,omitempty" doc:"Part of a vendor's or a platform's name."`
	Search     string `json:"search,omitempty" doc:"Text in the slug, the label or the description."`
	Difficulty string `json:"difficulty,omitempty" enum:"beginner,intermediate,advanced" doc:"How much it takes to understand a finding."`
	Limit      int    `json:"limit,omitempty" default:"25" min:"1" max:"200" doc:"Scripts to give."`
	Cursor     string `json:"cursor,omitempty" doc:"The next_cursor of the last answer. It overrides offset, and holds while the catalog changes."`
	Offset     int    `json:"offset,omitempty" min:"0" max:"1000000" doc:"Scripts to skip."`
	Sort       string `json:"sort,omitempty" default:"slug" enum:"slug,label,category,difficulty" doc:"What to order the scripts by."`
	Order      string `json:"order,omitempty" default:"asc" enum:"asc,desc" doc:"The direction of the order."`
}

// Scripts is a page of the catalog.
type Scripts struct {
	Total      int              `json:"total"`
	Count      int              `json:"count"`
	Limit      int              `json:"limit"`
	Offset     int              `json:"offset"`
	HasMore    bool             `json:"has_more"`
	NextOffset *int             `json:"next_offset"`
	NextCursor *string          `json:"next_cursor"`
	Scripts    []Listed         `json:"scripts"`
	Problems   []checks.Problem `json:"problems,omitempty"`
}

// Listed is a script in a list.
type Listed struct {
	Slug     string        `json:"slug"`
	Label    string        `json:"label"`
	Vendors  []string      `json:"vendors"`
	Category string        `json:"category"`
	Check    *checks.Check `json:"-"`
}

func (g Group) listScripts() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "list_scripts", Group: tools.Automation, Scope: rbac.ScriptsRead, ReadOnly: true, Bare: true,
		Description: i18n.M("Browse the catalog of scripts: the checks that netx runs on collected state and configurations, and the operator's own scripts, which it only lists."),
	}, func(_ context.Context, call *tools.Call, in ScriptsInput) (Scripts, error) {
		catalog := g.Store.Library.Catalog()
		page, err := catalog.List(checks.Listing{Category: in.Category, Vendor: in.Vendor, Search: in.Search, Difficulty: in.Difficulty,
			Sort: in.Sort, Descending: in.Order == "desc", Cursor: in.Cursor, Offset: in.Offset, Limit: in.Limit, Lang: call.Lang})
		out := Scripts{Total: page.Total, Count: len(page.Checks), Limit: in.Limit, Offset: page.Offset, HasMore: page.NextCursor != "",
			Scripts: []Listed{}, Problems: problems(call, catalog.Problems)}
		if out.HasMore {
			out.NextOffset, out.NextCursor = new(out.Offset+out.Count), &page.NextCursor
		}
		for _, c := range page.Checks {
			out.Scripts = append(out.Scripts, Listed{c.Slug, c.In(call.Lang).Label, c.Vendors, c.Category, c})
		}
		return out, err
	})
}

// ScriptInput is the arguments of get_script.
type ScriptInput struct {
	Slug string `json:"slug" required:"true" doc:"A slug from list_scripts."`
}

// Script is the answer of get_script.
type Script struct {
	Script struct {
		Slug       string             `json:"slug"`
		Title      string             `json:"title"`
		Framework  string             `json:"framework"`
		Code       string             `json:"code"`
		Parameters []checks.Parameter `json:"parameters"`
	} `json:"script"`
	Check *checks.Check `json:"-"`
}

func (g Group) getScript() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "get_script", Group: tools.Automation, Scope: rbac.ScriptsRead, ReadOnly: true, Bare: true,
		Description: i18n.M("Read a script's code and parameters. With the framework cel it is a check, whose YAML has its condition, severity and advice. netx never runs any other."),
	}, func(_ context.Context, call *tools.Call, in ScriptInput) (out Script, err error) {
		if out.Check, err = g.Store.Library.Catalog().Find(in.Slug); err != nil {
			return out, err
		}
		c, s := out.Check, &out.Script
		s.Slug, s.Title, s.Framework, s.Parameters = c.Slug, c.In(call.Lang).Label, c.Framework, append([]checks.Parameter{}, c.Parameters...)
		s.Code, err = g.Store.Library.Code(c)
		return out, err
	})
}

// CategoriesOperation lists the categories of the catalog.
const CategoriesOperation = "listScriptCategories"

func (g Group) describeCatalog() *tools.Tool {
	return tools.Define(tools.Spec{Name: CategoriesOperation, Scope: rbac.ScriptsRead, ReadOnly: true},
		func(context.Context, *tools.Call, struct{}) ([]string, error) {
			return g.Store.Library.Catalog().Categories(), nil
		})
}
