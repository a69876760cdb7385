package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

func importText(n *netxtest.Install, file string) gjson.Result {
	return gjson.Parse(n.Pipe(file, "import", "devices", "-"))
}

func TestMistypedExclusionWidensNothing(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	version := map[string]string{"show version": "Version 7"}
	routers := n.Routers(sim.Router{Name: "core-1", Platform: "cisco_ios", Role: "core", Outputs: version},
		sim.Router{Name: "r1", Platform: "cisco_ios", Role: "edge", Outputs: version})
	refusedWith(t, n, "Did you mean core?", "device", "list", "!role=cor")
	refusedWith(t, n, "selector_matches_nothing", "call", "execManagedNe", `{"selector":"!tag=fragil","commands":["show version"]}`)
	refusedWith(t, n, "selector_matches_nothing", "causes", "role!=cor")
	refusedWith(t, n, "selector_matches_nothing", "token", "create", "--name", "k", "--scopes", "ne:exec", "--selector", "!role=cor")
	wantEqual(t, "connections", routers["core-1"].Connections(), 0)

	// Stored selectors outlast the last device of a term.
	key := n.Key("ne:exec", "--selector", "!role=core")
	runs := func() int64 { return n.JSON("audit", "--action", "schedule").Get("items.#").Int() }
	n.Try("", "collect") // most tables have no output
	s := n.Serve("--check-every", "1s", "--check-devices", "!role=core")
	c := s.Client("/mcp", key)
	c.Fail("device_not_permitted", "execManagedNe", `{"ne_id":"core-1","commands":["show version"]}`)
	netxtest.Eventually(t, "a scheduled run", func() bool { return runs() > 0 })
	n.Run("device", "remove", "core-1")
	before := runs()
	c.Call("execManagedNe", `{"selector":"*","commands":["show version"]}`)
	netxtest.Eventually(t, "more scheduled runs", func() bool { return runs() > before+1 })
}

func TestImportErrorsQuoteNoCell(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	refused := func(file, cause, secret string) {
		t.Helper()
		stdout, stderr, status := n.Try(file, "import", "devices", "-")
		wantEqual(t, "status", status, 1)
		wantText(t, stdout+stderr, cause, "!"+secret)
	}
	refused("name,host,username,password,platform,area\nr1,192.0.2.1,netx,Sec,retPw9,cisco_ios\n", `Row 2, column "platform"`, "retPw9")
	const start = "name,host,platform,username,password,"
	for _, column := range []string{"port", "key_file", "jump_key_file", "protocol", "encoding", "legacy_ssh"} {
		refused(start+column+"\nr1,192.0.2.1,frr,netx,Sec,retpw9\n", `column "`+column, "retpw9")
	}
	refused(start+"port\nr1,192.0.2.1,frr,netx,Sec,998877\n", "not a port", "998877")
	refused(start+"area,role\nr1,192.0.2.1,frr,netx,Sec,retPw9,north\nr2,192.0.2.2,frr,netx,pw,north\n", "Row 2 has more cells than row 3", "retPw9")
}

func TestImportingAgainLosesNothing(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	const header = "name,host,port,platform,username,password,jump_host,legacy_ssh,tags,area\n"
	importText(n, header+"r1,192.0.2.1,2222,frr,u,pw,ops:jump-Pw@192.0.2.9,yes,fragile,north\n")
	again := importText(n, header+"r1,,,,,,,,,south\n")
	wantEqual(t, "changed", again.Get("changed").Raw, `[{"setting":"area","count":1,"devices":["r1"]}]`)
	wantText(t, again.Get("notes").Raw, "stored port stays on: r1", "stored jump_host", "stored tags", "stored legacy_ssh")
	wantText(t, n.Run("device", "list"), `"port":2222`, `"hop_host":"192.0.2.9"`, `"hop_username":"ops"`, "fragile", "south")
	wantEqual(t, "an update alone", importText(n, "name,area\nr1,east\n").Get("updated").Int(), 1)
	wantEqual(t, "by hostname", importText(n, "hostname,area\nr1,west\n").Get("changed.#.setting").Raw, `["area"]`)
	refusedWith(t, n, "Row 2 is a new device", "import", "devices", n.Write("new.csv", "name,area\nr9,east\n"))
	_, said, _ := n.Try("", "device", "set", "r1", "--jump-host", "", "--table")
	wantText(t, said, "Changed jump_host on: r1", "Changed jump_password on: r1")
}

func TestDeviceFilesOfOtherTools(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	const login = "device_type,username,password\n"
	importText(n, "hostname,ip,"+login+"a,192.0.2.1,cisco_ios_telnet,u,p\n")
	importText(n, "name,hostname,"+login+"b,192.0.2.2,huawei,u,p\n")
	wantText(t, importText(n, "name,sysname,area\nb,other-name,west\n").Raw, `"area"`, `!"host"`)
	wantText(t, importText(n, "hostname,"+login+"c.example.net,frr,u,p\n#r8,frr,u,p\n").Raw, `"added":1`, "skipped: 3")
	wantEqual(t, "devices", n.JSON("device", "list").Get("items.#.[name,ip_address,port,device_type,protocol]").Raw,
		`[["a","192.0.2.1",23,"cisco_ios","telnet"],["b","192.0.2.2",22,"huawei_vrp","ssh"],["c.example.net","c.example.net",22,"frr","ssh"]]`)
	for _, name := range []string{"*", `"a,b"`, "x=1", "!r"} {
		refusedWith(t, n, "No selector could name", "import", "devices", n.Write("bad.csv", "name,host,"+login+name+",192.0.2.5,frr,u,p\n"))
	}
}

