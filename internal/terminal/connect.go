package terminal

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"unicode"

	"netx/i18n"
	"netx/internal/fault"
)

// The terminal that netx claims to be.
const width, height = 511, 24

// A hop is a host to log in to: a device, or its jump host.
type hop struct {
	pool   *Pool
	target Target
	jump   bool
	test   bool // shares no connection
	insist bool // tries even a suspended credential
}

func (h hop) login() Login {
	if h.jump {
		return *h.target.Jump
	}
	return h.target.Login
}

func (h hop) name() i18n.Msg {
	if h.jump {
		return i18n.M("the jump host %s", h.target.Jump.Host)
	}
	return i18n.Msg{Literal: h.target.Name}
}

func (h hop) address() string {
	l, port := h.login(), 22
	if h.target.Telnet && !h.jump {
		port = 23
	}
	return net.JoinHostPort(l.Host, strconv.Itoa(cmp.Or(l.Port, port)))
}

// enter waits at the credential's gate.
func (h hop) enter(ctx context.Context) (*attempt, error) {
	device := h.target.Name
	if h.jump {
		device = "\x00jump host of " + device
	}
	a, err := h.pool.gate(h.login()).enter(ctx, device, h.insist)
	if errors.Is(err, errSuspended) {
		return nil, h.suspended()
	}
	return a, err
}

func (h hop) dial(ctx context.Context) (net.Conn, error) {
	limited, cancel := context.WithTimeout(ctx, h.pool.options.ConnectTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(limited, "tcp", h.address())
	if err != nil {
		return nil, h.unreachable(ctx, limited, err)
	}
	return conn, nil
}

// open logs in to the device and makes the session ready for commands.
func (h hop) open(ctx context.Context) (*session, error) {
	s, err := h.connect(ctx)
	if d, ok := errors.AsType[distrusted](err); ok {
		return nil, d.error
	}
	if err != nil {
		return nil, err
	}
	err = s.within(ctx, h.pool.options.ConnectTimeout, func(ctx context.Context) (err error) {
		if h.target.Telnet {
			err = h.telnetLogin(ctx, s)
		} else {
			err = s.learnPrompt(ctx, 0, nil)
		}
		if err != nil {
			return err
		}
		return s.prepare(ctx)
	})
	if err != nil {
		s.close()
		return nil, s.loginFault(ctx, err)
	}
	return s, nil
}

func (h hop) connect(ctx context.Context) (*session, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	dial := h.dial
	if h.target.Jump != nil {
		dial = h.dialThroughJump
	}
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	if h.target.Telnet {
		return h.openTelnet(conn), nil
	}
	return h.openSSH(ctx, conn)
}

func (h hop) check() error {
	t := h.target
	typed := t.EnablePassword
	if t.Telnet {
		typed += t.Username + t.Password
	}
	switch {
	case strings.ContainsFunc(typed, unicode.IsControl): // what follows a line break would run as a command
		return fault.Invalid("login_unusable", "A user name or password of %s holds a line break or another control character.", t.Name).
			Hint("Set it again without that character.")
	case !KnownEncoding(t.Encoding):
		return fault.Invalid("encoding_unknown", "%s has the encoding %q, which netx can't read.", t.Name, t.Encoding).
			Hint("Use utf-8, gb18030, latin1 or the like.")
	case h.pool.options.CheckHostKey == nil && (!t.Telnet || t.Jump != nil):
		return errors.New("terminal: SSH needs Options.CheckHostKey")
	}
	return nil
}
