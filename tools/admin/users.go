package admin

import (
	"context"

	"netx/internal/identity"
	"netx/internal/redact"
	"netx/rbac"
	"netx/tools"
)

// AddUser is the arguments of addUser.
type AddUser struct {
	Name     string    `json:"name" required:"true"`
	Role     rbac.Role `json:"role" required:"true" enum:"admin,user"`
	Scopes   []string  `json:"scopes,omitempty"`
	Password string    `json:"password,omitempty" secret:"true"`
}

// UserScopes is the arguments of grantScopes and revokeScopes.
type UserScopes struct {
	Name   string   `json:"name" required:"true"`
	Scopes []string `json:"scopes" required:"true"`
}

// DisableUser is the arguments of disableUser.
type DisableUser struct {
	Name     string `json:"name" required:"true"`
	Disabled bool   `json:"disabled" default:"true"`
}

// SetPassword is the arguments of setPassword.
type SetPassword struct {
	Name     string `json:"name" required:"true"`
	Password string `json:"password" required:"true" secret:"true"`
}

// SetRole is the arguments of setRole.
type SetRole struct {
	Name string    `json:"name" required:"true"`
	Role rbac.Role `json:"role" required:"true" enum:"admin,user"`
}

// ChangePassword is the arguments of changePassword, by which users set their own.
type ChangePassword struct {
	Old      string `json:"old" secret:"true"`
	Password string `json:"password" required:"true" secret:"true"`
}

// Link signs a user in to the console, once.
type Link struct {
	URL redact.Issued `json:"url"`
}

func usersSpec(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.UsersAdmin} }

func (g Group) userTools() []*tools.Tool {
	changeScopes := func(name string, change func(context.Context, string, rbac.Scopes) (identity.User, error)) *tools.Tool {
		return tools.Define(usersSpec(name), func(ctx context.Context, _ *tools.Call, in UserScopes) (identity.User, error) {
			scopes, err := rbac.Parse(in.Scopes...)
			if err != nil {
				return identity.User{}, err
			}
			return change(ctx, in.Name, scopes)
		})
	}
	return []*tools.Tool{
		tools.Define(usersSpec("listUsers"), func(ctx context.Context, _ *tools.Call, _ none) (List[identity.User], error) {
			return list(g.Identity.Users(ctx))
		}),
		tools.Define(usersSpec("addUser"), func(ctx context.Context, _ *tools.Call, in AddUser) (identity.User, error) {
			scopes, err := rbac.Parse(in.Scopes...)
			if err != nil {
				return identity.User{}, err
			}
			return g.Identity.AddUser(ctx, in.Name, in.Role, scopes, in.Password)
		}),
		changeScopes("grantScopes", g.Identity.Grant),
		changeScopes("revokeScopes", g.Identity.Revoke),
		tools.Define(usersSpec("disableUser"), func(ctx context.Context, _ *tools.Call, in DisableUser) (identity.User, error) {
			return g.Identity.SetDisabled(ctx, in.Name, in.Disabled)
		}),
		tools.Define(usersSpec("setRole"), func(ctx context.Context, _ *tools.Call, in SetRole) (identity.User, error) {
			return g.Identity.SetRole(ctx, in.Name, in.Role)
		}),
		tools.Define(usersSpec("createSignInLink"), func(ctx context.Context, _ *tools.Call, in Whose) (Link, error) {
			url, err := g.Identity.LinkURL(ctx, in.User)
			return Link{redact.Issued(url)}, err
		}),
		tools.Define(tools.Spec{Name: "getAccount"}, func(ctx context.Context, call *tools.Call, _ none) (identity.User, error) {
			return g.Identity.User(ctx, call.Caller.User)
		}),
		tools.Define(tools.Spec{Name: "changePassword"}, func(ctx context.Context, call *tools.Call, in ChangePassword) (identity.User, error) {
			return g.Identity.ChangePassword(ctx, call.Caller.User, in.Old, in.Password, call.Remote)
		}),
		tools.Define(usersSpec("setPassword"), func(ctx context.Context, _ *tools.Call, in SetPassword) (identity.User, error) {
			return g.Identity.SetPassword(ctx, in.Name, in.Password)
		}),
	}
}
