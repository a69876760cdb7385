package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/layout/layouttest"
	"netx/internal/netxtest"
	"netx/tools"
)

// cable spells a link the same from either end.
func cable(a, aPort, b, bPort string) string {
	ends := []string{a + ":" + aPort, b + ":" + bPort}
	slices.Sort(ends)
	return strings.Join(ends, "-")
}

func cables(c *netxtest.Client, status string) string {
	var list []string
	for _, e := range c.Call("queryTopologyEdges", `{"detail":"ports","page_size":500,"status":"`+status+`"}`).Get("items").Array() {
		list = append(list, cable(e.Get("a_name").Str, e.Get("a_port").Str, e.Get("b_name").Str, e.Get("b_port").Str))
	}
	slices.Sort(list)
	return strings.Join(list, " ")
}

// wantFields checks an answer against pairs such as "added=3".
func wantFields(t *testing.T, answer gjson.Result, pairs ...string) {
	t.Helper()
	for _, pair := range pairs {
		if path, want, _ := strings.Cut(pair, "="); answer.Get(path).String() != want {
			t.Errorf("%s is %q, want %q in: %.1500s", path, answer.Get(path).String(), want, answer.Raw)
		}
	}
}

func TestLabMapEqualsItsCabling(t *testing.T) {
	t.Parallel()
	lab, n := labtest.Up(t), netxtest.New(t, "")
	n.Run("import", "devices", lab.DevicesCSV)
	n.Run("collect")
	file, err := os.ReadFile(lab.LinksCSV)
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, line := range strings.Fields(string(file))[1:] {
		f := strings.Split(line, ",")
		want = append(want, cable(f[0], f[1], f[2], f[3]))
	}
	slices.Sort(want)
	s := n.Serve()
	c := s.Client("/mcp", s.Token)
	wantEqual(t, "discovered", cables(c, "active"), strings.Join(want, " "))
	wantEqual(t, "missing", cables(c, "missing"), "")

	wantText(t, c.Call("queryTopologyEdges", `{"node_id":"r4"}`).Raw, `"node_read_at":"2`, `"peer_count":1`)

	lab.Cut("r1", "r2")
	netxtest.Eventually(t, "the cut to show", func() bool { n.Run("collect", "r1"); return cables(c, "missing") == want[0] })
	wantFields(t, c.Call("findTopologyPaths", `{"from_managed_ne_id":"r1","to_managed_ne_id":"r2"}`),
		`data.paths.#.status=["missing","active"]`, "data.paths.1.nodes.1.name=r3")
	lab.Mend("r1", "r2")
	netxtest.Eventually(t, "the repair to show", func() bool { n.Run("collect", "r1,r2"); return cables(c, "missing") == "" })
	wantFields(t, n.JSON("import", "links", lab.LinksCSV), "links_added=0", "devices_added=0")
}

func TestDemoMapOfElevenPlatforms(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--demo")
	c := s.Client("/mcp", s.Token)
	wantFields(t, c.Call("getTopologyView", `{"view_id":"Demo network"}`), "node_count=11", "edge_count=18", "edge_missing=1", "outside_peer_count=0", "coverage.devices_never_read=0")
	wantText(t, cables(c, "missing"), "agg-1:", "core-1:")
	wantFields(t, c.Call("analyzeTopologyViewLayout", `{"view_id":"Demo network"}`), "summary.overlaps=0", "verdict.overall=ok")
}

