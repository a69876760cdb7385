package db

import "context"

// Latest is Get for a caller who missed something, which another process may have added this very moment.
func (c *Cached[T]) Latest(ctx context.Context) (T, error) {
	if v := c.current.Load(); v != nil {
		stale := *v
		stale.bumps = -1
		c.current.CompareAndSwap(v, &stale)
	}
	return c.Get(ctx)
}
