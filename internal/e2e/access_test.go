package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

func TestAccess(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		version := map[string]string{"show version": "Version 15\n"}
		routers := n.Routers(sim.Router{Name: "north-1", Platform: "cisco_ios", Area: "north", Outputs: version},
			sim.Router{Name: "south-1", Platform: "cisco_ios", Area: "south", Outputs: version})
		s := n.Serve()
		status := func(token string) int { return s.Client("/mcp", token).RPC("ping", nil).Status }
		await := func(token string, want int) {
			t.Helper()
			netxtest.Eventually(t, http.StatusText(want), func() bool { return status(token) == want })
		}
		login := func(name, password string) netxtest.Response {
			return s.Client("/api/auth/login", "").Send("POST", `{"username":"`+name+`","password":"`+password+`"}`)
		}
		const exec = `{"ne_id":"north-1","commands":["show version"]}`

		for token, detail := range map[string]string{"": "missing_bearer_token", "netx_guess": "invalid_token"} {
			got := s.Client("/mcp", token).RPC("tools/list", nil)
			wantEqual(t, "status", got.Status, http.StatusUnauthorized)
			wantText(t, got.Body, `"error":"unauthorized","detail":"`+detail)
			wantText(t, got.Header.Get("WWW-Authenticate"), "Bearer ")
		}
		if info, err := os.Stat(filepath.Join(n.DataDir, "auth", "mcp_token")); err != nil || info.Mode().Perm() != 0o600 {
			t.Error(info, err)
		}

		// A caller holds what both the key and its user hold, on every call.
		n.Pipe("correct horse 9\n", "user", "add", "Ana", "--role", "user", "--password-stdin")
		key := strings.TrimSpace(n.Run("token", "create", "--name", "laptop", "--user", "ana", "--scopes", "ne:read,ne:exec", "--selector", "area=north"))
		await(key, http.StatusOK)
		ana := s.Client("/mcp", key)
		canExec := func() bool { return slices.Contains(ana.Tools(), "execManagedNe") }
		wantEqual(t, "listed before the grant", canExec(), false)
		ana.Fail("insufficient_scope:ne:exec", "execManagedNe", exec)
		skill, _ := ana.Try("getNetxSkill", `{"name":"netx-ops"}`)
		wantText(t, skill, "`execManagedNe` needs the scope ne:exec")
		n.Run("user", "grant", "ana", "ne:exec")
		netxtest.Eventually(t, "the grant", canExec)
		wantText(t, ana.Call("execManagedNe", exec).Raw, "Version 15")
		ana.Fail("device_not_permitted", "execManagedNe", `{"ne_id":"south-1","commands":["show version"]}`)
		wantEqual(t, "* within the key's selector", ana.Call("execManagedNe", `{"selector":"*","commands":["show version"]}`).Get("data.summary.total").Int(), 1)
		wantEqual(t, "logins beyond the selector", routers["south-1"].Connections(), 0)

		// A job is its caller's.
		job := `{"job_id":"` + ana.Call("execManagedNe", `{"ne_id":"north-1","commands":["show version"],"async":true}`).Get("job_id").Str + `","wait_sec":45}`
		s.Client("/mcp", s.Token).Fail("job_not_found", "getNeExecJob", job)
		wantText(t, ana.Call("getNeExecJob", job).Raw, "Version 15", `"terminal":true`)

		jwt := login("ANA", "correct horse 9").Get("access_token").Str
		wantEqual(t, "a login token", status(jwt), http.StatusOK)
		wantEqual(t, "a login token on the workspace", s.Client("/mcp/workspace", jwt).RPC("ping", nil).Status, http.StatusUnauthorized)
		wantEqual(t, "a key on the OAuth-only path", s.Client("/mcp/server", key).RPC("ping", nil).Status, http.StatusUnauthorized)
		wantEqual(t, "an admin with no password", login("admin", "").Status, http.StatusUnauthorized)
		n.Run("user", "disable", "ana")
		await(key, http.StatusUnauthorized)
		n.Run("user", "enable", "ana")
		await(key, http.StatusOK)
		wantEqual(t, "a login from before", status(jwt), http.StatusUnauthorized)
		n.Run("token", "revoke", "laptop")
		await(key, http.StatusUnauthorized)
		wantText(t, n.Run("token", "list"), `"status":"revoked"`, `!"last_used_at":null`, "!"+key)

		wantEqual(t, "with a wrong secret", s.Client("/mcp", s.Token).Fail("command_not_allowed_prefix", "execManagedNe",
			`{"ne_id":"north-1","commands":["username x password 0 typed-Secret-1"]}`).Get("ok").Bool(), false)
		s.Stop()
		log := n.Run("audit", "--limit", "10000")
		wantText(t, log, `"outcome":"missing_bearer_token"`, `"outcome":"insufficient_scope"`, `"credential":"key:laptop"`, `"action":"tools/list"`,
			`"action":"command","tool":"execManagedNe","device":"north-1","arguments":"show version","outcome":"ok"`)
		stored, _ := filepath.Glob(filepath.Join(n.DataDir, "netx.db*"))
		for _, file := range stored {
			text, _ := os.ReadFile(file)
			log += string(text)
		}
		for _, secret := range []string{key, s.Token, jwt, "correct horse 9", "sim-Pass-7731", "typed-Secret-1"} {
			wantEqual(t, secret+" is kept or logged", strings.Contains(log+s.Output(), secret), false)
		}
	})
}

