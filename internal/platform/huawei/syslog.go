package huawei

import p "netx/internal/platform"

// syslog reads the messages of VRP 5 and 8. A name is MODULE/LEVEL/BRIEF, and on VRP 8 an alarm's ends in _active or _clear.
var syslog = &p.Syslog{
	Code: `(%%\d\d)?(?P<code>[\w-]+/\d/\w+)(\(\w\))?(\[\d+\])?: *((VS|CID)=[^;]*;)?`,
	Rules: []p.SyslogRule{
		{Code: `IFNET/\d/linkDown_(?P<state>active|clear)`, Kind: "link", Text: `.*?\(ifName=` + p.LogPort},
		{Code: `(IFNET|IFPDT|PHY)/\d/IF_STATE`, Kind: "link", Layer: p.Carrier, Text: `Interface ` + p.LogPort + ` has turned into ` + p.LogState},
		{Code: `PHY/\d/PHY_STATUS_(UP2)?(?P<state>UP|DOWN)`, Kind: "link", Layer: p.Carrier, Text: `(Slot=\d+; *)?` + p.LogPort + ` change status`},
		{Code: `IFNET/\d/LINK_STATE`, Kind: "link", Layer: p.LineProtocol,
			Text: `The line protocol (IP )?on the interface ` + p.LogPort + ` has entered the ` + p.LogState},
		{Code: `IFNET/\d/IF_(PVC|LINK)(?P<state>UP|DOWN)`, Kind: "link", Text: `.*InterfaceName[= ]` + p.LogPort},

		{Code: `BGP/\d/STATE_CHG_UPDOWN`, Kind: "bgp",
			Text: `The status of the peer ` + p.LogPeer + ` changed from ` + p.LogWas + ` to ` + p.LogState + `(.*InstanceName=(?P<vrf>[^,)]+))?`},
		{Code: `BGP/\d/(PEER_ESTABLISHED_NOTIFICATION|bgpEstablished|bgpBackwardTransition_clear)`, Kind: "bgp", Effect: p.Clears, Text: bgpPeer},
		{Code: `BGP/\d/(PEER_BACKWARD\w*|bgpBackwardTransition(_active)?)`, Kind: "bgp", Effect: p.Raises, Text: bgpPeer},

		{Code: `OSPF/\d/NBR_(CHANGE|CHANGE_E|CHG_DOWN|CHG_UP)`, Kind: "ospf",
			Text: `.*?(NeighborAddress|NbrIpAddr)=` + p.LogPeer + `.*?PreviousState=` + p.LogWas + `, *\w+CurrentState=` + p.LogState},
		{Code: `OSPF/\d/ospfNbrStateChange_(?P<state>active|clear)`, Kind: "ospf", Text: `.*?NbrIpAddress=` + p.LogPeer},

		{Code: `ISIS/\d/isisAdjacencyChange_(?P<state>active|clear)`, Kind: "isis",
			Text: `.*?(?P<part>SysLevel=\d).*?LspId=(?P<peer>\w{4}\.\w{4}\.\w{4}).*?IfName=` + p.LogPort},
		{Code: `ISIS/\d/ADJ_CHANGE(_LEVEL)?`, Kind: "isis",
			Text: `.*?Neighbou?r=(?P<peer>[^,]+), *(InterfaceName|IfName)=` + p.LogPort + `, *CurrentState=` + p.LogState},

		{Code: `BFD/\d/STACHG_(TO|DWNTO)(?P<state>UP|DWN)`, Kind: "bfd", Text: `.*?(?P<part>Discriminator=\d+)`},
		{Code: `LDP/\d/mplsLdpSessionDown_(?P<state>active|clear)`, Kind: "ldp", Text: `.*?PeerLsrId=(?P<peer>[\d.]+)`},

		// Hardware alarms of VRP 8 all have one shape, and their names tell the kind.
		{Code: `(DEVM|ENTITYTRAP|SRM|LCM|SYSTEM)/\d/hw(?P<part>(?P<kind>\w*(Optical|Power|Fan|Temp)\w*?))_(?P<state>active|clear)`,
			Text: `(.*?Ent(ity)?PhysicalName=("?(?P<port>\w*GE\d+/[\d/:]+|\w*Ethernet\d+/[\d/:]+)|(?P<part>[^,)]+)))?(.*?FaultID=(?P<part>\d+))?`},

		{Code: `(CONFIGURATION|CFM|CFG|CONFIGURE)/\d/(hwCfgChgNotify|hwCfgManEventlog|CFGCHANGE\w*|CFG_CHANGE\w*)|SNMP/\d/DATASYNC_CFGCHANGE|DS/\d/DATASYNC_CFGCHANGE`,
			Kind: "config", Effect: p.Notes},
		{Code: `SNMP/\d/(?i:(cold|warm)_?start)|CMD/\d/REBOOT`, Kind: "reboot", Effect: p.Notes},
	},
}

const bgpPeer = `.*?PeerRemoteAddr=` + p.LogPeer + `(.*?(VpnInstance|VrfName)=(?P<vrf>[^,)]+))?`
