package insight

import (
	"context"
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/device"
	"netx/internal/fault"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/rbac"
	"netx/tools"
)

// RefreshTool is the name of the tool that collects.
const RefreshTool = "refreshNetworkState"

// RefreshInput is its arguments.
type RefreshInput struct {
	Chosen
	Tables  []string `json:"tables,omitempty" max:"20" list:"true" doc:"Tables of queryNetworkState, or config. All but routes if left out; a full route table is heavy work for a router."`
	WaitSec int      `json:"wait_sec,omitempty" default:"45" min:"1" max:"45" doc:"Seconds to wait before answering with what has come in. The collection goes on."`
}

// Refreshed is its result.
type Refreshed struct {
	Devices     int            `json:"devices"`
	Collected   int            `json:"collected"`
	Partial     int            `json:"partial"` // some tables failed
	Failed      int            `json:"failed"`
	Unsupported int            `json:"unsupported,omitempty"` // they have none of the tables
	Pending     int            `json:"pending,omitempty"`
	CollectedAt db.Time        `json:"collected_at"`
	Changed     map[string]int `json:"changed"` // how many devices, by table; a first collection counts
	Omitted     int            `json:"failures_omitted,omitempty"`
	Next        string         `json:"next,omitempty"`
	Failures    []Failure      `json:"failures"`
}

// Failure is what one device didn't give, for one cause.
type Failure struct {
	Device string   `json:"device"`
	Tables []string `json:"tables,omitempty"` // none if there was no login
	tools.Problem
}

type progressKey struct{}

// WithProgress makes a collection from the command line report each device as it is stored.
func WithProgress(ctx context.Context, report func(c state.Collected, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func (g State) refreshNetworkState() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: RefreshTool, Group: tools.Insight, Scope: rbac.Exec, OpenWorld: true,
		Description: i18n.M("Log in to routers now, and collect their state and configuration with netx's own read-only commands, for the other tools to read. It also raises and clears alarms by what it finds. Choose only the devices and tables that you need. A device that fails keeps its old rows, marked stale."),
	}, func(ctx context.Context, call *tools.Call, in RefreshInput) (tools.Reply, error) {
		r := state.Request{Actor: call.Actor(), Tool: RefreshTool}
		fleet, err := g.Inventory.Fleet(ctx)
		if err == nil {
			r.Tables, err = tablesNamed(in.Tables)
		}
		if err == nil {
			r.Devices, err = device.Reachable(fleet, call.Caller, in.Selector)
		}
		if err != nil {
			return tools.Reply{}, err
		}
		collected, err := g.collect(ctx, call, r, time.Duration(in.WaitSec)*time.Second)
		if err != nil {
			return tools.Reply{}, err
		}
		out := summarise(call, collected, len(r.Devices))
		reply := tools.Reply{Data: out}
		if out.Failed+out.Partial > 0 {
			reply.Failure = fault.Failed("collection_incomplete", "%d of %d devices failed, wholly or in part. What the others gave is stored.", out.Failed+out.Partial, out.Devices).
				Hint("Each failure says why. A table that failed keeps its old rows, marked stale.")
		} else if out.Unsupported > 0 && out.Unsupported == out.Devices {
			reply.Failure = fault.Invalid(parse.Unsupported, "None of the chosen devices has a command for these tables, so nothing was collected.").
				Hint("`netx collect --commands` lists the tables of each platform.")
		}
		return reply, nil
	})
}

// collect waits to the end for a command line, which prunes too, since there may be no server to do that.
func (g State) collect(ctx context.Context, call *tools.Call, r state.Request, patience time.Duration) ([]state.Collected, error) {
	if !call.Local {
		return g.Store.Refresh(ctx, call.Caller.Owner, r, patience)
	}
	if report, ok := ctx.Value(progressKey{}).(func(state.Collected, int)); ok {
		r.Progress = func(c state.Collected) { report(c, len(r.Devices)) }
	}
	collected, err := g.Store.Collect(ctx, r)
	if err != nil {
		return nil, err
	}
	return collected, g.Store.Prune(ctx, db.Now())
}

func summarise(call *tools.Call, collected []state.Collected, devices int) Refreshed {
	out := Refreshed{Devices: devices, Pending: devices - len(collected), Changed: map[string]int{}, Failures: []Failure{}}
	var failures []Failure
	for _, c := range collected {
		out.CollectedAt = max(out.CollectedAt, c.At)
		for _, t := range c.Changed {
			out.Changed[t.Name]++
		}
		own := FailuresOf(c, call.Lang)
		switch failures = append(failures, own...); {
		case own == nil && !c.Any():
			out.Unsupported++
		case own == nil:
			out.Collected++
		case c.Any():
			out.Partial++
		default:
			out.Failed++
		}
	}
	if out.Pending > 0 {
		out.Next = call.T(i18n.M("%d devices are still being collected. Don't start again: the coverage of queryNetworkState shows when they are in.", out.Pending))
	}
	left := room(out)
	for i, f := range failures {
		text, _ := tools.Marshal(f) // plain fields always encode
		if left -= len(text) + 1; left < 0 && !call.Local {
			out.Omitted = len(failures) - i
			out.Next += call.T(i18n.M("Not all failures are listed. The coverage of queryNetworkState groups them by cause."))
			break
		}
		out.Failures = append(out.Failures, f)
	}
	return out
}

// FailuresOf lists what went wrong in a device's collection.
func FailuresOf(c state.Collected, lang i18n.Lang) (failures []Failure) {
	if c.Failure != nil {
		return []Failure{{Device: c.Device.Name, Problem: tools.Describe(c.Failure, lang)}}
	}
	failed := c.Failed()
	if len(failed) == 0 && !c.Any() && slices.ContainsFunc(c.Tables, func(s state.Status) bool { return s.Table == parse.Facts }) { // every router has those, so its platform is wrong
		failed = c.Tables
	}
	places := map[string]int{}
	for _, s := range failed {
		i, seen := places[s.Failure.Code]
		if !seen {
			i, failures = len(failures), append(failures, Failure{Device: c.Device.Name, Problem: tools.Describe(s.Failure, lang)})
		}
		places[s.Failure.Code], failures[i].Tables = i, append(failures[i].Tables, s.Table.Name)
	}
	return failures
}
