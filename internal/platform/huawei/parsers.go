package huawei

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed vrp.rules
var vrpText string

var vrpParsers = &parse.Set{
	Rules: vrpText, Error: vrpSession.Error,
	Ports:         "Ethernet GigabitEthernet XGigabitEthernet Eth-Trunk LoopBack InLoopBack Vlanif Tunnel NULL",
	ConfigCommand: "display current-configuration",
	ConfigEnd:     regexp.MustCompile(`^return$`),
	Volatile:      regexp.MustCompile(`^ *!(Last configuration was|Time:)`),
}
