package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/alarm"
	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/rbac"
)

// workspaceSite is a server with two devices, an alarm on each, an admin, and ana, who may publish.
type workspaceSite struct {
	*netxtest.Install
	server     *netxtest.Server
	anaKey     string
	ana, admin *netxtest.Client
}

func newWorkspaceSite(t *testing.T, databaseURL string) workspaceSite {
	n := netxtest.New(t, databaseURL)
	n.Env = append(n.Env, "NETX_RATE_LIMIT=0")
	n.Run("import", "devices", n.Write("devices.csv", "name,host,port,platform,username,password\nagg-1,127.0.0.1,1,frr,u,p\nagg-2,127.0.0.1,2,frr,u,p\n"))
	n.Run("user", "add", "ana", "--scopes", "ops:write")
	_, err := alarm.New(dbtest.Open(t, n.DataDir, databaseURL)).Take(t.Context(), "test", []alarm.Report{
		{Action: alarm.Raise, Key: "los-1", Host: "agg-1", Cause: "Loss of signal"}, {Action: alarm.Raise, Key: "los-2", Host: "agg-2", Cause: "Loss of signal"}})
	if err != nil {
		t.Fatal(err)
	}
	anaKey, adminKey := n.Key("mcp:write,alarms:read,ne:read,ops:write", "--user", "ana"), n.Key(rbac.All.String())
	s := n.Serve()
	return workspaceSite{n, s, anaKey, s.Client("/mcp/workspace", anaKey), s.Client("/mcp/workspace", adminKey)}
}

func createItem(c *netxtest.Client, kind, arguments string, values ...any) string {
	return c.Call("create_"+kind, fmt.Sprintf(arguments, values...)).Get("data.id").Str
}

// oneOfEach makes an item of every kind, with word in its text, and returns their ids by kind.
func oneOfEach(c *netxtest.Client, word string) map[string]string {
	ids := map[string]string{}
	ids["project"] = createItem(c, "project", `{"name":%q}`, word)
	ids["tag"] = createItem(c, "tag", `{"name":%q}`, word)
	ids["milestone"] = createItem(c, "milestone", `{"name":%q}`, word)
	ids["task"] = createItem(c, "task", `{"title":%q,"due_date":"today","status":"in_progress","project_id":%q}`, word, ids["project"])
	ids["note"] = createItem(c, "note", `{"title":%q}`, word)
	ids["event"] = createItem(c, "event", `{"title":%q,"start":"-1h","end":"+1h","selector":"agg-1"}`, word)
	ids["checklist"] = createItem(c, "checklist", `{"title":%q,"item_id":%q}`, word, ids["task"])
	ids["comment"] = createItem(c, "comment", `{"body":%q,"item_id":%q}`, word, ids["task"])
	ids["time_entry"] = createItem(c, "time_entry", `{"description":%q,"minutes":5}`, word)
	ids["link"] = createItem(c, "link", `{"item_id":%q,"target_kind":"alarm","target":"los-1"}`, ids["task"])
	return ids
}

