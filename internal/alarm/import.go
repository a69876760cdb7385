package alarm

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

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

// File is a CSV or XLSX file.
type File struct {
	Content  []byte
	Encoding string
	Zone     *time.Location // of times that name none
	DayFirst *bool          // whether 01/02/2026 is in February; nil if the file must show it
	Replace  bool           // what earlier files brought and this one lacks is cleared or removed
}

// sheet is a table whose values may stand under any of several headers.
type sheet struct {
	*tabular.Table
	headers map[string][]string // those that the file has, leftmost first, by our name
}

func readSheet(f File, headers [][]string) (sheet, error) {
	var columns []tabular.Column
	for _, name := range slices.Concat(headers...) {
		columns = append(columns, tabular.Column{Name: name})
	}
	table, err := tabular.Read(f.Content, columns, f.Encoding)
	if err != nil {
		return sheet{}, err
	}
	s := sheet{table, map[string][]string{}}
	for _, names := range headers {
		s.headers[names[0]] = table.InOrder(names...)
	}
	return s, nil
}

// header is the column that holds a value.
func (s sheet) header(name string) string {
	if have := s.headers[name]; len(have) > 0 {
		return have[0]
	}
	return name
}

func (s sheet) has(name string) bool { return len(s.headers[name]) > 0 }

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

var errNoRows = fault.Invalid("no_rows", "The file has a header and no rows.").Hint("Check that the export is complete.")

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

var neAliases = map[string][]string{
	"ne_id": {"id", "网元ID", "设备ID"}, "ne_name": {"name", "ME", "Node Name", "网元名称", "设备名称"}, "user_label": {"label", "用户标签"},
	"ip_address": {"ip", "IP地址", "管理IP"}, "ne_type": {"type", "网元类型"}, "device_level": {"ME Level", "网元级别"},
	"host_name": {"主机名"}, "location": {"Site", "Site Name", "站点", "位置"}, "vendor": {"Vendor Name", "厂商"},
}

// ImportedNEs is what an import of NEs did.
type ImportedNEs struct {
	NEChanges
	IgnoredColumns []string `json:"ignored_columns,omitempty"`
}

// ImportNEs adds and updates the NEs of a file, all or none. A column that the file lacks stays as it is.
func (s *Store) ImportNEs(ctx context.Context, f File) (out ImportedNEs, err error) {
	var headers [][]string
	for _, name := range NEColumns {
		headers = append(headers, append([]string{name}, neAliases[name]...))
	}
	sh, err := readSheet(f, headers)
	if err != nil {
		return out, err
	}
	idFrom := slices.IndexFunc([]string{"ne_id", "host_name", "ne_name"}, sh.has)
	if idFrom < 0 {
		return out, fault.Invalid("missing_column", "The header needs a column that identifies each network element.").Hint("Name it ne_id or host_name.")
	} else if len(sh.Rows) == 0 {
		return out, errNoRows
	}
	idHeader := sh.header([]string{"ne_id", "host_name", "ne_name"}[idFrom])
	out.IgnoredColumns = sh.Ignored
	err = s.changeNEs(ctx, func(all map[string]NE) error {
		var nes []NE
		first := map[string][2]int{} // the place in nes and the line, by id
		for _, row := range sh.Rows {
			id := row.Get(idHeader)
			if id == "" {
				return row.Fault(idHeader, i18n.M("The network element has no id."), i18n.M("Fill in the device's name or id."))
			}
			ne := all[id]
			for _, name := range NEColumns {
				if sh.has(name) {
					*ne.Field(name) = row.Get(sh.header(name))
				}
			}
			if ne.ID = id; !sh.has("host_name") && ne.HostName == "" {
				ne.HostName = Named(ne.Name)
			}
			if at, ok := first[strings.ToLower(id)]; !ok {
				first[strings.ToLower(id)], nes = [2]int{len(nes), row.Line}, append(nes, ne)
			} else if nes[at[0]] != ne {
				return row.Fault(idHeader, i18n.M("Row %d has the same id, with other values.", at[1]), i18n.M("Keep one of the two rows."))
			}
		}
		out.NEChanges = putNEs(all, FromFile, nes, f.Replace)
		return nil
	})
	return out, err
}
