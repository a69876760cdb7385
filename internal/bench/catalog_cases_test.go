//go:build linux

package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// use is one way to use a tool, a command or a page. One that has no use listed is tried with no arguments.
type use struct {
	// with is a tool's JSON, a page's address, or a command's words. Commands before an && prepare and are not timed,
	// text after a < is standard input, and a + is a space within a word. See expand for the $ names.
	with  string
	label string // tells several uses apart
	scans string // what it must read all of, which lets its time grow with that
	fails bool   // it is a command whose exit status gives a verdict against
	skip  string // why it isn't timed
}

const (
	allAlarms  = "alarms"
	allDevices = "devices"
	allState   = "state"
	theMap     = "the map"
	theFile    = "the file"
	allData    = "the database"
	aRouter    = "a router"
)

var toolUses = map[string][]use{
	"getNetxSkill": {{with: `{"name":"netx-ops"}`}},
	"getManagedNe": {{with: `{"ne_id":"$device"}`}},
	"getNmsNe":     {{with: `{"ne_id":"$device"}`}},
	"queryNmsAlarms": {{}, {label: "device", with: `{"ne_id":"$device"}`}, {label: "critical", with: `{"severity":"critical"}`},
		{label: "last hour", with: `{"time_from":"-1h"}`, scans: "those alarms"}, {label: "gravest", with: `{"order_by":"perceived_severity"}`}, {label: "cleared", with: `{"is_cleared":true}`, scans: "the history"},
		{label: "rare word", with: `{"keyword":"no such text"}`, scans: allAlarms}, {label: "common word", with: `{"keyword":"timer"}`, scans: allAlarms}},
	"aggregateNmsAlarms":    {{scans: allDevices}},
	"runNmsDiagnostics":     {{scans: allAlarms}},
	"findRootCauses":        {{scans: allAlarms}},
	"assessImpact":          {{with: `{"devices":["agg-1"]}`, scans: allAlarms}},
	"getTimeline":           {{scans: allAlarms}, {label: "device", with: `{"selector":"$device"}`, scans: allDevices}},
	"getShiftReport":        {{scans: allAlarms}},
	"locateAddress":         {{with: `{"address":"$host"}`, scans: allState}},
	"tracePath":             {{with: `{"from":"acc-1","to":"agg-4"}`, scans: "route tables"}},
	"aggregateNmsAlarmsRaw": {{with: `{"group_by":"alarm_kind"}`, scans: allAlarms}, {label: "two fields", with: `{"group_by":"alarm_kind","group_by2":"ne_location"}`, scans: allAlarms}},
	"sqlQueryNms":           {{with: `{"sql":"SELECT perceived_severity, count(*) FROM ume_alarms_current GROUP BY 1"}`, scans: allAlarms}},
	"execManagedNe":         {{with: `{"ne_id":"$ios","commands":["show version"]}`, scans: aRouter}},
	"getNeExecJob":          {{with: `{"job_id":"$job"}`}},
	"findTopologyPaths":     {{with: `{"from_managed_ne_id":"$device","to_managed_ne_id":"agg-1"}`}},

	"queryNetworkState":      {{with: `{"table":"interfaces"}`, scans: allDevices}, {label: "device", with: `{"table":"interfaces","selector":"$device"}`}, {label: "filter", with: `{"table":"interfaces","filters":["oper=down"]}`, scans: allState}},
	"runChecks":              {{scans: allState}},
	"query_findings":         {{scans: allDevices}},
	"list_compliance_scores": {{scans: allDevices}},
	"get_script":             {{with: `{"slug":"bgp-neighbor-audit"}`}},
	"maintenance_check":      {{with: `{"target":"agg-1"}`}},
	"searchOutputs":          {{with: `{"query":"10.255.0.77"}`, scans: allState}},
	"diffConfig":             {{scans: allDevices}, {label: "device", with: `{"selector":"$device"}`}},
	"refreshNetworkState":    {{with: `{"selector":"$ios"}`, scans: aRouter}},

	"getTopologyView":             {{with: `{"view_id":"site"}`}, {label: "whole", with: `{"view_id":"whole"}`, scans: theMap}},
	"queryTopologyNeighborhood":   {{with: `{"node_id":"$device"}`}},
	"classifyTopologyFabricNodes": {{with: `{"action":"match","pattern":"^agg-"}`, scans: allDevices}},
	"createTopologyFolder":        {{with: `{"name":"folder-$n"}`}},
	"addTopologyViewNodes":        {{with: `{"view_id":"$map","fabric_node_ids":["$device"]}`}},
	"removeTopologyViewNodes":     {{with: `{"view_id":"$copy","fabric_node_ids":["agg-1"]}`}},
	"updateTopologyViewPositions": {{with: `{"view_id":"whole","fabric_node_ids":["$device"],"layout":"offset","dx":1}`, scans: theMap}},
	"projectTopologyNeighbors":    {{with: `{"view_id":"$copy","seed_fabric_node_ids":["agg-1"]}`}},
	"copyTopologyViewNodes":       {{with: `{"source_view_id":"site","target_view_id":"$map"}`}},
	"sinkTopologyDualUnits":       {{with: `{"source_view_id":"whole","sink_view_id":"$map","dry_run":true}`, scans: theMap}},
	"suggestSinkHubs":             {{with: `{"view_id":"whole"}`, scans: theMap}},
	"analyzeTopologyViewLayout":   {{with: `{"view_id":"whole"}`, scans: theMap}},
	"layoutTopologyView":          {{with: `{"view_id":"whole"}`, scans: theMap}},

	"listBizMonitorBatches":   {{with: `{"project_id":"$cutover"}`}},
	"getBizMonitorContext":    {{with: `{"project_id":"$cutover"}`}},
	"getBizMonitorBoard":      {{with: `{"batch_id":"$cutover"}`}},
	"listBizMonitorReds":      {{with: `{"project_id":"$cutover"}`}},
	"getBizMonitorDiffs":      {{with: `{"run_id":"$run"}`}},
	"getBizCollectBatch":      {{with: `{"batch_id":"$capture"}`}},
	"getBizCollectCommandRaw": {{with: `{"batch_id":"$capture","command_id":"$command"}`}},

	"create_project":       {{with: `{"name":"Project $n"}`}},
	"create_task":          {{with: `{"title":"Replace the optic on $device"}`}},
	"create_checklist":     {{with: `{"item_id":"${new:task}","title":"Before the window"}`}},
	"create_comment":       {{with: `{"item_id":"${new:task}","body":"Ordered."}`}},
	"create_note":          {{with: `{"title":"Handover $n"}`}},
	"create_tag":           {{with: `{"name":"tag-$n"}`}},
	"create_milestone":     {{with: `{"name":"Ring $n"}`}},
	"create_event":         {{with: `{"title":"Upgrade","start":"+2h","end":"+3h","selector":"$device"}`}},
	"create_time_entry":    {{with: `{"item_id":"${new:task}","minutes":30}`}},
	"create_link":          {{with: `{"item_id":"${new:task}","target_kind":"device","target":"$device"}`}},
	"search_workspace":     {{with: `{"query":"optic"}`}},
	"restore_item":         {{with: `{"id":"${new:task:delete_task}"}`}},
	"set_time_zone":        {{with: `{"time_zone":"Asia/Shanghai"}`}},
	"publish_item":         {{with: `{"id":"${new:note}"}`}},
	"withdraw_publication": {{with: `{"id":"${new:note:publish_item}"}`}},
	"project-tasks":        {{with: `{"id":"$project"}`}},
}

