package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"netx/internal/fault"
	"netx/internal/identity"
	"netx/rbac"
	"netx/server"
)

// Serving is a server that is starting. A feature's serve function adds its routes and background work to it.
type Serving struct {
	Config    ServeConfig
	HTTP      *server.Server
	URL       string // with no slash at the end
	TokenFile string
	Demo      *Demo    // nil unless the network is simulated
	Notices   []string // lines for whoever started the server

	ctx   context.Context
	group *errgroup.Group
}

// Go runs work until the server stops, which ends work's context. An error stops the server.
func (s *Serving) Go(work func(context.Context) error) {
	s.group.Go(func() error { return work(s.ctx) })
}

// Grace is how long requests and jobs get to finish when the server stops.
const Grace = 10 * time.Second

// Serve serves until ctx ends. It calls ready once requests are answered.
func (a *App) Serve(ctx context.Context, config ServeConfig, ready func(*Serving)) error {
	if err := config.settle(); err != nil {
		return err
	}
	listener, url, err := a.listen(config)
	if err != nil {
		return err
	}
	defer listener.Close()
	options := server.Options{Pipeline: a.Pipeline, Identity: a.Identity, Log: a.Log, Version: Version(), PingDatabase: a.DB.Ping, Lang: a.Config.Language(),
		PublicURL: config.PublicURL, AllowedHosts: config.AllowedHosts, TrustedProxies: prefixes(config.TrustedProxies)}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &Serving{Config: config, HTTP: server.New(options), URL: url}
	s.group, s.ctx = errgroup.WithContext(ctx)
	for _, serve := range []func(context.Context, *Serving) error{
		a.serveCore, a.serveDemo, a.serveAlarms, a.serveFeeds, a.serveState, a.serveTopology, a.serveCutover,
		a.serveChecks, a.serveWorkspace, a.serveConsole, a.serveOperate,
	} {
		if err := serve(s.ctx, s); err != nil {
			stop()
			return errors.Join(err, s.group.Wait())
		}
	}
	s.Go(func(ctx context.Context) error { return a.serveHTTP(ctx, s.HTTP, listener) })
	ready(s)
	return s.group.Wait()
}

func (a *App) serveCore(_ context.Context, s *Serving) error {
	scopes := identity.BootstrapScopes
	if a.Config.Demo { // it shows every tool, and so must never be the real token
		s.Config.TokenFile, scopes = "", rbac.All&^(rbac.DevicesAdmin|rbac.UsersAdmin)
	}
	s.TokenFile = cmp.Or(s.Config.TokenFile, a.Config.TokenPath())
	s.Go(a.Skills.Watch)
	return a.Identity.UseBootstrapFile(s.TokenFile, scopes)
}

func (a *App) listen(c ServeConfig) (net.Listener, string, error) {
	var secure *tls.Config
	if c.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, "", fault.Invalid("tls_invalid", "The certificate can't be used: %s.", err).Hint("Give --tls-cert and --tls-key as a matching pair of PEM files.")
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return nil, "", fault.Conflict("listen_failed", "netx can't listen: %s.", err).Hint("Stop what holds the address, or choose another with --listen HOST:PORT.")
	}
	addr := listener.Addr().(*net.TCPAddr).AddrPort()
	if !addr.Addr().IsLoopback() && secure == nil && (c.PublicURL == nil || c.PublicURL.Scheme != "https") {
		a.Log.Warn("tokens and passwords will cross the network in clear; use --tls-cert or a reverse proxy", "listen", c.Listen)
	}
	if addr.Addr().IsUnspecified() {
		addr = netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), addr.Port())
	}
	url := "http://" + addr.String()
	if secure != nil {
		listener, url = tls.NewListener(listener, secure), "https://"+addr.String()
	}
	a.Log.Info("listening", "url", url, "version", Version())
	if c.PublicURL != nil {
		url = c.PublicURL.Scheme + "://" + c.PublicURL.Host
	}
	return listener, url, nil
}

func (a *App) serveHTTP(ctx context.Context, handler http.Handler, listener net.Listener) error {
	web := &http.Server{Handler: handler, ErrorLog: slog.NewLogLogger(a.Log.Handler(), slog.LevelDebug), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), Grace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}
