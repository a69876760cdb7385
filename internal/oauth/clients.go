package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"netx/internal/db"
	"netx/internal/fault"
)

const (
	maxUnapproved = 1000 // past this, the oldest clients that nobody has approved are forgotten
	maxRedirects  = 10
	maxURI        = 2000
	maxName       = 100
)

// Client is an app. All that it says of itself is unproven, but for where its codes are sent.
type Client struct {
	ID           string            `db:"id"`
	Name         string            `db:"name"`
	RedirectURIs db.JSON[[]string] `db:"redirect_uris"`
}

// Register adds a client, or updates the one with this id.
func (s *Store) Register(ctx context.Context, id, name string, redirects []string) (Client, error) {
	if len(redirects) == 0 || len(redirects) > maxRedirects {
		return Client{}, fault.Invalid("invalid_redirect_uri", "A client takes 1 to %d redirect URIs.", maxRedirects).Hint("List them in redirect_uris.")
	}
	if i := slices.IndexFunc(redirects, func(uri string) bool { return !safeRedirect(uri) }); i >= 0 {
		return Client{}, fault.Invalid("invalid_redirect_uri", "Redirect URI %d can't be used.", i+1).
			Hint("Use https, http on a loopback address, or an app's own scheme, with no user or fragment.")
	}
	// Characters that turn text around or hide it could make a name read as another on the consent page.
	shown := []rune(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	c := Client{id, cmp.Or(string(shown[:min(len(shown), maxName)]), "unnamed"), db.JSON[[]string]{V: redirects}}
	return c, s.db.Tx(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM oauth_clients WHERE approved_at = 0
			AND id NOT IN (SELECT id FROM oauth_clients WHERE approved_at = 0 ORDER BY created_at DESC LIMIT ?)`, maxUnapproved-1)
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO oauth_clients (id, name, redirect_uris, created_at, approved_at) VALUES (?, ?, ?, ?, 0)
				ON CONFLICT (id) DO UPDATE SET name = excluded.name, redirect_uris = excluded.redirect_uris`, c.ID, c.Name, c.RedirectURIs, db.Now())
		}
		return err
	})
}

// browserSchemes are handled by the browser itself, not handed to an app.
var browserSchemes = []string{"", "javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source", "ftp", "ws", "wss"}

func safeRedirect(uri string) bool {
	u, err := url.Parse(uri)
	switch {
	case err != nil, len(uri) > maxURI, u.User != nil, strings.ContainsAny(uri, "#\\ "), u.Opaque != "":
		return false
	case u.Scheme == "http":
		return Loopback(u)
	case u.Scheme == "https":
		return u.Hostname() != ""
	}
	return !slices.Contains(browserSchemes, u.Scheme)
}

// Loopback reports whether a URL leads to the machine that the browser is on.
func Loopback(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname())
	return addr.IsLoopback() || u.Hostname() == "localhost"
}

// Client finds a client.
func (s *Store) Client(ctx context.Context, id string) (c Client, err error) {
	err = s.db.Get(ctx, &c, `SELECT id, name, redirect_uris FROM oauth_clients WHERE id = ?`, id)
	if errors.Is(err, db.ErrNoRows) {
		err = fault.Invalid("invalid_client", "netx doesn't know this app.").Hint("Remove netx from the app and add it again.")
	}
	return c, err
}
