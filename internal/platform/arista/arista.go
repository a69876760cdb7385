// Package arista describes Arista's operating system.
package arista

import "netx/internal/platform"

// EOS is Arista EOS.
var EOS = &platform.Platform{
	ID: "arista_eos", Vendor: "Arista", Aliases: []string{"eos", "arista"},
	Session: eosSession, Grammar: eosGrammar, Secrets: eosSecrets, Syslog: syslog, Parsers: eosParsers,
}
