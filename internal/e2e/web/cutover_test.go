package web

import (
	"testing"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

func TestACutoverFromSetUpToEvidence(t *testing.T) {
	t.Parallel()
	n, move := netxtest.New(t, ""), sim.DemoReplacement()
	move.After.SetMAC("10.0.13.2", "00:00:5e:00:53:ee")
	move.After.SetPeer("agg-1", "core-2", false)
	move.After.Announce("acc-2")
	move.After.ChangePort("agg-1", "core-2", func(p *sim.Port) { p.MTU, p.Description = 1400, hostile })
	running := n.Routers(move.Router("agg-1-old", false), move.Router("agg-1", false))
	b := signedIn(t, n, n.Serve())

	b.open("/cutovers")
	b.fill("[name=name]", hostile, "[name=before]", "agg-1-old", "[name=after]", "agg-1", "[name=note]", "Replace the northern aggregation router")
	b.upload("[name=port_map]", n.Write("bad.csv", "before_if,after_if\nGi0/1,\n"))
	b.press("create")
	b.want("#problem", "The port is missing")
	b.upload("[name=port_map]", n.Write("ports.csv", move.PortMap()))
	b.press("create")
	b.press("capture")
	b.want("#preflight", "The baselines are complete", "ospf_neighbor")
	b.fill("#preflight [name=label]", "tonight")
	b.press("wave")
	b.shot("cutover-plan")

	for name, r := range running {
		for command, text := range move.Router(name, true).Outputs {
			r.SetOutput(command, text)
		}
	}
	b.press("start")
	netxtest.Eventually(t, "the board to follow the sample", func() bool { return b.text("#rows tbody") != "" })
	b.want("#verdict", "In progress", "Left out of fast samples")
	b.press("finish")
	b.want("main", hostile, "Not accepted", "default|172.16.10.0/24", "00:00:5e:00:53:ee")
	b.shot("cutover-board")
	netxtest.WantText(t, b.export(), "Not accepted", "172.16.10.0/24", "!<script>alert")
	board := b.location()

	b.follow(`#rows a[href*="/interface_brief/"]`)
	b.want("#what", "ip_mtu 1500 → 1400")
	b.want("#side-0 .hit", "GigabitEthernet0/2")
	b.want("#side-1", "GigabitEthernet0/1/2", hostile)
	b.shot("cutover-evidence")
	b.follow(`#side-1 header a`)
	b.want("#raw", hostile)

	running["agg-1-old"].Close()
	b.open(board)
	b.press("capture")
	b.want("#gaps", "agg-1-old")
	b.want("#verdict", "Unknown, so not accepted", "!Lost")
	b.want("#rows", "Some data is missing")
	b.want("#sheets", "vrrp", "?")
	b.click("#gaps summary")
	b.shot("cutover-unknown")
	b.fill("[name=reason]", hostile)
	b.press("waive")
	b.want("#verdict", "Not accepted", "Lost", "metrics on agg-1-old", hostile)
	b.follow(`button[name=theme][value=dark]`)
	b.follow(`button[name=lang]`)
	b.want("#verdict", "未通过验收")
	b.shot("cutover-board-zh")
	b.open("/cutovers")
	b.want("#cutovers", hostile)
	b.shot("cutovers-zh")
}
