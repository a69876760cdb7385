package authserver

import (
	"net/http"
	"net/url"
	"regexp"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/oauth"
	"netx/rbac"
)

// Request is a client's request for access, found to be in order.
type Request struct {
	Client   oauth.Client
	Origin   string // the host that vouches for the client's description, if one does
	Redirect *url.URL
	Resource string
	Scopes   rbac.Scopes

	auth   *oidc.AuthRequest
	issuer string
}

// Bounce is a refusal that the client must hear of, at this URL.
type Bounce string

func (Bounce) Error() string { return "the client's request was refused" }

var s256Challenge = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

// Parse reads the authorization request in a URL's query. Call it only for a user who has signed in,
// since it may fetch from the Internet.
func (s *Server) Parse(r *http.Request) (*Request, error) {
	q := &Request{auth: &oidc.AuthRequest{}, issuer: s.http.BaseURL(r)}
	err := s.provider.Decoder().Decode(q.auth, r.URL.Query())
	if err != nil {
		return nil, fault.Invalid("invalid_request", "The app's request is malformed.").Hint("Tell the app's maker.")
	}
	if q.Client, err = s.client(r.Context(), q.auth.ClientID); err != nil {
		return nil, err
	}
	if id, err := url.Parse(q.Client.ID); err == nil {
		q.Origin = id.Host
	}
	if q.Redirect, err = url.Parse(q.auth.RedirectURI); err != nil || q.Redirect.User != nil || q.Redirect.Fragment != "" ||
		op.ValidateAuthReqRedirectURI(client{stored: q.Client}, q.auth.RedirectURI, oidc.ResponseTypeCode) != nil {
		return nil, fault.Invalid("invalid_redirect_uri", "The app asks to be answered at an address that it didn't register.").
			Hint("Remove netx from the app and add it again.")
	}
	e := s.endpointOf(r, q.auth.Resource)
	switch {
	case q.auth.ResponseType != oidc.ResponseTypeCode:
		return nil, s.refuse(q, fault.Invalid("unsupported_response_type", "response_type must be code.").Hint("Tell the app's maker."))
	case q.auth.CodeChallengeMethod != oidc.CodeChallengeMethodS256 || !s256Challenge.MatchString(q.auth.CodeChallenge):
		return nil, s.refuse(q, fault.Invalid("invalid_request", "PKCE with S256 is required.").Hint("Tell the app's maker."))
	case e == nil:
		return nil, s.refuse(q, fault.Invalid("invalid_target", "The resource is not an MCP path of this server.").
			Hint("Connect to %s. Behind a proxy, an admin must set NETX_PUBLIC_URL.", q.issuer+"/mcp"))
	}
	for _, name := range q.auth.Scopes {
		scope, _ := rbac.Parse(name) // clients ask for openid and the like out of habit
		q.Scopes |= scope & e.Scopes
	}
	if q.Resource = q.issuer + e.Path; q.Scopes == 0 {
		q.Scopes = e.Scopes
	}
	return q, nil
}

// refuse tells a client on the user's own machine what was wrong. Anyone can register any other address,
// and would have netx redirect people there unasked, so in that case the user is told.
func (s *Server) refuse(q *Request, failure *fault.Error) error {
	if !oauth.Loopback(q.Redirect) {
		return failure
	}
	to, err := s.redirect(q, wireError{failure.Code, failure.Cause.String(), q.auth.State})
	if err != nil {
		return err
	}
	return Bounce(to)
}

// Approve grants a request, as far as scopes go, and returns where to send the user.
func (s *Server) Approve(r *http.Request, q *Request, user identity.Caller, scopes rbac.Scopes) (string, error) {
	if scopes &= q.Scopes; scopes == 0 {
		return "", fault.Invalid("invalid_scope", "Nothing is ticked.").Hint("Tick what the app may do, or deny it.")
	}
	code, err := s.store.Approve(r.Context(), user, oauth.Approval{ClientID: q.Client.ID, Resource: q.Resource,
		RedirectURI: q.auth.RedirectURI, Challenge: q.auth.CodeChallenge, Scopes: scopes})
	if err != nil {
		return "", err
	}
	return s.redirect(q, op.CodeResponseType{Code: code, State: q.auth.State})
}

// Deny returns where to send a user who has refused a request.
func (s *Server) Deny(q *Request) (string, error) {
	return s.redirect(q, wireError{Error: "access_denied", State: q.auth.State})
}

func (s *Server) redirect(q *Request, response any) (string, error) {
	return op.AuthResponseURLWithIssuer(q.auth.RedirectURI, oidc.ResponseTypeCode, oidc.ResponseModeQuery, response, s.provider.Encoder(), q.issuer)
}
