package identity

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/crypto/bcrypt"

	"netx/internal/db"
	"netx/internal/fault"
)

const (
	// LoginLifetime is one long shift.
	LoginLifetime = 12 * time.Hour
	// ThrottleWindow is how long failed logins are held against an account or an address.
	ThrottleWindow = 15 * time.Minute

	loginIssuer = "netx/login"
	// decoyHash makes an unknown name take as long to refuse as a wrong password. No password matches it.
	decoyHash = "$2a$10$......................................................"
)

type loginClaims struct {
	jwt.RegisteredClaims
	Epoch int64 `json:"epoch"`
}

// CheckPassword finds the caller behind a name and password. With a refusal, the caller still names the user if
// there is one; a name that matches nobody may be a password typed in the wrong box.
func (s *Service) CheckPassword(ctx context.Context, name, password, address string) (Caller, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	dir, err := s.directory.Latest(ctx)
	if err != nil {
		return Caller{}, err
	}
	a, hash, who := dir.byName[name], decoyHash, Caller{Credential: "password"}
	if a != nil {
		who.User = a.Name
		if a.PasswordHash != "" {
			hash = a.PasswordHash
		}
	}
	// The account's own limit is high, so that a stranger elsewhere can't cheaply lock its owner out.
	pair, account, source := accountSubject(name)+address, accountSubject(name), "address "+address
	if err := s.countAttempt(ctx, map[string]int{pair: 5, account: 50, source: 30}); err != nil {
		return who, err
	}
	if bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) != nil || a == nil || a.Disabled {
		return who, fault.Unauthorized("invalid_credentials", "The user name or password is wrong.").
			Hint("An admin can set a new one with `netx user password NAME`.")
	}
	_, err = s.db.Exec(ctx, `UPDATE login_attempts SET attempts = CASE WHEN subject = ? THEN 0 ELSE attempts - 1 END
		WHERE subject IN (?, ?, ?)`, pair, pair, account, source)
	if err != nil {
		return who, err
	}
	return a.whole(InPerson, "password")
}

// LoginToken is a bearer token for a user who has proved who they are.
func (s *Service) LoginToken(caller Caller) (string, error) {
	now := time.Now()
	return jwt.NewWithClaims(jwt.SigningMethodHS256, loginClaims{jwt.RegisteredClaims{
		Issuer: loginIssuer, Subject: strconv.FormatInt(caller.UserID, 10),
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(LoginLifetime)),
	}, caller.Epoch}).SignedString(s.loginKey)
}

func accountSubject(name string) string { return "account " + hashToken(name)[:16] + " " }

// countAttempt counts a login before its password is checked, so that parallel guesses count too.
func (s *Service) countAttempt(ctx context.Context, limits map[string]int) error {
	now := db.Now()
	return s.db.Change(ctx, "logins", func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM login_attempts WHERE first_at < ? OR attempts <= 0`, now.Add(-ThrottleWindow)); err != nil {
			return err
		}
		for subject, limit := range limits {
			var attempts int
			err := tx.Get(ctx, &attempts, `INSERT INTO login_attempts (subject, attempts, first_at) VALUES (?, 1, ?)
				ON CONFLICT (subject) DO UPDATE SET attempts = login_attempts.attempts + 1 RETURNING attempts`, subject, now)
			if err != nil {
				return err
			}
			if attempts > limit {
				return fault.Busy("too_many_attempts", "There have been too many failed logins.").
					Hint("Wait %d minutes, or have an admin run `netx user password NAME`.", int(ThrottleWindow.Minutes()))
			}
		}
		return nil
	})
}

var loginParser = jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithIssuer(loginIssuer), jwt.WithExpirationRequired())

func (s *Service) loginCaller(ctx context.Context, token string) (Caller, error) {
	var claims loginClaims
	if _, err := loginParser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return s.loginKey, nil }); err != nil {
		return Caller{}, RefuseToken()
	}
	id, _ := strconv.ParseInt(claims.Subject, 10, 64)
	a, err := s.asOf(ctx, id, claims.Epoch)
	if err != nil {
		return Caller{}, err
	}
	return a.whole(LoginToken, "login")
}

// Check proves that a caller could be let in: it signs a token for the first admin, and authenticates with it.
func (s *Service) Check(ctx context.Context) error {
	admin, err := s.Local(ctx, "")
	if err != nil {
		return err
	}
	token, err := s.LoginToken(admin)
	if err == nil {
		_, err = s.Authenticate(ctx, token)
	}
	return err
}
