package admin

import (
	"context"
	"strings"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/redact"
	"netx/internal/when"
	"netx/rbac"
	"netx/tools"
)

// CreateKey is the arguments of createKey.
type CreateKey struct {
	Name     string   `json:"name" required:"true"`
	Scopes   []string `json:"scopes" required:"true"`
	User     string   `json:"user,omitempty"`
	Selector *string  `json:"selector,omitempty"`
	Expires  string   `json:"expires" default:"never"`
}

// CreatedKey is a new key, shown this once.
type CreatedKey struct {
	Key redact.Issued `json:"key"`
}

// KeyName is the arguments and the result of revokeKey.
type KeyName struct {
	Name string `json:"name" required:"true"`
	User string `json:"user,omitempty"`
}

// Whose chooses a user. With none, an admin means everyone, and anyone else themselves.
type Whose struct {
	User string `json:"user,omitempty"`
}

// forUser declares an operation on keys or apps, which people may use on their own, and admins on anyone's.
func forUser[In, Out any](name string, asked func(In) string, handler func(ctx context.Context, user string, in In) (Out, error)) *tools.Tool {
	return tools.Define(tools.Spec{Name: name}, func(ctx context.Context, call *tools.Call, in In) (out Out, err error) {
		user := asked(in)
		if !call.Caller.Scopes.Has(rbac.UsersAdmin) {
			if call.Caller.Kind != identity.InPerson || user != "" && !strings.EqualFold(user, call.Caller.User) {
				return out, tools.Lacking(name, rbac.UsersAdmin)
			}
			user = call.Caller.User
		}
		return handler(ctx, user, in)
	})
}

func (g Group) keyTools() []*tools.Tool {
	return []*tools.Tool{
		forUser("listKeys", func(in Whose) string { return in.User }, func(ctx context.Context, user string, _ Whose) (List[identity.Key], error) {
			return list(g.Identity.Keys(ctx, user))
		}),
		forUser("createKey", func(in CreateKey) string { return in.User }, g.createKey),
		forUser("revokeKey", func(in KeyName) string { return in.User }, func(ctx context.Context, user string, in KeyName) (KeyName, error) {
			return in, g.Identity.RevokeKey(ctx, in.Name, user)
		}),
	}
}

func (g Group) createKey(ctx context.Context, user string, in CreateKey) (CreatedKey, error) {
	scopes, err := rbac.Parse(in.Scopes...)
	if err != nil {
		return CreatedKey{}, err
	}
	if in.Selector != nil {
		if err := g.checkLimit(ctx, *in.Selector); err != nil {
			return CreatedKey{}, err
		}
	}
	spec := identity.NewKey{Name: in.Name, User: user, Scopes: scopes, Selector: in.Selector}
	if in.Expires != "never" {
		now := time.Now()
		at, err := when.Future(in.Expires, now)
		if err != nil {
			return CreatedKey{}, err
		}
		if !at.After(now) {
			return CreatedKey{}, fault.Invalid("invalid_argument", "The key would have expired already.").Hint("Give a later time, a period such as 90d, or never.")
		}
		spec.ExpiresAt = db.At(at)
	}
	key, err := g.Identity.CreateKey(ctx, spec)
	return CreatedKey{redact.Issued(key)}, err
}

// checkLimit refuses a slip in a key's selector, which could give the key devices that it was meant to be kept from.
func (g Group) checkLimit(ctx context.Context, selector string) error {
	if caller, _ := identity.FromContext(ctx); caller.Scopes&(rbac.DevicesRead|rbac.Exec) == 0 { // the answer tells which devices exist
		return tools.Lacking("createKey", rbac.DevicesRead)
	}
	fleet, err := g.Inventory.Fleet(ctx)
	if err == nil {
		_, err = fleet.Select(selector)
	}
	return err
}
