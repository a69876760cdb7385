package alarm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"netx/internal/db"
)

const (
	// reorderWindow is how long a device's own clock is believed about order. Any longer, and a clock that
	// was set back would hide new faults.
	reorderWindow = 2 * time.Minute
	// clearMemory is how long a source can't bring back the very occurrence that it cleared.
	clearMemory = 5 * time.Minute
	// FlapWindow is the time within which a third raise makes an alarm flapping, until it has not been raised for as long.
	FlapWindow = 15 * time.Minute
)

// record is a row of alarms: the latest occurrence of an identity.
type record struct {
	Alarm
	RootCause      string  `db:"root_cause"`
	NotificationID string  `db:"notification_id"`
	Class          Class   `db:"class"`
	AsOf           db.Time `db:"as_of"` // At of the newest report
	Stamp          db.Time `db:"stamp"`
	RaisedBefore   db.Time `db:"raised_before"` // the occurrence before this one
	HeldUntil      db.Time `db:"held_until"`    // until when this occurrence can't come back
	PeerAliases    string  `db:"peer_aliases"`
	Folded         string  `db:"folded"`
	Raw            string  `db:"raw_json"`

	change      change
	storedCount int
	storedAs    counted
}

// change is how much of a record must be written.
type change uint8

const (
	unchanged change = iota
	repeated         // only what a repeat moves
	rewritten
)

func (r *record) current() bool { return r.AsOf != 0 && r.ClearedAt == 0 }

// late reports whether what is stored is newer than e. Equal times go by order of arrival.
func (r *record) late(e *entry, now db.Time) bool {
	if e.Key != "" && e.Since != 0 && r.RaisedAt != 0 {
		switch since := min(e.Since, now); {
		case e.Action == Clear && r.current() && since == r.RaisedAt:
			return false
		case e.Action == Clear && r.current() && since < r.RaisedAt && e.At < r.RaisedAt:
			return true
		case e.Action == Raise && !r.current() && since <= r.RaisedAt && (now < r.HeldUntil || e.At <= r.AsOf):
			return true
		}
	}
	if e.Stamp != 0 && r.Stamp != 0 && e.Stamp != r.Stamp && e.At.Sub(r.AsOf).Abs() < reorderWindow && e.Stamp.Sub(r.Stamp).Abs() < reorderWindow {
		return e.Stamp < r.Stamp
	}
	return e.At < r.AsOf
}

func (r *record) describe(e *entry) {
	r.Node, r.Kind, r.Severity, r.Port, r.PortKey, r.Peer = e.node, e.Kind, e.Severity, e.Port, e.portKey, e.Peer
	r.Object, r.EventType, r.Cause, r.Code = e.Object, e.EventType, e.Cause, e.Code
	r.RootCause, r.NotificationID, r.Raw = e.RootCause, e.NotificationID, e.Raw
	r.Class, r.Folded, r.change = e.class, "", rewritten
	for _, text := range []string{r.Key, r.Object, r.EventType, r.Cause} {
		if !ascii(text) { // the engines fold only ASCII
			r.Folded += strings.ToLower(text) + "\n"
		}
	}
}

func (r *record) says(e *entry) bool {
	return r.Node == e.node && r.Severity == e.Severity && r.Object == e.Object && r.EventType == e.EventType && r.Cause == e.Cause &&
		r.Code == e.Code && r.RootCause == e.RootCause && r.NotificationID == e.NotificationID && r.Raw == e.Raw
}

// open starts a new occurrence.
func (r *record) open(e *entry, source string, now db.Time) {
	raised := min(cmp.Or(e.Since, e.At), now)
	if r.RaisedBefore != 0 && raised.Sub(r.RaisedBefore) <= FlapWindow || raised < r.FlappingUntil {
		r.FlappingUntil = raised.Add(FlapWindow)
	} else {
		r.FlappingUntil = 0
	}
	r.RaisedBefore, r.RaisedAt, r.ClearedAt = r.RaisedAt, raised, 0
	r.Source, r.FirstSeen, r.Count, r.PeerAliases = source, cmp.Or(e.firstSeen, e.lastSeen), 1, ""
	r.AckedAt, r.AckedBy, r.AckNote = 0, e.ackedBy, ""
	if e.ackedBy != "" {
		r.AckedAt = now
	}
	r.describe(e)
}

