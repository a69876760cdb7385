package app

import (
	"context"
	"slices"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
)

const demoFeed = "demo"

// demoReports is the demo's last day: the cut link between core-1 and agg-1, and some noise around it.
func demoReports() (reports []alarm.Report) {
	now := db.Now()
	add := func(action alarm.Action, minutesAgo float64, r alarm.Report) {
		r.Action, r.At = action, now.Add(-time.Duration(minutesAgo*float64(time.Minute)))
		reports = append(reports, r)
	}
	heat := alarm.Report{Host: "dc-2", Kind: alarm.Temperature, Severity: alarm.Minor, Object: "TempSensor1", EventType: "ENVMON-1-DEVICE_OVERHEATING", Cause: "Inlet temperature 46C is above the alert threshold of 45C"}
	add(alarm.Raise, 1190, heat)
	add(alarm.Clear, 1135, heat)
	add(alarm.Raise, 540, alarm.Report{Host: "acc-2", Kind: alarm.Power, Severity: alarm.Minor, Object: "power 2", EventType: "DEV/2/POWER_FAILED", Cause: "Power 2 failed."})
	add(alarm.Note, demoSlip.Minutes(), alarm.Report{Host: "agg-3", Kind: alarm.Config, Severity: alarm.Info, EventType: "SYS-5-CONFIG_I", Cause: "Configured from console by lena on vty0 (192.0.2.40)"})
	add(alarm.Raise, 185, alarm.Report{Host: "dc-1", Kind: alarm.Optics, Severity: alarm.Warning, Port: "Ethernet1/2", EventType: "ETHPORT-4-IF_SFP_WARNING", Cause: "Interface Ethernet1/2, Low Rx Power Warning"})
	const cut = 23
	add(alarm.Raise, cut, alarm.Report{Host: "core-1", Kind: alarm.Link, Severity: alarm.Major, Port: "TenGigE0/0/0/2", EventType: "PKT_INFRA-LINK-3-UPDOWN", Cause: "Interface TenGigE0/0/0/2, changed state to Down"})
	add(alarm.Raise, cut, alarm.Report{Host: "agg-1", Kind: alarm.Link, Severity: alarm.Major, Port: "GigabitEthernet0/1/1", EventType: "IFNET/4/IF_STATE", Cause: "Interface GigabitEthernet0/1/1 has turned into DOWN state."})
	add(alarm.Raise, cut-0.02, alarm.Report{Host: "core-1", Kind: alarm.OSPF, Severity: alarm.Major, Port: "TenGigE0/0/0/2", Peer: "10.255.0.3", PeerAliases: []string{"10.0.2.2"},
		EventType: "ROUTING-OSPF-5-ADJCHG", Cause: "Process 1, Nbr 10.255.0.3 on TenGigE0/0/0/2 in area 0 from FULL to DOWN, Neighbor Down: interface down or detached"})
	add(alarm.Raise, cut-0.02, alarm.Report{Host: "agg-1", Kind: alarm.OSPF, Severity: alarm.Major, Port: "GigabitEthernet0/1/1", Peer: "10.0.2.1", PeerAliases: []string{"10.255.0.1"},
		EventType: "OSPF/3/NBR_CHG_DOWN", Cause: "Neighbor event: neighbor state changed to Down. (ProcessId=1, NeighborAddress=10.0.2.1, NeighborEvent=KillNbr)"})
	fan := alarm.Report{Host: "agg-4", Kind: alarm.Fan, Severity: alarm.Minor, Object: "fan 3", EventType: "FAN_FAULT", Cause: "Fan 3 is running below its lowest speed"}
	for _, ago := range []float64{12, 8, 4} {
		add(alarm.Raise, ago, fan)
		add(alarm.Clear, ago-1, fan)
	}
	add(alarm.Raise, 1, fan)
	return slices.Concat(reports, demoStorm(now.Add(-cut*time.Minute)), demoOutage(now))
}

func (a *App) demoAlarms(ctx context.Context, first bool) error {
	pulse := func(ctx context.Context) error { return a.Alarms.Pulse(ctx, demoFeed, alarm.Pulse{Heard: true}) }
	a.Schedule.Every("demo-alarms", alarm.PulseEvery, pulse)
	if err := pulse(ctx); err != nil || !first {
		return err
	}
	fleet, err := a.Inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	reports := demoReports()
	for i, r := range reports {
		d, err := fleet.Find(r.Host)
		if err != nil {
			return err
		}
		reports[i].DeviceID = d.ID
	}
	if _, err := a.Alarms.Take(ctx, demoFeed, reports); err != nil {
		return err
	}
	_, err = a.Alarms.Acknowledge(ctx, alarm.Filter{NE: "acc-2"}, nil, "admin", "A spare is on its way.")
	return err
}
