package ops

import (
	"context"

	"netx/internal/alarm"
	"netx/tools"
)

// AlarmOverview is the result of getAlarmOverview.
type AlarmOverview struct {
	Health
	Total          int            `json:"total"`
	BySeverity     []alarm.Bucket `json:"by_severity"`
	Hosts          int            `json:"hosts"`
	Gravest        []AlarmItem    `json:"gravest"` // and among equals, the newest
	UnknownSenders []alarm.Sender `json:"unknown_senders,omitempty"`
}

func (g *Alarms) overview(ctx context.Context, call *tools.Call, _ struct{}) (out AlarmOverview, err error) {
	sum, err := g.Store.Summarise(ctx, alarm.Filter{})
	if err != nil {
		return out, err
	}
	out.Total, out.BySeverity, out.Hosts = sum.Total, sum.BySeverity, len(sum.ByHost)
	gravest, _, err := g.Store.Current(ctx, alarm.Scope{Limit: 5})
	if err != nil {
		return out, err
	}
	for _, a := range gravest {
		var row alarm.Row
		row.Alarm = a
		out.Gravest = append(out.Gravest, alarmItem(call, &row))
	}
	if out.UnknownSenders, err = g.Store.UnknownSenders(ctx, 5); err != nil {
		return out, err
	}
	out.Health, err = g.Health(ctx, call)
	return out, err
}

// TallyQuery is the arguments of tallyAlarms.
type TallyQuery struct {
	DeviceIDs []string `json:"device_ids" required:"true" min:"1" max:"500"`
}

// Tally is one device's current alarms.
type Tally struct {
	Count int            `json:"count"`
	Worst alarm.Severity `json:"worst"`
}

// Tallies is the result of tallyAlarms.
type Tallies struct {
	Health
	ByDevice map[string]Tally `json:"by_device"` // by id, for those that have any
}

func (g *Alarms) tally(ctx context.Context, call *tools.Call, in TallyQuery) (Tallies, error) {
	out := Tallies{ByDevice: map[string]Tally{}}
	nodes, err := g.Store.Tallies(ctx, in.DeviceIDs...)
	if err != nil {
		return out, err
	}
	for _, p := range nodes {
		sum := out.ByDevice[p.DeviceID]
		out.ByDevice[p.DeviceID] = Tally{sum.Count + p.Count, max(sum.Worst, p.Worst)}
	}
	out.Health, err = g.Health(ctx, call)
	return out, err
}
