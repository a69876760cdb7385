package ops

import (
	"context"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/jobs"
	"netx/rbac"
	"netx/tools"
)

const jobTool = "getNeExecJob"

type jobInput struct {
	JobID       string `json:"job_id" required:"true" doc:"The job_id that execManagedNe gave."`
	WaitSec     int    `json:"wait_sec" default:"3" min:"0" max:"45" doc:"Seconds to wait for the job to end before answering with what it has."`
	Start       int    `json:"start" min:"0" doc:"The target_index to list rows from: the next_start of the last answer."`
	FailedOnly  bool   `json:"failed_only" doc:"List only the devices that failed."`
	TargetIndex *int   `json:"target_index" min:"0" doc:"Read only this row's output."`
	Offset      int    `json:"offset" min:"0" doc:"The byte of that output to go on from: its next_offset."`
	sizeInput
}

// JobState is the answer of getNeExecJob. For one device, Result is a DeviceResult once it has answered.
type JobState struct {
	OK          bool        `json:"ok"`
	JobID       string      `json:"job_id"`
	Status      jobs.Status `json:"status"`
	Kind        string      `json:"kind"`
	NeCount     int         `json:"ne_count"`
	CreatedAtMS int64       `json:"created_at_ms"`
	UpdatedAtMS int64       `json:"updated_at_ms"`
	DurationMS  int64       `json:"duration_ms"`
	Terminal    bool        `json:"terminal"`
	PollAfterMS int         `json:"poll_after_ms,omitempty"`
	Error       string      `json:"error,omitempty"`
	Result      any         `json:"result,omitempty"`
}

func (g Group) getNeExecJob() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: jobTool, Group: tools.Ops, Scope: rbac.Exec, ReadOnly: true,
		Description: i18n.M("Get the results of an execManagedNe job, or the rest of a partial answer. While terminal is false it gives the devices that have answered so far; call it again for the others. It sends nothing to a router."),
	}, func(ctx context.Context, call *tools.Call, in jobInput) (tools.Reply, error) {
		id := strings.TrimSpace(in.JobID)
		if id == "" {
			return tools.Reply{}, fault.Invalid("job_id_required", "The job_id is empty.").Hint("The job_id that execManagedNe gave.")
		}
		job, err := g.Devices.Job(ctx, call.Caller, id, time.Duration(in.WaitSec)*time.Second)
		if err != nil {
			return tools.Reply{}, err
		}
		answer, err := pager{call, job, in.budget(), in.Start, in.FailedOnly, in.TargetIndex, in.Offset}.answer(ctx)
		state := JobState{OK: true, JobID: job.ID, Status: job.Status, Kind: job.Kind, NeCount: job.Parts, Terminal: !job.Running(), Result: answer.Data,
			CreatedAtMS: int64(job.CreatedAt), UpdatedAtMS: int64(job.UpdatedAt), DurationMS: int64(job.UpdatedAt - job.CreatedAt)}
		if job.Running() {
			state.PollAfterMS, state.DurationMS = pollAfterMS, int64(db.Now()-job.CreatedAt)
			return tools.Reply{Data: state}, err
		}
		failure := job.Failure.V
		if failure == nil {
			failure = answer.Failure
		}
		if failure == nil {
			return tools.Reply{Data: state}, err
		}
		state.OK, state.Error = false, failure.Code
		return tools.Reply{Data: state, Failure: fault.Failed("ne_exec_job_failed", "%s", failure.Cause).Hint("%s", failure.Next)}, err
	})
}
