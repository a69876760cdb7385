package authserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/time/rate"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/oauth"
)

// description is what netx reads of a client's metadata, whether it was posted or fetched.
type description struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	call := s.http.Stranger(r)
	c, err := s.addClient(r, call.Remote)
	s.answer(w, r, call, http.StatusCreated, struct {
		description
		IssuedAt      int64               `json:"client_id_issued_at"`
		Method        oidc.AuthMethod     `json:"token_endpoint_auth_method"`
		GrantTypes    []oidc.GrantType    `json:"grant_types"`
		ResponseTypes []oidc.ResponseType `json:"response_types"`
	}{description{c.ID, c.Name, c.RedirectURIs.V}, time.Now().Unix(), oidc.AuthMethodNone, grantTypes, responseTypes}, err)
}

func (s *Server) addClient(r *http.Request, address string) (oauth.Client, error) {
	s.registrations.ContainsOrAdd(address, rate.NewLimiter(rate.Every(10*time.Second), 30))
	if limit, ok := s.registrations.Get(address); ok && !limit.Allow() {
		return oauth.Client{}, fault.Busy("too_many_requests", "This address has registered too many clients.").Hint("Wait ten seconds.")
	}
	var d description
	if err := json.NewDecoder(r.Body).Decode(&d); err != nil {
		return oauth.Client{}, fault.Invalid("invalid_client_metadata", "The body is not client metadata of up to %d KB.", maxBody>>10).
			Hint("Send JSON with client_name and redirect_uris.")
	}
	return s.store.Register(r.Context(), rand.Text(), d.Name, d.RedirectURIs)
}

// publicOnly is a client that checks each address as it dials, follows no redirect and uses no proxy.
func publicOnly() *http.Client {
	dialer := &net.Dialer{Control: ssrf.New(ssrf.WithAnyPort()).Safe}
	return &http.Client{
		Timeout:       5 * time.Second,
		Transport:     &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxBody},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// offersDocuments is whether clients are told that they may name themselves by a URL. Many management networks
// have no way out, so one failed fetch withdraws the offer for a day.
func (s *Server) offersDocuments() bool {
	return s.ClientDocuments && db.Now() > db.Time(s.offlineUntil.Load())
}

// client finds the client of an authorization request. One whose id is a URL is read from there afresh.
func (s *Server) client(ctx context.Context, id string) (oauth.Client, error) {
	u, err := url.Parse(id)
	if err != nil || u.Scheme != "https" || !s.ClientDocuments {
		return s.store.Client(ctx, id)
	}
	unfit := fault.Invalid("invalid_client", "The app's id doesn't lead to a description of it.").Hint("Tell the app's maker.")
	if len(id) > 1000 || u.User != nil || len(u.Path) < 2 || strings.Contains(id, "#") || strings.Contains(u.Path+"/", "/../") {
		return oauth.Client{}, unfit
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return oauth.Client{}, unfit
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.documents.Do(request)
	if err != nil {
		s.offlineUntil.Store(int64(db.Now().Add(24 * time.Hour)))
		failure := fault.Failed("invalid_client", "netx can't fetch the app's description from %s.", u.Host)
		if errors.Is(err, ssrf.ErrProhibitedIP) {
			failure = fault.Invalid("invalid_client", "The app's description is at a private address, from which netx fetches nothing.")
		}
		return oauth.Client{}, failure.Hint("Connect again from the app. netx now asks apps to register themselves, which needs no Internet.")
	}
	defer response.Body.Close()
	var d description
	if json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(&d) != nil || response.StatusCode != http.StatusOK || d.ID != id {
		return oauth.Client{}, unfit
	}
	return s.store.Register(ctx, id, d.Name, d.RedirectURIs)
}
