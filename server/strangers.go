package server

import (
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"netx/internal/audit"
	"netx/tools"
)

// strangers keeps callers without a valid credential from filling the audit log: past a rate,
// their requests are counted, and each second's count is one row.
type strangers struct {
	pipeline *tools.Pipeline
	rows     *rate.Limiter
	skipped  atomic.Int64
}

func newStrangers(p *tools.Pipeline) *strangers {
	return &strangers{pipeline: p, rows: rate.NewLimiter(2, 200)}
}

// Record audits a request that ran no tool.
func (s *Server) Record(call *tools.Call, action, outcome string) {
	s.record(call, audit.Entry{Action: action, Outcome: outcome}, time.Now())
}

func (s *Server) record(call *tools.Call, entry audit.Entry, start time.Time) {
	switch t := s.strangers; {
	case call.Caller.UserID != 0 || t.rows.Allow():
		t.pipeline.Record(call, entry, start)
	case t.skipped.Add(1) == 1:
		time.AfterFunc(time.Second, func() {
			sum := audit.Entry{Action: "flood", Arguments: fmt.Sprintf(`{"requests":%d}`, t.skipped.Swap(0)), Outcome: entry.Outcome}
			t.pipeline.Record(&tools.Call{Remote: call.Remote}, sum, start)
		})
	}
}
