package cisco

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed ios.rules
var iosText string

var iosParsers = &parse.Set{
	Rules: iosText, Error: iosSession.Error,
	Ports:         "Ethernet FastEthernet GigabitEthernet TwoGigabitEthernet FiveGigabitEthernet TenGigabitEthernet TwentyFiveGigE FortyGigabitEthernet HundredGigE FourHundredGigE Port-channel Loopback Vlan Tunnel Serial BVI Null",
	ConfigCommand: "show running-config",
	ConfigEnd:     regexp.MustCompile(`^end$`),
	Volatile:      regexp.MustCompile(`^(Building configuration|Current configuration ?:|! (Last configuration change|NVRAM config last|No configuration change)|ntp clock-period|Load for five secs|Time source is|No time source)`),
}

//go:embed xr.rules
var xrText string

var xrParsers = &parse.Set{
	Rules: xrText, Error: xrSession.Error,
	Ports:         "FastEthernet GigabitEthernet TenGigE TwentyFiveGigE FortyGigE HundredGigE FourHundredGigE Bundle-Ether Loopback MgmtEth BVI Null tunnel-ip tunnel-te",
	ConfigCommand: "show running-config",
	ConfigEnd:     regexp.MustCompile(`^end$`),
	Volatile:      regexp.MustCompile(`^(Building configuration|!! Last configuration change|\w{3} \w{3} +\d+ \d+:\d+:)`),
}

//go:embed nxos.rules
var nxosText string

var nxosParsers = &parse.Set{
	Rules: nxosText, Error: nxosSession.Error,
	Ports:         "Ethernet port-channel loopback Vlan Tunnel mgmt Null",
	ConfigCommand: "show running-config",
	Volatile:      regexp.MustCompile(`^!(Time:|Running configuration last done|No configuration change)`),
}