// Every entry that the server lists is tried, so a new one can't escape.
func TestWorkspaceKeepsUsersApart(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		site := newWorkspaceSite(t, databaseURL)
		ana, admin := site.ana, site.admin
		const secret = "zanzibar"
		theirs := oneOfEach(ana, secret)
		wantText(t, admin.Call("get_summary", nil).Get("data|@values|@tostring").Str, "!:1")
		theirs["deleted"] = createItem(ana, "note", `{"title":%q}`, secret)
		ana.Call("delete_note", `{"id":"`+theirs["deleted"]+`"}`)
		own := oneOfEach(admin, "own") // which have the same numbers as ana's
		state := func() string {
			return ana.Call("search_workspace", nil).Raw + ana.Call("list_activity", nil).Raw + ana.Call("list_publications", nil).Raw
		}
		before := state()

		hidden := func(answer string) {
			t.Helper()
			wantText(t, answer, "!"+secret)
			for _, id := range theirs {
				wantText(t, answer, "!"+id)
			}
		}
		// Each of ana's ids must be refused in just the words of one that never existed.
		probe := func(what string, ask func(id string) string) {
			t.Helper()
			for _, id := range theirs {
				never := id[:len(id)-6] + "000000"
				answer := strings.ReplaceAll(ask(id), id, never)
				wantEqual(t, what, answer, ask(never))
				if hidden(answer); !regexp.MustCompile(`(item|publication)_not_found|"items\\":\[\]`).MatchString(answer) {
					t.Errorf("%s took ana's id: %s", what, answer)
				}
			}
		}
		samples := map[string]any{"version": 1, "name": "x", "title": "x", "body": "x", "start": "+1h", "minutes": 1,
			"target_kind": "device", "target": "agg-1", "time_zone": "UTC", "item_id": own["task"]}
		count := 0
		for _, tool := range admin.RPC("tools/list", nil).Get(`result.tools.#(_meta.netx.group=="workspace")#`).Array() {
			count++
			name := tool.Get("name").Str
			call := func(field, value string) string {
				arguments := map[string]any{}
				for _, required := range tool.Get("inputSchema.required").Array() {
					if arguments[required.Str] = samples[required.Str]; required.Str == "id" {
						_, kind, _ := strings.Cut(name, "_")
						arguments["id"] = own[kind]
					}
				}
				if field != "" {
					arguments[field] = value
				}
				return admin.RPC("tools/call", map[string]any{"name": name, "arguments": arguments}).Body
			}
			for field := range tool.Get("inputSchema.properties").Map() {
				if field == "id" || strings.HasSuffix(field, "_id") {
					probe(name+" "+field, func(id string) string { return call(field, id) })
				} else if field == "query" {
					wantText(t, call(field, secret), `!"isError":true`, `!\"id\"`, "!VEVENT")
				}
			}
			if !strings.HasPrefix(name, "delete_") {
				hidden(call("", ""))
			}
		}
		wantEqual(t, "tools", count, 52)
		hidden(admin.Call("search_workspace", `{"deleted":true}`).Raw)
		admin.Fail("tag_not_found", "list_tasks", `{"tag":"`+secret+`"}`)

		read := func(c *netxtest.Client, uri string) string { return c.RPC("resources/read", `{"uri":"`+uri+`"}`).Body }
		complete := func(c *netxtest.Client, ref, argument string) string {
			return c.RPC("completion/complete", `{"ref":`+ref+`,"argument":{"name":"`+argument+`","value":""}}`).Body
		}
		for _, uri := range admin.RPC("resources/list", nil).Get("result.resources.#.uri").Array() {
			wantText(t, read(admin, uri.Str), `"contents"`)
			hidden(read(admin, uri.Str))
		}
		wantText(t, read(ana, "netx://tasks/today"), secret)
		templates := admin.RPC("resources/templates/list", nil).Get(`result.resourceTemplates.#(_meta.netx.group=="workspace")#.uriTemplate`).Array()
		for _, template := range templates {
			probe(template.Str, func(id string) string { return read(admin, strings.Replace(template.Str, "{id}", id, 1)) })
			ref := `{"type":"ref/resource","uri":"` + template.Str + `"}`
			hidden(complete(admin, ref, "id"))
			wantText(t, complete(ana, ref, "id"), theirs["project"])
		}
		prompts := admin.RPC("prompts/list", nil).Get(`result.prompts.#(_meta.netx.group=="workspace")#`).Array()
		for _, prompt := range prompts {
			name := prompt.Get("name").Str
			get := func(c *netxtest.Client, project string) string {
				return c.RPC("prompts/get", `{"name":"`+name+`","arguments":{"project":"`+project+`"}}`).Body
			}
			if hidden(get(admin, "")); name == "netx-workspace" { // the skill, which holds nobody's data
				continue
			}
			wantText(t, get(ana, ""), secret)
			probe(name, func(id string) string { return get(admin, id) })
			ref := `{"type":"ref/prompt","name":"` + name + `"}`
			wantText(t, complete(ana, ref, "project"), secret)
			for _, argument := range prompt.Get("arguments.#.name").Array() {
				hidden(complete(admin, ref, argument.Str))
			}
		}
		wantEqual(t, "templates and prompts", fmt.Sprint(len(templates), len(prompts)), "1 5")
		wantEqual(t, "ana's workspace", state(), before)

		site.server.Stop() // which flushes the audit log
		wantText(t, site.Run("audit", "--user", "ana", "--json"), "create_task", "!"+secret)
	})
}

