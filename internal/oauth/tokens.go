package oauth

import (
	"context"
	"crypto/ed25519"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"netx/internal/identity"
)

// Key signs the access tokens of one day.
type Key struct {
	ID      string
	Private ed25519.PrivateKey
}

// Keys returns today's key, then yesterday's and tomorrow's, which are good for checking a token. They follow
// from the master key and the date, so replicas agree on them and nothing is stored.
func (s *Store) Keys(now time.Time) []Key {
	var keys []Key
	for _, days := range []int{0, -1, 1} {
		id := now.UTC().AddDate(0, 0, days).Format(time.DateOnly)
		keys = append(keys, Key{id, ed25519.NewKeyFromSeed(s.vault.Derive("oauth signing " + id))})
	}
	return keys
}

// TokenID is the jti of the access token that is issued when a grant's secret is spent.
func (g Grant) TokenID() string { return g.ID + "." + strconv.FormatInt(g.Generation, 10) }

type claims struct {
	jwt.RegisteredClaims
	ClientID string `json:"client_id"`
}

var tokenParser = jwt.NewParser(jwt.WithValidMethods([]string{"EdDSA"}), jwt.WithExpirationRequired(), jwt.WithLeeway(time.Minute))

// granted finds the grant behind an access token that is signed and hasn't expired.
func (s *Store) granted(ctx context.Context, token string) (*Grant, *claims, error) {
	c, known := s.verified.Get(token)
	if !known {
		c = &claims{}
		if _, err := tokenParser.ParseWithClaims(token, c, s.publicKey); err != nil {
			return nil, nil, identity.RefuseToken()
		}
		s.verified.Add(token, c)
	}
	id, _, _ := strings.Cut(c.ID, ".")
	live, err := s.live.Get(ctx)
	if err == nil && live[id] == nil && !known { // another replica may have stored the grant this very moment
		live, err = s.live.Latest(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	if g := live[id]; g != nil && g.ClientID == c.ClientID && time.Now().Before(c.ExpiresAt.Time) {
		return g, c, nil
	}
	return nil, nil, identity.RefuseToken()
}

func (s *Store) publicKey(token *jwt.Token) (any, error) {
	for _, key := range s.Keys(time.Now()) {
		if token.Header["kid"] == key.ID {
			return key.Private.Public(), nil
		}
	}
	return nil, errors.New("unknown key")
}

// Verify finds the caller behind an access token that issuer gave for resource.
func (s *Store) Verify(ctx context.Context, token, issuer, resource string) (identity.Caller, error) {
	g, c, err := s.granted(ctx, token)
	if err != nil {
		return identity.Caller{}, err
	}
	if c.Issuer != issuer || !slices.Contains(c.Audience, resource) {
		return identity.Caller{User: g.User, Credential: "oauth:" + g.Client}, identity.RefuseToken()
	}
	return s.identity.Delegate(ctx, g.UserID, g.Epoch, "oauth:"+g.Client, "oauth:"+g.ID, g.scopes)
}

// GrantOf finds the grant behind an access token.
func (s *Store) GrantOf(ctx context.Context, token string) (Grant, error) {
	g, _, err := s.granted(ctx, token)
	if err != nil {
		return Grant{}, err
	}
	return *g, nil
}
