// Package cisco describes Cisco's operating systems.
package cisco

import "netx/internal/platform"

// IOS is Cisco IOS.
var IOS = &platform.Platform{
	ID: "cisco_ios", Vendor: "Cisco", Aliases: []string{"ios"},
	Session: iosSession, Grammar: iosGrammar, Secrets: iosSecrets, Syslog: syslog, Parsers: iosParsers,
}

// XE is Cisco IOS XE.
var XE = &platform.Platform{
	ID: "cisco_xe", Vendor: "Cisco", Aliases: []string{"iosxe", "cisco_iosxe"},
	Session: xeSession, Grammar: xeGrammar, Secrets: xeSecrets, Syslog: syslog, Parsers: iosParsers,
}

// XR is Cisco IOS XR.
var XR = &platform.Platform{
	ID: "cisco_xr", Vendor: "Cisco", Aliases: []string{"iosxr", "cisco_iosxr"},
	Session: xrSession, Grammar: xrGrammar, Secrets: xrSecrets, Syslog: syslog, Parsers: xrParsers,
}

// NXOS is Cisco NX-OS.
var NXOS = &platform.Platform{
	ID: "cisco_nxos", Vendor: "Cisco", Aliases: []string{"nxos"},
	Session: nxosSession, Grammar: nxosGrammar, Secrets: nxosSecrets, Syslog: syslog, Parsers: nxosParsers,
}
