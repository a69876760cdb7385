package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"netx/internal/fault"
)

func knownHosts(o Options) map[string]bool {
	names := append([]string{"localhost"}, o.AllowedHosts...)
	if own, err := os.Hostname(); err == nil {
		names = append(names, own)
	}
	if o.PublicURL != nil {
		names = append(names, o.PublicURL.Host)
	}
	hosts := map[string]bool{}
	for _, name := range names {
		hosts[hostname(name)] = true
	}
	return hosts
}

func hostname(hostPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), "."))
}

// checkHost keeps out a web page that has pointed its own name at this server, or that posts from another site.
// An address can't be rebound, so any address will do as Host.
func (s *Server) checkHost(r *http.Request) error {
	host := hostname(r.Host)
	if _, err := netip.ParseAddr(host); err != nil && !s.hosts[host] {
		return fault.Denied("host_not_allowed", "netx doesn't answer to the name %q.", host).
			Hint("Set NETX_PUBLIC_URL to the URL that clients use, or add the name to NETX_ALLOWED_HOSTS.")
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if u, err := url.Parse(origin); err == nil && u.Host != "" {
		from := hostname(u.Host)
		if addr, _ := netip.ParseAddr(from); from == host || s.hosts[from] || addr.IsLoopback() {
			return nil
		}
	}
	return fault.Denied("origin_not_allowed", "netx takes no requests from pages of %q.", origin).
		Hint("Set NETX_PUBLIC_URL to the URL that clients use, or add the name to NETX_ALLOWED_HOSTS.")
}

// BaseURL is the server's address as the client knows it, with no slash at the end.
func (s *Server) BaseURL(r *http.Request) string {
	switch {
	case s.PublicURL != nil:
		return s.PublicURL.Scheme + "://" + s.PublicURL.Host
	case r.TLS != nil:
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// remote is the client's address: the last one in the chain that isn't a trusted proxy's.
func (s *Server) remote(r *http.Request) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	addr := peer.Addr().Unmap()
	trusted := func(p netip.Prefix) bool { return p.Contains(addr) }
	if slices.ContainsFunc(s.TrustedProxies, trusted) {
		for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
			next, err := netip.ParseAddr(strings.TrimSpace(hop))
			if err != nil {
				break
			}
			if addr = next.Unmap(); !slices.ContainsFunc(s.TrustedProxies, trusted) {
				break
			}
		}
	}
	return addr.String()
}
