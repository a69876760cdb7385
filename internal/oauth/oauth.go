// Package oauth keeps the apps that may ask to act for a user, what each user has granted them, and the keys
// that sign their tokens.
//
// A code or refresh token works once, and a second use ends its grant. A token only names a grant: what it may
// do is worked out on every call, from the grant and the user as they are then.
package oauth

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"netx/internal/db"
	"netx/internal/identity"
	"netx/internal/vault"
)

const topic = "oauth"

// Store is the clients and grants.
type Store struct {
	db       *db.DB
	vault    *vault.Vault
	identity *identity.Service
	secrets  vault.Signer
	live     *db.Cached[map[string]*Grant]
	verified *lru.Cache[string, *claims] // by token
}

// New returns the store.
func New(d *db.DB, v *vault.Vault, users *identity.Service) *Store {
	s := &Store{db: d, vault: v, identity: users, secrets: v.Signer("oauth secrets")}
	s.live = db.NewCached(d, topic, s.loadLive)
	s.verified, _ = lru.New[string, *claims](4096) // fails only for a size below 1
	return s
}

// Prune forgets the grants that have ended, and the clients that nobody has approved for as long as a grant lasts.
func (s *Store) Prune(ctx context.Context) error {
	now := db.Now()
	_, grants := s.db.Exec(ctx, `DELETE FROM oauth_grants WHERE expires_at < ? OR login_epoch <> (SELECT login_epoch FROM users WHERE id = user_id)`, now)
	_, clients := s.db.Exec(ctx, `DELETE FROM oauth_clients WHERE created_at < ? AND approved_at < ? AND id NOT IN (SELECT client_id FROM oauth_grants)`,
		now.Add(-grantLifetime), now.Add(-2*grantLifetime))
	return errors.Join(grants, clients)
}
