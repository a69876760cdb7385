package app

import (
	"context"
	"time"

	"netx/i18n"
	"netx/server/authserver"
	"netx/server/console"
)

// ConsoleSettings are flags of `netx serve`.
type ConsoleSettings struct {
	OAuth    authserver.Settings      `embed:"" group:"Sign-in"`
	Provider console.ProviderSettings `embed:"" prefix:"oidc-" group:"Sign-in"`
}

func (a *App) serveConsole(ctx context.Context, s *Serving) error {
	auth, err := authserver.Mount(s.HTTP, a.OAuth, s.Config.OAuth)
	if err != nil {
		return err
	}
	a.Schedule.Every("oauth-retention", time.Hour, a.OAuth.Prune)
	if err := console.Mount(s.HTTP, console.Options{Auth: auth, Provider: s.Config.Provider, Demo: a.Config.Demo}); err != nil {
		return err
	}
	if err := a.Identity.SetConsoleURL(ctx, s.URL); err != nil {
		return err
	}
	notice := i18n.M("The console is at %s; `netx user link` prints a link that signs you in.", s.URL)
	if a.Config.Demo { // a real server's output goes to logs, where a link must not
		link, err := a.Identity.LinkURL(ctx, "")
		if err != nil {
			return err
		}
		notice = i18n.M("Sign in to the console, once, at %s", link)
	}
	s.Notices = append(s.Notices, notice.In(a.Config.Language()))
	return nil
}
