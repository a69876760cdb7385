package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"netx/internal/fault"
)

// replyWriter turns the SDK's plain-text refusals into JSON-RPC errors, which clients can show.
type replyWriter struct {
	http.ResponseWriter
	request []byte
	status  int
	plain   bool
	copy    *bytes.Buffer // if not nil, also gets the reply
}

func (w *replyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *replyWriter) WriteHeader(status int) {
	w.status = status
	if w.plain = status >= http.StatusBadRequest && strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain"); !w.plain {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *replyWriter) Write(text []byte) (int, error) {
	if w.copy != nil {
		w.copy.Write(text)
	}
	if !w.plain {
		return w.ResponseWriter.Write(text)
	}
	status, id := w.status, json.RawMessage("null")
	failure := jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: strings.TrimSpace(string(text))}
	if !json.Valid(w.request) {
		if status == http.StatusBadRequest {
			failure.Code = jsonrpc.CodeParseError
		}
	} else if given := gjson.GetBytes(w.request, "id"); given.Type == gjson.Number || given.Type == gjson.String {
		if id = json.RawMessage(given.Raw); strings.HasPrefix(failure.Message, "JSON RPC not handled") {
			// Clients probe for methods, and take a failed HTTP request for a broken connection.
			status, failure.Code = http.StatusOK, jsonrpc.CodeMethodNotFound
		}
	}
	WriteJSON(w.ResponseWriter, status, struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, failure})
	return len(text), nil
}

func unreadable(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return err
	}
	return fault.Invalid("request_incomplete", "The request didn't arrive whole in time.").Hint("Send it again.")
}
