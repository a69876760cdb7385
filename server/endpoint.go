package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/audit"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/rbac"
	"netx/tools"
)

// Endpoint is the settings of one MCP path.
type Endpoint struct {
	Path    string
	Groups  tools.Groups // without ?groups=
	Reach   tools.Groups // what ?groups= can choose from
	Accepts identity.Kinds
	Scopes  rbac.Scopes // the most that an OAuth client can be given

	skillTool    tools.Groups
	strictAccept bool
	sessions     bool // initialize needs no token, and begins a session
}

// Endpoints are the MCP paths.
var Endpoints = []*Endpoint{
	{Path: "/mcp", Groups: tools.Ops | tools.Topology | tools.BizMonitor, Reach: tools.AllGroups, skillTool: tools.Meta,
		Accepts: identity.BootstrapToken | identity.APIKey | identity.LoginToken | identity.OAuthToken,
		Scopes:  rbac.All &^ (rbac.DevicesAdmin | rbac.UsersAdmin)},
	{Path: "/mcp/server", Groups: tools.Automation, Reach: tools.Automation, Accepts: identity.OAuthToken, strictAccept: true,
		Scopes: rbac.ScriptsRead | rbac.FindingsRead | rbac.ComplianceRead},
	{Path: "/mcp/workspace", Groups: tools.Workspace, Reach: tools.Workspace, skillTool: tools.Meta,
		Accepts: identity.APIKey | identity.OAuthToken, sessions: true,
		Scopes: rbac.WorkspaceRead | rbac.WorkspaceWrite | rbac.AlarmsRead | rbac.DevicesRead | rbac.CutoversRead | rbac.FindingsRead | rbac.OpsWrite},
}

// EndpointAt returns the endpoint with this path, or nil.
func EndpointAt(path string) *Endpoint {
	for _, e := range Endpoints {
		if e.Path == strings.TrimSuffix(path, "/") {
			return e
		}
	}
	return nil
}

func (e *Endpoint) choose(r *http.Request) (tools.Groups, error) {
	if r.URL.RawQuery == "" {
		return e.Groups | e.skillTool, nil
	}
	// A semicolon would make net/url drop the pair, and with it the narrowing.
	r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, ";", ",")
	chosen, err := tools.ParseGroups(strings.Join(r.URL.Query()["groups"], ","))
	switch {
	case err != nil:
		return 0, err
	case chosen == 0:
		chosen = e.Groups
	case chosen != tools.AllGroups && chosen&^e.Reach != 0:
		return 0, fault.Invalid("unknown_group", "%s serves only the group %s.", e.Path, e.Reach).Hint("Use /mcp for the others.")
	}
	return chosen&e.Reach | e.skillTool, nil
}

const (
	maxBody         = 4 << 20
	maxStrangerBody = 64 << 10
	maxBatch        = 32 // the SDK runs a batch's requests at once, and holds every answer until the last
	sessionHeader   = "Mcp-Session-Id"
)

// exchange is one HTTP request on its way through the SDK.
type exchange struct {
	ctx     context.Context
	call    *tools.Call
	view    *view
	handled atomic.Bool // a method's handler was reached, and audited it
	probe   bool        // netx's own health check, which isn't audited
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request, e *Endpoint) {
	call, start := s.Stranger(r), time.Now()
	body, err := s.admit(w, r, call, e)
	if err != nil {
		s.Refuse(w, r, call, err)
		return
	}
	if e.sessions && r.Method == http.MethodDelete {
		s.Record(call, r.Method+" "+r.URL.Path, audit.OK)
		w.WriteHeader(http.StatusNoContent)
		return
	}
	x := &exchange{ctx: r.Context(), call: call, view: s.view(call)}
	sdk, method := s.json, gjson.GetBytes(body, "method").Str
	if asJSON, asEvents := accepts(r); asEvents && !asJSON {
		sdk = s.sse
	}
	reply := &replyWriter{ResponseWriter: w, request: body}
	key, id, cacheable := listingKey(r, method, body)
	if cacheable = cacheable && sdk == s.json; cacheable {
		if x.view.answerListing(w, key, id) {
			s.record(call, audit.Entry{Action: method, Outcome: audit.OK}, start)
			return
		}
		reply.copy = &bytes.Buffer{}
	}
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header["Accept"] = acceptBoth // the SDK insists on both, though it answers with one
	sdk.ServeHTTP(reply, r)
	if cacheable && reply.status < http.StatusMultipleChoices {
		x.view.keepListing(key, id, body, reply.copy.Bytes())
	}
	if !x.handled.Load() {
		entry := audit.Entry{Action: method, Outcome: audit.OK}
		if method == "" {
			entry.Action = r.Method + " " + r.URL.Path
		}
		if reply.status >= http.StatusBadRequest || reply.status != http.StatusAccepted && !strings.HasPrefix(method, "notifications/") {
			entry.Outcome = "invalid_request"
		}
		s.record(call, entry, start)
	}
}

var acceptBoth = []string{"application/json, text/event-stream"}

func accepts(r *http.Request) (asJSON, asEvents bool) {
	header := strings.ToLower(strings.Join(r.Header["Accept"], ","))
	return strings.Contains(header, "application/json"), strings.Contains(header, "text/event-stream")
}

// admit does all that comes before the protocol: token, groups, size and session. It returns the body.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, call *tools.Call, e *Endpoint) (body []byte, err error) {
	refusal, limit := s.authenticate(r, call, e), int64(maxBody)
	if refusal != nil {
		if limit = maxStrangerBody; !e.sessions || !fault.Is(refusal, missingToken) {
			return nil, refusal
		}
	}
	if call.Groups, err = e.choose(r); err != nil {
		return nil, err
	}
	if asJSON, asEvents := accepts(r); e.strictAccept && r.Method == http.MethodPost && (!asJSON || !asEvents) {
		unacceptable := fault.Invalid("not_acceptable", "The client must accept both JSON and event streams.").Hint("Send Accept: %s.", acceptBoth[0])
		unacceptable.Status = http.StatusNotAcceptable
		return nil, unacceptable
	}
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	if body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit)); err != nil {
		return nil, unreadable(err)
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) && gjson.GetBytes(body, "#").Int() > maxBatch {
		return nil, fault.Invalid("batch_too_large", "The batch has over %d requests.", maxBatch).Hint("Send less at once.")
	}
	if !e.sessions {
		return body, nil
	}
	switch method, id := gjson.GetBytes(body, "method").Str, r.Header.Get(sessionHeader); {
	case r.Method == http.MethodPost && method == "initialize":
		id = s.Identity.NewSession()
		if w.Header().Set(sessionHeader, id); refusal == nil {
			err = s.Identity.UseSession(r.Context(), id, call.Caller)
		}
	case refusal != nil && r.Method == http.MethodPost && method == "notifications/initialized":
	case refusal != nil:
		err = refusal
	case r.Method == http.MethodDelete:
		err = s.Identity.EndSession(r.Context(), id, call.Caller)
	case id != "":
		err = s.Identity.UseSession(r.Context(), id, call.Caller)
	}
	return body, err
}
