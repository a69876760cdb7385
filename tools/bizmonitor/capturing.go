package bizmonitor

import (
	"context"
	"os"
	"time"

	"netx/internal/cutover"
	"netx/internal/device"
	"netx/internal/fault"
	"netx/rbac"
	"netx/tools"
)

// CaptureInput is the arguments of captureCutover, which logs in.
type CaptureInput struct {
	Named
	Phase cutover.Phase `json:"phase" required:"true" enum:"before,after"`
	Again bool          `json:"again,omitempty"`
}

// LogsInput is the arguments of importCutoverLogs.
type LogsInput struct {
	CaptureInput
	Logs []LogFile `json:"logs" required:"true" secret:"true" max:"500"`
}

// LogFile is a saved session. The command line may give its path alone.
type LogFile struct {
	Device  string `json:"device" required:"true"`
	Path    string `json:"path,omitempty"`
	Content []byte `json:"content,omitempty"`
}

// maxLog is the largest saved session.
const maxLog = 512 << 20

func (f LogFile) check(call *tools.Call) error {
	if f.Content != nil || !call.Local {
		return nil
	}
	info, err := os.Stat(f.Path)
	if err == nil && info.Size() > maxLog {
		return fault.Invalid("too_large", "The limit for %s is %d.", f.Path+" (MB)", maxLog>>20).Hint("Shorten it, or split the work into several cutovers.")
	} else if err != nil {
		return fault.Invalid("file_unreadable", "The log can't be read: %s.", err).Hint("Write it as %s.", "DEVICE=FILE")
	}
	return nil
}

// Captured is what a capture gave.
type Captured struct {
	Items []CollectBatch `json:"items"`
}

// mayReach refuses a caller who may not log in to all of a cutover's devices.
func (g Group) mayReach(ctx context.Context, call *tools.Call, ref string) error {
	if !call.Caller.Scopes.Has(rbac.Exec) {
		return tools.Lacking(cutover.CaptureTool, rbac.Exec)
	}
	c, err := g.Store.Get(ctx, ref)
	if err != nil {
		return err
	}
	fleet, err := g.Inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	return device.MayReach(call.Caller, c.Plan.V.Devices(fleet))
}

func (g Group) logIn(ctx context.Context, call *tools.Call, in CaptureInput) (tools.Reply, error) {
	if err := g.mayReach(ctx, call, in.Name); err != nil {
		return tools.Reply{}, err
	}
	return g.capture(ctx, call, in, nil)
}

func (g Group) importLogs(ctx context.Context, call *tools.Call, in LogsInput) (tools.Reply, error) {
	var logs []cutover.Log
	for _, f := range in.Logs {
		if err := f.check(call); err != nil {
			return tools.Reply{}, err
		}
		logs = append(logs, cutover.Log{Device: f.Device, Read: func() ([]byte, error) {
			if f.Content != nil || !call.Local {
				return f.Content, nil
			}
			return os.ReadFile(f.Path)
		}})
	}
	if logs == nil {
		return tools.Reply{}, need("logs")
	}
	return g.capture(ctx, call, in.CaptureInput, logs)
}

// patience ends before a remote call's deadline does.
const patience = 40 * time.Second

func (g Group) capture(ctx context.Context, call *tools.Call, in CaptureInput, logs []cutover.Log) (tools.Reply, error) {
	c, err := g.Store.Get(ctx, in.Name)
	if err != nil {
		return tools.Reply{}, err
	}
	r := cutover.Capture{Actor: call.Actor(), Phase: in.Phase, Again: in.Again, Logs: logs}
	if !call.Local {
		r.Patience = patience
	}
	batches, err := g.Store.Capture(ctx, c.ID, r)
	if err != nil {
		return tools.Reply{}, err
	}
	out, failed := Captured{}, 0
	for _, b := range batches {
		if out.Items = append(out.Items, collectBatch(call, c, b)); b.Status != cutover.Success {
			failed++
		}
	}
	reply := tools.Reply{Data: out}
	if failed > 0 {
		reply.Failure = fault.Failed("collection_incomplete", "%d of %d devices failed, wholly or in part. What the others gave is stored.", failed, len(batches)).
			Hint("What is missing is unknown, and fails the acceptance. Capture again, or waive it.")
	}
	return reply, nil
}
