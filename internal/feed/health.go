package feed

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"netx/i18n"
	"netx/internal/alarm"
)

// Limits on senders that are no device.
const (
	straysPerSecond = 10 // kept as events, from all of them together; one alone gets a tenth
	strayBurst      = 100
	strayAddresses  = 200 // told apart between two pulses
)

// ration limits strangers, so that a loud one doesn't hide the others.
type ration struct {
	all  *rate.Limiter
	each *lru.Cache[string, *rate.Limiter]
}

func newRation() ration {
	each, _ := lru.New[string, *rate.Limiter](strayAddresses) // fails only for a size below one
	return ration{rate.NewLimiter(straysPerSecond, strayBurst), each}
}

func (r ration) allow(name string) bool {
	own, ok := r.each.Get(name)
	if !ok {
		own = rate.NewLimiter(straysPerSecond/10, strayBurst/10)
		r.each.Add(name, own)
	}
	return own.Allow() && r.all.Allow()
}

// health gathers a listener's counts between pulses.
type health struct {
	mu    sync.Mutex
	pulse alarm.Pulse
}

func (h *health) change(fn func(*alarm.Pulse)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	fn(&h.pulse)
}

func (h *health) drop(n int64)    { h.change(func(p *alarm.Pulse) { p.Dropped += n }) }
func (h *health) ignore()         { h.change(func(p *alarm.Pulse) { p.Ignored++ }) }
func (h *health) fail(m i18n.Msg) { h.change(func(p *alarm.Pulse) { p.Failure = m }) }

func (h *health) stranger(name string, messages int64) {
	h.change(func(p *alarm.Pulse) {
		if p.Unknown == nil {
			p.Unknown = map[string]int64{}
		} else if len(p.Unknown) >= strayAddresses-1 && p.Unknown[name] == 0 {
			name = "others"
		}
		p.Unknown[name] += messages
	})
}

// read returns the counts and starts them again.
func (h *health) read() (p alarm.Pulse) {
	h.change(func(now *alarm.Pulse) { p, *now = *now, alarm.Pulse{Failure: now.Failure} })
	return p
}

// unread gives back counts that could not be stored.
func (h *health) unread(p alarm.Pulse) {
	h.change(func(now *alarm.Pulse) { now.Dropped, now.Ignored = now.Dropped+p.Dropped, now.Ignored+p.Ignored })
	for name, messages := range p.Unknown {
		h.stranger(name, messages)
	}
}
