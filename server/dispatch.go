package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"netx/internal/audit"
	"netx/internal/fault"
	"netx/tools"
)

// message is one JSON-RPC request of an exchange. It ends with the HTTP request, which the SDK's context doesn't.
type message struct {
	context.Context
	exchange *exchange
	call     tools.Call
	claimed  bool // by the pipeline, which audits it
}

type messageKey struct{}

func (m *message) Value(key any) any {
	switch key {
	case messageKey{}:
		return m
	case exchangeKey{}:
		return m.exchange
	}
	return m.Context.Value(key)
}

// claim returns the call, for handing to the pipeline.
func claim(ctx context.Context) *tools.Call {
	m := ctx.Value(messageKey{}).(*message)
	m.claimed = true
	return &m.call
}

// dispatch stands before every method: it recovers, audits, and sends every tool call to the pipeline,
// since the SDK would call a tool that this view hides unknown.
func (s *Server) dispatch(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		if strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, req)
		}
		x, start := exchangeOf(ctx), time.Now()
		x.handled.Store(true)
		m := &message{Context: x.ctx, exchange: x, call: *x.call}
		if named, ok := req.(interface{ ClientInfo() *mcp.Implementation }); ok && named.ClientInfo() != nil {
			m.call.Client = named.ClientInfo().Name + "/" + named.ClientInfo().Version
		}
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			err = s.settle(m, method, req, err, start)
		}()
		if x.call.Caller.UserID == 0 && method != "initialize" { // a body can spell its method twice
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: missingToken}
		}
		switch req := req.(type) {
		case *mcp.CallToolRequest:
			return s.callTool(m, req)
		case *mcp.SubscriptionsListenRequest: // lasts until the SDK ends it
			return next(ctx, method, req)
		}
		return next(m, method, req)
	}
}

// settle audits a message that the pipeline didn't, and returns its error in a form fit to show.
func (s *Server) settle(m *message, method string, req mcp.Request, err error, start time.Time) error {
	entry := audit.Entry{Action: method, Outcome: audit.OK}
	if _, ok := errors.AsType[*jsonrpc.Error](err); ok {
		entry.Outcome = "invalid_request"
	} else if err != nil {
		failure := fault.From(err)
		if entry.Outcome = failure.Code; failure.Code == fault.Internal {
			s.Log.Error("a request failed", "method", method, "error", err)
		}
		err = protocolError(&m.call, failure)
	}
	switch p := req.GetParams().(type) {
	case *mcp.ReadResourceParams:
		if p != nil {
			entry.Tool = p.URI
		}
	case *mcp.GetPromptParams:
		if p != nil {
			entry.Tool = p.Name
		}
	}
	if !m.claimed && !m.exchange.probe {
		s.record(&m.call, entry, start)
	}
	return err
}

func (s *Server) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := claim(ctx)
	result := s.Pipeline.Run(ctx, call, req.Params.Name, req.Params.Arguments)
	if result.Failure != nil && result.Failure.Code == tools.UnknownTool {
		return nil, protocolError(call, result.Failure)
	}
	content := []mcp.Content{&mcp.TextContent{Text: result.Text}}
	if result.Image != nil {
		content = append(content, &mcp.ImageContent{MIMEType: "image/png", Data: result.Image})
	}
	return &mcp.CallToolResult{Content: content, IsError: result.Failure != nil}, nil
}

func protocolError(call *tools.Call, failure *fault.Error) error {
	code := int64(jsonrpc.CodeInvalidParams)
	if failure.Status >= http.StatusInternalServerError {
		code = jsonrpc.CodeInternalError
	}
	return &jsonrpc.Error{Code: code, Message: failure.Code + ": " + call.T(failure.Cause) + " " + call.T(failure.Next)}
}
