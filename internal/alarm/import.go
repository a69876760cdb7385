package alarm

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/redact"
	"netx/internal/tabular"
)

// alarmHeaders lists each value's headers: ours first, then those of an NMS's export. The leftmost in a file wins.
var alarmHeaders = [][]string{
	{"time_created", "Occurrence Time", "Alarm Time", "Occur Time", "Event Time", "告警时间", "发生时间"},
	{"cleared_at", "Clear Time", "Restore Time", "恢复时间", "清除时间"},
	{"perceived_severity", "Alarm Severity", "Severity", "Level", "severity_raw", "告警级别", "级别"},
	{"code", "Alarm Code", "Alarm ID", "Alarm Code Name", "告警码", "告警ID"},
	{"host_name", "ME", "NE Name", "Node Name", "Device", "网元名称", "设备名称"},
	{"ne_id", "Aid", "网元ID", "设备ID"},
	{"native_probable_cause", "Position", "Description", "Additional Info", "告警描述", "详细信息"},
	{"ack_state", "Ack", "确认状态"},
	{"is_cleared", "Clear Type", "Alarm State", "clear_state", "告警状态", "清除状态"},
	{"alarm_key"}, {"object_name"}, {"event_type", "Alarm Name", "告警名称"}, {"root_cause_alarm_indication"}, {"notification_id"},
	{"first_seen_at"}, {"last_seen_at"}, {"raw_json"}, {"kind"}, {"port"}, {"peer"}, {"acked_by"},
	// These are kept in raw_json.
	{"site_name", "Site", "站点"}, {"relevancy", "相关性"}, {"l3vpn_peer_ne", "对端网元"}, {"service", "业务"},
	{"affected_client_service_number", "影响用户数"}, {"intermittence_count", "间歇次数"}, {"me_level", "网元级别"},
}

var keptHeaders = alarmHeaders[len(alarmHeaders)-7:]

// Imported is what an import of alarms did.
type Imported struct {
	Outcome
	UnknownSeverity int      `json:"unknown_severity,omitempty"` // rows whose severity is blank, or no word that netx knows
	IgnoredColumns  []string `json:"ignored_columns,omitempty"`
}

// Import takes the alarms of a file, all or none. A row with a clear time goes to the history. Importing it again changes nothing.
func (s *Store) Import(ctx context.Context, f File) (Imported, error) {
	sh, err := readSheet(f, alarmHeaders)
	if err != nil {
		return Imported{}, err
	}
	if !sh.has("time_created") || !sh.has("host_name") && !sh.has("ne_id") {
		return Imported{}, fault.Invalid("missing_column", "The header needs a column for the time and one for the device.").
			Hint("Name them time_created and host_name or ne_id, or as UME's export does.")
	}
	if len(sh.Rows) == 0 && !f.Replace {
		return Imported{}, errNoRows
	}
	reports, err := readReports(sh, f)
	if err != nil {
		return Imported{}, err
	}
	outcome, err := s.write(ctx, FileFeed, func(b *batch) error {
		b.file, b.raised = true, map[string]bool{}
		if err := b.take(ctx, reports); err != nil {
			return err
		}
		if f.Replace {
			var w db.Where
			w.Equal("source", FileFeed)
			if err := b.clearWhere(ctx, w, b.now); err != nil {
				return err
			}
		}
		if b.Raised+b.Repeated+b.Cleared == 0 {
			return nil
		}
		return b.heard(ctx, len(reports))
	})
	outcome.Unchanged += len(sh.Rows) - len(reports)
	out := Imported{Outcome: outcome, IgnoredColumns: sh.Ignored}
	for _, r := range reports {
		if r.Severity == Unknown {
			out.UnknownSeverity++
		}
	}
	return out, err
}

func readReports(sh sheet, f File) ([]Report, error) {
	clock := newClock(sh, f, "time_created", "cleared_at", "first_seen_at", "last_seen_at")
	reports := make([]Report, len(sh.Rows))
	for i, row := range sh.Rows {
		var err error
		if reports[i], err = readReport(sh, row, clock); err != nil {
			return nil, err
		}
		if f.Replace && reports[i].Action == Raise { // the file is the truth of now
			reports[i].At = 0
		}
	}
	// Oldest first, and of the rows about one occurrence only the clear or else the gravest, so that their order doesn't matter.
	slices.SortStableFunc(reports, func(a, b Report) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), strings.Compare(a.Key, b.Key), cmp.Compare(b.Action, a.Action), cmp.Compare(b.Severity, a.Severity))
	})
	return slices.CompactFunc(reports, func(a, b Report) bool { return a.Key == b.Key && a.Since == b.Since }), nil
}

