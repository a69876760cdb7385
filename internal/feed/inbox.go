package feed

import (
	"net/netip"
	"sync"

	"netx/internal/db"
)

// message is a datagram or a frame as it arrived.
type message struct {
	from netip.AddrPort
	at   db.Time
	text string
}

const (
	datagramRoom = 32 << 20 // bytes of UDP that may wait, half of them from one address
	streamRoom   = 1 << 20  // bytes of TCP; beyond them the senders wait
	overhead     = 64       // what a message takes beside its text
)

// inbox holds messages between the sockets and the store. A storm over TCP takes no room from UDP, and one
// device's storm over UDP leaves room for the others.
type inbox struct {
	mu               sync.Mutex
	filled, emptied  sync.Cond
	waiting          []message
	datagram, stream int
	held             map[netip.Addr]int
	closed           bool
}

func newInbox() *inbox {
	in := &inbox{held: map[netip.Addr]int{}}
	in.filled.L, in.emptied.L = &in.mu, &in.mu
	return in
}

// offer adds a datagram, if there is room.
func (in *inbox) offer(m message) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	size := len(m.text) + overhead
	if in.datagram+size > datagramRoom || in.held[m.from.Addr()]+size > datagramRoom/2 {
		return false
	}
	in.datagram += size
	in.held[m.from.Addr()] += size
	in.waiting = append(in.waiting, m)
	in.filled.Signal()
	return true
}

// put adds a frame, once there is room.
func (in *inbox) put(m message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.stream >= streamRoom {
		in.emptied.Wait()
	}
	in.stream += len(m.text) + overhead
	in.waiting = append(in.waiting, m)
	in.filled.Signal()
}

// take waits for messages and returns all of them, or none once the inbox is closed and empty.
func (in *inbox) take() []message {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.waiting) == 0 && !in.closed {
		in.filled.Wait()
	}
	all := in.waiting
	in.waiting, in.datagram, in.stream = nil, 0, 0
	clear(in.held)
	in.emptied.Broadcast()
	return all
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.filled.Signal()
}
