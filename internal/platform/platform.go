// Package platform describes what differs between router operating systems. Each vendor's folder fills
// in these types, and package vendors lists them; everything above sees only the types.
package platform

import "netx/internal/parse"

// Platform is one router operating system. Values are shared and never changed.
type Platform struct {
	ID      string   // Netmiko's name for it, such as cisco_ios
	Vendor  string   // such as Cisco
	Aliases []string // other names that inventories use for it
	Session Session
	Grammar Grammar
	Secrets Secrets
	Syslog  *Syslog
	Parsers *parse.Set // its commands and parsers for the state tables
}
