// Package huawei describes Huawei's operating system.
package huawei

import "netx/internal/platform"

// VRP is Huawei VRP.
var VRP = &platform.Platform{
	ID: "huawei_vrp", Vendor: "Huawei", Aliases: []string{"vrp", "huawei", "huawei_vrpv8"},
	Session: vrpSession, Grammar: vrpGrammar, Secrets: vrpSecrets, Syslog: syslog, Parsers: vrpParsers,
}
