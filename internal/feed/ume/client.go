// Package ume follows a ZTE UME: its inventory, its alarms and its topology. It only reads, apart from its own
// login and subscription. There is no vendor specification behind it, so it reads every reply loosely.
package ume

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/redact"
)

// Config says where a UME is and how often to ask it. Its tags make it flags.
type Config struct {
	BaseURL   string `placeholder:"URL" help:"Follow the ZTE UME at this URL."`
	Username  string `help:"The UME's northbound account."`
	Password  string `help:"Its password. Prefer the variable to the flag, which other users can see."`
	VerifyTLS bool   `default:"true" negatable:"" help:"Check the UME's certificate."`
	CAFile    string `placeholder:"FILE" help:"PEM certificates to check it against."`

	InventoryEvery time.Duration `default:"48h" help:"How often to read the UME's inventory."`
	TopologyEvery  time.Duration `default:"24h" help:"How often to read its topology."`
	AlarmsEvery    time.Duration `default:"5m" help:"How often to read all its alarms while there is no live subscription."`

	Paths map[string]string `placeholder:"STEP=PATH" mapsep:"," help:"Other paths for login, renew, inventory, alarms, subscribe, unsubscribe, nodes or links."`
}

var defaultPaths = map[string]string{
	"login":       "/restconf/operations/zte-security:oauth_token",
	"renew":       "/restconf/operations/zte-security:oauth_handshake",
	"inventory":   "/restconf/data/zte-resources-module:network-elements",
	"alarms":      "/restconf/data/zte-alarms:alarms/alarm-list",
	"subscribe":   "/restconf/operations/zte-notifications:establish-subscription",
	"unsubscribe": "/restconf/operations/zte-notifications:delete-subscription",
	"nodes":       "/restconf/data/zte-resources-module:TopoNodes",
	"links":       "/restconf/data/zte-resources-module:TopologicalLinks",
}

const (
	contentType = "application/yang-data+json;charset=UTF-8"
	timeout     = 20 * time.Second
	dumpTimeout = 10 * time.Minute
	maxReply    = 256 << 20
	pageSize    = 1000
	maxPages    = 2000
	// A refused password is tried seldom, so that the account isn't locked.
	refusedRetry = 15 * time.Minute
)

type client struct {
	Config
	http *http.Client

	mu      sync.Mutex
	token   string
	expires time.Time
	life    time.Duration

	refusedAt time.Time // when the account was last refused, and how
	refusedBy error
}

