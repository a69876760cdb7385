package ume

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/topology"
)

// Feed is the source of the UME's alarms.
const Feed = "ume"

const (
	renewEvery = 600 * time.Second
	firstRetry = 2 * time.Second
	lastRetry  = 120 * time.Second
	// While the subscription is live, the whole list is read this many times less often.
	liveSlowdown = 12
)

// Follower keeps netx in step with one UME.
type Follower struct {
	client *client
	db     *db.DB
	alarms *alarm.Store
	fabric *topology.Store
	lang   i18n.Lang // of the folders that netx names
	log    *slog.Logger

	reread, changed chan struct{}
	heard           atomic.Bool
	ignored, lost   atomic.Int64

	mu                  sync.Mutex
	listErr, streamErr  error
	connections, caught int // how often the websocket has connected, and after which of those the list was last read
}

// New checks the settings. It reaches nothing yet.
func New(c Config, d *db.DB, alarms *alarm.Store, fabric *topology.Store, lang i18n.Lang, log *slog.Logger) (*Follower, error) {
	client, err := newClient(c)
	return &Follower{client: client, db: d, alarms: alarms, fabric: fabric, lang: lang, log: log, reread: make(chan struct{}, 1), changed: make(chan struct{}, 1)}, err
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (f *Follower) note(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	signal(f.changed)
}

var errNotYet = errors.New("not connected yet")

// Run follows the UME until ctx ends. A UME has one subscription, so only one replica may run it.
func (f *Follower) Run(ctx context.Context) error {
	f.note(func() { f.listErr, f.streamErr = nil, errNotYet })
	var work sync.WaitGroup
	listed, stocked := make(chan struct{}, 1), make(chan struct{}, 1)
	every := func(d time.Duration) func() time.Duration { return func() time.Duration { return d } }
	work.Go(func() { f.repeat(ctx, "health", every(alarm.PulseEvery/2), f.changed, f.pulse) })
	work.Go(func() { f.repeat(ctx, "token", every(renewEvery), nil, f.client.renew) })
	work.Go(func() {
		f.repeat(ctx, "inventory", every(f.client.InventoryEvery), nil, func(ctx context.Context) error { defer signal(stocked); return f.readInventory(ctx) })
	})
	work.Go(func() {
		f.repeat(ctx, "alarms", f.listPeriod, f.reread, func(ctx context.Context) error { defer signal(listed); return f.readAlarms(ctx) })
	})
	work.Go(func() {
		if wait(ctx, timeout, stocked) { // which names the nodes
			f.repeat(ctx, "topology", every(f.client.TopologyEvery), nil, f.readTopology)
		}
	})
	if wait(ctx, dumpTimeout, listed) {
		f.repeat(ctx, "subscription", every(0), nil, f.stream)
	}
	work.Wait()
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	f.client.logout(leaving)
	return nil
}

// wait reports whether ctx is still live after d, or after a signal.
func wait(ctx context.Context, d time.Duration, wake chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// repeat runs a step each period, and with a back-off after a failure.
func (f *Follower) repeat(ctx context.Context, name string, period func() time.Duration, wake chan struct{}, step func(context.Context) error) {
	for retry := firstRetry; ; {
		err := step(ctx)
		next := period()
		if err == nil {
			retry = firstRetry
		} else if ctx.Err() == nil {
			f.log.Warn("following the UME", "step", name, "error", err)
			next, retry = cmp.Or(min(next, retry), retry), min(2*retry, lastRetry)
		}
		if !wait(ctx, next, wake) {
			return
		}
	}
}

func (f *Follower) listPeriod() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.streamErr == nil {
		return liveSlowdown * f.client.AlarmsEvery
	}
	return f.client.AlarmsEvery
}

func (f *Follower) pulse(ctx context.Context) error {
	p := alarm.Pulse{Heard: f.heard.Swap(false), Ignored: f.ignored.Swap(0), Dropped: f.lost.Swap(0), SilentAfter: 4 * pingEvery}
	f.mu.Lock()
	switch {
	case f.listErr != nil:
		p.Failure = i18n.M("The UME's alarms can't be read: %s.", f.listErr.Error())
	case f.streamErr != nil:
		p.Failure = i18n.M("The UME's subscription is down (%s), so its alarms are read only every %s.", f.streamErr.Error(), f.client.AlarmsEvery.String())
	case f.caught != f.connections:
		p.Failure = i18n.M("What the UME raised and cleared while netx was away is still being read.")
	}
	f.mu.Unlock()
	err := f.alarms.Pulse(ctx, Feed, p)
	if err != nil {
		f.lost.Add(p.Dropped)
	}
	return err
}

func (f *Follower) readInventory(ctx context.Context) error {
	var nes []alarm.NE
	unread := false
	whole, err := f.client.pages(ctx, "inventory", url.Values{}, []string{"networkelements", "networkelement", "ne"}, func(rows []gjson.Result) error {
		for _, row := range rows {
			ne := neOf(row)
			nes, unread = append(nes, ne), unread || ne.ID == ""
		}
		return nil
	})
	if err == nil {
		_, err = f.alarms.PutNEs(ctx, alarm.FromUME, nes, whole && !unread)
	}
	return err
}

func (f *Follower) readAlarms(ctx context.Context) error {
	f.mu.Lock()
	connections := f.connections
	f.mu.Unlock()
	snapshot := alarm.Snapshot{At: db.Now()}
	whole, err := f.client.pages(ctx, "alarms", url.Values{"is-uncleared": {"false"}}, []string{"alarmlist", "alarm"}, func(rows []gjson.Result) error {
		for _, row := range rows {
			r, ok := reportOf(row)
			if !ok {
				return errors.New("alarms: a row has no key, object, type or cause")
			}
			snapshot.Reports = append(snapshot.Reports, r)
		}
		return nil
	})
	if snapshot.Partial = !whole; err == nil {
		if _, err = f.alarms.Reconcile(ctx, Feed, snapshot); !whole {
			f.lost.Add(1) // how many is not known
		}
	}
	f.note(func() { f.listErr, f.caught = err, connections })
	return err
}

func (f *Follower) readTopology(ctx context.Context) error {
	m, err := f.client.topology(ctx)
	if err != nil {
		return err
	}
	return f.fabric.SyncNMS(ctx, m, f.lang)
}
