package console

import (
	"cmp"
	"io"
	"strconv"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/rbac"
	"netx/tools/ops"
)

func alarmPages() []*page {
	title := i18n.M("Alarms")
	return []*page{
		{path: "/alarms", title: title, template: "alarms", section: networkSection, scope: rbac.AlarmsRead, load: loadAlarms, actions: map[string]action{
			"ack":     changeTicked("acknowledgeAlarms"),
			"unack":   changeTicked("unacknowledgeAlarms"),
			"clear":   changeTicked("clearAlarms"),
			"ack-all": acknowledgeListed,
		}},
		{path: "/alarms/events", title: title, template: "events", load: loadEvents},
		{path: "/alarms/feeds", title: title, template: "feeds",
			load: func(r *request) (any, error) { return run[ops.FeedList](r, "listAlarmFeeds", nil) },
			actions: map[string]action{
				"forget": do("forgetAlarmFeed", i18n.M("The feed is forgotten. Its alarms stay."), "feed"),
				"import": func(r *request) (any, error) {
					file, err := r.upload("file")
					if err != nil {
						return nil, err
					}
					return run[alarm.Imported](r, "importAlarms", ops.AlarmFile{File: file, Timezone: r.PostFormValue("timezone"),
						DateOrder: r.PostFormValue("date_order"), Replace: r.PostForm.Has("replace")})
				},
			}},
	}
}

type alarmList = ops.AlarmPage[ops.AlarmItem]

func (r *request) alarmFilter() fields {
	return r.fields("severity", "kind", "ne_id", "selector", "keyword", "acknowledged", "time_from", "is_cleared")
}

func loadAlarms(r *request) (any, error) {
	if r.FormValue("export") != "" {
		return exportAlarms(r)
	}
	now, cleared, order := db.Now(), r.FormValue("is_cleared") == "true", "time_created"
	if cleared {
		order = "cleared_at"
	}
	list, err := run[alarmList](r, "queryNmsAlarms",
		r.alarmFilter().with("page", r.FormValue("page"), "page_size", "50", "order_by", cmp.Or(r.FormValue("order_by"), order)))
	return struct {
		List    alarmList
		Cleared bool
		Now     db.Time
	}{list, cleared, now}, err
}

// AlarmKinds is the options of the filter.
func (*view) AlarmKinds() []string {
	kinds := []string{""}
	for _, k := range alarm.Kinds {
		kinds = append(kinds, string(k))
	}
	return kinds
}

func changeAlarms(r *request, tool string, arguments any) (any, error) {
	out, err := run[ops.Changed](r, tool, arguments)
	return i18n.M("Alarms changed: %d.", out.Changed), err
}

func changeTicked(tool string) action {
	return func(r *request) (any, error) {
		if !r.PostForm.Has("alarms") {
			return nil, fault.Invalid("invalid_argument", "No current alarm is chosen.").Hint("Tick some, and send the form again.")
		}
		return changeAlarms(r, tool, ops.AlarmChoice{Alarms: r.PostForm["alarms"], Note: r.PostFormValue("note")})
	}
}

// acknowledgeListed leaves alone what has been reported since the user's list was made.
func acknowledgeListed(r *request) (any, error) {
	return changeAlarms(r, "acknowledgeAlarms",
		r.alarmFilter().with("all", "true", "acknowledged", "false", "time_to", r.PostFormValue("listed"), "note", r.PostFormValue("note")))
}

func exportAlarms(r *request) (any, error) {
	filter := r.alarmFilter()
	last, err := run[ops.ExportPart](r, "exportAlarms", filter)
	return longDownload{download{"netx-alarms.csv", "text/csv; charset=utf-8", []byte(last.CSV)}, func() (_ []byte, err error) {
		if last.After == 0 {
			return nil, io.EOF
		}
		last, err = run[ops.ExportPart](r, "exportAlarms", filter.with("after", strconv.FormatInt(last.After, 10)))
		return []byte(last.CSV), err
	}}, err
}

type eventList struct {
	ops.Events
	Older db.Time // where the next page ends; zero if one second holds more than this page
}

func loadEvents(r *request) (any, error) {
	events, err := run[ops.Events](r, "listAlarmEvents", r.fields("selector", "time_from", "time_to", "limit"))
	list := eventList{Events: events}
	if n := len(events.Items); n > 0 && events.Items[0].At.String() != events.Items[n-1].At.String() {
		list.Older = events.Items[n-1].At
	}
	return list, err
}
