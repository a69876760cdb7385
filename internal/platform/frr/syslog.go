package frr

import p "netx/internal/platform"

// syslog reads the messages of FRRouting, which go by the name of their daemon, and the Linux kernel's about ports.
var syslog = &p.Syslog{
	Code: `(\[[\w-]+\](\[EC \d+\])? )?`,
	Rules: []p.SyslogRule{
		// An unnumbered neighbour goes by its interface.
		{Code: `bgpd`, Kind: "bgp", Text: `%ADJCHANGE: neighbor \*?(?P<peer>[^\s(]+)(\(.*?\))?( in vrf (?P<vrf>\S+))? (?P<state>Up|Down)\b`},
		{Code: `ospf(?P<part>6)?d`, Kind: "ospf",
			Text: `AdjChg: Nbr (?P<peer>[\d.]+).*? on (?P<port>[^\s:]+)\S* ` + p.LogWas + ` -> ` + p.LogState},
		{Code: `isisd|fabricd`, Kind: "isis",
			Text: `%ADJCHANGE: Adjacency to (?P<peer>\S+) \(` + p.LogPort + `\)( for (?P<part>\S+))? changed from ` + p.LogWas + ` to ` + p.LogState},
		{Code: `bfdd`, Kind: "bfd",
			Text: `(state-change|Session-Change): \[.*?peer:` + p.LogPeer + `.*?( vrf:(?P<vrf>[^\s\]]+))?( ifname:(?P<port>[^\s\]]+))?\] ` + p.LogWas + ` -> ` + p.LogState},
		{Code: `zebra`, Kind: "link", Text: `Intf ` + p.LogPort + `\(\d+\) has (come|gone) ` + p.LogState},
		{Code: `kernel`, Kind: "link", Text: `(\[[\d. ]+\] )?(\S+ ){0,2}?(?P<port>[\w.-]+):? (NIC )?Link (is )?(?P<state>Up|Down)\b`},
		{Code: `\w+`, Kind: "config", Effect: p.Notes, Text: `Configuration Read in Took`},
		{Code: `watchfrr`, Kind: "reboot", Effect: p.Notes, Text: `all daemons up`},
	},
}
