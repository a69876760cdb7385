package authserver

import (
	"errors"
	"net/http"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"netx/internal/audit"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/server"
	"netx/tools"
)

type wireError struct {
	Error       string `json:"error" schema:"error"`
	Description string `json:"error_description,omitempty" schema:"error_description,omitempty"`
	State       string `json:"-" schema:"state,omitempty"`
}

// answer audits a request, and answers it with value, or with err as OAuth spells errors.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, call *tools.Call, status int, value any, err error) {
	outcome := audit.OK
	if err != nil {
		failure := fault.From(err)
		problem := wireError{Error: failure.Code, Description: failure.Cause.String() + " " + failure.Next.String()}
		status = failure.Status
		_, down := errors.AsType[outage](err)
		if refusal, ok := errors.AsType[*oidc.Error](err); ok && !down {
			if status = http.StatusBadRequest; failure.Code == fault.Internal {
				problem = wireError{Error: string(refusal.ErrorType), Description: refusal.Description}
			}
		} else if status >= http.StatusInternalServerError { // a client that hears invalid_grant throws its tokens away
			s.http.Log.Error("a request failed", "path", r.URL.Path, "error", err)
			problem.Error = "server_error"
		}
		outcome, value = problem.Error, problem
	}
	s.http.Record(call, r.Method+" "+r.URL.Path, outcome)
	server.WriteJSON(w, status, value)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	call := s.http.Stranger(r)
	response, err := s.exchange(r.WithContext(s.context(r)), call)
	s.answer(w, r, call, http.StatusOK, response, err)
}

func (s *Server) exchange(r *http.Request, call *tools.Call) (*oidc.AccessTokenResponse, error) {
	g, c, err := s.validate(r)
	if err != nil {
		return nil, err
	}
	call.Caller = identity.Caller{User: g.User, Credential: "oauth:" + g.Client}
	access, refresh, lifetime, err := op.CreateAccessToken(r.Context(), g, op.AccessTokenTypeJWT, s.provider, c, "")
	return &oidc.AccessTokenResponse{AccessToken: access, RefreshToken: refresh, TokenType: oidc.BearerToken,
		ExpiresIn: uint64(lifetime.Round(time.Second).Seconds()), Scope: g.scopes()}, err
}

func (s *Server) validate(r *http.Request) (*grant, op.Client, error) {
	kind := oidc.GrantType(r.PostFormValue("grant_type"))
	if resources := r.Form["resource"]; len(resources) > 0 {
		if e := s.endpointOf(r, resources); e != nil {
			r.Form.Set("resource", s.http.BaseURL(r)+e.Path)
		}
	}
	r.Form.Del("scope") // a token has its grant's scopes, which may be fewer than the client first asked for
	var (
		request any
		c       op.Client
	)
	switch kind {
	case oidc.GrantTypeCode:
		in, err := op.ParseAccessTokenRequest(r, s.provider.Decoder())
		if err != nil {
			return nil, nil, err
		}
		if request, c, err = op.ValidateAccessTokenRequest(r.Context(), in, s.provider); err != nil {
			return nil, nil, err
		}
	case oidc.GrantTypeRefreshToken:
		in, err := op.ParseRefreshTokenRequest(r, s.provider.Decoder())
		if err != nil {
			return nil, nil, err
		}
		if in.ClientAssertionType != "" {
			return nil, nil, oidc.ErrInvalidClient().WithDescription("auth_method private_key_jwt not supported")
		}
		if request, c, err = op.ValidateRefreshTokenRequest(r.Context(), in, s.provider); err != nil {
			return nil, nil, err
		}
	default:
		return nil, nil, oidc.ErrUnsupportedGrantType().WithDescription("grant_type must be authorization_code or refresh_token")
	}
	return request.(*grant), c, nil
}

// revoke ends the grant of either kind of token. As RFC 7009 asks, a token that it doesn't know is no error.
func (s *Server) revoke(w http.ResponseWriter, r *http.Request) {
	call, token := s.http.Stranger(r), r.PostFormValue("token")
	g, err := s.store.Presented(r.Context(), token, false)
	if err != nil {
		g, err = s.store.GrantOf(r.Context(), token)
	}
	if err == nil {
		call.Caller = identity.Caller{User: g.User, Credential: "oauth:" + g.Client}
		err = s.store.Revoke(r.Context(), g.ID, "")
	}
	if err != nil && fault.From(err).Status < http.StatusInternalServerError {
		err = nil
	}
	s.answer(w, r, call, http.StatusOK, struct{}{}, err)
}
