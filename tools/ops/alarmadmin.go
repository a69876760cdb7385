package ops

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"netx/internal/alarm"
	"netx/internal/fault"
	"netx/internal/redact"
	"netx/internal/tabular"
	"netx/rbac"
	"netx/tools"
	"netx/tools/admin"
)

// AlarmFile is the arguments of importAlarms and importNes.
type AlarmFile struct {
	admin.File
	Timezone  string `json:"timezone"`
	DateOrder string `json:"date_order" enum:"dmy,mdy"`
	Replace   bool   `json:"replace"`
}

func (in AlarmFile) file() (f alarm.File, err error) {
	f = alarm.File{Content: in.Content, Encoding: in.Encoding, Replace: in.Replace}
	if in.DateOrder != "" {
		f.DayFirst = new(in.DateOrder == "dmy")
	}
	if in.Timezone == "" {
		return f, nil
	}
	if f.Zone, err = time.LoadLocation(in.Timezone); err != nil {
		return f, fault.Invalid("invalid_argument", "The argument %s can't be %q.", "timezone", in.Timezone).Hint("Name the file's time zone, as in --timezone Asia/Shanghai.")
	}
	return f, nil
}

func importer[Out any](name string, take func(context.Context, alarm.File) (Out, error)) *tools.Tool {
	return tools.Define(tools.Spec{Name: name, Scope: rbac.OpsWrite}, func(ctx context.Context, _ *tools.Call, in AlarmFile) (out Out, err error) {
		f, err := in.file()
		if err != nil {
			return out, err
		}
		return take(ctx, f)
	})
}

// AlarmChoice is the arguments of acknowledgeAlarms, unacknowledgeAlarms and clearAlarms.
type AlarmChoice struct {
	AlarmFilter
	Alarms []string `json:"alarms" max:"1000"` // numbers or keys
	All    bool     `json:"all"`               // all that fit the filter
	Note   string   `json:"note"`
}

// Changed is how many alarms an operation changed.
type Changed struct {
	Changed int64 `json:"changed"`
}

func (g *Alarms) changer(name string, change func(ctx context.Context, f alarm.Filter, in AlarmChoice, user string) (int64, error)) *tools.Tool {
	return tools.Define(tools.Spec{Name: name, Scope: rbac.OpsWrite | rbac.AlarmsRead}, func(ctx context.Context, call *tools.Call, in AlarmChoice) (out Changed, err error) {
		f, err := g.filter(ctx, in.AlarmFilter)
		if err != nil {
			return out, err
		} else if len(in.Alarms) == 0 && !in.All || f.Cleared {
			return out, fault.Invalid("invalid_argument", "No current alarm is chosen.").Hint("Give alarms' numbers, or --all for all that fit the filters.")
		}
		out.Changed, err = change(ctx, f, in, call.Caller.User)
		return out, err
	})
}

// AlarmExport is the arguments of exportAlarms, which gives a CSV file in parts.
type AlarmExport struct {
	AlarmFilter
	After int64 `json:"after"` // from the part before
}

// ExportPart is some lines of a CSV file. After is zero in the last.
type ExportPart struct {
	Health
	CSV   redact.Assembled `json:"csv"`
	After int64            `json:"after"`
}

func (g *Alarms) export(ctx context.Context, call *tools.Call, in AlarmExport) (out ExportPart, err error) {
	f, err := g.filter(ctx, in.AlarmFilter)
	if err != nil {
		return out, err
	}
	rows, after, err := g.Store.Walk(ctx, f, in.After, 5000)
	if err != nil {
		return out, err
	}
	var lines [][]string
	if in.After == 0 {
		lines = append(lines, append(fieldNames(alarm.AlarmFields), "cleared_at"))
	}
	for _, r := range rows {
		var cells []string
		for _, field := range alarm.AlarmFields {
			cells = append(cells, redact.Credentials(fmt.Sprint(field.Value(r))))
		}
		lines = append(lines, append(cells, r.ClearedAt.String()))
	}
	out.CSV, out.After = redact.Assembled(tabular.CSV(lines)), after
	out.Health, err = g.healthOf(ctx, call, f, len(rows))
	return out, err
}

// EventQuery is the arguments of listAlarmEvents.
type EventQuery struct {
	Selector string `json:"selector"`
	TimeFrom string `json:"time_from"`
	TimeTo   string `json:"time_to"`
	Limit    int    `json:"limit" default:"100" min:"1" max:"10000"`
}

// Events is the newest events.
type Events struct {
	Health
	Truncated bool          `json:"truncated"`
	Items     []alarm.Event `json:"items"`
}

func (g *Alarms) events(ctx context.Context, call *tools.Call, in EventQuery) (out Events, err error) {
	f, err := g.filter(ctx, AlarmFilter{Selector: in.Selector, TimeFrom: in.TimeFrom, TimeTo: in.TimeTo})
	if err != nil {
		return out, err
	}
	f.Limit = in.Limit
	events, more, err := g.Store.Events(ctx, f.Scope)
	if err != nil {
		return out, err
	}
	out.Items, out.Truncated = append([]alarm.Event{}, events...), more
	out.Health, err = g.Health(ctx, call)
	return out, err
}

// FeedName is the arguments and the result of forgetAlarmFeed.
type FeedName struct {
	Feed string `json:"feed" required:"true"`
}

// FeedList is the result of listAlarmFeeds.
type FeedList struct {
	Health
	UnknownSenders []alarm.Sender `json:"unknown_senders,omitempty"`
}

func (g *Alarms) feeds(ctx context.Context, call *tools.Call, _ struct{}) (out FeedList, err error) {
	if out.UnknownSenders, err = g.Store.UnknownSenders(ctx, 50); err != nil {
		return out, err
	}
	out.Health, err = g.Health(ctx, call)
	return out, err
}

func (g *Alarms) operations() []*tools.Tool {
	reading := func(name string) tools.Spec { return tools.Spec{Name: name, Scope: rbac.AlarmsRead, ReadOnly: true} }
	return []*tools.Tool{
		importer("importAlarms", g.Store.Import), importer("importNes", g.Store.ImportNEs),
		tools.Define(reading("exportAlarms"), g.export), tools.Define(reading("listAlarmEvents"), g.events), tools.Define(reading("listAlarmFeeds"), g.feeds),
		tools.Define(reading("getAlarmOverview"), g.overview), tools.Define(reading("tallyAlarms"), g.tally),
		tools.Define(tools.Spec{Name: "forgetAlarmFeed", Scope: rbac.OpsWrite}, func(ctx context.Context, _ *tools.Call, in FeedName) (FeedName, error) {
			return in, g.Store.ForgetFeed(ctx, in.Feed)
		}),
		g.changer("acknowledgeAlarms", func(ctx context.Context, f alarm.Filter, in AlarmChoice, user string) (int64, error) {
			return g.Store.Acknowledge(ctx, f, in.Alarms, user, redact.Mask(nil, in.Note))
		}),
		g.changer("unacknowledgeAlarms", func(ctx context.Context, f alarm.Filter, in AlarmChoice, _ string) (int64, error) {
			return g.Store.Acknowledge(ctx, f, in.Alarms, "", "")
		}),
		g.changer("clearAlarms", func(ctx context.Context, f alarm.Filter, in AlarmChoice, user string) (int64, error) {
			outcome, err := g.Store.Dismiss(ctx, f, in.Alarms, user)
			return int64(outcome.Cleared), err
		}),
	}
}
