package feed

import (
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/inventory"
)

func TestAnAddressBelongsToItsStrongestSoleClaimant(t *testing.T) {
	addr := netip.MustParseAddr
	fleet := &inventory.Fleet{Devices: []*inventory.Device{
		{ID: "a", Name: "A.north.net", NameKey: "a.north.net", Host: "192.0.2.1"}, {ID: "b", Name: "b", NameKey: "b", Host: "b.mgmt"},
		{ID: "c", Name: "c", NameKey: "c", Host: "192.0.2.9"}, {ID: "d", Name: "d", NameKey: "d", Host: "192.0.2.9"}}}
	nes := &alarm.Directory{NEs: []*alarm.NE{{ID: "ne-a", DeviceID: "a", Loopback: "2001:db8::1"}, {ID: "ne", HostName: "pe1", IPAddress: "192.0.2.5"}}}
	b := newBook(fleet, nes, &learned{resolved: map[string][]netip.Addr{"b": {addr("192.0.2.2")}},
		ports: map[string][]netip.Addr{"a": {addr("10.0.0.1"), addr("10.9.9.9"), addr("192.0.2.2")}, "b": {addr("10.9.9.9")}}})
	for name, want := range map[string]string{"192.0.2.1": "a", "::ffff:192.0.2.1": "a", "2001:DB8:0::1": "a", "10.0.0.1": "a", "a": "a",
		"192.0.2.2": "b", "B.example.net.": "b", "PE1": "ne", "192.0.2.5": "ne", "192.0.2.9": "", "10.9.9.9": "", "": "", "z": ""} {
		if got := b.named(name).id(); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
}

func TestOneSendersStormLeavesRoomForOthers(t *testing.T) {
	in, text, taken := newInbox(), strings.Repeat("x", 8000), 0
	for in.offer(message{from: netip.MustParseAddrPort("192.0.2.1:514"), text: text}) {
		taken++
	}
	if !in.offer(message{from: netip.MustParseAddrPort("192.0.2.2:514"), text: text}) {
		t.Error("another sender's message was refused")
	}
	in.close()
	for messages := in.take(); len(messages) > 0; messages = in.take() {
		taken -= len(messages)
	}
	if taken != -1 || in.datagram != 0 || len(in.held) != 0 {
		t.Errorf("%d messages were lost, and %d bytes of %d senders still take room", taken+1, in.datagram, len(in.held))
	}
}

func FuzzAnyTrapIsReadOrRefused(f *testing.F) {
	seed, err := (&gosnmp.SnmpPacket{Version: gosnmp.Version2c, Community: "c", PDUType: gosnmp.SNMPv2Trap, Variables: []gosnmp.SnmpPDU{
		{Name: snmpTrapOID + ".0", Type: gosnmp.ObjectIdentifier, Value: snmpTraps + ".3"}, {Name: ifName + ".1", Type: gosnmp.OctetString, Value: "e1"}}}).MarshalMsg()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, datagram []byte) {
		decoder, _ := TrapConfig{Communities: []string{"c"}}.decoder()
		if p, err := decoder.UnmarshalTrap(datagram, true); err == nil && notificationOf(p).report().Kind == "" {
			t.Fatal("a trap has no kind")
		}
	})
}

func TestAFeedThatIsFarBehindSaysSo(t *testing.T) {
	hub := &Hub{Alarms: alarm.New(dbtest.Open(t, t.TempDir(), "")), Log: slog.New(slog.DiscardHandler)}
	l := hub.newListener("syslog", nil)
	if err := l.listen("127.0.0.1:0", false); err != nil {
		t.Fatal(err)
	}
	defer l.udp.Close()
	l.inbox.offer(message{at: db.Now().Add(-time.Minute)})
	for _, want := range []alarm.FeedState{alarm.Down, alarm.Silent} {
		l.pulse(t.Context(), true)
		if feeds, err := hub.Alarms.Feeds(t.Context()); err != nil || feeds[0].State != want {
			t.Errorf("got %v and %v, want %s", feeds, err, want)
		}
		l.inbox.close()
		l.inbox.take()
	}
}
