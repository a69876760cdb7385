package terminal

import (
	"context"
	"errors"
	"maps"
	"net"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"netx/internal/fault"
)

// A jumpHost is one connection to a jump host, shared by the sessions behind it and closed with the last of them.
type jumpHost struct {
	users int           // guarded by the pool's mutex
	ready chan struct{} // closed once the fields below are set
	// client is nil if the login failed. err then says why, unless the cause concerned only the caller who tried.
	client *ssh.Client
	key    HostKey
	err    error
}

type jumpID struct {
	loginID
	legacy bool
	test   *hop // makes a test's connection its own
}

// dialThroughJump connects to the device from its jump host.
func (h hop) dialThroughJump(ctx context.Context) (net.Conn, error) {
	for retried := false; ; retried = true {
		j, release, err := h.joinJump(ctx)
		if err != nil {
			return nil, h.jumpFault(ctx, err)
		}
		limited, cancel := context.WithTimeout(ctx, h.pool.options.ConnectTimeout)
		conn, err := j.client.DialContext(limited, "tcp", h.address())
		if err == nil {
			cancel()
			return &tunnel{conn, j.client, release}, nil
		}
		failure := h.unreachable(ctx, limited, err)
		cancel()
		refusal, answered := errors.AsType[*ssh.OpenChannelError](err)
		dead := !answered && ctx.Err() == nil && !alive(j.client)
		if dead {
			h.pool.dropJump(j)
		}
		release()
		switch {
		case answered && refusal.Reason == ssh.Prohibited:
			return nil, fault.Failed("jump_failed", "The jump host %s does not forward connections to %s.", h.target.Jump.Host, h.address()).
				Hint("Allow TCP forwarding to the device for this account on the jump host.")
		case !dead:
			return nil, failure
		case retried:
			return nil, h.jumpFault(ctx, failure)
		}
	}
}

// alive asks for a reply, which a server gives even to a request that it doesn't know. It closes a silent client.
func alive(client *ssh.Client) bool {
	defer time.AfterFunc(aliveLimit, func() { client.Close() }).Stop()
	_, _, err := client.SendRequest("keepalive@openssh.com", true, nil)
	return err == nil
}

func (h hop) jumpFault(ctx context.Context, err error) error {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || ctx.Err() != nil || f.Code == "auth_suspended" || f.Code == "ssh_algorithm_mismatch" {
		return err
	}
	return fault.Failed("jump_failed", "netx could not get to %s through its jump host: %v", h.target.Name, f.Cause).
		Hint("Check the jump host's address and login, then run `netx device test %s`.", h.target.Name)
}

// joinJump returns the shared connection, and logs in if nobody has.
func (h hop) joinJump(ctx context.Context) (j *jumpHost, release func(), err error) {
	h.jump = true
	p, id := h.pool, jumpID{loginID: h.login().id(), legacy: h.target.LegacySSH}
	if h.test {
		id.test = &h
	}
	for {
		p.mu.Lock()
		j, shared := p.jumps[id]
		if !shared {
			j = &jumpHost{ready: make(chan struct{})}
			p.jumps[id] = j
		}
		j.users++
		p.mu.Unlock()
		release := sync.OnceFunc(func() { p.leaveJump(j) })
		if shared {
			err = h.awaitJump(ctx, j)
		} else {
			err = h.loginToJump(ctx, j)
		}
		if err == nil && j.client != nil {
			return j, release, nil
		}
		release()
		if err != nil {
			return nil, nil, err
		}
	}
}

func (h hop) loginToJump(ctx context.Context, j *jumpHost) error {
	defer close(j.ready)
	conn, err := h.dial(ctx)
	if err == nil {
		j.client, j.key, err = h.shake(ctx, conn)
	}
	if err != nil {
		h.pool.dropJump(j)
		if _, own := errors.AsType[distrusted](err); !own && ctx.Err() == nil {
			j.err = err
		}
	}
	return err
}

func (h hop) awaitJump(ctx context.Context, j *jumpHost) error {
	select {
	case <-ctx.Done():
		return fault.From(ctx.Err())
	case <-j.ready:
	}
	if j.client == nil {
		return j.err
	}
	if err := h.pool.options.CheckHostKey(ctx, h.target, true, j.key); err != nil {
		return distrusted{err}
	}
	return nil
}

// dropJump keeps new sessions from using j.
func (p *Pool) dropJump(j *jumpHost) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unlistJump(j)
}

func (p *Pool) unlistJump(j *jumpHost) {
	maps.DeleteFunc(p.jumps, func(_ jumpID, listed *jumpHost) bool { return listed == j })
}

func (p *Pool) leaveJump(j *jumpHost) {
	p.mu.Lock()
	j.users--
	last := j.users == 0
	if last {
		p.unlistJump(j)
	}
	p.mu.Unlock()
	if last && j.client != nil {
		j.client.Close()
	}
}

// A tunnel is a connection through a jump host. Closing an SSH channel only asks the other side to close, so a
// jump host that has gone silent would leave reads blocked; a tunnel closes that jump host's connection.
type tunnel struct {
	net.Conn
	client  *ssh.Client
	release func()
}

func (t *tunnel) Close() error {
	err := t.Conn.Close()
	t.release()
	go alive(t.client)
	return err
}
