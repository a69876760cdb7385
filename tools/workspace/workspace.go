// Package workspace declares the tools, resources and prompts of each user's own workspace.
package workspace

import (
	"context"
	"errors"
	"slices"

	"netx/i18n"
	"netx/internal/workspace"
	"netx/rbac"
	"netx/tools"
)

// Group is what the entries work with.
type Group struct{ Store *workspace.Store }

// Tools declares the group's tools, resources and prompts.
func (g Group) Tools() []*tools.Tool {
	all := slices.Concat(g.itemTools(), g.otherTools(), g.resources(), g.prompts())
	for _, t := range all {
		t.Private()
	}
	return all
}

func reads(name string, description i18n.Msg) tools.Spec {
	return tools.Spec{Name: name, Group: tools.Workspace, Scope: rbac.WorkspaceRead, ReadOnly: true, Description: description}
}

func adds(name string, description i18n.Msg) tools.Spec {
	return tools.Spec{Name: name, Group: tools.Workspace, Scope: rbac.WorkspaceWrite, Description: description}
}

func alters(name string, description i18n.Msg) tools.Spec {
	spec := adds(name, description)
	spec.Destructive = true
	return spec
}

// inSpace makes a handler of a function of the caller's workspace.
func inSpace[In, Out any](g Group, name string, fn func(context.Context, *workspace.Space, In) (Out, error)) func(context.Context, *tools.Call, In) (Out, error) {
	return func(ctx context.Context, call *tools.Call, in In) (Out, error) {
		out, err := fn(ctx, g.Store.Of(call.Caller), in)
		return out, refusal(name, err)
	}
}

func define[In, Out any](g Group, spec tools.Spec, fn func(context.Context, *workspace.Space, In) (Out, error)) *tools.Tool {
	return tools.Define(spec, inSpace(g, spec.Name, fn))
}

// refusal words a want of scope as the pipeline does.
func refusal(name string, err error) error {
	if lack, ok := errors.AsType[workspace.LacksScope](err); ok {
		return tools.Lacking(name, lack.Scopes)
	}
	return err
}

type none struct{}

type byID struct {
	ID string `json:"id" required:"true" doc:"The item's id."`
}
