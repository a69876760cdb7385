package admin

import (
	"context"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/identity"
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
	Key string `json:"key"`
}

// KeyName is the arguments and the result of revokeKey.
type KeyName struct {
	Name string `json:"name" required:"true"`
}

func (g Group) keyTools() []*tools.Tool {
	return []*tools.Tool{
		tools.Define(usersSpec("listKeys"), func(ctx context.Context, _ *tools.Call, _ none) (List[identity.Key], error) {
			return list(g.Identity.Keys(ctx))
		}),
		tools.Define(usersSpec("createKey"), g.createKey),
		tools.Define(usersSpec("revokeKey"), func(ctx context.Context, _ *tools.Call, in KeyName) (KeyName, error) {
			return in, g.Identity.RevokeKey(ctx, in.Name)
		}),
	}
}

func (g Group) createKey(ctx context.Context, _ *tools.Call, in CreateKey) (CreatedKey, error) {
	scopes, err := rbac.Parse(in.Scopes...)
	if err != nil {
		return CreatedKey{}, err
	}
	spec := identity.NewKey{Name: in.Name, User: in.User, Scopes: scopes, Selector: in.Selector}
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
	return CreatedKey{key}, err
}
