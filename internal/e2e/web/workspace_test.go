package web

import (
	"strings"
	"testing"
	"time"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

func TestTasksNotesAndWindows(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Routers(sim.Router{Name: "agg-1", Platform: "cisco_ios"})
	n.Pipe(password, "user", "add", "mei", "--password-stdin")
	key, s := n.Key("ops:write,mcp:write"), n.Serve()
	assistant, b := s.Client("/mcp/workspace", key), signedIn(t, n, s)

	b.open("/tasks")
	b.fill("#new [name=title]", hostile, "#new [name=due_date]", "2020-01-01")
	b.press("create")
	b.want("main", "Overdue\n1", hostile)
	b.shot("tasks")
	task := assistant.Call("list_tasks", nil).Get("data.items.0.id").Str
	assistant.Call("create_checklist", `{"item_id":"`+task+`","title":"Before","steps":[{"text":`+quoted(hostile)+`}]}`)
	b.follow("#tasks .wide a")
	b.press("step")
	b.want("[aria-checked=true]", hostile)
	b.fill("#comments [name=body]", "A **spare** is coming")
	b.press("comment")
	b.want("#comments strong", "spare")

	// An edit that crosses the assistant's is refused, and what was typed stays.
	assistant.Call("update_task", `{"id":"`+task+`","version":1,"description":"From the assistant"}`)
	b.fill("[name=description]", "From the console", "[name=due_date]", "")
	b.press("save")
	b.want("main", "stale_version", "From the assistant")
	b.press("save")
	b.want("#task", "From the console", "!2020-01-01")
	b.shot("task")
	b.press("delete")
	b.want("#tasks", "!"+hostile)
	b.press("restore")
	b.open("/tasks")
	b.press("save")
	b.want("#tasks", "!"+hostile)
	b.open("/tasks?status=done")
	b.want("#tasks", hostile)

	b.open("/notes")
	b.fill("#new [name=title]", "Handover "+hostile, "#new [name=body]", "## Open\n\n- Watch **agg-1** "+hostile+"\n- [a link](javascript:alert(3))")
	b.press("create")
	b.want("#note strong", "agg-1")
	b.want("#note", hostile)
	netxtest.WantEqual(t, "what could run", b.eval(`document.querySelectorAll('#note :is(script, img, [href^=javascript])').length`), "0")
	b.press("publish")
	b.shot("note")
	private := b.location()

	b.open("/calendar?month=2031-03")
	b.fill("[name=time_zone]", "Asia/Shanghai")
	b.press("zone")
	b.fill("#new [name=title]", hostile, "[name=start]", "2031-03-04T23:00", "[name=end]", "2031-03-05T01:00", "[name=recurrence]", "FREQ=WEEKLY;COUNT=3", "[name=selector]", "agg-9")
	b.press("create")
	b.want("#problem", "agg-9")
	b.fill("[name=selector]", "agg-1")
	b.press("create")
	b.fill("[name=except]", "2031-03-11")
	b.press("save")
	netxtest.WantEqual(t, "the window's start", b.eval(`document.querySelector('#event time').dateTime`), "2031-03-04T23:00:00+08:00")
	b.press("publish")
	b.shot("event")
	b.follow("#event > a")
	netxtest.WantEqual(t, "the window's days", b.eval(`[...document.querySelectorAll('#month td:has(a.major)')].map(d => d.dataset.date.slice(5))`), "03-04,03-05,03-18,03-19")
	b.want("#month", "23:00 "+hostile)
	b.shot("calendar")

	b.fill("#new [name=title]", "Fan swap", "[name=selector]", "agg-1",
		"[name=start]", time.Now().UTC().Add(7*time.Hour).Format("2006-01-02T15:04"), "[name=end]", time.Now().UTC().Add(9*time.Hour).Format("2006-01-02T15:04"))
	b.press("create")
	alert(t, s, key, "firing", "agg-1", "Fan removed")
	b.open("/alarms")
	b.want("#alarms", "Fan removed", "in maintenance")
	b.open("/calendar")
	netxtest.WantText(t, b.export(), "BEGIN:VCALENDAR", "Fan swap")

	b.press("sign-out")
	b.logIn("mei", password)
	b.want("#published", "Handover "+hostile, "agg-1", "!Fan swap")
	b.open("/notes")
	b.want("#published", "Watch agg-1", "!Withdraw")
	netxtest.WantEqual(t, "another's note is listed", strings.Contains(b.text("#notes"), "Handover"), false)
	netxtest.WantEqual(t, "another's note", b.open(private), 404)
}
