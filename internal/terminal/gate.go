package terminal

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	refusalLimit = 3
	suspendFor   = 5 * time.Minute
	// provenFor is how long a success lets a credential be used on any number of devices at once.
	provenFor = 30 * time.Second
	// trialGap spaces the trials of an unproven credential. The next is drawn by lot from those who wait by then,
	// so that a few neighbours in the inventory with another password don't use up the trials.
	trialGap = 100 * time.Millisecond
	// trialPatience is how long a trial without a verdict counts, so that a stalled device doesn't hold up the rest.
	trialPatience = 5 * time.Second
)

var errSuspended = errors.New("suspended")

// A gate keeps one wrong credential from being tried across the fleet, which would lock the account everywhere.
type gate struct {
	mu        sync.Mutex
	successes int
	provenAt  time.Time
	worked    map[string]bool // the last verdict of each device
	refusals  map[string]bool // since the last success; true for a device where it had worked
	until     time.Time       // when the refusals are forgotten
	trials    map[*attempt]time.Time
	nextTrial time.Time
	opened    chan struct{} // closed at the next success
}

func newGate() *gate {
	return &gate{worked: map[string]bool{}, refusals: map[string]bool{}, trials: map[*attempt]time.Time{}, opened: make(chan struct{})}
}

// An attempt is one use of a credential on one device.
type attempt struct {
	gate      *gate
	device    string
	successes int // the gate's, when the attempt began
}

// enter waits until the credential may be sent to device. The attempt must then be ended.
func (g *gate) enter(ctx context.Context, device string, bypass bool) (*attempt, error) {
	for {
		g.mu.Lock()
		a, err := g.admit(device, bypass)
		opened := g.opened
		g.mu.Unlock()
		if a != nil || err != nil {
			return a, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-opened:
		case <-time.After(trialGap/2 + rand.N(trialGap)):
		}
	}
}

func (g *gate) admit(device string, bypass bool) (*attempt, error) {
	now := time.Now()
	a := &attempt{g, device, g.successes}
	if bypass || now.Sub(g.provenAt) < provenFor {
		return a, nil
	}
	if now.After(g.until) {
		clear(g.refusals)
	}
	// Where the credential has worked, only a refusal from such a device speaks against it: it was changed centrally.
	against := 0
	for _, hadWorked := range g.refusals {
		if hadWorked || !g.worked[device] {
			against++
		}
	}
	if against >= refusalLimit {
		return nil, errSuspended
	}
	for _, began := range g.trials {
		if now.Sub(began) < trialPatience {
			against++
		}
	}
	if against >= refusalLimit || now.Before(g.nextTrial) {
		return nil, nil
	}
	g.trials[a], g.nextTrial = now, now.Add(trialGap)
	return a, nil
}

type verdict int

const (
	unknown verdict = iota
	accepted
	refused
)

func (a *attempt) end(v verdict) {
	g := a.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.trials, a)
	switch v {
	case accepted:
		g.successes++
		g.worked[a.device], g.provenAt, g.nextTrial = true, time.Now(), time.Time{}
		clear(g.refusals)
		close(g.opened)
		g.opened = make(chan struct{})
	case refused:
		hadWorked, known := g.worked[a.device]
		g.worked[a.device] = false
		// Refusals come slower than successes, so the odd devices of a healthy fleet would otherwise seem to refuse
		// in a row. Nor is it news when a device that is known to be odd refuses again.
		if g.successes > a.successes || known && !hadWorked && g.worksSomewhere() {
			return
		}
		g.refusals[a.device] = g.refusals[a.device] || hadWorked
		g.provenAt, g.until = time.Time{}, time.Now().Add(suspendFor)
	}
}

func (g *gate) worksSomewhere() bool {
	for _, worked := range g.worked {
		if worked {
			return true
		}
	}
	return false
}
