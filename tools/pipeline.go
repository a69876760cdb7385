package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/audit"
	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/redact"
	"netx/rbac"
)

// deadline ends a remote call before its client, most of which wait a minute, gives up.
const deadline = 55 * time.Second

// Codes of the pipeline's own refusals that a door treats apart.
const (
	UnknownTool       = "unknown_tool"
	insufficientScope = "insufficient_scope"
)

// Pipeline is the one way to run a tool, whichever door the call came through.
type Pipeline struct {
	Catalog *Catalog
	Audit   *audit.Log
	Log     *slog.Logger
	// Admit, if set, may refuse an authorised call for its rate. Otherwise it returns what to call at the end.
	Admit func(call *Call, tool *Tool) (done func(), err error)
	// Observe, if set, sees every request that is recorded, and how long it took.
	Observe func(entry audit.Entry, took time.Duration)
}

// Result is a tool's answer.
type Result struct {
	Text    string       // for the wire
	Value   any          // what the handler returned, for a door that shows it in its own way
	Failure *fault.Error // nil if the answer is not an error
	Image   []byte       // a PNG, or nil
}

// Run authorises, validates, runs, bounds, localises and audits a tool's call. It always gives an answer.
func (p *Pipeline) Run(ctx context.Context, call *Call, name string, arguments []byte) Result {
	return p.Use(ctx, call, KindTool, name, arguments)
}

// Do is Run with the arguments in a struct.
func (p *Pipeline) Do(ctx context.Context, call *Call, name string, in any) Result {
	arguments, err := json.Marshal(in)
	if err != nil {
		return refuse(call, err)
	}
	return p.Run(ctx, call, name, arguments)
}

// Use is Run for an entry of any kind.
func (p *Pipeline) Use(ctx context.Context, call *Call, kind Kind, name string, arguments []byte) Result {
	start := time.Now()
	tool := p.Catalog.Find(kind, name)
	if tool != nil && (tool.Group == 0 && !call.Operations || tool.Group&Meta&^call.Groups != 0) {
		tool = nil
	}
	args, err := parseArguments(arguments)
	if refusal := p.authorise(call, tool, name); refusal != nil {
		err = refusal
	}
	var result Result
	if err == nil {
		result, err = p.execute(ctx, call, tool, args)
	}
	if err != nil {
		result = refuse(call, err)
		if result.Failure.Code == fault.Internal {
			p.Log.Error("a tool failed", "tool", name, "error", err)
		}
	}
	entry := audit.Entry{Action: string(kind), Tool: name, Arguments: audited(call, tool, args), Outcome: audit.OK}
	if result.Failure != nil {
		// What follows a colon may be the caller's own text, and each outcome is a series of the metrics.
		entry.Outcome, _, _ = strings.Cut(result.Failure.Code, ":")
	}
	p.Record(call, entry, start)
	return result
}

// Record audits a request that began at start. A door calls it for a request that runs no tool.
func (p *Pipeline) Record(call *Call, entry audit.Entry, start time.Time) {
	entry.Actor = call.Actor()
	p.Audit.Record(entry, start)
	if p.Observe != nil {
		p.Observe(entry, time.Since(start))
	}
}

func parseArguments(text []byte) (gjson.Result, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return gjson.Parse("{}"), nil
	}
	if json.Valid(text) { // which also bounds nesting
		if args := gjson.ParseBytes(text); args.IsObject() {
			return args, nil
		} else if args.Type == gjson.Null {
			return gjson.Parse("{}"), nil
		}
	}
	return gjson.Result{}, fault.Invalid("invalid_argument", "The arguments are not a JSON object.").Hint(`Give them like {"name": "value"}.`)
}