func TestWorkspaceItems(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		site := newWorkspaceSite(t, databaseURL)
		c := site.ana
		project := createItem(c, "project", `{"name":"Ring"}`)
		task := createItem(c, "task", `{"title":"更换光模块 on 10.0.0.1","description":"GE0/1/1 flaps","priority":"high","tags":["Field"],"project_id":%q}`, project)
		comment := createItem(c, "comment", `{"item_id":%q,"body":"Spare ordered"}`, task)
		wantText(t, c.Call("update_task", `{"id":"`+task+`","version":1,"status":"blocked"}`).Raw, `"version":2`, "flaps", `"high"`, `["Field"]`)
		c.Fail("stale_version", "update_task", `{"id":"`+task+`","version":1,"title":"Lost"}`)
		for query, want := range map[string]int64{"光模块": 1, "10.0.0.1": 1, "10.1.0.0": 0, "ge0/1/1 FLAP": 1, "spare": 1, "lost": 0} {
			wantEqual(t, query, c.Call("search_workspace", `{"query":"`+query+`"}`).Get("data.total").Int(), want)
		}
		wantEqual(t, "deleted with it", c.Call("delete_project", `{"id":"`+project+`"}`).Get("data.contents").Int(), 2)
		c.Fail("item_deleted", "get_task", `{"id":"`+task+`"}`)
		c.Fail("item_deleted", "restore_item", `{"id":"`+comment+`"}`)
		c.Call("restore_item", `{"id":"`+project+`"}`)
		wantText(t, c.Call("list_comments", `{"item_id":"`+task+`"}`).Raw, comment)

		for _, bad := range []string{`{"title":" "}`, `{"title":"x","due_date":"2027-02-30"}`, `{"title":"x","due_date":"03/04/2027"}`, `{"title":"a\u0000b"}`} {
			c.Fail("invalid_argument", "create_task", bad)
		}
		c.Fail("item_not_found", "get_task", `{"id":"\u0000"}`)
		c.Fail("tag_not_found", "list_tasks", `{"tag":"\u0000"}`)
		c.Fail("publication_not_found", "withdraw_publication", `{"id":"\u0000"}`)

		for i := range 25 {
			createItem(c, "task", `{"title":"Task %d","due_date":"+%dd","description":%q}`, i, 1+i%7, strings.Repeat("长", 900))
		}
		for filter, want := range map[string]int{"": 26, `"due_from":"today",`: 25} {
			seen, last := map[string]bool{}, ""
			for cursor, more := "", true; more; more = cursor != "" {
				page := c.Call("list_tasks", `{`+filter+`"cursor":"`+cursor+`"}`)
				wantEqual(t, "below 10 KB", len(page.Raw) < 10000, true)
				for _, item := range page.Get("data.items").Array() {
					due := item.Get("due_date").Str
					wantEqual(t, "once, and in order", !seen[item.Get("id").Str] && (filter == "" || due >= last), true)
					seen[item.Get("id").Str], last = true, due
				}
				cursor = page.Get("data.next_cursor").Str
			}
			wantEqual(t, "tasks paged", len(seen), want)
		}

		// These zones are 25 hours apart, so they never share a day.
		c.Call("set_time_zone", `{"time_zone":"Pacific/Kiritimati"}`)
		createItem(c, "task", `{"title":"Sunrise","due_date":"today"}`)
		today := func() string { return c.RPC("resources/read", `{"uri":"netx://tasks/today"}`).Body }
		wantText(t, today(), "Sunrise")
		c.Call("set_time_zone", `{"time_zone":"Pacific/Pago_Pago"}`)
		wantText(t, today(), `"contents"`, "!Sunrise")

		reader := site.server.Client("/mcp/workspace", site.Key("mcp:read", "--user", "ana"))
		netxtest.Eventually(t, "the key", func() bool { return reader.RPC("ping", nil).Status == http.StatusOK })
		reader.Call("get_task", `{"id":"`+task+`"}`)
		reader.Fail("insufficient_scope:mcp:write", "delete_task", `{"id":"`+task+`"}`)
		createItem(c, "link", `{"item_id":%q,"target_kind":"alarm","target":"los-1"}`, task)
		wantText(t, reader.Call("list_links", nil).Raw, `"unknown"`, "!Loss of signal")
		reader.Header.Set("Accept", "text/event-stream")
		wantText(t, reader.RPC("ping", nil).Header.Get("Content-Type"), "text/event-stream")
	})
}

