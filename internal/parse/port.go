package parse

import (
	"strings"
	"unicode"
)

// portFamilies lists the spellings of each kind of port, the key's first.
var portFamilies = func() map[string]string {
	m := map[string]string{}
	for _, family := range []string{
		"eth et ethernet", "fa fe fas fastethernet", "ge gi gig gige gigabitethernet", "2.5ge tw two twogigabitethernet",
		"5ge fi fivegigabitethernet", "te ten tengig tengige tengigabitethernet ten-gigabitethernet xge xgigabitethernet 10ge",
		"25ge twe tf wge twentyfivegige twenty-fivegige twentyfivegigabitethernet", "40ge fo for fge fortygige fortygigabitethernet",
		"100ge hu hun hge hundredgige hundredgigabitethernet", "400ge fh fou fourhundredgige",
		"po port-channel portchannel", "be bundle-ether", "bagg bridge-aggregation", "ragg route-aggregation", "eth-trunk",
		"lo loop loopback", "inloop inloopback", "vlan vl vlanif vlan-interface", "tu tun tunnel", "se ser serial", "bvi bv",
		"mgmt ma management", "mg mgmteth", "mge m-gigabitethernet", "null nu", "vx vxlan", "smartgroup sg", "ti tunnel-ip", "tt tunnel-te",
	} {
		names := strings.Fields(family)
		for _, name := range names {
			m[name] = names[0]
		}
	}
	return m
}()

// splitPort cuts a name where its number starts. The kind may itself start with digits, as 100GE does.
func splitPort(name string) (kind, number string) {
	digit := func(i int) bool { return '0' <= name[i] && name[i] <= '9' }
	at := 0
	for at < len(name) && digit(at) {
		at++
	}
	for at < len(name) && !digit(at) {
		at++
	}
	if at == len(name) {
		return name, ""
	}
	return strings.TrimSpace(name[:at]), name[at:]
}

// PortKey is equal for all spellings of one port, on any platform: Gi0/1, GE0/1 and GigabitEthernet 0/1. It is for
// comparing, not for showing.
func PortKey(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		name = strings.Join(strings.Fields(name), "")
	}
	name = strings.ToLower(name)
	kind, number := splitPort(name)
	if family, ok := portFamilies[kind]; ok && number != "" {
		return family + number
	}
	return name
}

// ParentPort is the port that a sub-interface or a Junos unit is on, or the name itself.
func ParentPort(name string) string {
	kind, number := splitPort(name)
	if i := strings.IndexByte(number, '.'); i > 0 && kind != "" {
		return name[:len(name)-len(number)+i]
	}
	return name
}

// Port is a port's name in normal form: spelled out as the platform's configuration has it.
func (s *Set) Port(name string) string {
	s.load()
	kind, number := splitPort(name)
	if long, ok := s.ports[portFamilies[strings.ToLower(kind)]]; ok && number != "" && (kind != long || len(name) != len(kind)+len(number)) {
		return long + number
	}
	return name
}
