package console

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/rbac"
	"netx/server"
	"netx/tools"
)

// view is what a page's template works with.
type view struct {
	Data    any // what the page's load gave
	Result  any // what the form's action gave
	Problem tools.Problem

	request *request
	page    *page
	loaded  bool
	refused bool // the form's action failed
}

// render shows the page, with err above it if there is one.
func (v *view) render(err error) {
	r, status := v.request, http.StatusOK
	if err != nil {
		failure := fault.From(err)
		if _, told := errors.AsType[*fault.Error](err); !told {
			r.console.server.Log.Error("a page failed", "path", r.URL.Path, "error", err)
		}
		if status, v.Problem = failure.Status, tools.Describe(failure, r.call.Lang); status == http.StatusUnauthorized {
			status = http.StatusForbidden // 401 would need a challenge
		}
	}
	if r.Header.Get("Accept") == "application/json" && err != nil { // a script's request
		server.WriteJSON(r.w, status, v.Problem)
		return
	}
	var html bytes.Buffer
	if err := templateFor(v.page.template, r.call.Lang).Execute(&html, v); err != nil {
		r.console.server.Refuse(r.w, r.Request, r.call, err)
		return
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = html.WriteTo(r.w) // the browser has gone
}

// Loaded is whether there is Data to show.
func (v *view) Loaded() bool { return v.loaded }

// Bare is whether the page has no menu.
func (v *view) Bare() bool { return v.page.bare || v.User() == "" }

// Title names the page.
func (v *view) Title() string { return v.request.call.T(v.request.title) }

// User is who is signed in.
func (v *view) User() string { return v.request.call.Caller.User }

// Lang is the page's language tag.
func (v *view) Lang() string { return v.request.call.Lang.String() }

// Theme is light or dark if the user has chosen.
func (v *view) Theme() string { return v.request.cookie("theme") }

// Demo is whether the network is simulated.
func (v *view) Demo() bool { return v.request.console.Demo }

// Here is the page's address.
func (v *view) Here() string { return v.request.URL.RequestURI() }

// Notice says what an action did.
func (v *view) Notice() string {
	notice, _ := v.Result.(i18n.Msg)
	return v.request.call.T(notice)
}

// Did is whether the page follows this action, and the action succeeded.
func (v *view) Did(action string) bool {
	return !v.refused && v.request.PostFormValue("action") == action
}

// Refused is whether the page follows this action, and the action failed.
func (v *view) Refused(action string) bool {
	return v.refused && v.request.PostFormValue("action") == action
}

// Can is whether the user holds a scope.
func (v *view) Can(scope string) (bool, error) {
	scopes, err := rbac.Parse(scope)
	return v.request.can(scopes), err
}

// Query is a field of the address.
func (v *view) Query(name string) string { return v.request.URL.Query().Get(name) }

// Typed is a field of a form that was refused, so that nothing typed is lost.
func (v *view) Typed(name string) string {
	if v.refused {
		return v.request.PostFormValue(name)
	}
	return ""
}

// Kept is Typed for a field that starts with a value.
func (v *view) Kept(name, value string) string {
	if v.refused && v.request.PostForm.Has(name) {
		return v.request.PostFormValue(name)
	}
	return value
}

// choice is the options of a <select>, for the template "options".
type choice struct {
	Chosen string
	Values []string
}

// Ticked is Typed for a box among several of one name.
func (v *view) Ticked(name, value string) bool {
	return v.refused && slices.Contains(v.request.PostForm[name], value)
}

// With is the page's address with a field changed, or removed if value is empty.
func (v *view) With(name string, value any) string {
	query := v.request.URL.Query()
	if query.Set(name, i18n.M("%s", value).String()); query.Get(name) == "" {
		query.Del(name)
	}
	return (&url.URL{Path: v.request.URL.Path, RawQuery: query.Encode()}).RequestURI()
}

// Only is With for a field that changes what is listed, so the list starts again at its first page.
func (v *view) Only(name string, value any) string {
	address, _ := url.Parse(v.With(name, value)) // With built it
	query := address.Query()
	query.Del("page")
	query.Del("cursor")
	address.RawQuery = query.Encode()
	return address.RequestURI()
}

// pager is the place of a page in its list, for the template "pager".
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

// Pager describes one of a list's numbered pages.
func (v *view) Pager(page, size, total int) pager {
	p := pager{First: (page-1)*size + 1, Last: min(page*size, total), Total: total}
	if page > 1 {
		p.Previous = v.With("page", max(1, min(page-1, (total+size-1)/size)))
	}
	if p.Last < total {
		p.Next = v.With("page", page+1)
	}
	return p
}

type menuItem struct {
	Section, Title, Path string // Section is set on the first item of each
	Current              bool
}

// Menu lists the pages that the user can use.
func (v *view) Menu() (items []menuItem) {
	r, section := v.request, ""
	for _, p := range r.console.menu {
		if !r.can(p.scope) {
			continue
		}
		item := menuItem{Title: r.call.T(p.title), Path: strings.TrimSuffix(p.path, "{$}")}
		item.Current = r.URL.Path == item.Path || strings.HasPrefix(r.URL.Path, item.Path+"/")
		if p.section.Format != section {
			section, item.Section = p.section.Format, r.call.T(p.section)
		}
		items = append(items, item)
	}
	return items
}
