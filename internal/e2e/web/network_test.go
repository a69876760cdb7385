package web

import (
	"encoding/csv"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"netx/internal/db"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

// hostileName is as hostile as a managed device's name can be.
const hostileName = `"><script>alert(2)</script>`

// sheet is rows as CSV.
func sheet(rows ...[]string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a Builder takes all
	return text.String()
}

// hurry makes the page's later timers run twenty times as fast, so that a test need not wait long for a refresh.
func (b *browser) hurry() {
	b.t.Helper()
	b.eval(`(wait => window.setTimeout = (run, ms) => wait(run, ms / 20))(window.setTimeout)`)
}

// await waits until the text under selector holds part.
func (b *browser) await(selector, part string) {
	b.t.Helper()
	netxtest.Eventually(b.t, fmt.Sprintf("%q in %s", part, selector), func() bool { return strings.Contains(b.text(selector), part) })
}

// alert sends one alarm as Alertmanager does.
func alert(t *testing.T, s *netxtest.Server, key, status, host, summary string) {
	t.Helper()
	r := s.Client("/api/alarms/alertmanager", key).Send(http.MethodPost, fmt.Sprintf(
		`{"alerts":[{"status":%q,"labels":{"alertname":"Fan","hostname":%s,"severity":"critical"},"annotations":{"summary":%s}}]}`, status, quoted(host), quoted(summary)))
	netxtest.WantEqual(t, r.Body, r.Status, http.StatusOK)
}

// watching is the admin's browser on a new server, which has a key for sending alarms, and a user, mei, who may not read them.
func watching(t *testing.T) (n *netxtest.Install, s *netxtest.Server, key string, b *browser) {
	t.Helper()
	n = netxtest.New(t, "")
	key, s = n.Key("ops:write"), n.Serve()
	n.Pipe(password, "user", "add", "mei", "--password-stdin")
	n.Run("user", "revoke", "mei", "alarms:read")
	return n, s, key, signedIn(t, n, s)
}

func TestTheOverviewNeverPassesUnknownForQuiet(t *testing.T) {
	t.Parallel()
	n, s, key, b := watching(t)
	b.want("#headline", "unknown", "no alarm source", "!No current alarms")
	b.want("#tiles", "Critical\n?", "!Critical\n0")
	b.want("#steps", "Import your routers")
	b.shot("overview-empty")

	b.hurry()
	alert(t, s, key, "firing", hostile, "Fan failed "+hostile+" see https://noc:hunter2-77@wiki.example/fans")
	b.await("#gravest", "Fan failed "+hostile)
	b.want("main", "Current alarms: 1.", "alertmanager", "!hunter2-77", "!Next steps")
	alert(t, s, key, "resolved", hostile, "")
	b.await("#headline.ok", "every feed is live")
	n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios"})
	b.await("#headline.unknown", "some devices is unknown")
	b.want("#collection", "r1", "never")
	netxtest.WantEqual(t, "the banner is hidden", b.eval(`stale.hidden`), "true")

	s.Stop()
	b.await("#stale:not([hidden])", "This page is not updating")
	b.shot("overview-stale")
	n.Serve("--listen", s.Address(), "--syslog", "127.0.0.1:0")
	b.await("#headline.unknown", "syslog (silent)")
	b.want("#tiles", "Critical\n?")
	netxtest.WantEqual(t, "the banner is hidden again", b.eval(`stale.hidden`), "true")

	b.press("sign-out")
	b.logIn("mei", password)
	b.want("#headline", "unknown", "needs the scope alarms:read")
	b.want("main", "r1", "!alertmanager", "!Critical")
	b.shot("overview-lacking")
}

func TestWorkingThroughAlarms(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	key, s := n.Key("ops:write"), n.Serve()
	b := signedIn(t, n, s)
	rows := [][]string{{"host_name", "time_created", "perceived_severity", "native_probable_cause", "colour"},
		{hostile, "2026-03-02 10:00:00", "critical", "=cmd|" + hostile, "red"}}
	const minor = 5100 // more than one part of an export
	for i := range minor {
		rows = append(rows, []string{fmt.Sprint("pe-", i%100), "2026-03-01 10:00:00", "minor", fmt.Sprint("Fan ", i, " is slow"), ""})
	}
	b.open("/alarms/feeds")
	b.upload("[name=file]", n.Write("bad.csv", sheet(rows[0], []string{"pe-1", "soon", "minor", "", ""})))
	b.press("import")
	b.want("#problem", "soon")
	b.upload("[name=file]", n.Write("alarms.csv", sheet(rows...)))
	b.fill("[name=timezone]", "Asia/Shanghai")
	b.press("import")
	b.want("#notice", "Raised: 5101", "colour")
	b.shot("feeds")

	b.open("/")
	b.want("#headline", "Current alarms: 5,101.", "No alarm feed is live")
	b.await("#incidents .callout", "No alarm feed is live") // in a storm they come after the page

	b.open("/alarms")
	b.want("#alarms", "=cmd|"+hostile, "No alarm feed is live", "1–50 of 5,101")
	netxtest.WantEqual(t, "the file's time", b.eval(`document.querySelector('#alarms time').dateTime`), "2026-03-02T02:00:00Z")
	file, err := csv.NewReader(strings.NewReader(b.export())).ReadAll()
	netxtest.WantEqual(t, fmt.Sprint("exported rows, with error ", err), len(file), len(rows))
	b.press("ack")
	b.want("#problem", "No current alarm is chosen")
	b.click("[name=alarms]")
	b.fill("[name=note]", "Ticket "+hostile)
	b.press("ack")
	b.want("#alarms tbody tr:first-child", "✓ admin", "Ticket "+hostile)
	b.shot("alarms")
	b.follow("[rel=next]")
	b.want("#alarms", "51–100 of 5,101", "!"+hostile)

	b.fill("[name=severity]", "critical")
	b.follow(".filters button")
	b.want("#alarms", hostile, "!pe-")
	netxtest.WantText(t, b.export(), "'=cmd|", "!pe-")
	b.click("[data-all]")
	b.press("clear")
	b.open("/alarms?is_cleared=true")
	b.want("#alarms", hostile, "user admin")

	// What comes in after the list was made is not acknowledged unseen.
	b.open("/alarms?keyword=fan")
	b.click("[name=alarms]") // which holds the list still
	listed := b.eval(`document.querySelector('[name=listed]').value`)
	netxtest.Eventually(t, "the next second", func() bool { return db.Now().String() > listed })
	alert(t, s, key, "firing", "pe-1", "Fan is on fire")
	b.press("ack-all")
	b.want("#notice", fmt.Sprint(minor))
	b.open("/alarms?acknowledged=false")
	b.want("#alarms", "on fire", "!is slow")
}

func TestEventsAreListed(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--syslog", "127.0.0.1:0")
	n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios"})
	conn, err := net.Dial("tcp", regexp.MustCompile(`Syslog is received at (\S+),`).FindStringSubmatch(s.Output())[1])
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	b := signedIn(t, n, s)
	fmt.Fprintf(conn, "<189>12: %%SYS-5-CONFIG_I: Configured from console by %s\n", hostile)
	netxtest.Eventually(t, "the event", func() bool { b.open("/alarms/events"); return strings.Contains(b.text("#events"), hostile) })
	b.shot("events")
}

func TestFromADeviceFileToAShowCommand(t *testing.T) {
	t.Parallel()
	network := sim.Generate(2, "cisco_ios")
	router := network.Routers()[0]
	long := strings.Repeat("a line of the log, "+hostile+"\n", 5000) + "the last line\n"
	router.Outputs = map[string]string{"show logging": long}
	running, err := sim.Start(router)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Close)
	n := netxtest.New(t, "")
	s := n.Serve()
	b := signedIn(t, n, s)
	b.open("/devices")
	b.want("#devices", "no devices yet")
	port := fmt.Sprint(running.Port)
	b.upload("[name=file]", n.Write("devices.csv", sheet([]string{"name", "host", "port", "platform", "username", "password"},
		[]string{hostileName, running.Host, port, router.Platform, router.Username, router.Password})))
	b.press("import")
	b.want("main", "Added: 1", hostileName, "!"+router.Password)
	b.click("summary")
	b.fill("#add [name=name]", "locked-out", "#add [name=host]", running.Host, "#add [name=port]", port, "#add [name=platform]", "cisco_ios",
		"#add [name=username]", "nobody", "#add [name=password]", "wrong-password")
	b.press("add")
	b.want("main", "The device is added", hostileName+", locked-out have the same address")
	b.press("test")
	b.want("#notice", "tried: 2. Failed: 1.", "locked-out")
	b.want("#devices", "Reached", "Not reached")
	b.shot("devices")

	b.follow("#devices tbody a")
	b.want("h1", hostileName)
	b.want("#tables", "Unknown", "never", "!Current")
	b.press("collect")
	b.want("#notice", "Collected: 1 of 1.")
	b.want("#facts", "Software", "days ago")
	b.shot("device")
	b.follow(`a[href$="table=interfaces"]`)
	b.fill("[name=filters]", "interface~Loopback")
	b.follow("#state form button")
	b.want("#state table", "Loopback0", "10.255.0.1", "!Ethernet")
	b.shot("device-state")
	b.follow(`a[href="?table=routes"]`)
	b.want("#state", "not been collected", "!No rows")
	b.follow("#state [value=collect]")
	b.want("#state table", "10.255.0.2")

	network.Configure(router.Name, "banner exec "+hostile)
	b.follow(`a[href$="/config"]`)
	b.want("#history", "No change")
	b.press("collect")
	b.follow(`a[href^="?change="]`)
	b.want("#diff .ok", "+banner exec "+hostile)
	b.shot("device-config")
	netxtest.WantText(t, b.export(), "hostname "+router.Name, hostile, "!"+router.Password)

	b.follow(`a[href$="/command"]`)
	b.fill("[name=command]", "reload")
	b.press("run")
	b.want("#problem", "netx only reads")
	b.fill("[name=command]", "show logging")
	b.press("run")
	b.await("#output", "This is a part of the output")
	b.want("#output", hostile, "!the last line")
	b.shot("device-command")
	netxtest.WantEqual(t, "the whole output is saved", b.export() == ">>> show logging\n"+long, true)
	b.follow("[rel=next]")
	b.want("#output", "the last line")
	b.open("/devices/locked-out/command?command=show+version")
	b.press("run")
	b.await("#output", "auth")
}
