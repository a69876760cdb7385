package feed

import (
	"net/netip"
	"sync"
	"time"

	"netx/internal/clip"
	"netx/internal/db"
)

// message is a datagram or a frame as it arrived.
type message struct {
	from     netip.AddrPort
	at       db.Time
	text     string
	streamed bool // over TCP
}

func (m *message) size() int { return len(m.text) + overhead }

const (
	datagramRoom = 160 << 20 // bytes of UDP that may wait, half of them from one address
	streamRoom   = 2 << 20   // bytes of TCP; beyond them the senders wait
	overhead     = 64        // what a message takes beside its text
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
	size := m.size()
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
	m.streamed, in.stream = true, in.stream+m.size()
	in.waiting = append(in.waiting, m)
	in.filled.Signal()
}

// take waits for messages and returns the oldest, up to a batch of them, or none once the inbox is closed and empty.
func (in *inbox) take() []message {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.waiting) == 0 && !in.closed {
		in.filled.Wait()
	}
	oldest := clip.First(in.waiting, batchSize)
	clear(in.waiting[:len(oldest)]) // which would keep their texts in memory
	if in.waiting = in.waiting[len(oldest):]; len(in.waiting) == 0 {
		in.waiting = nil
	}
	for _, m := range oldest {
		if m.streamed {
			in.stream -= m.size()
			continue
		}
		in.datagram -= m.size()
		if in.held[m.from.Addr()] -= m.size(); in.held[m.from.Addr()] == 0 {
			delete(in.held, m.from.Addr())
		}
	}
	in.emptied.Broadcast()
	return oldest
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.filled.Signal()
}

// behind is how long the oldest message has waited.
func (in *inbox) behind() time.Duration {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.waiting) == 0 {
		return 0
	}
	return db.Now().Sub(in.waiting[0].at)
}
