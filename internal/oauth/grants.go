package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/rbac"
)

const (
	codeLifetime  = 2 * time.Minute
	grantIdle     = 30 * 24 * time.Hour
	grantLifetime = 90 * 24 * time.Hour
	maxGrants     = 200 // for each user; a new one pushes out the one renewed longest ago
)

// Grant is a user's leave for a client to act for them on one MCP path.
type Grant struct {
	ID          string  `db:"id" json:"id"`
	ClientID    string  `db:"client_id" json:"-"`
	Client      string  `db:"client" json:"client"`
	UserID      int64   `db:"user_id" json:"-"`
	User        string  `db:"user_name" json:"user"`
	Epoch       int64   `db:"login_epoch" json:"-"`
	Resource    string  `db:"resource" json:"resource"`
	Scopes      string  `db:"scopes" json:"scopes"`
	RedirectURI string  `db:"redirect_uri" json:"redirect_uri"`
	Challenge   string  `db:"challenge" json:"-"`
	Generation  int64   `db:"generation" json:"-"`
	CreatedAt   db.Time `db:"created_at" json:"created_at"`
	RenewedAt   db.Time `db:"renewed_at" json:"renewed_at"`
	ExpiresAt   db.Time `db:"expires_at" json:"expires_at"`

	scopes rbac.Scopes
}

// selectGrants gives the grants that still stand at a time.
const selectGrants = `SELECT g.*, c.name AS client, u.name AS user_name FROM oauth_grants g
	JOIN oauth_clients c ON c.id = g.client_id JOIN users u ON u.id = g.user_id AND u.login_epoch = g.login_epoch WHERE g.expires_at > ?`

// Approval is what a user agrees to.
type Approval struct {
	ClientID, Resource, RedirectURI string
	Challenge                       string // PKCE, by S256
	Scopes                          rbac.Scopes
}

// Approve stores a grant, and returns its authorization code.
func (s *Store) Approve(ctx context.Context, user identity.Caller, a Approval) (string, error) {
	g, now := Grant{ID: rand.Text()}, db.Now()
	return s.secret(g), s.db.Change(ctx, topic, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE oauth_clients SET approved_at = ? WHERE id = ?`, now, a.ClientID); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `DELETE FROM oauth_grants WHERE user_id = ?
			AND id NOT IN (SELECT id FROM oauth_grants WHERE user_id = ? ORDER BY renewed_at DESC LIMIT ?)`, user.UserID, user.UserID, maxGrants-1)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO oauth_grants (id, client_id, user_id, login_epoch, resource, scopes, redirect_uri, challenge,
			generation, created_at, renewed_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)`,
			g.ID, a.ClientID, user.UserID, user.Epoch, a.Resource, a.Scopes.String(), a.RedirectURI, a.Challenge, now, now, now.Add(codeLifetime))
		return err
	})
}

func (s *Store) secret(g Grant) string {
	return s.secrets.Sign(g.ID + "." + strconv.FormatInt(g.Generation, 10))
}

// InvalidGrant is the code of a refused authorization code or refresh token.
const InvalidGrant = "invalid_grant"

func invalidGrant() error {
	return fault.Invalid(InvalidGrant, "The code or refresh token is unknown, expired, revoked or used already.").Hint("Connect again.")
}

// Presented finds the grant of a code, or of a refresh token, with the generation of that secret. It spends nothing.
func (s *Store) Presented(ctx context.Context, secret string, isCode bool) (g Grant, err error) {
	text, ok := s.secrets.Open(secret)
	id, generation, _ := strings.Cut(text, ".")
	if !ok || isCode != (generation == "0") {
		return g, invalidGrant()
	}
	if err = s.db.Get(ctx, &g, selectGrants+` AND g.id = ?`, db.Now(), id); errors.Is(err, db.ErrNoRows) {
		return g, invalidGrant()
	} else if err == nil {
		g.Generation, err = strconv.ParseInt(generation, 10, 64)
	}
	return g, err
}

// Spend uses up the secret that was presented, and returns the next refresh token. If it had been spent
// already, someone has a copy, and the grant ends.
func (s *Store) Spend(ctx context.Context, g Grant) (string, error) {
	now := db.Now()
	spent, err := s.db.Exec(ctx, `UPDATE oauth_grants SET generation = generation + 1, renewed_at = ?, expires_at = ? WHERE id = ? AND generation = ?`,
		now, min(now.Add(grantIdle), g.CreatedAt.Add(grantLifetime)), g.ID, g.Generation)
	if err != nil {
		return "", err
	}
	if spent == 0 {
		if err := s.Revoke(ctx, g.ID, ""); err != nil && !fault.Is(err, grantNotFound) {
			return "", err
		}
		return "", invalidGrant()
	}
	g.Generation++
	return s.secret(g), nil
}

const grantNotFound = "grant_not_found"

// Revoke ends a grant and its tokens. If user isn't empty, the grant must be theirs.
func (s *Store) Revoke(ctx context.Context, id, user string) error {
	return s.db.Change(ctx, topic, func(tx *db.Tx) error {
		ended, err := tx.Exec(ctx, `DELETE FROM oauth_grants WHERE id = ? AND user_id IN (SELECT id FROM users WHERE ? IN ('', name))`, id, strings.ToLower(user))
		if err == nil && ended == 0 {
			return fault.NotFound(grantNotFound, "There is no connected app with the id %q.", id).Hint("`netx app list` shows them.")
		}
		return err
	})
}

// Grants lists a user's grants, or everyone's if user is empty, oldest first.
func (s *Store) Grants(ctx context.Context, user string) ([]Grant, error) {
	grants := []Grant{}
	err := s.db.Select(ctx, &grants, selectGrants+` AND g.generation > 0 AND ? IN ('', u.name) ORDER BY g.created_at`, db.Now(), strings.ToLower(user))
	return grants, err
}

func (s *Store) loadLive(ctx context.Context) (map[string]*Grant, error) {
	var grants []*Grant
	if err := s.db.Select(ctx, &grants, selectGrants, db.Now()); err != nil {
		return nil, err
	}
	live := make(map[string]*Grant, len(grants))
	for _, g := range grants {
		var err error
		if g.scopes, err = rbac.Parse(g.Scopes); err != nil {
			return nil, err
		}
		live[g.ID] = g
	}
	return live, nil
}
