// Package console is netx's web pages. A page reads and changes things only through the pipeline, as its
// signed-in user, so it can do nothing that the catalog doesn't authorise and audit.
//
// A feature is a file that declares its pages, their templates in templates/, and any CSS or script in static/,
// all of which every page gets. The content security policy allows no inline script or style.
package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/rbac"
	"netx/server"
	"netx/server/authserver"
	"netx/tools"
)

// Options are what the console works with, beside its server.
type Options struct {
	Auth     *authserver.Server
	Provider ProviderSettings
	Demo     bool
}

type console struct {
	Options
	server  *server.Server
	origins *http.CrossOriginProtection
	menu    []*page
}

// page is one address of the console.
type page struct {
	path     string // a pattern of http.ServeMux
	title    i18n.Msg
	template string      // its file in templates/, which defines "main"
	section  i18n.Msg    // where the menu lists it; zero for nowhere
	scope    rbac.Scopes // without which the menu leaves it out
	public   bool        // it needs no sign-in
	bare     bool        // it has no menu
	// load gathers the template's .Data. It may return a redirect, a download or a fragment instead.
	load func(*request) (any, error)
	// actions answer the page's forms, each of which posts the name of one as "action".
	actions map[string]action
}

// action does what a form asks. The page is then shown again, with the result as .Result, or as a notice if it is
// an i18n.Msg; or with the error, and the form as it was filled in. It may return a redirect or a download instead.
type action func(*request) (any, error)

// redirect sends the browser elsewhere.
type redirect string

// download is a file to save.
type download struct {
	name, mime string
	content    []byte
}

// longDownload is a download that is only the file's first part. more gives each of the others, and then io.EOF.
type longDownload struct {
	download
	more func() ([]byte, error)
}

// fragment is an answer for a page's script, sent as JSON.
type fragment struct{ value any }

// The sections of the menu, and their order.
var (
	networkSection = i18n.M("Network")
	auditSection   = i18n.M("Audit")
	workSection    = i18n.M("Workspace")
	youSection     = i18n.M("You")
	adminSection   = i18n.M("Administration")

	sections = []i18n.Msg{networkSection, auditSection, workSection, youSection, adminSection}
)

// pages lists every page, in their order within each section of the menu.
func (c *console) pages() []*page {
	return slices.Concat(
		overviewPages(),
		alarmPages(),
		devicePages(),
		mapPages(),
		investigatePages(),
		cutoverPages(),
		taskPages(),
		notePages(),
		calendarPages(),
		checkPages(),
		skillPages(),
		c.appPages(),
		adminPages(),
		c.signInPages(),
		c.providerPages(),
		c.consentPages(),
	)
}

// Mount adds the console to a server.
func Mount(s *server.Server, o Options) error {
	if err := o.Provider.check(); err != nil {
		return err
	}
	c := &console{Options: o, server: s, origins: http.NewCrossOriginProtection()}
	if u := s.PublicURL; u != nil {
		if err := c.origins.AddTrustedOrigin(u.Scheme + "://" + u.Host); err != nil {
			return err
		}
	}
	for _, p := range c.pages() {
		handler := compressed(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { c.serve(w, r, p) }))
		if s.Handle("GET "+p.path, handler); p.actions != nil {
			s.Handle("POST "+p.path, handler)
		}
		if !p.section.IsZero() {
			c.menu = append(c.menu, p)
		}
	}
	place := func(p *page) int {
		return slices.IndexFunc(sections, func(s i18n.Msg) bool { return s.Format == p.section.Format })
	}
	slices.SortStableFunc(c.menu, func(a, b *page) int { return place(a) - place(b) })
	s.Handle("GET /static/{file}", compressed(http.HandlerFunc(serveStatic)))
	return nil
}

const (
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"

	maxUpload     = 64 << 20
	maxPublicForm = 32 << 10
)

func (c *console) serve(w http.ResponseWriter, incoming *http.Request, p *page) {
	r := &request{Request: incoming, w: w, console: c, call: c.server.Stranger(incoming), title: p.title}
	r.call.Lang = i18n.Match(r.cookie("lang"), r.call.Lang)
	r.call.Operations, r.call.Groups = true, tools.AllGroups|tools.Meta
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("Referrer-Policy", "same-origin")
	if h.Set("Content-Security-Policy", policy); !p.bare { // browsers would hold the redirects that end a sign-in to it as well
		h.Set("Content-Security-Policy", policy+"; form-action 'self'")
	}
	v := &view{request: r, page: p}
	err := r.admit(p)
	if fault.Is(err, identity.InvalidToken) {
		r.answer(redirect("/login?" + url.Values{"next": {r.URL.RequestURI()}}.Encode()))
		return
	}
	if err != nil {
		r.record(err)
		v.render(err)
		return
	}
	var refusal error
	if r.Method == http.MethodPost {
		if v.Result, refusal = r.act(p); refusal == nil && r.answer(v.Result) {
			return
		}
		if v.refused = refusal != nil; v.refused {
			v.Result = nil
		}
	}
	if v.Data, err = p.load(r); err == nil && r.answer(v.Data) {
		return
	}
	if v.loaded = err == nil; refusal != nil {
		err = refusal
	}
	v.render(err)
}

// admit finds out who is asking, and reads their form.
func (r *request) admit(p *page) (err error) {
	if r.console.origins.Check(r.Request) != nil {
		return fault.Denied("cross_site_request", "The form was sent from another site.").Hint("Open the page in netx and send it from there.")
	}
	limit := int64(maxPublicForm)
	if !p.public {
		if r.call.Caller, err = r.console.server.Identity.SignedIn(r.Context(), r.cookie(sessionCookie)); err != nil {
			return err
		}
		limit = maxUpload
	}
	r.Body = http.MaxBytesReader(r.w, r.Body, limit)
	if err = r.ParseForm(); err == nil && strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		err = r.ParseMultipartForm(limit)
	}
	if _, big := errors.AsType[*http.MaxBytesError](err); big {
		return server.TooLarge(limit)
	} else if err != nil {
		return badForm()
	}
	return nil
}

func badForm() error {
	return fault.Invalid("invalid_argument", "The form can't be read.").Hint("Load the page again.")
}

func (r *request) act(p *page) (any, error) {
	if act := p.actions[r.PostFormValue("action")]; act != nil {
		return act(r)
	}
	return nil, badForm()
}