// usesOfTool gives the workspace's tools for one item an item of their kind.
func usesOfTool(name string) []use {
	switch verb, kind, _ := strings.Cut(name, "_"); {
	case toolUses["create_"+kind] == nil:
	case verb == "get", verb == "delete":
		return []use{{with: `{"id":"${new:` + kind + `}"}`}}
	case verb == "update":
		change := map[string]string{"checklist": `"title":"After"`, "comment": `"body":"Came."`, "note": `"body":"Quiet."`}[kind]
		if change == "" {
			change = `"description":"Changed."`
		}
		return []use{{with: `{"id":"${new:` + kind + `}","version":1,` + change + `}`}}
	}
	return toolUses[name]
}

const addDevice = "device add spare-$n --host spare-$n.invalid --platform cisco_ios --username netx --password-stdin <never-used"

const addProfile = "profile set lab-$n --ranges 192.0.2.0/24 --platform cisco_ios --username netx --password-stdin <never-used"

// The commands that bring a cutover on one router to each stage.
const (
	cutoverMade     = "cutover create work-$n --before $ios"
	cutoverBaseline = cutoverMade + " && cutover capture work-$n before"
	cutoverPlanned  = cutoverBaseline + " && cutover wave add work-$n first"
	cutoverStarted  = cutoverPlanned + " && cutover wave start work-$n --no-sampling"
)

