// Package juniper describes Juniper's operating system.
package juniper

import "netx/internal/platform"

// Junos is Junos OS.
var Junos = &platform.Platform{
	ID: "juniper_junos", Vendor: "Juniper", Aliases: []string{"junos", "juniper"},
	Session: junosSession, Grammar: junosGrammar, Secrets: junosSecrets, Syslog: syslog, Parsers: junosParsers,
}
