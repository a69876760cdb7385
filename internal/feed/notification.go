package feed

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gosnmp/gosnmp"

	"netx/internal/alarm"
	"netx/internal/db"
)

// Objects of SNMPv2-MIB, SNMP-COMMUNITY-MIB, IF-MIB, BGP4-MIB and OSPF-MIB.
const (
	sysUpTime       = ".1.3.6.1.2.1.1.3"
	snmpTrapOID     = ".1.3.6.1.6.3.1.1.4.1"
	snmpTraps       = ".1.3.6.1.6.3.1.1.5"
	snmpTrapAddress = ".1.3.6.1.6.3.18.1.3"
	ifIndex         = ".1.3.6.1.2.1.2.2.1.1"
	ifDescr         = ".1.3.6.1.2.1.2.2.1.2"
	ifAdminStatus   = ".1.3.6.1.2.1.2.2.1.7"
	ifName          = ".1.3.6.1.2.1.31.1.1.1.1"
	bgp             = ".1.3.6.1.2.1.15"
	bgpPeerState    = bgp + ".3.1.2"
	bgpPeerAddress  = bgp + ".3.1.7"
	ospf            = ".1.3.6.1.2.1.14"
	ospfNbrAddress  = ospf + ".10.1.1"
	ospfNbrRouterID = ospf + ".10.1.3"
	ospfNbrState    = ospf + ".10.1.6"
	ospfVirtNbrID   = ospf + ".11.1.2"
	ospfVirtState   = ospf + ".11.1.5"
)

type trapMeaning struct {
	name   string
	kind   alarm.Kind
	action alarm.Action
}

// standardTraps is keyed without the 0 before the last number, which a trap gains or loses between SNMP's versions.
var standardTraps = map[string]trapMeaning{
	snmpTraps + ".1":  {"coldStart", alarm.Reboot, alarm.Note},
	snmpTraps + ".2":  {"warmStart", alarm.Reboot, alarm.Note},
	snmpTraps + ".3":  {"linkDown", alarm.Link, alarm.Raise},
	snmpTraps + ".4":  {"linkUp", alarm.Link, alarm.Clear},
	snmpTraps + ".5":  {"authenticationFailure", alarm.Other, alarm.Note},
	bgp + ".1":        {"bgpEstablishedNotification", alarm.BGP, alarm.Clear},
	bgp + ".2":        {"bgpBackwardTransNotification", alarm.BGP, alarm.Raise},
	bgp + ".7.1":      {"bgpEstablished", alarm.BGP, alarm.Clear},
	bgp + ".7.2":      {"bgpBackwardTransition", alarm.BGP, alarm.Raise},
	ospf + ".16.2.2":  {"ospfNbrStateChange", alarm.OSPF, alarm.Note},
	ospf + ".16.2.3":  {"ospfVirtNbrStateChange", alarm.OSPF, alarm.Note},
	ospf + ".16.2.16": {"ospfIfStateChange", alarm.OSPF, alarm.Note},
}

var ospfStates = map[string]trapMeaning{
	"1": {name: "down", action: alarm.Raise}, "2": {name: "attempt", action: alarm.Raise}, "3": {name: "init", action: alarm.Raise},
	"4": {name: "twoWay", action: alarm.Clear}, // where two routers rest if neither is designated
	"5": {name: "exchangeStart"}, "6": {name: "exchange"}, "7": {name: "loading"}, "8": {name: "full", action: alarm.Clear},
}

// notification is a trap or an inform of any version.
type notification struct {
	oid, agent string
	ticks      int64 // hundredths of a second since the agent started
	values     []gosnmp.SnmpPDU
}

func notificationOf(p *gosnmp.SnmpPacket) notification {
	n := notification{values: p.Variables}
	_, n.oid = n.find(snmpTrapOID)
	_, n.agent = n.find(snmpTrapAddress)
	_, ticks := n.find(sysUpTime)
	n.ticks, _ = strconv.ParseInt(ticks, 10, 64)
	if p.PDUType == gosnmp.Trap { // RFC 3584, 3.1
		n.oid, n.agent, n.ticks = snmpTraps+"."+strconv.Itoa(p.GenericTrap+1), cmp.Or(n.agent, p.AgentAddress), int64(p.Timestamp)
		if p.GenericTrap == 6 {
			n.oid = p.Enterprise + ".0." + strconv.Itoa(p.SpecificTrap)
		}
	}
	return n
}

// find returns the index and the value of the first variable of an object.
func (n notification) find(object string) (index, value string) {
	for _, v := range n.values {
		if index, ok := strings.CutPrefix(v.Name+".", object+"."); ok && v.Value != nil {
			if text, ok := v.Value.([]byte); ok {
				return strings.TrimSuffix(index, "."), strings.TrimRight(string(text), "\x00")
			}
			return strings.TrimSuffix(index, "."), fmt.Sprint(v.Value)
		}
	}
	return "", ""
}

func (n notification) value(object string) string { _, value := n.find(object); return value }

func (n notification) report() alarm.Report {
	key := n.oid
	if last := strings.LastIndexByte(key, '.'); last > 0 {
		key = strings.TrimSuffix(key[:last], ".0") + key[last:]
	}
	m, standard := standardTraps[key]
	if !standard {
		m = trapMeaning{name: strings.TrimPrefix(n.oid, "."), kind: alarm.Other}
	}
	r := alarm.Report{Action: m.action, Kind: m.kind, EventType: m.name, Severity: faultSeverity(m.kind), Stamp: db.Time(n.ticks * 10)}
	described, _, _ := strings.Cut(n.value(ifDescr), ",") // SR OS goes on with the port's type and description
	r.Port = cmp.Or(n.value(ifName), described)
	var detail string
	switch m.kind {
	case alarm.Link:
		if index, _ := n.find(ifAdminStatus); r.Port == "" {
			r.Object = "ifIndex " + cmp.Or(n.value(ifIndex), index)
		}
		if n.value(ifAdminStatus) == "2" {
			r.Severity, detail = alarm.Warning, "administratively down"
		}
	case alarm.BGP:
		index, _ := n.find(bgpPeerState)
		r.Peer = cmp.Or(n.value(bgpPeerAddress), index)
	case alarm.OSPF:
		address := n.value(ospfNbrAddress)
		r.Peer, r.PeerAliases = cmp.Or(n.value(ospfNbrRouterID), n.value(ospfVirtNbrID), address), []string{address}
		state := ospfStates[cmp.Or(n.value(ospfNbrState), n.value(ospfVirtState))]
		r.Action, detail = state.action, state.name
	}
	if r.Action == alarm.Note {
		r.Severity, detail = alarm.Info, cmp.Or(detail, n.numbers())
	}
	r.Cause = strings.Join(strings.Fields(m.name+" "+cmp.Or(r.Peer, r.Port, r.Object)+" "+detail), " ")
	return r
}

// numbers lists the variables but for their strings. Without its MIB, nothing tells a string that is a secret.
func (n notification) numbers() string {
	var text strings.Builder
	for _, v := range n.values {
		if v.Name == sysUpTime+".0" || v.Name == snmpTrapOID+".0" {
			continue
		} else if _, ok := v.Value.([]byte); ok {
			v.Value = "(text)"
		}
		fmt.Fprintf(&text, " %s=%v", strings.TrimPrefix(v.Name, "."), v.Value)
	}
	return text.String()
}