var commandUses = map[string][]use{
	"serve":               {{skip: "it has the row start"}},
	"migrate-db":          {{skip: "it has a row under PostgreSQL"}},
	"import netbox":       {{with: "import netbox $netbox --username ro --password-stdin <a-Password-1", scans: theFile}},
	"app revoke":          {{with: "app revoke $grant"}},
	"device trust":        {{with: "device trust $ios $offered"}},
	"import devices":      {{with: "import devices devices.csv", scans: theFile}},
	"import alarms":       {{with: "import alarms alarms.csv", scans: theFile}},
	"import nes":          {{with: "import nes nes.csv", scans: theFile}},
	"import links":        {{with: "import links links.csv", scans: theFile}},
	"device add":          {{with: addDevice}},
	"device list":         {{scans: allDevices}},
	"device set":          {{with: "device set $device --remark $n"}},
	"device test":         {{with: "device test $ios", scans: aRouter}},
	"device remove":       {{with: addDevice + " && device remove spare-$n"}},
	"call":                {{with: `call getManagedNe {"ne_id":"$device"}`}},
	"alarms ack":          {{with: "alarms ack --all --device $device"}},
	"alarms unack":        {{with: "alarms unack --all --device $device"}},
	"alarms clear":        {{with: "alarms clear --all --device $device --kind optics"}},
	"causes":              {{scans: allAlarms}},
	"impact":              {{with: "impact agg-1", scans: allAlarms}},
	"timeline":            {{with: "timeline $device", scans: allDevices}},
	"shift":               {{scans: allAlarms}},
	"locate":              {{with: "locate $host", scans: allState}},
	"trace":               {{with: "trace acc-1 agg-4", scans: "route tables"}},
	"collect":             {{with: "collect $ios", scans: aRouter}},
	"check run":           {{with: "check --fail-on never --allow-unchecked", scans: allState}},
	"check show":          {{with: "check show bgp-neighbor-audit"}},
	"check approve":       {{with: "check approve $ios"}},
	"profile set":         {{with: addProfile}},
	"profile remove":      {{with: addProfile + " && profile remove lab-$n"}},
	"parse":               {{with: "parse --platform cisco_xr --command show+interfaces interfaces.txt", scans: theFile}},
	"map draw":            {{with: "map draw drawn-$n --role aggregation", scans: theMap}},
	"map export":          {{with: "map export whole --output whole.svg", scans: theMap}},
	"map remove":          {{with: "map remove $map"}},
	"map prune":           {{with: "map prune --days 30"}},
	"map rule set":        {{with: "map rule set rule-$n --pattern ^core- --role core"}},
	"map rule apply":      {{scans: allDevices}},
	"map rule remove":     {{with: "map rule set rule-$n --pattern ^agg- --role aggregation && map rule remove rule-$n"}},
	"draw":                {{with: "draw links.csv -o links.svg", scans: theFile}},
	"cutover create":      {{with: cutoverMade}},
	"cutover capture":     {{with: cutoverBaseline, scans: aRouter}},
	"cutover wave add":    {{with: cutoverPlanned}},
	"cutover wave start":  {{with: cutoverStarted}},
	"cutover wave finish": {{with: cutoverStarted + " && cutover wave finish work-$n", scans: aRouter}},
	"cutover waive":       {{with: cutoverStarted + " && cutover waive work-$n --metric arp --reason unread"}},
	"cutover delete":      {{with: cutoverBaseline + " && cutover delete work-$n"}},
	"cutover report":      {{with: "cutover report $cutover", fails: true}},
	"cutover evaluate":    {{with: "cutover evaluate $cutover", fails: true, scans: aRouter}},
	"cutover preflight":   {{with: "cutover preflight $cutover"}},
	"cutover wave list":   {{with: "cutover wave list $cutover"}},
	"cutover tickets":     {{with: "cutover tickets $cutover"}},
	"cutover resolve":     {{with: "cutover resolve $cutover"}},
	"cutover captures":    {{with: "cutover captures $cutover"}},
	"cutover baseline":    {{with: "cutover baseline $capture"}},
	"cutover set":         {{with: "cutover set $cutover --note $n"}},
	"cutover port-map":    {{with: "cutover port-map $cutover"}},
	"user add":            {{with: "user add user$n"}},
	"user grant":          {{with: "user add user$n && user grant user$n ne:exec"}},
	"user revoke":         {{with: "user add user$n && user revoke user$n ne:read"}},
	"user password":       {{with: "user add user$n && user password user$n <a-long-Pass-phrase-$n"}},
	"user role":           {{with: "user add user$n && user role user$n admin"}},
	"user disable":        {{with: "user add user$n && user disable user$n"}},
	"user enable":         {{with: "user add user$n && user disable user$n && user enable user$n"}},
	"token create":        {{with: "token create --name key-$n --scopes ne:read"}},
	"token revoke":        {{with: "token create --name key-$n --scopes ne:read && token revoke key-$n"}},
	"doctor":              {{scans: allData}},
	"backup":              {{with: "backup $n.backup", scans: allData}},
	"restore":             {{with: "restore $backup --key-from data --data-dir restored-$n --database-url=", scans: allData}},
	"stdio":               {{with: `stdio --url $url/mcp <{"jsonrpc":"2.0","id":1,"method":"tools/list"}`}},
	"completion":          {{with: "completion bash"}},
}

