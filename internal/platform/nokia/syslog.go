package nokia

import p "netx/internal/platform"

// syslog reads the messages of SR OS: a sequence number, the router instance, and APPLICATION-SEVERITY-name-id.
// The name that the rules see is the event's.
var syslog = &p.Syslog{
	Code: `\d+ (?P<vrf>\S+) \w+-[A-Z]+-(?P<code>\w+)-\d+ *`,
	Rules: []p.SyslogRule{
		{Code: `link(?P<state>Up|Down)`, Kind: "link", Text: `.*?\]: +Interface (?P<port>.+) is (not )?operational`},
		{Code: `tBgpNgBackwardTransition|bgpBackwardTrans(ition|Notification)`, Kind: "bgp", Effect: p.Raises, Text: bgpPeer},
		{Code: `tBgpNgEstablished|bgpEstablished(Notification)?`, Kind: "bgp", Effect: p.Clears, Text: bgpPeer},
		{Code: `tmnxOspf(Ng)?NbrStateChange`, Kind: "ospf",
			Text: `.*?Neighbor ` + p.LogPeer + `( on (?P<port>.+?))? router state changed to ` + p.LogState},
		// The neighbour's id is not always known by the time that it is lost.
		{Code: `(tmnx|vRtr)IsisAdjacencyChange`, Kind: "isis",
			Text: `.*?Adjacency status changed to ` + p.LogState + ` for interface: (?P<port>[^,]+), for level: (?P<part>\w+)`},
		{Code: `vRtrLdp(Ng)?SessionStateChange`, Kind: "ldp", Text: `.*?(?P<peer>\d+\.\d+\.\d+\.\d+):\d+.* (?P<state>operational|nonexistent|inService|outOfService)\b`},
		{Code: `tmnx(Ext)?BfdSession(?P<state>Up|Down)|tmnxBfdSess(?P<state>Up|Down)`, Kind: "bfd", Text: `.*?(?P<part>Local Discriminator \d+)`},
		{Code: `mdCommitSucceeded|tmnxConfig(Modify|Create|Delete)|ssiSave(Increment)?ConfigSucceeded`, Kind: "config", Effect: p.Notes},
		{Code: `(cold|warm)Start`, Kind: "reboot", Effect: p.Notes},
	},
}

const bgpPeer = `.*?Peer ` + p.LogPeer + `: `
