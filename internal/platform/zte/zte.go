// Package zte describes ZTE's operating system.
package zte

import "netx/internal/platform"

// ZXROS is ZTE ZXROS.
var ZXROS = &platform.Platform{
	ID: "zte_zxros", Vendor: "ZTE", Aliases: []string{"zxros", "zte"},
	Session: zxrosSession, Grammar: zxrosGrammar, Secrets: zxrosSecrets, Syslog: syslog, Parsers: zxrosParsers,
}
