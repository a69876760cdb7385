package ops

import (
	"encoding/json"
	"strings"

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

// DeviceResult is one device's result on the wire, alone or as a row of a batch.
type DeviceResult struct {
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
	Parsed []parsedOutput `json:"parsed,omitempty"`
	Output string         `json:"output,omitempty"`

	taken int // bytes of a page that the output takes
}

type parsedOutput struct {
	Command string            `json:"command,omitempty"` // none for rows that go on from the page before
	Rows    []json.RawMessage `json:"rows"`
}

// show gives a result its output, or a part of that, with any rows apart from the text.
func (out *DeviceResult) show(r device.Result, text string) {
	if !r.Parsed {
		out.Output = text
		return
	}
	var rest strings.Builder
	heading, open := "", false // open is whether rows go to the last of Parsed
	begin := func() {
		command := strings.TrimSpace(strings.TrimPrefix(heading, device.Heading))
		out.Parsed, heading, open = append(out.Parsed, parsedOutput{command, []json.RawMessage{}}), "", true
	}
	for line := range strings.Lines(text) {
		row, marked := strings.CutPrefix(line, device.RowMark)
		switch {
		case marked && (row == "\n" || json.Valid([]byte(row))):
			if !open {
				begin()
			}
			if last := &out.Parsed[len(out.Parsed)-1]; row != "\n" {
				last.Rows = append(last.Rows, json.RawMessage(row))
			}
		case strings.HasPrefix(line, device.Heading):
			rest.WriteString(heading)
			heading, open = line, false
		default:
			rest.WriteString(heading + row)
			heading = ""
		}
	}
	out.Output = rest.String() + heading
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
	Results []DeviceResult `json:"results"`
}

type summary struct {
	Total   int `json:"total"`
	OK      int `json:"ok"`
	Failed  int `json:"failed"`
	Pending int `json:"pending,omitempty"`
	// Unmatched is how many of the OK devices have no row, since match left nothing of their output.
	Unmatched int `json:"unmatched,omitempty"`
}

// count reports whether the device has a row. Without match, an output always has its heading.
func (s *summary) count(ok bool, size int) (listed bool) {
	if !ok {
		s.Failed++
		return true
	}
	if s.OK++; size == 0 {
		s.Unmatched++
	}
	return size > 0
}

func wireResult(call *tools.Call, r device.Result, single bool) DeviceResult {
	out := DeviceResult{OK: r.Failure == nil, Problem: tools.Describe(r.Failure, call.Lang)}
	out.show(r, r.Output)
	if r.Matched && out.OK && !single { // a short row, so that many fit
		out.TargetIndex, out.NeID = &r.Index, r.Device.Name
		return out
	}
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
	batch := batchResult{Summary: summary{Total: len(results)}, Results: []DeviceResult{}}
	for _, r := range results {
		if batch.Concurrency = r.Concurrency; batch.Summary.count(r.Failure == nil, r.Size) {
			batch.Results = append(batch.Results, wireResult(call, r, false))
		}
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
