// Package frr describes FRRouting.
package frr

import "netx/internal/platform"

// FRR is FRRouting, reached through vtysh.
var FRR = &platform.Platform{
	ID: "frr", Vendor: "FRRouting", Aliases: []string{"frrouting"},
	Session: frrSession, Grammar: frrGrammar, Secrets: frrSecrets, Syslog: syslog, Parsers: frrParsers,
}
