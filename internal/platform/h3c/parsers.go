package h3c

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed comware.rules
var comwareText string

var comwareParsers = &parse.Set{
	Rules: comwareText, Error: comwareSession.Error,
	Ports:         "Ethernet GigabitEthernet Ten-GigabitEthernet Twenty-FiveGigE FortyGigE HundredGigE M-GigabitEthernet Bridge-Aggregation Route-Aggregation LoopBack InLoopBack Vlan-interface Tunnel NULL",
	ConfigCommand: "display current-configuration",
	ConfigEnd:     regexp.MustCompile(`^return$`),
}
