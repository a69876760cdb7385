//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
	"netx/rbac"
)

// ownPostgres starts a PostgreSQL that no other test uses, and returns a way to crash and restart it.
func ownPostgres(t *testing.T) (url string, crash func()) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	if len(found) == 0 {
		t.Skip("needs Debian's postgresql")
	}
	dir, err := os.MkdirTemp("", "netx-pg-") // not t.TempDir, which another user can't enter
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var as syscall.SysProcAttr
	if account, err := user.Lookup("postgres"); err == nil && os.Geteuid() == 0 { // it refuses to run as root
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		as.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	control := func(args ...string) {
		cmd := exec.Command(found[len(found)-1], append(args, "-s", "-D", dir+"/data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &as
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("pg_ctl %s: %v\n%s", args[0], err, out)
		}
	}
	address := netxtest.UnusedAddress(t)
	start := func() {
		control("start", "-l", dir+"/log", "-o", "-h 127.0.0.1 -k "+dir+" -p "+strings.TrimPrefix(address, "127.0.0.1:"))
	}
	control("initdb", "-o", "-A trust -U netx -E UTF8 --no-sync")
	start()
	t.Cleanup(func() { control("stop", "-m", "immediate") })
	return "postgres://netx@" + address + "/postgres", func() { control("stop", "-m", "immediate"); start() }
}

// shippedProxy runs nginx with packaging/nginx.conf in front of some servers, and returns its URL.
func shippedProxy(t *testing.T, servers []*netxtest.Server) string {
	shipped, err := os.ReadFile(filepath.Join(netxtest.Root(t), "packaging", "nginx.conf"))
	if err != nil {
		t.Fatal(err)
	}
	n, address, upstream := netxtest.New(t, ""), netxtest.UnusedAddress(t), ""
	for _, s := range servers {
		upstream += "server " + s.Address() + "$1\n"
	}
	site := regexp.MustCompile(`server netx:8890(.*)`).ReplaceAllString(strings.Replace(string(shipped), "listen 8080", "listen "+address, 1), upstream)
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += kind + "_temp_path temp;\n"
	}
	config := n.Write("nginx.conf", "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;\n"+site+"}")
	nginx := exec.CommandContext(t.Context(), "nginx", "-p", n.Dir, "-e", "error.log", "-c", config)
	nginx.Stderr = t.Output()
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = nginx.Wait() })
	netxtest.Eventually(t, "nginx", func() bool { status, _ := postOnce("http://"+address+"/mcp", "", ""); return status != 0 })
	return "http://" + address
}