func picture(t *testing.T, c *netxtest.Client, tool, arguments string) (note string, image []byte) {
	t.Helper()
	content := c.RPC("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`).Get("result.content")
	image, _ = base64.StdEncoding.DecodeString(content.Get("1.data").Str)
	if _, err := png.Decode(bytes.NewReader(image)); err != nil {
		t.Fatalf("%s: %v in %.500s", tool, err, content.Raw)
	}
	return gjson.Get(content.Get("0.text").Str, "image_note").Str, image
}

const smallLinks = `a_device,a_port,b_device,b_port,status
core-1,Te0/1,core-2,Te0/1,
core-2,TenGigE0/1,core-1,TenGigE0/1,
core-1,Te0/2,core-2,Te0/2,
core-1,Te0/3,bj-agg-1,GE0/1,down
core-2,Te0/3,bj-agg-1,GE0/2,
bj-agg-1,GE0/3,北京-<b>,GE0/1,
sh-acc-1,GE0/1,sh-acc-2,GE0/1,
`

func TestMapPicturesShowAlarmsOnlyWithTheirScope(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Run("import", "links", n.Write("links.csv", smallLinks))
	n.Run("map", "draw", "all")
	s := n.Serve()
	full, blind := s.Client("/mcp", n.Key("ne:read,alarms:read")), s.Client("/mcp", n.Key("ne:read"))
	const view, around = `{"view_id":"all","image":true}`, `{"node_id":"core-1","depth":2,"image":true}`
	_, blindBefore := picture(t, blind, "getTopologyView", view)
	n.Run("import", "alarms", n.Write("alarms.csv", "host_name,severity,event_type,time_created\ncore-1,critical,Power supply failed,2026-01-01T00:00:00Z\n"))
	note, blindAfter := picture(t, blind, "getTopologyView", view)
	wantText(t, note, "alarms:read")
	wantEqual(t, "the picture without alarms:read stays", bytes.Equal(blindBefore, blindAfter), true)
	note, _ = picture(t, full, "queryTopologyNeighborhood", around)
	wantText(t, note, "!alarms:read")

	n.Pipe("a-long-Password-1\n", "user", "add", "viewer", "--role", "user", "--password-stdin")
	n.Run("user", "revoke", "viewer", "alarms:read")
	svg := n.Run("map", "export", "all", "-o", "-")
	wantText(t, svg, "<svg", "北京-&lt;b&gt;", "critical")
	wantText(t, n.Run("map", "export", "all", "-o", "-", "--user", "viewer"), "<svg", "!critical")
	for name, read := range map[string]func([]byte) error{
		"all.png": func(file []byte) error { _, err := png.Decode(bytes.NewReader(file)); return err },
		"all.drawio": func(file []byte) error {
			return xml.Unmarshal(file, &struct {
				XMLName xml.Name `xml:"mxfile"`
			}{})
		},
	} {
		n.Run("map", "export", "all", "-o", name)
		if file, _ := os.ReadFile(filepath.Join(n.Dir, name)); read(file) != nil {
			t.Errorf("%s: %v", name, read(file))
		}
	}
	blind.Fail("insufficient_scope:ne:write", "layoutTopologyView", `{"view_id":"all"}`)
}

func TestFabricIsQueriedClassifiedAndDrawnByHand(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		n := netxtest.New(t, url)
		wantFields(t, n.JSON("import", "links", n.Write("links.csv", smallLinks)), "devices_added=6", "links_added=6")
		c := n.Serve().Client("/mcp", n.Key("ne:read,ne:write"))
		check := func(tool, arguments string, pairs ...string) {
			t.Helper()
			wantFields(t, c.Call(tool, arguments), pairs...)
		}
		check("queryTopologyFabricNodes", `{"summary":true}`, "node_count=6", "edge_active=5", "edge_missing=1", "last_discover_at=", "coverage.devices_never_read=6")
		check("queryTopologyEdges", `{"node_id":"core-1","page_size":1}`, "total=3", "link_count=2", "peers.0.link_count=2", "peers_complete=false")
		check("queryTopologyEdges", `{"page_size":1}`, "total=6", "link_count=5")
		check("queryTopologyNeighborhood", `{"node_id":"core-1","depth":2,"limit":3}`, "node_count=4", "edge_count=5", "links.#=3", "next_offset=3")
		check("queryTopologyNeighborhood", `{"node_id":"core-1","depth":2,"offset":3}`, "nodes.0.name=北京-<b>", "links.#=1", "truncated=false")
		check("findTopologyPaths", `{"from_managed_ne_id":"CORE-1","to_managed_ne_id":"bj-agg-1"}`, `data.paths.#.status=["missing","active"]`,
			"data.paths.1.label=core-1 -[Te0/1]-> core-2 -[Te0/3]-> bj-agg-1", "data.paths.1.edges.0.parallel_links=2")
		wantText(t, c.Call("findTopologyPaths", `{"from_managed_ne_id":"core-1","to_managed_ne_id":"bj-agg-1","max_hops":1}`).Raw, "There is a path")
		wantText(t, c.Call("findTopologyPaths", `{"from_managed_ne_id":"core-1","to_managed_ne_id":"sh-acc-1"}`).Raw, `"paths":[]`, "no working path")
		wantText(t, c.Fail("fabric_node_not_found_for_ne_id", "findTopologyPaths", `{"from_managed_ne_id":"cor-1","to_managed_ne_id":"core-2"}`).Raw, "Did you mean core-1")
		c.Fail("exactly_one_of_to_nms_ne_id_or_to_managed_ne_id_required", "findTopologyPaths", `{"from_managed_ne_id":"core-1"}`)
		c.Fail("q_required", "queryTopologyFabricNodes", `{"mode":"search"}`)

		const classify = "classifyTopologyFabricNodes"
		n.Run("map", "rule", "set", "cores", "--pattern", "^core", "--role", "core")
		n.Run("map", "rule", "set", "ones", "--pattern", "1$", "--level", "2.1", "--priority", "200")
		n.Run("map", "rule", "set", "cities", "--pattern", "^(bj|sh)-", "--region-from-group", "1")
		check(classify, `{"action":"patch","node_id":"core-2","level":0}`, "role=external")
		check(classify, `{"action":"preview_rules"}`, "level_matched=4", "level_conflicts=1", "region_matched=3")
		wantFields(t, n.JSON("map", "rule", "apply"), "level_updated=3", "region_updated=3", "skipped_manual=1")
		netxtest.Eventually(t, "the rules to show", func() bool {
			return c.Call("queryTopologyFabricNodes", `{"level_major":"2","region_folder_id":"sh"}`).Get("items.#.name").Raw == `["sh-acc-1"]`
		})
		check(classify, `{"action":"tag","pattern":"acc","role":"access","dry_run":true}`, "updated=2")
		check(classify, `{"action":"patch","node_id":"core-2", "level": null}`, "level=", "role=")
		check(classify, `{"action":"unmatched","kind":"level"}`, "total=3")
		check(classify, `{"action":"match","q":"^CORE"}`, "total_matched=2")
		check(classify, `{"action":"list_rules"}`, "items.2.payload.level=2.1")
		c.Fail("pattern_invalid", classify, `{"action":"match","pattern":"("}`)

		check("createTopologyFolder", `{"name":"Core","locale":"zh"}`, "children.0.name=根图", "created=true")
		check("addTopologyViewNodes", `{"view_id":"Core","keyword":"core","limit":1}`, "matched=2", "added=1", "next_offset=1")
		check("addTopologyViewNodes", `{"view_id":"Core","fabric_node_ids":["core-1","core-2","nobody"]}`, "added=1", "skipped_existing=1", "skipped_missing=1")
		check("updateTopologyViewPositions", `{"view_id":"Core","positions":[{"fabric_node_id":"core-1","locked":true,"label":"A"}]}`, "updated=1")
		check("updateTopologyViewPositions", `{"view_id":"Core","layout":"offset","dx":100}`, "updated=1", "skipped_locked=1")
		c.Fail("fabric_node_not_found:nobody", "updateTopologyViewPositions", `{"view_id":"Core","positions":[{"fabric_node_id":"core-2","x":1},{"fabric_node_id":"nobody"}]}`)
		check("getTopologyView", `{"view_id":"Core","detail":"full"}`, "nodes.#.x=[40,320]", "nodes.0.label=A", "edges.#=2", "outside_peers.0.name=bj-agg-1")
		check("projectTopologyNeighbors", `{"view_id":"Core","region_folder_id":"sh"}`, "added=0", "out_of_region_skipped=1")
		check("projectTopologyNeighbors", `{"view_id":"Core"}`, "node_count=3", "sample_nodes.1.x=320")
		check("copyTopologyViewNodes", `{"source_view_id":"Core","target_view_id":"bj","dry_run":true}`, "would_add=3")
		check("copyTopologyViewNodes", `{"source_view_id":"Core","target_view_id":"bj"}`, "added=3")
		check("removeTopologyViewNodes", `{"view_id":"Core","keyword":"core","fabric_node_ids":["core-2","bj-agg-1"]}`, "removed=1", "view_node_count=2")
		c.Fail("filter_or_fabric_node_ids_required", "removeTopologyViewNodes", `{"view_id":"Core","keyword":" "}`)
		check("getTopologyTree", `{"max_depth":0}`, "root.ne_count=5", "root.children_truncated=3")
		job := c.Call("layoutTopologyView", `{"view_id":"bj","mode":"apply","params":{"background":true}}`).Get("job_id").Str
		netxtest.Eventually(t, "the job", func() bool {
			return c.Call("layoutTopologyView", `{"action":"job_status","params":{"job_id":"`+job+`"}}`).Get("result.applied").Bool()
		})
		wantFields(t, n.JSON("map", "remove", "bj"), "removed=1")
		wantFields(t, n.JSON("map", "prune", "--days", "0"), "links_removed=1")
	})
}

