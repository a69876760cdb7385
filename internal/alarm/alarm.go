// Package alarm owns what is wrong with the network: current alarms, their history, events, the inventory of
// the network management system (NMS), and the health of the feeds that bring them.
//
// An alarm has an identity, so a repeat counts and doesn't multiply, a clear closes it, and late or
// reordered reports end in the right state. What Take has returned for is on disk.
package alarm

import (
	"context"
	"sync/atomic"

	"netx/internal/db"
)

const (
	// Topic is bumped by every write to the alarms, so that writers take turns.
	Topic = "alarms"
	// FaultTopic is bumped by whatever changes an Outline, and by a logged change of configuration. Repeats and
	// other events, which never stop coming, leave it alone.
	FaultTopic = "faults"
)

// Store is the alarms.
type Store struct {
	db      *db.DB
	linked  *db.Cached[struct{}] // getting it brings the NMS inventory in step with the devices
	dir     atomic.Pointer[Directory]
	windows []WindowFunc
}

// New returns the store.
func New(d *db.DB) *Store {
	s := &Store{db: d}
	s.linked = db.NewCached(d, devicesTopic, func(ctx context.Context) (struct{}, error) { return struct{}{}, s.followDevices(ctx) })
	return s
}

// Origin is the device that an alarm or event is about, as the inventories know it now.
type Origin struct {
	Node     string `db:"node" json:"-"`
	DeviceID string `db:"device_id" json:"device_id,omitempty"` // empty unless netx manages it
	NEID     string `db:"ne_id" json:"ne_id"`
	Host     string `db:"host_name" json:"host_name"`
}

// What is what an alarm or event says.
type What struct {
	Source    string   `db:"source" json:"source"` // the feed that first reported it
	Kind      Kind     `db:"kind" json:"kind"`
	Severity  Severity `db:"severity" json:"severity"`
	Port      string   `db:"port" json:"port,omitempty"`
	PortKey   string   `db:"port_key" json:"-"` // parse.PortKey of Port
	Peer      string   `db:"peer" json:"peer,omitempty"`
	EventType string   `db:"event_type" json:"event_type,omitempty"`
	Cause     string   `db:"cause" json:"cause"`
}

// Alarm is one fault, from its raise to its clear.
type Alarm struct {
	ID  int64  `db:"id" json:"id,omitempty"` // of a current alarm, for people to type
	Key string `db:"alarm_key" json:"alarm_key"`
	Origin
	What
	Object        string  `db:"object" json:"object,omitempty"`
	Code          string  `db:"code" json:"code,omitempty"`
	RaisedAt      db.Time `db:"raised_at" json:"raised_at"`
	ClearedAt     db.Time `db:"cleared_at" json:"cleared_at,omitzero"` // zero while it is current
	ClearedBy     string  `db:"cleared_by" json:"cleared_by,omitempty"`
	FirstSeen     db.Time `db:"first_seen_at" json:"first_seen_at"`
	LastSeen      db.Time `db:"last_seen_at" json:"last_seen_at"`
	Count         int     `db:"repeats" json:"count"` // how often it was reported
	FlappingUntil db.Time `db:"flapping_until" json:"-"`
	AckedAt       db.Time `db:"acked_at" json:"acked_at,omitzero"`
	AckedBy       string  `db:"acked_by" json:"acked_by,omitempty"`
	AckNote       string  `db:"ack_note" json:"ack_note,omitempty"`

	Flapping bool `db:"-" json:"flapping,omitempty"`
	// Expected is whether a maintenance window covers it. Window names that, and may need a scope of its own to be shown.
	Expected bool   `db:"-" json:"expected,omitempty"`
	Window   string `db:"-" json:"-"`
}

// Event is something that happened, and has no clear.
type Event struct {
	Origin
	What
	At db.Time `db:"at" json:"at"`
}
