package arista

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed eos.rules
var eosText string

var eosParsers = &parse.Set{
	Rules: eosText, Error: eosSession.Error,
	Code:          map[string]parse.Code{"routes": parse.CodedRoutes},
	Ports:         "Ethernet Port-Channel Loopback Vlan Management Tunnel Vxlan Null",
	ConfigCommand: "show running-config",
	ConfigEnd:     regexp.MustCompile(`^end$`),
	Volatile:      regexp.MustCompile(`^! (Time:|Startup-config last modified)`),
}
