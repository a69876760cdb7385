package h3c

import p "netx/internal/platform"

// syslog reads the messages of Comware 5 and 7. Fields such as -Slot=1; may stand before the text.
var syslog = &p.Syslog{
	Code: `(%%\d\d)?(?P<code>[\w-]+/\d/\w+)(\(\w\))?: *(-\w+=[^;]*; *)*`,
	Rules: []p.SyslogRule{
		{Code: `IFNET/\d/PHY_UPDOWN`, Kind: "link", Layer: p.Carrier, Text: `Physical state on the interface ` + p.LogPort + ` changed to ` + p.LogState},
		{Code: `IFNET/\d/(PHY|LINK)_UPDOWN`, Kind: "link", Layer: p.Carrier, Text: `(?P<port>\S+?):? link status is ` + p.LogState},
		{Code: `IFNET/\d/(LINK|LINEPROTO)_UPDOWN`, Kind: "link", Layer: p.LineProtocol,
			Text: `Line protocol (state )?on the interface ` + p.LogPort + ` (changed to|is) ` + p.LogState},
		{Code: `BGP/\d/BGP_STATE_CHANGED(_REASON)?`, Kind: "bgp",
			Text: `(BGP[^.\s]*\.(?P<vrf>[^:\s]*): *)?` + p.LogPeer + `\S* +(\(.*\) +)?state (has|is) changed from ` + p.LogWas + ` to ` + p.LogState},
		{Code: `OSPF(?P<part>V3)?/\d/OSPF(v3)?_NBR_CHG`, Kind: "ospf",
			Text: `.*?Neighbou?r ` + p.LogPeer + ` ?\(` + p.LogPort + `\).*? from ` + p.LogWas + ` to ` + p.LogState},
		{Code: `ISIS/\d/ISIS_NBR_CHG`, Kind: "isis",
			Text: `.*?(?P<part>Level-\d|P2P) adjacency (?P<peer>\S+) \(` + p.LogPort + `\), state changed? to:? ` + p.LogState},
		{Code: `BFD/\d/BFD_CHANGE_FSM`, Kind: "bfd",
			Text: `Sess\[[^/]+/` + p.LogPeer + `(.*?Interface:` + p.LogPort + `)?.*Sta: ` + `(?P<was>\w+)->` + p.LogState},
		{Code: `LDP/\d/LDP_SESSION_CHG`, Kind: "ldp", Text: `Session \((?P<peer>[\d.]+):\d+, (public instance|(VPN instance: )?(?P<vrf>[^)]+))\) is ` + p.LogState},
		{Code: `DEV/\d/(?P<kind>POWER|FAN)_(?P<state>FAILED|ABSENT|RECOVERED)`, Text: `(?P<part>.*?(Power|Fan) \d+)`},
		{Code: `DEV/\d/TEMPERATURE_(ALARM|WARNING|LOW|SHUTDOWN)`, Kind: "temperature", Effect: p.Raises, Text: sensor},
		{Code: `DEV/\d/TEMPERATURE_NORMAL`, Kind: "temperature", Effect: p.Clears, Text: sensor},
		{Code: `OPTMOD/\d/(?P<part>RX_POW|TX_POW|BIAS|TEMP|VOLT)_(?P<state>HIGH|LOW|NORMAL)`, Kind: "optics", Text: `(?P<port>\S+?):\s`},
		{Code: `CFGMAN/\d/CFGMAN_(CFGCHANGED|EXIT_FROM_CONFIGURE)`, Kind: "config", Effect: p.Notes},
		{Code: `DEV/\d/SYSTEM_REBOOT|SYSLOG/\d/SYSLOG_RESTART|SNMP/\d/SNMP_(COLD|WARM)_?START`, Kind: "reboot", Effect: p.Notes},
	},
}

const sensor = `.*? on (?P<part>.*?sensor \w+ \d+)`
