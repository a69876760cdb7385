package cisco

import p "netx/internal/platform"

// syslog reads the messages of IOS, IOS XE, IOS XR and NX-OS, whose names don't collide. A name is
// FACILITY-LEVEL-MNEMONIC, and the facility may name a stack member or a card too.
var syslog = &p.Syslog{
	Code: `%(?P<code>[\w-]+-\d-\w+) ?: *`,
	Rules: []p.SyslogRule{
		{Code: `(PKT_INFRA-)?LINK(-\w+)?-\d-(UPDOWN|CHANGED)`, Kind: "link", Layer: p.Carrier,
			Text: `Interface ` + p.LogPort + `, changed state to (administratively )?` + p.LogState},
		{Code: `(PKT_INFRA-)?LINEPROTO(-\w+)?-\d-UPDOWN`, Kind: "link", Layer: p.LineProtocol,
			Text: `Line protocol on Interface ` + p.LogPort + `, changed state to (administratively )?` + p.LogState},
		{Code: `PM(-\w+)?-\d-ERR_DISABLE`, Kind: "link", Effect: p.Raises, Text: `.* error detected on ` + p.LogPort},
		// These two are steps on the way to another state, or to a port that no longer exists.
		{Code: `ETHPORT-\d-IF_DOWN_(INITIALIZING|CFG_CHANGE)`, Kind: "link", Effect: p.Notes, Text: `Interface ` + p.LogPort},
		{Code: `ETHPORT-\d-IF_DOWN_INTERFACE_REMOVED`, Kind: "link", Effect: p.Clears, Text: `Interface ` + p.LogPort},
		{Code: `(ETHPORT|PORT)-\d-IF_DOWN\w*`, Kind: "link", Effect: p.Raises, Text: `(%\$.*%\$ )?Interface ` + p.LogPort},
		{Code: `(ETHPORT|PORT)-\d-IF_UP`, Kind: "link", Effect: p.Clears, Text: `(%\$.*%\$ )?Interface ` + p.LogPort},

		{Code: `(ROUTING-)?BGP-\d-ADJCHANGE(_DETAIL)?`, Kind: "bgp",
			Text: `(bgp-\S* +(\[\d+\] +)?(\((?P<vrf>\S+)\) )?)?neighbor \*?` + p.LogPeer +
				`\S*( vpn vrf (?P<vrf>\S+))? (?P<state>Up|Down)\b(.*\(VRF: (?P<vrf>[^)]+)\))?`},

		{Code: `(ROUTING-)?OSPF(?P<part>[vV]3)?-\d-(ADJCHG|NBRSTATE)`, Kind: "ospf",
			Text: `.*?Nbr ` + p.LogPeer + ` on ` + p.LogPort + `.*? from ` + p.LogWas + ` to ` + p.LogState},
		{Code: `OSPF(?P<part>[vV]3)?-\d-ADJCHANGE`, Kind: "ospf", Text: `.*?Nbr ` + p.LogPeer + ` on ` + p.LogPort + ` went ` + p.LogState},

		{Code: `(CLNS|ROUTING-ISIS)-\d-ADJCHANGE`, Kind: "isis",
			Text: `(ISIS.*?: )?Adjacency to (?P<peer>\S+) \(` + p.LogPort + `\) (\((?P<part>L[12L]+)\) )?` + p.LogState},
		{Code: `ISIS-\d-ADJCHANGE`, Kind: "isis", Text: `.*?adj (?P<part>L[12]+ )?(?P<peer>\S+) over ` + p.LogPort + ` - ` + p.LogState},

		{Code: `(L2-)?BFD-\d-SESSION_STATE_(?P<state>UP|DOWN)`, Kind: "bfd", Text: `.*?neighbor ` + p.LogPeer + `( on interface ` + p.LogPort + `)?`},
		// IOS names a session only by its discriminator, and one that is destroyed comes back under another.
		{Code: `BFDFSM-\d-BFD_SESS_(?P<state>UP|DOWN)`, Kind: "bfd", Text: `.*?(?P<part>ld:\d+)`},
		{Code: `BFD-\d-BFD_SESS_DESTROYED`, Kind: "bfd", Effect: p.Clears, Text: `.*?(?P<part>ld:\d+)`},

		{Code: `LDP-\d-NBRCHG|ROUTING-LDP-\d-NBR_CHANGE`, Kind: "ldp",
			Text: `(VRF '(?P<vrf>[^']+)' \S+ )?(LDP )?Neighbor (?P<peer>[\d.]+):\d+.*? (?P<state>UP|DOWN)\b`},

		{Code: `PKT_INFRA-FM-\d-FAULT_(?P<severity>CRITICAL|MAJOR|MINOR)`,
			Text: `ALARM_\w+ :(?P<part>(?P<kind>[^:]+?)) *:(?P<state>DECLARE|CLEAR) *:(?P<part>[^:]*):( *(?P<port>[a-z]+\d+(/\w+)+) *$)?`},
		{Code: `PLATFORM-\d-PS_(FAIL|REMOVE|ABSENT)`, Kind: "power", Effect: p.Raises, Text: `.*?(?P<part>Power supply \d+)`},
		{Code: `PLATFORM-\d-PS_OK`, Kind: "power", Effect: p.Clears, Text: `(?P<part>Power supply \d+)`},
		{Code: `PLATFORM-\d-FAN_?(MOD_)?(FAIL|REMOVED?)\w*`, Kind: "fan", Effect: p.Raises, Text: `.*?(?P<part>Fan module \d+)`},
		{Code: `PLATFORM-\d-FAN_?(MOD_)?(FAN_)?OK`, Kind: "fan", Effect: p.Clears, Text: `.*?(?P<part>Fan module \d+)`},
		{Code: `PLATFORM-\d-MOD_TEMP(MIN|MAJ)ALRM`, Kind: "temperature", Effect: p.Raises, Text: `(?P<part>\w+-\d+)(.*?(?P<part>Sensor=\d+))?`},
		{Code: `PLATFORM-\d-MOD_TEMPOK`, Kind: "temperature", Effect: p.Clears, Text: `(?P<part>\w+-\d+)(.*?(?P<part>Sensor=\d+))?`},
		{Code: `(IOSXE|PLATFORM)_PEM-\d-(?P<kind>PEM|FAN)(?P<state>FAIL|OK)`, Text: `The (?P<part>\w+ in .*?slot \S+)`},
		{Code: `PLATFORM_FEP-\d-FRU_PS_SIGNAL_(?P<state>FAULTY|OK)`, Kind: "power", Text: `((?P<part>Switch \d+): )?.*?(?P<part>power supply \w+)`},
		{Code: `PLATFORM_THERMAL-\d-FRU_FAN_(?P<state>FAILURE|RECOVERY)`, Kind: "fan", Text: `((?P<part>Switch \d+): )?.*?(?P<part>fan \w+)`},
		{Code: `ENVIRONMENTAL-\d-(ALERT|NOTICE)`,
			Text: `(?P<part>(?P<kind>.+?), Location: \w+), State: ` + p.LogState},

		{Code: `SFF8472-\d-THRESHOLD_VIOLATION(_CLEAR(ED)?|_RECOVER\w*)`, Kind: "optics", Effect: p.Clears, Text: sff8472},
		{Code: `SFF8472-\d-THRESHOLD_VIOLATION`, Kind: "optics", Effect: p.Raises, Text: sff8472},
		{Code: `ETHPORT-\d-IF_(XCVR|SFP)_(ALARM|WARNING)`, Kind: "optics", Effect: p.Clears,
			Text: `Interface ` + p.LogPort + `, (?P<part>.*?(Alarm|Warning)) cleared`},
		{Code: `ETHPORT-\d-IF_(XCVR|SFP)_(ALARM|WARNING)`, Kind: "optics", Effect: p.Raises,
			Text: `Interface ` + p.LogPort + `, (?P<part>.*?(Alarm|Warning))`},

		{Code: `(MGBL-)?SYS-\d-CONFIG_(I|P)|MGBL-CONFIG-\d-DB_COMMIT|VSHD-\d-VSHD_SYSLOG_CONFIG_I|DMI-\d-CONFIG_I`, Kind: "config", Effect: p.Notes},
		{Code: `SYS-\d-(RESTART|RELOAD)|SNMP-\d-(COLD|WARM)START|PLATFORM-\d-PFM_SYSTEM_RESET`, Kind: "reboot", Effect: p.Notes},
	},
}

const sff8472 = `(?P<port>\S+): (?P<part>.*?(alarm|warning))`