func TestWorkspaceWindows(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, databaseURL string) {
		site := newWorkspaceSite(t, databaseURL)
		ana := site.ana
		owner, colleague := site.server.Client("/mcp", site.anaKey), site.server.Client("/mcp", site.server.Token)
		expected := func(c *netxtest.Client) int {
			alarms := c.Call("queryNmsAlarms", nil).Raw
			wantText(t, alarms, "los-1", "los-2")
			return strings.Count(alarms, `"expected":true`)
		}
		createItem(ana, "event", `{"title":"Later","start":"+1h","end":"+2h","selector":"agg-2"}`)
		window := `{"id":"` + createItem(ana, "event", `{"title":"Optic swap","start":"-1h","end":"+1h","selector":"agg-1"}`) + `"}`
		wantEqual(t, "for its owner", expected(owner), 1)
		wantEqual(t, "for a colleague", expected(colleague), 0)
		ana.Call("publish_item", window)
		netxtest.Eventually(t, "the published window", func() bool { return expected(colleague) == 1 })
		site.Run("user", "disable", "ana")
		netxtest.Eventually(t, "a disabled user's window to lapse", func() bool { return expected(colleague) == 0 })
		site.Run("user", "enable", "ana")
		netxtest.Eventually(t, "it to hold again", func() bool { return expected(colleague) == 1 && ana.RPC("ping", nil).Status == http.StatusOK })
		ana.Call("delete_event", window)
		netxtest.Eventually(t, "the window to go", func() bool { return expected(colleague)+expected(owner) == 0 })

		masked := createItem(ana, "note", `{"title":"Logins","body":"password: see vault, token=abc123"}`)
		body := ana.Call("get_note", `{"id":"`+masked+`"}`).Get("data.body").Str
		wantEqual(t, "the note", body, "password: see vault, token=[REDACTED]")
		ana.Fail("masked_text", "update_note", map[string]any{"id": masked, "version": 1, "body": body + " and more"})

		note := createItem(ana, "note", `{"title":"Handover","body":"Watch agg-1\nsnmp-server community s3cr3tC0mm RO"}`)
		ana.Call("publish_item", `{"id":"`+note+`"}`)
		wantText(t, ana.Call("update_note", `{"id":"`+note+`","version":1,"body":"Private"}`).Raw, "Publish it again")
		wantText(t, site.admin.Call("list_publications", nil).Raw, "Watch agg-1", "!s3cr3tC0mm", "!Private", "!"+note)
		limited := site.server.Client("/mcp/workspace", site.Key("mcp:write"))
		netxtest.Eventually(t, "the key", func() bool { return limited.RPC("ping", nil).Status == http.StatusOK })
		limited.Fail("insufficient_scope:ops:write", "publish_item", `{"id":"`+createItem(limited, "note", `{"title":"x"}`)+`"}`)
		wantText(t, limited.Call("list_publications", nil).Raw, "!Watch", "alarms:read")

		// Berlin's clocks go forward on 2030-03-31.
		createItem(ana, "event", `{"title":"Patch; test","start":"2030-03-26T22:00","end":"2030-03-26T23:00","time_zone":"Europe/Berlin",
			"recurrence":"FREQ=WEEKLY;COUNT=3","except":["2030-04-02"],"description":"a\r\nEND:VEVENT"}`)
		const span = `{"from":"2030-03-01","until":"2030-05-01"}`
		wantEqual(t, "occurrences", ana.Call("list_events", span).Get("data.items.#.start").Raw, `["2030-03-26T21:00:00Z","2030-04-09T20:00:00Z"]`)
		file := site.Run("call", "export_calendar", span, "--user", "ana")
		wantText(t, file, "DTSTART;TZID=Europe/Berlin:20300326T220000\r\n", "RRULE:FREQ=WEEKLY;COUNT=3\r\n", "EXDATE;TZID=Europe/Berlin:20300402T220000",
			`SUMMARY:Patch\; test`, `DESCRIPTION:a\nEND:VEVENT`, "BEGIN:DAYLIGHT\r\nDTSTART:20300331T020000\r\nTZOFFSETFROM:+0100\r\nTZOFFSETTO:+0200")
		ana.Fail("invalid_recurrence", "create_event", `{"title":"x","start":"+1h","recurrence":"FREQ=SECONDLY"}`)
		ana.Fail("invalid_recurrence", "create_event", `{"title":"x","start":"+1h","recurrence":"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"}`)
	})
}

func TestWorkspaceWithTheTypeScriptClient(t *testing.T) {
	t.Parallel()
	netxtest.Node(t)
	site := newWorkspaceSite(t, "")
	cmd := netxtest.Node(t, "workspace.mjs", site.ana.URL, "los-1")
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "TOKEN="+site.anaKey), os.Stderr, time.Second
	in, _ := cmd.StdinPipe() // these fail only after Start
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(out)
	if !lines.Scan() {
		t.Fatal(cmd.Wait())
	}
	session := lines.Text()
	site.server.Stop()
	site.Serve("--listen", site.server.Address())
	_, _ = fmt.Fprintln(in, "restarted") // a failure shows below
	lines.Scan()
	after := gjson.Parse(lines.Text())
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the session", after.Get("session").Str, session)
	wantText(t, after.Raw, "Loss of signal", `"status":"done"`, `"selector":"agg-1"`)
	site.ana.Header.Set("Mcp-Session-Id", session)
	wantEqual(t, "once the client has ended it", site.ana.RPC("ping", nil).Status, http.StatusNotFound)
}

func TestWorkspaceInTheDemo(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--demo")
	c := s.Client("/mcp?groups=workspace", s.Token)
	wantText(t, c.RPC("prompts/get", `{"name":"plan_day"}`).Body, "Check the optics", "Shift handover")
	wantText(t, c.Call("list_publications", nil).Raw, "Night shift handover", "Upgrade agg-2")
}
