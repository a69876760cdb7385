// Package authserver is netx's OAuth 2.1 authorization server: metadata, client registration and tokens.
// The console shows the consent page, through Parse, Approve and Deny.
//
// Every client is public and proves itself with PKCE. zitadel/oidc checks the requests and signs the tokens.
package authserver

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
	"golang.org/x/time/rate"

	"netx/internal/fault"
	"netx/internal/oauth"
	"netx/server"
)

// AuthorizePath is where a client sends its user.
const AuthorizePath = "/oauth/authorize"

const (
	tokenPath    = "/oauth/token"
	registerPath = "/oauth/register"
	revokePath   = "/oauth/revoke"
	keysPath     = "/oauth/keys"
	maxBody      = 32 << 10
)

// Settings are the operator's choices.
type Settings struct {
	TokenLifetime   time.Duration `name:"oauth-token-lifetime" default:"10m" help:"How long an OAuth access token lasts, up to an hour."`
	ClientDocuments bool          `name:"oauth-client-documents" default:"true" negatable:"" help:"Let an OAuth client name itself by the public URL of its description. Turn it off if netx must not try to reach the Internet."`
}

// Server is the authorization server.
type Server struct {
	Settings
	http          *server.Server
	store         *oauth.Store
	provider      *op.Provider
	documents     *http.Client
	offlineUntil  atomic.Int64                      // a db.Time: the last fetch of a client's description failed, so clients are asked to register
	registrations *lru.Cache[string, *rate.Limiter] // by address
}

// Mount adds the routes to a server, which then takes OAuth tokens.
func Mount(h *server.Server, store *oauth.Store, settings Settings) (*Server, error) {
	if settings.TokenLifetime < time.Second || settings.TokenLifetime > time.Hour {
		return nil, fault.Invalid("invalid_argument", "--oauth-token-lifetime must be from 1s to 1h.").Hint("The default is 10m.")
	}
	s := &Server{Settings: settings, http: h, store: store, documents: publicOnly()}
	s.registrations, _ = lru.New[string, *rate.Limiter](4096) // fails only for a size below 1
	var err error
	s.provider, err = op.NewProvider(&op.Config{}, storage{Server: s}, func(bool) (op.IssuerFromRequest, error) { return h.BaseURL, nil })
	h.OAuth = store.Verify
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET " + server.ResourceMetadataPath:                s.resourceMetadata,
		"GET " + server.ResourceMetadataPath + "/{path...}": s.resourceMetadata,
		"GET /.well-known/oauth-authorization-server":       s.metadata,
		"GET " + keysPath:      func(w http.ResponseWriter, r *http.Request) { op.Keys(w, r, storage{Server: s}) },
		"POST " + registerPath: s.register,
		"POST " + tokenPath:    s.token,
		"POST " + revokePath:   s.revoke,
	} {
		h.Handle(pattern, http.MaxBytesHandler(handler, maxBody))
	}
	return s, err
}

func (s *Server) context(r *http.Request) context.Context {
	return op.ContextWithIssuer(r.Context(), s.http.BaseURL(r))
}

func (s *Server) resourceMetadata(w http.ResponseWriter, r *http.Request) {
	base, uri := s.http.BaseURL(r), strings.TrimPrefix(r.URL.RequestURI(), server.ResourceMetadataPath)
	e := server.EndpointAt("/" + r.PathValue("path"))
	if r.PathValue("path") == "" {
		e = server.Endpoints[0]
		uri = e.Path
	}
	if e == nil {
		http.NotFound(w, r)
		return
	}
	server.WriteJSON(w, http.StatusOK, struct {
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported"`
		Methods  []string `json:"bearer_methods_supported"`
	}{base + uri, "netx", []string{base}, e.Scopes.Names(), []string{"header"}})
}

func (s *Server) metadata(w http.ResponseWriter, r *http.Request) {
	base, none := s.http.BaseURL(r), []oidc.AuthMethod{oidc.AuthMethodNone}
	server.WriteJSON(w, http.StatusOK, struct {
		Issuer           string              `json:"issuer"`
		Authorize        string              `json:"authorization_endpoint"`
		Token            string              `json:"token_endpoint"`
		Register         string              `json:"registration_endpoint"`
		Revoke           string              `json:"revocation_endpoint"`
		Keys             string              `json:"jwks_uri"`
		Scopes           []string            `json:"scopes_supported"`
		ResponseTypes    []oidc.ResponseType `json:"response_types_supported"`
		ResponseModes    []string            `json:"response_modes_supported"`
		GrantTypes       []oidc.GrantType    `json:"grant_types_supported"`
		TokenMethods     []oidc.AuthMethod   `json:"token_endpoint_auth_methods_supported"`
		RevokeMethods    []oidc.AuthMethod   `json:"revocation_endpoint_auth_methods_supported"`
		ChallengeMethods []string            `json:"code_challenge_methods_supported"`
		Iss              bool                `json:"authorization_response_iss_parameter_supported"`
		Documents        bool                `json:"client_id_metadata_document_supported"`
	}{base, base + AuthorizePath, base + tokenPath, base + registerPath, base + revokePath, base + keysPath,
		append(server.Endpoints[0].Scopes.Names(), oidc.ScopeOfflineAccess), responseTypes, []string{"query"}, grantTypes,
		none, none, []string{"S256"}, true, s.offersDocuments()})
}

// endpointOf finds the one MCP path that resource indicators name, or nil. ?groups= is no part of a resource.
func (s *Server) endpointOf(r *http.Request, resources []string) *server.Endpoint {
	if len(resources) == 0 {
		return server.Endpoints[0]
	}
	e := s.endpointNamed(r, resources[0])
	// Codex names its resource twice when one is configured.
	if slices.ContainsFunc(resources[1:], func(other string) bool { return s.endpointNamed(r, other) != e }) {
		return nil
	}
	return e
}

func (s *Server) endpointNamed(r *http.Request, resource string) *server.Endpoint {
	u, err := url.Parse(resource)
	if err != nil || !strings.EqualFold(u.Scheme+"://"+u.Host, s.http.BaseURL(r)) {
		return nil
	}
	if strings.Trim(u.Path, "/") == "" {
		return server.Endpoints[0]
	}
	return server.EndpointAt(u.Path)
}
