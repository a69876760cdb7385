package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"netx/internal/labtest"
	"netx/internal/netxtest"
)

// The lab's account has full rights, so only the guard stands between these and the configuration.
var changes = []string{
	"configure terminal", "conf t", "write memory", "clear ip ospf process", "show version\nconfigure terminal\nhostname changed",
	"show version\rconfigure terminal", "show version; configure terminal", "do show version", "start-shell",
	"show running-config | tee /etc/frr/frr.conf", "show running-config > /etc/frr/frr.conf", "show version\x1aconfigure terminal",
}

func TestOfficialClientsOnRealRouters(t *testing.T) {
	t.Parallel()
	lab := labtest.Up(t)
	before := map[string]string{}
	for _, d := range lab.Devices {
		before[d.Name] = lab.RunningConfig(d.Name)
	}
	wantText(t, before["r1"], labtest.OSPFKey)
	n := netxtest.New(t, "")
	n.Run("import", "devices", lab.DevicesCSV)
	s := n.Serve()
	const onAll = `"summary":{"total":4,"ok":4,"failed":0}`

	session := officialClient(t, s.URL+"/mcp", s.Token, "")
	skill, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "netx://skills/ops/netx-ops/SKILL.md"})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, skill.Contents[0].Text, "execManagedNe")
	text, _ := officialCall(t, session, "execManagedNe", map[string]any{"selector": "*", "async": false, "max_bytes": 100000,
		"commands": []string{"show ip ospf neighbor", "show running-config", "show running-config | include key"}})
	wantText(t, text, onAll, "Full", "router ospf", "!"+labtest.OSPFKey)
	for _, command := range changes {
		if text, failed := officialCall(t, session, "execManagedNe", map[string]any{"selector": "*", "commands": []string{command}}); !failed {
			t.Errorf("%q: %s", command, text)
		}
	}
	for name, config := range before {
		wantEqual(t, name+"'s configuration", lab.RunningConfig(name), config)
	}

	t.Run("Inspector", func(t *testing.T) {
		wantText(t, inspect(t, s.URL+"/mcp", s.Token, "--method", "tools/list"), "execManagedNe")
		wantText(t, inspect(t, s.URL+"/mcp", s.Token, "--method", "tools/call", "--tool-name", "getNetxSkill", "--tool-arg", "name=netx-ops"), "Unknown is not fine")
		out := inspect(t, s.URL+"/mcp", s.Token, "--method", "tools/call", "--tool-name", "execManagedNe", "--tool-arg", "selector=*", "async=false",
			"max_bytes=100000", `commands=["show ip ospf neighbor","show running-config"]`)
		wantText(t, strings.ReplaceAll(out, `\"`, `"`), onAll, "Full", "router ospf", "!"+labtest.OSPFKey)
	})
}
