package juniper

import p "netx/internal/platform"

// syslog reads the messages of Junos, plain and structured.
var syslog = &p.Syslog{
	// explicit-priority puts the facility and the level before the name.
	Code: `(%[A-Z]+-\d(-|: ))?((?P<code>[A-Z][A-Z0-9]*_[A-Z0-9_]+): *)?`,
	Secrets: []string{
		`unauthorized SNMP community from [^(]*\((.+)\)`,
		`function-name="nsa_log_community".*? index1="(.+)"`,
		`set: \[[^\]]*(key|password|secret|community|md5)[^\]]*\] (.+)`,
		`pathname="[^"]*(key|password|secret|community|md5)[^"]*" (.+)`,
	},
	Rules: []p.SyslogRule{
		{Code: `SNMP_TRAP_LINK_(?P<state>UP|DOWN)`, Kind: "link", Text: `.*ifName ` + p.LogPort},
		{Code: `RPD_BGP_NEIGHBOR_STATE_CHANGED`, Kind: "bgp",
			Text: `BGP peer ` + p.LogPeer + `.* changed state from ` + p.LogWas + ` to ` + p.LogState + `(.*\(instance (?P<vrf>[^)]+)\))?`},
		{Code: `RPD_OSPF_NBR(UP|DOWN)`, Kind: "ospf",
			Text: `OSPF neighbor ` + p.LogPeer + ` \((realm \S+ )?` + p.LogPort + `.*? state changed from ` + p.LogWas + ` to ` + p.LogState},
		{Code: `RPD_ISIS_ADJ(?P<state>UP|DOWN)`, Kind: "isis", Text: `IS-IS \w+ (?P<part>L\d) adjacency to (?P<peer>\S+) on ` + p.LogPort},
		{Code: `BFDD_TRAP_[SM]HOP_STATE_(?P<state>UP|DOWN)`, Kind: "bfd", Text: `.*?(interface: ` + p.LogPort + `, )?peer addr: ` + p.LogPeer},
		{Code: `RPD_LDP_SESSION(?P<state>UP|DOWN)`, Kind: "ldp", Text: `LDP session ` + p.LogPeer},
		// craftd and chassisd repeat what alarmd says, in other words.
		{Code: `alarmd`, Text: `Alarm (?P<state>set|cleared): (?P<kind>.*?) ?(id=\d+, )?color=(?P<severity>\w+), class=\w+, reason=(?P<part>(?P<kind>.*))`},
		{Code: `UI_COMMIT|UI_COMMIT_COMPLETED|UI_COMMIT_NOT_CONFIRMED`, Kind: "config", Effect: p.Notes},
		{Code: `UI_REBOOT_EVENT|SNMPD_TRAP_(COLD|WARM)_START`, Kind: "reboot", Effect: p.Notes},
	},
}
