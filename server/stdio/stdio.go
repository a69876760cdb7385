// Package stdio lets a client that speaks MCP only over standard input and output use a netx server.
//
// Each line becomes one HTTP request, which is never repeated. The bridge keeps no session, so it
// outlasts a restart of the server, and every request gets an answer even when the server is away.
package stdio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"netx/i18n"
)

const (
	maxLine  = 8 << 20 // above the server's limit, so that it is the server that refuses
	maxEvent = 64 << 20
	// maxAtOnce requests are under way; later lines wait.
	maxAtOnce = 64

	parseError, internalError = -32700, -32603
)

// Bridge passes messages to one server.
type Bridge struct {
	URL, Token string
	Lang       i18n.Lang

	mu      sync.Mutex
	out     io.Writer
	version string                        // of the protocol, as initialize agreed it
	pending map[string]context.CancelFunc // by id
}

// Run bridges until in ends and every request has its answer, or until ctx ends.
func (b *Bridge) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	b.out, b.pending = out, map[string]context.CancelFunc{}
	done := make(chan error, 1)
	go func() { done <- b.read(ctx, in) }() // a read of standard input can't be interrupted
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (b *Bridge) read(ctx context.Context, in io.Reader) error {
	var requests sync.WaitGroup
	defer requests.Wait()
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	turns := make(chan struct{}, maxAtOnce)
	lines := bufio.NewScanner(in)
	for lines.Buffer(nil, maxLine); lines.Scan(); {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\uFEFF"))
		if line == "" {
			continue
		}
		if !json.Valid([]byte(line)) {
			b.fail("null", parseError, i18n.M("The line is not JSON.").In(b.Lang))
			continue
		}
		message, parent := gjson.Parse(line), ctx
		switch message.Get("method").Str {
		case "initialize": // what follows needs the version that it agrees
			b.forward(ctx, message)
			continue
		case "notifications/cancelled": // over HTTP, hanging up is what cancels
			b.cancel(message.Get("params.requestId").Raw)
			continue
		case "subscriptions/listen": // has no last answer to wait for
			parent = listening
		}
		turns <- struct{}{}
		ctx, cancel := context.WithCancel(parent)
		id := message.Get("id").Raw
		if id != "" {
			b.mu.Lock()
			b.pending[id] = cancel
			b.mu.Unlock()
		}
		requests.Go(func() {
			b.forward(ctx, message)
			b.cancel(id)
			cancel()
			<-turns
		})
	}
	return lines.Err()
}

func (b *Bridge) cancel(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel := b.pending[id]; cancel != nil {
		cancel()
		delete(b.pending, id)
	}
}

func (b *Bridge) forward(ctx context.Context, message gjson.Result) {
	problem := b.post(ctx, message)
	if problem == "" || ctx.Err() != nil {
		return
	}
	for _, m := range message.Array() { // one, or a batch
		if id := m.Get("id"); id.Exists() {
			b.fail(id.Raw, internalError, problem)
		}
	}
}

// post sends a message and passes on the answers. If there are none, it says why.
func (b *Bridge) post(ctx context.Context, message gjson.Result) (problem string) {
	unreachable := func(err error) string {
		return i18n.M("netx can't be reached: %s. Start `netx serve`, or give `netx stdio` its --url.", err.Error()).In(b.Lang)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.URL, strings.NewReader(message.Raw))
	if err != nil {
		return unreachable(err)
	}
	request.Header = b.headers(message)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		answered, events := false, bufio.NewScanner(response.Body)
		for events.Buffer(nil, maxEvent); events.Scan(); {
			if data, ok := bytes.CutPrefix(events.Bytes(), []byte("data:")); ok && b.pass(data) {
				answered = answered || !gjson.GetBytes(data, "method").Exists()
			}
		}
		if answered {
			return ""
		}
		return unreachable(cmp.Or(events.Err(), io.ErrUnexpectedEOF))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxEvent))
	if err != nil {
		return unreachable(err)
	}
	if response.StatusCode == http.StatusAccepted || b.pass(body) {
		return ""
	}
	refusal := gjson.GetManyBytes(body, "error", "detail", "hint")
	if refusal[0].Str == "" {
		return i18n.M("%s answered HTTP %s, and no MCP. Check that netx is serving, and that --url is its MCP path, such as /mcp.", request.URL.Redacted(), response.Status).In(b.Lang)
	}
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s: %s %s", response.StatusCode, refusal[0].Str, refusal[1].Str, refusal[2].Str))
}

func (b *Bridge) headers(message gjson.Result) http.Header {
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Authorization": {"Bearer " + b.Token}, "User-Agent": {"netx-stdio"}}
	if b.Lang != i18n.English { // otherwise the server's own language holds
		h.Set("Accept-Language", "zh")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// From 2026-07-28 a request carries its version, and headers repeat that, its method and its subject.
	if version := message.Get(`params._meta.io\.modelcontextprotocol/protocolVersion`).Str; version != "" {
		h.Set("Mcp-Protocol-Version", version)
		h.Set("Mcp-Method", message.Get("method").Str)
		if name := cmp.Or(message.Get("params.name").Str, message.Get("params.uri").Str); name != "" {
			h.Set("Mcp-Name", "=?base64?"+base64.StdEncoding.EncodeToString([]byte(name))+"?=")
		}
	} else if b.version != "" {
		h.Set("Mcp-Protocol-Version", b.version)
	}
	return h
}

// pass writes text to the client as one line, if it is JSON-RPC.
func (b *Bridge) pass(text []byte) bool {
	var line bytes.Buffer
	if json.Compact(&line, text) != nil || !gjson.GetBytes(text, "jsonrpc").Exists() && !gjson.GetBytes(text, "0.jsonrpc").Exists() {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.version = cmp.Or(gjson.GetBytes(text, "result.protocolVersion").Str, b.version)
	_, _ = b.out.Write(append(line.Bytes(), '\n')) // a client that has gone closes the input too
	return true
}

func (b *Bridge) fail(id string, code int, problem string) {
	text, _ := json.Marshal(problem) // a string always can be
	b.pass(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, text))
}
