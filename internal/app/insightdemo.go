package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/sim"
	"netx/internal/state"
)

// demoStorm is what the 66 customer VLANs on the cut link add to its own four alarms, to make 400.
func demoStorm(cut db.Time) (reports []alarm.Report) {
	for customer := range 66 {
		vlan, vrf := 101+customer, fmt.Sprint("CUST-", 101+customer)
		for side, end := range [][2]string{{"core-1", "TenGigE0/0/0/2"}, {"agg-1", "GigabitEthernet0/1/1"}} {
			port, peer := fmt.Sprint(end[1], ".", vlan), fmt.Sprintf("100.64.%d.%d", vlan, 2-side)
			for step, r := range []alarm.Report{
				{Kind: alarm.Link, Severity: alarm.Minor, Port: port, EventType: []string{"PKT_INFRA-LINEPROTO-5-UPDOWN", "IFNET/4/LINK_STATE"}[side], Cause: "Line protocol on interface " + port + " is down"},
				{Kind: alarm.BFD, Severity: alarm.Major, Port: port, Peer: peer, EventType: []string{"L2-BFD-6-SESSION_STATE_DOWN", "BFD/4/STACHG_TODWN"}[side], Cause: "BFD session to " + peer + " on " + port + " is down"},
				{Kind: alarm.BGP, Severity: alarm.Major, Peer: peer, VRF: vrf, EventType: []string{"ROUTING-BGP-5-ADJCHANGE", "BGP/3/STATE_CHG_UPDOWN"}[side], Cause: "Neighbor " + peer + " in VRF " + vrf + " is down: BFD session down"},
			} {
				r.Action, r.Host, r.At = alarm.Raise, end[0], cut.Add(time.Duration(1000+400*step+20*customer)*time.Millisecond)
				reports = append(reports, r)
			}
		}
	}
	return reports
}

// The demo's earlier outage: a timer was changed at one end of agg-3's link to acc-1, and put back.
const (
	demoSlip  = 310 * time.Minute // ago
	demoUndo  = 289 * time.Minute
	demoTimer = "interface TenGigabitEthernet0/0/3\n"
)

func demoOutage(now db.Time) (reports []alarm.Report) {
	for _, r := range []alarm.Report{
		{Host: "agg-3", Port: "TenGigabitEthernet0/0/3", Peer: "10.255.0.9"}, {Host: "acc-1", Port: "GigabitEthernet0/2", Peer: "10.255.0.5"},
	} {
		r.Kind, r.Severity, r.EventType = alarm.OSPF, alarm.Major, "OSPF-5-ADJCHG"
		r.Cause = "Process 1, Nbr " + r.Peer + " on " + r.Port + " from FULL to DOWN, Neighbor Down: Dead timer expired"
		r.Action, r.At = alarm.Raise, now.Add(40*time.Second-demoSlip)
		reports = append(reports, r)
		r.Action, r.At = alarm.Clear, now.Add(15*time.Second-demoUndo)
		reports = append(reports, r)
	}
	return append(reports, alarm.Report{Host: "agg-3", At: now.Add(-demoUndo), Kind: alarm.Config, Severity: alarm.Info, EventType: "SYS-5-CONFIG_I",
		Cause: "Configured from console by lena on vty0 (192.0.2.40)"})
}

// ingestDemoOutage stores agg-3's configuration from before, during and after that outage.
func (a *App) ingestDemoOutage(ctx context.Context) error {
	fleet, err := a.Inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	d, err := fleet.Find("agg-3")
	if err != nil {
		return err
	}
	command := d.Platform().Parsers.ConfigCommand
	usual, _ := sim.HardenedDemo(sim.HardeningSteps).Output(d.Name, command)
	slipped := strings.Replace(usual, demoTimer, demoTimer+" ip ospf hello-interval 5\n", 1)
	for _, version := range []struct {
		ago    time.Duration
		config string
	}{{23 * time.Hour, usual}, {demoSlip + 9*time.Minute, usual}, {demoSlip - 20*time.Second, slipped}, {demoUndo + 6*time.Minute, slipped}, {demoUndo - 20*time.Second, usual}} {
		log := fmt.Sprintf("%[1]s#%[2]s\n%[3]s\n%[1]s#", d.Name, command, version.config)
		if _, err := a.State.Ingest(ctx, state.Saved{Device: d, Log: []byte(log), At: db.Now().Add(-version.ago), Tables: []*parse.Table{state.Config}}); err != nil {
			return err
		}
	}
	return nil
}