func carrierLinks(size int) string {
	network := layouttest.Carrier(size, 7)
	var file strings.Builder
	file.WriteString("a_device,a_role,b_device,b_role\n")
	for _, l := range network.Links {
		fmt.Fprintf(&file, "%s,%s,%s,%s\n", network.Names[l.A], network.Roles[l.A], network.Names[l.B], network.Roles[l.B])
	}
	return file.String()
}

func TestViewsAreLaidOutAndSplit(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Run("import", "links", n.Write("links.csv", carrierLinks(120)))
	c := n.Serve().Client("/mcp", n.Key("ne:read,ne:write"))
	call := func(tool, arguments string) gjson.Result {
		t.Helper()
		answer := c.Call(tool, arguments)
		if len(answer.Raw) > tools.Budget {
			t.Errorf("%s(%s) has %d bytes", tool, arguments, len(answer.Raw))
		}
		return answer
	}
	nodes := func(view string) gjson.Result {
		return c.Call("getTopologyView", `{"view_id":"`+view+`","detail":"full"}`).Get("nodes")
	}
	for _, name := range []string{"all", "rings", "site"} {
		call("createTopologyFolder", `{"name":"`+name+`"}`)
	}
	c.Fail("too_few_nodes", "layoutTopologyView", `{"view_id":"all"}`)
	call("addTopologyViewNodes", `{"view_id":"all","link_status":"orphaned"}`)
	grid := nodes("all")
	first := grid.Get("0.name").Str
	preview := call("layoutTopologyView", `{"view_id":"all","params":{"colour":1}}`)
	wantFields(t, preview, "applied=false", "summary.overlaps=0", `ignored_params=["colour"]`)
	wantEqual(t, "the view after a preview", nodes("all").Raw, grid.Raw)
	call("layoutTopologyView", `{"view_id":"all","mode":"apply"}`)
	wantEqual(t, "the applied drawing", call("analyzeTopologyViewLayout", `{"view_id":"all"}`).Get("summary").Raw, preview.Get("summary").Raw)
	for _, detail := range []string{"structure", "hotspots", "blocks", "both"} {
		call("analyzeTopologyViewLayout", `{"view_id":"all","detail":"`+detail+`"}`)
	}
	wantFields(t, call("analyzeTopologyViewLayout", `{"folder_id":"root"}`), "sampled_views=1")
	wantFields(t, call("getTopologyView", `{"view_id":"all"}`), "truncated=true", "links.#=80")
	call("queryTopologyNeighborhood", `{"node_id":"`+first+`","depth":3}`)
	call("queryTopologyEdges", `{"detail":"ports"}`)
	call("queryTopologyFabricNodes", `{}`)

	call("updateTopologyViewPositions", `{"view_id":"all","positions":[{"fabric_node_id":"`+first+`","locked":true}]}`)
	pinned := nodes("all").Get("0").Raw
	for _, action := range []string{"fix_overlaps", "untangle", "polish_crossings", "straighten_channels", "clear_edge_hits", "compact_bbox", "pull_far_chains", "orbit_sweep"} {
		after := call("layoutTopologyView", `{"view_id":"all","mode":"apply","action":"`+action+`"}`).Get("summary")
		if after.Get("overlaps").Int() > 0 || after.Get("crossings").Int() > preview.Get("summary.crossings").Int() {
			t.Errorf("%s made it worse: %s", action, after.Raw)
		}
	}
	for _, action := range []string{"layout_dual_unit", "level_bands", "layout"} {
		wantFields(t, call("layoutTopologyView", `{"view_id":"all","mode":"apply","action":"`+action+`"}`), "summary.overlaps=0")
	}
	wantEqual(t, "the locked device", nodes("all").Get("0").Raw, pinned)
	wantFields(t, call("layoutTopologyView", `{"view_id":"all","params":{"freeze_layers":["core","agg","access"]}}`), "moved_n=0")
	c.Fail("invalid_argument", "layoutTopologyView", `{"view_id":"all","action":"untangle","params":{"max_degree":"few"}}`)

	move := call("suggestSinkHubs", `{"source_view_id":"all","sink_view_id":"site"}`).Get("move_nodes")
	size := int(move.Get("params.fabric_node_ids.#").Int())
	wantFields(t, call("layoutTopologyView", move.Raw), fmt.Sprint("dest_after=", size), fmt.Sprint("source_after=", 120-size))
	call("copyTopologyViewNodes", `{"source_view_id":"site","target_view_id":"all","offset_x":9000}`)
	call("layoutTopologyView", `{"view_id":"all","action":"align_reference","source_view_id":"site","mode":"apply"}`)
	wantText(t, nodes("all").Raw, nodes("site").Get("0").Raw)
	wantFields(t, call("sinkTopologyDualUnits", `{"source_view_id":"all","sink_view_id":"rings","until_empty":true}`), "eligible_remaining=0", "batches.0.mode=dual_units")
	wantFields(t, call("getTopologyTree", `{}`), "root.ne_count=120")
	wantFields(t, nodes("all"), "#(level>2)#.name=[]")
	wantFields(t, call("analyzeTopologyViewLayout", `{"view_id":"rings"}`), "summary.overlaps=0")
}

