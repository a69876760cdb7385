package app

import "context"

// OAuthSettings are flags of `netx serve`.
type OAuthSettings struct{}

func (a *App) serveOAuth(context.Context, *Serving) error { return nil }
