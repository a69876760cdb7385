package authserver

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/oauth"
	"netx/internal/vault"
)

func newStore(t *testing.T) *oauth.Store {
	dir := t.TempDir()
	d := dbtest.Open(t, dir, "")
	v, err := vault.Open(t.Context(), d, filepath.Join(dir, "key"))
	if err != nil {
		t.Fatal(err)
	}
	users, err := identity.Open(t.Context(), d, v, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return oauth.New(d, v, users)
}

// The publisher is on loopback, so this test alone gives the server a transport that will go there.
func TestAClientIsReadFromItsOwnURL(t *testing.T) {
	publisher := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, padding := "https://"+r.Host+r.URL.Path, ""
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/app", http.StatusFound)
			return
		case "/impostor":
			id = "https://" + r.Host + "/app"
		case "/huge":
			padding = strings.Repeat(" ", maxBody)
		}
		fmt.Fprintf(w, `{%s"client_id":%q,"client_name":"An\u202e  app","redirect_uris":["http://localhost/callback"]}`, padding, id)
	}))
	defer publisher.Close()
	s := &Server{Settings: Settings{ClientDocuments: true}, store: newStore(t), documents: publicOnly()}
	s.documents.Transport = publisher.Client().Transport
	if c, err := s.client(t.Context(), publisher.URL+"/app"); err != nil || c.Name != "An app" || len(c.RedirectURIs.V) != 1 {
		t.Errorf("got %v, %v", c, err)
	}
	if _, err := s.store.Client(t.Context(), publisher.URL+"/app"); err != nil {
		t.Errorf("the token endpoint wouldn't know it: %v", err)
	}
	for _, path := range []string{"/moved", "/impostor", "/huge", "/", "/app#x", "/x/../app"} {
		if _, err := s.client(t.Context(), publisher.URL+path); !fault.Is(err, "invalid_client") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestKeysRotateDailyAndOverlap(t *testing.T) {
	store, now := newStore(t), time.Now()
	today, tomorrow := store.Keys(now), store.Keys(now.Add(24*time.Hour))
	if today[0].Private.Equal(tomorrow[0].Private) || !today[0].Private.Equal(tomorrow[1].Private) {
		t.Error("tomorrow must sign with a new key, and still take today's")
	}
	for _, key := range store.Keys(now.Add(48 * time.Hour)) {
		if key.Private.Equal(today[0].Private) {
			t.Error("today's key is still good in two days")
		}
	}
}
