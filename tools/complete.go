package tools

import (
	"context"
	"strings"
)

// Argument describes one argument of a prompt.
type Argument struct {
	Name, Description string
	Required          bool
}

// Arguments lists a prompt's arguments.
func (v View) Arguments(t *Tool) []Argument {
	var list []Argument
	for _, f := range t.input.fields {
		list = append(list, Argument{f.name, f.help().In(v.Lang), f.required})
	}
	return list
}

// Suggest returns the values of an argument that start with prefix. An entry that the caller can't see has none.
func (c *Catalog) Suggest(ctx context.Context, call *Call, t *Tool, argument, prefix string) ([]string, error) {
	if t == nil || !c.View(call).Sees(t) {
		return nil, nil
	}
	for _, f := range t.input.fields {
		if f.name != argument {
			continue
		}
		if f.enum == nil && t.Complete != nil {
			return t.Complete(ctx, call, argument, prefix)
		}
		var values []string
		for _, value := range f.enum {
			if strings.HasPrefix(strings.ToLower(value), strings.ToLower(prefix)) {
				values = append(values, value)
			}
		}
		return values, nil
	}
	return nil, nil
}
