// Package tools is the catalog of everything that a caller can ask of netx, and the one pipeline that runs it.
//
// A tool is declared once, with Define, in its group's subpackage. Its schema, its listing, its scope
// check, its audit row and its page of the reference all follow from that declaration.
package tools

import (
	"context"
	"reflect"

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
}

// Tool is a declared tool.
type Tool struct {
	Spec
	input *param
	run   func(context.Context, *Call, gjson.Result) (any, error)
}

// Call is who is calling, and through which door.
type Call struct {
	Caller identity.Caller
	Client string // the program that calls, as it names itself
	Remote string // its address
	Token  string // its bearer token, which no result or audit row may echo
	Lang   i18n.Lang
	Groups Groups // those that the door selects
	// Local is the command line. It has no deadline, may name files, and has the unlisted operations too.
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
	return &Tool{Spec: spec, input: input, run: func(ctx context.Context, call *Call, args gjson.Result) (any, error) {
		var in In
		if err := input.bindFields(reflect.ValueOf(&in).Elem(), args, ""); err != nil {
			return nil, err
		}
		return handler(ctx, call, in)
	}}
}
