package arista

import p "netx/internal/platform"

// syslog reads the messages of EOS.
var syslog = &p.Syslog{
	Code: `(Instance \S+: )?%(?P<code>[\w-]+-\d-\w+): *`,
	Rules: []p.SyslogRule{
		// A description may stand in brackets after the port, so the last state is the one that counts.
		{Code: `LINEPROTO-\d-UPDOWN`, Kind: "link", Text: `Line protocol on Interface ` + p.LogPort + `.*, changed state to ` + p.LogState},
		{Code: `ETH-\d-ERRDISABLE`, Kind: "link", Effect: p.Raises, Text: `.* error detected on (?P<port>[\w/-]+)`},
		{Code: `BGP-\d-ADJCHANGE`, Kind: "bgp",
			Text: `peer ` + p.LogPeer + `(?P<part>%\S+)? \((VRF (?P<vrf>\S+) )?.*old state ` + p.LogWas + ` .*new state ` + p.LogState},
		{Code: `OSPF(?P<part>3)?-\d-OSPF3?_ADJACENCY_(?P<state>ESTABLISHED|TEARDOWN)`, Kind: "ospf",
			Text: `NGB ` + p.LogPeer + `, interface (?P<part>\S+)`},
		{Code: `ISIS-\d-ISIS_ADJCHG`, Kind: "isis",
			Text: `((?P<part>L\w+) )?Neighbor State Change for SystemID (?P<peer>\S+) on ` + p.LogPort + ` to ` + p.LogState},
		{Code: `BFD-\d-STATE_CHANGE`, Kind: "bfd",
			Text: `peer \(vrf:(?P<vrf>[^,]+), ip:` + p.LogPeer + `, intf:(?P<port>[^,]*),.* from ` + p.LogWas + ` to ` + p.LogState},
		{Code: `SYS-\d-CONFIG_(I|SESSION_COMMIT_SUCCESS|REPLACE_SUCCESS)`, Kind: "config", Effect: p.Notes},
		{Code: `SYS-\d-(SYSTEM_RESTARTED|RELOAD)`, Kind: "reboot", Effect: p.Notes},
	},
}
