package netbox

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"netx/internal/fault"
)

const (
	pageSize     = 1000 // NetBox's default MAX_PAGE_SIZE; it may give fewer
	maxPageBytes = 64 << 20
	maxObjects   = 2_000_000
)

type client struct {
	api           *url.URL
	authorization string
	http          http.Client
}

func newClient(address, token string) (*client, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.User != nil || base.RawQuery != "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fault.Invalid("invalid_argument", "That is not the address of a NetBox.").Hint("Give its home page, such as https://netbox.example.net.")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/api") + "/api"
	scheme := "Token "
	if token = strings.TrimSpace(token); strings.HasPrefix(token, "nbt_") { // NetBox 4.5's form
		scheme = "Bearer "
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the token goes nowhere else
	return &client{base, scheme + token, http.Client{Timeout: 2 * time.Minute, CheckRedirect: stay}}, nil
}

type page[T any] struct {
	Count   *int `json:"count"`
	Results []T  `json:"results"`
}

// list reads every page. It counts offsets itself, since behind a proxy NetBox's links often name the wrong host.
func list[T any](ctx context.Context, c *client, path string, query url.Values) ([]T, error) {
	query.Set("limit", strconv.Itoa(pageSize))
	query.Set("ordering", "id")
	var all []T
	for total := -1; total != len(all); {
		query.Set("offset", strconv.Itoa(len(all)))
		var p page[T]
		if err := c.get(ctx, path, query, &p); err != nil {
			return nil, err
		}
		if p.Count == nil || *p.Count < 0 {
			return nil, c.notNetBox()
		}
		if *p.Count > maxObjects {
			return nil, fault.Invalid("netbox_too_large", "NetBox lists over %d objects at %s.", maxObjects, path).Hint("Narrow it with --filter, or use a token that sees less.")
		}
		all = append(all, p.Results...)
		if total >= 0 && *p.Count != total || len(all) > *p.Count || len(p.Results) == 0 && len(all) < *p.Count {
			return nil, fault.Failed("netbox_changed", "NetBox's data changed while it was being read. Nothing was imported.").Hint("Run the import again.")
		}
		total = *p.Count
	}
	return all, nil
}

func (c *client) notNetBox() error {
	return fault.Failed("netbox_failed", "%s doesn't answer as NetBox's API does.", c.api.String()).Hint("Give its home page, such as https://netbox.example.net.")
}

func (c *client) get(ctx context.Context, path string, query url.Values, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.api.JoinPath(path).String()+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {c.authorization}, "Accept": {"application/json"}}
	response, err := c.http.Do(request)
	if err != nil {
		return fault.Failed("netbox_failed", "NetBox can't be reached: %s.", errors.Unwrap(err).Error()).
			Hint("Check the address. For a private certificate authority, set SSL_CERT_FILE.")
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault.Denied("netbox_denied", "NetBox refused the token for %s.", path).Hint("Set NETX_NETBOX_TOKEN to a token that may view devices and interfaces.")
	case status == http.StatusBadRequest:
		detail, _ := io.ReadAll(io.LimitReader(response.Body, 300))
		return fault.Invalid("netbox_failed", "NetBox refused the request: %q.", string(detail)).Hint("Write --filter as in NetBox's own addresses, such as site=ams1&role=core.")
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return fault.Failed("netbox_failed", "NetBox answered with status %d. Nothing was imported.", status).Hint("Run the import again.")
	case status != http.StatusOK, json.NewDecoder(io.LimitReader(response.Body, maxPageBytes)).Decode(into) != nil:
		return c.notNetBox()
	}
	return nil
}
