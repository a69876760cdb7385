package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
	"netx/internal/state"
)

// fed is a server with feeds, and a look into its store.
type fed struct {
	*netxtest.Server
	t     *testing.T
	n     *netxtest.Install
	db    *db.DB
	store *alarm.Store
}

// serveFed imports devices, each as "name,address,platform", and listens for syslog.
func serveFed(t *testing.T, url string, devices []string, flags ...string) *fed {
	n := netxtest.New(t, url)
	if len(devices) > 0 {
		n.Run("import", "devices", n.Write("devices.csv", "name,host,platform,username,password\n"+strings.Join(devices, ",u,pw-Unused-1\n")+",u,pw-Unused-1\n"))
	}
	return watchFed(t, n, url, append(flags, "--syslog", "127.0.0.1:0", "--no-collect-on-change")...)
}

func watchFed(t *testing.T, n *netxtest.Install, url string, flags ...string) *fed {
	f := &fed{Server: n.Serve(flags...), t: t, n: n, db: dbtest.Open(t, n.DataDir, url)}
	f.store = alarm.New(f.db)
	return f
}

func (f *fed) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fed) address(feed string) string {
	return regexp.MustCompile(`feed=` + feed + ` address=(\S+)`).FindStringSubmatch(f.Output())[1]
}

