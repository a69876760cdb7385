package server

import (
	"context"
	"encoding/json"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"netx/tools"
)

// view is the SDK's server for one kind of caller. It lists only what they may use.
type view struct {
	tools.View
	sdk      *mcp.Server
	listings *lru.Cache[listing, []byte]
}

func (s *Server) view(call *tools.Call) *view {
	key := s.Pipeline.Catalog.View(call)
	if v, ok := s.views.Get(key); ok {
		return v
	}
	skills := key.Skills()
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{},
		Resources: &mcp.ResourceCapabilities{}, Logging: &mcp.LoggingCapabilities{}} //nolint:staticcheck // clients of 2025 set a log level
	capabilities.AddExtension(skillsExtension, nil)
	v := &view{View: key, sdk: mcp.NewServer(&mcp.Implementation{Name: "netx", Version: s.Version}, &mcp.ServerOptions{
		Instructions: instructions(key, skills), Capabilities: capabilities, CompletionHandler: s.complete,
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { *c = private },
	})}
	v.listings, _ = lru.New[listing, []byte](8) // fails only for a size below 1
	v.sdk.AddReceivingMiddleware(s.dispatch)
	for _, t := range key.List(tools.KindTool) {
		v.sdk.AddTool(v.describe(t), s.callTool)
	}
	for _, t := range key.List(tools.KindPrompt) {
		v.addPrompt(s, t)
	}
	for _, t := range key.List(tools.KindResource) {
		v.addResource(s, t)
	}
	v.addSkills(skills)
	s.views.Add(key, v)
	return v
}

// private keeps a shared cache from giving one token's listing to another, and any cache from outliving a grant.
var private = mcp.Cacheable{CacheScope: "private"}

type origin struct {
	Group string `json:"group"`
}

func (v *view) describe(t *tools.Tool) *mcp.Tool {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.ReadOnly, IdempotentHint: t.ReadOnly, OpenWorldHint: &t.OpenWorld}
	if !t.ReadOnly {
		hints.DestructiveHint = &t.Destructive
	}
	return &mcp.Tool{Name: t.Name, Description: t.Description.In(v.Lang), InputSchema: t.Schema(v.Lang), Annotations: hints,
		Meta: mcp.Meta{"netx": origin{t.Group.String()}}}
}

func (v *view) addPrompt(s *Server, t *tools.Tool) {
	prompt := &mcp.Prompt{Name: t.Name, Description: t.Description.In(v.Lang), Meta: mcp.Meta{"netx": origin{t.Group.String()}}}
	for _, a := range v.Arguments(t) {
		prompt.Arguments = append(prompt.Arguments, &mcp.PromptArgument{Name: a.Name, Description: a.Description, Required: a.Required})
	}
	v.sdk.AddPrompt(prompt, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		text, err := s.use(ctx, t, req.Params.Arguments)
		if err != nil {
			return nil, err
		}
		return userMessage(prompt.Description, text), nil
	})
}

func userMessage(description, text string) *mcp.GetPromptResult {
	return &mcp.GetPromptResult{Description: description, Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}
}

func (v *view) addResource(s *Server, t *tools.Tool) {
	const mime = "application/json"
	template := uritemplate.MustNew(t.URI)
	read := func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		arguments := map[string]string{}
		for name, value := range template.Match(req.Params.URI) {
			arguments[name] = value.String()
		}
		text, err := s.use(ctx, t, arguments)
		if err != nil {
			return nil, err
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: text}}}, nil
	}
	description, meta := t.Description.In(v.Lang), mcp.Meta{"netx": origin{t.Group.String()}}
	if strings.Contains(t.URI, "{") {
		v.sdk.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: t.URI, Name: t.Name, Description: description, MIMEType: mime, Meta: meta}, read)
	} else {
		v.sdk.AddResource(&mcp.Resource{URI: t.URI, Name: t.Name, Description: description, MIMEType: mime, Meta: meta}, read)
	}
}

func (s *Server) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	x, ref := exchangeOf(ctx), req.Params.Ref
	var entry *tools.Tool
	if ref != nil {
		entry = s.Pipeline.Catalog.Find(tools.KindPrompt, ref.Name)
		for _, t := range x.view.List(tools.KindResource) {
			if t.URI == ref.URI {
				entry = t
			}
		}
	}
	values, err := s.Pipeline.Catalog.Suggest(ctx, x.call, entry, req.Params.Argument.Name, req.Params.Argument.Value)
	const most = 100 // the protocol's limit
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values: append([]string{}, values[:min(len(values), most)]...), HasMore: len(values) > most}}, err
}

// use runs a prompt or a resource through the pipeline.
func (s *Server) use(ctx context.Context, t *tools.Tool, arguments map[string]string) (string, error) {
	text, err := json.Marshal(arguments)
	if err != nil {
		return "", err
	}
	call := claim(ctx)
	result := s.Pipeline.Use(ctx, call, t.Kind, t.Name, text)
	if result.Failure != nil {
		return "", protocolError(call, result.Failure)
	}
	return result.Text, nil
}
