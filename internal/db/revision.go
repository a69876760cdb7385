package db

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Bump marks a topic as changed, which drops every process's Cached copy of it. It also makes other
// transactions that bump the topic wait, so calling it first turns a check and a write into one step.
func (t *Tx) Bump(ctx context.Context, topic string) error {
	t.bumped = true
	_, err := t.Exec(ctx, `INSERT INTO revisions (topic, revision) VALUES (?, 1)
		ON CONFLICT (topic) DO UPDATE SET revision = revisions.revision + 1`, topic)
	return err
}

// Revision is how often a topic has been bumped.
func Revision(ctx context.Context, r Reader, topic string) (n int64, err error) {
	err = r.Get(ctx, &n, `SELECT COALESCE(MAX(revision), 0) FROM revisions WHERE topic = ?`, topic)
	return n, err
}

// Change runs fn in a transaction that starts by bumping topic.
func (d *DB) Change(ctx context.Context, topic string, fn func(*Tx) error) error {
	return d.Tx(ctx, func(tx *Tx) error {
		if err := tx.Bump(ctx, topic); err != nil {
			return err
		}
		return fn(tx)
	})
}

// recheckAfter is how long another process's change can go unseen.
const recheckAfter = 20 * time.Millisecond

// Cached is a value built from the database and rebuilt when its topic is bumped. This process's
// changes show at once. If the database can't be asked, Get fails and doesn't answer from the past.
type Cached[T any] struct {
	db    *DB
	topic string
	load  func(context.Context) (T, error)

	mu      sync.Mutex
	current atomic.Pointer[cachedValue[T]]
}

type cachedValue[T any] struct {
	value           T
	revision, bumps int64
	checked         time.Time
}

// NewCached returns a cache of what load builds. Callers share the value and must not change it.
func NewCached[T any](d *DB, topic string, load func(context.Context) (T, error)) *Cached[T] {
	return &Cached[T]{db: d, topic: topic, load: load}
}

func (c *Cached[T]) fresh() *cachedValue[T] {
	if v := c.current.Load(); v != nil && v.bumps == c.db.bumps.Load() && time.Since(v.checked) < recheckAfter {
		return v
	}
	return nil
}

// Get returns the value.
func (c *Cached[T]) Get(ctx context.Context) (T, error) {
	if v := c.fresh(); v != nil {
		return v.value, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if v := c.fresh(); v != nil {
		return v.value, nil
	}
	// The revision is read before the data, so a change between the two only costs one more load.
	next := &cachedValue[T]{bumps: c.db.bumps.Load(), checked: time.Now()}
	var err error
	if next.revision, err = Revision(ctx, c.db, c.topic); err != nil {
		return next.value, err
	}
	if old := c.current.Load(); old != nil && old.revision == next.revision {
		next.value = old.value
	} else if next.value, err = c.load(ctx); err != nil {
		return next.value, err
	}
	c.current.Store(next)
	return next.value, nil
}

// Latest is Get for a caller who missed something, which another process may have added this very moment.
func (c *Cached[T]) Latest(ctx context.Context) (T, error) {
	if v := c.current.Load(); v != nil {
		stale := *v
		stale.bumps = -1
		c.current.CompareAndSwap(v, &stale)
	}
	return c.Get(ctx)
}
