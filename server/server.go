// Package server is netx's HTTP door: the MCP paths, logins, and whatever routes the features add.
//
// It alone imports the MCP SDK. It holds no logic of any domain: it finds out who is calling and hands the
// call to the pipeline. Every request to an MCP path leaves a row in the audit log.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/tools"
)

// Options are what a server works with.
type Options struct {
	Pipeline     *tools.Pipeline
	Identity     *identity.Service
	Log          *slog.Logger
	Version      string
	PingDatabase func(context.Context) error
	Lang         i18n.Lang // unless a request asks for another

	PublicURL      *url.URL // nil if clients reach the server directly
	AllowedHosts   []string
	TrustedProxies []netip.Prefix
}

// Server is an http.Handler.
type Server struct {
	Options
	// OAuth, if set before the first request, verifies the access tokens that Identity doesn't know.
	OAuth TokenVerifier

	mux       *http.ServeMux
	hosts     map[string]bool
	views     *lru.Cache[tools.View, *view]
	json, sse http.Handler
	strangers *strangers
	health    health
}

// maxViews bounds the SDK servers kept, one for each mix of scopes, groups and language in use.
const maxViews = 64

// New returns a server with the MCP paths and the login route.
func New(o Options) *Server {
	s := &Server{Options: o, mux: http.NewServeMux(), hosts: knownHosts(o), strangers: newStrangers(o.Pipeline)}
	s.views, _ = lru.New[tools.View, *view](maxViews) // fails only for a size below 1
	sdk := func(asJSON bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server { return exchangeOf(r.Context()).view.sdk },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: asJSON, DisableLocalhostProtection: true})
	}
	s.json, s.sse = sdk(true), sdk(false)
	for _, e := range Endpoints {
		handler := func(w http.ResponseWriter, r *http.Request) { s.serveMCP(w, r, e) }
		s.mux.HandleFunc(e.Path, handler)
		s.mux.HandleFunc(e.Path+"/{$}", handler)
	}
	s.mux.HandleFunc("POST /api/auth/login", s.login)
	s.mux.HandleFunc("GET /api/public/mcp-health", s.serveHealth)
	return s
}

// Handle adds a route, as http.ServeMux does, before the first request. It is open to anyone; see Guard.
func (s *Server) Handle(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["X-Content-Type-Options"] = nosniff
	if err := s.checkHost(r); err != nil {
		s.Refuse(w, r, s.Stranger(r), err)
		return
	}
	s.mux.ServeHTTP(w, r)
}

var nosniff, applicationJSON = []string{"nosniff"}, []string{"application/json"}

// WriteJSON answers with a value.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header()["Content-Type"] = applicationJSON
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

// TooLarge refuses a request of more than limit bytes.
func TooLarge(limit int64) error {
	err := fault.Invalid("request_too_large", "The request is over %d KB.", limit>>10).Hint("Send less at once.")
	err.Status = http.StatusRequestEntityTooLarge
	return err
}

// Refuse audits a request that reached no tool, and answers it with err.
func (s *Server) Refuse(w http.ResponseWriter, r *http.Request, call *tools.Call, err error) {
	if big, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = TooLarge(big.Limit)
	}
	failure := fault.From(err)
	if failure.Code == fault.Internal {
		s.Log.Error("a request failed", "path", r.URL.Path, "error", err)
	}
	s.Record(call, r.Method+" "+r.URL.Path, failure.Code)
	problem := tools.Describe(failure, call.Lang)
	if failure.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", s.challenge(r, failure))
		problem = tools.Problem{Error: "unauthorized", Detail: failure.Code, Hint: problem.Detail + " " + problem.Hint}
	}
	WriteJSON(w, failure.Status, problem)
}
