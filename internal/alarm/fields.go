package alarm

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"netx/internal/usersql"
	"netx/rbac"
)

// Field is a column of the published alarm table or of its NE, by which alarms can be shown and counted.
type Field struct {
	usersql.Column        // its SQL is over a (alarms), n (their nodes) and e (their NEs)
	stored         string // the column of a that it needs, if any
	host           string // for a host's name, the SQL that is blank if it is missing
	value          func(*Row) any
}

// Row is an alarm with all that is known of it.
type Row struct {
	record
	NE *NE `db:"-"` // nil if no inventory has its device
}

// Value returns the field of a row: a string, a number, a bool or a db.Time.
func (f *Field) Value(r *Row) any { return f.value(r) }

func caseOf[T fmt.Stringer](column string, values ...T) string {
	sql := "CASE " + column
	for _, v := range values {
		sql += fmt.Sprintf(" WHEN %d THEN '%s'", any(v), v)
	}
	return sql + " END"
}

func stored(name, column string, t usersql.Type, value func(*Row) any) *Field {
	return &Field{Column: usersql.Column{Name: name, SQL: "a." + column, Type: t}, stored: column, value: value}
}

func text(name, column string, value func(*Row) any) *Field {
	return stored(name, column, usersql.Text, value)
}

func (f *Field) as(sql string) *Field { f.SQL = sql; return f }

func (f *Field) naming(host string) *Field { f.host = host; return f }

// AlarmFields are the columns of ume_alarms_current.
var AlarmFields = []*Field{
	text("alarm_key", "alarm_key", func(r *Row) any { return r.Key }),
	text("ne_id", "", func(r *Row) any { return r.NEID }).as("n.ne_id"),
	text("host_name", "", func(r *Row) any { return r.Host }).as("n.host_name").naming("n.label"),
	text("object_name", "object", func(r *Row) any { return r.Object }),
	text("event_type", "event_type", func(r *Row) any { return r.EventType }),
	text("native_probable_cause", "cause", func(r *Row) any { return r.Cause }),
	text("perceived_severity", "severity", func(r *Row) any { return r.Severity.String() }).as(caseOf("a.severity", Unknown, Info, Warning, Minor, Major, Critical)),
	text("is_cleared", "cleared_at", func(r *Row) any { return r.IsCleared() }).as("CASE a.cleared_at WHEN 0 THEN 'False' ELSE 'True' END"),
	stored("time_created", "raised_at", usersql.Time, func(r *Row) any { return r.RaisedAt }).as("a.raised_at / 1000 * 1000"),
	text("root_cause_alarm_indication", "root_cause", func(r *Row) any { return r.RootCause }),
	text("notification_id", "notification_id", func(r *Row) any { return r.NotificationID }),
	stored("first_seen_at", "first_seen_at", usersql.Time, func(r *Row) any { return r.FirstSeen }),
	stored("last_seen_at", "last_seen_at", usersql.Time, func(r *Row) any { return r.LastSeen }),
	text("raw_json", "raw_json", func(r *Row) any { return r.Raw }),
	text("source", "source", func(r *Row) any { return r.Source }),
	text("kind", "kind", func(r *Row) any { return string(r.Kind) }),
	text("port", "port", func(r *Row) any { return r.Port }),
	text("port_key", "port_key", func(r *Row) any { return r.PortKey }),
	text("peer", "peer", func(r *Row) any { return r.Peer }),
	text("code", "code", func(r *Row) any { return r.Code }),
	stored("count", "repeats", usersql.Integer, func(r *Row) any { return r.Count }),
	text("acked_by", "acked_by", func(r *Row) any { return r.AckedBy }),
}

// IsCleared is "True" or "False".
func (a *Alarm) IsCleared() string {
	if a.ClearedAt != 0 {
		return "True"
	}
	return "False"
}

// NEFields are the columns of ume_inventory_ne. They have no value in a row that has no NE.
var NEFields = func() (fields []*Field) {
	for i, name := range neColumns[:slices.Index(neColumns, "device_id")] {
		f := text(name, "", func(r *Row) any { return reflect.ValueOf(r.NE).Elem().Field(i).Interface() }).as("e." + name)
		if f.host = map[string]string{"host_name": "CASE WHEN e.ne_id IS NULL THEN '' ELSE n.label END", "user_label": "n.ne_label"}[name]; strings.HasSuffix(name, "_seen_at") {
			f.Type = usersql.Time
		}
		fields = append(fields, f)
	}
	return fields
}()

// NEExists is whether a row has an NE.
var NEExists = text("exists", "", func(r *Row) any { return r.NE != nil }).as("CASE WHEN e.ne_id IS NULL THEN '0' ELSE '1' END")

// Tables are what user SQL may read of this domain.
func (s *Store) Tables() []usersql.Table {
	table := func(name, from string, fields []*Field, only string, more ...usersql.Column) usersql.Table {
		t := usersql.Table{Name: name, Scope: rbac.AlarmsRead, From: from, Refresh: s.refresh}
		for _, f := range fields {
			if only == "" || f.stored == "" || slices.Contains(strings.Split(only, ", "), f.stored) {
				t.Columns = append(t.Columns, f.Column)
			}
		}
		t.Columns = append(t.Columns, more...)
		return t
	}
	return []usersql.Table{
		table("ume_alarms_current", "alarms"+withNode+" WHERE "+s.current(byScan), AlarmFields, ""),
		table("ume_inventory_ne", "nms_nes e", NEFields, ""),
		table("alarm_history", "alarm_history"+withNode, AlarmFields, alarmColumns+", "+markColumns,
			usersql.Column{Name: "cleared_at", Type: usersql.Time}, usersql.Column{Name: "cleared_by"}),
		table("alarm_events", "alarm_events"+withNode, AlarmFields, whatColumns, usersql.Column{Name: "at", Type: usersql.Time}),
	}
}

// refresh brings the NEs and nodes in step with the devices.
func (s *Store) refresh(ctx context.Context) error {
	_, err := s.linked.Get(ctx)
	return err
}
