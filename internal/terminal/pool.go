package terminal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"netx/internal/cliguard"
	"netx/internal/fault"
	"netx/internal/platform"
)

// Pool keeps at most one session per device, for which callers queue. It is safe for concurrent use.
type Pool struct {
	options Options
	life    context.Context
	end     context.CancelFunc
	claim   Claim // nil if no other process shares the devices

	reading atomic.Int64 // bytes of the outputs that are on their way

	mu    sync.Mutex
	slots map[string]*slot
	jumps map[jumpID]*jumpHost
	gates map[credentialID]*gate
}

// A slot is a device's place in the pool.
type slot struct {
	users int           // callers who hold or await the turn; guarded by the pool's mutex
	idle  *time.Timer   // guarded likewise
	gone  func()        // called at retirement
	turn  chan struct{} // its holder owns the fields below
	id    targetID
	*session
}

// NewPool returns an empty pool.
func NewPool(o Options) *Pool {
	o.IdleTimeout = cmp.Or(o.IdleTimeout, 2*time.Minute)
	o.ConnectTimeout = cmp.Or(o.ConnectTimeout, 15*time.Second)
	o.MaxOutput = cmp.Or(o.MaxOutput, 64<<20)
	o.MaxReading = cmp.Or(o.MaxReading, 640<<20)
	p := &Pool{options: o, slots: map[string]*slot{}, jumps: map[jumpID]*jumpHost{}, gates: map[credentialID]*gate{}}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Close ends every session, and cancels the calls that are under way.
func (p *Pool) Close() {
	p.end()
	p.mu.Lock()
	slots := maps.Clone(p.slots)
	p.mu.Unlock()
	for name, s := range slots {
		p.retire(name, s)
	}
}

// Run types the commands in order, and gives each readTimeout to finish (a minute when zero).
//
// An error means that no session could be had and nothing was sent. Otherwise there is one Output per command. One
// that the router refuses doesn't stop the next; after one that didn't finish, the rest are not sent.
func (p *Pool) Run(ctx context.Context, t Target, cmds []cliguard.Command, readTimeout time.Duration) ([]Output, error) {
	for _, cmd := range cmds {
		if cmd.Platform() == nil || cmd.Platform().ID != t.Platform.ID {
			return nil, fmt.Errorf("terminal: a command for %s was not checked for %s", t.Name, t.Platform.ID)
		}
	}
	if p.life.Err() != nil {
		return nil, poolClosed()
	}
	ctx, stop := p.bind(ctx)
	defer stop()
	s := p.join(t.Name)
	defer p.leave(t.Name, s)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, fault.From(ctx.Err())
	}

	outputs := make([]Output, len(cmds))
	finished := true
	for i, cmd := range cmds {
		if !finished {
			outputs[i].Err = notSent()
			continue
		}
		var err error
		if outputs[i], finished, err = p.runOne(ctx, s, t, cmd, cmp.Or(readTimeout, time.Minute)); err != nil {
			if i == 0 {
				return nil, err
			}
			outputs[i].Err = err
		}
	}
	return outputs, nil
}

// runOne runs cmd on the slot's session, or on a new one if that proves dead before cmd is typed.
func (p *Pool) runOne(ctx context.Context, s *slot, t Target, cmd cliguard.Command, limit time.Duration) (out Output, finished bool, err error) {
	if ctx.Err() != nil {
		return Output{}, false, fault.From(ctx.Err())
	}
	if s.session != nil {
		if s.id == t.id() && s.ready(ctx) {
			if out, finished = s.run(ctx, cmd, limit); out.Sent {
				return out, finished, nil
			}
		}
		s.close()
	}
	s.id = t.id()
	if s.session, err = (hop{pool: p, target: t}).open(ctx); err != nil {
		return Output{}, false, err
	}
	out, finished = s.run(ctx, cmd, limit)
	return out, finished, nil
}

// Test logs in afresh and returns the prompt. If insist is set, it tries even a suspended credential.
func (p *Pool) Test(ctx context.Context, t Target, insist bool) (prompt string, err error) {
	if p.life.Err() != nil {
		return "", poolClosed()
	}
	ctx, stop := p.bind(ctx)
	defer stop()
	slot := p.join(t.Name)
	defer p.retire(t.Name, slot)
	defer p.leave(t.Name, slot)
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
	case <-ctx.Done():
		return "", fault.From(ctx.Err())
	}
	if slot.session != nil { // the device may allow only one
		slot.close()
	}
	s, err := hop{pool: p, target: t, test: true, insist: insist}.open(ctx)
	if err != nil {
		return "", err
	}
	defer s.close()
	return quote(t, s.prompt), nil
}

// bind returns a context that also ends when the pool closes.
func (p *Pool) bind(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(p.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (p *Pool) join(name string) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slots[name]
	if s == nil {
		s = &slot{turn: make(chan struct{}, 1), gone: func() {}}
		if p.claim != nil {
			var life context.Context
			life, s.gone = context.WithCancel(context.Background())
			s.turn <- struct{}{}
			go p.keep(life, name, s)
		}
		s.idle = time.AfterFunc(p.options.IdleTimeout, func() { p.retire(name, s) })
		p.slots[name] = s
	}
	s.users++
	return s
}

func (p *Pool) leave(name string, s *slot) {
	p.mu.Lock()
	s.users--
	s.idle.Reset(p.options.IdleTimeout)
	p.mu.Unlock()
	if p.life.Err() != nil {
		p.retire(name, s)
	}
}

// retire closes a slot's session, unless it is in use.
func (p *Pool) retire(name string, s *slot) {
	p.mu.Lock()
	unused := s.users == 0 && p.slots[name] == s
	if unused {
		s.idle.Stop()
		delete(p.slots, name)
	}
	p.mu.Unlock()
	if unused && s.session != nil {
		s.close()
	}
	if unused {
		s.gone()
	}
}

func (p *Pool) gate(l Login) *gate {
	id := l.id().credentialID
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gates[id] == nil {
		p.gates[id] = newGate()
	}
	return p.gates[id]
}

// These are the comparable forms of a credential, a Login and a Target.
type (
	credentialID struct {
		username string
		secret   [sha256.Size]byte
	}
	loginID struct {
		credentialID
		host string
		port int
	}
	targetID struct {
		login, jump              loginID
		platform                 *platform.Platform
		enablePassword, encoding string
		telnet, legacySSH        bool
	}
)

func (l Login) id() loginID {
	return loginID{credentialID{l.Username, sha256.Sum256(append([]byte(l.Password+"\x00"), l.PrivateKey...))}, l.Host, l.Port}
}

func (t Target) id() targetID {
	id := targetID{login: t.Login.id(), platform: t.Platform, enablePassword: t.EnablePassword, encoding: t.Encoding,
		telnet: t.Telnet, legacySSH: t.LegacySSH}
	if t.Jump != nil {
		id.jump = t.Jump.id()
	}
	return id
}

// Sessions counts the devices that the pool has, or awaits, a session with.
func (p *Pool) Sessions() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := 0
	for _, s := range p.slots {
		if s.users > 0 || s.open() { // with no users, nobody is writing the slot
			n++
		}
	}
	return n
}

func (s *slot) open() bool {
	if s.session == nil {
		return false
	}
	select {
	case <-s.closed:
		return false
	default:
		return true
	}
}