// repeat takes a raise of an alarm that is current. An acknowledgement lasts unless the severity rises.
func (r *record) repeat(e *entry, now db.Time) {
	worse := e.Severity > r.Severity
	if worse {
		r.AckedAt, r.AckedBy, r.AckNote = 0, "", ""
	}
	if e.Key != "" && e.Since > r.RaisedAt && e.Since <= now { // the clear between the two was lost
		r.RaisedAt, r.change = e.Since, rewritten
	}
	port, portKey := cmp.Or(r.Port, e.Port), cmp.Or(r.PortKey, e.portKey)
	// A source with keys speaks for its alarm. Otherwise several messages tell of one fault, and the gravest stays.
	if worse || e.Key != "" && !r.says(e) {
		r.describe(e)
	}
	if r.Port == "" && port != "" {
		r.Port, r.PortKey, r.change = port, portKey, rewritten
	}
	r.Count++
}

// heard notes that e is the newest report.
func (r *record) heard(e *entry) {
	r.AsOf, r.Stamp, r.LastSeen, r.change = max(r.AsOf, e.At), e.Stamp, e.lastSeen, max(r.change, repeated)
	if e.Kind.adjacency() && e.Action == Raise {
		for _, name := range e.peerNames() {
			if !slices.Contains(r.peerNames(), name) && len(r.PeerAliases) < maxName {
				r.PeerAliases, r.change = r.PeerAliases+"\n"+name, rewritten
			}
		}
	}
}

func (r *record) peerNames() []string { return strings.Split(peerKey(r.Peer)+r.PeerAliases, "\n") }

func (e *entry) peerNames() (names []string) {
	for _, name := range append([]string{e.Peer}, e.PeerAliases...) {
		if name != "" {
			names = append(names, peerKey(clean(name, maxName)))
		}
	}
	return names
}

// sameAdjacency reports whether e is about r's session, though it names it in another way.
func (r *record) sameAdjacency(e *entry) bool {
	if !r.current() || r.PortKey != "" && e.portKey != "" && r.PortKey != e.portKey {
		return false
	}
	if r.Peer == "" || e.Peer == "" {
		return r.PortKey != "" && r.PortKey == e.portKey
	}
	mine := r.peerNames()
	return slices.ContainsFunc(e.peerNames(), func(name string) bool { return slices.Contains(mine, name) })
}

// apply moves r by one report.
func (b *batch) apply(r *record, e *entry) {
	switch late := r.late(e, b.now); {
	case late && e.Action == Raise && r.Count == 0: // its clear came first
		cleared := r.ClearedAt
		r.open(e, b.source, b.now)
		r.RaisedAt = min(r.RaisedAt, cleared)
		b.close(r, cleared)
	case late && e.Action == Raise && r.current() && e.Key == "" && !b.file:
		r.Count, r.change = r.Count+1, max(r.change, repeated)
		b.Repeated++
	case late, b.file && e.Action == Raise && r.current() && r.says(e):
		b.Unchanged++
	case e.Action == Raise && r.current():
		r.repeat(e, b.now)
		r.heard(e)
		b.Repeated++
	case e.Action == Raise:
		r.open(e, b.source, b.now)
		r.heard(e)
		b.Raised++
	case r.current():
		r.heard(e)
		if b.close(r, e.At); e.inferred { // a later reading may show that it was only missed
			r.HeldUntil = 0
		}
	case e.Key != "" && min(e.Since, b.now) > r.RaisedAt: // a whole occurrence in one report
		r.open(e, b.source, b.now)
		r.heard(e)
		b.close(r, e.At)
	case b.snapshot || b.file: // most of what is healthy never was otherwise
		b.Unchanged++
	default:
		if r.AsOf == 0 {
			r.describe(e)
			r.Source, r.ClearedAt = b.source, e.At
		}
		r.heard(e)
		b.Unchanged++
	}
}

func (b *batch) close(r *record, at db.Time) {
	r.ClearedAt, r.ClearedBy, r.HeldUntil, r.change = max(at, r.RaisedAt), b.source, b.now.Add(clearMemory), rewritten
	b.history = append(b.history, *r)
	b.Cleared++
}
