// Package topology declares the topology group, findTopologyPaths, and the operations behind `netx map`.
package topology

import (
	"bytes"
	"context"

	"netx/i18n"
	"netx/internal/inventory"
	"netx/internal/render"
	fabric "netx/internal/topology"
	"netx/internal/topology/arrange"
	"netx/rbac"
	"netx/tools"
)

// Group is what the group's tools work with.
type Group struct {
	Store     *fabric.Store
	Inventory *inventory.Store
	Jobs      *arrange.Jobs
}

// Tools declares the group's tools.
func (g Group) Tools() []*tools.Tool {
	return append([]*tools.Tool{
		g.findPaths(), g.getTree(), g.getView(), g.queryNodes(), g.queryNeighborhood(), g.queryEdges(), g.classify(),
		g.createFolder(), g.addNodes(), g.removeNodes(), g.updatePositions(), g.projectNeighbors(), g.copyNodes(),
		g.sinkUnits(), g.suggestHubs(), g.analyze(), g.layout(),
	}, g.operations()...)
}

func reading(name string, description i18n.Msg) tools.Spec {
	return tools.Spec{Name: name, Group: tools.Topology, Scope: rbac.DevicesRead, ReadOnly: true, Description: description}
}

func writing(name string, description i18n.Msg) tools.Spec {
	return tools.Spec{Name: name, Group: tools.Topology, Scope: rbac.MapsWrite, Description: description}
}

// pictured is a result that may come with a PNG.
type pictured struct {
	ImageNote string `json:"image_note,omitempty"`
	png       []byte
}

func (p pictured) picture() []byte { return p.png }

// define declares a tool whose fields stand beside ok, as this group's do.
func define[In any](spec tools.Spec, handler func(context.Context, *tools.Call, In) (any, error)) *tools.Tool {
	return tools.Define(spec, func(ctx context.Context, call *tools.Call, in In) (tools.Reply, error) {
		out, err := handler(ctx, call, in)
		reply, ok := out.(tools.Reply)
		if !ok {
			reply.Data = out
		}
		if p, ok := out.(interface{ picture() []byte }); ok && err == nil {
			reply.Image = p.picture()
		}
		reply.Flat = true
		return reply, err
	})
}

type imageInput struct {
	Image bool `json:"image" doc:"Add a PNG that shows roles, parallel and missing links, and current alarms."`
}

// imageSide is about the longest side that models take without scaling an image down.
const imageSide = 1568

func (g Group) image(ctx context.Context, call *tools.Call, v *fabric.View, in imageInput) (pictured, error) {
	if !in.Image {
		return pictured{}, nil
	}
	png, note, err := g.render(ctx, call, v, render.Options{Format: render.PNG, MaxSide: imageSide})
	return pictured{note, png}, err
}

func (g Group) render(ctx context.Context, call *tools.Call, v *fabric.View, o render.Options) (file []byte, note string, err error) {
	m, err := g.Store.Picture(ctx, v, call.Lang, call.Caller.Scopes.Has(rbac.AlarmsRead))
	if err != nil {
		return nil, "", err
	}
	var b bytes.Buffer
	err = render.Write(&b, m, o)
	return b.Bytes(), m.Note, err
}

// fit returns build(n) for about the largest n, from most down to least, whose JSON keeps to the budget.
func fit[T any](least, most int, build func(n int) T) T {
	const reserve = 500 // for the envelope, and for notes that are added later
	for n := most; ; {
		out := build(n)
		text, _ := tools.Marshal(out) // the pipeline reports a failure
		if len(text) <= tools.Budget-reserve || n <= least {
			return out
		}
		n = max(least, min(n-1, n*(tools.Budget-reserve)/len(text)))
	}
}

// each converts a list. The result is never nil.
func each[T, R any](items []T, convert func(T) R) []R {
	list := make([]R, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}
