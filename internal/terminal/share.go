package terminal

import (
	"context"
	"time"
)

// Claim waits until no other process may have a session with a device. yield is called, at most once, when
// another wants one; release lets it.
type Claim func(ctx context.Context, device string, yield func()) (release func(), err error)

// Share makes the limit of one session per device hold among processes. Call it before the pool is used.
func (p *Pool) Share(claim Claim) { p.claim = claim }

// keep holds a slot's turn whenever the device is not this process's, so that callers wait for another
// process just as they wait for each other. It starts with the turn, and ends with ctx, at the slot's retirement.
func (p *Pool) keep(ctx context.Context, name string, s *slot) {
	for ctx.Err() == nil {
		asked := make(chan struct{})
		release, err := p.claim(ctx, name, func() { close(asked) })
		if err != nil { // the database is away; callers wait for as long as they care to
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
			continue
		}
		<-s.turn
		select {
		case <-ctx.Done():
		case <-asked:
			s.turn <- struct{}{} // behind those who are waiting already
			if s.session != nil {
				s.close()
			}
			p.retire(name, s)
		}
		release()
	}
}
