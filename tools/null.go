package tools

import (
	"context"

	"github.com/tidwall/gjson"
)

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