// postOnce makes a request that may go unanswered, which is status zero.
func postOnce(url, token, body string) (status int, answer string) {
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// callOnce calls a tool, and reports whether netx said that it succeeded.
func callOnce(url, token, tool, arguments string) (text string, ok bool) {
	_, body := postOnce(url+"/mcp?groups=all", token, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","arguments":`+arguments+`}}`)
	result := gjson.Get(body, "result")
	if !result.Exists() {
		return body, false
	}
	return result.Get("content.0.text").Str, !result.Get("isError").Bool()
}

// postAlert plays Alertmanager, and reports whether netx took the alert.
func postAlert(url, token, name, state string) bool {
	status, _ := postOnce(url+"/api/alarms/alertmanager", token, `{"alerts":[{"status":"`+state+`","labels":{"alertname":"`+name+`","instance":"r1"}}]}`)
	return status == http.StatusOK
}

// A ledger repeats one kind of write, and remembers those that were acknowledged.
type ledger struct {
	write  func(name string) bool
	stored string // a query for the names that the database holds

	acknowledged sync.Map
	count        atomic.Int64
}

func TestThreeReplicasLoseNothingWhenOneDiesAndPostgresCrashes(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("nginx"); err != nil {
		t.Skip("needs nginx")
	}
	url, crashPostgres := ownPostgres(t)
	n := netxtest.New(t, url)
	routers := n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios"}, sim.Router{Name: "r2", Platform: "cisco_ios"},
		sim.Router{Name: "stuck", Platform: "cisco_ios", Outputs: map[string]string{"show users": ""}, Quirks: sim.Quirks{Hang: "show users"}})
	key := n.Key(everyScope)
	replicas := []*netxtest.Server{n.Serve(quietServer...), n.Serve(quietServer...), n.Serve(quietServer...)}
	proxy := shippedProxy(t, replicas)

	var jobs sync.Map
	command := func(device string, async bool) *ledger {
		return &ledger{stored: `SELECT arguments FROM audit WHERE action = 'command'`, write: func(name string) bool {
			routers[device].SetOutput("show vlan name "+name, "active")
			text, ok := callOnce(proxy, key, "execManagedNe", fmt.Sprintf(`{"ne_id":%q,"commands":["show vlan name %s"],"async":%t}`, device, name, async))
			if ok && async { // which promises a job, and not yet that the command was sent
				jobs.Store(gjson.Get(text, "job_id").Str, nil)
			}
			return ok
		}}
	}
	ledgers := map[string]*ledger{"command": command("r1", false), "job": command("r2", true)}
	ledgers["job"].stored = ""
	ledgers["note"] = &ledger{stored: `SELECT data FROM workspace_items`, write: func(name string) bool {
		_, ok := callOnce(proxy, key, "create_note", `{"title":"`+name+`"}`)
		return ok
	}}
	ledgers["alarm"] = &ledger{stored: `SELECT event_type FROM alarms`, write: func(name string) bool { return postAlert(proxy, key, name, "firing") }}
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	var serial atomic.Int64
	defer func() { stop(); load.Wait() }()
	for _, l := range ledgers {
		for range 2 {
			load.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(40 * time.Millisecond) {
					if name := fmt.Sprintf("mark%06d", serial.Add(1)); l.write(name) {
						l.acknowledged.Store(name, nil)
						l.count.Add(1)
					}
				}
			})
		}
	}
	carryOn := func(when string) {
		goals := map[string]int64{}
		for kind, l := range ledgers {
			goals[kind] = l.count.Load() + 8
		}
		for kind, l := range ledgers {
			netxtest.Eventually(t, kind+"s "+when, func() bool { return l.count.Load() >= goals[kind] })
		}
	}
	carryOn("at first")
	orphan := replicas[0].Client("/mcp", n.Key("ne:exec", "--selector=stuck"))
	orphanID := orphan.Call("execManagedNe", `{"ne_id":"stuck","commands":["show users"],"async":true}`).Get("job_id").Str
	netxtest.Eventually(t, "the command that hangs", func() bool { return slices.Contains(routers["stuck"].Received(), "show users") })
	replicas[0].Kill()
	carryOn("after the kill")
	crashPostgres()
	carryOn("after the crash")
	stop()
	load.Wait()
	replicas[0] = n.Serve(append([]string{"--listen", replicas[0].Address()}, quietServer...)...)

	d, marks := dbtest.Open(t, "", url), regexp.MustCompile(`mark\d{6}`)
	stored := func(query string) map[string]bool {
		var rows []string
		if err := d.Select(t.Context(), &rows, query); err != nil {
			t.Fatal(err)
		}
		names := map[string]bool{}
		for _, name := range marks.FindAllString(strings.Join(rows, " "), -1) {
			names[name] = true
		}
		return names
	}
	for kind, l := range ledgers {
		if t.Logf("%d %ss were acknowledged", l.count.Load(), kind); l.stored == "" {
			continue
		}
		names := stored(l.stored)
		for name := range l.acknowledged.Range {
			if !names[name.(string)] {
				t.Errorf("the %s %s was acknowledged, and lost", kind, name)
			}
		}
	}
	for id := range jobs.Range {
		netxtest.Eventually(t, "a job to end", func() bool {
			text, _ := callOnce(proxy, key, "getNeExecJob", `{"job_id":"`+id.(string)+`"}`)
			return strings.Contains(text, `"terminal":true`) // which a failed job says inside its error
		})
	}
	orphan.URL = proxy + "/mcp"
	netxtest.Eventually(t, "the dead replica's job to fail", func() bool {
		text, _ := orphan.Try("getNeExecJob", `{"job_id":"`+orphanID+`"}`)
		return strings.Contains(text, "job_interrupted")
	})
	audited, sent := stored(ledgers["command"].stored), map[string]bool{}
	for _, router := range routers {
		for _, line := range router.Received() {
			name := marks.FindString(line)
			if sent[line] && (name != "" || line == "show users") || name != "" && !audited[name] {
				t.Errorf("%q was sent twice, or has no audit row", line)
			}
			sent[line] = true
		}
	}

	doomed := strings.TrimSpace(n.Run("token", "create", "--name=doomed", "--scopes=ne:read"))
	for _, r := range replicas {
		r.Client("/mcp", doomed).Call("listManagedNe", nil)
	}
	n.Run("token", "revoke", "doomed")
	time.Sleep(time.Second) // the promise itself
	for _, r := range replicas {
		wantEqual(t, "a revoked key", r.Client("/mcp", doomed).RPC("tools/list", nil).Status, http.StatusUnauthorized)
	}
}

func TestReplicasTakeTurnsAtOneSessionWithADevice(t *testing.T) {
	t.Parallel()
	n, router := withOneRouter(t, dbtest.PostgresURL(t))
	replicas := []*netxtest.Server{n.Serve(quietServer...), n.Serve(quietServer...)}
	for range 2 {
		for _, r := range replicas {
			wantText(t, r.Client("/mcp", r.Token).Call("execManagedNe", showVersionOnR1).Raw, "7.3.1")
			// An idle session would otherwise stay for two minutes. The router may see its end a moment late.
			for start := time.Now(); router.Connections() != 1; time.Sleep(10 * time.Millisecond) {
				if time.Since(start) > 20*time.Second {
					t.Fatalf("the router has %d sessions", router.Connections())
				}
			}
		}
	}
	wantText(t, n.Run("call", "execManagedNe", showVersionOnR1), "7.3.1")
	wantText(t, replicas[0].Client("/mcp", replicas[0].Token).Call("execManagedNe", showVersionOnR1).Raw, "7.3.1")
	wantText(t, replicas[0].Client("/metrics", replicas[0].Token).Send(http.MethodGet, "").Body, "netx_router_sessions 1")
	replicas[0].Kill()
	wantText(t, replicas[1].Client("/mcp", replicas[1].Token).Call("execManagedNe", showVersionOnR1).Raw, "7.3.1")
}

func TestReplicasCollectEachDeviceOnceAPeriod(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, dbtest.PostgresURL(t))
	routers, began := n.Routers(sim.Demo()[:3]...), time.Now()
	for range 3 {
		n.Serve("--collect-every=1s")
	}
	for name, router := range routers {
		var times int
		netxtest.Eventually(t, "six collections", func() bool {
			times = len(slices.DeleteFunc(router.Received(), func(line string) bool { return !strings.Contains(line, " version") }))
			return times >= 6
		})
		if periods := int(time.Since(began)/time.Second) + 2; times > periods { // a slow machine only widens this
			t.Errorf("%s was collected %d times in %d periods", name, times, periods)
		}
	}
}

var (
	everyScope  = rbac.All.String()
	quietServer = []string{"--rate-limit=0"}
)
