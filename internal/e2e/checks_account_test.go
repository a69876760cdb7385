package e2e

import (
	"strings"
	"testing"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

func TestARejectedCommandIsAnAbsentFeatureOnlyToAnAccountThatReadsTheConfiguration(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	router := n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios", Outputs: map[string]string{"show clock": "12:00"}})["r1"]
	unchecked := func() int64 {
		n.Try("", "collect")
		return n.JSON("call", "runChecks", `{"checks":["bgp-neighbor-audit"]}`).Get("data.unchecked").Int()
	}
	wantEqual(t, "unchecked, with no configuration", unchecked(), 1)
	router.SetOutput("show running-config", "hostname r1\nend\n")
	wantEqual(t, "unchecked, with one", unchecked(), 0)
}

func TestALimitedAccountsPartOfATableIsJudgedAndDoesNotPass(t *testing.T) {
	t.Parallel()
	n, outputs := netxtest.New(t, ""), sim.Generate(3, "huawei_vrp").Outputs("core-1")
	config := outputs["display current-configuration"]
	delete(outputs, "display current-configuration")
	delete(outputs, "display bgp vpnv4 all peer")
	router := n.Routers(sim.Router{Name: "core-1", Platform: "huawei_vrp", Outputs: outputs})["core-1"]
	audit := func() string {
		n.Try("", "collect")
		return n.Run("call", "runChecks", `{"checks":["bgp-neighbor-audit"]}`)
	}
	wantText(t, audit(), `"unchecked":1`)
	peers := outputs["display bgp peer"]
	router.SetOutput("display bgp peer", strings.Replace(peers, "Established", "     Active", 1))
	wantText(t, audit(), `"device":"core-1"`, `"unchecked":0`)
	router.SetOutput("display bgp peer", peers)
	router.SetOutput("display current-configuration", config)
	wantText(t, audit(), `"unchecked":0`, `!"state":"continuing"`)
}
