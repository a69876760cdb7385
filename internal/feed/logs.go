package feed

import (
	"net/netip"
	"strings"
	"time"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/encoding/htmlindex"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/feed/syslog"
	"netx/internal/parse"
	"netx/internal/platform"
)

// ListenSyslog opens an address for syslog, over both UDP and TCP.
func (h *Hub) ListenSyslog(address string, relays []netip.Prefix) (*Listener, error) {
	r := &logReader{Listener: h.newListener("syslog", relays), stamps: map[string]db.Time{}}
	r.protocolDown, _ = lru.New[devicePort, struct{}](1 << 17) // fails only for a size below one
	r.read = r.readLine
	return r.Listener, r.listen(address, true)
}

type devicePort struct{ sender, port string }

type logReader struct {
	*Listener
	protocolDown *lru.Cache[devicePort, struct{}]
	stamps       map[string]db.Time // the last of each sender
}

var levelSeverity = [8]alarm.Severity{alarm.Critical, alarm.Critical, alarm.Critical, alarm.Minor, alarm.Warning, alarm.Info, alarm.Info, alarm.Info}

func (l *logReader) readLine(b *batch, m message) {
	line := syslog.Parse(m.text[:min(len(m.text), syslog.MaxLength)], time.UnixMilli(int64(m.at)))
	if line.Text == "" && line.Program == "" && line.ID == "" { // a keepalive
		l.health.ignore()
		return
	}
	from, ok := l.identify(b, m, line.Host)
	if !ok {
		return
	}
	var p *platform.Platform
	if d := from.device; d != nil {
		if p = d.Platform(); !utf8.ValidString(line.Text) {
			if encoding, err := htmlindex.Get(d.Encoding); err == nil {
				line.Text, _ = encoding.NewDecoder().String(line.Text) // it replaces what it can't read
			}
		}
	}
	meaning := syslog.Classify(p, line)
	r := alarm.Report{Kind: alarm.Kind(meaning.Kind), Severity: levelSeverity[line.Level], Port: meaning.Port, Peer: meaning.Peer, VRF: meaning.VRF,
		EventType: meaning.Code, Cause: syslog.Mask(p, line.Text), At: m.at}
	if meaning.Peer == "" {
		r.Object = meaning.Part
	} else if meaning.Part != "" && r.Kind != alarm.ISIS { // such as OSPFv3 beside OSPFv2, whose return must not clear it
		r.Key = strings.Join([]string{from.id(), meaning.Kind, meaning.Peer, parse.PortKey(meaning.Port), meaning.VRF, meaning.Part}, ":")
	}
	if !line.Stamp.IsZero() && from.known() {
		r.Stamp = l.stamp(from.id(), db.At(line.Stamp))
	}
	if r.Action = l.action(from.sender, meaning); r.Action != alarm.Note {
		r.Severity = faultSeverity(r.Kind)
	}
	if own, _ := alarm.ParseSeverity(meaning.Severity); own != alarm.Unknown {
		r.Severity = own
	}
	if r.Kind == alarm.Link && r.Action == alarm.Raise && strings.Contains(strings.ToLower(line.Text), "administratively down") {
		r.Severity = alarm.Warning
	}
	b.add(from, r)
}

// stamp keeps a time in whole seconds from seeming earlier than a finer one within the same second.
func (l *logReader) stamp(sender string, stamp db.Time) db.Time {
	if last := l.stamps[sender]; stamp == last-last%1000 {
		return last
	}
	l.stamps[sender] = stamp
	return stamp
}

// action holds back a carrier's return while the port's line protocol is still down.
func (l *logReader) action(from sender, m syslog.Meaning) alarm.Action {
	if m.Effect == platform.Notes || !from.known() {
		return alarm.Note
	}
	port := devicePort{from.id(), strings.Clone(parse.PortKey(m.Port))}
	switch {
	case m.Effect == platform.Raises:
		if m.Layer == platform.LineProtocol {
			l.protocolDown.Add(port, struct{}{})
		}
		return alarm.Raise
	case m.Layer == platform.Carrier && l.protocolDown.Contains(port):
		return alarm.Note
	case m.Kind == string(alarm.Link):
		l.protocolDown.Remove(port)
	}
	return alarm.Clear
}
