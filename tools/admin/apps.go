package admin

import (
	"context"

	"netx/internal/oauth"
	"netx/tools"
)

// AppID is the arguments and the result of revokeApp.
type AppID struct {
	ID string `json:"id" required:"true"`
}

func (g Group) appTools() []*tools.Tool {
	return []*tools.Tool{
		forUser("listApps", func(in Whose) string { return in.User }, func(ctx context.Context, user string, _ Whose) (List[oauth.Grant], error) {
			return list(g.OAuth.Grants(ctx, user))
		}),
		forUser("revokeApp", func(AppID) string { return "" }, func(ctx context.Context, user string, in AppID) (AppID, error) {
			return in, g.OAuth.Revoke(ctx, in.ID, user)
		}),
	}
}
