package ops

import (
	"context"
	"time"

	"netx/i18n"
	"netx/internal/usersql"
	"netx/rbac"
	"netx/tools"
)

type sqlInput struct {
	SQL       string `json:"sql" required:"true" doc:"One SELECT, which may start with WITH."`
	Limit     *int   `json:"limit" min:"1" max:"2000" doc:"Rows to give. The default is as many as fit in 10 KB, up to 200."`
	TimeoutMS int    `json:"statement_timeout_ms" default:"0" min:"0" max:"30000" doc:"The time limit; 0 is 30 seconds."`
}

type sqlResult struct {
	OK bool `json:"ok"`
	*Health
	Columns   []string `json:"columns"`
	Limit     int      `json:"limit"`
	Truncated bool     `json:"truncated"`
	Next      string   `json:"next,omitempty"`
	Coverage  []string `json:"coverage,omitempty"` // of each state table that was read
	Rows      [][]any  `json:"rows"`
}

func (g *Alarms) sqlQueryNms() *tools.Tool {
	spec := alarmSpec("sqlQueryNms",
		i18n.M("Run one read-only SELECT, for a question that the other tools can't answer. The dialect is SQLite's; PostgreSQL's ILIKE, ~, ::type, now() - interval '2 hours', date_trunc and split_part work too. Times are ISO 8601 UTC. The tables include ume_alarms_current, ume_inventory_ne, alarm_history and alarm_events (log messages that raise no alarm); listNmsAlarmFields gives all, with their columns."))
	spec.Scope = rbac.SQLQuery
	return tools.Define(spec, func(ctx context.Context, call *tools.Call, in sqlInput) (out sqlResult, err error) {
		q := usersql.Query{SQL: in.SQL, Scopes: call.Caller.Scopes, Rows: 200, Bytes: itemBudget, Timeout: time.Duration(in.TimeoutMS) * time.Millisecond}
		if in.Limit != nil {
			q.Rows, q.Bytes = *in.Limit, 0
		}
		result, err := g.SQL.Run(ctx, q)
		if err != nil {
			return out, err
		}
		out = sqlResult{OK: true, Columns: result.Columns, Limit: q.Rows, Truncated: result.Truncated, Rows: result.Rows}
		for _, warning := range result.Warnings {
			out.Coverage = append(out.Coverage, call.T(warning))
		}
		if out.Truncated {
			out.Next = call.T(i18n.M("Partial: the first %d rows. Give limit, page with ORDER BY and OFFSET, or count in SQL.", len(out.Rows)))
		}
		if result.Read.Has(rbac.AlarmsRead) {
			health, err := g.Health(ctx, call)
			out.Health = &health
			return out, err
		}
		return out, nil
	})
}
