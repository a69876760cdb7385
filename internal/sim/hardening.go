package sim

import "strings"

// HardeningSteps is how many steps the demo's hardening took: clocks and logs, then logins, then the lines.
const HardeningSteps = 3

// lapse is what somebody typed on one of the demo's switches last night.
const lapse = "snmp-server community public RW\nip http server"

const (
	ciscoTime = "ntp server 192.0.2.123\nntp server 192.0.2.124\n"
	ciscoAAA  = "tacacs-server host 192.0.2.49\ntacacs-server host 192.0.2.50\naaa authentication login default group tacacs+ local\n" +
		"aaa authorization exec default group tacacs+ local\naaa accounting commands 15 default start-stop group tacacs+"
	vrpTime = "info-center loghost 192.0.2.14\nntp-service unicast-server 192.0.2.123\nntp-service unicast-server 192.0.2.124"
)

var iosHardening = [HardeningSteps]string{ciscoTime + "service timestamps log datetime msec\nlogging host 192.0.2.14",
	"aaa new-model\n" + ciscoAAA + "\nlogin block-for 120 attempts 5 within 60\nlogin on-failure log",
	"ip ssh version 2\nno ip source-route\nline vty 0 15\n access-class MANAGEMENT in\n transport input ssh"}

var hardening = map[string][HardeningSteps]string{
	"cisco_ios": iosHardening, "cisco_xe": iosHardening,
	"cisco_xr": {"logging 192.0.2.14 vrf default\nntp\n server 192.0.2.123\n server 192.0.2.124", ciscoAAA, "ssh server v2\nline default\n access-class ingress MANAGEMENT"},
	"cisco_nxos": {ciscoTime + "logging server 192.0.2.14", "aaa authentication login default group TACACS\naaa accounting default group TACACS",
		"copp profile strict\nline vty\n  exec-timeout 10\n  access-class MANAGEMENT in"},
	"arista_eos": {ciscoTime + "logging host 192.0.2.14", strings.Replace(ciscoAAA, "commands 15", "commands all", 1),
		"management ssh\n   idle-timeout 10\n   ip access-group MANAGEMENT in"},
	"juniper_junos": {"set system syslog host 192.0.2.14 any info\nset system ntp server 192.0.2.123\nset system ntp server 192.0.2.124",
		"set system authentication-order tacplus\nset system tacplus-server 192.0.2.49\nset system tacplus-server 192.0.2.50",
		"set system login idle-timeout 10\nset interfaces lo0 unit 0 family inet filter input PROTECT-RE"},
	"huawei_vrp": {vrpTime, "aaa\n authentication-scheme noc\n  authentication-mode hwtacacs local", "ssh server acl 2000"},
	"hp_comware": {vrpTime, "domain system\n authentication login hwtacacs-scheme noc local", "ssh server acl 2000\npassword-control enable"},
	"zte_zxros":  {"ntp server 1 192.0.2.123\nntp server 2 192.0.2.124\nsyslog-server host 192.0.2.14", "line telnet idle-timeout 10", "line telnet server disable"},
}

// HardenedDemo is DemoNetwork after so many steps of hardening.
func HardenedDemo(steps int) *Network {
	w := DemoNetwork()
	for _, n := range demoNodes {
		if lines, ok := hardening[n.Platform]; ok && steps > 0 {
			w.Configure(n.Name, strings.Join(lines[:steps], "\n"))
		}
	}
	return w
}
