package insight

import (
	"cmp"
	"context"

	"netx/i18n"
	"netx/internal/insight"
	"netx/rbac"
	"netx/tools"
)

// LocateInput is the arguments of locateAddress.
type LocateInput struct {
	Address string `json:"address" required:"true" doc:"An IP address, a prefix, or a MAC address in any spelling."`
	VRF     string `json:"vrf,omitempty" doc:"Only this VRF; all if left out."`
	Paging
}

// Whereabouts is the answer of locateAddress.
type Whereabouts struct {
	insight.Whereabouts
	Coverage Coverage `json:"coverage"`
	More
}

func (g Answers) locateAddress() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "locateAddress", Group: tools.Insight, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("Find where an IP address, a prefix or a MAC address is: the device, VRF, VLAN and access port, not an uplink, and when it was last seen, even if it is gone now. Reads collected state, and reaches no router."),
	}, func(ctx context.Context, call *tools.Call, in LocateInput) (out Whereabouts, err error) {
		out.Whereabouts, err = g.Service.Locate(ctx, viewer(call), insight.LocateQuery{Address: in.Address, VRF: in.VRF, Offset: in.Offset, Limit: cmp.Or(in.Limit, 60)})
		if out.Coverage = Cover(call, &out.State, 0); in.Limit == 0 {
			trim(&out, &out.Locations)
		}
		out.More = more(call, in.Offset, len(out.Locations), out.Count)
		return out, err
	})
}

// TraceInput is the arguments of tracePath.
type TraceInput struct {
	From string `json:"from" required:"true" doc:"Where to start: a device, or a host's address, which starts at its gateway."`
	To   string `json:"to" required:"true" doc:"The destination: an IP address, or a device, which stands for its loopback."`
	VRF  string `json:"vrf,omitempty" doc:"The VRF to start in; the default one if left out."`
	Paging
}

// Trace is the answer of tracePath.
type Trace struct {
	insight.Trace
	More
}

func (g Answers) tracePath() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "tracePath", Group: tools.Insight, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("Follow collected routes hop by hop to an address, through VRFs, recursive next hops and equal-cost paths. Names a loop, a black hole, or the hop where the data ends. Reaches no router, and routes are collected only on request: call refreshNetworkState with tables=routes first if they are missing or old."),
	}, func(ctx context.Context, call *tools.Call, in TraceInput) (out Trace, err error) {
		out.Trace, err = g.Service.TracePath(ctx, viewer(call), insight.TraceQuery{From: in.From, To: in.To, VRF: in.VRF})
		if out.Hops = out.Hops[min(in.Offset, len(out.Hops)):]; in.Limit == 0 {
			trim(&out, &out.Hops)
		} else {
			out.Hops = tools.Cut(out.Hops, 1, in.Limit)
		}
		out.More = more(call, in.Offset, len(out.Hops), out.HopCount)
		return out, err
	})
}
