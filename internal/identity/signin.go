package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

const (
	// LinkLifetime is how long a one-time link waits to be used.
	LinkLifetime = 30 * time.Minute
	// SignInLifetime ends a console session however busy it is. Unused, it ends after LoginLifetime.
	SignInLifetime = 7 * 24 * time.Hour
)

type signIn struct {
	UserID    int64   `db:"user_id"`
	Epoch     int64   `db:"login_epoch"`
	CreatedAt db.Time `db:"created_at"`
	ExpiresAt db.Time `db:"expires_at"`
}

// SignIn begins a console session for a user who has proved who they are, and returns its cookie's value.
// Authenticate doesn't know that value, so it is no bearer token.
func (s *Service) SignIn(ctx context.Context, caller Caller) (string, error) {
	return s.addSignIn(ctx, caller, false, LoginLifetime)
}

// NewLink returns a secret that UseLink takes once in place of a user's password.
func (s *Service) NewLink(ctx context.Context, name string) (string, error) {
	caller, err := s.Local(ctx, name)
	if err != nil {
		return "", err
	}
	return s.addSignIn(ctx, caller, true, LinkLifetime)
}

func (s *Service) addSignIn(ctx context.Context, caller Caller, link bool, lifetime time.Duration) (string, error) {
	secret, now := rand.Text(), db.Now()
	return secret, s.db.Tx(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM sign_ins WHERE expires_at < ?`, now); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO sign_ins (hash, user_id, login_epoch, is_link, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)`,
			hashToken(secret), caller.UserID, caller.Epoch, link, now, now.Add(lifetime))
		return err
	})
}

// UseLink finds the caller behind a one-time link, and spends it.
func (s *Service) UseLink(ctx context.Context, secret string) (Caller, error) {
	var row signIn
	err := s.db.Tx(ctx, func(tx *db.Tx) error {
		return tx.Get(ctx, &row, `DELETE FROM sign_ins WHERE hash = ? AND is_link AND expires_at > ? RETURNING user_id, login_epoch`, hashToken(secret), db.Now())
	})
	caller, err := s.signedIn(ctx, row, "link", err)
	if fault.Is(err, InvalidToken) {
		err = fault.Unauthorized("link_expired", "The link has been used, or has expired.").Hint("`netx user link` prints a new one.")
	}
	return caller, err
}

// SignedIn finds the caller behind a console session. Its refusal has the code InvalidToken.
func (s *Service) SignedIn(ctx context.Context, secret string) (Caller, error) {
	var row signIn
	hash, now := hashToken(secret), db.Now()
	err := s.db.Get(ctx, &row, `SELECT user_id, login_epoch, created_at, expires_at FROM sign_ins WHERE hash = ? AND NOT is_link AND expires_at > ?`, hash, now)
	if until := min(now.Add(LoginLifetime), row.CreatedAt.Add(SignInLifetime)); err == nil && until.Sub(row.ExpiresAt) > time.Minute {
		if _, err := s.db.Exec(ctx, `UPDATE sign_ins SET expires_at = ? WHERE hash = ?`, until, hash); err != nil {
			s.log.Warn("extending a console session", "error", err) // a full disk must not keep people from looking
		}
	}
	return s.signedIn(ctx, row, "console", err)
}

func (s *Service) signedIn(ctx context.Context, row signIn, credential string, readErr error) (Caller, error) {
	if errors.Is(readErr, db.ErrNoRows) {
		return Caller{}, RefuseToken()
	} else if readErr != nil {
		return Caller{}, readErr
	}
	a, err := s.asOf(ctx, row.UserID, row.Epoch)
	if err != nil {
		return Caller{}, err
	}
	return a.whole(InPerson, credential)
}

// SignOut ends a console session.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	_, err := s.db.Exec(ctx, `DELETE FROM sign_ins WHERE hash = ?`, hashToken(secret))
	return err
}

// SetConsoleURL records where the console is served, so that a command can print a link to it.
func (s *Service) SetConsoleURL(ctx context.Context, url string) error {
	return s.db.SetSetting(ctx, "console_url", url)
}

// LinkURL is NewLink as an address on the console that was served last.
func (s *Service) LinkURL(ctx context.Context, name string) (string, error) {
	base, err := s.db.Setting(ctx, "console_url")
	if err != nil {
		return "", err
	} else if base == "" {
		return "", fault.Conflict("never_served", "No server has run on this database.").Hint("Start `netx serve` first.")
	}
	secret, err := s.NewLink(ctx, name)
	return base + "/login?link=" + secret, err
}
