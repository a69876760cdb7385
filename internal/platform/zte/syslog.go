package zte

import p "netx/internal/platform"

// syslog reads the messages of ZXROS. An alarm has a number, says itself whether it occurred or cleared, and names
// its module between per cent signs. The name that the rules see is the module.
var syslog = &p.Syslog{
	Code: `(?i)([\d:/ -]+[A-Z]* )?(An? )?(alarm|notification) \d+ (ID \d+ )?(level \d+ )?` +
		`(?P<state>occurred|cleared|disappeared)[^%]*%(?P<code>[\w -]+)% *`,
	Rules: []p.SyslogRule{
		{Code: `IP|PORT|ETHERNET`, Kind: "link", Text: `.*?interface ?\(index=\d+, ?name='(?P<port>[^']+)'\) turned into (?P<part>physical)?`},
		{Code: `IP|PORT|ETHERNET`, Kind: "link", Text: `Interface (down|up) on ` + p.LogPort},
		{Code: `BFD`, Kind: "bfd", Text: `.*?Local/Peer:[^/]+/` + p.LogPeer},
		{Code: `(?P<kind>BGP|OSPF|LDP)(?P<part>[vV]3)?`, Text: `.*?(Neighbou?r|Nbr|peer)\W+` + p.LogPeer + `(.*?\b(?P<port>[a-z]*gei[-_][\d/.]+|smartgroup[\d.]+|vlan\d+))?`},
		{Code: `IS-?IS`, Kind: "isis", Text: `.*?(?P<peer>\w{4}\.\w{4}\.\w{4})(.*?\b(?P<port>[a-z]*gei[-_][\d/.]+|smartgroup[\d.]+|vlan\d+))?`},
		{Code: `ENVIRONMENT|POWER|FAN`, Text: `.*?(?P<part>(?P<kind>fan|power|temperature)\D{0,12}\d+)`},
	},
}
