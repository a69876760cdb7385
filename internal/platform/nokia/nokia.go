// Package nokia describes Nokia's router operating system.
package nokia

import "netx/internal/platform"

// SROS is Nokia SR OS, with either of its command lines.
var SROS = &platform.Platform{
	ID: "nokia_sros", Vendor: "Nokia", Aliases: []string{"sros", "alcatel_sros"},
	Session: srosSession, Grammar: srosGrammar, Secrets: srosSecrets, Syslog: syslog, Parsers: srosParsers,
}