var pageUses = map[string][]use{
	"/{$}":                     {{with: "/", scans: allAlarms}},
	"/investigate":             {{with: "/investigate?tab=incidents", scans: allAlarms}},
	"/devices":                 {{}, {label: "search", with: "/devices?q=acc-7", scans: allDevices}},
	"/checks/{slug}":           {{with: "/checks/bgp-neighbor-audit"}},
	"/findings":                {{with: "/findings", scans: allDevices}},
	"/compliance":              {{with: "/compliance", scans: allDevices}},
	"/maps/{view}":             {{with: "/maps/site", scans: allAlarms}, {label: "whole", with: "/maps/whole", scans: allAlarms}},
	"/maps/{view}/about":       {{with: "/maps/site/about?node=$device", scans: allAlarms}},
	"/skills/{name}/{file...}": {{with: "/skills/netx-ops/"}},
	"/cutovers/{id}":           {{with: "/cutovers/$cutover"}},
	"/cutovers/{id}/plan":      {{with: "/cutovers/$cutover/plan"}},
	"/cutovers/{id}/rows/{run}/{sheet}/{seq}": {{with: "/cutovers/$cutover/rows/$run/bgp_peer.ipv4/1"}},
	"/cutovers/{id}/raw/{batch}/{command}":    {{with: "/cutovers/$cutover/raw/$capture/$command"}},
}

// wildcards fill the address of a page that has no use listed.
var wildcards = strings.NewReplacer("{device}", "$device", "tasks/{id}", "tasks/${new:task}", "notes/{id}", "notes/${new:note}", "calendar/{id}", "calendar/${new:event}")

// expand fills in a use's $ names, and makes the things that they stand for. $n is new each time.
func (t *trial) expand(text string) string {
	t.serial++
	n := t.serial
	return os.Expand(text, func(name string) string {
		switch parts := strings.Split(name, ":"); parts[0] {
		case "n":
			return strconv.Itoa(n)
		case "url":
			return t.server.URL
		case "device":
			return fmt.Sprint("acc-", 1+t.random.IntN(t.size*9/10))
		case "host":
			hosts := t.network.Hosts()
			return hosts[t.random.IntN(len(hosts))].IP
		case "netbox":
			return t.netbox()
		case "grant":
			return t.connectApp()
		case "offered":
			return t.offeredKey()
		case "ios":
			return t.ios
		case "job":
			id := t.mcp.Call("execManagedNe", `{"ne_id":"`+t.ios+`","commands":["show version"],"async":true}`).Get("job_id").Str
			t.mcp.Call("getNeExecJob", `{"job_id":"`+id+`","wait_sec":30}`)
			return id
		case "project":
			return t.mcp.Call("list_projects", `{"query":"Project 0"}`).Get("data.items.0.id").Str
		case "map", "copy": // an empty map, or one with the site's devices
			view := fmt.Sprint("map-", n)
			if t.mcp.Call("createTopologyFolder", `{"name":"`+view+`"}`); name == "copy" {
				t.mcp.Call("copyTopologyViewNodes", `{"source_view_id":"site","target_view_id":"`+view+`"}`)
			}
			return view
		case "new": // a workspace item of a kind, after any further tools were called on it
			tool := "create_" + parts[1]
			id := t.mcp.Call(tool, t.expand(toolUses[tool][0].with)).Get("data.id").Str
			for _, tool := range parts[2:] {
				t.mcp.Call(tool, `{"id":"`+id+`"}`)
			}
			return id
		case "cutover", "run", "capture", "command":
			return t.cutover()[name]
		case "backup":
			file := fmt.Sprint("kept-", n, ".backup")
			t.Run("backup", file)
			return file
		}
		return "$" + name
	})
}

// judgeCutover works on a core router, whose peers and routes grow with the network, and loses a session doing so.
func (t *trial) judgeCutover() map[string]string {
	const name = "core-work"
	t.Run("cutover", "create", name, "--before", "core-1")
	t.Run("cutover", "capture", name, "before")
	t.network.SetPeer("core-1", "acc-1", false)
	t.Run("cutover", "capture", name, "after")
	t.network.SetPeer("core-1", "acc-1", true)
	capture := t.JSON("cutover", "captures", name).Get(`#(alias=="before").id`).Str
	return map[string]string{"cutover": name, "capture": capture,
		"run":     t.mcp.Call("getBizMonitorBoard", `{"batch_id":"`+name+`"}`).Get("data.run.id").Str,
		"command": t.mcp.Call("getBizCollectBatch", `{"batch_id":"`+capture+`"}`).Get(`data.commands.#(raw_command%"*route*").id`).Str}
}