func (f *fed) dial(network, from string) net.Conn {
	var local net.Addr = &net.UDPAddr{IP: net.ParseIP(from)}
	if network == "tcp" {
		local = &net.TCPAddr{IP: net.ParseIP(from)}
	}
	conn, err := (&net.Dialer{LocalAddr: local}).Dial(network, f.address("syslog"))
	f.must(err)
	f.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (f *fed) log(from string, lines ...string) {
	conn := f.dial("udp", from)
	for _, line := range lines {
		_, err := conn.Write([]byte(line))
		f.must(err)
	}
}

func (f *fed) run(program string, args ...string) {
	f.t.Helper()
	cmd := exec.Command(labtest.Program(f.t, program), args...)
	cmd.Env = append(os.Environ(), "MIBS=", "SNMP_PERSISTENT_DIR="+f.n.Dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		f.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (f *fed) alarms() []alarm.Alarm {
	all, _, err := f.store.Current(f.t.Context(), alarm.Scope{})
	f.must(err)
	return all
}

func (f *fed) events() (text string) {
	all, _, err := f.store.Events(f.t.Context(), alarm.Scope{})
	f.must(err)
	for _, e := range all {
		text += fmt.Sprintln(e.Host, e.Kind, e.Cause)
	}
	return text
}

func (f *fed) feed(name string) alarm.Feed {
	all, err := f.store.Feeds(f.t.Context())
	f.must(err)
	if i := slices.IndexFunc(all, func(feed alarm.Feed) bool { return feed.Name == name }); i >= 0 {
		return all[i]
	}
	return alarm.Feed{}
}

func (f *fed) until(what string, holds func() bool) {
	f.t.Helper()
	netxtest.Eventually(f.t, what, holds)
}

func (f *fed) received(feed string, n int) {
	f.t.Helper()
	f.until(fmt.Sprint(n, " messages"), func() bool { return f.feed(feed).Received >= int64(n) })
}

// want waits until the current alarms are these, each as "host kind object".
func (f *fed) want(alarms ...string) {
	f.t.Helper()
	slices.Sort(alarms)
	var got []string
	defer func() {
		if !slices.Equal(got, alarms) {
			f.t.Log("the alarms are", got)
		}
	}()
	f.until(fmt.Sprint(alarms), func() bool {
		got = nil
		for _, a := range f.alarms() {
			got = append(got, strings.TrimSpace(fmt.Sprint(a.Host, " ", a.Kind, " ", a.Object)))
		}
		slices.Sort(got)
		return slices.Equal(got, alarms)
	})
}

func linkLine(port, state string) string {
	return "%LINK-3-UPDOWN: Interface " + port + ", changed state to " + state
}

func TestFeedSyslogCases(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../feed/syslog/testdata/syslog.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	rows := gjson.Get(string(text), "..#(line)#").Array()
	wantEqual(t, "rows", len(rows), strings.Count(string(text), "\n"))
	var devices []string
	for i, row := range rows {
		devices = append(devices, fmt.Sprintf("d%d,127.0.1.%d,%s", i, i+1, row.Get("platform").Str))
	}
	dbtest.EachURL(t, func(t *testing.T, url string) {
		f := serveFed(t, url, devices)
		for i, row := range rows {
			f.log(fmt.Sprint("127.0.1.", i+1), row.Get("line").Str)
		}
		f.received("syslog", len(rows))
		var got []string
		f.must(f.db.Select(t.Context(), &got, `SELECT host_name || ' ' || kind || ' ' || what || ' ' || CASE WHEN peer = '' THEN port ELSE peer END FROM alarm_nodes JOIN (
			SELECT node, kind, port, peer, CASE WHEN cleared_at = 0 THEN 'raise' ELSE 'clear' END AS what FROM alarms
			UNION ALL SELECT node, kind, port, peer, 'event' FROM alarm_events) AS a USING (node)`))
		for i, row := range rows {
			if want := fmt.Sprintf("d%d %s %s %s", i, row.Get("kind").Str, row.Get("state").Str, row.Get("object").Str); !slices.Contains(got, want) {
				t.Errorf("no %q in %q", want, got)
			}
		}
	})
}

func TestFeedSyslog(t *testing.T) {
	t.Parallel()
	f := serveFed(t, "", []string{"r1,127.0.0.1,cisco_ios", "r2,127.0.1.2,cisco_ios", "h3,127.0.1.3,huawei_vrp", "j4,127.0.1.4,juniper_junos"}, "--syslog-relays", "127.0.2.0/24")
	_, port, _ := net.SplitHostPort(f.address("syslog"))
	for _, how := range [][]string{{"--udp", "--rfc3164"}, {"--udp", "--rfc5424"}, {"--tcp", "--rfc3164"}, {"--tcp", "--octet-count"}} {
		f.run("logger", append(how, "-n", "127.0.0.1", "-P", port, linkLine("GigabitEthernet0/1", "down"))...)
		f.want("r1 link GigabitEthernet0/1")
		f.run("logger", append(how, "-n", "127.0.0.1", "-P", port, linkLine("Gi0/1", "up"))...)
		f.want()
	}

	// A counter and no host name. The repeat of an acknowledged alarm only counts.
	f.log("127.0.1.2", "<187>412: *Mar  3 10:15:01.120: "+linkLine("Gi0/2", "down"))
	f.want("r2 link Gi0/2")
	first := f.alarms()[0]
	f.n.Run("alarms", "ack", first.Key)
	f.log("127.0.1.2", "<187>413: *Mar  3 10:20:01.120: "+linkLine("Gi0/2", "down"))
	f.until("a repeat", func() bool { return f.alarms()[0].Count == 2 })
	if a := f.alarms(); len(a) != 1 || a[0].AckedBy == "" || a[0].LastSeen <= first.LastSeen || a[0].EventType != "LINK-3-UPDOWN" {
		t.Errorf("after a repeat: %+v", a)
	}

	const protocol = "%LINEPROTO-5-UPDOWN: Line protocol on Interface Gi0/2, changed state to "
	const ospf = "-5-ADJCHG: Process 1, Nbr 10.0.0.9 on Gi0/3 from "
	f.log("127.0.1.2", protocol+"down", linkLine("Gi0/2", "up"), "%OSPFv3"+ospf+"FULL to DOWN, Neighbor Down", "%OSPF"+ospf+"LOADING to FULL, Loading Done")
	f.want("r2 link Gi0/2", "r2 ospf 10.0.0.9")
	f.log("127.0.1.2", protocol+"up", "%OSPFv3"+ospf+"LOADING to FULL, Loading Done")
	f.want()

	// Only a relay may speak for another, and a stranger raises nothing.
	header := "<187>Mar  3 10:15:01 "
	f.log("127.0.1.2", header+"r1 "+linkLine("Gi0/4", "down"))
	f.log("127.0.2.1", header+"R1.example.net "+linkLine("Gi0/5", "down"), header+"127.0.1.2 "+linkLine("Gi0/6", "down"), header+"nobody "+linkLine("Gi0/7", "down"))
	f.log("127.0.3.1", slices.Repeat([]string{header + "r1 " + linkLine("Gi0/8", "down")}, 200)...)
	f.until("strangers to be counted", func() bool { return f.feed("syslog").Unknown == 201 })
	f.until("a stranger's event", func() bool { return strings.Contains(f.events(), "127.0.3.1 link") })
	f.want("r2 link Gi0/4", "r1 link Gi0/5", "r2 link Gi0/6")
	wantEqual(t, "whether a stranger was limited", strings.Count(f.events(), "127.0.3.1") < 150, true)
	wantText(t, f.events(), "nobody via 127.0.2.1 link")

	before := int(f.feed("syslog").Received)
	secrets := map[string][]string{
		"127.0.1.2": {"%PARSER-5-CFGLOG_LOGGEDCMD: User:ann  logged command:username bob privilege 15 secret 0 hush-1",
			"%PARSER-5-CFGLOG_LOGGEDCMD: User:ann  logged command:snmp-server community hush-2 RO",
			"%PARSER-5-CFGLOG_LOGGEDCMD: User:ann  logged command:neighbor 10.0.0.1 password hush-3",
			"%PARSER-5-CFGLOG_LOGGEDCMD: User:ann  logged command:key-string hush-8",
			"%PARSER-5-CFGLOG_LOGGEDCMD: User:ann  logged command:key hush-9",
			"%PARSER-5-CFGLOG_LOGGEDCMD: User:ann  logged command:snmp-server host 10.0.0.1 version 2c hush-10",
			"%HA_EM-6-LOG: CLI: copy running-config ftp://ann:hush-11@192.0.2.1/r2"},
		"127.0.1.3": {`%%01SHELL/5/CMDRECORD(s)[3]:Recorded command information. (Task=VT0, Ip=192.0.2.1, User=ann, Command="snmp-agent community read hush-4")`,
			"%%10SNMP/3/SNMP_ACL_RESTRICTION: SNMP community hush-16 from 192.0.2.1 is rejected due to ACL restriction.",
			"%%10SHELL/6/SHELL_CMD: -Line=vty0-IPAddr=192.0.2.1-User=ann; Command is password simple hush-5"},
		"127.0.1.4": {`mgd[1]: UI_CMDLINE_READ_LINE: User 'ann', command 'set snmp community hush-6 authorization read-only '`,
			`mgd[1]: UI_CFG_AUDIT_SET: User 'ann' set: [protocols bgp group x authentication-key] <unconfigured> -> "hush-7"`,
			`mgd[1]: UI_CFG_AUDIT_SET: [junos@2636 username="ann" pathname="[system radius-server 192.0.2.1 secret\]" value="hush-14"]`,
			`mgd[1]: UI_CMDLINE_READ_LINE: [junos@2636 username="ann" command="set snmp community hush-15 "]`,
			`mgd[1]: UI_CFG_AUDIT_OTHER: User 'ann' set: [snmp community hush-12]`,
			`snmpd[2]: SNMPD_AUTH_FAILURE: nsa_log_community: unauthorized SNMP community from 192.0.2.1 to 192.0.2.2 (hush-13)`},
	}
	for from, lines := range secrets {
		for _, line := range lines {
			f.log(from, header+"x "+line)
			before++
		}
	}
	f.received("syslog", before)
	for line := range strings.Lines(f.events() + f.Output()) {
		wantText(t, line, "!hush-")
	}
	wantText(t, f.events(), "username bob")
}

func TestFeedStormLosesNothingInSilence(t *testing.T) {
	t.Parallel()
	f := serveFed(t, "", []string{"r1,127.0.1.1,cisco_ios", "r2,127.0.1.2,cisco_ios"})
	const streamed, datagrams = 12_000, 6000
	var text strings.Builder
	for i := range streamed {
		text.WriteString(linkLine(fmt.Sprint("Gi0/", i%100), "down") + "\n")
	}
	f.Client("/mcp", f.Token).Call("queryNmsAlarms", nil)
	// While the database is held, more arrives than netx has room for.
	conn, written := f.dial("tcp", "127.0.1.1"), make(chan error, 1)
	f.must(f.db.Change(t.Context(), alarm.Topic, func(*db.Tx) error {
		go func() { _, err := conn.Write([]byte(text.String())); written <- err }()
		f.log("127.0.1.2", slices.Repeat([]string{linkLine("Gi0/1", "down") + strings.Repeat(" ", 30_000)}, datagrams)...)
		f.Client("/mcp", f.Token).Call("queryNmsAlarms", nil)
		return nil
	}))
	f.must(<-written)
	f.until("each message to be stored or counted", func() bool { s := f.feed("syslog"); return s.Received+s.Dropped == streamed+datagrams })
	wantText(t, f.Client("/mcp", f.Token).Call("queryNmsAlarms", `{"page_size":1}`).Raw, "lossy", fmt.Sprint(`"dropped":`, f.feed("syslog").Dropped))

	_, err := conn.Write([]byte(linkLine("Gi0/0", "down") + "\n"))
	f.must(err)
	f.Stop()
	stored := 0
	for _, a := range f.alarms() {
		if a.Host == "r1" {
			stored += a.Count
		}
	}
	wantEqual(t, "messages over TCP, the last as the server stops", stored, streamed+1)
}

func TestFeedTraps(t *testing.T) {
	t.Parallel()
	f := serveFed(t, "", []string{"r1,localhost,cisco_ios"}, "--traps", "127.0.0.1:0", "--trap-communities", "old,hush-c",
		"--trap-user", "noc", "--trap-auth", "sha-256", "--trap-auth-password", "hush-auth", "--trap-priv-password", "hush-priv")
	send := func(program, login, rest string) {
		f.run(program, strings.Fields(login+" "+f.address("traps")+" "+rest)...)
	}
	const v2, v3 = "-v 2c -c hush-c", "-v 3 -e 0x8000000001020304 -u noc -a SHA-256 -x AES "
	const port = " 1.3.6.1.2.1.2.2.1.1.7 i 7 1.3.6.1.2.1.2.2.1.2.7 s GigabitEthernet0/1"
	const down, up = "0 1.3.6.1.6.3.1.1.5.3" + port, "0 1.3.6.1.6.3.1.1.5.4" + port
	for _, how := range [][2]string{{"snmptrap", v2}, {"snmpinform", v2 + " -t 60 -r 0"}, {"snmptrap", v3 + "-l authPriv -A hush-auth -X hush-priv"}} {
		send(how[0], how[1], down)
		f.want("r1 link GigabitEthernet0/1")
		send(how[0], how[1], up)
		f.want()
	}
	wrong := []string{"-v 2c -c public", v3 + "-l noAuthNoPriv", v3 + "-l authNoPriv -A hush-auth", v3 + "-l authPriv -A not-the-one -X hush-priv",
		v3 + "-u other -l authPriv -A hush-auth -X hush-priv"}
	for _, login := range wrong {
		send("snmptrap", login, down)
	}
	f.until("refusals to be counted", func() bool { return f.feed("traps").Ignored == int64(len(wrong)) })
	f.want()

	const neighbour = "0 1.3.6.1.2.1.14.16.2.2 1.3.6.1.2.1.14.10.1.1.10.0.12.2.0 a 10.0.12.2 1.3.6.1.2.1.14.10.1.3.10.0.12.2.0 a 10.255.0.2 1.3.6.1.2.1.14.10.1.6.10.0.12.2.0 i "
	send("snmptrap", v2, neighbour+"1")
	send("snmptrap", v2, "0 1.3.6.1.2.1.15.0.2 1.3.6.1.2.1.15.3.1.2.192.0.2.9 i 1")
	send("snmptrap", "-v 1 -c old", "1.3.6.1.4.1.9 127.0.0.1 2 0 0"+port)
	f.want("r1 ospf 10.255.0.2", "r1 bgp 192.0.2.9", "r1 link GigabitEthernet0/1")
	send("snmptrap", v2, "0 1.3.6.1.6.3.1.1.5.1")
	send("snmptrap", v2, "0 1.3.6.1.4.1.9.0.77 1.3.6.1.4.1.9.1 s hush-text 1.3.6.1.4.1.9.2 i 42")
	send("snmptrap", v2, neighbour+"8")
	send("snmptrap", "-v 1 -c old", "1.3.6.1.2.1.15.7 127.0.0.1 6 1 0 1.3.6.1.2.1.15.3.1.2.192.0.2.9 i 6")
	f.log("127.0.0.1", linkLine("Gi0/1", "up")) // syslog and traps share an alarm
	f.want()
	wantText(t, f.events()+f.Output(), "r1 reboot coldStart", "1.3.6.1.4.1.9.2=42", "!hush-")
}

func TestFeedAlertmanager(t *testing.T) {
	t.Parallel()
	program := labtest.Program(t, "prometheus-alertmanager")
	f := serveFed(t, "", []string{"r1,127.0.1.1,cisco_ios"})
	const path = "/api/alarms/alertmanager"
	key := f.n.Key("ops:write")
	url, _ := netxtest.Alertmanager(t, program, fmt.Sprintf(`{route: {receiver: netx, group_wait: 0s, group_interval: 1s},
 receivers: [{name: netx, webhook_configs: [{url: %q, http_config: {authorization: {credentials: %q}}}]}]}`, f.URL+path, key))
	alerts := netxtest.NewClient(t, url, "")
	alert := `[{"labels":{"alertname":"Watchdog"}},{"labels":{"alertname":"InterfaceDown","instance":"127.0.1.1:161","ifName":"Gi0/1","severity":"critical"},"startsAt":"` +
		time.Now().Add(-time.Minute).Format(time.RFC3339) + `"`
	wantEqual(t, "status", alerts.Send(http.MethodPost, alert+"}]").Status, http.StatusOK)
	f.want("r1 link Gi0/1")
	wantEqual(t, "severity", f.alarms()[0].Severity, alarm.Critical)
	// It ended before netx last heard that it was firing.
	alerts.Send(http.MethodPost, alert+`,"endsAt":"`+time.Now().Add(-30*time.Second).Format(time.RFC3339)+`"}]`)
	f.want()

	const good = `{"status":"firing","labels":{"alertname":"X"}}`
	wantEqual(t, "without the scope", f.Client(path, f.n.Key("alarms:read")).Send(http.MethodPost, `{"alerts":[`+good+`]}`).Status, http.StatusForbidden)
	for _, body := range []string{"", "[]", "{}", `{"alerts":[` + good + `,{"labels":{"a":"b"}}]}`} {
		wantEqual(t, body, f.Client(path, key).Send(http.MethodPost, body).Status, http.StatusBadRequest)
	}
	f.want()
	f.Client(path, key).Send(http.MethodPost, `{"truncatedAlerts":3,"alerts":[`+good+`]}`)
	wantEqual(t, "lost", f.feed("alertmanager").Dropped, 3)
}

func TestFeedCollectsAfterAChange(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	router := n.Routers(sim.Demo()[0])[sim.Demo()[0].Name]
	f := watchFed(t, n, "", "--syslog", "127.0.0.1:0", "--syslog-relays", "127.0.2.1")
	f.log(router.Host, "%SYS-5-CONFIG_I: Configured from console by ann on vty0")
	f.until("a collection", func() bool {
		var commands int
		f.must(f.db.Get(t.Context(), &commands, `SELECT COUNT(*) FROM audit WHERE tool = ?`, state.ScheduledTool))
		return commands > 0
	})
	// Now the addresses of its ports are its own too.
	address := regexp.MustCompile(`10\.\d+\.\d+\.\d+`).FindString(sim.Demo()[0].Outputs["show ipv4 vrf all interface brief"] + sim.Demo()[0].Outputs["show interfaces"])
	f.until("an alarm from "+address, func() bool {
		f.log("127.0.2.1", "<187>Mar  3 10:15:01 "+address+" "+linkLine("Gi9/9", "down"))
		return slices.ContainsFunc(f.alarms(), func(a alarm.Alarm) bool { return a.Port == "Gi9/9" && a.Host == sim.Demo()[0].Name })
	})
}

func TestFeedCutLinkInTheLab(t *testing.T) {
	t.Parallel()
	f := serveFed(t, "", nil)
	_, text, _ := net.SplitHostPort(f.address("syslog"))
	port, _ := strconv.Atoi(text)
	lab := labtest.UpWithSyslog(t, port)
	f.n.Run("import", "devices", lab.DevicesCSV)
	f.until("the devices to be known", func() bool { f.log(lab.Devices[0].Host, "hello there"); return f.feed("syslog").Received > 0 })
	cut := time.Now()
	lab.Cut("r1", "r2")
	f.until("an alarm on both routers", func() bool {
		peers := map[string]string{}
		for _, a := range f.alarms() {
			if a.Kind == alarm.OSPF {
				peers[a.Host] = a.Peer
			}
		}
		return peers["r1"] == "10.255.0.2" && peers["r2"] == "10.255.0.1"
	})
	t.Logf("from the cut to both alarms: %s", time.Since(cut))
	lab.Mend("r1", "r2")
	f.want()
}
