package e2e

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
)

func TestParseReadsSavedOutput(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	const saved = "r1#sh int\r\nGi0/1 is up, line protocol is down\r\n  Description: 上联 <core>\r\n  MTU 1500 bytes, BW 1000000 Kbit/sec,\r\nr1#"
	ios := []string{"parse", "--platform", "cisco_ios", "--command", "sh int"}
	want := n.Pipe(saved, ios...)
	wantText(t, want, `[{"interface":"GigabitEthernet0/1","admin":"up","oper":"up","protocol":"down","description":"上联 <core>"`)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved)
	wantEqual(t, "UTF-16", n.Run(append(ios, n.Write("utf16.txt", utf16))...), want)
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(saved)
	wantEqual(t, "GBK", n.Pipe(gbk, append(ios, "--encoding", "gbk")...), want)
	wantText(t, n.Pipe(saved, append(ios, "--table")...), "INTERFACE", "GigabitEthernet0/1  up")
	wantEqual(t, "no rows", strings.TrimSpace(n.Pipe("% CDP is not enabled\n", "parse", "--platform", "cisco_ios", "--command", "sh cdp nei det")), "[]")

	for code, c := range map[string][3]string{
		"output_cut_short":    {"cisco_ios", "show ip route", "C 10.0.0.0/24 is directly connected, Vlan1\nO 192.0.2.0/24 [110/2] via"},
		"output_unrecognised": {"huawei_vrp", "display bgp peer", saved},
		"no_parser":           {"cisco_ios", "show clock", "12:00"},
		"invalid_argument":    {"cisco_oops", "show version", saved},
		"invalid_encoding":    {"cisco_ios", "show interfaces", gbk},
		"file_empty":          {"cisco_ios", "show ip ospf neighbor", ""},
	} {
		stdout, stderr, status := n.Try(c[2], "parse", "--platform", c[0], "--command", c[1])
		wantText(t, stderr, code)
		wantEqual(t, code, fmt.Sprint(stdout, status), "1")
	}
}

func TestParseFallsBackToTemplatesAndMasksFirst(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Write("snmp.textfsm", "Value NAME (\\S+)\nValue ACCESS (R[OW])\n\nStart\n  ^snmp-server community ${NAME} ${ACCESS} -> Record\n")
	index := n.Write("index", "Template, Hostname, Platform, Command\nsnmp.textfsm, .*, cisco_ios, sh[[ow]] run[[ning-config]]\n")
	parse := n.Command("parse", "--platform", "cisco_xe", "--command", "sh run", n.Write("run.txt", "snmp-server community s3cret-Word RO\n"))
	parse.Env = append(parse.Env, "NETX_TEXTFSM_DIR="+filepath.Dir(index))
	out, err := parse.Output()
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(out), `[{"name":"`, `"access":"RO"}`, "!s3cret")
}

func TestParsersReadRealRouters(t *testing.T) {
	t.Parallel()
	r3 := labtest.Up(t).Devices[2]
	client, err := ssh.Dial("tcp", net.JoinHostPort(r3.Host, fmt.Sprint(r3.Port)), &ssh.ClientConfig{User: r3.Username,
		Auth: []ssh.AuthMethod{ssh.Password(r3.Password)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	run := func(command string) (string, error) {
		session, err := client.NewSession()
		if err != nil {
			return "", err
		}
		defer session.Close()
		out, _ := session.CombinedOutput(command) // vtysh fails for a daemon that isn't running, and says so
		return string(out), nil
	}
	want := map[*parse.Table][]string{
		parse.Facts:          {"model=FRRouting"},
		parse.Interfaces:     {"interface=lo admin=up oper=up", "addresses=10.0.34.3/24"},
		parse.Routes:         {"prefix=172.16.4.0/24 next_hop=10.0.34.4", "prefix=10.255.0.1/32 next_hop=10.0.13.1", "protocol=ospf next_hop_vrf= distance=110"},
		parse.BGPNeighbors:   {"vrf=default afi=ipv4 neighbor=10.0.34.4 remote_as=65004 state=established local_as=65000"},
		parse.OSPFNeighbors:  {"neighbor_id=10.255.0.1 address=10.0.13.1 state=full"},
		parse.OSPFInterfaces: {"area=0.0.0.0 address=10.0.13.3/24 router_id=10.255.0.3"},
	}
	set := vendors.ByID("frr").Parsers
	for _, table := range parse.Tables {
		result, err := set.Table(table, run)
		if (err == nil) != set.Gives(table) {
			t.Errorf("%s: %v", table.Name, err)
		}
		var rows strings.Builder
		for _, row := range result.Rows {
			for _, c := range table.Columns {
				fmt.Fprintf(&rows, "%s=%s ", c.Name, c.Text(row))
			}
		}
		wantText(t, rows.String(), want[table]...)
	}
}
