package feed

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"
	"golang.org/x/time/rate"
)

// TrapConfig says whose traps are believed. Its tags make it flags.
type TrapConfig struct {
	Communities  []string `placeholder:"WORD" help:"Communities of SNMP v1 and v2c traps. Prefer the variable to the flag, which other users can see."`
	User         string   `placeholder:"NAME" help:"The user of SNMP v3 traps."`
	Auth         string   `default:"SHA" help:"Its authentication: MD5, SHA, SHA-224, SHA-256, SHA-384 or SHA-512."`
	AuthPassword string   `placeholder:"TEXT" help:"Its authentication password."`
	Priv         string   `default:"AES" help:"Its encryption: DES, AES, AES-192, AES-256, or Cisco's AES-192-C or AES-256-C."`
	PrivPassword string   `placeholder:"TEXT" help:"Its encryption password. Without one, traps are signed only."`
}

func protocolNamed[P fmt.Stringer](name string, all ...P) (P, bool) {
	name = strings.ToUpper(strings.ReplaceAll(name, "-", ""))
	i := slices.IndexFunc(all, func(p P) bool { return name == p.String() || name == p.String()+"128" || name == p.String()+"1" })
	return all[max(i, 0)], i >= 0
}

func (c TrapConfig) decoder() (*gosnmp.GoSNMP, error) {
	if c.User == "" {
		if len(c.Communities) == 0 || slices.Contains(c.Communities, "") {
			return nil, errors.New("--traps needs NETX_TRAP_COMMUNITIES, or NETX_TRAP_USER and its passwords")
		}
		return &gosnmp.GoSNMP{Version: gosnmp.Version2c}, nil
	}
	auth, knownAuth := protocolNamed(c.Auth, gosnmp.MD5, gosnmp.SHA, gosnmp.SHA224, gosnmp.SHA256, gosnmp.SHA384, gosnmp.SHA512)
	priv, knownPriv := protocolNamed(c.Priv, gosnmp.DES, gosnmp.AES, gosnmp.AES192, gosnmp.AES256, gosnmp.AES192C, gosnmp.AES256C)
	level := gosnmp.AuthPriv
	switch {
	case !knownAuth || !knownPriv:
		return nil, errors.New("--trap-auth or --trap-priv names a protocol that `netx serve --help` doesn't list")
	case c.AuthPassword == "":
		return nil, errors.New("--trap-user needs NETX_TRAP_AUTH_PASSWORD")
	case c.PrivPassword == "":
		priv, level = gosnmp.NoPriv, gosnmp.AuthNoPriv
	}
	return &gosnmp.GoSNMP{Version: gosnmp.Version3, SecurityModel: gosnmp.UserSecurityModel, MsgFlags: level,
		SecurityParameters: &gosnmp.UsmSecurityParameters{UserName: c.User, AuthenticationProtocol: auth, AuthenticationPassphrase: c.AuthPassword,
			PrivacyProtocol: priv, PrivacyPassphrase: c.PrivPassword}}, nil
}

// ListenTraps opens a UDP address for SNMP notifications.
func (h *Hub) ListenTraps(address string, relays []netip.Prefix, c TrapConfig) (*Listener, error) {
	decoder, err := c.decoder()
	if err != nil {
		return nil, err
	}
	r := &trapReader{Listener: h.newListener("traps", relays), decoder: decoder, communities: c.Communities, complain: rate.Sometimes{Interval: time.Minute}}
	r.read = r.readTrap
	return r.Listener, r.listen(address, false)
}

type trapReader struct {
	*Listener
	decoder     *gosnmp.GoSNMP
	communities []string
	complain    rate.Sometimes
}

func (l *trapReader) believed(p *gosnmp.SnmpPacket) bool {
	if p.Version == gosnmp.Version3 { // the decoder has checked the user and the signature
		level := l.decoder.MsgFlags & gosnmp.AuthPriv
		return level != 0 && p.SecurityModel == gosnmp.UserSecurityModel && p.MsgFlags&level == level && p.PDUType == gosnmp.SNMPv2Trap
	}
	return (p.PDUType == gosnmp.Trap || p.PDUType == gosnmp.SNMPv2Trap || p.PDUType == gosnmp.InformRequest) &&
		slices.ContainsFunc(l.communities, func(c string) bool { return subtle.ConstantTimeCompare([]byte(c), []byte(p.Community)) == 1 })
}

func (l *trapReader) readTrap(b *batch, m message) {
	packet, err := l.decoder.UnmarshalTrap([]byte(m.text), true)
	if err != nil || !l.believed(packet) { // the error may quote the packet, with its community
		l.health.ignore()
		l.complain.Do(func() {
			l.hub.Log.Warn("ignoring a trap: it is malformed, or its community, user or passwords are not those that netx was given", "from", plain(m.from.Addr()))
		})
		return
	}
	n := notificationOf(packet)
	from, ok := l.identify(b, m, n.agent)
	if !ok {
		return
	}
	r := n.report()
	r.At = m.at
	b.add(from, r)
	if packet.PDUType == gosnmp.InformRequest && from.known() {
		packet.PDUType, packet.Error, packet.ErrorIndex = gosnmp.GetResponse, gosnmp.NoError, 0
		if receipt, err := packet.MarshalMsg(); err == nil {
			b.stored = append(b.stored, func() { _, _ = l.udp.WriteToUDPAddrPort(receipt, m.from) }) // the device asks again
		}
	}
}
