package identity

import (
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
)

// User describes an account.
type User struct {
	Name        string      `json:"name"`
	Role        rbac.Role   `json:"role"`
	Scopes      rbac.Scopes `json:"scopes"`
	Disabled    bool        `json:"disabled"`
	HasPassword bool        `json:"can_log_in"`
	Provided    bool        `json:"from_provider"`
	CreatedAt   db.Time     `json:"created_at"`
}

const insertUser = `INSERT INTO users (name, role, password_hash, disabled, login_epoch, created_at) VALUES (?, ?, ?, FALSE, 0, ?)`

var userName = regexp.MustCompile(`^[\pL\pN][\pL\pN._@+-]*$`)

func checkName(name string) (string, error) {
	if name = strings.ToLower(name); len(name) > 100 || !userName.MatchString(name) {
		return "", fault.Invalid("invalid_argument", "%q can't be a user's name.", name).
			Hint("Use up to 100 letters, digits and . _ @ + - characters.")
	}
	return name, nil
}

// Users lists the accounts, oldest first.
func (s *Service) Users(ctx context.Context) ([]User, error) {
	dir, err := s.directory.Get(ctx)
	if err != nil {
		return nil, err
	}
	users := make([]User, len(dir.users))
	for i, a := range dir.users {
		if users[i], err = a.describe(); err != nil {
			return nil, err
		}
	}
	return users, nil
}

// User describes one account.
func (s *Service) User(ctx context.Context, name string) (User, error) {
	a, err := s.account(ctx, name)
	if err != nil {
		return User{}, err
	}
	return a.describe()
}

func (a *account) describe() (User, error) {
	scopes, err := a.scopes()
	return User{a.Name, a.Role, scopes, a.Disabled, a.PasswordHash != "", a.Provided, a.CreatedAt}, err
}

// AddUser creates an account with its role's scopes and extra ones. With no password it can only own keys.
// Adding an admin whose account exists with no password, as the first does, gives it the password.
func (s *Service) AddUser(ctx context.Context, name string, role rbac.Role, extra rbac.Scopes, password string) (User, error) {
	name, err := checkName(name)
	if err != nil {
		return User{}, err
	}
	var hash string
	if password != "" {
		if hash, err = hashPassword(password); err != nil {
			return User{}, err
		}
	}
	return s.change(ctx, name, func(tx *db.Tx) error {
		added, err := tx.Exec(ctx, insertUser+` ON CONFLICT (name) DO UPDATE SET password_hash = excluded.password_hash
			WHERE users.password_hash = '' AND excluded.password_hash <> '' AND users.role = 'admin' AND excluded.role = 'admin'`,
			name, string(role), hash, db.Now())
		if err != nil {
			return err
		}
		if added == 0 {
			return fault.Conflict("user_exists", "There is already a user %q.", name).
				Hint("Change it with `netx user grant`, `revoke` or `password`.")
		}
		return setGrants(ctx, tx, name, extra, true)
	})
}

