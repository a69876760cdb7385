package identity

import (
	"context"
	"crypto/rand"
	"math/big"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/selector"
	"netx/rbac"
)

// Key describes an API key. The key itself is shown once and stored only as a hash.
type Key struct {
	ID         int64   `db:"id" json:"-"`
	UserID     int64   `db:"user_id" json:"-"`
	Hash       string  `db:"hash" json:"-"`
	Name       string  `db:"name" json:"name"`
	User       string  `db:"user_name" json:"user"`
	Scopes     string  `db:"scopes" json:"scopes"`
	Selector   string  `db:"selector" json:"selector"`
	Status     string  `db:"-" json:"status"` // active, expired or revoked
	CreatedAt  db.Time `db:"created_at" json:"created_at"`
	ExpiresAt  db.Time `db:"expires_at" json:"expires_at"`
	LastUsedAt db.Time `db:"last_used_at" json:"last_used_at"`
	RevokedAt  db.Time `db:"revoked_at" json:"revoked_at"`
}

func (k *Key) status() string {
	switch {
	case k.RevokedAt != 0:
		return "revoked"
	case k.ExpiresAt != 0 && k.ExpiresAt <= db.Now():
		return "expired"
	}
	return "active"
}

// NewKey is what CreateKey needs.
type NewKey struct {
	Name      string
	User      string // empty for the first admin
	Scopes    rbac.Scopes
	Selector  *string // limits ne:exec; nil for every device
	ExpiresAt db.Time // zero for never
}

// CreateKey stores a key and returns it, for the only time.
func (s *Service) CreateKey(ctx context.Context, k NewKey) (string, error) {
	if k.Name == "" || len(k.Name) > 100 || strings.ContainsFunc(k.Name, unicode.IsControl) {
		return "", fault.Invalid("invalid_argument", "A key's name takes 1 to 100 printable characters.").
			Hint("Name it after its use, such as claude-laptop.")
	}
	if k.Scopes == 0 {
		return "", fault.Invalid("invalid_argument", "A key needs at least one scope.").Hint("Choose from: %s.", rbac.All)
	}
	var limit selector.Selector
	if k.Selector != nil { // an empty one, as from an unset shell variable, is an error
		var err error
		if limit, err = selector.Parse(*k.Selector); err != nil {
			return "", err
		}
	}
	owner, err := s.Local(ctx, k.User)
	if err != nil {
		return "", err
	}
	if lacking := k.Scopes &^ owner.Scopes; lacking != 0 {
		s.log.Warn("the key's user lacks some of its scopes, so they have no effect until granted",
			"user", owner.User, "scopes", lacking.String())
	}
	secret := newKey()
	return secret, s.db.Change(ctx, topic, func(tx *db.Tx) error {
		var held int
		if err := tx.Get(ctx, &held, `SELECT COUNT(*) FROM api_keys WHERE user_id = ? AND revoked_at = 0`, owner.UserID); err != nil {
			return err
		} else if held >= maxKeys {
			return fault.Conflict("too_many_keys", "%s has %d keys, which is the limit.", owner.User, held).Hint("Revoke one first.")
		}
		added, err := tx.Exec(ctx, `INSERT INTO api_keys (name, user_id, hash, scopes, selector, created_at, expires_at, last_used_at, revoked_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0) ON CONFLICT DO NOTHING`,
			k.Name, owner.UserID, hashToken(secret), k.Scopes.String(), limit.String(), db.Now(), k.ExpiresAt)
		if err == nil && added == 0 {
			return fault.Conflict("key_exists", "There is already a key named %q.", k.Name).
				Hint("Choose another name, or revoke that key first.")
		}
		return err
	})
}

const (
	keyPrefix = "netx_"
	maxKeys   = 1000 // for each user
)

// newKey is 256 random bits in base 62, which a double click selects whole.
func newKey() string {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // never fails
	digits := new(big.Int).SetBytes(random).Text(62)
	return keyPrefix + strings.Repeat("0", 43-len(digits)) + digits
}

// RevokeKey ends a key for good, and frees its name. The user may be left out unless several have such a key.
func (s *Service) RevokeKey(ctx context.Context, name, user string) error {
	return s.db.Change(ctx, topic, func(tx *db.Tx) error {
		revoked, err := tx.Exec(ctx, `UPDATE api_keys SET revoked_at = ? WHERE name = ? AND revoked_at = 0
			AND user_id IN (SELECT id FROM users WHERE ? IN ('', users.name))`, db.Now(), name, strings.ToLower(user))
		switch {
		case err != nil:
		case revoked == 0:
			return fault.NotFound("key_not_found", "There is no unrevoked key named %q.", name).Hint("`netx token list` shows the keys.")
		case revoked > 1:
			return fault.Conflict("key_ambiguous", "%d users have a key named %q.", revoked, name).Hint("Say whose with --user.")
		}
		return err
	})
}

// Keys lists a user's keys, or everyone's if user is empty, oldest first.
func (s *Service) Keys(ctx context.Context, user string) ([]Key, error) {
	keys := []Key{}
	err := s.db.Select(ctx, &keys, `SELECT k.*, u.name AS user_name FROM api_keys k JOIN users u ON u.id = k.user_id
		WHERE ? IN ('', u.name) ORDER BY k.id`, strings.ToLower(user))
	for i := range keys {
		keys[i].Status = keys[i].status()
	}
	return keys, err
}

// liveKey is a key ready for use on every request.
type liveKey struct {
	Key
	credential, owner string
	scopes            rbac.Scopes
	limit             selector.Selector
	usedAt            atomic.Int64
}

func (s *Service) loadKeys(ctx context.Context) (map[string]*liveKey, error) {
	keys, err := s.Keys(ctx, "")
	if err != nil {
		return nil, err
	}
	live := make(map[string]*liveKey, len(keys))
	for _, k := range keys {
		l := &liveKey{Key: k, credential: "key:" + k.Name, owner: "key:" + strconv.FormatInt(k.ID, 10)}
		l.usedAt.Store(int64(k.LastUsedAt))
		if l.scopes, err = rbac.Parse(k.Scopes); err != nil {
			return nil, err
		}
		if k.Selector != "" {
			if l.limit, err = selector.Parse(k.Selector); err != nil {
				return nil, err
			}
		}
		live[k.Hash] = l
	}
	return live, nil
}

func (s *Service) keyCaller(ctx context.Context, dir *directory, k *liveKey) (Caller, error) {
	caller, err := dir.byID[k.UserID].caller(APIKey, k.credential, k.owner, k.scopes)
	if err == nil && k.status() != "active" {
		err = RefuseToken()
	}
	if err != nil {
		return Caller{User: k.User, Credential: k.credential}, err
	}
	caller.ExecLimit = k.limit
	// Last use is kept to the minute, so that a busy key doesn't cost a write on each call.
	now, last := db.Now(), k.usedAt.Load()
	if now.Sub(db.Time(last)) > time.Minute && k.usedAt.CompareAndSwap(last, int64(now)) {
		if _, err := s.db.Exec(ctx, `UPDATE api_keys SET last_used_at = ? WHERE id = ?`, now, k.ID); err != nil {
			s.log.Warn("recording a key's last use", "key", k.Name, "error", err)
		}
	}
	return caller, nil
}

// PruneKeys forgets the keys that were revoked, or that expired, before a time.
func (s *Service) PruneKeys(ctx context.Context, before db.Time) error {
	_, err := s.db.Exec(ctx, `DELETE FROM api_keys WHERE revoked_at BETWEEN 1 AND ? OR expires_at BETWEEN 1 AND ?`, before, before)
	return err
}
