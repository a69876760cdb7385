package insight

import (
	"netx/internal/insight"
	"netx/tools"
)

// Answers is what the tools that compute an answer work with.
type Answers struct {
	Service *insight.Service
}

// Tools declares them, and their prompts.
func (g Answers) Tools() []*tools.Tool {
	return append([]*tools.Tool{g.findRootCauses(), g.assessImpact(), g.getTimeline(), g.locateAddress(), g.tracePath(), g.getShiftReport()}, g.prompts()...)
}

func viewer(call *tools.Call) insight.Viewer {
	return insight.Viewer{Scopes: call.Caller.Scopes, Lang: call.Lang}
}
