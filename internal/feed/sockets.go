package feed

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/feed/syslog"
	"netx/internal/schedule"
)

const (
	receiveBuffer = 16 << 20 // asked of the kernel, which may grant less
	// A stranger's connections are few and short, so that they can't keep a device out.
	maxConnections      = 20_000
	strangerConnections = 64
	strangerStay        = time.Minute
	// linger is how long sockets are still read once the server stops, to empty the kernel's buffers.
	linger = 250 * time.Millisecond
)

// listen opens the sockets. For port 0 it finds one that is free for both protocols.
func (l *Listener) listen(address string, stream bool) (err error) {
	if !strings.Contains(address, ":") && strings.Trim(address, "0123456789") == "" {
		address = ":" + address
	}
	for range 10 {
		if err = l.bind(address, stream); err == nil {
			_ = l.udp.SetReadBuffer(receiveBuffer) // drops are counted whatever its size
			l.hub.Log.Info("receiving", "feed", l.name, "address", l.Address())
			return nil
		}
	}
	return fault.Conflict("listen_failed", "netx can't listen: %s.", err).
		Hint("Give --%s a free HOST:PORT. A port below 1024 needs root or CAP_NET_BIND_SERVICE.", l.name)
}

func (l *Listener) bind(address string, stream bool) error {
	addr, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return err
	}
	if l.udp, err = net.ListenUDP("udp", addr); err != nil || !stream {
		return err
	}
	l.tcp, err = net.ListenTCP("tcp", &net.TCPAddr{IP: addr.IP, Zone: addr.Zone, Port: l.udp.LocalAddr().(*net.UDPAddr).Port})
	if err != nil {
		_ = l.udp.Close()
	}
	return err
}

func (l *Listener) receive(ctx context.Context) {
	context.AfterFunc(ctx, func() { _ = l.udp.SetReadDeadline(time.Now().Add(linger)) })
	buffer := make([]byte, 1<<16)
	for {
		n, from, err := l.udp.ReadFromUDPAddrPort(buffer)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return
		case err != nil:
			schedule.Sleep(ctx, 10*time.Millisecond)
		case l.admit(plain(from.Addr())) && !l.inbox.offer(message{from: from, at: db.Now(), text: string(buffer[:n])}):
			l.health.drop(1)
		}
	}
}

func (l *Listener) accept(ctx context.Context) {
	context.AfterFunc(ctx, func() { _ = l.tcp.Close() })
	var readers sync.WaitGroup
	defer readers.Wait()
	devices, strangers := semaphore.NewWeighted(maxConnections), semaphore.NewWeighted(strangerConnections)
	for ctx.Err() == nil {
		conn, err := l.tcp.AcceptTCP()
		if err != nil { // out of files, or stopping
			schedule.Sleep(ctx, 100*time.Millisecond)
			continue
		}
		from, room := conn.RemoteAddr().(*net.TCPAddr).AddrPort(), devices
		addr := plain(from.Addr())
		if !l.trusted(addr) && !l.hub.Senders.current(ctx).byAddress[addr].known() {
			room = strangers
			_ = conn.SetReadDeadline(time.Now().Add(strangerStay))
		}
		switch {
		case room.TryAcquire(1):
			readers.Go(func() { defer room.Release(1); l.stream(ctx, conn, from) })
			continue
		case room == strangers:
			l.health.stranger(addr.String(), 1)
		default:
			l.health.drop(1)
		}
		_ = conn.Close()
	}
}

// lingering reads a connection until it has been quiet for a moment after ctx ended, or a few seconds have passed.
type lingering struct {
	*net.TCPConn
	ctx   context.Context
	until time.Time
}

func (c *lingering) Read(p []byte) (int, error) {
	if now := time.Now(); c.ctx.Err() != nil {
		if c.until.IsZero() {
			c.until = now.Add(stopGrace / 2)
		}
		_ = c.SetReadDeadline(now.Add(min(linger, c.until.Sub(now))))
	}
	return c.TCPConn.Read(p)
}

func (l *Listener) stream(ctx context.Context, conn *net.TCPConn, from netip.AddrPort) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now().Add(linger)) })()
	reader := &lingering{TCPConn: conn, ctx: ctx}
	for frames := syslog.Frames(reader); frames.Scan(); {
		if l.admit(plain(from.Addr())) {
			l.inbox.put(message{from: from, at: db.Now(), text: frames.Text()})
		}
	}
	if !reader.until.IsZero() && time.Now().After(reader.until) { // it was still sending
		l.health.drop(1)
	}
}
