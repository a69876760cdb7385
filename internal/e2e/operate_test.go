package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

const showVersionOnR1 = `{"ne_id":"r1","commands":["show version"]}`

func TestABackupTakenWhileServingRestoresOnTheOtherEngine(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		refusedWith(t, netxtest.New(t, ""), "not_installed", "backup", "b")
		old, _ := withOneRouter(t, url)
		server, key := old.Serve(), old.Key("ne:exec")
		server.Client("/mcp", key).Call("execManagedNe", showVersionOnR1)
		file := filepath.Join(old.Dir, "netx.backup")
		_, said, status := old.Try("", "backup", file)
		wantEqual(t, "the status", status, 0)
		wantText(t, said, "master_key")
		refusedWith(t, old, "database_in_use", "restore", file)

		other := ""
		if url == "" && os.Getenv("NETX_TEST_DATABASE_URL") != "" {
			other = dbtest.PostgresURL(t)
		}
		n := netxtest.New(t, other)
		refusedWith(t, n, "--key-from", "restore", file)
		n.Run("restore", file, "--key-from", old.DataDir)
		restored := n.Serve()
		wantEqual(t, "the bootstrap token", restored.Token, server.Token)
		wantText(t, restored.Client("/mcp", key).Call("execManagedNe", showVersionOnR1).Raw, "7.3.1")
		wantEqual(t, "audited commands", n.JSON("audit", "--action", "command").Get("items.#").Int(), 2)
	})
}

