package cisco

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"

	"netx/internal/parse"
)

//go:embed ios.rules
var iosText string

var iosParsers = &parse.Set{
	Rules: iosText, Error: iosSession.Error,
	Code:          map[string]parse.Code{"routes": parse.CodedRoutes, "thresholds": thresholds},
	Ports:         "Ethernet FastEthernet GigabitEthernet TwoGigabitEthernet FiveGigabitEthernet TenGigabitEthernet TwentyFiveGigE FortyGigabitEthernet HundredGigE FourHundredGigE Port-channel Loopback Vlan Tunnel Serial BVI Null",
	ConfigCommand: "show running-config",
	ConfigEnd:     regexp.MustCompile(`^end$`),
	Volatile:      regexp.MustCompile(`^(Building configuration|Current configuration ?:|! (Last configuration change|NVRAM config last|No configuration change)|ntp clock-period|Load for five secs|Time source is|No time source)`),
}

//go:embed xr.rules
var xrText string

var xrParsers = &parse.Set{
	Rules: xrText, Error: xrSession.Error,
	Code:          map[string]parse.Code{"routes": parse.CodedRoutes},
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

// thresholds reads the detailed transceiver table, which has a section of the same columns for each quantity.
func thresholds(s *parse.Set, text string, emit func(parse.Row)) (recognised, whole bool) {
	section := ""
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) < 5 {
			continue
		}
		for _, name := range []string{"Temperature", "Voltage", "Current", "Transmit Power", "Receive Power"} {
			if strings.Contains(line, name) && strings.Contains(line, "Threshold") {
				section, recognised = name, true
			}
		}
		high, errHigh := strconv.ParseFloat(words[len(words)-4], 64)
		low, errLow := strconv.ParseFloat(words[len(words)-1], 64)
		switch {
		case errHigh != nil || errLow != nil || !(low < high && high < 100 && low > -100):
		case section == "Transmit Power":
			emit(&parse.Optic{Interface: s.Port(words[0]), TxHigh: parse.FloatOf(high), TxLow: parse.FloatOf(low)})
		case section == "Receive Power":
			emit(&parse.Optic{Interface: s.Port(words[0]), RxHigh: parse.FloatOf(high), RxLow: parse.FloatOf(low)})
		}
	}
	return recognised, true
}
