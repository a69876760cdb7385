package server_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"netx/internal/audit"
	"netx/internal/db/dbtest"
	"netx/internal/identity"
	"netx/internal/vault"
	"netx/rbac"
	"netx/server"
	"netx/skills"
	"netx/tools"
	"netx/tools/meta"
)

// Whatever was asked before, the answer must be the one that the SDK gives by itself.
func FuzzCachedListingIsTheSDKs(f *testing.F) {
	dir, log := f.TempDir(), slog.New(slog.DiscardHandler)
	d := dbtest.Open(f, dir, "")
	must := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	keys, err := vault.Open(f.Context(), d, filepath.Join(dir, "key"))
	must(err)
	users, err := identity.Open(f.Context(), d, keys, log)
	must(err)
	must(os.WriteFile(filepath.Join(dir, "token"), []byte("token"), 0o600))
	must(users.UseBootstrapFile(filepath.Join(dir, "token"), rbac.All))
	pipeline := &tools.Pipeline{Catalog: tools.NewCatalog(skills.Open(dir, tools.SkillDirs, log)), Audit: audit.New(d, log), Log: log}
	pipeline.Catalog.Add(meta.GetSkill(pipeline.Catalog))
	f.Cleanup(pipeline.Audit.Flush)

	const modern = `,"params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	for _, rest := range []string{`}`, `,"id":1}`, `,"\u0069d":1}`, `,"params":{"cursor":"x"}}`, `,"method":"ping"}`, modern, `}x`} {
		for _, id := range []string{`2`, `"a-b"`, `1.0`, `null`, `"<"`, `9007199254740993`} {
			f.Add(`{"jsonrpc":"2.0","method":"tools/list","id":`, id, rest, rest == modern, id == `2`)
		}
	}
	f.Fuzz(func(t *testing.T, before, id, after string, firstModern, secondModern bool) {
		ask := func(s *server.Server, id string, modern bool) (int, string) {
			r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(before+id+after))
			r.Header.Set("Authorization", "Bearer token")
			r.Header.Set("Content-Type", "application/json")
			if modern {
				r.Header.Set("Mcp-Protocol-Version", "2026-07-28")
				r.Header.Set("Mcp-Method", "tools/list")
			}
			w := httptest.NewRecorder()
			s.ServeHTTP(w, r)
			return w.Code, w.Body.String()
		}
		if strings.HasPrefix(strings.TrimSpace(before+id+after), "[") {
			return // a batch is answered in any order
		}
		options := server.Options{Pipeline: pipeline, Identity: users, Log: log}
		warm := server.New(options)
		ask(warm, "1", firstModern)
		status, body := ask(warm, id, secondModern)
		if wantStatus, want := ask(server.New(options), id, secondModern); status != wantStatus || body != want {
			t.Errorf("got %d %s\nwant %d %s", status, body, wantStatus, want)
		}
	})
}
