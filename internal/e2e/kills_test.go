//go:build endurance

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

var (
	kills    = flag.Int("kills", 20, "kills for each kind of work")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of their moments")
)

const killRows = 2000

// A victim is work to be killed. prepare returns a function that gives each round's command.
type victim struct {
	name    string
	prepare func(*testing.T, *netxtest.Install) func(round int) []string
	// whole counts the rounds that are stored, times per. Any remainder is half of one.
	whole string
	per   int
}

// importing makes a victim of an import whose every round brings new rows. In row, %[1]d is the round and %[2]d the row.
func importing(kind, table, header, row string) victim {
	return victim{name: kind, whole: `SELECT COUNT(*) FROM ` + table, per: killRows, prepare: func(_ *testing.T, n *netxtest.Install) func(int) []string {
		return func(round int) []string {
			lines := []string{header}
			for i := range killRows {
				lines = append(lines, fmt.Sprintf(row, round, i))
			}
			return []string{"import", kind, n.Write("round.csv", strings.Join(lines, "\n"))}
		}
	}}
}

func collecting(t *testing.T, n *netxtest.Install) func(int) []string {
	routers := n.Routers(sim.Demo()...)
	return func(round int) []string {
		if round > 0 { // what the last round left must be readable
			for _, table := range []string{"interfaces", "ospf_neighbors"} {
				wantText(t, n.Run("call", "queryNetworkState", `{"table":"`+table+`"}`), sim.Demo()[0].Name)
			}
			n.Run("call", "diffConfig", `{"selector":"*"}`)
		}
		for _, r := range sim.Demo() {
			for command, text := range r.Outputs {
				if strings.Contains(command, "config") {
					routers[r.Name].SetOutput(command, strings.Replace(text, "description ", fmt.Sprintf("description round%d-", round), 1))
				}
			}
		}
		return []string{"collect"}
	}
}

const mapNodes = 300

// layingOut gives each round a new map, with every node at an x that no layout chooses.
func layingOut(_ *testing.T, n *netxtest.Install) func(int) []string {
	links := []string{"a_device,b_device"}
	for i := 1; i < mapNodes; i++ {
		links = append(links, fmt.Sprintf("node%d,node%d\nnode%[1]d,node%[3]d", i, i-1, i/3))
	}
	n.Run("import", "links", n.Write("links.csv", strings.Join(links, "\n")))
	return func(round int) []string {
		view := n.JSON("call", "createTopologyFolder", fmt.Sprintf(`{"name":"round %d"}`, round)).Get("view_id").Raw
		n.Run("call", "addTopologyViewNodes", fmt.Sprintf(`{"view_id":%s,"keyword":"node","limit":%d,"max_nodes":%[2]d}`, view, mapNodes))
		n.Run("call", "updateTopologyViewPositions", `{"view_id":`+view+`,"layout":"stack","origin_x":-77777}`)
		return []string{"call", "layoutTopologyView", `{"view_id":` + view + `,"action":"layout","mode":"apply","params":{"sync":true}}`}
	}
}

func TestKills(t *testing.T) {
	for _, v := range []victim{
		importing("devices", "devices", "name,host,platform,username,password", "r%[1]d-%[2]d,r%[1]d-%[2]d.invalid,cisco_ios,netx,never-used"),
		importing("alarms", "alarms", "host_name,time_created,perceived_severity,event_type", "r%[1]d-%[2]d,"+time.Now().UTC().Format(time.RFC3339)+",major,LOS"),
		importing("links", "fabric_edges", "a_device,a_port,b_device,b_port", "a%[1]d-%[2]d,Gi0/1,b%[1]d-%[2]d,Gi0/2"),
		{name: "collect", prepare: collecting},
		{name: "layout", prepare: layingOut, whole: `SELECT COUNT(*) FROM map_placements WHERE x <> -77777`, per: mapNodes},
	} {
		t.Run(v.name, v.suffer)
	}
}

func (v victim) suffer(t *testing.T) {
	n, random := netxtest.New(t, ""), rand.New(rand.NewPCG(*killSeed, 0))
	command, stored, late := v.prepare(t, n), 0, 0
	var takes time.Duration // the last run that ended by itself; the first and the last are left to
	for round, killed := 0, 0; ; round++ {
		var said strings.Builder
		cmd, spared := n.Command(command(round)...), round == 0 || killed == *kills
		cmd.Stderr = &said
		noErrors(t, cmd.Start())
		began, timer := time.Now(), time.AfterFunc(time.Duration(random.Float64()*float64(takes)), func() {
			if !spared {
				_ = cmd.Process.Kill() // it may have ended
			}
		})
		err := cmd.Wait()
		if timer.Stop(); err == nil {
			takes = time.Since(began)
		} else if killed++; cmd.ProcessState.Exited() {
			t.Fatalf("round %d: %v\n%s", round, err, &said)
		}

		d, rows := dbtest.Open(t, n.DataDir, ""), 0
		damage, checkErr := d.Check(t.Context())
		if checkErr == nil && damage == "" {
			checkErr = d.Get(t.Context(), &damage, `SELECT COALESCE(MAX(integrity_check), '') FROM pragma_integrity_check WHERE integrity_check <> 'ok'`)
		}
		if noErrors(t, checkErr); damage != "" {
			t.Fatalf("round %d: %s", round, damage)
		}
		if v.whole != "" {
			noErrors(t, d.Get(t.Context(), &rows, v.whole))
			if rows != stored+v.per && (err == nil || rows != stored) {
				t.Fatalf("round %d (%v) went from %d rows to %d", round, err, stored, rows)
			} else if err != nil && rows != stored {
				late++
			}
			stored = rows
		}
		if noErrors(t, d.Close()); spared && round > 0 {
			t.Logf("%d kills in %d rounds, %d of them after the commit", killed, round+1, late)
			return
		}
	}
}
