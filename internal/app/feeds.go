package app

import "context"

type feedParts struct{}

// FeedSettings are flags of `netx serve`.
type FeedSettings struct{}

func (a *App) openFeeds(context.Context) error { return nil }

func (a *App) serveFeeds(context.Context, *Serving) error { return nil }