func newClient(c Config) (*client, error) {
	base, err := url.Parse(c.BaseURL)
	if err != nil || base.Host == "" || base.User != nil || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("--ume-base-url must look like https://ume.example.com:18014")
	}
	if c.Username == "" || c.Password == "" {
		return nil, errors.New("--ume-base-url needs NETX_UME_USERNAME and NETX_UME_PASSWORD")
	}
	if min(c.InventoryEvery, c.TopologyEvery, c.AlarmsEvery) <= 0 {
		return nil, errors.New("the --ume-…-every periods must be positive")
	}
	for step, path := range c.Paths {
		if defaultPaths[step] == "" || !strings.HasPrefix(path, "/") {
			return nil, fmt.Errorf("--ume-paths can't take %s=%s: give a step that --help lists, and a path that starts with /", step, path)
		}
	}
	secure := &tls.Config{InsecureSkipVerify: !c.VerifyTLS}
	if c.CAFile != "" {
		pem, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--ume-ca-file: %w", err)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("--ume-ca-file holds no PEM certificate")
		}
	}
	c.BaseURL = strings.TrimRight(c.BaseURL, "/")
	return &client{Config: c, http: &http.Client{
		Transport: &http.Transport{TLSClientConfig: secure, IdleConnTimeout: time.Minute}, // HTTP/1.1, since it has its own TLS settings
		// A redirect would carry the password or the token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// refusal is a reply that is not a success.
type refusal struct {
	step   string
	status int
	body   string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%s: HTTP %d %s", r.step, r.status, strings.ToValidUTF8(r.body[:min(len(r.body), 200)], ""))
}

func refused(err error, statuses ...int) (*refusal, bool) {
	r, ok := errors.AsType[*refusal](err)
	for _, status := range statuses {
		if ok && r.status == status {
			return r, true
		}
	}
	return nil, false
}

func unauthorized(err error) bool {
	_, ok := refused(err, http.StatusUnauthorized, http.StatusForbidden)
	return ok
}

type request struct {
	method, step string
	query        url.Values
	body         any
	timeout      time.Duration
}

type reply struct {
	gjson.Result
	header http.Header
}

// headers keeps the spelling accessToken, which Set would change.
func headers(token string) http.Header {
	h := http.Header{"Content-Type": {contentType}}
	if token != "" {
		h["accessToken"] = []string{token}
	}
	return h
}

func (c *client) send(ctx context.Context, r request, token string) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, timeout))
	defer cancel()
	var body []byte
	if r.body != nil {
		body, _ = json.Marshal(r.body) // maps of strings always encode
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.BaseURL+cmp.Or(c.Paths[r.step], defaultPaths[r.step]), bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	req.Header, req.URL.RawQuery = headers(token), r.query.Encode()
	response, err := c.http.Do(req)
	if err != nil {
		return reply{}, fmt.Errorf("%s: %w", r.step, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	switch {
	case err != nil:
		return reply{}, fmt.Errorf("%s: %w", r.step, err)
	case response.StatusCode/100 != 2:
		return reply{}, c.refusal(r.step, response.StatusCode, string(text), token)
	case r.method == http.MethodGet && len(bytes.TrimSpace(text)) > 0 && !json.Valid(text):
		return reply{}, fmt.Errorf("%s: the reply is not JSON", r.step)
	case !json.Valid(text): // which also bounds nesting
		text = nil
	}
	return reply{gjson.ParseBytes(text), response.Header}, nil
}

// refusal leaves out what a reply may echo of the request, since its text is logged and shown.
func (c *client) refusal(step string, status int, body, token string) error {
	if step == "login" {
		body = ""
	}
	for _, secret := range []string{token, c.Password} {
		if secret != "" {
			body = strings.ReplaceAll(body, secret, redact.Mark)
		}
	}
	return &refusal{step, status, body}
}

// withToken runs use, and once more with a new token if the UME refuses the one that it had.
func (c *client) withToken(ctx context.Context, use func(token string) error) error {
	token, err := c.validToken(ctx, "")
	if err != nil {
		return err
	}
	if err = use(token); !unauthorized(err) {
		return err
	}
	if token, err = c.validToken(ctx, token); err != nil {
		return err
	}
	return use(token)
}

func (c *client) call(ctx context.Context, r request) (got reply, err error) {
	err = c.withToken(ctx, func(token string) error {
		got, err = c.send(ctx, r, token)
		return err
	})
	return got, err
}

// validToken logs in unless there is a live token other than stale.
func (c *client) validToken(ctx context.Context, stale string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token != "" && c.token != stale && time.Until(c.expires) > min(time.Minute, c.life/2) {
		return c.token, nil
	}
	if time.Since(c.refusedAt) < refusedRetry {
		return "", c.refusedBy
	}
	c.token, c.life = "", 1800*time.Second
	login := map[string]map[string]string{"login-info": {"user-name": c.Username, "value": c.Password}}
	got, err := c.send(ctx, request{method: http.MethodPost, step: "login", body: login}, "")
	if err != nil {
		if unauthorized(err) {
			c.refusedAt, c.refusedBy = time.Now(), err
		}
		return "", err
	}
	if c.keep(got); c.token == "" {
		return "", errors.New("login: the reply holds no token")
	}
	return c.token, nil
}

func (c *client) keep(got reply) {
	c.token = cmp.Or(find(got.Result, isScalar, "accesstoken", "token").String(), c.token)
	if seconds := find(got.Result, isScalar, "expires", "expiresin", "ttl").Int(); seconds > 0 {
		c.life = time.Duration(min(seconds, 1e6)) * time.Second
	}
	c.expires = time.Now().Add(c.life)
}

// renew extends a token that is near its end, or else logs in again.
func (c *client) renew(ctx context.Context) error {
	c.mu.Lock()
	if c.token != "" && time.Until(c.expires) < 900*time.Second {
		if got, err := c.send(ctx, request{method: http.MethodPost, step: "renew"}, c.token); err == nil {
			c.keep(got)
		} else {
			c.token = ""
		}
	}
	c.mu.Unlock()
	_, err := c.validToken(ctx, "")
	return err
}

func (c *client) logout(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token != "" {
		_, _ = c.send(ctx, request{method: http.MethodDelete, step: "login"}, c.token) // the token runs out anyway
		c.token = ""
	}
}

// pages hands each page of a list to take. whole says that the UME marked the end, so that what it left out is gone.
func (c *client) pages(ctx context.Context, step string, query url.Values, lists []string, take func([]gjson.Result) error) (whole bool, err error) {
	query.Set("limit", strconv.Itoa(pageSize))
	seen := map[[sha256.Size]byte]bool{}
	for page := range maxPages {
		got, err := c.call(ctx, request{method: http.MethodGet, step: step, query: query})
		if r, ok := refused(err, http.StatusInternalServerError); ok && page > 0 && strings.Contains(strings.ToLower(r.body), "iterator") {
			return false, nil
		} else if err != nil {
			return false, err
		}
		rows, ok := listIn(got.Result, lists...)
		if !ok {
			return false, fmt.Errorf("%s: the reply holds no list", step)
		}
		sum := sha256.Sum256([]byte(got.Raw))
		if seen[sum] {
			return false, nil
		}
		seen[sum] = true
		if err := take(rows); err != nil {
			return false, err
		}
		marker := got.header.Get("marker")
		if whole = strings.EqualFold(got.header.Get("is-end-of-reply"), "true"); whole || marker == "" {
			return whole, nil
		}
		query.Set("marker", marker)
	}
	return false, nil
}
