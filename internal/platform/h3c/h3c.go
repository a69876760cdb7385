// Package h3c describes the operating system of H3C's and HPE's routers.
package h3c

import "netx/internal/platform"

// Comware is H3C and HPE Comware.
var Comware = &platform.Platform{
	ID: "hp_comware", Vendor: "H3C", Aliases: []string{"comware", "h3c", "h3c_comware"},
	Session: comwareSession, Grammar: comwareGrammar, Secrets: comwareSecrets, Syslog: syslog, Parsers: comwareParsers,
}
