package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"netx/internal/netxtest"
)

const initializeParams = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}`

func TestProtocol(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--public-url", "https://netx.example.com", "--allowed-hosts", "noc.example.net", "--trusted-proxies", "127.0.0.1")

	t.Run("every revision", func(t *testing.T) {
		for _, version := range []string{"2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
			session := officialClient(t, s.URL+"/mcp/", s.Token, version)
			hello := session.InitializeResult()
			wantEqual(t, "revision", hello.ProtocolVersion, version)
			wantEqual(t, "list-changed", hello.Capabilities.Tools.ListChanged, false)
			wantText(t, hello.Instructions, "first call getNetxSkill", "netx-ops: ")
			for range 2 { // the second comes from the cache
				if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) < 6 {
					t.Fatal(listed, err)
				}
			}
			text, _ := officialCall(t, session, "listManagedNe", map[string]any{"page_size": "7"})
			wantText(t, text, `"ok":true`, `"page_size":7`)
		}
	})

	t.Run("groups", func(t *testing.T) {
		bad := s.Client("/mcp?groups=ops,topolgy", s.Token).RPC("tools/list", nil)
		wantEqual(t, "status", bad.Status, http.StatusBadRequest)
		wantText(t, bad.Body, "topolgy", "bizMonitor")
		narrow := s.Client("/mcp?groups=workspace", s.Token)
		wantEqual(t, "tools of a group without its scopes", len(narrow.Tools()), 0)
		narrow.Fail("group_not_selected", "listManagedNe", nil)
		wantText(t, narrow.RPC("initialize", initializeParams).Body, "!getNetxSkill")
		wantEqual(t, "beyond a path's groups", s.Client("/mcp/workspace?groups=ops", n.Key("ne:read")).RPC("tools/list", nil).Status, http.StatusBadRequest)
	})

	t.Run("bad requests get JSON-RPC errors", func(t *testing.T) {
		c := s.Client("/mcp", s.Token)
		wantEqual(t, "malformed", c.Send("POST", `{"jsonrpc":`).Get("error.code").Int(), -32700)
		wantEqual(t, "unknown method", c.RPC("tools/invent", nil).Get("error.code").Int(), -32601)
		wantText(t, c.RPC("tools/call", `{"name":"getManagedNE"}`).Body, "-32602", "Did you mean getManagedNe?")
		wantText(t, c.RPC("tools/call", `{"name":"createKey","arguments":{"name":"x","scopes":["ne:exec"]}}`).Body, "unknown_tool")
		wantText(t, c.Fail("invalid_argument", "listManagedNe", `{"pagesize":3}`).Raw, "pagesize", "page_size")
		wantEqual(t, "too large", c.Send("POST", strings.Repeat(" ", 4<<20+1)).Status, http.StatusRequestEntityTooLarge)
		wantText(t, c.RPC("tools/call", `{"name":"listManagedNe","arguments":{"keyword":`+strings.Repeat("[", 1e6)+strings.Repeat("]", 1e6)+`}}`).Body, `"error"`)
		wantEqual(t, "GET", c.Send("GET", "").Status, http.StatusMethodNotAllowed)
	})

	t.Run("any Accept", func(t *testing.T) {
		for accept, want := range map[string]string{"": "application/json", "application/json": "application/json", "text/event-stream": "text/event-stream"} {
			c := s.Client("/mcp", s.Token)
			c.Header.Set("Accept", accept)
			got := c.RPC("tools/list", nil)
			wantEqual(t, "for "+accept, got.Header.Get("Content-Type"), want)
			wantText(t, got.Body, "execManagedNe")
		}
	})

	t.Run("hosts and origins", func(t *testing.T) {
		for _, c := range []struct {
			host, origin string
			want         int
		}{
			{"netx.example.com", "https://netx.example.com", 200}, {"NOC.example.net:8443", "", 200}, {"localhost:1", "http://localhost:6274", 200},
			{"192.0.2.7:8890", "", 200}, {"[::1]:8890", "", 200},
			{"evil.example", "", 403}, {"evil.example", "http://evil.example", 403}, {"localhost", "https://evil.example", 403},
			{"localhost", "null", 403}, {"localhost", "http://192.0.2.9", 403},
		} {
			client := s.Client("/mcp", s.Token)
			client.Header.Set("Host", c.host)
			client.Header.Set("Origin", c.origin)
			wantEqual(t, c.host+" from "+c.origin, client.RPC("ping", nil).Status, c.want)
		}
	})

	t.Run("the client's address behind a proxy", func(t *testing.T) {
		c := s.Client("/mcp", s.Token)
		c.Header.Set("X-Forwarded-For", "203.0.113.1, 198.51.100.7")
		c.RPC("prompts/list", nil)
		netxtest.Eventually(t, "the audit row", func() bool {
			return n.JSON("audit", "--action", "prompts/list").Get("items.0.address").Str == "198.51.100.7"
		})
	})

	t.Run("Chinese", func(t *testing.T) {
		c := s.Client("/mcp", s.Token)
		wantText(t, c.RPC("tools/list", nil).Body, "!路由器")
		c.Header.Set("Accept-Language", "zh-CN,en;q=0.5")
		wantText(t, c.RPC("tools/list", nil).Body, "路由器", `"ne_id"`)
		wantText(t, c.Fail("invalid_argument", "getManagedNe", nil).Raw, "缺少必填参数")
	})

	t.Run("a restart goes unnoticed", func(t *testing.T) {
		c := s.Client("/mcp", s.Token)
		c.Header.Set("Mcp-Session-Id", "from-before")
		s.Stop()
		n.Serve("--listen", s.Address())
		http.DefaultClient.CloseIdleConnections()
		wantEqual(t, "ok", c.Call("listManagedNe", nil).Get("ok").Bool(), true)
	})
}

func TestTLS(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // for its certificate
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	n := netxtest.New(t, "")
	s := n.Serve("--tls-cert", n.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))),
		"--tls-key", n.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
	response, err := donor.Client().Post(s.URL+"/mcp", "application/json", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	wantEqual(t, "status", response.StatusCode, http.StatusUnauthorized)
	wantEqual(t, "TLS", response.TLS.Version, tls.VersionTLS13)
}

func TestClientSettingsFileWorks(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(netxtest.Root(t), "mcp.all.json"))
	if err != nil {
		t.Fatal(err)
	}
	s := netxtest.New(t, "").Serve()
	servers := gjson.GetBytes(text, "mcpServers").Map()
	for _, name := range []string{"netx", "netx-ops", "netx-topology", "netx-bizmonitor", "netx-insight"} {
		wantEqual(t, name, servers[name].Get("headers.Authorization").Str, "Bearer ${NETX_API_TOKEN}")
		path := strings.TrimPrefix(servers[name].Get("url").Str, "http://127.0.0.1:8890")
		c := s.Client(path, s.Token)
		wantEqual(t, name, c.RPC("tools/list", nil).Status, http.StatusOK)
		wantEqual(t, name+" has ops", slices.Contains(c.Tools(), "execManagedNe"), name != "netx-topology" && name != "netx-bizmonitor")
	}
}