func TestDevicesAtOneAddressAreNamed(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	notes := importText(n, "name,host,port,jump_host,platform,username,password\n"+
		"a,192.0.2.1,22,,frr,u,p\nb,192.0.2.1,,,frr,u,p\nc,192.0.2.1,2002,,frr,u,p\nd,192.0.2.1,22,192.0.2.9,frr,u,p\n").Get("notes")
	wantEqual(t, "notes", len(notes.Array()), 1)
	wantText(t, notes.Raw, `"a, b have the same address, 192.0.2.1:22`)
	_, said, _ := n.Try("p\n", "device", "add", "e", "--host", "192.0.2.1:2002", "--platform", "frr", "--username", "u", "--password-stdin")
	wantText(t, said, "c, e have the same address")
	wantText(t, n.Run("device", "set", "d", "--jump-host", ""), "a, b, d have the same address")
	wantText(t, n.Run("device", "set", "e", "--port", "2003"), "!same address")
}

func TestHistoryReturnsWithItsDevice(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios", Outputs: map[string]string{"show running-config": "hostname r1\nntp server 192.0.2.123\nend\n"}})
		n.Try("", "collect") // it has no other output
		wantText(t, n.Run("device", "remove", "r1"), "gets its history back")
		wantText(t, n.Run("import", "devices", "devices.csv"), "take up their history again: r1")
		wantText(t, n.Run("call", "searchOutputs", `{"query":"ntp"}`), "192.0.2.123")

		n.Run("device", "remove", "r1")
		wantText(t, importText(n, "name,host,platform,username,password\nr1,192.0.2.9,cisco_ios,u,p\n").Raw, `"added":1`, "!history")
		n.Run("device", "remove", "r1")
		n.Run("import", "devices", "devices.csv")
		// A renamed device takes its history along, and leaves none to the next of its old name.
		n.Run("device", "set", "r1", "--name", "r2")
		n.Run("device", "remove", "r2")
		wantText(t, n.Run("import", "devices", "devices.csv"), `"added":1`, "!history")
	})
}

func TestOnlySetUpBeginsAnInstallation(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n := netxtest.New(t, databaseURL)
		for _, read := range []string{"device list", "audit --failed", "alarms", "token list", "collect"} {
			refusedWith(t, n, "no netx installation in "+n.DataDir, strings.Fields(read)...)
		}
		notKey := n.Write("id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n-----END OPENSSH PRIVATE KEY-----\n")
		refusedWith(t, n, "master_key_invalid", "user", "add", "mei", "--master-key-file", notKey)
		if _, err := os.Stat(n.DataDir); err == nil {
			t.Error("a refused command made a data directory")
		}

		// An empty database and a key are what a failed restore leaves.
		dbtest.Open(t, n.DataDir, databaseURL)
		n.Write(filepath.Join("data", "auth", "master_key"), strings.Repeat("K", 52))
		refusedWith(t, n, "its database is empty", "device", "list")

		key, said, _ := n.Try("", "token", "create", "--name", "first", "--scopes", "ne:read")
		wantText(t, said, "Created a new netx installation in "+n.DataDir)
		wantEqual(t, "words printed", len(strings.Fields(key)), 1)
		_, said, _ = n.Try("", "user", "add", "mei")
		wantEqual(t, "the second time", said, "")
	})
}

func TestAuditTellsSlipsFromSilence(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		n, router := withOneRouter(t, databaseURL)
		wantText(t, n.Run("audit", "--device", "r1"), `"items":[]`, `at any time, has the device \"r1\"`)
		n.Run("call", "execManagedNe", showVersionOnR1)
		for _, ref := range []string{"R1", router.Host, n.JSON("device", "list").Get("items.0.id").Str} {
			wantText(t, n.Run("audit", "--device", ref), "show version")
		}
		for filter, hint := range map[string]string{"--outcome=failed": "--failed lists", "--action=commands": "Did you mean command?",
			"--user=nobody": "admin", "--device=r2": "Did you mean r1?", "--tool=execManagedNes": "Did you mean execManagedNe"} {
			refusedWith(t, n, hint, "audit", filter)
		}
		wantEqual(t, "an empty stretch", n.Run("audit", "--action", "command", "--before", "1"), `{"items":[]}`+"\n")
		n.Run("device", "remove", "r1")
		wantText(t, n.Run("audit", "--device", "r1"), "show version")
	})
}

func TestCommandLineHabits(t *testing.T) {
	t.Parallel()
	n, _ := withOneRouter(t, "")
	wantText(t, n.Run("help"), "Usage: netx")
	wantText(t, n.Run("help", "device", "add"), "--key-file", "--jump-username", "--jump-key-file")
	wantEqual(t, "version", n.Run("version"), n.Run("--version"))
	refusedWith(t, n, "没有设备", "device", "list", "x9", "--lang", "zh_CN.UTF-8")
	refusedWith(t, n, "(file_unusable)\nCheck the path", "import", "devices", "nope.csv")
	refusedWith(t, n, "Choose from: pass, fail, unknown.", "device", "list", "--status", "down")
	wantText(t, n.Run("device", "list", "--table"), "HOST", "PLATFORM", "!IP_ADDRESS", "!DEVICE_TYPE")
	s := n.Serve()
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n"
	wantText(t, n.Pipe(list, "stdio", "--url", s.URL), "execManagedNe")
	wantText(t, n.Pipe(list, "stdio", "--url", s.URL+"/devices/x/y/z"), "such as /mcp")
}
