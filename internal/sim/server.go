package sim

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// Running is a router that is listening.
type Running struct {
	Host string
	Port int

	router   Router
	dialect  dialect
	encoding encoding.Encoding
	off      atomic.Bool
	stopped  chan struct{}
	stop     func()
	serving  sync.WaitGroup

	mu               sync.Mutex
	outputs          map[string]string
	hostKeys         []ssh.Signer
	conns            map[*net.TCPConn]chan struct{} // closed when the connection has ended
	received         []string
	logins, attempts int
}

// listening holds the addresses of the running routers, which are all that a jump host forwards to.
var listening sync.Map

// Start listens on a free port of loopback.
func Start(r Router) (*Running, error) {
	d, ok := dialects[r.Platform]
	if !ok {
		return nil, fmt.Errorf("sim: no platform %q", r.Platform)
	}
	run := &Running{router: r, dialect: d, encoding: encoding.Nop, stopped: make(chan struct{}),
		outputs: map[string]string{}, hostKeys: []ssh.Signer{newHostKey()}, conns: map[*net.TCPConn]chan struct{}{}}
	if r.network != nil {
		r.network.attach(run)
		for cmd := range sections()[r.Platform] {
			run.outputs[cmd] = fromNetwork
		}
	}
	maps.Copy(run.outputs, r.Outputs)
	for _, cmd := range []string{r.Quirks.Hang, r.Quirks.Drop, r.Quirks.Endless, r.Quirks.Ask} {
		if _, ok := run.outputs[cmd]; !ok && cmd != "" {
			run.outputs[cmd] = ""
		}
	}
	var err error
	if r.Quirks.Encoding != "" {
		if run.encoding, err = htmlindex.Get(r.Quirks.Encoding); err != nil {
			return nil, fmt.Errorf("sim: encoding %q: %w", r.Quirks.Encoding, err)
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	run.Host, run.Port = address.IP.String(), address.Port
	listening.Store(address.String(), true)
	accepted := make(chan struct{})
	run.stop = sync.OnceFunc(func() {
		listening.Delete(address.String())
		listener.Close()
		<-accepted
		close(run.stopped)
		run.HangUp()
		run.serving.Wait()
	})
	go func() {
		defer close(accepted)
		run.accept(listener)
	}()
	return run, nil
}

func (r *Running) accept(listener *net.TCPListener) {
	for {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return
		}
		if r.off.Load() {
			conn.Close()
			continue
		}
		ended := make(chan struct{})
		r.locked(func() { r.conns[conn] = ended })
		r.serving.Go(func() {
			if r.router.Quirks.Telnet {
				r.serveTelnet(conn)
			} else {
				r.serveSSH(conn)
			}
			conn.Close()
			r.locked(func() { delete(r.conns, conn) })
			close(ended)
		})
	}
}

func (r *Running) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// Received is every line that was typed at a prompt or a question, save for passwords and empty lines at the prompt.
func (r *Running) Received() (lines []string) {
	r.locked(func() { lines = slices.Clone(r.received) })
	return lines
}

// Logins counts the logins that succeeded.
func (r *Running) Logins() (n int) {
	r.locked(func() { n = r.logins })
	return n
}

// Attempts counts the login passwords that were tried, right or wrong.
func (r *Running) Attempts() (n int) {
	r.locked(func() { n = r.attempts })
	return n
}

// Connections counts the connections that are open.
func (r *Running) Connections() (n int) {
	r.locked(func() { n = len(r.conns) })
	return n
}

// SetOutput sets what a command prints.
func (r *Running) SetOutput(cmd, text string) { r.locked(func() { r.outputs[cmd] = text }) }

// SetPassword changes the login password.
func (r *Running) SetPassword(password string) { r.locked(func() { r.router.Password = password }) }

// RotateHostKey replaces the host key and hangs up, as if the router had been replaced.
func (r *Running) RotateHostKey() {
	r.locked(func() { r.hostKeys = []ssh.Signer{newHostKey()} })
	r.HangUp()
}

// AddHostKey offers a key of another type beside the first.
func (r *Running) AddHostKey(key ssh.Signer) {
	r.locked(func() { r.hostKeys = append(r.hostKeys, key) })
}

// HangUp ends every connection, and gives the clients a moment to notice.
func (r *Running) HangUp() {
	var conns map[*net.TCPConn]chan struct{}
	r.locked(func() { conns = maps.Clone(r.conns) })
	for conn, ended := range conns {
		_ = conn.CloseWrite() // fails only if it has ended already
		select {
		case <-ended:
		case <-time.After(100 * time.Millisecond):
		}
		conn.Close()
	}
}

// Close stops the router.
func (r *Running) Close() { r.stop() }

// sleep reports whether the router is still running afterwards.
func (r *Running) sleep(d time.Duration) bool {
	if d == 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-r.stopped:
		return false
	}
}

func (r *Running) judge(user, password string) (ok bool) {
	r.locked(func() {
		r.attempts++
		ok = user == r.router.Username && password == r.router.Password
	})
	return r.sleep(r.router.Quirks.LoginDelay) && ok
}

func newHostKey() ssh.Signer {
	_, private, _ := ed25519.GenerateKey(nil) // neither can fail for this kind of key
	signer, _ := ssh.NewSignerFromKey(private)
	return signer
}

// serveTelnet asks for the options that a router asks for, and then for a login, up to three times.
func (r *Running) serveTelnet(conn io.ReadWriter) {
	const willEcho, willSuppressGoAhead, doTerminalType, doWindow = "\xff\xfb\x01", "\xff\xfb\x03", "\xff\xfd\x18", "\xff\xfd\x1f"
	c := r.newConsole(conn, 80)
	c.telnet = true
	_, _ = io.WriteString(conn, willEcho+willSuppressGoAhead+doTerminalType+doWindow)
	c.print("\nUser Access Verification\n")
	for range 3 {
		user := c.ask("\nUsername: ", true)
		password := c.ask("Password: ", false)
		if c.gone {
			return
		}
		if r.judge(user, password) {
			r.locked(func() { r.logins++ })
			c.serve()
			return
		}
		c.print("% Login invalid\n")
	}
}
