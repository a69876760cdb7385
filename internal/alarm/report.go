package alarm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"strings"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/redact"
)

// Action is what a report does.
type Action uint8

// The actions. A Note is kept as an Event.
const (
	Note Action = iota
	Raise
	Clear
)

func (a Action) String() string { return [...]string{"event", "raise", "clear"}[a] }

// Report is one message from a source.
//
// Its identity is Key, if the source has one. Otherwise it is the device, the Kind, and what the kind is about:
//
//	Link              Port (any spelling)
//	BGP, LDP          Peer and VRF
//	OSPF, ISIS, BFD   Peer or one of PeerAliases, and Port where both reports name one
//	Unreachable       nothing more
//	others            Port and Object, such as "power supply 2"
//
// Object stands in for a missing Port or Peer. So syslog, traps and collection share one alarm if each gives DeviceID.
type Report struct {
	Action Action
	Key    string

	// The device: the first of these that is set names it. NEID and Host need not be known to netx yet.
	DeviceID string // in the inventory
	NEID     string // in the NMS
	Host     string // a name or an address

	Kind        Kind // if empty, it and Port are read from EventType, Cause and Object
	Severity    Severity
	Port        string
	Peer        string   // an address, router id, system id or name
	PeerAliases []string // its other names, since one vendor logs a router id and another an address
	VRF         string   // empty for the default one
	Object      string   // shown as object_name; Port or Peer if empty

	EventType      string // the mnemonic, trap or rule
	Cause          string // the text, with secrets already masked
	Code           string // the vendor's alarm code
	RootCause      string
	NotificationID string
	Raw            string // JSON, or empty

	// At is when this was so, by a clock that can be trusted. It orders reports. Zero is now.
	At db.Time
	// Since is when the fault began, if the source says. Zero is At. With a Key it also tells one occurrence
	// from the next, so give it on a Clear too.
	Since db.Time
	// Stamp is the device's own clock, however wrong. It only orders reports that arrive within two minutes of each other.
	Stamp db.Time

	firstSeen, lastSeen db.Time // from a file
	ackedBy             string
}

// Limits, in bytes, past which a report's texts are cut.
const (
	maxKey   = 512
	maxName  = 512
	maxCause = 4096
	maxRaw   = 64 << 10
)

// Prefixes of the nodes that aren't a device's id.
const (
	nePrefix   = "ne:"
	namePrefix = "name:"
)

// clean makes text what the database will give back, so that keys compare equal after a round trip.
func clean(text string, most int) string {
	text = strings.ReplaceAll(clip.Bytes(strings.TrimSpace(text), most), "\u00a0", " ") // a search is typed with plain spaces
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func peerKey(peer string) string {
	if strings.Contains(peer, ":") {
		if addr, err := netip.ParseAddr(peer); err == nil {
			return addr.Unmap().WithZone("").String()
		}
	}
	return strings.ToLower(peer)
}

// entry is a report in normal form.
type entry struct {
	Report
	node, key, portKey string
	class              Class
	inferred           bool // a Clear that no source sent
}

func (r Report) normal() entry {
	for _, text := range []*string{&r.NEID, &r.Host, &r.Port, &r.Peer, &r.VRF, &r.Object, &r.EventType, &r.Code, &r.RootCause, &r.NotificationID} {
		*text = clean(*text, maxName)
	}
	if r.Cause = clean(r.Cause, maxCause); len(r.Raw) > maxRaw {
		r.Raw = `{"truncated":true}`
	} else if r.Raw != "" { // user SQL could spell out what only the answer's masking hid
		r.Raw = string(redact.JSON([]byte(redact.Mask(nil, r.Raw))))
	}
	if r.Kind == "" {
		r.Kind = KindOf(r.EventType, r.Cause, r.Object)
		if r.Port == "" {
			r.Port = cmp.Or(PortIn(r.Object), PortIn(r.Cause))
		}
	}
	e := entry{Report: r, node: r.DeviceID}
	if e.node == "" && r.NEID != "" {
		e.node = nePrefix + r.NEID
	} else if e.node == "" {
		e.node = namePrefix + strings.ToLower(r.Host)
	}
	if r.Port != "" {
		e.portKey = parse.PortKey(r.Port)
	}
	if r.Action != Note {
		e.key = e.identity()
	}
	e.Object = cmp.Or(e.Object, e.Peer, e.Port)
	if r.Action != Note {
		e.class = classOf(&What{Kind: e.Kind, EventType: e.EventType, Cause: e.Cause}, e.Object)
	}
	return e
}

// date fills in the times that the source left to the moment of writing.
func (e *entry) date(now db.Time) {
	if e.At <= 0 || e.At > now { // a time in the future would make every later report late
		e.At = now
	}
	e.lastSeen = min(cmp.Or(e.lastSeen, now), now)
}

func (e *entry) identity() string {
	key := e.Key
	if key == "" {
		object := strings.ToLower(e.Object)
		var about, within string
		switch {
		case e.Kind == Unreachable:
		case e.Kind == Link:
			about = cmp.Or(e.portKey, object)
		case e.Kind == BGP, e.Kind == LDP:
			if about = cmp.Or(peerKey(e.Peer), object); !strings.EqualFold(e.VRF, "default") {
				within = e.VRF
			}
		case e.Kind.adjacency():
			about, within = cmp.Or(peerKey(e.Peer), object), e.portKey
		default:
			about, within = object, e.portKey
		}
		if key = e.node + ":" + string(e.Kind) + ":" + about; within != "" {
			key += "@" + within
		}
	}
	if len(key) > maxKey {
		sum := sha256.Sum256([]byte(key))
		return "sha256:" + hex.EncodeToString(sum[:])
	}
	return clean(key, maxKey)
}