func TestGuessingIsThrottled(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Pipe("correct horse 9", "user", "add", "ana", "--password-stdin")
	n.Env = append(n.Env, "NETX_AUTH_MCP_TOKEN_FILE="+n.Write("mine", "\uFEFFthe-operators-own-token\r\n"))
	s := n.Serve()
	wantEqual(t, "the operator's token", s.Client("/mcp", "the-operators-own-token").RPC("ping", nil).Status, http.StatusOK)
	c := s.Client("/api/auth/login", "")
	for range 5 {
		wantEqual(t, "a guess", c.Send("POST", `{"username":"ana","password":"guess"}`).Status, http.StatusUnauthorized)
	}
	wantEqual(t, "the sixth try", c.Send("POST", `{"username":"ana","password":"correct horse 9"}`).Status, http.StatusTooManyRequests)

	stranger := s.Client("/mcp", "guess")
	for range 600 {
		stranger.RPC("ping", nil)
	}
	netxtest.Eventually(t, "the flood to be summed up", func() bool { return n.JSON("audit", "--action", "flood").Get("items.#").Int() > 0 })
}

func TestWorkspaceSessions(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		n.Run("user", "add", "ana")
		own, other := n.Key("mcp:write", "--user", "ana"), n.Key("mcp:write")
		s, replica := n.Serve(), n.Serve()
		stranger := s.Client("/mcp/workspace", "")
		hello := stranger.RPC("initialize", initializeParams)
		wantText(t, hello.Body, `"serverInfo"`, "!netx-workspace")
		wantEqual(t, "a listing with no token", stranger.RPC("tools/list", nil).Status, http.StatusUnauthorized)
		wantText(t, stranger.Send("POST", `{"jsonrpc":"2.0","id":1,"method":"initialize","method":"tools/list"}`).Body, `!"tools"`)
		in := func(s *netxtest.Server, token, session string) *netxtest.Client {
			c := s.Client("/mcp/workspace", token)
			c.Header.Set("Mcp-Session-Id", session)
			c.Header.Del("Accept")
			return c
		}
		id := hello.Header.Get("Mcp-Session-Id")
		wantEqual(t, "its first user", in(s, own, id).RPC("ping", nil).Status, http.StatusOK)
		wantEqual(t, "on a replica", in(replica, own, id).RPC("resources/templates/list", nil).Status, http.StatusOK)
		wantEqual(t, "another user", in(s, other, id).RPC("ping", nil).Status, http.StatusNotFound)
		wantEqual(t, "ended by another user", in(s, other, id).Send("DELETE", "").Status, http.StatusNotFound)
		wantEqual(t, "a made-up id", in(s, own, "1"+id).RPC("ping", nil).Status, http.StatusNotFound)
		wantEqual(t, "no session", in(s, own, "").RPC("ping", nil).Status, http.StatusOK)
		wantEqual(t, "ending it", in(s, own, id).Send("DELETE", "").Status, http.StatusNoContent)
		wantEqual(t, "afterwards", in(replica, own, id).RPC("ping", nil).Status, http.StatusNotFound)

		id = in(s, own, "").RPC("initialize", initializeParams).Header.Get("Mcp-Session-Id")
		if _, err := dbtest.Open(t, n.DataDir, databaseURL).Exec(t.Context(), `UPDATE mcp_sessions SET used_at = used_at - 3601000`); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "after an idle hour", in(s, own, id).RPC("ping", nil).Status, http.StatusNotFound)
	})
}

func TestNearNamesNeedTheScopeToReadDevices(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Run("import", "devices", n.Write("d.csv", "name,host,platform,username,password\ncore-1,192.0.2.1,frr,u,p\n"))
	s := n.Serve()
	for scopes, want := range map[string]string{"config:read": "!core-1", "config:read,ne:read": "core-1"} {
		wantText(t, s.Client("/mcp?groups=insight", n.Key(scopes)).Fail("managed_ne_not_found", "diffConfig", `{"selector":"core-2"}`).Raw, want)
	}
}