func (p *Pipeline) authorise(call *Call, tool *Tool, name string) error {
	if tool == nil {
		unknown := fault.NotFound(UnknownTool, "There is no tool %q.", clip.Brief(name))
		nearest, least := "", 4
		for _, t := range p.Catalog.View(call).List(KindTool) {
			if d := levenshtein.ComputeDistance(strings.ToLower(t.Name), strings.ToLower(clip.Brief(name))); d < least {
				nearest, least = t.Name, d
			}
		}
		if nearest != "" {
			return unknown.Hint("Did you mean %s?", nearest)
		}
		return unknown.Hint("tools/list, or `netx call` with no arguments, lists the tools.")
	}
	if lacking := tool.Scope &^ call.Caller.Scopes; lacking != 0 {
		return Lacking(tool.Name, lacking)
	}
	if tool.Group&AllGroups != 0 && tool.Group&call.Groups == 0 {
		return fault.Denied("group_not_selected", "%s is in the group %s, which this connection's ?groups= leaves out. The token's scopes allow it.", tool.Name, tool.Group).
			Hint("Connect with ?groups=%s.", call.Groups&AllGroups|tool.Group)
	}
	return nil
}

// Lacking refuses a caller who lacks scopes for what they asked.
func Lacking(what string, scopes rbac.Scopes) error {
	return fault.Denied(insufficientScope, "Access denied: %s needs the scope %s.", what, scopes).
		Hint("Both the token and its user must hold it, and a token's scopes can't be raised. An admin can run `netx token create` for another, or `netx user grant`.").With(missing{scopes.String()})
}

type missing struct{ scope string }

func (p *Pipeline) execute(ctx context.Context, call *Call, tool *Tool, args gjson.Result) (result Result, err error) {
	defer fault.Recover(&err)
	if p.Admit != nil {
		done, err := p.Admit(call, tool)
		if err != nil {
			return Result{}, err
		}
		defer done()
	}
	if !call.Local {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, deadline)
		defer cancel()
	}
	out, err := tool.run(identity.NewContext(ctx, call.Caller), call, args)
	if err != nil {
		if ctx.Err() != nil && fault.From(err).Code == fault.Internal { // drivers word this in their own ways
			err = ctx.Err()
		}
		return Result{}, err
	}
	if text, ok := out.(Text); ok {
		return Result{Text: string(text), Value: out}, nil
	}
	reply, ok := out.(Reply)
	if !ok {
		reply = Reply{Data: out}
	}
	if call.Operations && !tool.private { // the console and the command line show the value, not its JSON
		reply.Data = redact.Value(reply.Data)
	}
	var text []byte
	if tool.Bare && reply.Failure == nil {
		text, err = Marshal(reply.Data)
	} else {
		text, err = reply.Encode(call.Lang)
	}
	if err != nil {
		return Result{}, err
	}
	if len(text) > maxResult && tool.Group != 0 && !call.Local {
		return Result{}, fault.Invalid("result_too_large", "The answer would be over %d MB.", maxResult>>20).Hint("Ask for less at once, or try again.")
	}
	if tool.Group != 0 { // an operation may issue a key
		text = redact.JSON(text, call.Token)
	}
	return Result{string(text), reply.Data, reply.Failure, reply.Image}, nil
}

func refuse(call *Call, err error) Result {
	failure := fault.From(err)
	if m, ok := failure.Extra.(missing); ok { // clients look for this at the start of plain text
		return Result{Text: failure.Code + ":" + m.scope + "\n" + call.T(failure.Cause) + " " + call.T(failure.Next), Failure: failure}
	}
	if data, ok := failure.Extra.(interface{ Scope() rbac.Scopes }); ok && !call.Caller.Scopes.Has(data.Scope()) {
		failure = failure.With(nil)
		failure.Next = i18n.M("Check the spelling. With the scope %s, near names are suggested.", data.Scope())
	}
	text, err := Reply{Failure: failure}.Encode(call.Lang)
	if err != nil {
		return refuse(call, err)
	}
	return Result{Text: string(redact.JSON(text, call.Token)), Failure: failure}
}
