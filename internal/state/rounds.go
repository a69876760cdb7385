package state

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/schedule"
)

// ScheduledTool is the audit log's name for a collection that netx began by itself.
const ScheduledTool = "scheduledCollection"

// Timetable is when a server collects by itself.
type Timetable struct {
	Every    time.Duration // zero for never
	OnChange bool          // also collect a device that logs a change of its configuration
}

// The fleet is dealt into shares, each with its own moment in the period. A share is an item of a queue, which holds
// an item once, so no two replicas collect a device at the same time. What is due follows from what is stored, so a
// restart neither repeats a device nor skips one.
const (
	shares       = 60
	shareWorkers = 8

	settle       = 5 * time.Second  // after a logged change, since more usually follow
	changeGap    = 30 * time.Second // between two collections of a device, however much it logs
	changeMemory = time.Hour
)

type rounds struct {
	Timetable
	store  *Store
	alarms *alarm.Store
	queue  *schedule.Queue[int]
}

// Keep registers the collections of a timetable. Call it while a server is wired.
func (s *Store) Keep(t Timetable, scheduler *schedule.Scheduler, alarms *alarm.Store) {
	if t == (Timetable{}) {
		return
	}
	r := &rounds{Timetable: t, store: s, alarms: alarms}
	r.queue = schedule.NewQueue(scheduler, "collect", shareWorkers, r.collect)
	scheduler.Lead("collect", r.watch)
}

func shareOf(d *inventory.Device) int { return int(xxhash.Sum64String(d.ID) % shares) }

// turn is when a share's turn last came.
func (t Timetable) turn(share int, now db.Time) db.Time {
	period := db.Time(t.Every.Milliseconds())
	return now - (now-period*db.Time(share)/shares)%period
}

// watch queues the shares that have a device due.
func (r *rounds) watch(ctx context.Context) error {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	var looked time.Time
	for {
		fleet, err := r.store.inventory.Fleet(ctx)
		if err != nil {
			return err
		}
		byClock := time.Since(looked) >= min(r.Every/shares, 15*time.Second) // it reads a row for each device
		if byClock {
			looked = time.Now()
		}
		due, err := r.due(ctx, fleet.Devices, byClock, db.Now())
		if err != nil {
			return err
		}
		waiting := map[int]bool{}
		for _, d := range due {
			waiting[shareOf(d)] = true
		}
		if err := r.queue.Add(ctx, slices.Sorted(maps.Keys(waiting))...); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
	}
}

func (r *rounds) collect(ctx context.Context, share int) error {
	fleet, err := r.store.inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	devices := slices.DeleteFunc(slices.Clone(fleet.Devices), func(d *inventory.Device) bool { return shareOf(d) != share })
	if devices, err = r.due(ctx, devices, true, db.Now()); err != nil || len(devices) == 0 {
		return err
	}
	_, err = r.store.Collect(ctx, Request{Actor: audit.Actor{User: "netx", Credential: "schedule"}, Tool: ScheduledTool, Devices: devices,
		concurrency: max(r.store.Settings.Concurrency/shareWorkers, 1)})
	return err
}

// due returns those of the devices that have logged a change and, if byClock, those whose turn has come.
func (r *rounds) due(ctx context.Context, devices []*inventory.Device, byClock bool, now db.Time) ([]*inventory.Device, error) {
	due, err := r.changed(ctx, devices, now)
	if err != nil {
		return nil, err
	}
	if byClock && r.Every > 0 {
		statuses, err := r.store.Statuses(ctx, parse.Facts, Query{Devices: devices})
		if err != nil {
			return nil, err
		}
		for _, s := range statuses {
			if s.AttemptedAt < r.turn(shareOf(s.Device), now) && (s.AttemptedAt != 0 || !s.Unsupported()) {
				due[s.Device] = true
			}
		}
	}
	return slices.Collect(maps.Keys(due)), nil
}

func (r *rounds) changed(ctx context.Context, devices []*inventory.Device, now db.Time) (map[*inventory.Device]bool, error) {
	due := map[*inventory.Device]bool{}
	if !r.OnChange {
		return due, nil
	}
	events, _, err := r.alarms.Events(ctx, alarm.Scope{Kinds: []alarm.Kind{alarm.Config}, From: now.Add(-changeMemory), To: now.Add(-settle)})
	if err != nil || len(events) == 0 {
		return due, err
	}
	logged := map[string]db.Time{}
	for _, e := range events {
		logged[e.DeviceID] = max(logged[e.DeviceID], e.At)
	}
	devices = slices.DeleteFunc(slices.Clone(devices), func(d *inventory.Device) bool { return logged[d.ID] == 0 })
	statuses, err := r.store.Statuses(ctx, Config, Query{Devices: devices})
	for _, s := range statuses {
		// A collection that ended just after the change may have read the configuration before it.
		if s.AttemptedAt < logged[s.Device.ID].Add(settle) && now.Sub(s.AttemptedAt) >= changeGap && (s.AttemptedAt != 0 || !s.Unsupported()) {
			due[s.Device] = true
		}
	}
	return due, err
}
