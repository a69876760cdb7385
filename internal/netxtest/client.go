package netxtest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Client speaks JSON-RPC to an MCP path with no SDK, so that a test sees the wire.
type Client struct {
	URL    string
	Header http.Header

	t testing.TB
}

// Client returns a client of a path, such as /mcp?groups=all.
func (s *Server) Client(path, token string) *Client { return NewClient(s.t, s.URL+path, token) }

// NewClient returns a client of any URL. It sends no token if token is empty.
func NewClient(t testing.TB, url, token string) *Client {
	c := &Client{URL: url, t: t, Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}}
	if token != "" {
		c.Header.Set("Authorization", "Bearer "+token)
	}
	return c
}

// Response is an HTTP answer.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Get returns a field of the body.
func (r Response) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Send makes one HTTP request.
func (c *Client) Send(method, body string) Response {
	c.t.Helper()
	request, err := http.NewRequest(method, c.URL, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header, request.Host = c.Header.Clone(), c.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return Response{response.StatusCode, response.Header, string(text)}
}

// RPC sends one request. params is JSON in a string, or a value to encode.
func (c *Client) RPC(method string, params any) Response {
	c.t.Helper()
	return c.Send(http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+c.encode(params)+`}`)
}

func (c *Client) encode(value any) string {
	if text, ok := value.(string); ok {
		return text
	} else if value == nil {
		return "{}"
	}
	text, err := json.Marshal(value)
	if err != nil {
		c.t.Fatal(err)
	}
	return string(text)
}

// Try calls a tool that may fail, and returns its text.
func (c *Client) Try(tool string, arguments any) (text string, failed bool) {
	c.t.Helper()
	response := c.RPC("tools/call", `{"name":"`+tool+`","arguments":`+c.encode(arguments)+`}`)
	result := response.Get("result")
	if !result.Exists() {
		c.t.Fatalf("%s: HTTP %d: %s", tool, response.Status, response.Body)
	}
	return result.Get("content.0.text").Str, result.Get("isError").Bool()
}

// Call calls a tool that must succeed, and returns its JSON.
func (c *Client) Call(tool string, arguments any) gjson.Result {
	c.t.Helper()
	text, failed := c.Try(tool, arguments)
	if failed {
		c.t.Fatalf("%s(%s): %s", tool, c.encode(arguments), text)
	}
	return gjson.Parse(text)
}

// Fail calls a tool that must fail with code, and returns its JSON.
func (c *Client) Fail(code, tool string, arguments any) gjson.Result {
	c.t.Helper()
	text, failed := c.Try(tool, arguments)
	if !failed || gjson.Get(text, "error").Str != code && !strings.HasPrefix(text, code) {
		c.t.Fatalf("%s(%s) should fail with %s: %s", tool, c.encode(arguments), code, text)
	}
	return gjson.Parse(text)
}

// Tools names the tools that are listed.
func (c *Client) Tools() (names []string) {
	c.t.Helper()
	for _, name := range c.RPC("tools/list", nil).Get("result.tools.#.name").Array() {
		names = append(names, name.Str)
	}
	return names
}
