package e2e

import (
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
