package authserver

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"netx/internal/fault"
	"netx/internal/oauth"
)

// The types here fit netx's store to op's interfaces. Each embeds the interface, left nil, for the methods
// of the flows that netx never asks op to run.

var (
	grantTypes    = []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}
	responseTypes = []oidc.ResponseType{oidc.ResponseTypeCode}
)

type storage struct {
	op.Storage
	*Server
}

// outage marks a failure of netx's own, which op would pass off as the client's.
type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

func marked(err error) error {
	if err != nil && fault.From(err).Status >= http.StatusInternalServerError {
		return outage{err}
	}
	return err
}

func (s storage) GetClientByClientID(ctx context.Context, id string) (op.Client, error) {
	c, err := s.store.Client(ctx, id)
	return client{stored: c}, marked(err)
}

func (s storage) AuthRequestByCode(ctx context.Context, code string) (op.AuthRequest, error) {
	g, err := s.store.Presented(ctx, code, true)
	return &grant{Grant: g}, marked(err)
}

func (s storage) TokenRequestByRefreshToken(ctx context.Context, token string) (op.RefreshTokenRequest, error) {
	g, err := s.store.Presented(ctx, token, false)
	return &grant{Grant: g}, marked(err)
}

func (s storage) CreateAccessAndRefreshTokens(ctx context.Context, request op.TokenRequest, _ string) (string, string, time.Time, error) {
	g := request.(*grant).Grant
	refresh, err := s.store.Spend(ctx, g)
	return g.TokenID(), refresh, time.Now().Add(s.TokenLifetime), err
}

func (storage) GetPrivateClaimsFromScopes(context.Context, string, string, []string) (map[string]any, error) {
	return nil, nil
}

func (s storage) SigningKey(context.Context) (op.SigningKey, error) {
	today := s.store.Keys(time.Now())[0]
	return key{today.ID, today.Private}, nil
}

func (s storage) KeySet(context.Context) (set []op.Key, _ error) {
	for _, k := range s.store.Keys(time.Now()) {
		set = append(set, key{k.ID, k.Private.Public()})
	}
	return set, nil
}

type key struct {
	id  string
	key any
}

func (k key) ID() string                                { return k.id }
func (k key) Key() any                                  { return k.key }
func (key) Use() string                                 { return "sig" }
func (key) Algorithm() jose.SignatureAlgorithm          { return jose.EdDSA }
func (key) SignatureAlgorithm() jose.SignatureAlgorithm { return jose.EdDSA }

type client struct {
	op.Client
	stored oauth.Client
}

func (c client) GetID() string                     { return c.stored.ID }
func (c client) RedirectURIs() []string            { return c.stored.RedirectURIs.V }
func (client) ApplicationType() op.ApplicationType { return op.ApplicationTypeNative } // any loopback port, and any scheme
func (client) AuthMethod() oidc.AuthMethod         { return oidc.AuthMethodNone }
func (client) GrantTypes() []oidc.GrantType        { return grantTypes }
func (client) DevMode() bool                       { return false }
func (client) ClockSkew() time.Duration            { return 0 }
func (client) RestrictAdditionalAccessTokenScopes() func([]string) []string {
	return func(scopes []string) []string { return scopes }
}

// grant is both an op.AuthRequest and an op.RefreshTokenRequest.
type grant struct {
	op.AuthRequest
	oauth.Grant
}

func (g *grant) scopes() []string { return strings.Split(g.Scopes, ",") }

// GetScopes adds the scope without which op gives no refresh token.
func (g *grant) GetScopes() []string              { return append(g.scopes(), oidc.ScopeOfflineAccess) }
func (*grant) SetCurrentScopes([]string)          {}
func (g *grant) GetSubject() string               { return strconv.FormatInt(g.UserID, 10) }
func (g *grant) GetClientID() string              { return g.ClientID }
func (g *grant) GetAudience() []string            { return []string{g.Resource} }
func (g *grant) GetResource() []string            { return []string{g.Resource} }
func (g *grant) GetRedirectURI() string           { return g.RedirectURI }
func (*grant) GetResponseType() oidc.ResponseType { return oidc.ResponseTypeCode }
func (g *grant) GetCodeChallenge() *oidc.CodeChallenge {
	return &oidc.CodeChallenge{Challenge: g.Challenge, Method: oidc.CodeChallengeMethodS256}
}