var (
	meID         = regexp.MustCompile(`ME\{([^{}]+)\}`)
	clearedWords = regexp.MustCompile(`(?i)^(true|1|1\.0|yes|y|是|(已|正常|自动|手工|手动)?(清除|恢复)|((normal|auto|automatic|manual)[ a-z]* )?(clear|cleared|restored|resolved))$`)
	ackedWords   = regexp.MustCompile(`(?i)^(true|1|1\.0|yes|y|是|已确认|ack|acked|acknowledged|confirmed)$`)
)

func readReport(sh sheet, row tabular.Row, clock *clock) (r Report, err error) {
	get := func(name string) string { return row.Get(sh.header(name)) }
	r = Report{Action: Raise, Key: get("alarm_key"), NEID: get("ne_id"), Host: get("host_name"), Port: get("port"), Peer: get("peer"),
		Object: get("object_name"), EventType: get("event_type"), Cause: get("native_probable_cause"), Code: get("code"),
		RootCause: get("root_cause_alarm_indication"), NotificationID: get("notification_id"), Raw: get("raw_json"), ackedBy: get("acked_by")}
	// An export may tell alarms apart only in the second of its two descriptions.
	if have := sh.headers["native_probable_cause"]; len(have) > 1 && r.Object == "" {
		if r.Object = row.Get(have[1]); have[0] == "Position" {
			r.Object, r.Cause = r.Cause, r.Object
		}
	}
	r.Cause, r.Object = redact.Mask(nil, r.Cause), redact.Mask(nil, r.Object) // an NMS may quote a command
	if m := meID.FindStringSubmatch(cmp.Or(r.NEID, r.Object)); m != nil {
		r.NEID = m[1]
	}
	if r.NEID == "" && r.Host == "" {
		column := "host_name"
		if !sh.has(column) {
			column = "ne_id"
		}
		return r, row.Fault(sh.header(column), i18n.M("The alarm names no device."), i18n.M("Fill in the device's name or id."))
	}
	var cleared db.Time
	for i, into := range []*db.Time{&r.Since, &cleared, &r.firstSeen, &r.lastSeen} {
		if *into, err = clock.read(row, clock.columns[i]); err != nil {
			return r, err
		}
	}
	if r.Since == 0 {
		return r, row.Fault(sh.header("time_created"), i18n.M("The alarm has no time."), timeHint)
	} else if cleared != 0 && cleared < r.Since {
		return r, row.Fault(sh.header("cleared_at"), i18n.M("The alarm clears before it occurs."), i18n.Msg{})
	}
	if r.At = r.Since; cleared != 0 || clearedWords.MatchString(get("is_cleared")) {
		r.Action, r.At, r.lastSeen = Clear, cmp.Or(cleared, max(r.lastSeen, r.Since)), 0
	}
	if r.ackedBy == "" && ackedWords.MatchString(get("ack_state")) {
		r.ackedBy = FileFeed
	}
	if kind := Kind(strings.ToLower(get("kind"))); slices.Contains(Kinds, kind) {
		r.Kind = kind
	}
	r.Severity, _ = ParseSeverity(get("perceived_severity"))
	if r.EventType == "" && r.Code != "" {
		r.EventType = row.Get(sh.headers["code"][len(sh.headers["code"])-1]) // the code's name, where there is one
	}
	if r.Code == "" && r.Raw != "" {
		r.Code = gjson.Get(r.Raw, "alarmCode").String()
	}
	if r.Key == "" {
		r.Key = strings.Join([]string{cmp.Or(r.Host, r.NEID), r.Object, r.EventType, r.Since.String(), r.Cause}, "|")
	}
	if r.Raw == "" {
		r.Raw = keptCells(get)
	}
	return r, nil
}

func keptCells(get func(string) string) string {
	var kept map[string]string
	for _, names := range keptHeaders {
		if value := get(names[0]); value != "" && kept == nil {
			kept = map[string]string{names[0]: value}
		} else if value != "" {
			kept[names[0]] = value
		}
	}
	if kept == nil {
		return ""
	}
	text, _ := json.Marshal(kept) // strings always encode
	return string(text)
}
