package feed

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/fault"
	"netx/internal/schedule"
)

const (
	batchSize  = 8192             // reports in one write
	stopGrace  = 10 * time.Second // for storing what has arrived when the server stops
	mostBehind = 10 * time.Second // that a message may wait, and the feed still read as live
)

// Listener takes one protocol's messages from its sockets to the store, in the order of their arrival.
type Listener struct {
	hub    *Hub
	name   string
	relays []netip.Prefix
	udp    *net.UDPConn
	tcp    *net.TCPListener // nil for traps
	// read adds what a message says to a batch. Only one goroutine calls it.
	read func(*batch, message)

	inbox       *inbox
	health      health
	strays      ration
	kernelDrops uint32
}

func (h *Hub) newListener(name string, relays []netip.Prefix) *Listener {
	return &Listener{hub: h, name: name, relays: relays, inbox: newInbox(), strays: newRation()}
}

// Address is where it listens.
func (l *Listener) Address() string { return l.udp.LocalAddr().String() }

func (l *Listener) relay(addr netip.Addr) bool {
	return slices.ContainsFunc(l.relays, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// trusted reports whether an address is a device's or a relay's. It never waits.
func (l *Listener) trusted(addr netip.Addr) bool {
	return l.hub.Senders.book.Load().byAddress[addr].known() || l.relay(addr)
}

// admit turns most of a stranger's messages away before they take any room.
func (l *Listener) admit(addr netip.Addr) bool {
	if l.trusted(addr) || l.strays.allow(addr.String()) {
		return true
	}
	l.health.stranger(addr.String(), 1)
	return false
}

// batch is one write's worth of reports.
type batch struct {
	book            *book
	reports, strays []alarm.Report
	stored          []func() // to call once they are on disk
}

// origin is who sent a message.
type origin struct {
	sender
	stranger string // what to call it, if it is not known
}

// identify finds a message's sender. The name that it claims counts only from a relay.
// It returns false for a stranger that is over the limit.
func (l *Listener) identify(b *batch, m message, claimed string) (origin, bool) {
	addr := plain(m.from.Addr())
	who, relayed := b.book.byAddress[addr], l.relay(addr)
	if relayed && claimed != "" {
		who = b.book.named(claimed)
	}
	if who.known() {
		return origin{sender: who}, true
	}
	name := addr.String()
	if relayed && claimed != "" {
		name = claimed[:min(len(claimed), 100)] + " via " + name
	}
	l.health.stranger(name, 1)
	return origin{stranger: name}, !relayed || l.strays.allow(name)
}

// add keeps a stranger's word as an event only, since anyone can forge an address.
func (b *batch) add(from origin, r alarm.Report) {
	if from.known() {
		from.sign(&r)
		b.reports = append(b.reports, r)
	} else {
		r.Action, r.Host = alarm.Note, from.stranger
		b.strays = append(b.strays, r)
	}
}

// Run works until ctx ends, and then stores what has arrived.
func (l *Listener) Run(ctx context.Context) error {
	storing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, giveUp) })

	var sockets, rest sync.WaitGroup
	sockets.Go(func() { l.receive(ctx) })
	if l.tcp != nil {
		sockets.Go(func() { l.accept(ctx) })
	}
	batches := make(chan *batch)
	rest.Go(func() { l.understand(storing, batches) })
	rest.Go(func() {
		for b := range batches {
			l.store(storing, b)
		}
	})
	for last := (time.Time{}); ctx.Err() == nil; schedule.Sleep(ctx, time.Second) {
		if l.pulse(storing, time.Since(last) > alarm.PulseEvery/2) {
			last = time.Now()
		}
	}
	sockets.Wait()
	l.inbox.close()
	rest.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	l.pulse(last, false)
	return l.udp.Close()
}

func (l *Listener) understand(ctx context.Context, batches chan<- *batch) {
	defer close(batches)
	for messages := l.inbox.take(); len(messages) > 0; messages = l.inbox.take() {
		if ctx.Err() != nil {
			l.health.drop(int64(len(messages)))
			continue
		}
		b := &batch{book: l.hub.Senders.current(ctx), reports: make([]alarm.Report, 0, len(messages))}
		for _, m := range messages {
			l.readSafely(b, m)
		}
		batches <- b
	}
}

// readSafely keeps a message that trips a decoder from stopping the server.
func (l *Listener) readSafely(b *batch, m message) {
	defer func() {
		if cause := recover(); cause != nil {
			l.health.drop(1)
			l.hub.Log.Error("a message could not be read", "feed", l.name, "from", m.from.Addr(), "error", cause)
		}
	}()
	l.read(b, m)
}

// store tries until the database takes the batch. Meanwhile TCP senders wait, and UDP fills the inbox.
func (l *Listener) store(ctx context.Context, b *batch) {
	for wait := 100 * time.Millisecond; len(b.reports) > 0; wait = min(2*wait, 5*time.Second) {
		_, err := l.hub.Alarms.Take(ctx, l.name, b.reports)
		if err == nil {
			l.health.fail(i18n.Msg{})
			break
		}
		l.hub.Log.Error("storing alarms", "feed", l.name, "error", err)
		l.health.fail(i18n.M("Its messages can't be stored (%s).", fault.From(err).Code))
		if !schedule.Sleep(ctx, wait) {
			l.health.drop(int64(len(b.reports)))
			return
		}
	}
	for _, then := range b.stored {
		then()
	}
	if len(b.strays) > 0 {
		_ = l.hub.Alarms.TakeStrays(ctx, l.name, b.strays) // they are counted, and only a sample is kept anyway
	}
}

// pulse records the feed's health if that is due or there is news, and reports whether it did.
func (l *Listener) pulse(ctx context.Context, due bool) bool {
	drops := cmp.Or(kernelDrops(l.udp), l.kernelDrops)
	l.health.drop(int64(drops - l.kernelDrops))
	l.kernelDrops = drops
	p := l.health.read()
	if behind := l.inbox.behind(); behind > mostBehind && p.Failure.IsZero() {
		p.Failure = i18n.M("It is %d s behind a storm, and the newest messages are not stored yet.", int(behind.Seconds()))
	}
	if p.SilentAfter = l.hub.SilentAfter; !due && p.Dropped+p.Ignored == 0 && p.Unknown == nil {
		return false
	}
	err := l.hub.Alarms.Pulse(ctx, l.name, p)
	if err != nil {
		l.health.unread(p)
	}
	return err == nil
}
