package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"netx/internal/db/dbtest"
	"netx/internal/identity"
	"netx/internal/netxtest"
	"netx/internal/workspace"
)

// fillWorkspace adds ten projects and so many tasks, and returns the projects' ids.
func fillWorkspace(b *testing.B, w *workspace.Space, size int, seed uint64) (projects []string) {
	for i := range 10 {
		p, err := workspace.Projects.Create(b.Context(), w, workspace.Project{Name: fmt.Sprint("Project ", i)})
		must(b, err)
		projects = append(projects, p.ID)
	}
	random := rand.New(rand.NewPCG(seed, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	tasks := make([]workspace.Task, size)
	for i := range tasks {
		tasks[i] = workspace.Task{
			Title:  fmt.Sprintf("%s the %s on agg-%d", pick("Replace", "Check", "Clean", "Order"), pick("optic", "fan", "fibre", "card", "cable"), random.IntN(500)),
			Status: pick("todo", "in_progress", "blocked", "done", "done"), Priority: pick("low", "medium", "high", "urgent"),
			DueDate: time.Now().AddDate(0, 0, random.IntN(400)-40).Format(time.DateOnly),
			Filed:   workspace.Filed{ProjectID: pick(projects...), Tagged: workspace.Tagged{Tags: []string{pick("field", "vendor", "audit")}}},
		}
	}
	tasks[0].Title = "Find the needle"
	must(b, workspace.Tasks.CreateAll(b.Context(), w, tasks))
	return projects
}

// busyWorkspace serves ten users with so many tasks each, and returns a client of the first, whose workspace the others' copy.
func busyWorkspace(b *testing.B, databaseURL string, size int) (c *netxtest.Client, projectID string) {
	n := netxtest.New(b, databaseURL)
	n.Env = append(n.Env, unlimited...)
	for i := range 9 {
		n.Run("user", "add", fmt.Sprint("user", i))
	}
	key, d, ctx := n.Key("mcp:write"), dbtest.Open(b, n.DataDir, databaseURL), b.Context()
	var users []int64
	must(b, d.Select(ctx, &users, `SELECT id FROM users ORDER BY name`))
	projects := fillWorkspace(b, workspace.New(d, nil).Of(identity.Caller{UserID: users[0]}), size, 1)
	for table, columns := range map[string]string{
		"workspaces": "time_zone, items, changes", "workspace_terms": "term, block, members",
		"workspace_items": "seq, id, kind, version, created_at, updated_at, deleted_at, deleted_with, lane, moment, since, data",
	} {
		for _, user := range users[1:] {
			_, err := d.Exec(ctx, fmt.Sprintf(`INSERT INTO %s (owner, %[2]s) SELECT %d, %[2]s FROM %[1]s WHERE owner = ?`, table, columns, user), users[0])
			must(b, err)
		}
	}
	return n.Serve().Client("/mcp/workspace", key), projects[0]
}

// BenchmarkWorkspace times calls over MCP with 1,000 and with 100,000 tasks for each of ten users.
// It uses PostgreSQL if NETX_TEST_DATABASE_URL is set.
func BenchmarkWorkspace(b *testing.B) {
	var clients [2]*netxtest.Client
	var projects, cursors [2]string
	for i, size := range []int{1000, 100_000} {
		databaseURL := ""
		if os.Getenv("NETX_TEST_DATABASE_URL") != "" {
			databaseURL = dbtest.PostgresURL(b)
		}
		clients[i], projects[i] = busyWorkspace(b, databaseURL, size)
		for range size / 400 {
			cursors[i] = clients[i].Call("list_tasks", map[string]any{"limit": 200, "cursor": cursors[i]}).Get("data.next_cursor").Str
		}
	}
	ratio := func(name, tool string, arguments ...string) float64 {
		var times [2][]float64
		for range 101 {
			for i, c := range clients {
				start := time.Now()
				c.Call(tool, arguments[i%len(arguments)])
				times[i] = append(times[i], time.Since(start).Seconds()*1000)
			}
		}
		small, large := middle(times[0]), middle(times[1])
		fmt.Printf("%-20s %6.2f ms %6.2f ms %5.2f×\n", name, small, large, large/small)
		return large / small
	}
	b.ReportMetric(max(
		ratio("first page", "list_tasks", `{}`),
		ratio("middle page", "list_tasks", `{"cursor":"`+cursors[0]+`"}`, `{"cursor":"`+cursors[1]+`"}`),
		ratio("one project", "list_tasks", `{"project_id":"`+projects[0]+`"}`, `{"project_id":"`+projects[1]+`"}`),
		ratio("three filters", "list_tasks", `{"status":"open","priority":"urgent","tag":"field"}`),
		ratio("due", "list_tasks", `{"due_until":"today"}`),
		ratio("due and urgent", "list_tasks", `{"due_until":"+200d","priority":"urgent"}`),
		ratio("common word", "search_workspace", `{"query":"optic"}`),
		ratio("two words", "search_workspace", `{"query":"replace fib"}`),
		ratio("rare word", "search_workspace", `{"query":"needle"}`),
		ratio("no match", "search_workspace", `{"query":"optic fan"}`),
	), "worst-large/small")
	ratio("create", "create_task", `{"title":"Replace the optic on agg-7"}`)
	ratio("summary", "get_summary", `{}`)
}