func hashPassword(password string) (string, error) {
	if utf8.RuneCountInString(password) < 8 || len(password) > 72 {
		return "", fault.Invalid("invalid_password", "A password takes at least 8 characters and at most 72 bytes.").
			Hint("Choose another password.")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// change runs fn as one change to the directory, and describes the named user as they are afterwards.
func (s *Service) change(ctx context.Context, name string, fn func(*db.Tx) error) (User, error) {
	if err := s.db.Change(ctx, topic, fn); err != nil {
		return User{}, err
	}
	return s.User(ctx, name)
}

func (s *Service) changeUser(ctx context.Context, name string, fn func(*db.Tx, *account) error) (User, error) {
	if name == "" { // as from an unset shell variable, which must not mean the first admin
		_, err := checkName(name)
		return User{}, err
	}
	a, err := s.account(ctx, name)
	if err != nil {
		return User{}, err
	}
	return s.change(ctx, a.Name, func(tx *db.Tx) error { return fn(tx, a) })
}

func setGrants(ctx context.Context, tx *db.Tx, name string, scopes rbac.Scopes, allowed bool) error {
	for _, scope := range scopes.Names() {
		_, err := tx.Exec(ctx, `INSERT INTO grants (user_id, scope, allowed) VALUES ((SELECT id FROM users WHERE name = ?), ?, ?)
			ON CONFLICT (user_id, scope) DO UPDATE SET allowed = excluded.allowed`, name, scope, allowed)
		if err != nil {
			return err
		}
	}
	return nil
}

// Grant gives a user scopes.
func (s *Service) Grant(ctx context.Context, name string, scopes rbac.Scopes) (User, error) {
	return s.changeUser(ctx, name, func(tx *db.Tx, a *account) error { return setGrants(ctx, tx, a.Name, scopes, true) })
}

// Revoke takes scopes from a user, those of their role too, along with any scope that includes them.
func (s *Service) Revoke(ctx context.Context, name string, scopes rbac.Scopes) (User, error) {
	if scopes.Has(rbac.WorkspaceRead) {
		scopes |= rbac.WorkspaceWrite
	}
	return s.changeUser(ctx, name, func(tx *db.Tx, a *account) error {
		if a.Role == rbac.Admin {
			return fault.Conflict("admin_holds_all", "%s is an admin, and admins hold every scope.", a.Name).
				Hint("Disable the account, or give the person one with the role user.")
		}
		return setGrants(ctx, tx, a.Name, scopes, false)
	})
}

// SetDisabled shuts a user out, with all their keys and logins, or lets them back in with their keys.
func (s *Service) SetDisabled(ctx context.Context, name string, disabled bool) (User, error) {
	return s.changeUser(ctx, name, func(tx *db.Tx, a *account) error {
		if _, err := tx.Exec(ctx, `UPDATE users SET disabled = ?, login_epoch = login_epoch + 1 WHERE id = ?`, disabled, a.ID); err != nil {
			return err
		}
		return keepAnAdmin(ctx, tx, a.Name)
	})
}

// SetRole changes a user's role. Their own grants and revocations stay.
func (s *Service) SetRole(ctx context.Context, name string, role rbac.Role) (User, error) {
	return s.changeUser(ctx, name, func(tx *db.Tx, a *account) error {
		if _, err := tx.Exec(ctx, `UPDATE users SET role = ? WHERE id = ?`, string(role), a.ID); err != nil {
			return err
		}
		return keepAnAdmin(ctx, tx, a.Name)
	})
}

func keepAnAdmin(ctx context.Context, tx *db.Tx, changed string) error {
	var admins int
	err := tx.Get(ctx, &admins, `SELECT COUNT(*) FROM users WHERE role = 'admin' AND NOT disabled`)
	if err == nil && admins == 0 {
		return fault.Conflict("last_admin", "%s is the last admin.", changed).Hint("Add another admin first.")
	}
	return err
}

// ChangePassword is SetPassword by the user, who must give the password that they have, if any.
func (s *Service) ChangePassword(ctx context.Context, name, old, password, address string) (User, error) {
	a, err := s.account(ctx, name)
	if err != nil {
		return User{}, err
	}
	if a.Provided { // a password would outlive their account at the provider
		return User{}, fault.Denied("password_not_allowed", "You sign in through your company's provider.").Hint("Change your password there.")
	}
	if a.PasswordHash != "" {
		if _, err := s.CheckPassword(ctx, name, old, address); err != nil {
			return User{}, err
		}
	}
	return s.SetPassword(ctx, name, password)
}

// SetPassword changes a user's password, which ends their logins and lifts any lock on logging in.
func (s *Service) SetPassword(ctx context.Context, name, password string) (User, error) {
	hash, err := hashPassword(password)
	if err != nil {
		return User{}, err
	}
	return s.changeUser(ctx, name, func(tx *db.Tx, a *account) error {
		if _, err := tx.Exec(ctx, `UPDATE users SET password_hash = ?, login_epoch = login_epoch + 1 WHERE id = ?`, hash, a.ID); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `DELETE FROM login_attempts WHERE subject LIKE ?`, accountSubject(a.Name)+"%")
		return err
	})
}
