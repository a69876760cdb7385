package identity

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
)

// Vouched finds the caller for someone whom the company's identity provider vouches for, adding them at
// their first sign-in. They are known by subject alone, so a name at the provider never takes over an account.
// They get role at each sign-in. An empty role refuses them, and ends the logins that they have.
func (s *Service) Vouched(ctx context.Context, subject, name string, role rbac.Role) (Caller, error) {
	var id int64
	err := s.db.Change(ctx, topic, func(tx *db.Tx) error {
		switch err := tx.Get(ctx, &id, `SELECT user_id FROM provider_users WHERE subject = ?`, subject); {
		case errors.Is(err, db.ErrNoRows) && role == "":
			return nil
		case errors.Is(err, db.ErrNoRows):
			return addVouched(ctx, tx, &id, subject, name, role)
		case err != nil:
			return err
		case role == "":
			_, err = tx.Exec(ctx, `UPDATE users SET role = 'user', login_epoch = login_epoch + 1 WHERE id = ?`, id)
			return err
		}
		_, err := tx.Exec(ctx, `UPDATE users SET role = ? WHERE id = ?`, string(role), id)
		return err
	})
	if err != nil {
		return Caller{}, err
	}
	dir, err := s.directory.Get(ctx)
	if err != nil {
		return Caller{}, err
	}
	if role == "" || dir.byID[id].Disabled {
		return Caller{User: name}, fault.Denied("not_a_user", "%s is disabled, or is in no group that may use netx.", name).Hint("Ask an admin for access.")
	}
	return dir.byID[id].whole(InPerson, "provider")
}

// notInName is what a provider's names hold and netx's can't, as in CORP\mei or o'brien@example.com.
var notInName = regexp.MustCompile(`[^\pL\pN._@+-]+`)

func addVouched(ctx context.Context, tx *db.Tx, id *int64, subject, name string, role rbac.Role) error {
	name, err := checkName(strings.TrimLeft(notInName.ReplaceAllString(name, "_"), "._@+-"))
	if err != nil {
		return err
	}
	err = tx.Get(ctx, id, insertUser+` ON CONFLICT DO NOTHING RETURNING id`, name, string(role), "", db.Now())
	if errors.Is(err, db.ErrNoRows) {
		return fault.Conflict("user_exists", "There is already a user %q.", name).Hint("That account isn't the provider's. Sign in with its password.")
	} else if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO provider_users (subject, user_id) VALUES (?, ?)`, subject, *id)
	return err
}
