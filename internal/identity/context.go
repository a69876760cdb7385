package identity

import "context"

type callerKey struct{}

// NewContext returns a context that knows who is calling, for a hook whose answer depends on that.
func NewContext(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// FromContext returns who is calling, if anyone is.
func FromContext(ctx context.Context) (Caller, bool) {
	c, ok := ctx.Value(callerKey{}).(Caller)
	return c, ok
}
