package console

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/fault"
	"netx/rbac"
	"netx/server"
	"netx/tools"
	"netx/tools/admin"
)

// request is one visit to a page.
type request struct {
	*http.Request
	w       http.ResponseWriter
	console *console
	call    *tools.Call
	title   i18n.Msg // the page's own, unless its load knows better
}

// run runs a catalog entry as the user. Out is the type that its handler returns, or that of a Reply's Data.
// The arguments are the entry's input struct, or fields.
func run[Out any](r *request, tool string, arguments any) (out Out, err error) {
	result := r.console.server.Pipeline.Do(r.Context(), r.call, tool, arguments)
	if result.Value != nil {
		out = result.Value.(Out)
	}
	if result.Failure != nil {
		return out, result.Failure
	}
	return out, nil
}

// part is a piece of a page that the rest can do without. The template "gap" says why it is missing.
type part[T any] struct {
	Value   T
	Known   bool
	Later   bool   // it is slow, so the page comes without it and is refreshed at once
	Lacks   string // the scopes that it needs, and the user doesn't hold
	Problem tools.Problem
}

// try is run for a part. It doesn't call what the user may not, since a live page would fill the audit log with refusals.
func try[Out any](r *request, tool string, arguments any) part[Out] {
	if lacking := r.console.server.Pipeline.Catalog.Find(tools.KindTool, tool).Scope &^ r.call.Caller.Scopes; lacking != 0 {
		return part[Out]{Lacks: lacking.String()}
	}
	out, err := run[Out](r, tool, arguments)
	if err != nil {
		return part[Out]{Problem: tools.Describe(fault.From(err), r.call.Lang)}
	}
	return part[Out]{Value: out, Known: true}
}

// do is an action that runs a catalog entry with the named fields of the form, and then shows a notice.
func do(tool string, notice i18n.Msg, names ...string) action {
	return func(r *request) (any, error) {
		_, err := run[any](r, tool, r.fields(names...))
		return notice, err
	}
}

// fields is arguments as text, which the pipeline reads as numbers, truth values and lists where it must.
type fields map[string]string

// fields takes those of the named fields that are filled in, from the form or the query.
// A field that is given several times becomes a comma list.
func (r *request) fields(names ...string) fields {
	f := fields{}
	for _, name := range names {
		values := r.PostForm[name]
		if values == nil {
			values = r.Form[name]
		}
		if value := strings.Join(values, ","); value != "" {
			f[name] = value
		}
	}
	return f
}

// with sets fields, given as pairs of a name and a value.
func (f fields) with(pairs ...string) fields {
	for i := 0; i < len(pairs); i += 2 {
		f[pairs[i]] = pairs[i+1]
	}
	return f
}

// upload is the file that a form sent as name.
func (r *request) upload(name string) (admin.File, error) {
	file, header, err := r.FormFile(name)
	if err != nil {
		return admin.File{}, fault.Invalid("invalid_argument", "No file was chosen.").Hint("Choose one, and send the form again.")
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return admin.File{Path: header.Filename, Content: content}, err
}

// refreshing is whether a live page is fetching itself again.
func (r *request) refreshing() bool { return r.Header.Get("Netx-Refresh") != "" }

func (r *request) can(scopes rbac.Scopes) bool { return r.call.Caller.Scopes.Has(scopes) }

// record audits a request that ran no tool.
func (r *request) record(err error) {
	outcome := audit.OK
	if err != nil {
		outcome = fault.From(err).Code
	}
	r.console.server.Record(r.call, r.Method+" "+r.URL.Path, outcome)
}

// answer sends a value that stands in for the page, and reports whether it was one.
func (r *request) answer(value any) bool {
	switch v := value.(type) {
	case redirect:
		r.w.Header().Set("Location", string(v))
		r.w.WriteHeader(http.StatusSeeOther)
	case download:
		r.w.Header().Set("Content-Type", v.mime)
		r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": v.name}))
		_, _ = r.w.Write(v.content) // the browser has gone
	case longDownload:
		r.answer(v.download)
		for part, err := v.more(); !errors.Is(err, io.EOF); part, err = v.more() {
			if err != nil {
				panic(http.ErrAbortHandler) // so that the browser reports a failure, and keeps no half file
			}
			_, _ = r.w.Write(part) // if the browser has gone, more fails
		}
	case fragment:
		server.WriteJSON(r.w, http.StatusOK, v.value)
	default:
		return false
	}
	return true
}

// local is a redirect to an address that came with a request, if that is a page of this server, or else to the first page.
func local(address string) redirect {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return redirect(address)
}

func (r *request) baseURL() string { return r.console.server.BaseURL(r.Request) }

// cookieName carries, over HTTPS, the prefix that keeps a sibling host from setting the cookie.
func (r *request) cookieName(name string) (full string, secure bool) {
	if strings.HasPrefix(r.baseURL(), "https:") {
		return "__Host-netx_" + name, true
	}
	return "netx_" + name, false
}

func (r *request) cookie(name string) string {
	name, _ = r.cookieName(name)
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// setCookie sets a cookie, or removes it if value is empty.
func (r *request) setCookie(name, value string, lifetime time.Duration) {
	if value == "" {
		lifetime = -time.Second
	}
	name, secure := r.cookieName(name)
	http.SetCookie(r.w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}
