package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/rbac"
	"netx/tools"
)

// TokenVerifier finds the caller behind an OAuth access token that was issued by issuer for resource.
type TokenVerifier func(ctx context.Context, token, issuer, resource string) (identity.Caller, error)

// Stranger is a call by someone who hasn't proved who they are yet.
func (s *Server) Stranger(r *http.Request) *tools.Call {
	return &tools.Call{Client: r.UserAgent(), Remote: s.remote(r), Lang: i18n.Match(r.Header.Get("Accept-Language"), s.Lang)}
}

const missingToken = "missing_bearer_token"

// authenticate fills in the caller, who keeps a name for the audit log even when refused, but no scope.
func (s *Server) authenticate(r *http.Request, call *tools.Call, e *Endpoint) (err error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if call.Token = strings.TrimSpace(token); call.Token == "" || !strings.EqualFold(scheme, "Bearer") {
		return fault.Unauthorized(missingToken, "The request has no bearer token.").
			Hint("Send the header Authorization: Bearer TOKEN. `netx token create` makes one.")
	}
	call.Caller, err = s.Identity.Authenticate(r.Context(), call.Token)
	if fault.Is(err, identity.InvalidToken) && call.Caller.User == "" && s.OAuth != nil && e.Accepts&identity.OAuthToken != 0 {
		base := s.BaseURL(r)
		call.Caller, err = s.OAuth(r.Context(), call.Token, base, base+e.Path)
	}
	if err == nil && e.Accepts&call.Caller.Kind == 0 {
		call.Caller.Scopes = 0
		return fault.Unauthorized(identity.InvalidToken, "This path doesn't take that kind of token.").
			Hint("/mcp takes every kind, /mcp/workspace API keys and OAuth, and /mcp/server only OAuth.")
	}
	return err
}

func (s *Server) challenge(r *http.Request, failure *fault.Error) string {
	header := `Bearer realm="netx"`
	if failure.Code == identity.InvalidToken {
		header += `, error="invalid_token"`
	}
	if e := EndpointAt(r.URL.Path); e != nil && s.OAuth != nil {
		// Clients compare the metadata with the very URL that they were given, so its query goes along.
		header += `, resource_metadata="` + quoteEscaper.Replace(s.BaseURL(r)+ResourceMetadataPath+r.URL.RequestURI()) + `"`
	}
	return header
}

var quoteEscaper = strings.NewReplacer(`"`, "%22", `\`, "%5C")

// ResourceMetadataPath is followed by an MCP path, to give that path's OAuth metadata.
const ResourceMetadataPath = "/.well-known/oauth-protected-resource"

var plainRoute = Endpoint{Accepts: identity.BootstrapToken | identity.APIKey | identity.LoginToken}

// Guard lets through only requests whose bearer token holds scope. The call may use unlisted operations.
func (s *Server) Guard(scope rbac.Scopes, next func(http.ResponseWriter, *http.Request, *tools.Call)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := s.Stranger(r)
		err := s.authenticate(r, call, &plainRoute)
		if lacking := scope &^ call.Caller.Scopes; err == nil && lacking != 0 {
			err = tools.Lacking(r.URL.Path, lacking)
		}
		if err != nil {
			s.Refuse(w, r, call, err)
			return
		}
		call.Operations = true
		next(w, r, call)
	})
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	call, start := s.Stranger(r), time.Now()
	var in struct{ Username, Password string }
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&in); err != nil {
		s.Refuse(w, r, call, fault.Invalid("invalid_argument", "The body is not a login.").Hint(`Send {"username": "…", "password": "…"}.`))
		return
	}
	var token string
	caller, err := s.Identity.CheckPassword(r.Context(), in.Username, in.Password, call.Remote)
	if err == nil {
		token, err = s.Identity.LoginToken(caller)
	}
	if call.Caller = caller; err != nil {
		s.Refuse(w, r, call, err)
		return
	}
	s.Pipeline.Record(call, audit.Entry{Action: r.Method + " " + r.URL.Path, Outcome: audit.OK}, start)
	WriteJSON(w, http.StatusOK, struct {
		Token     string `json:"access_token"`
		Type      string `json:"token_type"`
		ExpiresIn int    `json:"expires_in"`
	}{token, "Bearer", int(identity.LoginLifetime.Seconds())})
}
