package console

import (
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
