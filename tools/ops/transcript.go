package ops

import (
	"netx/internal/device"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/tools"
)

type execDevice struct {
	ID            string           `json:"id"`
	Name          string           `json:"name"`
	Vendor        string           `json:"vendor"`
	DeviceType    string           `json:"device_type"`
	IPAddress     string           `json:"ip_address"`
	Port          int              `json:"port"`
	Protocol      string           `json:"protocol"`
	ConnectStatus inventory.Status `json:"connect_status"`
	HopEnabled    bool             `json:"hop_enabled"`
}

// deviceResult is one device's result on the wire, alone or as a row of a batch.
type deviceResult struct {
	OK          bool   `json:"ok"`
	TargetIndex *int   `json:"target_index,omitempty"`
	NeID        string `json:"ne_id,omitempty"`
	HTTPStatus  int    `json:"http_status,omitempty"`
	tools.Problem
	Device         *execDevice `json:"device,omitempty"`
	Commands       []string    `json:"commands,omitempty"`
	CommandStatus  []string    `json:"command_status,omitempty"`
	ReadTimeoutSec int         `json:"read_timeout_sec,omitempty"`
	Truncated      bool        `json:"truncated,omitempty"`
	OutputBytes    int         `json:"output_bytes,omitempty"`
	NextOffset     *int        `json:"next_offset,omitempty"`
	more
	Output string `json:"output,omitempty"`
}

// more says that an answer is partial, and how to get the rest.
type more struct {
	JobID string `json:"job_id,omitempty"`
	Next  string `json:"next,omitempty"`
}

type batchResult struct {
	OK          bool    `json:"ok"`
	Concurrency int     `json:"concurrency,omitempty"`
	Summary     summary `json:"summary"`
	NextStart   *int    `json:"next_start,omitempty"`
	more
	Results []deviceResult `json:"results"`
}

type summary struct {
	Total   int `json:"total"`
	OK      int `json:"ok"`
	Failed  int `json:"failed"`
	Pending int `json:"pending,omitempty"`
}

func (s *summary) count(ok bool) {
	if ok {
		s.OK++
	} else {
		s.Failed++
	}
}

func wireResult(call *tools.Call, r device.Result, single bool) deviceResult {
	out := deviceResult{OK: r.Failure == nil, Problem: tools.Describe(r.Failure, call.Lang), Output: r.Output}
	if d := r.Device; d != nil {
		out.Device = &execDevice{d.ID, d.Name, d.Vendor, d.Platform, d.Host, d.Port, d.Protocol, d.Status, d.Jump}
		out.Commands, out.CommandStatus, out.ReadTimeoutSec = r.Commands, r.Outcomes, r.ReadTimeout
	} else {
		out.HTTPStatus = r.Failure.Status
	}
	if !single {
		out.TargetIndex, out.NeID = &r.Index, r.Ref
	}
	return out
}

// wholeReply answers with every result in full.
func wholeReply(call *tools.Call, results []device.Result, single bool) tools.Reply {
	if single {
		return tools.Reply{Data: wireResult(call, results[0], true), Failure: results[0].Failure}
	}
	batch := batchResult{Summary: summary{Total: len(results)}}
	for _, r := range results {
		batch.Summary.count(r.Failure == nil)
		batch.Concurrency, batch.Results = r.Concurrency, append(batch.Results, wireResult(call, r, false))
	}
	return batch.reply()
}

func (b batchResult) reply() tools.Reply {
	b.OK = b.Summary.Failed == 0
	if b.OK {
		return tools.Reply{Data: b}
	}
	return tools.Reply{Data: b, Failure: fault.Failed("exec_batch_failed", "%d of %d devices failed, so their state is unknown. The other results are good.", b.Summary.Failed, b.Summary.Total).
		Hint("Each failed row says why. If the rows are partial, getNeExecJob with failed_only=true lists just those.")}
}
