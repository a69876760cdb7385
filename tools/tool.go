// Package tools is the catalog of everything that a caller can ask of netx, and the one pipeline that runs it.
//
// A tool is declared once, with Define, in its group's subpackage. Its schema, its listing, its scope
// check, its audit row and its page of the reference all follow from that declaration.
package tools

import (
	"context"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/identity"
	"netx/rbac"
)

// Spec is what there is to say about a tool, apart from its types.
type Spec struct {
	Name        string
	Group       Groups      // one group, or Meta; zero for an operation that MCP doesn't offer
	Scope       rbac.Scopes // all of which the caller must hold
	Description i18n.Msg
	ReadOnly    bool
	Destructive bool
	OpenWorld   bool // it reaches a router or another system
	// MaxItems gives the limits of array arguments that depend on a setting. The handler enforces them.
	MaxItems map[string]int
	// Bare answers with the result's own JSON, with no envelope. Errors keep theirs.
	Bare bool
	// URI is a resource's address. Each {name} in it is an argument.
	URI string
	// Complete suggests values for an argument of a prompt or a resource. An enum needs none.
	Complete func(ctx context.Context, call *Call, argument, prefix string) ([]string, error)
}

// Kind is how MCP offers an entry of the catalog. Each is named after the method that uses it.
type Kind string

// The kinds.
const (
	KindTool     Kind = "tools/call"
	KindResource Kind = "resources/read"
	KindPrompt   Kind = "prompts/get"
)

// Tool is a declared tool, resource or prompt.
type Tool struct {
	Spec
	Kind    Kind
	private bool
	input   *param
	run     func(context.Context, *Call, gjson.Result) (any, error)
}

// Call is who is calling, and through which door.
type Call struct {
	Caller identity.Caller
	Client string // the program that calls, as it names itself
	Remote string // its address
	Token  string // its bearer token, which no result or audit row may echo
	Lang   i18n.Lang
	Groups Groups // those that the door selects
	// Operations lets the call use the operations that MCP doesn't offer, as far as its scopes go.
	Operations bool
	// Local is the command line. It has no deadline, and may name files.
	Local bool
}

// T puts a message in the caller's language.
func (c *Call) T(m i18n.Msg) string { return m.In(c.Lang) }

// Actor is the caller as the audit log knows them.
func (c *Call) Actor() audit.Actor {
	return audit.Actor{User: c.Caller.User, Credential: c.Caller.Credential, Client: c.Client, Address: c.Remote}
}

// Define declares a tool. In is a struct whose fields are the arguments; see param for their tags.
// Out is answered as {"ok":true,"data":…}, unless it is Text or a Reply.
func Define[In, Out any](spec Spec, handler func(context.Context, *Call, In) (Out, error)) *Tool {
	input := describe(reflect.TypeFor[In](), "")
	return &Tool{Spec: spec, Kind: KindTool, input: input, run: func(ctx context.Context, call *Call, args gjson.Result) (any, error) {
		var in In
		if err := input.bindFields(reflect.ValueOf(&in).Elem(), args, ""); err != nil {
			return nil, err
		}
		return handler(ctx, call, in)
	}}
}

// Resource declares a resource, which is read as the JSON of Out. In holds the arguments in spec.URI.
func Resource[In, Out any](spec Spec, read func(context.Context, *Call, In) (Out, error)) *Tool {
	spec.Bare, spec.ReadOnly = true, true
	t := Define(spec, read)
	t.Kind = KindResource
	return t
}

// Prompt declares a prompt. In holds its arguments.
func Prompt[In any](spec Spec, fill func(context.Context, *Call, In) (Text, error)) *Tool {
	spec.ReadOnly = true
	t := Define(spec, fill)
	t.Kind = KindPrompt
	return t
}

// KeepNull makes a null for one argument, which must be a Binder, reach its Bind and not count as left out.
func (t *Tool) KeepNull(argument string) *Tool {
	run := t.run
	t.run = func(ctx context.Context, call *Call, args gjson.Result) (any, error) {
		if value := gjson.Get(args.Raw, argument); value.Raw == "null" {
			args = gjson.Parse(args.Raw[:value.Index] + `"null"` + args.Raw[value.Index+len(value.Raw):])
		}
		return run(ctx, call, args)
	}
	return t
}

// Private marks a tool as working on the caller's own text. Every argument but ids stays out of the audit log,
// which admins read, and the console shows the text unmasked, so that editing it loses nothing.
func (t *Tool) Private() *Tool {
	t.private = true
	for _, f := range t.input.fields {
		f.secret = f.name != "id" && !strings.HasSuffix(f.name, "_id")
	}
	return t
}