func TestMapGrowsWithoutMovingAndALayoutIsCancelled(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Run("import", "links", n.Write("links.csv", smallLinks))
	n.Run("map", "draw", "all")
	const read = `{"view_id":"all"}`
	before := n.JSON("call", "getTopologyView", read).Get("sample_nodes").Array()
	n.Pipe("a_device,b_device\ncore-2,new-1\n", "import", "links", "-")
	wantFields(t, n.JSON("map", "draw", "all"), "added=1")
	for _, old := range before {
		wantText(t, n.Run("call", "getTopologyView", read), old.Raw)
	}

	n.Pipe(carrierLinks(8000), "import", "links", "-")
	s := n.Serve()
	c := s.Client("/mcp", n.Key("ne:read,ne:write"))
	c.Call("addTopologyViewNodes", `{"view_id":"all","link_status":"orphaned","limit":9000}`)
	grid := c.Call("getTopologyView", read).Raw
	job := `"params":{"job_id":"` + c.Call("layoutTopologyView", `{"view_id":"all","mode":"apply","tune":true,"params":{"background":true}}`).Get("job_id").Str + `"}}`
	c.Try("layoutTopologyView", `{"action":"job_cancel",`+job)
	netxtest.Eventually(t, "the job to stop", func() bool {
		text, _ := c.Try("layoutTopologyView", `{"action":"job_status",`+job)
		return gjson.Get(text, "status").Str == "cancelled"
	})
	wantEqual(t, "the view", c.Call("getTopologyView", read).Raw, grid)
	s.Client("/mcp", n.Key("ne:write")).Fail("job_not_found", "layoutTopologyView", `{"action":"job_status",`+job)
}
