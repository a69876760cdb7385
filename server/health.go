package server

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/identity"
	"netx/rbac"
	"netx/tools"
)

// health answers /api/public/mcp-health. Anyone may ask, so it checks at most once a second.
type health struct {
	mu      sync.Mutex
	checked time.Time
	report  healthReport
}

type healthReport struct {
	OK     bool              `json:"ok"`
	Checks map[string]string `json:"checks"` // ok or failed
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	h := &s.health
	h.mu.Lock()
	if time.Since(h.checked) > time.Second {
		h.report, h.checked = s.checkHealth(), time.Now()
	}
	report := h.report
	h.mu.Unlock()
	status := http.StatusOK
	if !report.OK {
		status = http.StatusServiceUnavailable
	}
	WriteJSON(w, status, report)
}

func (s *Server) checkHealth() healthReport {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	call := &tools.Call{Caller: identity.Caller{Scopes: rbac.All}, Groups: tools.AllGroups | tools.Meta, Lang: s.Lang}
	report := healthReport{OK: true, Checks: map[string]string{}}
	for name, err := range map[string]error{
		"definition": s.checkDefinition(call),
		"transport":  s.checkTransport(ctx, call),
		"database":   s.PingDatabase(ctx),
		"auth":       s.Identity.Check(ctx),
	} {
		if report.Checks[name] = "ok"; err != nil {
			report.OK, report.Checks[name] = false, "failed"
			s.Log.Warn("a health check failed", "check", name, "error", err)
		}
	}
	return report
}

// checkDefinition wants what an assistant starts from: tools, and a skill for each group of them.
func (s *Server) checkDefinition(call *tools.Call) error {
	view := s.view(call)
	var untaught tools.Groups
	for _, tool := range view.List(tools.KindTool) {
		untaught |= tool.Group & tools.AllGroups
	}
	for _, skill := range view.Skills() {
		untaught &^= skill.Group
	}
	if untaught != 0 {
		return errors.New("no skill loads for " + untaught.String())
	}
	return nil
}

// checkTransport takes a handshake through the SDK.
func (s *Server) checkTransport(ctx context.Context, call *tools.Call) error {
	ctx = context.WithValue(ctx, exchangeKey{}, &exchange{ctx: ctx, call: call, view: s.view(call), probe: true})
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"health","version":"1"}}}`))
	r.Header["Content-Type"], r.Header["Accept"] = applicationJSON, acceptBoth
	w := httptest.NewRecorder()
	s.json.ServeHTTP(w, r)
	if !gjson.Get(w.Body.String(), "result.capabilities.tools").Exists() {
		return errors.New("initialize was answered with " + w.Body.String())
	}
	return nil
}
