//go:build endurance

package e2e

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long to soak each engine")

// soakCall is a call that must succeed.
type soakCall struct{ tool, arguments string }

// soakCalls is some writes and router commands, and every read in the catalog that needs no argument.
func soakCalls(t *testing.T, client *netxtest.Client) (calls []soakCall) {
	for _, tool := range client.RPC("tools/list", nil).Get("result.tools").Array() {
		if name := tool.Get("name").Str; tool.Get("annotations.readOnlyHint").Bool() && !tool.Get("annotations.openWorldHint").Bool() {
			if _, failed := client.Try(name, nil); !failed {
				calls = append(calls, soakCall{name, "{}"})
			}
		}
	}
	calls = append(calls, soakCall{"execManagedNe", `{"ne_id":"` + sim.Demo()[0].Name + `","commands":["show version"]}`},
		soakCall{"execManagedNe", `{"selector":"vendor=cisco","commands":["show version"],"async":true}`},
		soakCall{"refreshNetworkState", `{"selector":"` + sim.Demo()[1].Name + `"}`}, soakCall{"queryNetworkState", `{"table":"interfaces"}`},
		soakCall{"searchOutputs", `{"query":"ospf"}`}, soakCall{"sqlQueryNms", `{"sql":"SELECT COUNT(*) FROM ume_alarms_current"}`},
		soakCall{"create_note", `{"title":"Soak"}`})
	t.Logf("%d kinds of call", len(calls))
	return calls
}

func TestSoak(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		routers, key := n.Routers(sim.Demo()...), n.Key(everyScope)
		server := n.Serve(append(quietServer, "--ne-exec-max-jobs=1000", "--collect-every=10s")...)
		calls := soakCalls(t, server.Client("/mcp?groups=all", key))
		ctx, stop := context.WithCancel(t.Context())
		var load sync.WaitGroup
		var made atomic.Int64
		var routersSteady sync.RWMutex
		defer func() { stop(); load.Wait() }()
		for range 4 {
			load.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
					call := calls[int(made.Add(1))%len(calls)]
					routersSteady.RLock()
					text, ok := callOnce(server.URL, key, call.tool, call.arguments)
					for id := gjson.Get(text, "job_id").Str; ok && id != "" && ctx.Err() == nil && !strings.Contains(text, `"terminal":true`); {
						text, ok = callOnce(server.URL, key, "getNeExecJob", `{"job_id":"`+id+`"}`)
					}
					routersSteady.RUnlock()
					if !ok {
						t.Errorf("%v: %.500s", call, text)
						stop()
					}
				}
			})
		}

		const samples = 40
		slack := map[string]float64{"process_resident_memory_bytes": 16 << 20, "go_memstats_next_gc_bytes": 8 << 20, "go_goroutines": 20, "process_open_fds": 10}
		seen := map[string][]float64{}
		for i, began := 0, time.Now(); i < samples && ctx.Err() == nil; i++ {
			time.Sleep(time.Until(began.Add(*soak * time.Duration(i+1) / samples)))
			for name := range slack {
				seen[name] = append(seen[name], server.Metric(name))
			}
			// Between samples come the rarer events: refusals, alarms, a change that empties the caches, and lost sessions.
			server.Client("/mcp", key).Try("execManagedNe", `{"selector":"*","commands":["reload"]}`)
			server.Client("/mcp", server.Token).RPC(fmt.Sprint("no/such/method", i), nil)
			for j := range 50 {
				if !postAlert(server.URL, key, fmt.Sprint("soak", j), []string{"firing", "resolved"}[i%2]) {
					t.Fatal("an alert was refused")
				}
			}
			if i%4 == 0 {
				n.Run("import", "devices", "devices.csv")
				routersSteady.Lock()
				for _, r := range routers {
					r.HangUp()
				}
				routersSteady.Unlock()
			}
		}
		if t.Logf("%d calls; the database takes %.0f MB", made.Load(), server.Metric("netx_database_bytes")/(1<<20)); t.Failed() {
			return
		}
		for name, values := range seen { // the first quarter is warming up
			early, late := netxtest.Median(values[samples/4:samples/2]), netxtest.Median(values[samples*3/4:])
			if t.Logf("%s: %.0f in the second quarter, %.0f in the last", name, early, late); late > early+slack[name] {
				t.Errorf("%s grows: %.0f", name, values)
			}
		}
	})
}
