// Package throttle limits how fast each caller may call, and how many calls it may have under way, so
// that one that loops can hurt neither the routers nor the other callers.
package throttle

import (
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"netx/internal/fault"
)

const (
	burst       = 30 * time.Second // a caller may spend this much of its allowance at once
	routerShare = 10               // one call in this many may reach a router
)

// Limits are per caller. Zero is no limit.
type Limits struct {
	PerSecond, AtOnce int
}

// Throttle applies Limits within one process.
type Throttle struct {
	limits Limits

	mu      sync.Mutex
	callers map[string]*caller
	swept   time.Time
}

type caller struct {
	calls, routerCalls *rate.Limiter
	running            int
	seen               time.Time
	done               func()
}

// New returns a throttle.
func New(limits Limits) *Throttle { return &Throttle{limits: limits, callers: map[string]*caller{}} }

func bucket(perSecond float64) *rate.Limiter {
	if perSecond <= 0 {
		return rate.NewLimiter(rate.Inf, 0)
	}
	return rate.NewLimiter(rate.Limit(perSecond), int(math.Ceil(perSecond*burst.Seconds())))
}

// Admit lets a call begin, or refuses it at no cost to the caller. done must be called when it ends.
func (t *Throttle) Admit(name string, reachesRouter bool) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	c := t.caller(name, now)
	if t.limits.AtOnce > 0 && c.running >= t.limits.AtOnce {
		return nil, fault.Busy("too_many_calls", "You have %d calls under way, which is the limit.", c.running).Hint("Wait for one to end, then call again.")
	}
	if reachesRouter && t.limits.PerSecond > 0 && c.routerCalls.TokensAt(now) < 1 {
		return nil, fault.Busy("rate_limited", "You are over the limit of %d calls a minute that reach routers.", t.limits.PerSecond*60/routerShare).
			Hint("Wait ten seconds. Put several commands or devices in one call, and don't repeat a call whose answer you have.")
	}
	if !c.calls.AllowN(now, 1) {
		return nil, fault.Busy("rate_limited", "You are over the limit of %d calls a second.", t.limits.PerSecond).
			Hint("Wait a second, and don't repeat a call whose answer you have.")
	}
	if reachesRouter {
		c.routerCalls.AllowN(now, 1)
	}
	c.running++
	return c.done, nil
}

func (t *Throttle) caller(name string, now time.Time) *caller {
	if now.Sub(t.swept) > time.Minute { // one whose allowance is full again is no different from a new one
		maps.DeleteFunc(t.callers, func(_ string, c *caller) bool { return c.running == 0 && now.Sub(c.seen) > burst })
		t.swept = now
	}
	c := t.callers[name]
	if c == nil {
		perSecond := float64(t.limits.PerSecond)
		c = &caller{calls: bucket(perSecond), routerCalls: bucket(perSecond / routerShare)}
		c.done = func() {
			t.mu.Lock()
			c.running--
			t.mu.Unlock()
		}
		t.callers[name] = c
	}
	c.seen = now
	return c
}