func TestMigrateDBMovesTheDemoWhole(t *testing.T) {
	t.Parallel()
	url, n := dbtest.PostgresURL(t), netxtest.New(t, "")
	server := n.Serve("--demo") // every feature puts something in it
	dir := n.DataDir + "-demo"
	n.Env = append(n.Env, "NETX_DATA_DIR="+dir)
	netxtest.Eventually(t, "background work", func() bool { return strings.Contains(n.Run("doctor"), "A server is running") })
	refusedWith(t, n, "server_running", "migrate-db", "--to", url)
	server.Stop()
	n.Run("migrate-db", "--to", url)
	refusedWith(t, n, "database_moved", "token", "list")
	wantText(t, n.Run("device", "list", "--database-url", url), sim.Demo()[0].Name)

	if err := os.Remove(filepath.Join(dir, "moved-to-postgresql")); err != nil {
		t.Fatal(err)
	}
	wantText(t, n.Run("audit"), "migrateDatabase", "!postgres://")
	rows := func(d *db.DB) map[string]int { // the sum of each table's bytes, in any order of rows
		sums := map[string]int{}
		err := d.Dump(t.Context(), func(b db.Batch) error {
			for _, row := range b.Rows {
				for _, c := range fmt.Append(nil, row) {
					sums[b.Name] += int(c)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		delete(sums, "audit") // each has been used since
		return sums
	}
	wantEqual(t, "the tables", fmt.Sprint(rows(dbtest.Open(t, "", url))), fmt.Sprint(rows(dbtest.Open(t, dir, ""))))
}

func TestALoopingCallerIsLimitedAndCounted(t *testing.T) {
	t.Parallel()
	n, router := withOneRouter(t, "")
	server := n.Serve("--rate-limit=1")
	loop := server.Client("/mcp", n.Key("ne:exec"))
	loop.Try("execManagedNe", `{"ne_id":"r1","commands":["reload"]}`)
	answered := 0
	netxtest.Eventually(t, "the limit", func() bool {
		text, failed := loop.Try("execManagedNe", showVersionOnR1)
		if !failed {
			answered++
		}
		return gjson.Get(text, "error").Str == "rate_limited"
	})
	server.Client("/mcp", server.Token).Call("execManagedNe", showVersionOnR1)
	wantEqual(t, "commands sent", strings.Count(strings.Join(router.Received(), "\n"), "show version"), answered+1)
	loop.RPC("tools/call", `{"name":"madeUpByTheCaller"}`)

	wantEqual(t, "/metrics with no token", server.Client("/metrics", "").Send(http.MethodGet, "").Status, http.StatusUnauthorized)
	wantText(t, server.Client("/metrics", server.Token).Send(http.MethodGet, "").Body,
		fmt.Sprintf(`netx_calls_total{outcome="ok",tool="execManagedNe"} %d`, answered+1), `netx_denials_total{reason="rate_limited"} 1`,
		`netx_denials_total{reason="missing_bearer_token"} 1`, `netx_denials_total{reason="command_`, `netx_queue_items{queue="periodic"`,
		"netx_jobs_running 0", `promhttp_metric_handler_errors_total{cause="gathering"} 0`, "!madeUp")
}

func TestRetentionBoundsTheAuditLogAndSparesCommands(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		n.Key("ne:read")
		d := dbtest.Open(t, n.DataDir, url)
		const old, flood = 5200, 300
		err := d.Tx(t.Context(), func(tx *db.Tx) error {
			if _, err := tx.Exec(t.Context(), `UPDATE api_keys SET revoked_at = 1`); err != nil {
				return err
			}
			return tx.Insert(t.Context(), "audit (at, action, user_name, credential, client, address, tool, device, arguments, outcome, took_us)", "", old+flood,
				func(args []any, i int) []any {
					at, action := db.Now(), "flood"
					if i < old {
						at = at.Add(-48 * time.Hour)
					}
					if i == 0 || i == old {
						action = "command"
					}
					return append(args, at, action, "", "", "", "", "", "", "", "ok", 0)
				})
		})
		if err != nil {
			t.Fatal(err)
		}
		n.Serve("--audit-retention-days=1", "--audit-max-rows=100")
		netxtest.Eventually(t, "the revoked key to go", func() bool { return errors.Is(d.Get(t.Context(), new(int), `SELECT id FROM api_keys`), db.ErrNoRows) })
		wantEqual(t, "requests kept", n.JSON("audit", "--action", "flood", "--limit", "9999").Get("items.#").Int(), 100)
		wantEqual(t, "commands kept", n.JSON("audit", "--action", "command").Get("items.#").Int(), 1)
	})
}

func TestDoctorNamesEachFaultAndItsCure(t *testing.T) {
	t.Parallel()
	empty := netxtest.New(t, "")
	refusedWith(t, empty, "no netx installation", "doctor")
	if _, err := os.Stat(empty.DataDir); err == nil {
		t.Error("doctor made a data directory")
	}
	n, router := withOneRouter(t, "")
	wantText(t, n.Run("doctor", "--table"), "No server is running", "→ Run `netx device test`")
	router.SetPassword("changed")
	n.Try("", "device", "test")
	refusedWith(t, n, "The last login to 1 of 1 devices failed", "doctor")
	key := filepath.Join(n.DataDir, "auth", "master_key")
	if err := errors.Join(os.Chmod(key, 0o644), os.WriteFile(key, bytes.Repeat([]byte("k"), 52), 0)); err != nil {
		t.Fatal(err)
	}
	report, _, _ := n.Try("", "doctor")
	wantText(t, report, "chmod 600", "is not the key")
	report, _, _ = n.Try("", "doctor", "--database-url", "postgres://netx:hunter2@/netx?host="+n.Dir)
	wantText(t, report, "can't connect to PostgreSQL", "!hunter2")
}

func TestStdioBridgesEveryRevisionAndOutlastsTheServer(t *testing.T) {
	t.Parallel()
	n, _ := withOneRouter(t, "")
	server := n.Serve()
	var session *mcp.ClientSession
	for _, version := range []string{"2025-03-26", "2025-11-25", ""} {
		var err error
		session, err = mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(t.Context(),
			&mcp.CommandTransport{Command: n.Command("stdio", "--url", server.URL+"/mcp")}, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		text, _ := officialCall(t, session, "execManagedNe", json.RawMessage(showVersionOnR1))
		wantText(t, text, "7.3.1")
	}
	n.Write("wrong", "not-a-token")
	wantText(t, n.Pipe("nonsense\n"+`{"jsonrpc":"2.0","id":"a","method":"tools/list"}`, "stdio", "--url", server.URL+"/mcp", "--token-file", "wrong"),
		`"id":null,"error":{"code":-32700`, `"id":"a","error"`, "invalid_token")
	server.Stop()
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "listManagedNe"})
	wantText(t, fmt.Sprint(err), "netx can't be reached")
	n.Serve("--listen", server.Address())
	text, _ := officialCall(t, session, "listManagedNe", nil)
	wantText(t, text, "r1")
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	if bash, err := exec.LookPath("bash"); err == nil {
		out, err := exec.Command(bash, "-c", n.Run("completion", "bash")+"complete -p netx").CombinedOutput()
		wantText(t, fmt.Sprint(string(out), err), "-C 'netx' netx")
	}
	for line, want := range map[string]string{"netx import netb": "netbox", "netx restore --key-fr": "--key-from", "netx completion z": "zsh"} {
		n.Env = []string{"COMP_LINE=" + line}
		wantEqual(t, line, n.Run(), want+"\n")
	}
}
